"""Which instance each row of a table is, and the sizes, names and overlaps that this gives the plates."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.engine.rows.columns import distinct_rows, occurrences
from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import quoted
from pgmstudio.model import limits
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.edits.instances import nodes_with_data, with_instances_carried
from pgmstudio.model.edits.sequences import all_sequences
from pgmstudio.model.errors import InvalidQuery, counted, listed
from pgmstudio.model.looks import TIME
from pgmstudio.model.plates import Cells
from pgmstudio.model.repetition import instances_of, plate_size
from pgmstudio.model.series import Series


def _column(table: DataTable, name: str) -> Column:
    if (column := table.find(name)) is None:
        raise table.origin.error(f"There is no column {quoted(name)}.")
    return column


def _has_data(model: Model, plate: str) -> list[str]:
    return [name for name in model.members(plate) if isinstance(model.evidence.get(name), Series)]


def holders_of_data(model: Model, plate: str) -> list[str]:
    """The plate's nodes that have data in any sequence."""
    sequences = all_sequences(model).values()
    return [name for name in model.members(plate) if any(isinstance(each.get(name), Series) for each in sequences)]


def _keyed(
    model: Model, table: DataTable, rows: Indices, region: str, key: str, may_shrink: bool = True
) -> tuple[Indices, tuple[str, ...]]:
    """Each row's instance, and the names of all. Those that other data has given keep their places."""
    column = _column(table, key)
    if len(blank := rows[column.blanks[rows]]):
        raise column.error(blank[0], "A key cannot be blank.")
    if region == TIME:
        times = column.numbers()[rows]
        if len(odd := rows[~((times % 1 == 0) & (times - np.nanmin(times) < limits.STEPS))]):
            raise column.error(odd[0], f"A slice must be a whole number, within {limits.STEPS:,} of the first.")
        return (times - times.min()).astype(np.intp), ()
    codes, texts = column.levels()
    known, others = model.plates[region].instances, holders_of_data(model, region)
    folded = {name.casefold(): name for name in known} if len({n.casefold() for n in known}) == len(known) else {}
    matched = tuple(folded.get(text.casefold(), text) for text in texts)
    if known and (nodes_with_data(model, region) or (not may_shrink and set(matched) <= set(known))):
        texts = matched
    elif set(texts) == set(numbers := tuple(map(str, range(len(texts))))):  # as in headings, they are positions
        known = tuple(map(str, range(plate_size(model, region) or 0))) if others else ()
        known += numbers
    elif others:
        raise InvalidQuery(
            f"The instances of {region} have no names, so {quoted(key)} cannot be matched with the data of {others[0]}."
            " Clear that data first."
        )
    else:
        known = ()
    places = {name: place for place, name in enumerate(dict.fromkeys([*known, *texts]))}
    return np.array([places[text] for text in texts])[codes[rows]], tuple(places)


def with_instances(
    model: Model, table: DataTable, rows: Indices, regions: list[str], keys: Mapping[str, str]
) -> tuple[Model, dict[str, Indices]]:
    """The one region without a key counts the rows that agree in the others."""
    if len(unkeyed := [region for region in regions if region not in keys]) > 1:
        titles = listed([region or "time" for region in unkeyed])
        raise table.origin.error(f"Its rows are instances of {titles}, so all but one of those need a key column.")
    keyed = {region: _keyed(model, table, rows, region, keys[region]) for region in regions if region in keys}
    coordinates = {region: codes for region, (codes, _) in keyed.items()}
    counts = occurrences(distinct_rows(coordinates.values(), len(rows))[1])
    if not unkeyed and counts.any():
        cause = f"An earlier row has the same {listed([keys[region] for region in regions])}."
        raise _column(table, keys[regions[-1]]).error(rows[counts.argmax()], cause)
    found = {region: keyed.get(region, (counts, ())) for region in regions}
    return _sized(model, table, rows, found), {region: codes for region, (codes, _) in found.items()}


def with_keyed_instances(
    model: Model, table: DataTable, rows: Indices, keys: Mapping[str, str]
) -> tuple[Model, dict[str, Indices]]:
    """For rows in which instances come again, slice after slice. They may leave out some that a plate names."""
    found = {plate: _keyed(model, table, rows, plate, keys[plate], False) for plate in model.plates.in_order(keys)}
    return _sized(model, table, rows, found), {plate: codes for plate, (codes, _) in found.items()}


def _sized(
    model: Model, table: DataTable, rows: Indices, found: Mapping[str, tuple[Indices, tuple[str, ...]]]
) -> Model:
    """`found` has for each region the instance of each row, and the names if a key gave any."""
    plates = {}
    for name in (region for region in found if region != TIME):
        codes, names = found[name]
        size, old, others = len(names) or int(codes.max()) + 1, plate_size(model, name), _has_data(model, name)
        if not names and others and len(found) == 1 and size != old:
            where = table.place(int(rows[min(size - 1, old or 0)]))
            raise table.origin.error(
                f"It has {counted(size, 'row')}, but {name} has {old:,} instances by the data of {others[0]}.", where
            )
        kept = model.plates[name].instances if others and size == old else ()
        plate = model.plates[name]
        label = plate.label or (plate.size if isinstance(plate.size, str) and old is None else "")
        plates[name] = replace(
            plate, size=max(size, old or 0) if others else size, instances=names or kept, label=label
        )
    sized = replace(model, plates=model.plates.updated(plates))
    sized = _with_cells(model, sized, {name: found[name][0] for name in plates})
    return with_instances_carried(model, sized)


def _with_cells(before: Model, model: Model, coordinates: dict[str, Indices]) -> Model:
    """The combinations that the rows have, and those that other data has already."""
    plates = tuple(coordinates)
    others = [model.variables[name] for plate in plates for name in holders_of_data(model, plate)]
    sharing = [v.plates for v in others if len(v.plates & set(plates)) > 1]
    if any(each != set(plates) for each in sharing):
        raise InvalidQuery(f"Other data says which instances of {listed(plates)} there are. Bind both from one table.")
    kept = tuple(each for each in model.cells if len(set(each.plates) & set(plates)) < 2)
    if len(plates) < 2:
        return model
    old = instances_of(before, plates).coordinates if sharing else dict.fromkeys(plates, np.empty(0, np.intp))
    shape = [plate_size(model, plate) or 0 for plate in plates]
    keys = np.unique(np.ravel_multi_index([np.r_[old[plate], coordinates[plate]] for plate in plates], shape))
    is_dense = len(keys) == np.prod(shape, dtype=float)
    return replace(
        model, cells=kept if is_dense else (*kept, Cells(plates, np.column_stack(np.unravel_index(keys, shape))))
    )

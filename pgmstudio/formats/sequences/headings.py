"""Headings that name a slice or an instance, such as Rain[3], Alarm[north] and Alarm[t, 0]."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.formats.data import DataTable
from pgmstudio.formats.data.words import folded
from pgmstudio.formats.plate_instances import holders_of_data
from pgmstudio.model.core import Model
from pgmstudio.model.edits.instances import with_instances_carried
from pgmstudio.model.repetition import plate_size
from pgmstudio.model.variable import Variable

_INSTANCE = r"(?P<instance>(?P<node>.+?)\s*\[(?P<inside>[^\[\]]+)\])"
_OF_SCALAR, _OF_VECTOR = re.compile(_INSTANCE), re.compile(_INSTANCE + r"\[\d+\]")
_NUMBER = re.compile(r"\d{1,9}")


class Heading(NamedTuple):
    variable: Variable
    text: str
    step: int | None
    words: dict[str, str]
    """For each of the node's plates, in their order, the name or the number of an instance."""


def _headings(model: Model, table: DataTable) -> Iterator[Heading]:
    found: dict[tuple[str, bool], dict[str, str]] = {}
    for text in (each for each in table.columns if each not in model.variables):
        for pattern in (_OF_SCALAR, _OF_VECTOR):
            if match := pattern.fullmatch(text):
                found.setdefault((folded(match["node"]), pattern is _OF_VECTOR), {})[match["instance"]] = match[
                    "inside"
                ]
    for variable in (each for each in model.variables.values() if each.repeats):
        plates = model.plates.in_order(variable.plates)
        with_commas = {name for name in model.plates[plates[0]].instances if "," in name} if len(plates) == 1 else ()
        for text, inside in found.get((folded(variable.name), variable.domain.length > 1), {}).items():
            if (node := text.partition("[")[0]) != variable.name and node in model.variables:
                continue
            parts = [inside] if inside in with_commas else inside.split(",", len(plates) if with_commas else -1)
            words = [part.strip() for part in parts]
            lead = words.pop(0) if variable.in_time and len(words) > len(plates) else "t"
            if len(words) == len(plates) and (lead == "t" or _NUMBER.fullmatch(lead)):
                yield Heading(variable, text, None if lead == "t" else int(lead), dict(zip(plates, words, strict=True)))


def _words_for(plate: str, headings: list[Heading]) -> list[str]:
    return list(dict.fromkeys(each.words[plate] for each in headings if plate in each.words))


def with_heading_names(model: Model, table: DataTable) -> Model:
    """A plate without names or data takes the names in the headings, if there is one for each instance."""
    headings, named = list(_headings(model, table)), {}
    for name, plate in model.plates.items():
        words = _words_for(name, headings)
        is_free = not plate.instances and not holders_of_data(model, name)
        if words and is_free and plate_size(model, name) in (None, len(words)) and not any(map(str.isdecimal, words)):
            named[name] = replace(plate, size=len(words), instances=tuple(words))
    return with_instances_carried(model, replace(model, plates=model.plates.updated(named))) if named else model


def _positions(model: Model, table: DataTable, plate: str, words: list[str]) -> dict[str, int]:
    """Numbers count from 0, unless the instances are called by numbers and only that reading fits."""
    names = model.plates[plate].instances
    alike = {name.casefold(): at for at, name in enumerate(names)}
    places = (alike if len(alike) == len(names) else {}) | {name: at for at, name in enumerate(names)}
    by_name = {word: at for word in words if (at := places.get(word, places.get(word.casefold()))) is not None}
    by_number = {word: int(word) for word in words if _NUMBER.fullmatch(word)}
    if not by_number.keys() <= by_name.keys():
        return by_name | by_number
    if all(at < len(names) for at in by_number.values()):
        for word in (word for word, at in by_number.items() if at != by_name[word]):
            raise table.origin.error(
                f"In its headings, [{word}] may be the instance of {plate} called “{word}”, or the one at that "
                f"position. Use a row for each instance, and a column {plate} with their names."
            )
    return by_name


def instance_headings(model: Model, table: DataTable) -> Iterator[tuple[Heading, tuple[int, ...]]]:
    """Each with its position in each plate. Those with a name that the plate lacks are left out."""
    headings = list(_headings(model, table))
    positions = {plate: _positions(model, table, plate, _words_for(plate, headings)) for plate in model.plates}
    for heading in headings:
        if all(word in positions[plate] for plate, word in heading.words.items()):
            yield heading, tuple(positions[plate][word] for plate, word in heading.words.items())

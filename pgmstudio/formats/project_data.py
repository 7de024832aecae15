"""A project in two parts, so that autosave need not write bound data again with each edit."""

from dataclasses import replace

import msgspec

from pgmstudio.formats import project_schema as schema
from pgmstudio.formats.project_records import data_record
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Shaded
from pgmstudio.model.plates import Plates
from pgmstudio.model.series import Series
from pgmstudio.model.timeline import Findings, Time


def _series(model: Model) -> Findings:
    return Findings({name: each for name, each in model.evidence.items() if isinstance(each, Series)})


def data_version(model: Model) -> object | None:
    """What stays equal for as long as `write_data` would give the same; None if there is no data."""
    series, time = _series(model), model.time
    if not (series or model.cells or len(time.sequences) > 1):
        return None
    domains = {name: model.variables[name].domain for name in set(series).union(*time.sequences.values())}
    return series, domains, time.sequence, list(time.sequences.items()), list(model.plates.items()), model.cells


def write_data(model: Model) -> bytes:
    return msgspec.json.encode(data_record(replace(model, evidence=_series(model))))


def without_data(model: Model) -> Model:
    """Only fit to be written. A series leaves a stand-in, which keeps the order of the evidence."""
    evidence = model.evidence.updated(dict.fromkeys(_series(model), Shaded()))
    plates = Plates({name: replace(plate, instances=()) for name, plate in model.plates.items()})
    return replace(model, evidence=evidence, time=Time(model.time.steps), plates=plates, cells=())


def with_data(record: schema.Project, data: bytes) -> schema.Project:
    part = msgspec.json.decode(data, type=schema.Project)
    time = msgspec.structs.replace(part.time or schema.Time(), steps=(record.time or schema.Time()).steps)
    evidence = record.evidence | part.evidence
    return msgspec.structs.replace(record, evidence=evidence, time=time, plates=part.plates, cells=part.cells)

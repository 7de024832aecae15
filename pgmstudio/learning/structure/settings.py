"""Checks on what a search is given."""

from collections.abc import Mapping

import msgspec
import numpy as np

from pgmstudio.graph.questions import require_directed, require_no_hidden_causes
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import InvalidQuery, suggestion
from pgmstudio.model.learning import Search

_EXPECTED = {
    "method": "hill-climbing, pc, chow-liu, naive-bayes or tan",
    "score": "bic or bdeu",
    "sample_size": "a number above 0",
    "alpha": "between 0 and 1",
    "target": "the name of a node",
}


def with_options(settings: Search, options: Mapping[str, object]) -> Search:
    """A target alone asks for naive Bayes, and a sample size for BDeu."""
    for name in options.keys() - Search.__struct_fields__:
        raise InvalidQuery(f"There is no setting “{name}”.{suggestion(name, Search.__struct_fields__)}")
    implied = {"method": "naive-bayes"} if options.get("target") else {}
    if "sample_size" in options:
        implied["score"] = "bdeu"
    return checked(settings.but(**{**implied, **options}))


def checked(settings: Search) -> Search:
    fields = {name: getattr(settings, name) for name in Search.__struct_fields__}
    fields = {name: each.item() if isinstance(each, np.generic) else each for name, each in fields.items()}
    for name, value in fields.items():
        try:
            msgspec.convert({name: "" if value == np.inf else value}, Search)
        except msgspec.ValidationError:
            expected = _EXPECTED.get(name, "a whole number, 0 or more")
            raise InvalidQuery(f"The setting {name} must be {expected}, not {value!r}.") from None
    return msgspec.convert(fields, Search)


def require_plain(model: Model, subject: str) -> None:
    require_static(model, subject)
    require_directed(model, subject)
    require_no_hidden_causes(model, subject)


def require_static(model: Model, subject: str) -> None:
    require_model(model)
    if model.variables.repeats:
        raise InvalidQuery(f"{subject} needs a model without time or plates. Unroll it, with a column for each node.")

"""What the records of a project file are made of."""

from typing import Annotated

from msgspec import Meta, Struct

Weight = Annotated[float, Meta(ge=0)]
Invented = bool | list[Annotated[int, Meta(ge=0)]]


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An unknown field is refused: a misspelt one would otherwise change the model without a word."""


class Kind(Record, tag_field="kind", tag=lambda name: name.removesuffix("Record").lower()):
    """Its name is its tag. A name ends in “Record” where it would clash with the value's; files leave that out."""

"""A dictionary that cannot change, so that models can share it."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, Self, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class FrozenMap(dict[K, V]):
    def updated(self, changes: Mapping[K, V]) -> Self:
        return type(self)({**self, **changes}) if changes else self

    def without(self, keys: Iterable[K]) -> Self:
        gone = self.keys() & set(keys)
        return type(self)({k: v for k, v in self.items() if k not in gone}) if gone else self

    def renamed(self, names: Mapping[K, K]) -> Self:
        """With other keys, in the same order."""
        return type(self)({names.get(k, k): v for k, v in self.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *_args: Any, **_kwargs: Any) -> NoReturn:
        raise TypeError("A model never changes. The functions in pgmstudio.edits return a changed copy.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

"""A property that is worked out once, for small objects that are made by the thousand and sent to workers."""

from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's own takes a lock, which costs more than most of these values do."""

        def __init__(self, compute):
            self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __set_name__(self, owner, name):
            # A copy, since the window may work out another value while a thread pickles the object.
            owner.__getstate__ = lambda instance: instance.__dict__.copy()

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.name] = self.compute(instance)
            return value

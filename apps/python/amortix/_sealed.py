"""Refuses an assignment to an attribute that nothing would ever read."""

from collections.abc import Container
from typing import TYPE_CHECKING, ClassVar


class Sealed:
    """An object that takes its settings when it is made. A user's subclass may have other attributes of its own."""

    #: An error gives this advice.
    _instead: ClassVar[str] = "make a new one with the settings that you want"
    #: These attributes are read anew at each use, so they may be assigned to.
    _variable: ClassVar[tuple[str, ...]] = ()

    def _settings(self) -> Container[str]:
        """The names that not even a subclass may assign to."""
        return ()

    if not TYPE_CHECKING:  # A type checker would let any assignment pass if it saw this method.

        def __setattr__(self, name: str, value: object) -> None:
            kind = type(self)
            is_read = name[0] == "_" or hasattr(kind, name) or name in self._variable
            if not is_read and (kind.__module__.startswith("amortix.") or name in self._settings()):
                raise AttributeError(f"{kind.__name__}.{name}: assigning to it would have no effect; {self._instead}")
            object.__setattr__(self, name, value)

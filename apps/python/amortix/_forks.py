"""A forked child has only the thread that forked. What the other threads had locked would stay locked for good."""

import os
import weakref
from typing import Protocol


class _Locking(Protocol):
    def _after_fork(self) -> None: ...


#: Each of these mends its locks in a forked child.
watched: "weakref.WeakSet[_Locking]" = weakref.WeakSet()


def _mend_all() -> None:
    for item in list(watched):
        item._after_fork()


os.register_at_fork(after_in_child=_mend_all)

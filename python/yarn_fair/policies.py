"""The types of a policy."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias

from ._native import Contender

SortKey: TypeAlias = float | tuple[float, ...] | list[float]
"""The least goes first. Ties go by start time, then by number or name."""


class Ranker(Protocol):
    """A policy as a class. If it has `orders_queues = True`, it ranks sibling queues too."""

    def rank(self, contender: Contender, /) -> SortKey:
        """The sort key, which must depend on the contender alone."""


Policy: TypeAlias = Literal["fair", "drf", "fifo", "srpt", "las", "edf"] | Callable[[Contender], SortKey] | Ranker
"""A shipped policy by name, or one of your own."""

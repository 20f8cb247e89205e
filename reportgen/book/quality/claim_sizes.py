"""What the first pass learns of the size of one model's claims, by slot."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from reportgen.book.exact import UNIT, whole_sums
from reportgen.book.quality.screening import Scored
from reportgen.stats.cells import Floats
from reportgen.stats.tail import MOST_LARGE, large_loss_threshold


@dataclass
class ClaimSizes:
    """Exact totals of claims and amounts, and the costliest claims."""

    counts: Counter[int] = field(default_factory=Counter)
    amounts: Counter[int] = field(default_factory=Counter)
    largest: dict[int, Floats] = field(default_factory=dict)

    def add(self, rows: Scored) -> None:
        """Takes in a batch."""
        slots = rows.slot[rows.hit]
        size = int(slots.max(initial=0)) + 1
        self.counts.update(dict(enumerate(whole_sums(slots, rows.count, size))))
        if rows.amount.any():
            self.amounts.update(dict(enumerate(whole_sums(slots, rows.amount, size))))
            costs = rows.cost_of_each
            for slot in np.flatnonzero(np.bincount(slots)).tolist():
                self._keep(slot, costs[slots == slot])

    def _keep(self, slot: int, costs: Floats) -> None:
        self.largest[slot] = np.sort(np.concatenate([costs, self.largest.get(slot, [])]))[: -MOST_LARGE - 2 : -1].copy()

    def merge(self, other: "ClaimSizes") -> None:
        """Adds another thread's or partition's."""
        self.counts.update(other.counts)
        self.amounts.update(other.amounts)
        for slot, costs in other.largest.items():
            self._keep(slot, costs)

    def claims(self, slot: int) -> float:
        """Their number in a slot."""
        return self.counts[slot] / UNIT

    def average(self) -> float:
        """The cost of a claim, over all slots."""
        return abs(self.amounts.total()) / max(self.counts.total(), 1)

    def threshold(self, slots: Iterable[int]) -> float | None:
        """Where large losses begin, by the claims of these slots."""
        chosen = [slot for slot in slots if slot in self.largest]
        largest = np.sort(np.concatenate([[], *(self.largest[slot] for slot in chosen)]))[::-1]
        claims, amount = (sum(sums[slot] for slot in chosen) / UNIT for sums in (self.counts, self.amounts))
        return large_loss_threshold(largest, claims, amount)

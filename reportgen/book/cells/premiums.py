"""Premium beside claims as they stand, by period and band: all that the loss ratio needs, whatever the models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from reportgen.book.cells.layout import Layout
from reportgen.book.cells.measures import ScaledMeasures
from reportgen.book.cells.reading import as_cells
from reportgen.book.plan import Plan
from reportgen.book.screen.measures import capped_at
from reportgen.book.screen.premium_rows import is_priced, is_priced_with_claims
from reportgen.book.sums import POLICIES, Key, Measure, PolicyProduct, Sums, SumTable
from reportgen.book.survey.survey import Survey
from reportgen.spec.scopes import Scope
from reportgen.stats.cells import Cells, Floats, Ints, divide
from reportgen.stats.privacy.dominance import is_dominated, to_two_figures
from reportgen.stats.segments.joint import Flags

CAP_IN_AVERAGE_CLAIMS = 10


@dataclass(frozen=True)
class PremiumCells(Cells):
    """Sums over the rows that have a premium, which is their `weight`. `expected` is zero until the models give it."""

    exposure: Floats
    count: Floats
    aa: Floats
    unpriced: Floats
    """The exposure of the rows that have no premium."""
    blank: Floats
    """The number of claims that have no amount."""
    premium_squares: Floats
    capped: Floats
    """The cost with each claim capped."""
    capped_squares: Floats

    def with_excess_spread(self) -> "PremiumCells":
        """Return the cells with each claim capped, and the cost above the cap shared in proportion to the rest."""
        loading = float(divide(self.actual.sum(), self.capped.sum(), 1.0))
        return replace(self, actual=self.capped * loading, aa=self.capped_squares * loading**2)

    def dominated(self) -> Flags:
        """Return which cells owe most of their cost, or of their premium, to one policy."""
        return is_dominated(self.actual, self.aa) | is_dominated(self.weight, self.premium_squares)


@dataclass(frozen=True)
class PremiumBook:
    """The cells of a scope that has both premium and cost."""

    scope: Scope
    totals: dict[int, PremiumCells]
    """By period index."""
    bands: dict[int, list[PremiumCells]]
    """By period index, and then by feature."""
    cap: float
    """The limit on each claim, in the sums that are capped."""


@dataclass(frozen=True)
class PremiumLayout:
    """What one scope's tables are declared from."""

    scope: Scope
    measures: ScaledMeasures
    cap: float


def claim_cap(survey: Survey, plan: Plan) -> float:
    """Return the cap on a claim of the plan's scope, from the average claim of a middling period."""
    totals, averages = survey.within(plan).row_totals, []
    for period_index in totals.used_periods:
        if (used := totals.used(period_index)).amount > 0:
            claims = used.count or max(model.claim_counts[period_index] for model in survey.models)
            averages.append(used.amount / max(claims, 1))
    return to_two_figures(CAP_IN_AVERAGE_CLAIMS * median_low(averages or [1.0]))


@dataclass(frozen=True)
class PremiumTables:
    """One scope's tables, each keyed by period and band."""

    totals: Sums
    by_feature: list[Sums]

    @classmethod
    def declare(cls, premiums: PremiumLayout, layout: Layout) -> "PremiumTables":
        """Declare the tables of a scope's `premium_rows`."""
        scaled, capped_cost = premiums.measures, capped_at(premiums.cap, "amount")
        capped = Measure(capped_cost, is_priced_with_claims, scaled.scale("cost"))
        measures = {
            "rows": replace(POLICIES, where=lambda rows: rows[is_priced] & (rows["premium"] != 0)),
            "weight": scaled["premium"],
            "actual": scaled["cost"],
            "exposure": Measure("exposure", is_priced),
            "count": Measure("count", is_priced_with_claims),
            "aa": scaled.product("cost", "cost"),
            "unpriced": Measure("exposure", lambda rows: ~rows[is_priced]),
            "blank": Measure("unpriced", is_priced_with_claims),
            "premium_squares": scaled.product("premium", "premium"),
            "capped": capped,
            "capped_squares": PolicyProduct.of(capped, capped, scaled.product_scale("cost", "cost")),
        }
        totals, *by_feature = (
            Sums(SumTable([layout.period_key, band], measures)) for band in (Key.single("band"), *layout.band_keys)
        )
        return cls(totals, by_feature)

    def read(self, premiums: PremiumLayout, layout: Layout, foldings: Sequence[Ints]) -> PremiumBook:
        """Return the scope's cells. `foldings` give the band that each of a feature's codes is shown in."""

        def cells(sums: Sums, period_index: int, band_of_code: Ints) -> PremiumCells:
            columns = sums.within(period_index)
            filled = as_cells(PremiumCells, columns | {"expected": np.zeros_like(columns["weight"])})
            return filled.grouped(band_of_code[columns[sums.table.keys[1].name]], len(band_of_code))

        totals = {index: cells(self.totals, index, np.arange(1)) for index in layout.used_periods}
        bands = {
            index: [cells(sums, index, folding) for sums, folding in zip(self.by_feature, foldings, strict=True)]
            for index in layout.used_periods
        }
        return PremiumBook(premiums.scope, totals, bands, premiums.cap)

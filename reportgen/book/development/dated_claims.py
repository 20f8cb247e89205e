"""Sums a claims file's dated claims into triangles whose last diagonal is the valuation date."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import stdtr

from reportgen.book.exact import LARGEST, exact_sum
from reportgen.book.prepare.reporting import BEFORE_LOSS, UNDATED
from reportgen.book.timeline import Timeline
from reportgen.spec.labels import months_after
from reportgen.spec.models import Model
from reportgen.spec.periods import MONTHS_IN
from reportgen.stats.cells import Floats

LARGEST_SHARE = 0.05
"""The most that one claim counts for in a pattern, as a share of an average period's cost."""
FEWEST_DELAYS, FEWEST_EARLIER, FREEDOM_OF_CHANCE = 20, 2, 10
LONGEST_RUN = 4
"""The longest run of periods whose delay is tested. Half of the test's level goes to the last period alone."""


@dataclass(frozen=True)
class DatedClaims:
    """Claims with their dates, counted in lags. A lag is the number of valuations since the one in a claim's period.

    Valuations are whole periods before `as_at`, so every period is seen at just the ages that later ones have now.
    Years are valued each quarter too, since two or three yearly steps say too little of the tail.
    """

    claims: pl.DataFrame
    """Each claim's period, the `lag` of its report, the lag by which it `occurred`, and its `delay` in days."""
    movements: pl.DataFrame
    """The `total` of each claim that is known by each lag."""
    period_indexes: range
    now: int
    """The index of the period that holds `as_at`, which may lie beyond the pack's periods."""
    lags_per_period: int

    @classmethod
    def of(
        cls,
        matched: pl.DataFrame,
        transactions: pl.DataFrame | None,
        timeline: Timeline,
        period_indexes: range,
        as_at: date,
    ) -> "DatedClaims":
        """Count the lags of the claims that were matched to rows in `period_indexes`, and of any transactions."""
        period_months = MONTHS_IN[timeline.grain]
        now = (as_at.year * 12 + as_at.month - timeline.year_starts) // period_months - timeline.periods.start
        lags_per_period = max(period_months // MONTHS_IN["quarter"], 1)
        steps_back = range((now - period_indexes.start) * lags_per_period, -1, -1)
        valuations = pl.Series([months_after(as_at, -(back * period_months // lags_per_period)) for back in steps_back])

        def lag(day: pl.Expr) -> pl.Expr:
            valuation = pl.lit(valuations).search_sorted(day).cast(pl.Int64)
            return (valuation - (pl.col("period_index").cast(pl.Int64) - period_indexes.start) * lags_per_period).clip(
                0
            )

        claims = matched.filter(
            ~UNDATED, ~BEFORE_LOSS, pl.col("period_index").is_between(period_indexes.start, period_indexes.stop - 1)
        )
        claims = claims.with_columns(
            lag=lag(pl.col("report_date")),
            occurred=lag(pl.col("loss_date")),
            delay=(pl.col("report_date") - pl.col("loss_date")).dt.total_days(),
            amount=pl.col("amount") if "amount" in claims else pl.lit(1.0),
        )
        steps = claims.select("source_row", "period_index", "occurred", "lag", "amount")
        if transactions is not None:
            priced = claims.filter(pl.col("amount").abs() <= LARGEST).drop("amount")
            booked = priced.join(transactions.select("source_row", "booked", "amount"), "source_row")
            booked = booked.with_columns(lag=lag(pl.max_horizontal("booked", "report_date").clip(upper_bound=as_at)))
            steps = pl.concat([steps.with_columns(amount=pl.lit(0.0)), booked.select(steps.columns)])
            steps = steps.group_by("source_row", "period_index", "occurred", "lag").agg(
                exact_sum(pl.col("amount")).alias("amount")
            )
        amount = pl.when(pl.col("amount").abs() <= LARGEST).then("amount")
        total = amount if transactions is None else amount.cum_sum().over("source_row").round(6)
        return cls(
            claims, steps.sort("source_row", "lag").with_columns(total=total), period_indexes, now, lags_per_period
        )

    def cells(self, model: Model, *, is_money: bool) -> tuple[pl.DataFrame, float]:
        """Return the `steps` summed by period, lag and occurrence, and the size of the claims."""
        rows, claim_size = self.steps(model, is_money=is_money)
        cells = rows.group_by("period_index", "lag", "occurred").agg(exact_sum(pl.col("added")).alias("added"))
        return cells.sort("period_index", "lag", "occurred"), claim_size

    def steps(self, model: Model, *, is_money: bool) -> tuple[pl.DataFrame, float]:
        """Return what each claim `added` at each lag, as the model treats claims, and their size, Σx² / Σx."""
        total, is_last = pl.col("total"), pl.col("source_row").is_last_distinct()
        if is_money:
            total_cost = self.movements.select(exact_sum(total.filter(is_last).clip(0))).item()
            cap = min(model.large_loss_cap or np.inf, LARGEST_SHARE * total_cost / len(self.period_indexes))
            value = total.fill_null(0).clip(-cap if model.negative_claims == "keep" else 0, cap)
        else:
            is_nil = (total == 0) | ((total < 0) & (model.negative_claims == "zero"))
            is_excluded = (is_nil & (model.nil_claims == "exclude")) | (
                (total < 0) & (model.negative_claims == "exclude")
            )
            value = 1.0 - is_excluded.fill_null(False).cast(pl.Float64)
        rows = self.movements.with_columns(value=value)
        before = (
            pl.when(pl.col("source_row") == pl.col("source_row").shift()).then(pl.col("value").shift()).otherwise(0.0)
        )
        rows = rows.with_columns(added=pl.col("value") - before)
        sizes = np.sort(rows.filter(is_last)["value"].abs().to_numpy())
        return rows, float((sizes**2).sum() / sizes.sum()) if sizes.any() else 0.0

    def latest_lag(self, period_index: int) -> int:
        """Return the period's lag at the valuation date."""
        return (self.now - period_index) * self.lags_per_period

    @property
    def is_known(self) -> NDArray[np.bool_]:
        """Tell, by period and lag, which cells lie no later than the valuation date."""
        latest = np.array([self.latest_lag(period_index) for period_index in self.period_indexes])
        return np.arange(latest[0] + 1) <= latest[:, None]

    def triangle(self, cells: pl.DataFrame) -> Floats:
        """Return the cumulative triangle of `cells`, with a row for each period and a column for each lag."""
        added = np.zeros(self.is_known.shape)
        period_indexes, lags, values = (cells[name].to_numpy() for name in ("period_index", "lag", "added"))
        np.add.at(added, (period_indexes - self.period_indexes.start, lags), values)
        return np.where(self.is_known, added.cumsum(axis=1), np.nan)

    def delays(self, period_index: int) -> tuple[float, float, float, int] | None:
        """Test whether the delay to report in the last few periods differs from earlier periods' at the same age.

        Each run of periods that ends at `period_index` gets a t-test on Σz / √n, with a Bonferroni correction for the
        choice of run. The test is this project's own. Return the mean days to report in the first period of the
        clearest run, the usual days, the p-value and that period's index.
        """
        delay, tests = pl.col("delay"), []
        cells = self.claims.group_by("period_index", "lag").agg(
            count=pl.len(), days=delay.sum(), squares=(delay**2).sum()
        )
        for since in range(period_index, period_index - LONGEST_RUN, -1):
            gaps = [
                _delay_gap(cells.filter(pl.col("lag") <= self.latest_lag(later)), later, since)
                for later in range(since, period_index + 1)
            ]
            measured = [gap for gap in gaps if gap]
            if len(measured) < len(gaps):
                break
            z = sum(gap.z for gap in measured) / np.sqrt(len(measured))
            # One slow period that is over is no change of pace.
            if all(gap.z * z > 0 for gap in (measured[0], measured[-1])) or since == period_index:
                tests.append((float(2 * stdtr(measured[0].freedom, -abs(z))), since, measured[0]))
        if not tests:
            return None
        p_value, since, first = min(tests)
        correction = 2 if since == period_index else 2 * (LONGEST_RUN - 1)
        return first.mean, first.usual, min(1.0, p_value * correction), since


class _Gap(NamedTuple):
    """One period's mean delay beside the usual, with the statistic and the degrees of freedom of their gap."""

    mean: float
    usual: float
    z: float
    freedom: int


def _delay_gap(cells: pl.DataFrame, period_index: int, since: int) -> _Gap | None:
    """Compare a period's mean delay with that of the periods before `since`. Return None if claims are too few."""
    sums = (
        cells.filter((pl.col("period_index") < since) | (pl.col("period_index") == period_index))
        .group_by("period_index")
        .sum()
    )
    sums = sums.filter(pl.col("count") >= FEWEST_DELAYS).sort("period_index")
    if sums.height <= FEWEST_EARLIER or sums["period_index"][-1] != period_index:
        return None
    counts, days, squares = sums.select("count", "days", "squares").to_numpy().astype(float).T
    # The last entry is the period that is tested.
    means = days / counts
    usual, earlier_periods = days[:-1].sum() / counts[:-1].sum(), len(counts) - 1
    within = (squares - days * means).sum() / counts.sum()
    # Holidays and storms make periods differ by more than their claims' own scatter.
    between = counts[:-1] @ (means[:-1] - usual) ** 2 / (earlier_periods - 1)
    variance = max(within, between) * (1 / counts[-1] + 1 / counts[:-1].sum())
    z = (means[-1] - usual) / np.sqrt(variance) if variance > 0 else 0.0
    return _Gap(float(means[-1]), float(usual), float(z), earlier_periods - 1 + FREEDOM_OF_CHANCE)

"""Simulated books that are followed for four years, of which the first two are the reference."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from books import FEATURES, Drift, simulate_period

FREQUENCY, MEAN_EXPOSURE = 0.25, 0.9
"""A high frequency gives the same claims from fewer rows, which is quicker."""
YEARS, REFERENCE_YEARS = 4, 2


@dataclass(frozen=True)
class History:
    """What happens over time. A change holds for the last `quarters`, and a storm strikes in one period."""

    claims: int = 2500
    """In a quarter."""
    per_year: int = 4
    season: float = 0.0
    weather: float = 0.0
    storm: float = 1.0
    regional_storm: float = 1.0
    step: float = 1.0
    creep: float = 1.0
    eighth: float = 1.0
    faded_factors: int = 0
    quarters: tuple[int, ...] = (0,)
    """The seed chooses among these."""

    def lasted(self, seed: int) -> int:
        """In periods."""
        return self.quarters[seed // 2 % len(self.quarters)] * self.per_year // 4

    def level(self, periods: int) -> float:
        """The lasting level, so many periods into the change."""
        return self.step * self.creep ** (periods * 4 / self.per_year) if periods > 0 else 1.0


def follow(history: History, seed: int) -> tuple[dict[str, Any], pl.DataFrame]:
    """A spec with every default left alone, and its book."""
    random, per_year = np.random.default_rng(seed), history.per_year
    count, phase = YEARS * per_year, random.integers(per_year)
    labels = [
        f"{2020 + at // per_year}" + (f"Q{at % 4 + 1}" if per_year == 4 else f"-{at % 12 + 1:02}")
        for at in range(count)
    ]
    # Half of the storms are in the period judged, where they can do most harm.
    stormy = count - 1 if random.random() < 0.5 else random.integers(REFERENCE_YEARS * per_year, count - 1)
    rows, periods = round(history.claims * 4 / per_year / FREQUENCY / MEAN_EXPOSURE), []
    for at, label in enumerate(labels):
        into = at + 1 + history.lasted(seed) - count
        level = history.level(into) * (1 + history.season * np.cos(2 * np.pi * (at + phase) / per_year))
        level *= random.lognormal(0, history.weather) * (history.storm if at == stormy else 1)
        eighth = history.regional_storm if at == stormy else 1.0
        drift = Drift(
            level=level,
            eighth=eighth * (history.eighth if into > 0 else 1),
            faded_factors=history.faded_factors * (into > 0),
            frequency=FREQUENCY,
        )
        periods.append(simulate_period(label, rows, drift, seed, random))
    spec = {
        "title": "Simulated history",
        "as_at": "2024-12-31",
        "data": {
            "columns": {"period": "period", "exposure": "exposure", "claim_count": "claims"},
            "features": FEATURES,
        },
        "periods": {"reference": {"from": "2020", "to": "2021"}, "current": labels[-1]},
        "models": [{"id": "model", "target": "frequency", "predicted": "predicted"}],
    }
    return spec, pl.concat(periods)

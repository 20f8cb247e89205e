"""How often the recommendation is right for conversion and retention, on books whose answer is known.

python benchmarks/demand.py [--runs 100] [--size 1] [--only retention] [--first-seed 1000]
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

import reportgen

LOG_ODDS = {"retention": 2.3, "conversion": -1.8}
"""Of a typical customer. They give rates of about 88% and 18%."""
EFFECTS = np.array([0.45, -0.45, 0.3, -0.3])
REFERENCE, CURRENT = ("2022Q1", "2022Q2", "2022Q3", "2022Q4"), ("2023Q1", "2023Q2", "2023Q3", "2023Q4")
ROWS_IN_A_QUARTER = 30_000


@dataclass(frozen=True)
class Drift:
    """What changes after the reference."""

    odds: float = 1.0
    faded_factors: int = 0
    """These lose half their effect."""
    eighth: float = 1.0
    """On the odds of one region in eight."""
    mix_shift: float = 0.0


DRIFTS = {
    "no drift": (Drift(), "NO_ACTION"),
    "mix only": (Drift(mix_shift=0.5), "NO_ACTION"),
    "odds +2%": (Drift(odds=1.02), "NO_ACTION"),
    "odds +20%": (Drift(odds=1.2), "RECALIBRATE"),
    "odds −20%": (Drift(odds=0.8), "RECALIBRATE"),
    "two factors lose half their effect": (Drift(faded_factors=2), "REFIT"),
    "odds in one eighth of the book −40%": (Drift(eighth=0.6), "INVESTIGATE"),
}


def simulate(target: str, drift: Drift, seed: int, size: float = 1.0) -> tuple[dict[str, Any], pl.DataFrame]:
    """A spec, and its book of eight quarters."""
    random, rows = np.random.default_rng(seed), round(ROWS_IN_A_QUARTER * size)
    quarter = np.repeat(np.arange(len(REFERENCE + CURRENT)), rows)
    is_later, region = quarter >= len(REFERENCE), random.integers(0, 8, len(quarter))
    factors = random.standard_normal((len(EFFECTS), len(quarter)))
    factors[0] += drift.mix_shift * is_later
    parts = EFFECTS[:, None] * factors
    predicted = LOG_ODDS[target] + parts.sum(axis=0)
    change = np.log(drift.odds * np.where(region == 0, drift.eighth, 1)) - parts[: drift.faded_factors].sum(axis=0) / 2
    features = dict(zip(("tenure", "price_change", "age", "to_market"), factors.round(2), strict=True))
    book = pl.DataFrame(features).with_columns(
        period=pl.Series(REFERENCE + CURRENT).gather(quarter),
        region=pl.Series(list("ABCDEFGH")).gather(region),
        predicted=expit(predicted),
        outcome=random.random(len(quarter)) < expit(predicted + change * is_later),
    )
    spec = {
        "title": "Demand",
        "as_at": "2024-01-15",
        "data": {"columns": {"period": "period", "outcome": "outcome"}, "features": [*features, "region"]},
        "periods": {"reference": {"from": REFERENCE[0], "to": REFERENCE[-1]}, "current": CURRENT[-1]},
        "models": [{"id": target, "target": target, "predicted": "predicted"}],
        "replicates": 400,
    }
    return spec, book


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--size", type=float, default=1.0, help=f"1 is {ROWS_IN_A_QUARTER:,} customers a quarter")
    parser.add_argument("--only", nargs="*", default=[""], help="run the books whose name holds any of these")
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    print("| Book | Right answer | Right | Otherwise |\n|---|---|--:|---|")
    books = {f"{target.capitalize()}: {name}": (target, *own) for target in LOG_ODDS for name, own in DRIFTS.items()}
    for position, (name, (target, drift, right)) in enumerate(books.items()):
        if not any(part.lower() in name.lower() for part in options.only):
            continue
        first = options.first_seed + position * 100_000
        runs = (simulate(target, drift, first + run, options.size) for run in range(options.runs))
        answers = Counter(reportgen.assess(*run).models[0].recommendation for run in runs)
        share = answers.pop(right, 0) / options.runs
        others = ", ".join(f"{answer} {count / options.runs:.1%}" for answer, count in answers.most_common())
        print(f"| {name} | {right} | {share:.1%} | {others} |", flush=True)


if __name__ == "__main__":
    main()

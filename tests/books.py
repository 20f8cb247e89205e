"""Small books and specs that tests change one thing in."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

import reportgen

ROOT = Path(__file__).parent.parent
REGIONS = {"East": 1.0, "Genève": 1.3, "NA": 0.8, "North": 1.6}
AMOUNTS = {"columns": {"claim_amount": "amount"}}
WITH_ID = {"columns": {"policy_id": "policy"}}
BRIEF = {"sections": ["scorecard"]}
"""A look that makes a build quick, for tests that do not read the pack."""


def book(rows=3000, periods=("2022", "2023"), seed=1, truth=None):
    """`rows` policies in each period. `truth` is an expression for the true rate; by default the model is right."""
    random, size = np.random.default_rng(seed), rows * len(periods)
    age, region = random.integers(18, 80, size), random.integers(0, len(REGIONS), size)
    use = random.integers(0, 8, size)
    frame = pl.DataFrame(
        {
            "policy": pl.int_range(size, eager=True).cast(pl.String).str.zfill(7),
            "period": pl.Series(periods).gather(np.arange(size) // rows),
            "exposure": np.where(random.random(size) < 0.6, 1, random.uniform(0.1, 1, size).round(3)),
            "age": age,
            "region": pl.Series(list(REGIONS)).gather(region),
            "use": "U" + pl.Series(use).cast(pl.String),
            "predicted": (0.35 * np.array(list(REGIONS.values()))[region] * np.exp(-0.03 * (age - 18))).round(4),
            "severity": (1500 + 20 * age).astype(float),
        }
    )
    rate = frame.select(pl.col("predicted") if truth is None else truth).to_series().to_numpy()
    claims = random.poisson(rate * frame["exposure"].to_numpy())
    amount = random.gamma(2 * claims, frame["severity"].to_numpy() / 2).round(2)
    return frame.with_columns(claims=claims, amount=amount)


def in_period(period, factor):
    """A true rate that is the prediction times `factor` in one period."""
    return pl.col("predicted") * pl.when(pl.col("period") == period).then(factor).otherwise(1.0)


def merged(under, over):
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: merged(under.get(key), value) for key, value in over.items()}


def spec(model=None, **changes):
    """Changes are merged in, and None takes a key out."""
    plain = {
        "title": "Test book",
        "as_at": "2024-12-31",
        "data": {
            "columns": {"period": "period", "exposure": "exposure", "claim_count": "claims"},
            "features": ["age", "region", "use"],
            "amounts": "ultimate",
        },
        "periods": {"reference": "2022", "current": "2023"},
        "models": [merged({"id": "motor", "target": "frequency", "predicted": "predicted"}, model or {})],
        "replicates": 200,
    }
    return {key: value for key, value in merged(plain, changes).items() if value is not None}


def validation_spec(model=None, **changes):
    validation = {"kind": "validation", "periods": None, "samples": {"train": "2022", "holdout": "2023"}}
    return spec(model, **validation | changes)


def assessed(frame, model=None, *, claims=None, **changes):
    return reportgen.assess(spec(model, **changes), frame, claims)


def judged(frame, model=None, **changes):
    return assessed(frame, model, **changes).models[0]


def refusal(frame, model=None, **changes):
    with pytest.raises(reportgen.InputError) as error:
        assessed(frame, model, **changes)
    return str(error.value)


def changed(frame, rows, **values):
    """With new values in the given rows."""
    chosen = pl.int_range(pl.len()).is_in(list(rows))
    return frame.with_columns(pl.when(chosen).then(pl.lit(v)).otherwise(name).alias(name) for name, v in values.items())


def saved(folder, frame, content=None, name="spec.yaml"):
    """Writes the book and its spec, and returns the spec's path."""
    folder.mkdir(parents=True, exist_ok=True)
    frame.write_parquet(folder / "book.parquet")
    content = merged(content or spec(look=BRIEF), {"data": {"policies": "book.parquet"}})
    (folder / name).write_text(yaml.safe_dump(content, allow_unicode=True), "utf-8")
    return folder / name


def rounded(result):
    """For comparing results of different rows, whose sums may differ in the last bits."""
    return json.loads(result.model_dump_json(), parse_float=lambda text: float(f"{round(float(text), 9):.6g}"))


def set_aside(results):
    return {line.reason: line for line in results.reconciliation.set_aside}

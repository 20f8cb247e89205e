"""Writes the books of six perils that speed.py times: python benchmarks/perils.py FOLDER NAME

A name such as perils_wide_12 gives the book and the number of models: a frequency and a severity a peril, or one.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from speed_books import Shape, chunks

PERILS = {"liability": 0.3, "damage": 0.3, "windscreen": 0.25, "theft": 0.06, "injury": 0.06, "fire": 0.03}
"""Each one's share of the claims."""
BOOKS = {
    "wide": Shape(1_200_000, features=10),
    "claims": Shape(1_200_000, features=10, has_id=True),
    "insurer": Shape(10_000_000, features=10, has_id=True, months=36),
    "renewing": Shape(10_000_000, features=10, has_id=True, months=36, is_continuous=True, years_held=3),
}
"""The first has its claims in columns. The others have a claims file, which in the last two has dates."""
AS_AT, MEAN_DAYS_TO_REPORT = np.datetime64("2025-12-31"), 25


def with_claims(rows: pl.DataFrame, shape: Shape, random: np.random.Generator) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a chunk with each peril's predictions and claims, and those claims one by one."""
    claims = []
    for peril, share in PERILS.items():
        rate, size = rows["predicted"] * share, 200 / share + 10 * rows["group"]
        count = random.poisson(rate * rows["exposure"])
        claimed = np.repeat(np.arange(rows.height), count)
        paid = random.gamma(2, size[claimed] / 2).round(2)
        rows = rows.with_columns(**{f"{peril}_rate": rate, f"{peril}_size": size})
        if shape.has_id:
            claims.append(rows.select("id", "period")[claimed].with_columns(peril=pl.lit(peril), paid=paid))
        else:
            rows = rows.with_columns(**{f"{peril}_n": count, f"{peril}_cost": np.bincount(claimed, paid, rows.height)})
    return rows.drop("predicted", "claims"), pl.concat(claims) if claims else pl.DataFrame()


def dated(claims: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """Return the claims that have been reported, with their dates."""
    lost = claims["period"].to_numpy().astype("datetime64[M]") + random.integers(0, 28, claims.height).astype("m8[D]")
    reported = lost + random.exponential(MEAN_DAYS_TO_REPORT, claims.height).astype("m8[D]")
    return claims.with_columns(lost=lost, reported=reported).filter(reported <= AS_AT)


def write(folder: Path, name: str) -> None:
    _, book, model_count = name.split("_")
    shape, random = BOOKS[book], np.random.default_rng(2)
    policies, claims = zip(*(with_claims(rows, shape, random) for rows in chunks(shape)), strict=True)
    pl.concat(policies).write_parquet(folder / f"{name}.parquet")
    columns = {"period": "period", "exposure": "exposure"}
    data = {"policies": f"{name}.parquet", "columns": columns, "amounts": "ultimate"}
    data["features"] = policies[0].columns[2 : 2 + shape.features]
    periods, as_at = {"reference": {"from": "2023Q1", "to": "2023Q4"}, "current": "2024Q1"}, "2026-12-31"
    if shape.has_id:
        columns["policy_id"], table = "id", pl.concat(claims)
        data["claims"] = {"file": f"{name}_claims.parquet", "match_on": "id", "amount": "paid", "peril": "peril"}
        if labels := shape.month_labels:
            periods, as_at = {"reference": {"from": labels[0], "to": labels[11]}, "current": labels[-1]}, str(AS_AT)
            table = dated(table, random)
            data["claims"] |= {"loss_date": "lost", "report_date": "reported"}
        table.drop("period").write_parquet(folder / data["claims"]["file"])
    models = [
        {"id": f"{peril}-{target}", "target": target, "predicted": f"{peril}_{column}", "peril": peril}
        | ({} if shape.has_id else {"columns": {"claim_count": f"{peril}_n", "claim_amount": f"{peril}_cost"}})
        for peril in PERILS
        for target, column in (("frequency", "rate"), ("severity", "size"))
    ]
    if model_count == "1":
        # One model needs no peril of its own, and is timed in its quickest form.
        models, peril = models[:1], models[0].pop("peril")
        columns |= models[0].pop("columns", {})
        if shape.has_id:
            data["claims"]["peril"] = {"column": "peril", "keep": peril}
    spec = {"title": "Motor, by peril", "as_at": as_at, "currency": "GBP", "data": data, "periods": periods}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(spec | {"models": models}), "utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])

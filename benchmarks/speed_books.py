"""Writes the books and specs that speed.py times: python benchmarks/speed_books.py FOLDER NAME"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import yaml

QUARTERS = [f"{year}Q{quarter}" for year in range(2015, 2026) for quarter in (1, 2, 3, 4)]
REFERENCE = QUARTERS.index("2023Q1")
REGIONS = ["London", "South East", "South West", "East", "Midlands", "North West", "North East", "Wales", "Scotland"]
CHUNK = 1_250_000


@dataclass(frozen=True)
class Shape:
    rows: int
    quarters: int = 5
    """The last is current and the first four after any earlier ones are the reference."""
    features: int = 6
    is_continuous: bool = False
    suffix: str = "parquet"
    has_id: bool = False
    has_claims_file: bool = False
    is_by_pyarrow: bool = False
    """As pandas saves it: Snappy, dictionaries for numbers too, and a million rows to a group."""
    has_renewals: bool = False
    """Each id is in every quarter, one in ten on two rows. Rows have cover dates, and claims a loss date."""
    levels: tuple[int, ...] = ()
    """The number of levels of each further feature, which is text."""
    earlier_quarters: int = 0
    """Of `quarters`, those before the reference."""
    layout: str = "file"
    """Or `folders` or `delta`, with a partition for each quarter."""
    months: int = 0
    """In place of quarters, so many months to the end of 2025, of which the first twelve are the reference."""
    years_held: int = 1
    """Each id is in this many equal parts of the book."""
    name_length: int = 0
    """One region has a name of so many unbroken letters, and its claims rise, so that the pack prints it."""

    @property
    def month_labels(self) -> list[str]:
        return [f"{month // 12}-{month % 12 + 1:02}" for month in range(2026 * 12 - self.months, 2026 * 12)]


SHAPES = {
    "tariff": Shape(1_250_000),
    "continuous": Shape(100_000, is_continuous=True),
    "ten_features": Shape(1_250_000, features=10),
    "fifty_million": Shape(50_000_000, quarters=8),
    "fifty_million_pyarrow": Shape(50_000_000, quarters=8, is_by_pyarrow=True),
    "tariff_x10": Shape(12_500_000),
    "csv": Shape(1_250_000, suffix="csv"),
    "csv_x10": Shape(12_500_000, suffix="csv"),
    "id_x10": Shape(12_500_000, has_id=True),
    "claims_x10": Shape(12_500_000, has_id=True, has_claims_file=True),
    "renewals_x10": Shape(12_500_000, has_id=True, has_claims_file=True, has_renewals=True),
    "ten_levels": Shape(1_250_000, levels=(10,)),
    "many_levels": Shape(1_250_000, levels=(500_000,)),
    "months_24": Shape(24 * 2000, months=24),
    "months_240": Shape(240 * 2000, months=240),
    "short_name": Shape(250_000, name_length=5),
    "long_name": Shape(250_000, name_length=500),
    "wide": Shape(1_250_000, features=0, levels=(30, 50, 100, 300, 1000, 3000, 10_000) * 3),
}
LAYOUTS = {layout: {"layout": layout} for layout in ("file", "folders", "delta")}
for name, own in (LAYOUTS | {"claims": {"has_id": True, "has_claims_file": True}}).items():
    SHAPES[f"three_years_{name}"] = Shape(3_000_000, quarters=12, **own)
    SHAPES[f"ten_years_{name}"] = Shape(10_000_000, quarters=40, earlier_quarters=28, **own)


def cover_dates(quarter: np.ndarray, place: np.ndarray) -> pl.DataFrame:
    """Of each eleven rows, the last two share a quarter between them."""
    first, after = ((np.datetime64("2015-01") + 3 * (quarter + step)).astype("datetime64[D]") for step in (0, 1))
    return pl.DataFrame({"start": first + 45 * (place == 10), "end": np.where(place == 9, first + 44, after - 1)})


def chunks(shape: Shape) -> Iterator[pl.DataFrame]:
    random = np.random.default_rng(1)
    for start in range(0, shape.rows, CHUNK):
        rows = min(CHUNK, shape.rows - start)
        number = np.arange(start, start + rows)
        age, group, region, cover = (
            random.integers(low, high, rows) for low, high in ((17, 85), (1, 51), (0, 9), (0, 3))
        )
        features = {
            "age": age,
            "group": group,
            "region": pl.Series(REGIONS).gather(region),
            "cover": pl.Series(["Comprehensive", "Fire and theft", "Third party"]).gather(cover),
            "ncd": random.integers(0, 10, rows),
            "fuel": pl.Series(["Petrol", "Diesel", "Electric"]).gather(random.integers(0, 3, rows)),
        }
        features |= {f"score{extra}": random.normal(size=rows).round(3) for extra in range(shape.features - 6)}
        features |= {
            f"code{at}": "C" + pl.Series(random.integers(0, count, rows)).cast(pl.String)
            for at, count in enumerate(shape.levels)
        }
        log_rate = -2.2 - 0.018 * (age - 17) + 0.02 * group - 0.1 * features["ncd"] + 0.04 * region
        predicted = np.exp(
            log_rate + random.normal(0, 0.1, rows) if shape.is_continuous else np.round(log_rate / 0.011) * 0.011
        )
        exposure = np.where(random.random(rows) < 0.7, 1, random.uniform(0.05, 1, rows)).round(4)
        quarter = number * shape.quarters // shape.rows + REFERENCE - shape.earlier_quarters
        truth = predicted
        if shape.name_length:
            features["region"] = features["region"].replace(REGIONS[0], "W" * shape.name_length)
            truth = predicted * np.where((region == 0) & (quarter > REFERENCE + 3), 2, 1)
        figures = {
            "exposure": exposure,
            "predicted": predicted.round(8),
            "claims": random.poisson(exposure * truth),
        }
        if not shape.features:
            features = {name: values for name, values in features.items() if name.startswith("code")}
        period = pl.Series(QUARTERS).gather(quarter)
        if shape.months:
            period = pl.Series(shape.month_labels).gather(number * shape.months // shape.rows)
        chunk = pl.DataFrame({"period": period} | figures | features)
        if shape.has_renewals:
            number = number % (shape.rows // shape.quarters)
            chunk = chunk.hstack(cover_dates(quarter, number % 11))
            number -= number % 11 == 10
        number %= -(-shape.rows // shape.years_held)
        yield chunk.with_columns(id="P" + pl.Series(number).cast(pl.String).str.zfill(9)) if shape.has_id else chunk


def write(folder: Path, name: str) -> None:
    shape, parts = SHAPES[name], []
    for position, chunk in enumerate(chunks(shape)):
        parts.append(folder / f"{name}.{position}.part")
        chunk.write_parquet(parts[-1])
    book, file = pl.scan_parquet(parts), f"{name}.{shape.suffix}"
    if shape.layout == "delta":
        book.collect().write_delta(folder / (file := name), delta_write_options={"partition_by": ["period"]})
    elif shape.layout == "folders":
        book.sink_parquet(pl.PartitionBy(folder / (file := name), key="period", include_key=False), mkdir=True)
    elif shape.is_by_pyarrow:
        book.collect().write_parquet(folder / file, use_pyarrow=True, compression="snappy", row_group_size=1 << 20)
    else:
        book.sink_csv(folder / file) if shape.suffix == "csv" else book.sink_parquet(folder / file)
    columns = {"period": "period", "exposure": "exposure"} | ({"policy_id": "id"} if shape.has_id else {})
    features = book.collect_schema().names()[4 : 4 + shape.features + len(shape.levels)]
    data = {"policies": file, "columns": columns, "features": features}
    if shape.has_claims_file:
        claims = book.filter(pl.col("claims") > 0)
        if shape.has_renewals:
            claims = claims.with_columns(loss_date="start")
            columns |= {"cover_start": "start", "cover_end": "end"}
        claims = claims.select(pl.col("^(id|loss_date)$").repeat_by("claims").explode())
        claims.sink_parquet(folder / f"{name}_claims.parquet")
        data["claims"] = {"file": f"{name}_claims.parquet", "match_on": "id"}
        data["claims"] |= {"loss_date": "loss_date"} if shape.has_renewals else {}
    else:
        columns["claim_count"] = "claims"
    current = QUARTERS[REFERENCE + shape.quarters - shape.earlier_quarters - 1]
    periods = {"reference": {"from": "2023Q1", "to": "2023Q4"}, "current": current}
    if labels := shape.month_labels:
        periods = {"reference": {"from": labels[0], "to": labels[11]}, "current": (current := labels[-1])}
    model = {"id": "frequency", "target": "frequency", "predicted": "predicted"}
    spec = {"title": name, "as_at": "2026-12-31", "data": data, "periods": periods, "models": [model]}
    for part in parts:
        part.unlink()
    edited = spec | {"commentary": [{"section": "scorecard", "period": current, "text": "Claims rose in the north."}]}
    (folder / f"{name}_edited.yaml").write_text(yaml.safe_dump(edited), "utf-8")
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(spec), "utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])

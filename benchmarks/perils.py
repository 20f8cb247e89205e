"""Times twelve models, a frequency and a severity for each of six perils, beside one: python benchmarks/perils.py"""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml
from speed import REPORTGEN, WORK, Job

PERILS = {"liability": 0.3, "damage": 0.3, "windscreen": 0.25, "theft": 0.06, "injury": 0.06, "fire": 0.03}
"""Each one's share of the claims."""


def write(folder: Path) -> None:
    """The book of speed.py, with its claims shared among the perils: as a wide extract, and as a claims file."""
    import numpy as np
    import polars as pl
    from speed_books import SHAPES, chunks

    random, (rows,) = np.random.default_rng(2), chunks(SHAPES["tariff"])
    rows, claims = rows.with_row_index("policy"), []
    for peril, share in PERILS.items():
        rate, size = rows["predicted"] * share, 200 / share + 10 * rows["group"]
        count = random.poisson(rate * rows["exposure"])
        amount = random.gamma(2 * count, size / 2).round(2)
        rows = rows.with_columns(
            **{f"{peril}_rate": rate, f"{peril}_size": size, f"{peril}_n": count, f"{peril}_cost": amount}
        )
        each = rows.select("policy", peril=pl.lit(peril), paid=amount / np.maximum(count, 1))
        claims.append(each[np.repeat(np.arange(rows.height), count)])
    rows.write_parquet(folder / "perils.parquet")
    pl.concat(claims).write_parquet(folder / "perils_claims.parquet")
    features = ["age", "group", "region", "cover", "ncd", "fuel"]
    data = {"policies": "perils.parquet", "columns": {"period": "period", "exposure": "exposure"}, "features": features}
    file = {"file": "perils_claims.parquet", "match_on": "policy", "amount": "paid", "peril": "peril"}
    for layout, own in (("wide", data), ("claims", data | {"claims": file})):
        models = [
            {"id": f"{peril}-{target}", "target": target, "predicted": f"{peril}_{column}", "peril": peril}
            | ({"columns": {"claim_count": f"{peril}_n", "claim_amount": f"{peril}_cost"}} if layout == "wide" else {})
            for peril in PERILS
            for target, column in (("frequency", "rate"), ("severity", "size"))
        ]
        periods = {"reference": {"from": "2023Q1", "to": "2023Q4"}, "current": "2024Q1"}
        spec = {"title": "Motor, by peril", "as_at": "2026-12-31", "currency": "GBP", "data": own, "periods": periods}
        (folder / f"perils_{layout}_12.yaml").write_text(yaml.safe_dump(spec | {"models": models}))
        # One model needs no peril of its own, and is timed in its quickest form.
        first, peril = models[0], models[0].pop("peril")
        alone = own | {"columns": data["columns"] | first.pop("columns", {})}
        alone |= {"claims": file | {"peril": {"column": "peril", "keep": peril}}} if "claims" in own else {}
        (folder / f"perils_{layout}_1.yaml").write_text(yaml.safe_dump(spec | {"data": alone, "models": [first]}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="only write the books")
    WORK.mkdir(exist_ok=True)
    if parser.parse_args().write:
        write(WORK)
        return
    if not (WORK / "perils_claims_12.yaml").exists():
        # In another process, because a child starts with its parent's peak memory.
        subprocess.run([sys.executable, __file__, "--write"], check=True)
    print("| Twelve models / one, 1.25M rows | CPU, s | Ratio | Peak, MB |\n|---|--:|--:|--:|")
    for layout, name in (("wide", "Wide extract"), ("claims", "Claims file")):
        many, one = (Job((REPORTGEN, "assess", f"perils_{layout}_{count}.yaml")).measure() for count in (12, 1))
        print(f"| {name} | {many[1]:.2f} / {one[1]:.2f} | {many[1] / one[1]:.2f} | {many[2]:.0f} / {one[2]:.0f} |")


if __name__ == "__main__":
    main()

"""How often the recommendation is right, on books whose answer is known.

python benchmarks/decisions.py [--runs 200] [--size 1] [--only level] [--first-seed 1000]
"""

import argparse
import multiprocessing
import os
from collections import Counter

from books import Drift, simulate

import reportgen

BOOKS: dict[str, tuple[Drift, str]] = {
    "No drift": (Drift(), "NO_ACTION"),
    "No drift, overdispersed (1.5)": (Drift(dispersion=1.5), "NO_ACTION"),
    "Riskier mix": (Drift(mix_shift=0.3), "NO_ACTION"),
    "Narrower mix": (Drift(mix_spread=0.6), "NO_ACTION"),
    "Level +15%": (Drift(level=1.15), "RECALIBRATE"),
    "Level −15%": (Drift(level=0.85), "RECALIBRATE"),
    "Two factors lose half their effect": (Drift(faded_factors=2), "REFIT"),
    "One eighth of the book +40%": (Drift(eighth=1.4), "INVESTIGATE"),
    "70% reported, with factors": (Drift(reported=0.7, has_factors=True), "NO_ACTION"),
    "70% reported, without factors": (Drift(reported=0.7), "NO_ACTION"),
    "Severity +15%": (Drift("severity", inflation=1.15), "RECALIBRATE"),
    "No drift in severity": (Drift("severity"), "NO_ACTION"),
    "No drift in burning cost": (Drift("burning_cost"), "NO_ACTION"),
    "Level +2%": (Drift(level=1.02), "NO_ACTION"),
    "Level −2%": (Drift(level=0.98), "NO_ACTION"),
    "One absurd row": (Drift(has_absurd_row=True), "NO_ACTION"),
    "One absurd row, level +15%": (Drift(level=1.15, has_absurd_row=True), "RECALIBRATE"),
    "Heavy-tailed cost (σ = 2), no drift": (Drift("burning_cost", cost_sigma=2), "NO_ACTION"),
    "Heavy-tailed cost, level +40%": (Drift("burning_cost", cost_sigma=2, level=1.4), "RECALIBRATE"),
    "One claim is a quarter of cost": (Drift("burning_cost", has_huge_claim=True), "NO_ACTION"),
    "One claim is a quarter of cost, level +30%": (
        Drift("burning_cost", level=1.3, has_huge_claim=True),
        "RECALIBRATE",
    ),
}


def one_run(name: str, seed: int, size: float) -> tuple[str, bool]:
    """The recommendation, and whether the one-sigma Gini rule would have called for a refit."""
    model = reportgen.assess(*simulate(BOOKS[name][0], seed, size)).models[0]
    return model.recommendation, bool(model.gini.test and model.gini.test.one_sigma_warning)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--size", type=float, default=1.0, help="1 is 200,000 reference and 60,000 current policies")
    parser.add_argument("--only", nargs="*", default=[""], help="run the books whose name holds any of these")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    os.environ |= {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    print("| Book | Right answer | Right | Otherwise | One-sigma rule says REFIT |\n|---|---|--:|---|--:|")
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for position, (name, (_, right)) in enumerate(BOOKS.items()):
            if not any(part.lower() in name.lower() for part in options.only):
                continue
            first = options.first_seed + position * 100_000
            runs = pool.starmap(one_run, [(name, first + run, options.size) for run in range(options.runs)])
            answers = Counter(answer for answer, _ in runs)
            share = answers.pop(right, 0) / len(runs)
            others = ", ".join(f"{answer} {count / len(runs):.1%}" for answer, count in answers.most_common())
            one_sigma = sum(warned for _, warned in runs) / len(runs)
            print(f"| {name} | {right} | {share:.1%} | {others} | {one_sigma:.1%} |", flush=True)


if __name__ == "__main__":
    main()

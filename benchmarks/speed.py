"""Times whole processes side by side, on Linux: python benchmarks/speed.py [--repeats 3] [--only build]

Books, and an environment for each peer, are made under benchmarks/.work on the first run.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent.resolve()
WORK = HERE / ".work"
PEERS = {
    "insurance-monitoring": ["insurance-monitoring==1.2.2", "pyarrow"],
    "evidently": ["evidently==0.7.23", "pandas<3", "pyarrow"],
}
REPORTGEN = str(Path(sys.executable).with_name("reportgen"))


@dataclass(frozen=True)
class Job:
    command: tuple[str, ...]
    book: str | None = None
    peer: str | None = None

    def prepare(self) -> None:
        # In other processes, because a child starts with its parent's peak memory.
        if self.book and not (WORK / f"{self.book}.yaml").exists():
            writer = "perils.py" if self.book.startswith("perils") else "speed_books.py"
            subprocess.run([sys.executable, HERE / writer, WORK, self.book], check=True)
        if self.peer and not (WORK / self.peer).exists():
            subprocess.run([sys.executable, "-m", "venv", WORK / self.peer], check=True)
            subprocess.run([WORK / self.peer / "bin/pip", "install", "-q", *PEERS[self.peer]], check=True)

    def measure(self) -> tuple[float, float, float]:
        """Wall seconds, CPU seconds and peak megabytes."""
        start = time.perf_counter()
        process = subprocess.Popen(
            self.command,
            cwd=WORK,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"DO_NOT_TRACK": "1", "PYTHONWARNINGS": "ignore"},
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{self.command} failed")
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def assess(book: str) -> Job:
    return Job((REPORTGEN, "assess", f"{book}.yaml"), book)


def peer(function: str, book: str, environment: str | None) -> Job:
    python = WORK / environment / "bin/python" if environment else sys.executable
    return Job((str(python), str(HERE / "peers.py"), function, f"{book}.parquet"), book, environment)


def build(book: str) -> Job:
    return Job((REPORTGEN, "build", f"{book}.yaml", "--out", f"{book}_pack"), book)


def draft(book: str) -> Job:
    """Of the pack that `build` has just made."""
    edited = ("--spec", f"{book}_edited.yaml", "--formats", "html", "--out", f"{book}_draft")
    return Job((REPORTGEN, "render", f"{book}_pack", *edited), book)


PAIRS = {
    "A large insurer's pack / one Polars pass that joins the claims": (
        build("perils_insurer_12"),
        peer("polars_join", "perils_insurer_12", None),
    ),
    "The same insurer, with policies that renew and a rate for each": (
        build("perils_renewing_12"),
        peer("polars_join", "perils_renewing_12", None),
    ),
    "Twelve models / one: wide extract": (assess("perils_wide_12"), assess("perils_wide_1")),
    "Twelve models / one: claims file": (assess("perils_claims_12"), assess("perils_claims_1")),
    "240 months / 24": (assess("months_240"), assess("months_24")),
    "`build`, a level's name of 500 letters / of five": (build("long_name"), build("short_name")),
    "`assess`, tariff / insurance-monitoring": (
        assess("tariff"),
        peer("insurance_monitoring", "tariff", "insurance-monitoring"),
    ),
    "`assess`, continuous / the same, with decomposition": (
        assess("continuous"),
        peer("with_decomposition", "continuous", "insurance-monitoring"),
    ),
    "`build` / evidently": (build("ten_features"), peer("evidently", "ten_features", "evidently")),
    "An HTML draft with new commentary / the first build": (draft("ten_features"), build("ten_features")),
    "`build`, 21 features of many levels / six plain ones": (build("wide"), build("tariff")),
    "A feature of 500,000 levels / of ten": (assess("many_levels"), assess("ten_levels")),
    "`assess`, 50M rows / one Polars pass": (assess("fifty_million"), peer("polars_pass", "fifty_million", None)),
    "`assess`, 50M rows saved by pyarrow / one Polars pass": (
        assess("fifty_million_pyarrow"),
        peer("polars_pass", "fifty_million_pyarrow", None),
    ),
    "Parquet, 12.5M rows / 1.25M": (assess("tariff_x10"), assess("tariff")),
    "CSV, 12.5M rows / 1.25M": (assess("csv_x10"), assess("csv")),
    "With a policy id / without, 12.5M": (assess("id_x10"), assess("tariff_x10")),
    "With an id and a claims file / neither, 12.5M": (assess("claims_x10"), assess("tariff_x10")),
    "The same, with renewals and dated claims / neither, 12.5M": (assess("renewals_x10"), assess("tariff_x10")),
    **{
        f"Ten years / the pack's three: {layout}": (assess(f"ten_years_{layout}"), assess(f"three_years_{layout}"))
        for layout in ("file", "folders", "delta", "claims")
    },
    "`--help` / `import polars`": (Job((REPORTGEN, "--help")), Job((sys.executable, "-c", "import polars"))),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="*", default=[""], help="run the rows whose name holds any of these")
    options = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    # As pip has done for the peers. An editable install, or one made with --no-compile, may have no bytecode.
    for folder in (HERE.parent / "reportgen", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    print("| Ours / beside it | Wall, s | Ratio | CPU, s | Ratio | Peak, MB | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, jobs in PAIRS.items():
        if not any(part in name for part in options.only):
            continue
        for job in jobs:
            job.prepare()
        # In turns, so that a busy spell of the machine falls on both. A draft follows its build.
        runs = [[job.measure() for job in reversed(jobs)][::-1] for _ in range(options.repeats)]
        ours, theirs = (
            [statistics.median(figure) for figure in zip(*side, strict=True)] for side in zip(*runs, strict=True)
        )
        cells = (f"{a:.{p}f} / {b:.{p}f} | {a / b:.3g}" for a, b, p in zip(ours, theirs, (2, 2, 0), strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

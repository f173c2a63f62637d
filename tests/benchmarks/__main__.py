"""`make bench`. Name modules to run only those: `python -m tests.benchmarks rendering`."""

import importlib
import math
import subprocess
import sys

MODULES = ("rendering", "simulation", "commands", "pipeline", "real", "learning")
_ONE_MODULE = "import sys, tests.benchmarks.__main__ as bench; bench.print_rows(sys.argv[1])"
HEADINGS = ("Work", "Ours", "Beside", "Theirs", "Theirs over ours", "Target")


def cells(row):
    """`target` is the most that ours may be, and `times` the least that the ratio may."""
    ours, theirs, most = (
        f"{float(f'{row[key]:.3g}'):,g} {row['unit']}" if key in row else ""
        for key in ("ours", "peer", "target")
    )
    ratio = row["peer"] / row["ours"] if "peer" in row else None
    if "times" in row and ratio:
        target, missed = f"{row['times']:g} times", ratio < row["times"]
    else:
        target, missed = most, row["ours"] > row.get("target", math.inf)
    beside = row.get("peer_name", ""), theirs, f"{ratio:.3g}" if ratio else ""
    return row["work"], ours, *beside, target + ", **missed**" * bool(missed)


def print_rows(name):
    for row in importlib.import_module(f"tests.benchmarks.{name}").measure():
        print("|", " | ".join(cells(row)), "|", flush=True)


def main():
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|", flush=True)
    for name in sys.argv[1:] or MODULES:
        # Each in a new process: training crashes in one that has loaded the peers' libraries.
        subprocess.run([sys.executable, "-c", _ONE_MODULE, name], check=True)


if __name__ == "__main__":
    main()

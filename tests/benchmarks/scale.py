"""Time and memory of `collect` and `train-gen` on a large dataset: 3.9 GB for 1,000 episodes.

python -m tests.benchmarks.scale EPISODES FOLDER [FLAGS FOR COLLECT]
"""

import subprocess
import sys
import time
from pathlib import Path

from tests.watching import living, resident_bytes, started


def measure(folder, command, *flags):
    """Memory is the resident sizes added up, so a library counts once for each process."""
    begun, peak = time.monotonic(), 0
    with started(command, *flags, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, sum(map(resident_bytes, living(process))))
            time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    print(f"{command}: {time.monotonic() - begun:.0f} s, at most {peak / 1e9:.2f} GB", flush=True)


def main(episodes, folder, *flags):
    Path(folder).mkdir(parents=True, exist_ok=True)
    measure(folder, "collect", "--episodes", episodes, "--out", "scale.h5", *flags)
    print(f"dataset: {Path(folder, 'scale.h5').stat().st_size / 1e9:.1f} GB", flush=True)
    measure(folder, "train-gen", "--data", "scale.h5")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)

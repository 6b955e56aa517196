"""Times `generate` and `test` on the irrigation example, at two sizes.

Usage: python3 benchmarks/irrigation.py [BINARY], after `cargo build --release`.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RUNS = 5
# For `generate` with 4 zones of 4 valves.
MOST_SECONDS = 2.0


def timed(binary: Path, command: str, folder: Path) -> tuple[float, Any]:
    """The median wall time, and what the command printed. It must succeed."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        ran = subprocess.run(
            [binary, command, ".", "--json"], cwd=folder, capture_output=True, check=True
        )
        times.append(time.perf_counter() - start)
    return statistics.median(times), json.loads(ran.stdout)


def measure(binary: Path, size: int) -> float:
    """Prints a row for so many zones and valves, and gives the time of `generate`."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(ROOT / "examples/irrigation", Path(temporary) / "site")
        model = folder / "irrigation.req"
        text = model.read_text().replace("ZONES = 4", f"ZONES = {size}")
        model.write_text(text.replace("VALVES = 4", f"VALVES = {size}"))
        generating, suite = timed(binary, "generate", folder)
        testing, results = timed(binary, "test", folder)
    steps = sum(len(test["steps"]) for test in suite["tests"])
    print(
        f"{size} x {size}: {len(suite['tests'])} tests of {steps} steps cover "
        f"{len(suite['objectives'])} objectives in {generating:.2f} s; "
        f"`test` makes {results['calls']} calls in {testing:.2f} s"
    )
    return generating


def main() -> int:
    binary = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/reqwright").resolve()
    small = measure(binary, 4)
    measure(binary, 32)
    return int(small > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

"""Times `reqwright explore` beside Spin on the same two schedulers.

Needs `spin` and `gcc` on the PATH. The tools take turns, and each figure is the median.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "benchmarks" / "models"
REQWRIGHT = ROOT / "target" / "release" / "reqwright"
# Spin checks safety only, and has no reduction to pay for, since there is one process.
SPIN_FLAGS = ["-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK", "-DMEMLIM=8192"]
SPEED_TARGET = 3.0
BYTES_TARGET = 40.0

Counts = tuple[int, int]


@dataclass
class Contender:
    name: str
    command: list[str]
    read_counts: Callable[[str], Counts]
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    counts: Counts = (0, 0)

    def run(self, folder: Path) -> None:
        start = time.perf_counter()
        with subprocess.Popen(self.command, cwd=folder, stdout=subprocess.PIPE, text=True) as child:
            assert child.stdout is not None
            output = child.stdout.read()
            usage = os.wait4(child.pid, 0)[2]
        self.seconds.append(time.perf_counter() - start)
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * 1024)
        self.counts = self.read_counts(output)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def our_counts(output: str) -> Counts:
    result = json.loads(output)
    if not result["complete"] or result["findings"]:
        sys.exit(f"reqwright did not finish cleanly:\n{output}")
    return result["states"], result["transitions"]


def spin_counts(output: str) -> Counts:
    states = re.search(r"(\d+) states, stored", output)
    transitions = re.search(r"([\d.e+]+) transitions \(", output)
    if not states or not transitions or "errors: 0" not in output or "too small" in output:
        sys.exit(f"Spin did not finish cleanly:\n{output}")
    # Spin counts the initial state as a transition.
    return int(states[1]), int(float(transitions[1])) - 1


def spin_contenders(promela: Path, folder: Path) -> list[Contender]:
    subprocess.run(["spin", "-a", promela], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    searches = [("depth first", "dfs", [], ["-m4000000"]), ("breadth first", "bfs", ["-DBFS"], [])]
    for _, binary, defines, _ in searches:
        subprocess.run(
            ["gcc", *SPIN_FLAGS, *defines, "-o", binary, "pan.c"], cwd=folder, check=True
        )
    return [
        Contender(f"Spin, {name}", [f"./{binary}", "-n", "-w24", *options], spin_counts)
        for name, binary, _, options in searches
    ]


def compare(title: str, machine: str, flags: list[str], promela: Path, rounds: int) -> bool:
    """Prints one table, and says whether the targets were met."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.mch").write_text(machine)
        explore = [str(REQWRIGHT), "explore", "model.mch", "--json", *flags, "--threads"]
        ours = Contender("Reqwright, 1 thread", [*explore, "1"], our_counts)
        parallel = Contender("Reqwright, 2 threads", [*explore, "2"], our_counts)
        spins = spin_contenders(promela, folder)
        contenders = [ours, parallel, *spins]
        for _ in range(rounds):
            for contender in contenders:
                contender.run(folder)

    states, transitions = ours.counts
    for other in contenders:
        # Spin prints large counts of transitions with eight digits.
        if other.counts[0] != states or abs(other.counts[1] - transitions) > transitions / 1e7:
            sys.exit(f"{other.name} counts {other.counts}, not {ours.counts}: the models differ")
    print(f"\n{title}: {states:,} states, {transitions:,} transitions")
    print(f"{'':22}{'seconds':>9}{'M steps/s':>11}{'bytes/state':>13}")
    for it in contenders:
        rate = transitions / it.median / 1e6
        print(f"{it.name:22}{it.median:9.2f}{rate:11.1f}{it.peak_bytes / states:13.1f}")
    ratio = min(spin.median for spin in spins) / ours.median
    print(f"On one thread, {ratio:.1f} times the speed of the faster Spin.")
    return ratio >= SPEED_TARGET and ours.peak_bytes / states <= BYTES_TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    pool = (MODELS / "Pool.mch").read_text()
    example = (ROOT / "examples" / "scheduler" / "Scheduler.mch").read_text()
    widened = example.replace("p6}", "p6, p7, p8, p9}")
    met = [
        compare(
            "Three sets, 12 processes", pool, ["--set-size", "12"], MODELS / "pool.pml", rounds
        ),
        compare("The example, 9 processes", widened, [], MODELS / "scheduler.pml", rounds),
    ]
    if not all(met):
        sys.exit(f"\nShort of {SPEED_TARGET} times Spin's speed in {BYTES_TARGET} bytes a state.")


if __name__ == "__main__":
    main()

"""Times `reqwright explore` on the example in both notations, and beside Spin on two schedulers.

Spin needs `spin` and `gcc` on the PATH. The contenders take turns, and each figure is the median.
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
EXAMPLE = ROOT / "examples" / "scheduler"
MODELS = ROOT / "benchmarks" / "models"
REQWRIGHT = ROOT / "target" / "release" / "reqwright"
# Spin checks safety only, and has no reduction to pay for, since there is one process.
SPIN_FLAGS = ["-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK", "-DMEMLIM=8192"]
SPEED_TARGET = 3.0
BYTES_TARGET = 40.0
# How many times the processor time of the B machine the same model in `.req` may take.
NOTATION_TARGET = 1.1

Counts = tuple[int, int]


@dataclass
class Contender:
    name: str
    command: list[str]
    read_counts: Callable[[str], Counts]
    seconds: list[float] = field(default_factory=list)
    user_seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    counts: Counts = (0, 0)

    def run(self, folder: Path) -> None:
        start = time.perf_counter()
        with subprocess.Popen(self.command, cwd=folder, stdout=subprocess.PIPE, text=True) as child:
            assert child.stdout is not None
            output = child.stdout.read()
            usage = os.wait4(child.pid, 0)[2]
        self.seconds.append(time.perf_counter() - start)
        self.user_seconds.append(usage.ru_utime)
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


def with_returns(model: str) -> str:
    """The example with an enum of outcomes in place of `fails`."""
    errors = ", ".join(sorted(set(re.findall(r"fails (\w+) when", model))))
    model = re.sub(r"(@\w+) fails (\w+) when (.*)", r"if \3 { \1 return \2 }", model)
    model = re.sub(
        r"(?s)(operation \w+\(\w[^)]*\)) (.*?)\n}", r"\1 -> Outcome \2\nreturn OK }", model
    )
    return f"{model}\nenum Outcome {{ OK, {errors} }}\n"


def with_ensures(model: str) -> str:
    """The example with postconditions in place of assignments."""
    model = re.sub(r"state\[pid\] = (.*)", r"ensures state[pid] == old(\1)", model)
    return re.sub(r"state \+= (.*)", r"ensures state == old(state + \1)", model)


def compare_notations(rounds: int) -> bool:
    """Prints one table, and says whether the target was met."""
    model = (EXAMPLE / "scheduler.req").read_text()
    models = [
        ("B", "b.mch", (EXAMPLE / "Scheduler.mch").read_text()),
        (".req, fails", "fails.req", model),
        (".req, return", "return.req", with_returns(model)),
        (".req, fails, ensures", "ensures.req", with_ensures(model)),
    ]
    contenders = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, file, text in models:
            (folder / file).write_text(text.replace("p6", "p6, p7, p8"))
            command = [str(REQWRIGHT), "explore", file, "--json", "--threads", "1"]
            contenders.append(Contender(title, command, our_counts))
        for _ in range(rounds):
            for contender in contenders:
                contender.run(folder)

    machine = contenders[0]
    states, transitions = machine.counts
    print(f"\nThe example, 8 processes: {states:,} states, {transitions:,} transitions")
    print(f"{'':22}{'user seconds':>13}{'times B':>9}")
    ratios = []
    for it in contenders:
        if it.counts != machine.counts:
            sys.exit(f"{it.name} counts {it.counts}, not {machine.counts}: the models differ")
        pairs = zip(it.user_seconds, machine.user_seconds, strict=True)
        ratios.append(statistics.median(ours / theirs for ours, theirs in pairs))
        print(f"{it.name:22}{statistics.median(it.user_seconds):13.2f}{ratios[-1]:9.2f}")
    # Postconditions are solved for, which the machine's assignments are not.
    return max(ratios[:-1]) <= NOTATION_TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--no-spin", action="store_true", help="compare only the notations")
    arguments = parser.parse_args()
    rounds = arguments.rounds
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    if not compare_notations(rounds):
        sys.exit(f"\nThe `.req` model takes over {NOTATION_TARGET} times as long as the machine.")
    if arguments.no_spin:
        return
    pool = (MODELS / "Pool.mch").read_text()
    example = (EXAMPLE / "Scheduler.mch").read_text()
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

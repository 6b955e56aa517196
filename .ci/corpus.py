"""Holds `reqwright` against the recorded results for a corpus of public B machines."""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# How many files of each tier must come out right. A wrong answer or a crash always fails.
FLOORS = {"counted": 348, "well-typed": 129, "syntax-error": 14}
FAULTS = {"wrong", "crashed"}

Row = dict[str, str]


def verdict(findings: list[dict[str, Any]]) -> str:
    kinds = {finding["kind"] for finding in findings}
    words = {"deadlock": "deadlock", "invariant": "invariant_violation"}
    return "+".join(word for kind, word in words.items() if kind in kinds) or "ok"


def judge_counts(row: Row, result: dict[str, Any]) -> tuple[str, str]:
    found = str(result["states"]), str(result["transitions"]), verdict(result["findings"])
    recorded = row["states"], row["transitions"], row["verdict"]
    if not result["complete"]:
        return "incomplete", result["limits"][0]
    return ("right" if found == recorded else "wrong"), f"found {found}, recorded {recorded}"


def outcome(binary: Path, corpus: Path, row: Row) -> tuple[str, str]:
    """What became of one file, and why."""
    explore = ["explore", "--keep-going", "--threads", "1", "--max-time", "60"]
    arguments = explore if row["tier"] == "counted" else ["check"]
    command = [str(binary), *arguments, "--prob-defaults", "--json", str(corpus / row["path"])]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
        result = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, json.JSONDecodeError) as error:
        return "crashed", str(error)
    errors = [it for it in result.get("diagnostics", []) if it["severity"] == "error"]
    if row["tier"] == "syntax-error":
        return ("right", "") if errors else ("wrong", "it was accepted")
    if errors:
        unsupported = errors[0]["code"] == "unsupported"
        return "unsupported" if unsupported else "refused", errors[0]["message"]
    return judge_counts(row, result) if row["tier"] == "counted" else ("right", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path, help="the folder that holds expected.tsv")
    parser.add_argument("--verbose", action="store_true", help="list every file that is not right")
    options = parser.parse_args()
    if not options.corpus.is_dir():
        print(f"There is no corpus at {options.corpus}, so it is not checked.")
        return
    with (options.corpus / "expected.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda row: outcome(options.binary, options.corpus, row), rows))

    tiers: dict[str, Counter[str]] = {}
    for row, (kind, why) in zip(rows, outcomes, strict=True):
        tiers.setdefault(row["tier"], Counter())[kind] += 1
        if kind in FAULTS or (options.verbose and kind != "right"):
            print(f"{kind}: {row['path']}: {why}")
    for tier, counts in sorted(tiers.items()):
        print(f"{tier}: " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    short = [tier for tier, floor in FLOORS.items() if tiers[tier]["right"] < floor]
    if short or any(kind in FAULTS for kind, _ in outcomes):
        sys.exit(f"The corpus check failed. Tiers below their floor: {short}")


if __name__ == "__main__":
    main()

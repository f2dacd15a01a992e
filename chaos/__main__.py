"""python -m chaos --faults 100 --seed 1"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

import chaos
from chaos.trial import Result, Round, run

_SHOWN = 30


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m chaos", description=chaos.__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="fixes the events and the faults, but not their timing")
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    print(f"The workers' logs are in {folder}, and stay there if anything is wrong.", flush=True)
    result = run(arguments.faults, arguments.seed, folder, _tell)
    _summarise(result)
    print(f"Owners shut out by a worker that was paused as it claimed their shard: {result.shut_out}")
    if result.findings:
        print(f"FAILED, with {len(result.findings)} findings:", *result.findings[:_SHOWN], sep="\n")
        return 1
    shutil.rmtree(folder)
    print("Nothing was lost or counted twice, and the ratings are those of an undisturbed run.")
    return 0


def _tell(round: Round) -> None:
    line = f"{', '.join(round.kinds)}: matches waiting {round.backlogs}; longest delay {round.delay:.1f} s"
    print(time.strftime("%X"), line, flush=True)


def _summarise(result: Result) -> None:
    kinds = Counter(kind for each in result.rounds for kind in each.kinds)
    print("\nFaults:", ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()))
    print("Input:", ", ".join(f"{count:,} {what}" for what, count in result.counts.items()))
    delays = defaultdict(list)
    for each in result.rounds:
        delays[each.kinds[0] if len(each.kinds) == 1 else "several at once"].append(each.delay)
    for kind, each in sorted(delays.items()):
        print(f"Longest delay, {kind}: median {median(each):.1f} s, worst {max(each):.1f} s, in {len(each)} rounds")


if __name__ == "__main__":
    sys.exit(main())

"""Every public call and command, beside a peer or a floor. Needs Python 3.12, and every extra.

python benchmarks/speed.py [WORD...]    # only the rows that hold one of these words
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial

from calls import CASES
from commands import COMMANDS, write_inputs
from timing import header, medians, own_peak_megabytes, peak_megabytes, row


def measure_call(number):
    """In a process of its own, so that the first call and the peak are this case's alone."""
    ours, rival, count = CASES[number].prepare()
    start = time.perf_counter()
    ours()
    first, peak = time.perf_counter() - start, own_peak_megabytes()
    start = time.perf_counter()
    ours()
    rounds = min(max(int(0.5 / (time.perf_counter() - start)), 2), 60)
    times = medians({"ours": ours, "rival": rival}, rounds)
    print(json.dumps([times["ours"] / count, times["rival"], 1e3 * first, peak]))


def main(words):
    def wanted(case):
        return not words or any(word in case.name for word in words)

    header("Call", "ms", "Beside", "ms", "Ratio", "First call, ms", "Peak MB")
    for number, case in enumerate(CASES):
        if wanted(case):
            with tempfile.TemporaryDirectory() as folder:
                printed = subprocess.check_output(
                    [sys.executable, __file__, "--call", str(number)], cwd=folder, stderr=subprocess.DEVNULL
                )
            ours, rival, *rest = json.loads(printed.splitlines()[-1])
            row(case.name, ours, case.rival, rival, ours / rival, *rest)

    header("Command", "s", "Beside", "s", "Ratio", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(folder)
        for command in filter(wanted, COMMANDS):
            peaks = []
            jobs = {
                "ours": partial(command.run, folder, peaks),
                "rival": partial(peak_megabytes, command.floor, folder),
            }
            ours, rival = medians(jobs, command.rounds, warm=command.rounds > 1).values()
            row(command.name, ours / 1e3, command.rival, rival / 1e3, ours / rival, max(peaks))


if sys.argv[1:2] == ["--call"]:
    measure_call(int(sys.argv[2]))
else:
    main(sys.argv[1:])

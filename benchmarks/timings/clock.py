"""How time is measured."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median
from typing import NamedTuple

_BUDGET_SECONDS = 0.25
_ROUNDS = 2
_BLAS_SPIN_SECONDS = 0.12


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory."""
    output: str


class Clock:
    """Elapsed time, or with `cpu` processor time, which on one BLAS thread suits a busy machine."""

    def __init__(self, cpu):
        self.cpu, self.now = cpu, time.process_time if cpu else time.perf_counter

    def once(self, job):
        start = self.now()
        job()
        return self.now() - start

    def medians(self, *jobs):
        """The jobs take turns, so that a drift in the machine's speed affects all alike.

        A job's first call is left out if there are more. One that takes over a second runs once.
        """
        times = [[] for _ in jobs]
        for _ in range(_ROUNDS):
            for job, found in zip(jobs, times, strict=True):
                if min(found, default=0) < 1:
                    time.sleep(0 if self.cpu else _BLAS_SPIN_SECONDS)  # for the last job's threads
                    end = sum(found) + _BUDGET_SECONDS / _ROUNDS
                    while sum(found) < end:
                        found.append(self.once(job))
        return [median(found[1:] or found) for found in times]

    def python(self, *arguments, statuses=(0,), **environment):
        """Runs a new interpreter, which must exit with one of the `statuses`."""
        # A child's peak memory starts from its parent's, so a small process stands between.
        launcher = (
            "import os, subprocess, sys, time; start = time.perf_counter()\n"
            "_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)\n"
            "cpu = used.ru_utime + used.ru_stime\n"
            "print('', time.perf_counter() - start, cpu, used.ru_maxrss)\n"
            "sys.exit(os.waitstatus_to_exitcode(status))"
        )
        command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
            )
        if done.returncode not in statuses:
            raise RuntimeError(f"{arguments} exited with {done.returncode}:\n{done.stderr}")
        output, elapsed, cpu, peak = f"-{done.stdout}".rsplit(maxsplit=3)
        megabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Run(float(cpu if self.cpu else elapsed), megabytes, output[1:])

    def pyverify(self, *arguments, **options):
        return self.python("-m", "pyverify", *arguments, **options)

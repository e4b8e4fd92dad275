"""Runs Prosimos on MODEL PARAMETERS REPLICATIONS CASES and prints elapsed case time and CPU time as JSON.

The CPU time is that of the simulation alone, without starting Python or reading the log back.
"""
import json
import statistics
import sys
import tempfile
import time

import pandas  # type: ignore[import-untyped]
from prosimos.simulation_engine import run_simulation  # type: ignore[import-untyped]


def replicate(model: str, parameters: str, cases: int) -> tuple[float, int, float]:
    """Returns the mean time from arrival to last end, the number of executions, and the CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        run_simulation(model, parameters, cases, None, f"{folder}/log.csv", "2024-01-01T09:00:01+00:00", True)
        seconds = time.process_time() - started
        log = pandas.read_csv(f"{folder}/log.csv")
    for column in ("enable_time", "end_time"):
        log[column] = pandas.to_datetime(log[column], format="ISO8601")
    by_case = log.groupby("case_id")
    elapsed = (by_case["end_time"].max() - by_case["enable_time"].min()).dt.total_seconds()
    return elapsed.sum() / cases, int((log["resource"] != "No assigned resource").sum()), seconds


def main(model: str, parameters: str, replications: str, cases: str) -> None:
    means, executions, seconds = zip(*(replicate(model, parameters, int(cases)) for _ in range(int(replications))))
    print(json.dumps({
        "mean_s": statistics.fmean(means),
        "standard_error": statistics.stdev(means) / len(means) ** 0.5,
        "executions": sum(executions),
        "cpu_s": sum(seconds),
    }))


if __name__ == "__main__":
    main(*sys.argv[1:])

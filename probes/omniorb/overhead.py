"""Measures what the probe adds to a call: alone, with the probe, and with the monitor attached.

As in Choi and Kim's experiment, one server has 1 to 20 clients that each make 6 calls a second.
Its object does no work, so the times are those of the ORB and the probe alone.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import replace

from processes import Process, Role, run_clients

RATE = 6
# A client's first call also opens its connection.
WARM_UP = 1


def measure(common: Role, clients: int, calls: int) -> list[float]:
    server = Process(replace(common, name="accounts", objects=("accounts",), pace=0))
    client = replace(common, references=server.hear(), calls=WARM_UP + calls, rate=RATE)
    results = run_clients([replace(client, seed=number) for number in range(clients)])
    server.end()
    return [time for result in results for time in result["times"][WARM_UP:]]


def monitored(program: str, clients: int, calls: int) -> list[float]:
    """Also checks that the monitor saw every call."""
    command = [program, "monitor", "--listen", "127.0.0.1:0", "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as monitor:
        try:
            line = monitor.stderr.readline() if monitor.stderr else ""
            times = measure(Role(probed=True, endpoint=line.split()[-1]), clients, calls)
        finally:
            monitor.terminate()
        seen = sum(it["replies"] for it in json.loads(monitor.communicate()[0])["objects"])
    if seen != clients * (WARM_UP + calls):
        sys.exit(f"The monitor saw {seen} of {clients * (WARM_UP + calls)} calls.")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slackline", default="slackline", help="the program to monitor with")
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 3, 5, 10, 15, 20])
    parser.add_argument("--seconds", type=int, default=10, help="of each measurement")
    options = parser.parse_args()

    calls = RATE * options.seconds
    print("Response time in µs: mean (median)\n")
    print("| Clients | Calls a second | Alone | With the probe | With the monitor |")
    print("|---|---|---|---|---|")
    for clients in options.clients:
        runs = [
            measure(Role(), clients, calls),
            measure(Role(probed=True), clients, calls),
            monitored(options.slackline, clients, calls),
        ]
        cells = [
            f"{1e6 * statistics.mean(it):.0f} ({1e6 * statistics.median(it):.0f})" for it in runs
        ]
        print(f"| {clients} | {RATE * clients} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""Runs the bank on loopback, as if on three hosts, and prints what it counted itself."""

from __future__ import annotations

import argparse
import json
import time
from collections import Counter
from dataclasses import replace

from processes import Process, Role, run_clients

# Each server calls only its own objects and those of the servers before it.
HOSTS = {
    "db-1": ("accounts",),
    "app-1": ("screening", "rates", "ledger", "audit"),
    "web-1": ("teller",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endpoint", help="a receiver, such as http://127.0.0.1:4318")
    parser.add_argument("--file", help="a file to append the spans to, as JSON Lines")
    parser.add_argument("--clients", type=int, default=3)
    parser.add_argument("--calls", type=int, default=120, help="of each client")
    parser.add_argument("--rate", type=float, default=4, help="calls a second, of each client")
    parser.add_argument("--rush", action="store_true", help="let later clients finish sooner")
    parser.add_argument("--probe-clients", action="store_true")
    parser.add_argument("--mistakes", action="store_true", help="add two calls that get no reply")
    options = parser.parse_args()

    common, servers = Role(probed=True, endpoint=options.endpoint, file=options.file), []
    for host, objects in HOSTS.items():
        servers.append(Process(replace(common, name=objects[0], objects=objects, host=host)))
        common.references.update(servers[-1].hear())
    client = replace(common, calls=options.calls, probed=options.probe_clients, host="branch")
    results = run_clients(
        [
            replace(
                client,
                seed=number,
                rate=options.rate * (1 + number if options.rush else 1),
                mistakes=options.mistakes and number == 0,
            )
            for number in range(options.clients)
        ]
    )
    # One-way calls may still be on their way.
    time.sleep(0.5)
    served = sum((Counter(it.end()["served"]) for it in reversed(servers)), Counter[str]())
    errors = sum((Counter(it["errors"]) for it in results), Counter[str]())
    calls = sum(len(it["times"]) for it in results)
    print(json.dumps({"calls": calls, "errors": errors, "served": served}))


if __name__ == "__main__":
    main()

"""Starts the processes of the bank, and talks to them. Each ends when its input does."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Role:
    """What one process is to do. With objects it serves them, and without it is a client."""

    name: str = "customer"
    objects: tuple[str, ...] = ()
    references: dict[str, str] = field(default_factory=dict)
    # A factor on the time that objects take over their work.
    pace: float = 1
    calls: int = 0
    rate: float = 6
    seed: int = 0
    mistakes: bool = False
    probed: bool = False
    endpoint: str | None = None
    file: str | None = None
    # The host that the probe reports. Every process really runs on loopback.
    host: str | None = None


class Process:
    def __init__(self, role: Role) -> None:
        command = [sys.executable, "-B", str(Path(__file__).with_name("bank.py"))]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.tell(asdict(role))

    def tell(self, message: Any) -> None:
        print(json.dumps(message), file=self._child.stdin, flush=True)

    def hear(self) -> Any:
        line = self._child.stdout.readline() if self._child.stdout else ""
        return json.loads(line) if line else sys.exit("A process of the bank has failed.")

    def end(self) -> Any:
        """Returns its last words, if it has any."""
        return json.loads(self._child.communicate()[0] or "null")


def run_clients(roles: list[Role]) -> list[Any]:
    """Lets some clients begin at the same moment, and returns what each did."""
    clients = [Process(role) for role in roles]
    for client in clients:
        client.hear()
    for client in clients:
        client.tell("begin")
    results = [client.hear() for client in clients]
    for client in clients:
        client.end()
    return results

"""One process of the bank: a server of some objects, or a client.

It reads its `Role` as a line of JSON, and answers with the references of its objects. A server then
runs until its input ends, and a client begins at the next line. Last, it prints what it did.
`run_bank.py` and `overhead.py` start these.
"""

from __future__ import annotations

import json
import os
import random
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import omniORB
from omniORB import CORBA

from processes import Role
from slackline_probe import Probe

# The IDL compiler lies beside the interpreter, whose folder need not be on the path.
os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)
omniORB.importIDL(str(Path(__file__).with_name("bank.idl")))
Bank, Bank__POA = sys.modules["Bank"], sys.modules["Bank__POA"]

OPENING_BALANCE = 50_000
# Screening takes a second and a half over amounts from this on.
REVIEWED = 1_000_000


class Office:
    """What the objects of one process share."""

    def __init__(self, role: Role) -> None:
        self.pace = role.pace
        self.objects: dict[str, Any] = {}
        self.served: Counter[str] = Counter()
        self.lock = threading.Lock()

    def work(self, operation: str, mean_ms: float) -> None:
        """Counts a call, and stands in for the time that a real one would take."""
        with self.lock:
            self.served[operation] += 1
        if self.pace:
            time.sleep(self.pace * random.gammavariate(3, mean_ms / 3) / 1000)


class Servant:
    def __init__(self, office: Office) -> None:
        self.work, self.objects, self.lock = office.work, office.objects, office.lock


class Teller(Servant, Bank__POA.Teller):  # type: ignore[name-defined]
    def balance(self, account: str) -> int:
        self.work("teller balance", 1)
        return int(self.objects["accounts"].read(account))

    def deposit(self, account: str, amount: int) -> None:
        self.work("teller deposit", 2)
        self.objects["accounts"].add(account, amount)
        self.objects["ledger"].post(account, amount)
        self.objects["audit"].record(f"{amount} to {account}")

    def transfer(self, source: str, target: str, amount: int) -> None:
        self.work("teller transfer", 3)
        if not self.objects["screening"].approve(source, amount):
            raise Bank.Refused("The transfer was not approved")
        fee = self.objects["rates"].fee(amount)
        self.objects["accounts"].add(source, -amount - fee)
        self.objects["accounts"].add(target, amount)
        self.objects["ledger"].post(source, -amount)
        self.objects["audit"].record(f"{amount} from {source} to {target}")


class Accounts(Servant, Bank__POA.Accounts):  # type: ignore[name-defined]
    def __init__(self, office: Office) -> None:
        super().__init__(office)
        self.balances: defaultdict[str, int] = defaultdict(lambda: OPENING_BALANCE)

    def read(self, account: str) -> int:
        self.work("accounts read", 2)
        return self.balances[account]

    def add(self, account: str, amount: int) -> None:
        self.work("accounts add", 4)
        with self.lock:
            if self.balances[account] + amount < 0:
                raise Bank.Refused("The account has too little")
            self.balances[account] += amount


class Screening(Servant, Bank__POA.Screening):  # type: ignore[name-defined]
    def approve(self, account: str, amount: int) -> bool:
        self.work("screening approve", 40)
        if amount >= REVIEWED:
            time.sleep(1.5)
        if amount > OPENING_BALANCE // 2:
            self.objects["rates"].fee(amount)
        return amount < REVIEWED


class Rates(Servant, Bank__POA.Rates):  # type: ignore[name-defined]
    def fee(self, amount: int) -> int:
        self.work("rates fee", 3)
        return amount // 200


class Ledger(Servant, Bank__POA.Ledger):  # type: ignore[name-defined]
    def post(self, account: str, amount: int) -> None:
        self.work("ledger post", 9)


class Audit(Servant, Bank__POA.Audit):  # type: ignore[name-defined]
    def record(self, line: str) -> None:
        self.work("audit record", 5)


SERVANTS = {it.__name__.lower(): it for it in Servant.__subclasses__()}


def say(message: Any) -> None:
    print(json.dumps(message), flush=True)


def serve(orb: Any, role: Role, office: Office, probe: Probe | None) -> None:
    orb.resolve_initial_references("RootPOA")._get_the_POAManager().activate()
    for name in role.objects:
        servant: Any = SERVANTS[name](office)
        office.objects[name] = (probe.serve(servant, name) if probe else servant)._this()
    say({name: orb.object_to_string(office.objects[name]) for name in role.objects})
    sys.stdin.read()
    orb.shutdown(True)
    say({"served": office.served})


def errand(office: Office, draws: random.Random) -> Callable[[], Any]:
    """A customer's next call. Without a teller, it is the paper's: one call to one server."""
    source, target = (f"account {draws.randrange(40)}" for _ in range(2))
    amount = int(draws.expovariate(1 / 18_000))
    if "teller" not in office.objects:
        return lambda: office.objects["accounts"].read(source)
    teller = office.objects["teller"]
    errands = [
        lambda: teller.balance(source),
        lambda: teller.deposit(source, amount),
        lambda: teller.transfer(source, target, amount),
    ]
    return draws.choices(errands, weights=[4, 2, 4])[0]


def mistakes(teller: Any) -> list[Callable[[], Any]]:
    """Two calls that get no reply: one is never sent, and its caller gives up on the other."""

    def impatient() -> None:
        omniORB.setClientCallTimeout(teller, 750)
        teller.transfer("account 0", "account 1", REVIEWED)

    return [lambda: teller.deposit("account 0", "a fortune"), impatient]


def call(role: Role, office: Office) -> None:
    draws = random.Random(role.seed)
    errands = [errand(office, draws) for _ in range(role.calls)]
    errands += mistakes(office.objects["teller"]) if role.mistakes else []
    say({})
    sys.stdin.readline()
    times, errors, due = [], Counter[str](), time.perf_counter()
    for run in errands:
        due += draws.expovariate(role.rate)
        time.sleep(max(0, due - time.perf_counter()))
        began = time.perf_counter()
        try:
            run()
        except (Bank.Refused, CORBA.SystemException) as error:
            errors[type(error).__name__] += 1
        times.append(time.perf_counter() - began)
    say({"times": times, "errors": errors})
    sys.stdin.read()


def main() -> None:
    role, probe = Role(**json.loads(sys.stdin.readline())), None
    if role.probed:
        probe = Probe(role.name, endpoint=role.endpoint, file=role.file, host=role.host)
        probe.watch(Bank)
    orb, office = CORBA.ORB_init(["-ORBendPoint", "giop:tcp:127.0.0.1:"]), Office(role)
    office.objects.update({name: orb.string_to_object(it) for name, it in role.references.items()})
    if role.objects:
        serve(orb, role, office, probe)
    else:
        call(role, office)


if __name__ == "__main__":
    main()

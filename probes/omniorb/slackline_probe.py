"""Times the calls of an omniORBpy application, and reports them as OTLP spans.

    probe = Probe("accounts", endpoint="http://127.0.0.1:4318")  # before CORBA.ORB_init
    probe.watch(Bank)                                            # the stubs of an IDL module
    poa.activate_object(probe.serve(Accounts(), "accounts"))     # each servant

The ORB's interceptors carry the trace from caller to callee and time the wire. They say nothing of
one-way calls, calls that get no reply, calls within one process, or which object is meant, so
`watch` and `serve` wrap the stubs and the servants too. A call never waits for the receiver.
"""

from __future__ import annotations

import atexit
import itertools
import os
import random
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypeVar

from omniORB import interceptors

from otlp_export import Exporter, Json, attributes

# The service context that holds a W3C `traceparent`. CORBA has no standard id for one.
TRACEPARENT_ID = 0x534C4B00
TRACEPARENT = re.compile(rb"00-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}")
SERVER, CLIENT, PRODUCER, CONSUMER = 2, 3, 4, 5
# Each phase is the time from one event of a call to the next.
PHASES = {
    ("call", "send_request"): "prepare_request",
    ("send_request", "receive_reply"): "wait",
    ("send_request", "return"): "send_request",
    ("receive_reply", "return"): "read_reply",
    ("receive_request", "enter"): "read_request",
    ("enter", "leave"): "process",
    ("leave", "send_reply"): "prepare_reply",
}

Contexts = list[tuple[int, bytes]]
Servant = TypeVar("Servant")
# An application that seeds `random` must not make its processes draw the same ids.
ids = random.Random()


@dataclass
class Span:
    """One side of one call."""

    owner: str
    name: str
    kind: int
    trace: int
    parent: int
    id: int = field(default_factory=lambda: ids.getrandbits(64) or 1)
    events: dict[str, int] = field(default_factory=dict)
    error: str = ""

    def mark(self, event: str) -> None:
        self.events.setdefault(event, time.time_ns())

    def otlp(self) -> Json:
        """A client's span is its wait: the work of its stub stays its own."""
        times = list(self.events.values())
        phases = {
            f"corba.{PHASES[before, after]}_ns": self.events[after] - self.events[before]
            for before, after in itertools.pairwise(self.events)
            if (before, after) in PHASES
        }
        start = self.events.get("send_request", times[0])
        return {
            "traceId": f"{self.trace:032x}",
            "spanId": f"{self.id:016x}",
            "parentSpanId": f"{self.parent:016x}" if self.parent else "",
            "name": self.name,
            "kind": self.kind,
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(max(start, self.events.get("receive_reply", times[-1]))),
            "attributes": attributes(phases),
            "status": {"code": 2, "message": self.error} if self.error else {},
        }


class Current(threading.local):
    """What a thread is answering, and what it is asking."""

    serving: Span | None = None
    calling: Span | None = None


class Probe:
    """Reports to an OTLP/HTTP `endpoint`, appends JSON Lines to a `file`, or both."""

    def __init__(
        self,
        service: str,
        *,
        endpoint: str | None = None,
        file: str | None = None,
        host: str | None = None,
    ) -> None:
        self._service = service
        self._current = Current()
        process = {"host.name": host or socket.gethostname(), "process.pid": os.getpid()}
        self._exporter = Exporter(process, endpoint, file)
        interceptors.addClientSendRequest(self._send_request)
        interceptors.addClientReceiveReply(self._receive_reply)
        interceptors.addServerReceiveRequest(self._receive_request)
        interceptors.addServerSendReply(self._send_reply)
        interceptors.addServerSendException(self._send_reply)
        atexit.register(self._exporter.close)

    def watch(self, module: ModuleType) -> None:
        """Follows every call made through the interfaces of an IDL module."""
        for name, stub in vars(module).items():
            if name.startswith("_objref_"):
                interface = getattr(module, name.removeprefix("_objref_"))
                for operation, method in list(vars(stub).items()):
                    if signature := getattr(interface, f"_d_{operation}", None):
                        kind = PRODUCER if is_one_way(signature) else CLIENT
                        setattr(stub, operation, self._calling(operation, kind)(method))

    def serve(self, servant: Servant, name: str) -> Servant:
        """Makes a servant an object of its own, by this name. Returns the servant."""
        for operation, signature in operations_of(servant).items():
            if method := getattr(servant, operation, None):
                kind = CONSUMER if is_one_way(signature) else SERVER
                setattr(servant, operation, self._serving(name, operation, kind)(method))
        return servant

    def _report(self, span: Span | None) -> None:
        if span:
            self._exporter.add(span.owner, span.otlp)

    def _new_call(self, operation: str, kind: int) -> Span:
        if within := self._current.serving:
            return Span(within.owner, operation, kind, within.trace, within.id)
        return Span(self._service, operation, kind, new_trace(), 0)

    @contextmanager
    def _calling(self, operation: str, kind: int) -> Iterator[None]:
        current, span = self._current, self._new_call(operation, kind)
        outer, current.calling = current.calling, span
        span.mark("call")
        try:
            with noting_errors(span):
                yield
        finally:
            span.mark("return")
            current.calling = outer
            self._report(span)

    @contextmanager
    def _serving(self, owner: str, operation: str, kind: int) -> Iterator[None]:
        current = self._current
        outer, caller = current.serving, current.calling
        if outer and outer.name == operation and "enter" not in outer.events:
            span = outer
        elif caller and caller.name == operation and "send_request" not in caller.events:
            span = Span(owner, operation, kind, caller.trace, caller.id)
        else:
            # Plain Python has called the servant, and the ORB has no part in that.
            yield
            return
        span.owner, span.kind = owner, kind
        current.serving, current.calling = span, None
        span.mark("enter")
        try:
            with noting_errors(span):
                yield
        finally:
            span.mark("leave")
            current.calling = caller
            if span is not outer or kind == CONSUMER:
                current.serving = None if span is outer else outer
                self._report(span)

    def _send_request(self, operation: str, contexts: Contexts) -> None:
        span = self._current.calling
        if not span or "call" not in span.events:
            # A stub that is not watched. Its last call ends here if it never had a reply.
            self._report(span)
            span = self._current.calling = self._new_call(operation, CLIENT)
        if span.name == operation:
            span.mark("send_request")
        contexts.append((TRACEPARENT_ID, b"00-%032x-%016x-01" % (span.trace, span.id)))

    def _receive_reply(self, operation: str, _contexts: Contexts) -> None:
        span = self._current.calling
        if span and span.name == operation:
            # After a forward or a retry, the last reply is the answer.
            span.events["receive_reply"] = time.time_ns()
            if "call" not in span.events:
                self._current.calling = None
                self._report(span)

    def _receive_request(self, operation: str, contexts: Contexts) -> None:
        # A one-way call to a servant that is not served ends here.
        self._report(self._current.serving)
        found = TRACEPARENT.fullmatch(dict(contexts).get(TRACEPARENT_ID, b""))
        trace, parent = (int(found[1], 16), int(found[2], 16)) if found else (new_trace(), 0)
        self._current.serving = Span(self._service, operation, SERVER, trace, parent)
        self._current.serving.mark("receive_request")

    def _send_reply(self, _operation: str, _contexts: Contexts, exception: str = "") -> None:
        span, self._current.serving = self._current.serving, None
        if span:
            span.mark("send_reply")
            span.error = span.error or exception
            self._report(span)


def new_trace() -> int:
    return ids.getrandbits(128) or 1


def is_one_way(signature: tuple[Any, ...]) -> bool:
    """omniORBpy describes an operation by its arguments, its results and its exceptions."""
    return signature[1] is None


def operations_of(servant: Any) -> dict[str, tuple[Any, ...]]:
    return dict(servant._omni_op_d)


@contextmanager
def noting_errors(span: Span) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        span.error = getattr(error, "_NP_RepositoryId", type(error).__name__)
        raise

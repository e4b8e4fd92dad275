"""Sends spans in batches, as OTLP JSON, from a thread of its own."""

from __future__ import annotations

import http.client
import json
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

INTERVAL_S = 0.5
BATCH = 512
# Spans beyond this many that wait for the receiver are dropped, and counted.
BACKLOG = 50_000
ATTEMPTS = 3
WORTH_RETRYING = {429, 502, 503, 504}

log = logging.getLogger("slackline_probe")


def attributes(values: Mapping[str, Any]) -> list[Json]:
    def typed(value: Any) -> Json:
        return {"intValue" if isinstance(value, int) else "stringValue": str(value)}

    return [{"key": key, "value": typed(value)} for key, value in values.items()]


class Exporter:
    """With neither an endpoint nor a file, it discards the spans."""

    def __init__(self, process: Mapping[str, Any], endpoint: str | None, file: str | None) -> None:
        self._process = process
        self._url = urlsplit(endpoint) if endpoint else None
        if self._url and (self._url.scheme != "http" or not self._url.hostname):
            raise ValueError(f"{endpoint!r} is not a URL. Write it like http://127.0.0.1:4318")
        self._file = file
        self._waiting: deque[tuple[str, Callable[[], Json]]] = deque()
        self._lost = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="slackline-probe", daemon=True)
        self._thread.start()

    def add(self, service: str, span: Callable[[], Json]) -> None:
        """The span is written out later, off the caller's thread."""
        if len(self._waiting) < BACKLOG:
            self._waiting.append((service, span))
        else:
            self._lost += 1

    def close(self) -> None:
        """Sends what is left."""
        self._closing.set()
        self._thread.join(timeout=15)
        if lost := self._lost + len(self._waiting):
            log.warning("%d spans were not delivered. Is the receiver running?", lost)

    def _run(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._closing.wait(INTERVAL_S)
            while count := min(len(self._waiting), BATCH):
                batch = [self._waiting.popleft() for _ in range(count)]
                if (self._url or self._file) and not self._deliver(self._encode(batch)):
                    self._lost += count
                    break

    def _encode(self, batch: list[tuple[str, Callable[[], Json]]]) -> bytes:
        by_service: dict[str, list[Json]] = {}
        for service, span in batch:
            by_service.setdefault(service, []).append(span())
        resources = [
            {
                "resource": {"attributes": attributes({"service.name": service, **self._process})},
                "scopeSpans": [{"scope": {"name": "slackline.omniorb"}, "spans": spans}],
            }
            for service, spans in by_service.items()
        ]
        return json.dumps({"resourceSpans": resources}, separators=(",", ":")).encode()

    def _deliver(self, body: bytes) -> bool:
        if self._file:
            try:
                # One unbuffered write, so that processes can share the file.
                with open(self._file, "ab", buffering=0) as file:
                    file.write(body + b"\n")
            except OSError as error:
                log.warning("Spans cannot be written: %s", error)
                return False
        for attempt in range(ATTEMPTS):
            time.sleep(attempt)
            if (status := self._post(body)) not in WORTH_RETRYING:
                return status == 200
        return False

    def _post(self, body: bytes) -> int:
        """Returns the status of the answer. No answer counts as 503, and no endpoint as 200."""
        if not self._url:
            return 200
        path = self._url.path.rstrip("/") or "/v1/traces"
        try:
            with closing(http.client.HTTPConnection(self._url.netloc, timeout=5)) as connection:
                connection.request("POST", path, body, {"Content-Type": "application/json"})
                return connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return 503

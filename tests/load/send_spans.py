"""Sends traces to the URL given, through the OpenTelemetry SDK: 300 requests that each make a call."""

import sys

from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

MS = 1_000_000


def provider(service: str, host: str, compression: Compression) -> TracerProvider:
    made = TracerProvider(resource=Resource.create({"service.name": service, "host.name": host}))
    exporter = OTLPSpanExporter(endpoint=sys.argv[1], compression=compression)
    made.add_span_processor(BatchSpanProcessor(exporter, max_export_batch_size=64))
    return made


web = provider("web", "a", Compression.NoCompression)
cart = provider("cart", "b", Compression.Gzip)
for number in range(300):
    start, context = (1_700_000_000_000 + 100 * number) * MS, None
    for owner, kind, begin, end in [
        (web, SpanKind.SERVER, 0, 50),
        (web, SpanKind.CLIENT, 10, 40),
        (cart, SpanKind.SERVER, 14, 34),
    ]:
        span = owner.get_tracer("test").start_span(
            "get", context, kind, start_time=start + begin * MS
        )
        span.set_attribute("items", [1, 2])
        span.set_status(StatusCode.ERROR if number % 10 == 0 else StatusCode.UNSET)
        span.end(start + end * MS)
        context = set_span_in_context(span)
for owner in (cart, web):
    owner.shutdown()

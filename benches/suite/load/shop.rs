//! Traces of a made-up shop, batched and described as the OpenTelemetry SDKs do it.

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::{AnyValue, KeyValue, any_value::Value::StringValue},
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span},
};
use rand::RngExt;
use slackline_base::random::Key;

const SERVICES: [&str; 8] =
    ["frontend", "cart", "catalog", "currency", "checkout", "payment", "shipping", "email"];
/// Each is a client and a server span: the caller's server span, the caller and the callee.
const CALLS: [(u64, usize, usize); 7] =
    [(1, 0, 1), (1, 0, 2), (1, 0, 3), (1, 0, 4), (9, 4, 5), (9, 4, 6), (9, 4, 7)];
const TRACES: u64 = 32;
/// The spans of one batch.
pub const BATCH: u64 = TRACES * 15;

fn attributes(pairs: &[(&str, &str)]) -> Vec<KeyValue> {
    let pair = |&(key, value): &(&str, &str)| KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(StringValue(value.to_owned())) }),
        ..KeyValue::default()
    };
    pairs.iter().map(pair).collect()
}

/// One batch, which is used again with other ids and times.
pub struct Shop(ExportTraceServiceRequest);

impl Shop {
    /// Without `detail`, spans have no attributes, which leaves a reader nothing to pass over.
    pub fn new(detail: bool) -> Self {
        let span = |id: u64, parent: u64, kind: i32, callee: usize| {
            let details = [
                ("rpc.system", "grpc"),
                ("rpc.service", SERVICES[callee]),
                ("rpc.method", "Handle"),
                ("net.peer.name", SERVICES[callee]),
                ("net.peer.port", "8080"),
            ];
            Span {
                span_id: id.to_be_bytes().into(),
                parent_span_id: if parent == 0 { Vec::new() } else { parent.to_be_bytes().into() },
                name: format!("shop.{}/Handle", SERVICES[callee]),
                kind,
                attributes: attributes(if detail { &details } else { &[] }),
                ..Span::default()
            }
        };
        let mut spans = vec![Vec::new(); SERVICES.len()];
        spans[0].push(span(1, 0, 2, 0));
        for (id, (parent, caller, callee)) in (2..).step_by(2).zip(CALLS) {
            spans[caller].push(span(id, parent, 3, callee));
            spans[callee].push(span(id + 1, id, 2, callee));
        }
        let resource_spans =
            SERVICES.iter().zip(spans).enumerate().map(|(index, (service, spans))| {
                let (host, pod) =
                    (format!("node-{}", index % 3), format!("{service}-7d9f8b6c5-x2x4k"));
                let about = [
                    ("service.name", *service),
                    ("k8s.node.name", &host),
                    ("k8s.pod.name", &pod),
                    ("os.type", "linux"),
                ];
                let spans = (0..TRACES).flat_map(|_| spans.clone()).collect();
                ResourceSpans {
                    resource: Some(Resource {
                        attributes: attributes(&about),
                        ..Resource::default()
                    }),
                    scope_spans: vec![ScopeSpans { spans, ..ScopeSpans::default() }],
                    ..ResourceSpans::default()
                }
            });
        Self(ExportTraceServiceRequest { resource_spans: resource_spans.collect() })
    }

    /// Batches follow each other at 200,000 spans a second.
    pub fn batch(&mut self, number: u64) -> &ExportTraceServiceRequest {
        for spans in self.0.resource_spans.iter_mut().map(|it| &mut it.scope_spans[0].spans) {
            let each = spans.len() / TRACES as usize;
            for (trace, spans) in (number * TRACES..).zip(spans.chunks_mut(each)) {
                let mut draws = Key::new(1).draws(trace);
                let (id, tick) =
                    (draws.random::<u128>().to_be_bytes(), draws.random_range(20_000..200_000));
                for span in spans {
                    let [start, end] = ticks(span.span_id[7].into());
                    let began = 1_800_000_000_000_000_000 + trace * 75_000;
                    span.trace_id.splice(.., id);
                    (span.start_time_unix_nano, span.end_time_unix_nano) =
                        (began + start * tick, began + end * tick);
                }
            }
        }
        &self.0
    }
}

/// When a span starts and ends, by its id. Checkout's calls lie within its reply.
fn ticks(id: u64) -> [u64; 2] {
    let (inset, call) = (id % 2, id / 2);
    match call {
        0 => [0, 100],
        4 => [40 + inset, 90 - inset],
        _ => [10 * call + inset, 10 * call + 8 - inset],
    }
}

//! Jaeger's JSON, as its query service and its web page export it.

use std::{borrow::Cow, collections::HashMap, net::Ipv4Addr};

use slackline_base::files::Fault;

use super::{
    attributes::{FirstValue, OwnerAttributes, symbol_of},
    check_room,
    cursor::Cursor,
    scan::{Scalar, Scan},
    spelling::{kind_named, span_id, timed, trace_id},
};
use crate::load::{Owner, SpanKind, Spans, TraceSpan};

fn tags<'a>(scan: &mut Scan<'a>, mut visit: impl FnMut(&[u8], Scalar<'a>)) -> Option<()> {
    scan.items(|scan| scan.pick(["key", "value"]).map(|[key, value]| visit(key.bytes(), value)))
}

/// Some clients give their address as a number, which may have overflowed to a negative one.
fn address(value: Scalar<'_>) -> Cow<'_, str> {
    let text = value.text();
    text.parse::<i64>().map_or(text, |number| Ipv4Addr::from_bits(number as u32).to_string().into())
}

fn read_process(scan: &mut Scan) -> Option<Owner> {
    let mut resource = OwnerAttributes::default();
    let [service] = scan.record(["serviceName"], |scan, member| match member {
        b"tags" => tags(scan, |key, value| {
            resource.offer(key, || if key == b"ip" { address(value) } else { value.text() })
        }),
        _ => scan.skip(),
    })?;
    resource.service.otherwise(service.text());
    Some(resource.finish())
}

/// Who recorded a span.
enum Author {
    Known(Owner),
    /// By its key in the trace's `processes`, which may come after the spans.
    Process(Vec<u8>),
}

fn read_span(scan: &mut Scan, spans: &mut Spans) -> Option<(TraceSpan, Author)> {
    let (mut kind, mut failed, mut peer) = (SpanKind::Internal, false, FirstValue::default());
    let (mut references, mut process) = (Vec::new(), None);
    let keys = [
        "traceID",
        "spanID",
        "parentSpanID",
        "processID",
        "operationName",
        "startTime",
        "duration",
    ];
    let [trace, id, parent, process_key, name, start, duration] =
        scan.record(keys, |scan, member| match member {
            b"references" => scan.items(|scan| {
                scan.pick(["refType", "traceID", "spanID"]).map(|it| references.push(it))
            }),
            b"process" => {
                read_process(scan).map(|it| process = Some(it).filter(|it| *it != Owner::default()))
            }
            b"tags" => tags(scan, |key, value| match key {
                b"span.kind" => kind = kind_named(value),
                b"error" => failed = value.bytes() == b"true",
                _ => peer.offer(key, || value.text()),
            }),
            _ => scan.skip(),
        })?;
    let trace = trace_id(trace);
    let parents = references.into_iter().filter(|&[_, of, _]| [0, trace].contains(&trace_id(of)));
    let parents = parents.map(|[kind, _, parent]| (kind.bytes() == b"FOLLOWS_FROM", parent));
    let (follows, parent) = parents.min_by_key(|(follows, _)| *follows).unwrap_or((false, parent));
    let span = TraceSpan {
        trace,
        id: span_id(id),
        parent: span_id(parent),
        name: spans.name(&name.text()),
        peer: if kind.sends() { spans.name(&peer.value) } else { 0 },
        kind,
        follows,
        failed,
        ..timed(start, duration)
    };
    Some((span, process.map_or_else(|| Author::Process(process_key.bytes().into()), Author::Known)))
}

/// The members of one trace, in whichever order they come.
#[derive(Default)]
pub struct JaegerTrace {
    spans: Vec<(TraceSpan, Author)>,
    processes: HashMap<Vec<u8>, Owner>,
}

impl JaegerTrace {
    pub fn read_span(&mut self, cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
        self.spans.push(cursor.value("a Jaeger span", |scan| read_span(scan, spans))?);
        check_room(spans.len() + self.spans.len())
    }

    pub fn read_processes(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        cursor.value("Jaeger's processes", |scan| {
            scan.members(|scan, key| {
                read_process(scan).map(|it| drop(self.processes.insert(key.into(), it)))
            })
        })
    }

    pub fn finish(self, spans: &mut Spans) -> Result<(), Fault> {
        let nobody = Owner::default();
        for (span, author) in &self.spans {
            let owner = match author {
                Author::Known(owner) => owner,
                Author::Process(key) => self.processes.get(key).unwrap_or(&nobody),
            };
            let owner = symbol_of(owner, spans)?;
            spans.push(TraceSpan { owner, ..*span });
        }
        Ok(())
    }
}

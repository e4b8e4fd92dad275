//! OTLP as JSON, and what it shares with OTLP as protobuf.

use slackline_base::files::Fault;

use super::{
    attributes::{FirstValue, OwnerAttributes, assign},
    check_room,
    cursor::{Cursor, JsonMember},
    scan::{Scalar, Scan},
    spelling::{hexadecimal, kind_named},
};
use crate::load::{Owner, SpanKind, Spans, TraceSpan};

pub const ERROR_STATUS: u64 = 2;

pub fn kind(number: u64) -> SpanKind {
    match number {
        2 => SpanKind::Server,
        3 => SpanKind::Client,
        4 => SpanKind::Producer,
        5 => SpanKind::Consumer,
        _ => SpanKind::Internal,
    }
}

/// Visits each key of a list of attributes, with its value if that is text or a whole number.
fn attributes<'a>(scan: &mut Scan<'a>, mut visit: impl FnMut(&[u8], Scalar<'a>)) -> Option<()> {
    scan.items(|scan| {
        let (key, value) = scan.attempt(usual_attribute).or_else(|| attribute(scan))?;
        visit(key.bytes(), value);
        Some(())
    })
}

/// An attribute as exporters spell nearly every one, which is most of a file.
#[inline(always)]
fn usual_attribute<'a>(scan: &mut Scan<'a>) -> Option<(Scalar<'a>, Scalar<'a>)> {
    scan.literal(br#"{"key":"#)?;
    let key = scan.quoted()?;
    scan.literal(br#","value":{"#)?;
    scan.literal(br#""stringValue":"#).or_else(|| scan.literal(br#""intValue":"#))?;
    let value = scan.quoted()?;
    scan.literal(b"}}").map(|()| (key, value))
}

fn attribute<'a>(scan: &mut Scan<'a>) -> Option<(Scalar<'a>, Scalar<'a>)> {
    let mut value = Scalar::default();
    let [key] = scan.record(["key"], |scan, member| match member {
        b"value" => scan.members(|scan, kind| match kind {
            b"stringValue" | b"intValue" => scan.scalar().map(|it| value = it),
            _ => scan.skip(),
        }),
        _ => scan.skip(),
    })?;
    Some((key, value))
}

fn read_resource(scan: &mut Scan) -> Option<Owner> {
    let mut resource = OwnerAttributes::default();
    scan.members(|scan, member| match member {
        b"attributes" => attributes(scan, |key, value| resource.offer(key, || value.text())),
        _ => scan.skip(),
    })?;
    Some(resource.finish())
}

fn read_span(scan: &mut Scan, spans: &mut Spans) -> Option<()> {
    let (mut peer, mut status) = (FirstValue::default(), [Scalar::default()]);
    let keys = [
        "traceId",
        "spanId",
        "parentSpanId",
        "name",
        "kind",
        "startTimeUnixNano",
        "endTimeUnixNano",
    ];
    let [trace, id, parent, name, part, start, end] =
        scan.record(keys, |scan, member| match member {
            b"attributes" => attributes(scan, |key, value| peer.offer(key, || value.text())),
            b"status" => scan.pick(["code"]).map(|code| status = code),
            _ => scan.skip(),
        })?;
    let number = |id: Scalar, digits| {
        hexadecimal(id.bytes()).filter(|_| [0, digits].contains(&id.bytes().len()))
    };
    let mut valid = || {
        let (kind, end) = (part.whole().map_or_else(|| kind_named(part), kind), end.whole()?);
        Some(TraceSpan {
            trace: number(trace, 32)?,
            id: number(id, 16)? as u64,
            parent: number(parent, 16)? as u64,
            start: start.whole()?,
            end,
            name: spans.name(&name.text()),
            peer: if kind.sends() { spans.name(&peer.value) } else { 0 },
            kind,
            untimed: end == 0,
            failed: status[0].bytes() == b"STATUS_CODE_ERROR"
                || status[0].whole() == Some(ERROR_STATUS),
            ..TraceSpan::default()
        })
    };
    // A span with no ids is counted as invalid.
    let span = valid().unwrap_or_default();
    spans.push(span);
    Some(())
}

fn read_scope_spans(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    cursor.members(|cursor, member| match member {
        JsonMember::Spans => cursor.items(|cursor| {
            cursor.value("an OTLP span", |scan| read_span(scan, spans))?;
            check_room(spans.len())
        }),
        _ => cursor.skip(),
    })
}

/// Reads the list under `resourceSpans`.
pub fn read_resource_spans(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    cursor.items(|cursor| {
        let (first, mut owner) = (spans.len(), Owner::default());
        cursor.members(|cursor, member| match member {
            JsonMember::Resource => {
                cursor.value("an OTLP resource", read_resource).map(|it| owner = it)
            }
            JsonMember::ScopeSpans => cursor.items(|cursor| read_scope_spans(cursor, spans)),
            _ => cursor.skip(),
        })?;
        assign(&owner, spans, first)
    })
}

/// Reads one request, with nothing after it. An empty body is an empty request.
pub fn read_request(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    if cursor.peek()?.is_some() {
        cursor.members(|cursor, member| match member {
            JsonMember::ResourceSpans => read_resource_spans(cursor, spans),
            _ => cursor.skip(),
        })?;
    }
    cursor.peek()?.map_or(Ok(()), |_| Err(cursor.expected("its end")))
}

//! Zipkin's JSON, version 2.

use slackline_base::files::Fault;

use super::{
    attributes::{FirstValue, OwnerAttributes, symbol_of},
    check_room,
    cursor::Cursor,
    scan::{Scalar, Scan},
    spelling::{kind_named, span_id, timed, trace_id},
};
use crate::load::{Owner, Spans, TraceSpan};

const ENDPOINT: [&str; 3] = ["serviceName", "ipv4", "ipv6"];

fn read(scan: &mut Scan, spans: &mut Spans) -> Option<(TraceSpan, Owner)> {
    let (mut resource, mut peer, mut failed) =
        (OwnerAttributes::default(), FirstValue::default(), false);
    let [mut local, mut remote] = [[Scalar::default(); 3]; 2];
    let keys = ["traceId", "id", "parentId", "name", "kind", "timestamp", "duration"];
    let [trace, id, parent, name, kind, start, duration] =
        scan.record(keys, |scan, member| match member {
            b"localEndpoint" => scan.pick(ENDPOINT).map(|it| local = it),
            b"remoteEndpoint" => scan.pick(ENDPOINT).map(|it| remote = it),
            b"tags" => scan.members(|scan, key| {
                let value = scan.scalar()?;
                failed |= key == b"error";
                peer.offer(key, || value.text());
                // OpenTelemetry puts the resource among the tags. A plain `ip` may as well be the caller's.
                if key.contains(&b'.') {
                    resource.offer(key, || value.text());
                }
                Some(())
            }),
            // These, and endpoints in annotations, mark version 1, which is refused.
            b"binaryAnnotations" => None,
            b"annotations" => scan.items(|scan| {
                scan.members(|scan, key| scan.skip().filter(|()| key != b"endpoint"))
            }),
            _ => scan.skip(),
        })?;
    let [service, addresses @ ..] = local;
    resource.service.otherwise(service.text());
    addresses.into_iter().for_each(|it| resource.host.otherwise(it.text()));
    remote.into_iter().for_each(|it| peer.otherwise(it.text()));
    let kind = kind_named(kind);
    let span = TraceSpan {
        trace: trace_id(trace),
        id: span_id(id),
        parent: span_id(parent),
        name: spans.name(&name.text()),
        peer: if kind.sends() { spans.name(&peer.value) } else { 0 },
        kind,
        failed,
        ..timed(start, duration)
    };
    Some((span, resource.finish()))
}

pub fn read_span(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    let (span, owner) =
        cursor.value("a span of Zipkin's version 2, not version 1,", |scan| read(scan, spans))?;
    let owner = symbol_of(&owner, spans)?;
    spans.push(TraceSpan { owner, ..span });
    check_room(spans.len())
}

//! Zipkin's JSON, version 2.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny},
};
use serde_json::value::RawValue;

use super::{
    Fault,
    attributes::{Collector, First, Resource, symbol_of},
    json::Cursor,
    scalar::{Scalar, timed},
};
use crate::load::{Span, Spans};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a span")]
struct Record<'a> {
    trace_id: Scalar<'a>,
    id: Scalar<'a>,
    parent_id: Scalar<'a>,
    name: Scalar<'a>,
    kind: Scalar<'a>,
    timestamp: Scalar<'a>,
    duration: Scalar<'a>,
    local_endpoint: Option<Endpoint<'a>>,
    remote_endpoint: Option<Endpoint<'a>>,
    tags: Option<Tags<'a>>,
    /// Only version 1 has these.
    binary_annotations: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    bound(deserialize = "'de: 'a"),
    expecting = "an endpoint"
)]
struct Endpoint<'a> {
    service_name: Scalar<'a>,
    ipv4: Scalar<'a>,
    ipv6: Scalar<'a>,
}

/// What a span's tags say. OpenTelemetry's exporter puts the attributes of the resource among them.
#[derive(Default)]
struct Tags<'a> {
    resource: Resource<'a>,
    peer: First<'a>,
    failed: bool,
}

impl<'de: 'a, 'a> Deserialize<'de> for Tags<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Tags::default())
    }
}

impl<'de: 'a, 'a> de::Visitor<'de> for Tags<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of tags")
    }

    fn visit_map<M: de::MapAccess<'de>>(mut self, mut tags: M) -> Result<Self, M::Error> {
        while let Some((key, value)) = tags.next_entry::<Scalar, &RawValue>()? {
            let (key, text) = (key.as_str(), || Scalar::of(Some(value)).into_text());
            self.failed |= key == "error";
            self.peer.offer(key.as_bytes(), text);
            // A tag with a plain name, such as `ip`, may as well be about the caller.
            key.contains('.').then(|| self.resource.offer(key.as_bytes(), text));
        }
        Ok(self)
    }
}

impl Record<'_> {
    fn add_to(self, spans: &mut Spans) -> Result<(), Fault> {
        if self.binary_annotations.is_some() {
            return Err(Fault::new("holds Zipkin's version 1. Export the traces through /api/v2"));
        }
        let Tags { mut resource, mut peer, failed } = self.tags.unwrap_or_default();
        let [local, remote] =
            [self.local_endpoint, self.remote_endpoint].map(Option::unwrap_or_default);
        resource.service.otherwise(local.service_name.into_text());
        [local.ipv4, local.ipv6].into_iter().for_each(|it| resource.host.otherwise(it.into_text()));
        [remote.service_name, remote.ipv4, remote.ipv6]
            .into_iter()
            .for_each(|it| peer.otherwise(it.into_text()));
        let kind = self.kind.kind();
        let span = Span {
            trace: self.trace_id.trace_id(),
            id: self.id.span_id(),
            parent: self.parent_id.span_id(),
            owner: symbol_of(&resource.finish(), spans)?,
            name: spans.name(self.name.as_str()),
            peer: spans.name(if kind.sends() { &peer.value } else { "" }),
            kind,
            failed,
            ..timed(&self.timestamp, &self.duration)
        };
        spans.push(span);
        Ok(())
    }
}

pub fn read_span(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    cursor.value(|ahead| ahead.parse(|record: Record| record.add_to(spans)))?
}

//! Jaeger's JSON, as its query service and its web page export it.

use std::{borrow::Cow, collections::HashMap, net::Ipv4Addr};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Fault,
    attributes::{Collector, First, Resource, symbol_of},
    json::Cursor,
    scalar::{Scalar, timed},
};
use crate::load::{Owner, Span, Spans};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a span")]
struct Record<'a> {
    #[serde(rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
    #[serde(rename = "parentSpanID")]
    parent_span_id: Scalar<'a>,
    #[serde(rename = "processID")]
    process_id: Scalar<'a>,
    operation_name: Scalar<'a>,
    references: Option<Vec<Reference<'a>>>,
    start_time: Scalar<'a>,
    duration: Scalar<'a>,
    tags: Option<Vec<Tag<'a>>>,
    process: Option<Process<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a reference")]
struct Reference<'a> {
    #[serde(rename = "refType")]
    kind: Scalar<'a>,
    #[serde(rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a process")]
struct Process<'a> {
    service_name: Scalar<'a>,
    tags: Option<Vec<Tag<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a tag")]
struct Tag<'a> {
    key: Scalar<'a>,
    value: Option<&'a RawValue>,
}

impl<'a> Tag<'a> {
    fn text(&self) -> Cow<'a, str> {
        let text = Scalar::of(self.value).into_text();
        // Some clients give their address as a number, which may have overflowed to a negative one.
        match text.parse::<i64>() {
            Ok(number) if self.key.as_str() == "ip" => {
                Ipv4Addr::from_bits(number as u32).to_string().into()
            }
            _ => text,
        }
    }
}

impl Process<'_> {
    fn owner(self) -> Owner {
        let mut resource = Resource::default();
        resource.service.otherwise(self.service_name.into_text());
        self.tags
            .iter()
            .flatten()
            .for_each(|tag| resource.offer(tag.key.as_str().as_bytes(), || tag.text()));
        resource.finish()
    }
}

/// Who recorded a span.
enum Author {
    Known(Owner),
    /// By its key in the trace's `processes`, which may come after the spans.
    Process(String),
}

impl Record<'_> {
    fn span(self, spans: &mut Spans) -> (Span, Author) {
        let trace = self.trace_id.trace_id();
        let parents = self.references.into_iter().flatten().filter_map(|it| {
            let is_here = [0, trace].contains(&it.trace_id.trace_id());
            is_here.then(|| (it.kind.as_str() == "FOLLOWS_FROM", it.span_id.span_id()))
        });
        let (follows, parent) = parents
            .min_by_key(|(follows, _)| *follows)
            .unwrap_or((false, self.parent_span_id.span_id()));
        let (id, name) = (self.span_id.span_id(), spans.name(self.operation_name.as_str()));
        let mut span =
            Span { trace, id, parent, follows, name, ..timed(&self.start_time, &self.duration) };
        let mut peer = First::default();
        for tag in self.tags.iter().flatten() {
            match tag.key.as_str() {
                "span.kind" => span.kind = Scalar::of(tag.value).kind(),
                "error" => span.failed = tag.text() == "true",
                key => peer.offer(key.as_bytes(), || tag.text()),
            }
        }
        span.peer = spans.name(if span.kind.sends() { &peer.value } else { "" });
        let by_key = || Author::Process(self.process_id.into_text().into_owned());
        (span, self.process.map_or_else(by_key, |it| Author::Known(it.owner())))
    }
}

/// The members of one trace, in whichever order they come.
#[derive(Default)]
pub struct Trace {
    spans: Vec<(Span, Author)>,
    processes: HashMap<String, Owner>,
}

impl Trace {
    pub fn read_span(&mut self, cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
        cursor.value(|ahead| ahead.parse(|record: Record| self.spans.push(record.span(spans))))
    }

    pub fn read_processes(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let mut keep = |all: Option<HashMap<String, Process>>| {
            self.processes.extend(all.into_iter().flatten().map(|(key, it)| (key, it.owner())));
        };
        cursor.value(|ahead| ahead.parse(&mut keep))
    }

    pub fn finish(self, spans: &mut Spans) -> Result<(), Fault> {
        let nobody = Owner::default();
        for (span, author) in &self.spans {
            let owner = match author {
                Author::Known(owner) => owner,
                Author::Process(key) => self.processes.get(key).unwrap_or(&nobody),
            };
            let owner = symbol_of(owner, spans)?;
            spans.push(Span { owner, ..*span });
        }
        Ok(())
    }
}

//! OTLP as JSON, and what it shares with OTLP as protobuf.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use super::{
    Fault,
    attributes::{Collector, First, Resource, assign},
    json::{Cursor, Member},
    scalar::{Scalar, hexadecimal},
};
use crate::load::{Kind, Owner, Span, Spans};

pub const ERROR_STATUS: u64 = 2;

pub fn kind(number: u64) -> Kind {
    match number {
        2 => Kind::Server,
        3 => Kind::Client,
        4 => Kind::Producer,
        5 => Kind::Consumer,
        _ => Kind::Internal,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a span")]
struct Record<'a> {
    trace_id: Scalar<'a>,
    span_id: Scalar<'a>,
    parent_span_id: Scalar<'a>,
    name: Scalar<'a>,
    kind: Scalar<'a>,
    start_time_unix_nano: Scalar<'a>,
    end_time_unix_nano: Scalar<'a>,
    attributes: Option<Attributes<First<'a>>>,
    status: Option<Status<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a status")]
struct Status<'a> {
    code: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a resource")]
struct Attributed<'a> {
    attributes: Option<Attributes<Resource<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a key with its value")]
struct Attribute<'a> {
    key: Scalar<'a>,
    value: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AnyValue<'a> {
    #[serde(rename = "stringValue", alias = "intValue")]
    scalar: Scalar<'a>,
}

/// What a collector keeps of a list of attributes, which is never held whole.
struct Attributes<C>(C);

impl<'de: 'a, 'a, C: Collector<Text = Cow<'a, str>>> Deserialize<'de> for Attributes<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(C::default()))
    }
}

impl<'de: 'a, 'a, C: Collector<Text = Cow<'a, str>>> de::Visitor<'de> for Attributes<C> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of attributes")
    }

    fn visit_seq<S: de::SeqAccess<'de>>(mut self, mut list: S) -> Result<Self, S::Error> {
        while let Some(Attribute { key, value }) = list.next_element::<Attribute<'a>>()? {
            self.0.offer(key.as_str().as_bytes(), || {
                let value: Option<AnyValue> =
                    value.and_then(|raw| serde_json::from_str(raw.get()).ok());
                value.unwrap_or_default().scalar.into_text()
            });
        }
        Ok(self)
    }
}

impl Record<'_> {
    /// Nothing, if its ids or times are invalid.
    fn span(&self, spans: &mut Spans) -> Option<Span> {
        let id = |id: &Scalar, digits| {
            hexadecimal(id.as_str()).filter(|_| [0, digits].contains(&id.as_str().len()))
        };
        let kind = self.kind.whole().map_or_else(|| self.kind.kind(), kind);
        let peer = self.attributes.as_ref().filter(|_| kind.sends()).map_or("", |it| &it.0.value);
        let failed = |Status { code }: &Status| {
            code.whole() == Some(ERROR_STATUS) || code.as_str() == "STATUS_CODE_ERROR"
        };
        let end = self.end_time_unix_nano.whole()?;
        Some(Span {
            trace: id(&self.trace_id, 32)?,
            id: id(&self.span_id, 16)? as u64,
            parent: id(&self.parent_span_id, 16)? as u64,
            start: self.start_time_unix_nano.whole()?,
            end,
            name: spans.name(self.name.as_str()),
            peer: spans.name(peer),
            kind,
            untimed: end == 0,
            failed: self.status.as_ref().is_some_and(failed),
            ..Span::default()
        })
    }
}

fn owner(Attributed { attributes }: Attributed) -> Owner {
    attributes.map(|it| it.0.finish()).unwrap_or_default()
}

fn read_scope_spans(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    let mut add = |record: Record| {
        let span = record.span(spans).unwrap_or_default();
        spans.push(span);
    };
    cursor.members(|cursor, member| match member {
        Member::Spans => cursor.items(|cursor| cursor.value(|ahead| ahead.parse(&mut add))),
        _ => cursor.skip(),
    })
}

/// Reads the list under `resourceSpans`.
pub fn read_resource_spans(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    cursor.items(|cursor| {
        let (first, mut found) = (spans.len(), None);
        cursor.members(|cursor, member| match member {
            Member::Resource => {
                cursor.value(|ahead| ahead.parse(|it: Option<_>| found = it.map(owner)))
            }
            Member::ScopeSpans => cursor.items(|cursor| read_scope_spans(cursor, spans)),
            _ => cursor.skip(),
        })?;
        assign(&found.unwrap_or_default(), spans, first)
    })
}

/// Reads one request, with nothing after it. An empty body is an empty request.
pub fn read_request(cursor: &mut Cursor, spans: &mut Spans) -> Result<(), Fault> {
    if cursor.peek()?.is_some() {
        cursor.members(|cursor, member| match member {
            Member::ResourceSpans => read_resource_spans(cursor, spans),
            _ => cursor.skip(),
        })?;
    }
    cursor.peek()?.map_or(Ok(()), |_| Err(cursor.expected("its end")))
}

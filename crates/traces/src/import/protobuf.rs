//! OTLP as protobuf. It copies nothing, and passes over every field that loads do not need.
//!
//! The numbers of the fields are those of `opentelemetry/proto/trace/v1/trace.proto`.

use std::borrow::Cow;

use slackline_base::files::Fault;

use super::{
    attributes::{FirstValue, OwnerAttributes, assign},
    check_room,
    otlp::{ERROR_STATUS, kind},
    window::Window,
};
use crate::load::{Owner, Spans, TraceSpan};

/// The most bytes of a key and the number or length after it.
const MAX_HEADER: usize = 20;

/// What follows a key.
#[derive(Clone, Copy)]
enum Wire<B> {
    Number(u64),
    Bytes(B),
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn fixed<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// A field's number, with its value or the length of its bytes.
#[inline]
fn header(bytes: &mut &[u8]) -> Option<(u64, Wire<u64>)> {
    let key = varint(bytes).filter(|key| key >> 3 > 0)?;
    let wire = match key & 7 {
        0 => Wire::Number(varint(bytes)?),
        1 => Wire::Number(u64::from_le_bytes(fixed(bytes)?)),
        2 => Wire::Bytes(varint(bytes)?),
        5 => Wire::Number(u32::from_le_bytes(fixed(bytes)?).into()),
        _ => return None,
    };
    Some((key >> 3, wire))
}

/// Visits the fields of a message that is in memory. Gives nothing if it is broken.
fn fields<'a>(
    mut bytes: &'a [u8],
    mut visit: impl FnMut(u64, Wire<&'a [u8]>) -> Option<()>,
) -> Option<()> {
    while !bytes.is_empty() {
        match header(&mut bytes)? {
            (field, Wire::Number(number)) => visit(field, Wire::Number(number))?,
            (field, Wire::Bytes(length)) => {
                visit(field, Wire::Bytes(bytes.split_off(..length.try_into().ok()?)?))?
            }
        }
    }
    Some(())
}

/// The key of a `KeyValue`, and its `AnyValue`.
fn attribute(bytes: &[u8]) -> Option<[&[u8]; 2]> {
    let mut pair = [&[][..]; 2];
    fields(bytes, |field, wire| {
        if let (1 | 2, Wire::Bytes(bytes)) = (field, wire) {
            pair[field as usize - 1] = bytes;
        }
        Some(())
    })?;
    Some(pair)
}

/// An `AnyValue` that is text or a whole number.
fn text(value: &[u8]) -> Cow<'_, str> {
    let mut text = Cow::Borrowed("");
    fields(value, |field, wire| {
        match (field, wire) {
            (1, Wire::Bytes(bytes)) => text = String::from_utf8_lossy(bytes),
            (3, Wire::Number(number)) => text = number.cast_signed().to_string().into(),
            _ => {}
        }
        Some(())
    });
    text
}

/// Visits the attributes that a message has under a field number.
fn attributes<'a>(
    message: &'a [u8],
    number: u64,
    mut visit: impl FnMut(&[u8], &'a [u8]),
) -> Option<()> {
    fields(message, |field, wire| match wire {
        Wire::Bytes(bytes) if field == number => {
            attribute(bytes).map(|[key, value]| visit(key, value))
        }
        _ => Some(()),
    })
}

fn read_resource(bytes: &[u8]) -> Option<Owner> {
    let mut resource = OwnerAttributes::default();
    attributes(bytes, 1, |key, value| resource.offer(key, || text(value)))?;
    Some(resource.finish())
}

fn read_span(bytes: &[u8], spans: &mut Spans) -> Option<()> {
    let (mut span, mut has_sound_parent, mut has_attributes) = (TraceSpan::default(), true, false);
    let id = |bytes: &[u8]| bytes.try_into().map_or(0, u64::from_be_bytes);
    fields(bytes, |field, wire| {
        match (field, wire) {
            (1, Wire::Bytes(it)) => span.trace = it.try_into().map_or(0, u128::from_be_bytes),
            (2, Wire::Bytes(it)) => span.id = id(it),
            (4, Wire::Bytes(it)) => {
                (span.parent, has_sound_parent) = (id(it), matches!(it.len(), 0 | 8))
            }
            (5, Wire::Bytes(it)) => span.name = spans.name(&String::from_utf8_lossy(it)),
            (6, Wire::Number(it)) => span.kind = kind(it),
            (7, Wire::Number(it)) => span.start = it,
            (8, Wire::Number(it)) => span.end = it,
            (9, _) => has_attributes = true,
            (15, Wire::Bytes(status)) => fields(status, |field, wire| {
                span.failed |= matches!((field, wire), (3, Wire::Number(ERROR_STATUS)));
                Some(())
            })?,
            (1 | 2 | 4..=8 | 15, _) => return None,
            _ => {}
        }
        Some(())
    })?;
    if span.kind.sends() && has_attributes {
        let mut peer = FirstValue::default();
        attributes(bytes, 9, |key, value| peer.offer(key, || text(value)))?;
        span.peer = spans.name(&peer.value);
    }
    let id = if has_sound_parent { span.id } else { 0 };
    spans.push(TraceSpan { id, untimed: span.end == 0, ..span });
    Some(())
}

/// Walks messages that may be too large to hold.
struct ProtobufWalk<'a> {
    window: Window<'a>,
    is_cut: bool,
}

impl ProtobufWalk<'_> {
    fn fault(&self, what: &str) -> Fault {
        let place = format_args!("byte {}", self.window.offset());
        Fault::at(place, format_args!("the protobuf is {what}. Export the traces again, as OTLP"))
    }

    fn cut(&mut self) -> Fault {
        self.is_cut = true;
        self.fault("cut short")
    }

    /// Visits the fields of a message that ends at an offset, or with the stream. `visit` gets those
    /// numbered in `wanted`, with the offset of their end, and consumes them.
    fn message(
        &mut self,
        end: Option<u64>,
        wanted: &[u64],
        mut visit: impl FnMut(&mut Self, u64, u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while Some(self.window.offset()) != end {
            let is_whole = self.window.fill(MAX_HEADER)?;
            let mut rest = self.window.ahead();
            if rest.is_empty() && end.is_none() {
                break;
            }
            let Some((field, wire)) = header(&mut rest) else {
                let is_broken = is_whole || !rest.is_empty();
                return Err(if is_broken { self.fault("broken") } else { self.cut() });
            };
            self.window.consume(self.window.ahead().len() - rest.len());
            let length = if let Wire::Bytes(length) = wire { length } else { 0 };
            let field_end = self.window.offset().saturating_add(length);
            match (wanted.contains(&field), wire) {
                _ if end.is_some_and(|end| field_end > end) => return Err(self.fault("broken")),
                (true, Wire::Number(_)) => return Err(self.fault("of another kind")),
                (true, Wire::Bytes(_)) => visit(self, field, field_end)?,
                (false, _) => self.skip_to(field_end)?,
            }
        }
        Ok(())
    }

    fn skip_to(&mut self, end: u64) -> Result<(), Fault> {
        while self.window.offset() < end {
            if !self.window.fill(1)? {
                return Err(self.cut());
            }
            let left = usize::try_from(end - self.window.offset()).unwrap_or(usize::MAX);
            self.window.consume(left.min(self.window.ahead().len()));
        }
        Ok(())
    }

    /// Reads the bytes up to an offset at once.
    fn record<T>(&mut self, end: u64, read: impl FnOnce(&[u8]) -> Option<T>) -> Result<T, Fault> {
        let length = usize::try_from(end - self.window.offset()).unwrap_or(usize::MAX);
        if !self.window.fill(length)? {
            return Err(self.cut());
        }
        let record = read(&self.window.ahead()[..length])
            .ok_or_else(|| self.fault("broken, or not traces"))?;
        self.window.consume(length);
        Ok(record)
    }

    fn request(&mut self, end: Option<u64>, spans: &mut Spans) -> Result<(), Fault> {
        self.message(end, &[1], |stream, _, end| {
            let (first, mut owner) = (spans.len(), Owner::default());
            // Field 1000 is the scope's spans under their old name.
            stream.message(Some(end), &[1, 2, 1000], |stream, field, end| match field {
                1 => stream.record(end, read_resource).map(|it| owner = it),
                _ => stream.message(Some(end), &[2], |stream, _, end| {
                    stream.record(end, |it| read_span(it, spans))?;
                    check_room(spans.len())
                }),
            })?;
            assign(&owner, spans, first)
        })
    }

    fn frame(&mut self, spans: &mut Spans) -> Result<(), Fault> {
        let length =
            self.record(self.window.offset() + 4, |it| it.try_into().ok().map(u32::from_be_bytes))?;
        self.request(Some(self.window.offset() + u64::from(length)), spans)
    }
}

pub fn read_request(window: Window, spans: &mut Spans) -> Result<(), Fault> {
    ProtobufWalk { window, is_cut: false }.request(None, spans)
}

/// Returns what was left out. The last frame may be cut, as it is while the file is being written.
pub fn read_frames(window: Window, spans: &mut Spans) -> Result<Vec<String>, Fault> {
    let mut stream = ProtobufWalk { window, is_cut: false };
    while stream.window.fill(1)? {
        let (start, before) = (stream.window.offset(), spans.len());
        match stream.frame(spans) {
            Err(_) if stream.is_cut && start > 0 => {
                spans.truncate(before);
                return Ok(vec![format!(
                    "The last message, from byte {start}, is cut short and was left out."
                )]);
            }
            result => result?,
        }
    }
    Ok(Vec::new())
}

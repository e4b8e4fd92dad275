//! Ids, kinds and times as the JSON formats write them.

use slackline_base::random::Key;

use super::scan::Scalar;
use crate::load::{SpanKind, TraceSpan};

/// Reads up to 32 digits in any letter case. An empty text is 0.
pub fn hexadecimal(digits: &[u8]) -> Option<u128> {
    let add =
        |number: u128, &digit| Some(number << 4 | u128::from(char::from(digit).to_digit(16)?));
    digits.iter().try_fold(0, add).filter(|_| digits.len() <= 32)
}

/// A Jaeger or Zipkin trace id, which may be any text. Letter case and leading zeros mean nothing.
pub fn trace_id(id: Scalar) -> u128 {
    hexadecimal(id.bytes()).unwrap_or_else(|| {
        let text = id.text().trim_start_matches('0').to_lowercase();
        rand::Rng::next_u64(&mut Key::new(0).named(&text).draws(0)).into()
    })
}

/// A Jaeger or Zipkin span id.
pub fn span_id(id: Scalar) -> u64 {
    let id = trace_id(id);
    id as u64 ^ (id >> 64) as u64
}

/// The kind with this name, in any letter case.
pub fn kind_named(name: Scalar) -> SpanKind {
    let name = name.bytes().strip_prefix(b"SPAN_KIND_").unwrap_or(name.bytes());
    [
        ("server", SpanKind::Server),
        ("client", SpanKind::Client),
        ("producer", SpanKind::Producer),
        ("consumer", SpanKind::Consumer),
    ]
    .into_iter()
    .find_map(|(known, kind)| name.eq_ignore_ascii_case(known.as_bytes()).then_some(kind))
    .unwrap_or_default()
}

/// A span with only its times, which Jaeger and Zipkin give in microseconds. Either may be absent.
/// If either is not a valid time, the span ends before it starts, and so is invalid.
pub fn timed(start: Scalar, duration: Scalar) -> TraceSpan {
    let untimed = start.bytes().is_empty() || duration.bytes().is_empty();
    let times = || {
        let start = start.whole()?.checked_mul(1000)?;
        let length = if untimed { 0 } else { duration.whole()?.checked_mul(1000)? };
        Some((start, start.checked_add(length)?))
    };
    let (start, end) = times().unwrap_or((1, 0));
    TraceSpan { start, end, untimed, ..TraceSpan::default() }
}

//! JSON values as exporters really write them: numbers in quotes, nulls, and ids in any letter case.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::{
    load::{Kind, Span},
    random::Key,
};

/// Anything but a list or an object.
#[derive(Debug, Default)]
pub enum Scalar<'a> {
    #[default]
    Absent,
    Text(Cow<'a, str>),
    Whole(u64),
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a number")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Absent)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.to_owned().into()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Text(if truth { "true" } else { "false" }.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Scalar::Whole(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Text(number.to_string().into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(if number < 0.0 {
            Scalar::Text(number.to_string().into())
        } else {
            Scalar::Whole(number as u64)
        })
    }
}

impl<'a> Scalar<'a> {
    /// A value that was passed over. A list or an object is absent.
    pub fn of(raw: Option<&'a RawValue>) -> Self {
        raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// Its text if it is text, and otherwise none.
    pub fn as_str(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Absent => "".into(),
            Self::Text(text) => text,
            Self::Whole(number) => number.to_string().into(),
        }
    }

    /// Absent is 0. Anything that is not a number from 0 on gives nothing.
    pub fn whole(&self) -> Option<u64> {
        match self {
            Self::Absent => Some(0),
            Self::Text(text) => text.parse().ok(),
            &Self::Whole(number) => Some(number),
        }
    }

    /// A kind by its name, in any letter case.
    pub fn kind(&self) -> Kind {
        let name = self.as_str().trim_start_matches("SPAN_KIND_");
        [
            ("server", Kind::Server),
            ("client", Kind::Client),
            ("producer", Kind::Producer),
            ("consumer", Kind::Consumer),
        ]
        .into_iter()
        .find_map(|(known, kind)| name.eq_ignore_ascii_case(known).then_some(kind))
        .unwrap_or_default()
    }

    /// A Jaeger or Zipkin trace id. Letter case and leading zeros mean nothing, and none is 0.
    pub fn trace_id(self) -> u128 {
        let text = self.into_text();
        let text = text.trim_start_matches('0');
        hexadecimal(text).unwrap_or_else(|| {
            rand::Rng::next_u64(&mut Key::new(0).named(&text.to_lowercase()).draws(0)).into()
        })
    }

    /// A Jaeger or Zipkin span id.
    pub fn span_id(self) -> u64 {
        let id = self.trace_id();
        id as u64 ^ (id >> 64) as u64
    }
}

/// Up to 32 digits. None are 0.
pub fn hexadecimal(text: &str) -> Option<u128> {
    let add =
        |number: u128, digit: u8| Some(number << 4 | u128::from(char::from(digit).to_digit(16)?));
    text.bytes().try_fold(0, add).filter(|_| text.len() <= 32)
}

/// A span with only its times, which Jaeger and Zipkin give in microseconds. Either may be absent.
/// Where one is no time at all, the span ends before it starts, and so is invalid.
pub fn timed(start: &Scalar, duration: &Scalar) -> Span {
    let untimed = [start, duration].iter().any(|it| matches!(it, Scalar::Absent));
    let times = || {
        let start = start.whole()?.checked_mul(1000)?;
        let length = if untimed { 0 } else { duration.whole()?.checked_mul(1000)? };
        Some((start, start.checked_add(length)?))
    };
    let (start, end) = times().unwrap_or((1, 0));
    Span { start, end, untimed, ..Span::default() }
}

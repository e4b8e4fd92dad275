//! Picks the few members that loads need out of a JSON value in memory, and passes over the rest.
//!
//! Most of a span is attributes that nobody reads. serde checks each of their keys as text, and is
//! much slower for it. So this only finds where values end, and gives nothing if it cannot: serde
//! then says why.

use std::borrow::Cow;

/// How deep a value may be nested. It bounds the recursion.
const MAX_DEPTH: u8 = 128;

pub struct Scan<'a> {
    rest: &'a [u8],
    depth: u8,
}

/// The bytes of a number or a truth value, or of text without its quotes. Anything else has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scalar<'a> {
    bytes: &'a [u8],
    has_escapes: bool,
}

impl<'a> Scalar<'a> {
    /// As it is written, which serves for ids, keys and keywords.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    pub fn text(self) -> Cow<'a, str> {
        let text = String::from_utf8_lossy(self.bytes);
        let unescaped = self.has_escapes.then(|| serde_json::from_str(&format!("\"{text}\"")).ok());
        unescaped.flatten().map_or(text, Cow::Owned)
    }

    /// The value as a whole number, which may be in quotes. A missing value is 0.
    pub fn whole(self) -> Option<u64> {
        let rounded = || self.text().parse().ok().filter(|it| (0.0..u64::MAX as f64).contains(it));
        // Nineteen digits cannot overflow, and times have just that many.
        if self.bytes.len() <= 19 && self.bytes.iter().all(u8::is_ascii_digit) {
            return Some(
                self.bytes.iter().fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0')),
            );
        }
        self.text().parse().ok().or_else(|| rounded().map(|it| it as u64))
    }
}

/// The position of the first quote or backslash. Most text is so short that trying eight bytes at
/// a time is over before a call to `memchr` would be.
#[inline(always)]
fn quote_or_escape(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let words = bytes[..bytes.len().min(64)].as_chunks::<8>().0;
    for (index, &word) in words.iter().enumerate() {
        let zeros = |byte: u8| {
            let difference = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        if let found @ 1.. = zeros(b'"') | zeros(b'\\') {
            return Some(8 * index + found.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + memchr::memchr2(b'"', b'\\', &bytes[8 * words.len()..])?)
}

impl<'a> Scan<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    /// How many bytes are still unread.
    pub fn left(&self) -> usize {
        self.rest.len()
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied()
    }

    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.peek()?;
        self.rest.split_off_first().copied()
    }

    /// Passes over these very bytes, if they come next.
    #[inline(always)]
    pub fn literal<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        let (_, rest) = self.rest.split_first_chunk().filter(|(next, _)| *next == bytes)?;
        self.rest = rest;
        Some(())
    }

    /// Stays where it was if `read` gives nothing.
    #[inline(always)]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = Self { ..*self };
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    #[inline(always)]
    pub fn quoted(&mut self) -> Option<Scalar<'a>> {
        self.next().filter(|&it| it == b'"')?;
        let (mut end, mut has_escapes) = (0, false);
        loop {
            end += quote_or_escape(self.rest.get(end..)?)?;
            if self.rest[end] == b'"' {
                let bytes = &self.rest[..end];
                self.rest = &self.rest[end + 1..];
                return Some(Scalar { bytes, has_escapes });
            }
            (end, has_escapes) = (end + 2, true);
        }
    }

    fn bare(&mut self) -> Option<Scalar<'a>> {
        let is_part = |it: &u8| it.is_ascii_alphanumeric() || b"+-.".contains(it);
        let bytes = self.rest.split_off(..self.rest.iter().take_while(|it| is_part(it)).count())?;
        match bytes {
            b"null" => Some(Scalar::default()),
            b"true" | b"false" | [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                Some(Scalar { bytes, has_escapes: false })
            }
            _ => None,
        }
    }

    /// Passes over any value.
    pub fn scalar(&mut self) -> Option<Scalar<'a>> {
        match self.peek()? {
            b'"' => self.quoted(),
            b'{' => self.members(|scan, _| scan.skip()).map(|()| Scalar::default()),
            b'[' => self.items(Self::skip).map(|()| Scalar::default()),
            _ => self.bare(),
        }
    }

    pub fn skip(&mut self) -> Option<()> {
        self.scalar().map(drop)
    }

    /// Calls `visit` for each item between two brackets. A null counts as empty.
    #[inline]
    fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut visit: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.peek()? == b'n' {
            return self.skip();
        }
        self.next().filter(|&it| it == open && self.depth < MAX_DEPTH)?;
        if self.peek()? == close {
            return self.next().map(drop);
        }
        self.depth += 1;
        let after_the_last = loop {
            visit(self)?;
            match self.next()? {
                b',' => {}
                other => break other,
            }
        };
        self.depth -= 1;
        (after_the_last == close).then_some(())
    }

    /// `visit` passes over one item of a list.
    pub fn items(&mut self, visit: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.each(*b"[]", visit)
    }

    /// `visit` gets the key of one member of an object, and passes over its value.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, &'a [u8]) -> Option<()>,
    ) -> Option<()> {
        self.each(*b"{}", |scan| {
            let key = scan.quoted()?;
            scan.next().filter(|&it| it == b':')?;
            visit(scan, key.bytes)
        })
    }

    /// The values of some members of an object. `other` passes over each of the rest.
    #[inline]
    pub fn record<const N: usize>(
        &mut self,
        keys: [&str; N],
        mut other: impl FnMut(&mut Self, &'a [u8]) -> Option<()>,
    ) -> Option<[Scalar<'a>; N]> {
        let mut values = [Scalar::default(); N];
        self.members(|scan, key| match keys.iter().position(|it| it.as_bytes() == key) {
            Some(index) => scan.scalar().map(|value| values[index] = value),
            None => other(scan, key),
        })?;
        Some(values)
    }

    /// The values of some members of an object.
    pub fn pick<const N: usize>(&mut self, keys: [&str; N]) -> Option<[Scalar<'a>; N]> {
        self.record(keys, |scan, _| scan.skip())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use slackline_base::random::Key;

    #[test]
    fn eight_bytes_at_a_time_find_what_one_at_a_time_does() {
        let mut draws = Key::new(1).draws(0);
        for length in (0..100).cycle().take(5000) {
            let bytes: Vec<u8> = (0..length).map(|_| draws.random::<u8>()).collect();
            assert_eq!(quote_or_escape(&bytes), bytes.iter().position(|it| b"\"\\".contains(it)));
        }
    }
}

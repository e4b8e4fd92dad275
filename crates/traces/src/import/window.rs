//! The part of a stream that a reader is looking at. It grows only to fit the largest single record.

use std::io::Read;

use slackline_base::files::{Fault, stream::unreadable};

const CHUNK: usize = 64 << 10;
/// The most bytes of one span, or of anything else that is read whole.
const MAX_RECORD: usize = 64 << 20;

pub struct Window<'a> {
    source: &'a mut dyn Read,
    bytes: Vec<u8>,
    /// How many of those have been consumed.
    at: usize,
    /// The place of the first of them in the stream.
    origin: TextPosition,
    has_ended: bool,
}

/// A place in a stream. All count from 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextPosition {
    offset: u64,
    pub line: usize,
    pub column: usize,
}

impl TextPosition {
    fn after(self, bytes: &[u8]) -> Self {
        Self {
            offset: self.offset + bytes.len() as u64,
            line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
            column: memchr::memrchr(b'\n', bytes)
                .map_or(self.column + bytes.len(), |it| bytes.len() - it - 1),
        }
    }
}

impl<'a> Window<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { source, bytes: Vec::new(), at: 0, origin: TextPosition::default(), has_ended: false }
    }

    /// The bytes that have been read and not consumed.
    pub fn ahead(&self) -> &[u8] {
        &self.bytes[self.at..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// How many bytes have been consumed in all.
    pub fn offset(&self) -> u64 {
        self.origin.offset + self.at as u64
    }

    /// The place of the next byte.
    pub fn place(&self) -> TextPosition {
        self.origin.after(&self.bytes[..self.at])
    }

    /// Reads at least as much again as lies ahead. Returns whether there was any more.
    pub fn widen(&mut self) -> Result<bool, Fault> {
        let kept = self.ahead().len();
        if self.has_ended {
            return Ok(false);
        } else if kept > MAX_RECORD {
            let fault = "one record is over the limit of 64 MB. Export the traces without it";
            return Err(Fault::at(format_args!("byte {}", self.offset()), fault));
        }
        self.origin = self.place();
        self.bytes.drain(..std::mem::take(&mut self.at));
        let wanted = kept.max(CHUNK);
        self.bytes.reserve(wanted);
        let read =
            self.source.take(wanted as u64).read_to_end(&mut self.bytes).map_err(unreadable)?;
        self.has_ended = read < wanted;
        Ok(read > 0)
    }

    /// Returns whether that many bytes now lie ahead.
    pub fn fill(&mut self, bytes: usize) -> Result<bool, Fault> {
        while self.ahead().len() < bytes {
            if !self.widen()? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

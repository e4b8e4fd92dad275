//! Bytes on their way in: unpacked, counted as progress, and kept within a limit.
//!
//! Invariant: a stream that passes its limit ends in an error, and never just ends.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use super::Fault;
use crate::progress::Progress;

/// Why a stream gave no more bytes, with the remedy.
pub fn unreadable(error: impl std::borrow::Borrow<io::Error>) -> Fault {
    let error = error.borrow();
    let remedy = match error.kind() {
        ErrorKind::FileTooLarge => return Fault::new(error),
        ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
            "Its compression is damaged or cut short. Export it again"
        }
        _ => "Check the name and its permissions",
    };
    Fault::new(format_args!("cannot be read: {error}. {remedy}"))
}

/// The bytes of a source, unpacked if they are gzipped.
pub fn gunzipped<'a>(source: impl Read + 'a) -> Result<Box<dyn Read + 'a>, Fault> {
    let mut source = BufReader::new(source);
    Ok(if source.fill_buf().map_err(unreadable)?.starts_with(&[0x1f, 0x8b]) {
        Box::new(flate2::bufread::MultiGzDecoder::new(source))
    } else {
        Box::new(source)
    })
}

/// A source that counts its bytes as progress, and ends in an error once that is cancelled.
pub struct Metered<'a, R>(pub R, pub &'a Progress);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer).inspect(|&bytes| self.1.advance(bytes as u64))
    }
}

/// The most bytes that a stream may give, and the message for one that gives more.
#[derive(Clone, Copy)]
pub struct Limit(pub u64, pub &'static str);

/// A source that fails once it has given more than a limit.
pub struct Bounded<R> {
    source: R,
    limit: Limit,
    given: u64,
    has_ended: bool,
}

impl<R> Bounded<R> {
    /// Puts a limit on a source.
    pub fn new(source: R, limit: Limit) -> Self {
        Self { source, limit, given: 0, has_ended: false }
    }

    /// Starts the count again from zero, so that the limit applies to each part on its own.
    pub fn renew(&mut self) {
        self.given = 0;
    }

    /// Whether the last read found the end of the source.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (bytes, Limit(most, complaint)) = (self.source.read(buffer)?, self.limit);
        (self.given, self.has_ended) = (self.given + bytes as u64, bytes == 0);
        if self.given > most {
            return Err(io::Error::new(ErrorKind::FileTooLarge, complaint));
        }
        Ok(bytes)
    }
}

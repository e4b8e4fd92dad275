//! The text of a table as UTF-8, from whichever encoding a spreadsheet saved it in.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::PREVIEW;

/// A stream that is decoded as it is read. ASCII is the same in every encoding, so the encoding is
/// recognised where other bytes first come, however far into the stream that is.
pub struct Decoded<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    is_recognised: bool,
}

impl<'a> Decoded<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self { source: buffered(source), is_recognised: false }
    }

    fn recognise(&mut self) -> io::Result<()> {
        let mut sample = Vec::new();
        self.source.by_ref().take(PREVIEW).read_to_end(&mut sample)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&sample, (sample.len() as u64) < PREVIEW);
        let marked = Encoding::for_bom(&sample).map(|(encoding, _)| encoding);
        let encoding = marked.unwrap_or_else(|| detector.guess(None, Utf8Detection::Allow));
        let rest = std::mem::replace(&mut self.source, buffered(io::empty()));
        // UTF-8 passes as it is, so that a broken character is refused and not replaced.
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding((encoding != UTF_8).then_some(encoding))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(sample).chain(rest));
        (self.source, self.is_recognised) = (buffered(decoder), true);
        Ok(())
    }
}

fn buffered<'a>(source: impl Read + 'a) -> BufReader<Box<dyn Read + 'a>> {
    BufReader::new(Box::new(source))
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_recognised && !self.source.fill_buf()?.is_ascii() {
            self.recognise()?;
        }
        self.source.read(buffer)
    }
}

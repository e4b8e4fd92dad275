//! Tells from the first bytes of a file how it is packed and written, and whether it holds traces.

use std::{
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memmem;
use slackline_base::files::{
    Fault,
    stream::{gunzipped, unreadable},
};

use super::{
    cursor::{Cursor, JsonMember},
    window::Window,
};

const HEAD: u64 = 64 << 10;
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// The keys of the first two fields of a protobuf message, where they hold text or messages.
const FIRST_FIELD: u8 = 0x0a;
const SECOND_FIELD: u8 = 0x12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// One message.
    Protobuf,
    /// Messages that each follow their length, as the Collector's file exporter writes them.
    Frames,
}

type ByteSource<'a> = Box<dyn Read + 'a>;

/// The first bytes of a source, and the source with all its bytes still to come.
fn peek<'a>(mut source: ByteSource<'a>, most: u64) -> Result<(Vec<u8>, ByteSource<'a>), Fault> {
    let mut head = Vec::new();
    source.by_ref().take(most).read_to_end(&mut head).map_err(unreadable)?;
    Ok((head.clone(), Box::new(io::Cursor::new(head).chain(source))))
}

/// Undoes gzip, and turns JSON into UTF-8 without a byte order mark.
pub fn unwrap<'a>(source: impl Read + 'a) -> Result<(Syntax, ByteSource<'a>), Fault> {
    let (head, source) = peek(gunzipped(source)?, 4096)?;
    if head.starts_with(ZSTD) || head.get(4..8) == Some(ZSTD) {
        let fault = "is compressed with zstd. Export it with gzip or with no compression";
        return Err(Fault::new(fault));
    }
    Ok(match head[..] {
        // JSON may also begin with this byte, a line feed, but it never holds the second field's key.
        [FIRST_FIELD, ..] if head.contains(&SECOND_FIELD) => (Syntax::Protobuf, source),
        [0..8, _, _, _, FIRST_FIELD, ..] => (Syntax::Frames, source),
        _ => {
            let text =
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
            (Syntax::Json, Box::new(text))
        }
    })
}

pub fn holds_traces(file: impl Read, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // Packing and rotation add endings of their own.
    let is_added =
        |it: &str| ["gz", "zst"].contains(&it) || it.starts_with(|it: char| it.is_ascii_digit());
    let ending = name.split('.').skip(1).filter(|it| !is_added(it)).last();
    if matches!(ending, Some("pb" | "binpb" | "jsonl" | "ndjson")) {
        return true;
    }
    match unwrap(file) {
        Ok((Syntax::Json, text)) => peek(text, HEAD).is_ok_and(|(head, _)| begins_as_traces(&head)),
        Ok(_) => true,
        Err(_) => ending == Some("json"),
    }
}

/// Other products' JSON may mention trace ids, but not under the members that traces are found in.
fn begins_as_traces(mut head: &[u8]) -> bool {
    let ids = ["\"traceId\"", "\"traceID\"", "\"spanID\"", "\"resourceSpans\""];
    let has_ids = ids.iter().any(|id| memmem::find(head, id.as_bytes()).is_some());
    let mut cursor = Cursor::new(Window::new(&mut head));
    if cursor.peek() == Ok(Some(b'[')) {
        return has_ids;
    }
    let mut found = false;
    // The head ends in the middle of the document, so this stops with a fault.
    let _ = cursor.members(|cursor, member| {
        found |= matches!(member, JsonMember::ResourceSpans | JsonMember::OtherSignal)
            || has_ids
                && matches!(
                    member,
                    JsonMember::Wrapper | JsonMember::Spans | JsonMember::Processes
                );
        cursor.skip()
    });
    found
}

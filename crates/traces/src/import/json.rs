//! Finds the spans in a JSON file. OTLP, Jaeger and Zipkin differ in the names of their members, so
//! one walk reads all three.

use slackline_base::{files::Fault, units::count};

use super::{
    cursor::{Cursor, JsonMember},
    jaeger, otlp, zipkin,
};
use crate::load::Spans;

/// How deep lists and wrappers may lie around traces.
const MAX_DEPTH: usize = 8;

struct JsonWalk<'a> {
    spans: &'a mut Spans,
    other_signals: u64,
}

impl JsonWalk<'_> {
    /// Reads whatever holds spans. Zipkin's stand in lists with nothing else around them.
    fn any(&mut self, cursor: &mut Cursor, depth: usize, is_wrapped: bool) -> Result<(), Fault> {
        match cursor.peek()? {
            _ if depth > MAX_DEPTH => cursor.skip(),
            Some(b'[') => cursor.items(|cursor| self.any(cursor, depth + 1, is_wrapped)),
            Some(b'{') if depth > 0 && !is_wrapped && cursor.is_at_zipkin_span()? => {
                zipkin::read_span(cursor, self.spans)
            }
            Some(b'{') => self.object(cursor, depth),
            _ if depth == 0 => {
                Err(cursor.expected("an object or a list of OTLP, Jaeger or Zipkin spans"))
            }
            _ => cursor.skip(),
        }
    }

    fn object(&mut self, cursor: &mut Cursor, depth: usize) -> Result<(), Fault> {
        let mut trace = jaeger::JaegerTrace::default();
        cursor.members(|cursor, member| match member {
            JsonMember::ResourceSpans => otlp::read_resource_spans(cursor, self.spans),
            JsonMember::Spans => cursor.items(|cursor| trace.read_span(cursor, self.spans)),
            JsonMember::Processes => trace.read_processes(cursor),
            JsonMember::Wrapper => self.any(cursor, depth + 1, true),
            _ => {
                self.other_signals += u64::from(member == JsonMember::OtherSignal);
                cursor.skip()
            }
        })?;
        trace.finish(self.spans)
    }
}

/// Reads one document or many, and returns what was left out. The last of many may be cut, as it
/// is while the file is being written.
pub fn read_file(cursor: &mut Cursor, spans: &mut Spans) -> Result<Vec<String>, Fault> {
    let (mut walk, mut notes, mut is_first) =
        (JsonWalk { spans, other_signals: 0 }, Vec::new(), true);
    while cursor.peek()?.is_some() {
        let before = walk.spans.len();
        match walk.any(cursor, 0, false) {
            Err(_) if cursor.is_cut && !is_first => {
                walk.spans.truncate(before);
                notes.push("The last line is cut short and was left out.".to_owned());
                break;
            }
            result => result?,
        }
        is_first = false;
    }
    if walk.other_signals > 0 {
        notes.push(format!("{} of logs or metrics: left out.", count(walk.other_signals, "line")));
    }
    Ok(notes)
}

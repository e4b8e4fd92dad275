//! Walks the lists and objects around spans, which may be too large to hold.
//!
//! The three JSON formats differ in the names of their members, so one walk reads them all.

use serde::{Deserialize, de::IgnoredAny};
use slackline_base::{
    files::{Fault, json::cause},
    units::count,
};

use super::{jaeger, otlp, scan::Scan, window::Window, zipkin};
use crate::load::Spans;

/// How deep lists and wrappers may lie around traces.
const MAX_DEPTH: usize = 8;

/// The name of a member of an object that holds spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    ResourceSpans,
    Resource,
    ScopeSpans,
    Spans,
    Processes,
    /// The answer of a query service.
    Wrapper,
    OtherSignal,
    /// Any that only a Zipkin span begins with.
    OfZipkin,
    Unknown,
}

impl Member {
    fn read(scan: &mut Scan) -> Option<Self> {
        Some(match scan.quoted()?.bytes() {
            b"resourceSpans" => Self::ResourceSpans,
            b"resource" => Self::Resource,
            b"scopeSpans" | b"instrumentationLibrarySpans" => Self::ScopeSpans,
            b"spans" => Self::Spans,
            b"processes" => Self::Processes,
            b"data" | b"result" | b"traces" => Self::Wrapper,
            b"resourceLogs" | b"resourceMetrics" | b"resourceProfiles" => Self::OtherSignal,
            b"traceId" | b"id" | b"parentId" | b"name" | b"kind" | b"timestamp" | b"duration"
            | b"localEndpoint" | b"remoteEndpoint" | b"annotations" | b"tags" | b"shared"
            | b"debug" | b"binaryAnnotations" => Self::OfZipkin,
            _ => Self::Unknown,
        })
    }
}

pub struct Cursor<'a> {
    window: Window<'a>,
    /// Whether the text ended in the middle of a value.
    is_cut: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(window: Window<'a>) -> Self {
        Self { window, is_cut: false }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            let (ahead, next) = (self.window.ahead(), self.window.ahead().trim_ascii_start());
            let (space, next) = (ahead.len() - next.len(), next.first().copied());
            self.window.consume(space);
            if next.is_some() || !self.window.widen()? {
                return Ok(next);
            }
        }
    }

    /// A fault at a line and column that count from the next byte, as 1 and 1.
    fn fault_at(&self, [line, column]: [usize; 2], cause: &str) -> Fault {
        let here = self.window.place();
        let column = if line > 1 { column } else { here.column + column };
        Fault::at(
            format_args!("line {}, column {column}", here.line + line),
            format_args!("{cause}. Correct it there, or export the traces again"),
        )
    }

    pub fn expected(&mut self, what: &str) -> Fault {
        self.is_cut = self.window.ahead().is_empty();
        let cause =
            if self.is_cut { "is cut short".to_owned() } else { format!("needs {what} here") };
        self.fault_at([1, 1], &format!("the JSON {cause}"))
    }

    fn takes(&mut self, byte: u8) -> Result<bool, Fault> {
        let found = self.peek()? == Some(byte);
        self.window.consume(found.into());
        Ok(found)
    }

    /// Reads a value whole, again with a wider window for as long as it does not fit. `what` is for
    /// the message if it is sound JSON of another shape.
    pub fn value<R>(
        &mut self,
        what: &str,
        mut read: impl FnMut(&mut Scan) -> Option<R>,
    ) -> Result<R, Fault> {
        self.peek()?;
        // A number is the one value that looks whole when it is cut.
        self.window.fill(1024)?;
        loop {
            let (ahead, mut scan) = (self.window.ahead(), Scan::new(self.window.ahead()));
            if let Some(value) = read(&mut scan) {
                self.window.consume(ahead.len() - scan.left());
                return Ok(value);
            }
            // A line may have been cut in the middle of some text, and then ended.
            let text = ahead.trim_ascii_end();
            let Err(error) =
                IgnoredAny::deserialize(&mut serde_json::Deserializer::from_slice(text))
            else {
                return Err(self.expected(what));
            };
            let is_in_a_number = text.last().is_some_and(|it| b".eE+-".contains(it));
            if !((error.is_eof() || is_in_a_number) && self.window.widen()?) {
                self.is_cut = error.is_eof();
                return Err(self.broken(&error));
            }
        }
    }

    fn broken(&self, error: &serde_json::Error) -> Fault {
        let cause = if self.is_cut { "the JSON is cut short".to_owned() } else { cause(error) };
        self.fault_at([error.line().max(1), error.column()], &cause)
    }

    pub fn skip(&mut self) -> Result<(), Fault> {
        self.value("a value that is nested less deeply", |scan| scan.skip())
    }

    /// Calls `visit` for each of some things between two brackets. Null stands for none.
    fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut visit: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.peek()? == Some(b'n') {
            return self.skip();
        } else if !self.takes(open)? {
            return Err(self.expected(if open == b'[' { "a list" } else { "an object" }));
        }
        let mut is_first = true;
        while !self.takes(close)? {
            if !std::mem::take(&mut is_first) && !self.takes(b',')? {
                return Err(self.expected(&format!("a comma or {}", char::from(close))));
            }
            visit(self)?;
        }
        Ok(())
    }

    /// `visit` consumes one item of a list.
    pub fn items(
        &mut self,
        visit: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.each(*b"[]", visit)
    }

    /// `visit` consumes the value of one member of an object.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, Member) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.each(*b"{}", |cursor| {
            let member = cursor.value("a name in quotes", Member::read)?;
            if cursor.takes(b':')? {
                visit(cursor, member)
            } else {
                Err(cursor.expected("a colon"))
            }
        })
    }

    /// Whether the object ahead is a Zipkin span, going by its first member.
    fn is_at_zipkin_span(&mut self) -> Result<bool, Fault> {
        self.window.fill(1024)?;
        let inside = self.window.ahead().strip_prefix(b"{").unwrap_or_default();
        Ok(Member::read(&mut Scan::new(inside)) == Some(Member::OfZipkin))
    }
}

struct Walk<'a> {
    spans: &'a mut Spans,
    other_signals: u64,
}

impl Walk<'_> {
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
        let mut trace = jaeger::Trace::default();
        cursor.members(|cursor, member| match member {
            Member::ResourceSpans => otlp::read_resource_spans(cursor, self.spans),
            Member::Spans => cursor.items(|cursor| trace.read_span(cursor, self.spans)),
            Member::Processes => trace.read_processes(cursor),
            Member::Wrapper => self.any(cursor, depth + 1, true),
            _ => {
                self.other_signals += u64::from(member == Member::OtherSignal);
                cursor.skip()
            }
        })?;
        trace.finish(self.spans)
    }
}

/// Reads one document or many, and returns what was left out. The last of many may be cut, as it
/// is while the file is being written.
pub fn read_file(cursor: &mut Cursor, spans: &mut Spans) -> Result<Vec<String>, Fault> {
    let (mut walk, mut notes, mut is_first) = (Walk { spans, other_signals: 0 }, Vec::new(), true);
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

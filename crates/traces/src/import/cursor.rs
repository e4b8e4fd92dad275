//! Steps through JSON that may be too large to hold, reading one small value at a time.

use serde::{Deserialize, de::IgnoredAny};
use slackline_base::files::{Fault, json::cause};

use super::{scan::Scan, window::Window};

/// The name of a member of an object that holds spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonMember {
    ResourceSpans,
    Resource,
    ScopeSpans,
    Spans,
    Processes,
    /// The answer of a query service.
    Wrapper,
    OtherSignal,
    /// A name that marks its object as a Zipkin span.
    OfZipkin,
    Unknown,
}

impl JsonMember {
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
    pub is_cut: bool,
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

    /// A fault at a line and column relative to the next byte, which is at line 1, column 1.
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

    /// Reads a whole value, and widens the window until the value fits. If it is valid JSON of
    /// another shape, the message says that `what` was expected.
    pub fn value<R>(
        &mut self,
        what: &str,
        mut read: impl FnMut(&mut Scan) -> Option<R>,
    ) -> Result<R, Fault> {
        self.peek()?;
        // A number that is cut off still looks whole, so the window must not end inside one.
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

    /// Calls `visit` for each item between two brackets. A null counts as empty.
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
        mut visit: impl FnMut(&mut Self, JsonMember) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.each(*b"{}", |cursor| {
            let member = cursor.value("a name in quotes", JsonMember::read)?;
            if cursor.takes(b':')? {
                visit(cursor, member)
            } else {
                Err(cursor.expected("a colon"))
            }
        })
    }

    /// Whether the object ahead is a Zipkin span, going by its first member.
    pub fn is_at_zipkin_span(&mut self) -> Result<bool, Fault> {
        self.window.fill(1024)?;
        let inside = self.window.ahead().strip_prefix(b"{").unwrap_or_default();
        Ok(JsonMember::read(&mut Scan::new(inside)) == Some(JsonMember::OfZipkin))
    }
}

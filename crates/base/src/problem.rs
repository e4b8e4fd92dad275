//! What is wrong with a model, and where.

use std::fmt;

use crate::items::Id;

/// A part of a model that a message can point at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// The workflow as a whole.
    Workflow,
    /// One of its nodes.
    Node(Id),
    /// One of its flows.
    Flow(Id),
    /// A pool.
    Pool(Id),
}

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// There is no answer until it is mended.
    Error,
    /// There is an answer, but perhaps not to the question that was meant.
    Warning,
    /// The answer rests on a number that nobody has set.
    Placeholder,
}

/// One thing to mend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// Where it is.
    pub element: Element,
    /// What is wrong, naming the element, and the remedy.
    pub message: String,
}

impl Problem {
    /// A problem that stops the answer.
    pub fn error(element: Element, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, element, message: message.into() }
    }

    /// A problem that qualifies the answer.
    pub fn warning(element: Element, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, element, message: message.into() }
    }

    /// A number still to be set.
    pub fn placeholder(element: Element, message: impl Into<String>) -> Self {
        Self { severity: Severity::Placeholder, element, message: message.into() }
    }

    /// Whether it stops the answer.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

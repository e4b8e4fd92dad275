//! What is wrong with a file, and where.

use std::{
    fmt,
    path::{Path, PathBuf},
};

/// Something wrong in a file whose name the reader does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    place: Option<String>,
    message: String,
}

impl Fault {
    /// A fault of the whole file.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { place: None, message: message.to_string() }
    }

    /// A fault at a place, such as `line 3, column 9`.
    pub fn at(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(message) }
    }

    /// A fault on a line, counted from 1.
    pub fn on_line(line: usize, message: impl fmt::Display) -> Self {
        Self::at(format_args!("line {line}"), message)
    }

    /// Names the file.
    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.iter().flat_map(|place| place.chars().chain(": ".chars()));
        // What is quoted from a file must not break the line or steer a terminal.
        for it in place.chain(self.message.trim_end_matches('.').chars()) {
            if it.is_control() { write!(f, "{}", it.escape_debug())? } else { write!(f, "{it}")? }
        }
        f.write_str(".")
    }
}

impl std::error::Error for Fault {}

/// Something wrong in a file. It names the file, the place and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    path: PathBuf,
    fault: Fault,
}

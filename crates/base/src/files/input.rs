//! A file that is read whole.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use super::{
    Fault, FileError,
    stream::{Bounded, Limit, unreadable},
};

/// The size of the largest file that is read whole.
pub const MAX_SIZE: Limit = Limit(128 << 20, "is over the limit of 128 MB for a model. Split it");

/// The content of a file, with the name to use in messages.
pub struct Input<'a> {
    /// Where it was read from.
    pub path: &'a Path,
    /// All that it holds.
    pub bytes: Vec<u8>,
}

impl<'a> Input<'a> {
    /// Reads a file. One that is empty or over [`MAX_SIZE`] is refused.
    pub fn read(path: &'a Path) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|it| Bounded::new(it, MAX_SIZE).read_to_end(&mut bytes));
        read.map_err(|error| unreadable(error).in_file(path))?;
        if bytes.trim_ascii().is_empty() {
            return Err(Fault::new("is empty. Choose a file that holds a model").in_file(path));
        }
        Ok(Self { path, bytes })
    }

    /// Its text: UTF-8, or what its byte order mark says. Lines end in a line feed alone, so that
    /// a command of several lines is the same from any editor.
    pub fn text(&self) -> Result<Cow<'_, str>, Fault> {
        match encoding_rs::UTF_8.decode(&self.bytes) {
            (text, _, true) => {
                let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
                Err(Fault::on_line(line, "this is not UTF-8 text. Save the file as UTF-8"))
            }
            (text, ..) if text.contains('\r') => {
                Ok(text.replace("\r\n", "\n").replace('\r', "\n").into())
            }
            (text, ..) => Ok(text),
        }
    }

    /// Adds this file's name to the fault in `result`, if there is one.
    pub fn blame<T>(&self, result: Result<T, Fault>) -> Result<T, FileError> {
        result.map_err(|fault| fault.in_file(self.path))
    }

    /// Its file's name without the ending.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_stem().unwrap_or_default().to_string_lossy()
    }
}

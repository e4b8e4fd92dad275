//! What a command has to say, for people and for scripts, and how the program then exits.

use std::{fmt::Display, io::Write, process::ExitCode};

use serde_json::Value;

use crate::formats::FileError;

/// An answer.
#[derive(Debug, Default)]
pub struct Report {
    lines: Vec<String>,
    json: Value,
    goal_missed: bool,
}

impl Report {
    pub fn new(json: Value) -> Self {
        Self { json, ..Self::default() }
    }

    /// Marks it as the answer that a goal cannot be met.
    pub fn missed(self) -> Self {
        Self { goal_missed: true, ..self }
    }

    pub fn line(&mut self, line: impl Display) {
        self.lines.push(line.to_string());
    }

    /// Adds rows in aligned columns, after an empty line.
    pub fn table<const N: usize>(&mut self, rows: impl IntoIterator<Item = [String; N]>) {
        let rows: Vec<[String; N]> = rows.into_iter().collect();
        let widest =
            |column: usize| rows.iter().map(|row| row[column].chars().count().min(60)).max();
        let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
        if !self.lines.is_empty() {
            self.line("");
        }
        for row in &rows {
            let cells: Vec<String> =
                row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            self.line(cells.join("   ").trim_end());
        }
    }

    pub fn render(&self, json: bool) -> String {
        if json && !self.json.is_null() {
            return format!("{:#}\n", self.json);
        }
        self.lines.iter().map(|line| printable(line) + "\n").collect()
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.goal_missed))
    }
}

/// A cell for a figure that may not exist.
pub fn cell(figure: Option<impl Display>) -> String {
    figure.map_or("–".to_owned(), |figure| figure.to_string())
}

/// Names come from files, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// Why there is no answer.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub code: ExitCode,
}

impl Failure {
    /// Bad input or usage.
    pub fn input(message: impl Display) -> Self {
        Self { message: message.to_string(), code: ExitCode::from(2) }
    }

    /// Ctrl+C, with the exit code that shells give it.
    pub fn interrupted() -> Self {
        Self {
            message: "Stopped before there was an answer.".to_owned(),
            code: ExitCode::from(130),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::input(error)
    }
}

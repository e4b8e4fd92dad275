//! What a command has to say, for people and for scripts, and how the program then exits.

use std::{fmt::Display, io::Write, process::ExitCode};

use serde_json::{Value, json};
use slackline_base::{
    files::FileError,
    verdict::{Doubt, Verdict},
};
use slackline_view::{
    chart::{Cell, Exhibit, Table},
    findings::Findings,
};
use unicode_width::UnicodeWidthStr;

/// The most doubts that are printed. The JSON has them all.
const MAX_DOUBTS_LISTED: usize = 20;

/// What a command prints, as text and as JSON.
#[derive(Debug, Default)]
pub struct Printout {
    lines: Vec<String>,
    json: Value,
    goal_missed: bool,
    /// Whether its figures rest on something that is known not to be so.
    in_doubt: bool,
    /// Text that is printed as it is, in place of all else.
    verbatim: Option<String>,
}

impl Printout {
    pub fn new(json: Value) -> Self {
        Self { json, ..Self::default() }
    }

    pub fn verbatim(text: String) -> Self {
        Self { verbatim: Some(text), ..Self::default() }
    }

    /// Marks it as the answer that a goal cannot be met.
    pub fn missed(self) -> Self {
        Self { goal_missed: true, ..self }
    }

    /// Adds the verdict and the doubts to its JSON, and lists the doubts below what it says so far.
    pub fn add_verdict(&mut self, verdict: Option<Verdict>, doubts: &[Doubt]) {
        self.set("verdict", json!(verdict));
        self.set_doubts(doubts);
        for doubt in doubts.iter().take(MAX_DOUBTS_LISTED) {
            self.line(format_args!("Doubt: {doubt}"));
        }
        if doubts.len() > MAX_DOUBTS_LISTED {
            let more = doubts.len() - MAX_DOUBTS_LISTED;
            self.line(format_args!("And {more} more, which --json lists."));
        }
    }

    /// Adds the doubts to its JSON.
    pub fn set_doubts(&mut self, doubts: &[Doubt]) {
        let entry = |Doubt { cause, element, reason, remedy, checked: _ }: &Doubt| json!({ "cause": cause, "element": element, "reason": reason, "remedy": remedy });
        self.set("doubts", doubts.iter().map(entry).collect());
        self.in_doubt = !doubts.is_empty();
    }

    /// Marks its figures as in doubt, for a command that explains the doubts itself.
    pub fn set_in_doubt(&mut self) {
        self.in_doubt = true;
    }

    /// Whether its figures rest on something that is known not to be so.
    pub fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }

    /// Adds a field to its JSON object.
    pub fn set(&mut self, name: &str, value: Value) {
        self.json[name] = value;
    }

    pub fn line(&mut self, line: impl Display) {
        self.lines.push(line.to_string());
    }

    /// A printout of some findings, whose JSON holds their tables.
    pub fn of(findings: &Findings) -> Self {
        let tables: Value =
            tables(findings).map(|it| json!({ "title": it.title, "rows": rows(it) })).collect();
        let mut printout = Self::new(
            json!({ "answer": findings.headline.text, "tables": tables, "assumptions": findings.assumptions }),
        );
        printout.say(findings);
        printout
    }

    /// Adds the headline of some findings, their tables and what they rest on.
    pub fn say(&mut self, findings: &Findings) {
        self.line(format!("{}\n{}", findings.headline.text, findings.headline.detail).trim_end());
        tables(findings).for_each(|table| self.figures(table));
        if !findings.assumptions.is_empty() {
            self.line(format_args!("\n{}", findings.assumptions.join("\n")));
        }
    }

    /// Adds a table under its headings, unless it has no rows.
    pub fn figures(&mut self, table: &Table) {
        let rows = table.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::to_string)));
        if !table.rows.is_empty() {
            self.table([table.headings.clone()].into_iter().chain(rows));
        }
    }

    /// Adds rows in aligned columns, after an empty line.
    pub fn table<R: AsRef<[String]>>(&mut self, rows: impl IntoIterator<Item = R>) {
        let rows: Vec<R> = rows.into_iter().collect();
        let widest = |column: usize| {
            rows.iter().filter_map(|row| Some(row.as_ref().get(column)?.width().min(60))).max()
        };
        let widths: Vec<usize> = (0..).map_while(widest).collect();
        if !self.lines.is_empty() {
            self.line("");
        }
        for row in &rows {
            let pad = |(cell, &width): (&String, &usize)| {
                format!("{cell}{}", " ".repeat(width.saturating_sub(cell.width())))
            };
            let cells: Vec<String> = row.as_ref().iter().zip(&widths).map(pad).collect();
            self.line(cells.join("   ").trim_end());
        }
    }

    pub fn render(&self, json: bool) -> String {
        if let Some(text) = &self.verbatim {
            return text.clone();
        } else if json && !self.json.is_null() {
            return format!("{:#}\n", self.json);
        }
        self.lines.iter().map(|line| printable(line) + "\n").collect()
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.goal_missed))
    }
}

fn tables(findings: &Findings) -> impl Iterator<Item = &Table> {
    findings
        .exhibits
        .iter()
        .filter_map(|it| if let Exhibit::Table(table) = it { Some(table) } else { None })
}

/// A table's rows as objects, keyed by its headings.
fn rows(table: &Table) -> Value {
    let value = |cell: &Cell| match cell {
        Cell::Empty => Value::Null,
        Cell::Text(text) => json!(text),
        Cell::Number(number, _) => json!(number),
        Cell::Estimate(estimate, _) | Cell::Change(estimate, _) => json!(estimate),
    };
    let object = |row: &Vec<Cell>| {
        table.headings.iter().cloned().zip(row.iter().map(value)).collect::<Value>()
    };
    table.rows.iter().map(object).collect()
}

/// Replaces control characters, so that a name from a file cannot steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn tell(label: &str, message: impl Display) {
    let line = format!("{label}: {}\n", printable(&message.to_string()));
    let _ = std::io::stderr().write_all(line.as_bytes());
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
        Self { code: ExitCode::from(130), ..Self::input("Stopped before there was an answer.") }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::input(error)
    }
}

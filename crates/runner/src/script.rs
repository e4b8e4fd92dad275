//! Cuts a job's SQL into statements, and groups them into as few transactions as PostgreSQL allows.
//!
//! Invariant: a statement's text is a slice of the job's, so nothing in it is ever rewritten.

use std::ops::Range;

/// One statement, without its semicolon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement<'a> {
    /// As it is written.
    pub text: &'a str,
    /// The line of the job's SQL on which it starts, from 1.
    pub line: usize,
    /// Its bare words outside brackets, in upper case, with a space after each.
    words: String,
    /// Whether it is sent outside any transaction that the runner opens.
    alone: bool,
}

impl Statement<'_> {
    /// Its first word.
    pub fn verb(&self) -> &str {
        self.words.split(' ').next().unwrap_or_default()
    }

    fn starts(&self, openings: &[&str]) -> bool {
        let rest = |opening: &&str| self.words.strip_prefix(opening);
        openings.iter().filter_map(rest).any(|rest| rest.starts_with(' '))
    }

    fn has(&self, phrase: &str) -> bool {
        self.words.contains(&format!(" {phrase} "))
    }

    fn opens_transaction(&self) -> bool {
        self.starts(&["BEGIN", "START TRANSACTION"])
    }

    fn closes_transaction(&self) -> bool {
        self.starts(&["COMMIT", "END", "ROLLBACK", "ABORT", "PREPARE TRANSACTION"])
            && !self.has("TO")
    }

    fn refuses_transaction(&self) -> bool {
        self.starts(&["VACUUM", "ALTER SYSTEM", "DISCARD ALL"])
            || self.starts(&["CREATE DATABASE", "CREATE TABLESPACE"])
            || self.starts(&["DROP DATABASE", "DROP TABLESPACE"])
            || self.starts(&["REINDEX SCHEMA", "REINDEX DATABASE", "REINDEX SYSTEM"])
            || self.starts(&["CREATE", "DROP", "REINDEX", "ALTER TABLE"])
                && self.has("CONCURRENTLY")
            || self.starts(&["ALTER DATABASE"]) && self.has("SET TABLESPACE")
            || matches!(&*self.words, "CLUSTER " | "CLUSTER VERBOSE ")
    }

    /// Whether it needs psql, to feed it data or to interpret it.
    pub(super) fn needs_psql(&self) -> bool {
        self.text.starts_with('\\')
            || self.starts(&["COPY"]) && (self.has("FROM STDIN") || self.has("TO STDOUT"))
    }
}

/// Statements that are sent together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatementGroup {
    /// Their positions in the script.
    pub statements: Range<usize>,
    /// Whether the runner puts a transaction around them.
    pub in_transaction: bool,
}

/// A job's SQL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SqlScript<'a> {
    /// What to run, in order.
    pub statements: Vec<Statement<'a>>,
    /// What opens a transaction: the job's own `BEGIN`, if one encloses it.
    pub begin: &'a str,
}

impl<'a> SqlScript<'a> {
    /// Reads any text. What is not SQL is left for the server to refuse.
    pub fn new(sql: &'a str) -> Self {
        let (mut statements, mut begin) = (split(sql), "BEGIN");
        let controls = |it: &Statement| it.opens_transaction() || it.closes_transaction();
        let commits = |it: &Statement| it.starts(&["COMMIT", "END"]) && !it.has("PREPARED");
        let from = usize::from(statements.first().is_some_and(Statement::opens_transaction));
        let to = statements.len() - usize::from(statements.last().is_some_and(commits));
        if statements[from..to].iter().any(controls) {
            // It manages its own transactions. One that it leaves open is committed like any job's.
            let last = statements.iter().rfind(|it| controls(it));
            if last.is_some_and(|it| it.opens_transaction() || it.has("AND CHAIN")) {
                statements.extend(split("COMMIT"));
            }
            statements.iter_mut().for_each(|it| it.alone = true);
        } else {
            statements.truncate(to);
            begin = statements.drain(..from).next().map_or(begin, |it| it.text);
            statements.iter_mut().for_each(|it| it.alone = it.refuses_transaction());
        }
        Self { statements, begin }
    }

    /// Whether all of it is one transaction.
    pub(super) fn is_atomic(&self) -> bool {
        self.statements.iter().all(|it| !it.alone)
    }

    /// The part that starts at a statement, if there is one there.
    pub fn part(&self, start: usize) -> Option<StatementGroup> {
        let in_transaction = !self.statements.get(start)?.alone;
        let together = self.statements[start..].iter().take_while(|it| !it.alone).count();
        Some(StatementGroup { statements: start..start + together.max(1), in_transaction })
    }

    /// Every part, in order.
    pub fn parts(&self) -> impl Iterator<Item = StatementGroup> {
        std::iter::successors(self.part(0), |part| self.part(part.statements.end))
    }

    /// Takes a statement out of its transaction, after the server refused it there.
    pub(super) fn isolate(&mut self, statement: usize) {
        self.statements[statement].alone = true;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum SqlToken {
    /// White space or a comment.
    Gap,
    Word,
    Other,
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii()
}

/// The kind and the length of the token at the start of some text, which is not empty.
fn token(text: &str) -> (SqlToken, usize) {
    let until = |from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    let word = |from: usize, part: fn(char) -> bool| {
        text[from..].find(|letter| !part(letter)).map_or(text.len(), |at| from + at)
    };
    match text.as_bytes() {
        [b'-', b'-', ..] => (SqlToken::Gap, word(2, |letter| !matches!(letter, '\n' | '\r'))),
        [b'/', b'*', ..] => comment(text.as_bytes()),
        [b'e' | b'E', b'\'', ..] => (SqlToken::Other, escaped_string(text.as_bytes())),
        [b'\'' | b'"', ..] => (SqlToken::Other, until(1, &text[..1])),
        [b'$', next, ..] if !next.is_ascii_digit() => match word(1, is_in_word) {
            end if text[end..].starts_with('$') => (SqlToken::Other, until(end + 1, &text[..=end])),
            _ => (SqlToken::Other, 1),
        },
        [first, ..] if first.is_ascii_whitespace() => (SqlToken::Gap, 1),
        _ if text.starts_with(is_in_word) => {
            (SqlToken::Word, word(0, |it| is_in_word(it) || it == '$'))
        }
        _ => (SqlToken::Other, 1),
    }
}

/// Comments nest. One that never ends is no gap, so that the server gets to refuse it.
fn comment(text: &[u8]) -> (SqlToken, usize) {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text[at..] {
            [] => return (SqlToken::Other, at),
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    (SqlToken::Gap, at)
}

fn escaped_string(text: &[u8]) -> usize {
    let mut at = 2;
    loop {
        at += match text[at..] {
            [] => return at,
            [b'\\', _, ..] | [b'\'', b'\'', ..] => 2,
            [b'\'', ..] => return at + 1,
            _ => 1,
        };
    }
}

/// A statement while it is being read.
#[derive(Default)]
struct Draft {
    span: Range<usize>,
    line: usize,
    words: String,
    brackets: usize,
    /// How many `END`s are due in the body of a function that has `BEGIN ATOMIC`.
    blocks: usize,
}

impl Draft {
    fn push(&mut self, kind: SqlToken, text: &str) {
        match (kind, text) {
            (_, "(") => self.brackets += 1,
            (_, ")") => self.brackets = self.brackets.saturating_sub(1),
            (SqlToken::Word, word) if self.brackets == 0 => {
                let word = word.to_ascii_uppercase();
                match &*word {
                    "ATOMIC" if self.words.ends_with(" BEGIN ") => self.blocks += 1,
                    "CASE" if self.blocks > 0 => self.blocks += 1,
                    "END" => self.blocks = self.blocks.saturating_sub(1),
                    _ => {}
                }
                self.words.extend([&word, " "]);
            }
            // A quoted name counts as a word, or `CLUSTER "t"` would pass for a bare `CLUSTER`.
            _ if text.starts_with('"') && self.brackets == 0 => self.words.push_str("_ "),
            _ => {}
        }
    }
}

fn split(sql: &str) -> Vec<Statement<'_>> {
    let sql = sql.trim_start_matches('\u{feff}');
    let (mut drafts, mut open) = (Vec::new(), None::<Draft>);
    let (mut at, mut line) = (0, 1);
    while at < sql.len() {
        let (kind, length) = token(&sql[at..]);
        let text = &sql[at..at + length];
        if text == ";" && open.as_ref().is_none_or(|it| it.brackets + it.blocks == 0) {
            drafts.extend(open.take());
        } else if kind != SqlToken::Gap {
            let draft =
                open.get_or_insert_with(|| Draft { span: at..at, line, ..Draft::default() });
            draft.push(kind, text);
            draft.span.end = at + length;
        }
        line += text.matches('\n').count();
        at += length;
    }
    let finish =
        |Draft { span, line, words, .. }| Statement { text: &sql[span], line, words, alone: false };
    drafts.into_iter().chain(open).map(finish).collect()
}

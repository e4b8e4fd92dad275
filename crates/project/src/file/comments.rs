//! Keeps the comments of a hand-written project file when it is saved anew.
//!
//! A comment belongs to the item whose `id` is on its line or the next, and is written above that
//! item. All other comments go at the top.

use std::collections::{HashMap, HashSet};

/// `new`, with the comments of `old`.
pub fn carry_over(old: &str, new: &str) -> String {
    let (code, comments) = split(old);
    // A project file ends in a bracket. Anything else is another product's file, and has no comments.
    if !code.trim_end().ends_with(')') {
        return new.to_owned();
    }
    let lines: Vec<&str> = code.lines().collect();
    let mut by_id: HashMap<&str, Vec<&str>> = HashMap::new();
    // The line of code that a comment on each line is about.
    let mut subjects = vec![""; lines.len() + 1];
    for (number, line) in lines.iter().enumerate().rev() {
        subjects[number] = if line.trim().is_empty() { subjects[number + 1] } else { line };
    }
    let present: HashSet<&str> = new.lines().filter_map(id).collect();
    for (line, comment) in comments {
        let owner = subjects.get(line).and_then(|line| id(line)).filter(|id| present.contains(id));
        by_id.entry(owner.unwrap_or_default()).or_default().push(comment);
    }
    let mut merged = String::with_capacity(new.len());
    for (number, line) in new.lines().enumerate() {
        let indent = &line[..line.len() - line.trim_start().len()];
        let owner = if number == 0 { Some("") } else { id(line) };
        for comment in owner.and_then(|id| by_id.remove(id)).unwrap_or_default() {
            merged.extend([indent, comment, "\n"]);
        }
        merged.extend([line, "\n"]);
    }
    merged
}

fn id(line: &str) -> Option<&str> {
    line.split_once("id:")?.1.trim_start().strip_prefix('"')?.split('"').next()
}

/// The text without its comments but with all its line breaks, and the comments with their lines.
fn split(mut text: &str) -> (String, Vec<(usize, &str)>) {
    let (mut code, mut comments, mut line) = (String::new(), Vec::new(), 0);
    while let Some(first) = text.chars().next() {
        let comment = comment_length(text);
        let unended = text.starts_with("/*").then_some(text.len());
        let length = comment.or(unended).or_else(|| string_length(text));
        let length = length.unwrap_or(first.len_utf8());
        let (piece, rest) = text.split_at(length);
        let breaks = piece.matches('\n').count();
        if comment.is_some() {
            comments.push((line, piece.trim_end()));
            code.extend(std::iter::repeat_n('\n', breaks));
        } else {
            code += piece;
        }
        (line, text) = (line + breaks, rest);
    }
    (code, comments)
}

/// Block comments nest. One that never ends is no comment, since copying it would swallow the file.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (1, text.starts_with("/*").then_some(2)?);
    while depth > 0 {
        let (change, step) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        (depth, at) = (depth + change, at + step);
    }
    Some(at)
}

fn string_length(text: &str) -> Option<usize> {
    if let Some(raw) = text.strip_prefix('r') {
        let hashes = &raw[..raw.len() - raw.trim_start_matches('#').len()];
        let inside = raw[hashes.len()..].strip_prefix('"')?;
        return Some(inside.find(&format!("\"{hashes}"))? + 2 * hashes.len() + 3);
    }
    let (inside, mut at) = (text.strip_prefix('"')?.as_bytes(), 0);
    while *inside.get(at)? != b'"' {
        at += if inside[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_follow_their_items_and_none_is_lost() {
        let old = "// Top\n(\n  // About a\n  (id: \"a\", name: \"\\\"http://x\"),\n  (id: \"b\"), /* About /* b */ */\n  (id: \"c\"), // Gone\n)";
        let merged = carry_over(old, "(\n    (id: \"b\"),\n    (id: \"a\"),\n)\n");
        assert_eq!(
            merged,
            "// Top\n// Gone\n(\n    /* About /* b */ */\n    (id: \"b\"),\n    // About a\n    (id: \"a\"),\n)\n"
        );
        assert_eq!(carry_over(&merged, "(\n    (id: \"b\"),\n    (id: \"a\"),\n)\n"), merged);
    }

    #[test]
    fn raw_strings_and_other_files_hold_no_comments() {
        let old = "(\n  (id: \"a\", run: r#\"get \"http://x\" \\\"#), // Mine\n)";
        assert_eq!(carry_over(old, "(\n(id: \"a\"),\n)\n"), "(\n// Mine\n(id: \"a\"),\n)\n");
        assert_eq!(carry_over("<a>See http://x\n</a>", "()\n"), "()\n");
    }
}

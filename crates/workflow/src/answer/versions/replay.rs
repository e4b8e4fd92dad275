//! The reads of a replayed script, as a table.

use slackline_view::chart::{Cell, Table};

use crate::versions::script::ScriptRead;

/// Lists the version that each read got, and why.
pub fn reads_table(reads: &[ScriptRead]) -> Table {
    let row = |&ScriptRead { who, definition, version, latest, held_by }: &ScriptRead| {
        let why = match held_by {
            _ if version == latest => "the latest".to_owned(),
            Some(held) => format!("not {latest}: it had read \"{held}\", which became different"),
            None => format!("not {latest}: it keeps the versions that it started with"),
        };
        [who.to_owned(), definition.to_owned(), version.to_string(), why].map(Cell::Text)
    };
    Table::new("Reads", ["Case", "Definition", "Version", "Why"], reads.iter().map(row))
}

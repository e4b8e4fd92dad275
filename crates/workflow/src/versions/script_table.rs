//! A rollout script: a table of the steps of cases and changes.

use std::{collections::HashMap, path::Path};

use slackline_base::{
    conditions::Word,
    files::{
        Fault, FileError,
        table::{Row, TableReader},
    },
};

use crate::versions::{
    protocol::{Definition, Relation},
    script::{Act, ReplayScript, ScriptStep},
};

const COLUMNS: [&str; 4] = ["step", "who", "definition", "change"];
const MAX_STEPS: usize = 5_000_000;

/// Names that differ only in letter case are one name, spelled as it first was.
#[derive(Default)]
struct ScriptReader {
    script: ReplayScript,
    people: HashMap<Word, String>,
    definitions: HashMap<Word, Definition>,
}

/// Reads a script.
pub fn read(path: &Path) -> Result<ReplayScript, FileError> {
    let table = TableReader::open(path, |headings| headings.count(&COLUMNS));
    table.and_then(steps).map_err(|fault| fault.in_file(path))
}

fn steps(mut table: TableReader) -> Result<ReplayScript, Fault> {
    let [step, who, definition] = [0, 1, 2].map(|it| table.headings().require(COLUMNS[it]));
    let (columns, change) = ([step?, who?, definition?], table.headings().find(COLUMNS[3]));
    let mut reader = ScriptReader::default();
    while let Some(row) = table.next_row()? {
        if reader.script.steps.len() == MAX_STEPS {
            return Err(Fault::new("is over the limit of 5,000,000 steps. Split it"));
        }
        let step = reader.step(row, columns, change)?;
        reader.script.steps.push(step);
    }
    Ok(reader.script)
}

impl ScriptReader {
    fn step(
        &mut self,
        row: Row,
        [step, who, named]: [usize; 3],
        change: Option<usize>,
    ) -> Result<ScriptStep, Fault> {
        let plain = |column| row.cell(column).to_lowercase().replace(['-', '_', ' '], "");
        let mut definition = || match row.cell(named) {
            "" => Err(row.fault(named, "a read or write needs a definition. Name one")),
            name => Ok(*(self.definitions.entry(name.into()))
                .or_insert_with(|| self.script.definitions.insert_full(name.to_owned()).0)),
        };
        let relation = || match &*plain(change) {
            "equivalent" => Ok(Relation::Equivalent),
            "different" => Ok(Relation::Different),
            _ => {
                let typed = row.cell(change);
                let fault = format!(
                    "a write's change is equivalent or different, not \"{typed:.40}\". Write one of those"
                );
                Err(row.fault(change.unwrap_or(step), fault))
            }
        };
        let act = match &*plain(Some(step)) {
            "start" => Act::Start,
            "startprotected" => Act::StartProtected,
            "read" => Act::Read(definition()?),
            "write" => Act::Write(definition()?, relation()?),
            "commit" => Act::Commit,
            "abort" => Act::Abort,
            _ => {
                let known = "start, start-protected, read, write, commit or abort";
                return Err(row.fault(
                    step,
                    format_args!("\"{:.40}\" is no step. Write {known}", row.cell(step)),
                ));
            }
        };
        let who = match row.cell(who) {
            "" => return Err(row.fault(who, "every step is that of a case or a change. Name it")),
            name => self.people.entry(name.into()).or_insert_with(|| name.to_owned()).clone(),
        };
        Ok(ScriptStep { line: row.number(), who, act })
    }
}

//! `replay`: which version each read of a typed script gets.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use slackline_base::files::Fault;
use slackline_workflow::{
    answer::versions::reads_table,
    versions::{
        protocol::Policy,
        script::{Replayed, ScriptRead},
        script_table,
    },
};

use super::printout::{Failure, Printout, tell};

/// The most remarks that are printed.
const MAX_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct ReplayCommand {
    /// A table with the columns step, who, definition and change
    #[arg(value_name = "SCRIPT.csv")]
    script: PathBuf,
    /// How cases choose among versions
    #[arg(long, default_value = "semantic", ignore_case = true, value_parser = policy())]
    protocol: Policy,
}

/// Reads the name of a policy, and lists the names in the help.
pub fn policy() -> impl TypedValueParser<Value = Policy> {
    PossibleValuesParser::new(Policy::ALL.map(Policy::name)).try_map(|name| {
        let named = Policy::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
        named.ok_or("there is no such policy")
    })
}

impl ReplayCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let script = script_table::read(&self.script)?;
        let Replayed { reads, remarks } =
            (script.replay(self.protocol)).map_err(|(row, fault)| {
                Fault::at(format_args!("row {row}"), fault).in_file(&self.script)
            })?;
        let remarks: Vec<String> =
            remarks.iter().map(|(row, it)| format!("Row {row}: {it}.")).collect();
        remarks.iter().take(MAX_LISTED).for_each(|remark| tell("note", remark));
        let object = |ScriptRead { who, definition, version, latest, held_by }: &ScriptRead| {
            json!({
                "who": who,
                "definition": definition,
                "version": version,
                "latest": latest,
                "held_by": held_by,
            })
        };
        let listed: Value = reads.iter().map(object).collect();
        let mut printout = Printout::new(
            json!({ "protocol": self.protocol.name(), "reads": listed, "notes": remarks }),
        );
        printout.figures(&reads_table(&reads));
        if reads.is_empty() {
            printout.line("The script has no reads.");
        }
        Ok(printout)
    }
}

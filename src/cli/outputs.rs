//! The files that commands write: their names are checked before any work is done.
//!
//! What an existing file holds is checked as it is replaced, in `formats::write`.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use slackline_base::files::has_ending;
use slackline_view::{export::endings, findings::Findings, report::Report};

use super::printout::Failure;
use crate::formats;

const PROJECT: &[&str] = &["ron"];
const PICTURE: &[&str] = &["svg", "png", "pdf"];
const FINDINGS: &[&str] = &["html", "htm", "csv", "svg", "png", "pdf"];

/// Each command's arguments that name a file to write, with the endings that it may have.
const OUTPUTS: [(&str, &str, &[&str]); 14] = [
    ("convert", "out", &["ron", "bpmn", "json", "pnml", "py", "svg", "png", "pdf"]),
    ("simulate", "log", &["csv", "xes"]),
    ("size", "output", &["ron", "html", "htm", "csv", "svg", "png", "pdf"]),
    ("sweep", "output", FINDINGS),
    ("compare", "output", FINDINGS),
    ("experiment", "output", FINDINGS),
    ("report", "output", &["html", "htm"]),
    ("calibrate", "out", PROJECT),
    ("calibrate", "plot", PICTURE),
    ("schedule", "gantt", PICTURE),
    ("doubts", "output", PROJECT),
    ("run", "write_back", PROJECT),
    ("load", "out", PROJECT),
    ("monitor", "out", PROJECT),
];

/// The paths that were given for an argument. None if it is not about files.
fn paths<'a>(arguments: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
    arguments.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten()
}

/// Refuses an output with a wrong ending, or one that is also an input. Only a project may be
/// saved over itself.
pub fn check(command: &str, arguments: &ArgMatches) -> Result<(), Failure> {
    for &(_, id, endings) in OUTPUTS.iter().filter(|output| output.0 == command) {
        let Some(output) = paths(arguments, id).next() else { continue };
        let refuse = |fault: &str| Err(Failure::input(format!("{}: {fault}", output.display())));
        if !has_ending(output, endings) {
            let endings = endings.join(", .");
            return refuse(&format!(
                "has no ending that says what to write. Choose a name that ends in .{endings}."
            ));
        }
        let Ok(place) = output.canonicalize() else { continue };
        let others = arguments.ids().filter(|other| other.as_str() != id);
        let mut inputs = others.flat_map(|other| paths(arguments, other.as_str()));
        if !inputs.any(|input| input.canonicalize().is_ok_and(|input| input == place)) {
            continue;
        }
        if !has_ending(output, PROJECT) {
            return refuse("is also an input, which would be lost. Choose another name.");
        }
        // `size` saves into the scenario. The others save the model as the scenario has it.
        if command != "size" && matches!(arguments.try_get_one::<String>("scenario"), Ok(Some(_))) {
            return refuse(
                "the scenario would replace the model that it varies. Choose another name, or \
                 leave out --scenario.",
            );
        }
    }
    Ok(())
}

/// Writes all the findings as HTML, or else the first exhibit that the file's ending can hold.
pub fn write_findings(
    path: &Path,
    title: &str,
    heading: &'static str,
    findings: Findings,
) -> Result<(), Failure> {
    if has_ending(path, &["html", "htm"]) {
        return Ok(formats::write_report(path, &Report::of(title, heading, findings))?);
    }
    if let Some(exhibit) = findings.exhibits.iter().find(|it| has_ending(path, endings(it))) {
        return Ok(formats::write_exhibit(path, exhibit)?);
    }
    let mut usable: Vec<&str> = findings.exhibits.iter().flat_map(endings).copied().collect();
    usable.push("html");
    usable.sort_unstable();
    usable.dedup();
    let (path, usable) = (path.display(), usable.join(", ."));
    Err(Failure::input(format!(
        "{path}: these findings can be written as .{usable}. Use one of those."
    )))
}

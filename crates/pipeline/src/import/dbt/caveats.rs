//! What a run of dbt cannot tell of its project, as doubts and as notes.

use slackline_base::{
    files::json::Json,
    units::{count, first_names},
    verdict::{Cause, Doubt},
};

use super::{DbtKind, DbtNode, run::DbtRun};
use crate::Pipeline;

/// How many nodes a doubt names.
const NAMED: usize = 20;
const RUN_AGAIN: &str =
    "Open the results of a whole run, or mark this as checked if it is the run that you ask about.";

/// The doubts that stay when every job has a duration.
pub fn doubts(manifest: &Json, nodes: &[DbtNode], run: &DbtRun) -> Vec<Doubt> {
    let mut reasons: Vec<String> = Vec::new();
    if run.has_argument("sample") {
        reasons.push("The times come from dbt's --sample, which reads a part of the rows.".into());
    }
    if run.has_argument("full_refresh") && nodes.iter().any(|node| node.is_incremental) {
        reasons.push(
            "The times come from dbt's --full-refresh, which rebuilds incremental models.".into(),
        );
    }
    let unselected = nodes.iter().filter(|node| node.kind == DbtKind::Unselected);
    let unselected: Vec<&str> = unselected.map(|node| node.name.as_str()).collect();
    if !unselected.is_empty() {
        let names = first_names(&unselected, NAMED);
        reasons.push(format!(
            "The run was limited by --select or --exclude, and has no time for {names}."
        ));
    }
    let is_known = |id: &str| {
        let mut sections = manifest.value.as_object().into_iter().flat_map(|it| it.values());
        sections.any(|section| section.get(id).is_some())
    };
    let timed = run.results.iter().filter(|(_, result)| result.time.is_some());
    let mut unknown: Vec<&str> = timed.map(|(id, _)| id.as_str()).collect();
    unknown.retain(|id| !is_known(id));
    unknown.sort_unstable();
    if !unknown.is_empty() {
        let names = first_names(&unknown, NAMED);
        reasons.push(format!("The results belong to another manifest: this one lacks {names}."));
    }
    reasons.into_iter().map(|it| Doubt::new(Cause::PartialEvidence, it, RUN_AGAIN)).collect()
}

/// What was left out, and why jobs have no duration.
pub fn notes(manifest: &Json, run: Option<&DbtRun>, pipeline: &Pipeline) -> Vec<String> {
    let mut notes = vec!["The SQL was left out: only dbt can run its models.".to_owned()];
    let untimed = pipeline.jobs.iter().filter(|job| job.duration.is_none()).count();
    if untimed > 0 {
        notes.push(format!(
            "{}, so there is no duration for {}. Run dbt build, and open the file again.",
            why_untimed(run),
            count(untimed, "job")
        ));
    }
    let Some(run) = run else { return notes };
    if run.invocation != manifest.value["metadata"]["invocation_id"] {
        notes.push("The manifest and the results come from different invocations of dbt.".into());
    }
    let hooks = run.results.keys().filter(|id| id.starts_with("operation.")).count();
    if hooks > 0 {
        notes.push(format!("Left out {}.", count(hooks, "hook")));
    }
    notes
}

fn why_untimed(run: Option<&DbtRun>) -> String {
    let Some(run) = run else { return "There is no run_results.json beside the manifest".into() };
    let command = &run.command;
    if run.has_argument("empty") {
        "run_results.json comes from a run with --empty, which reads no rows".into()
    } else if !run.is_real() {
        format!("run_results.json comes from \"{command}\" and holds compile times, not run times")
    } else if run.is_retry() {
        "run_results.json comes from \"retry\", which runs only what had failed".into()
    } else if command != "run" && command != "build" {
        format!("run_results.json comes from \"{command}\", which runs no models")
    } else {
        "Some nodes failed, were skipped or are not in run_results.json".into()
    }
}

//! Pipelines from other products, and from job tables.

mod dbt;
mod extra_columns;
mod jobs;
mod psplib;
mod recorded;
mod wfformat;

use std::{fs::File, path::Path};

pub use jobs::{Capacity, parse_tokens};
use slackline_base::{
    files::{
        Counts, Fault, FileError, has_ending,
        input::Input,
        json::{self, Json},
        table,
    },
    items::Items,
    units::Seconds,
};

use crate::{Pipeline, PipelinePlan, diagram::place_missing, edit::in_range};

/// A pipeline, with notes on what was left out of its file.
pub type Imported = (Pipeline, Vec<String>);

/// Reads a file, if it is a pipeline.
pub fn read(input: &Input) -> Option<Result<Imported, FileError>> {
    let imported = if is_table(input) {
        input.blame(jobs::read(&input.bytes, None))
    } else {
        let text = input.text().ok()?;
        if psplib::recognises(&text) {
            input.blame(psplib::read(&text))
        } else if text.trim_start().starts_with('{') {
            read_json(input, &text).transpose()?
        } else {
            return None;
        }
    };
    Some(imported.and_then(|imported| finish(input, imported)))
}

fn read_json(input: &Input, text: &str) -> Result<Option<Imported>, FileError> {
    let value = input.blame(json::parse(text))?;
    let root = Json::root(&value);
    if wfformat::recognises(&root) {
        return input.blame(wfformat::read(&root)).map(Some);
    }
    dbt::read(input.path, &root)
}

/// Reads a job table in which the columns with a capacity, and no others, are resources.
/// There is nothing to return for any other kind of file.
pub fn read_table(path: &Path, capacities: &[Capacity]) -> Option<Result<Imported, FileError>> {
    let input = Input::read(path).ok().filter(is_table)?;
    let imported = input.blame(jobs::read(&input.bytes, Some(capacities)));
    Some(imported.and_then(|imported| finish(&input, imported)))
}

/// Whether a file is a table with the headings of jobs, and so not an event log.
pub fn is_job_table(path: &Path) -> bool {
    File::open(path).is_ok_and(jobs::recognises)
}

fn is_table(input: &Input) -> bool {
    let named = has_ending(input.path, &table::ENDINGS);
    let is_other = |text: &str| text.starts_with(['(', '{', '/']) || psplib::recognises(text);
    table::is_workbook(&input.bytes)
        || !input.text().is_ok_and(|text| is_other(text.trim_start()))
            && (named || input.path.extension().is_none() && jobs::recognises(&*input.bytes))
}

fn finish(input: &Input, (mut pipeline, notes): Imported) -> Result<Imported, FileError> {
    if pipeline.name.is_empty() {
        pipeline.name = input.name().into_owned();
    }
    pipeline.id = Items::<Pipeline>::default().unused_id();
    input.blame(in_range(&pipeline).map_err(Fault::new))?;
    place_missing(&mut pipeline);
    Ok((pipeline, notes))
}

/// A number of seconds that a job can take.
fn duration(json: &Json) -> Result<Seconds, Fault> {
    match Seconds(json.number()?) {
        time if time.is_in_range() => Ok(time),
        _ => Err(json.fault("this time is below zero or over 3,000 years. Mend it")),
    }
}

/// The members of a list that may be missing.
fn listed<'a>(json: &Json<'a>, key: &str) -> Result<Vec<Json<'a>>, Fault> {
    json.optional(key).map_or(Ok(Vec::new()), |list| list.list())
}

/// What `info` says of a project's pipelines. A figure is null if a missing duration or an error
/// leaves it undefined.
pub fn counts_of(pipelines: &Items<Pipeline>) -> Counts {
    if pipelines.is_empty() {
        return Counts::new();
    }
    let jobs = || pipelines.iter().flat_map(|pipeline| pipeline.jobs.iter());
    let plans = |gated: bool| -> Option<Vec<PipelinePlan>> {
        pipelines.iter().map(|pipeline| structure(pipeline, gated)).collect()
    };
    let is_timed = jobs().all(|job| job.duration.is_some());
    let longest =
        |plans: &Vec<PipelinePlan>| plans.iter().map(|it| it.critical_path().0).fold(0.0, f64::max);
    let plain = plans(false);
    let timed = plain.as_ref().filter(|_| is_timed);
    let work = timed.map(|plans| plans.iter().fold(0.0, |sum, it| sum + it.total_work().0));
    let dependencies =
        plain.as_ref().map(|it| it.iter().map(PipelinePlan::dependencies).sum::<usize>());
    let mut counts = vec![
        ("jobs", jobs().count().into()),
        ("dependencies", dependencies.into()),
        ("total_work_s", work.into()),
        ("critical_path_s", timed.map(longest).into()),
    ];
    if jobs().any(|job| !job.gates.is_empty()) {
        let gated = plans(true).filter(|_| is_timed);
        counts.push(("gated_critical_path_s", gated.as_ref().map(longest).into()));
    }
    counts
}

/// The plan of a pipeline without its demands, and perhaps without its gates.
fn structure(pipeline: &Pipeline, gated: bool) -> Option<PipelinePlan> {
    let mut bare = pipeline.clone();
    for job in bare.jobs.iter_mut() {
        job.needs.clear();
        job.gates.retain(|_| gated);
    }
    bare.check().plan
}

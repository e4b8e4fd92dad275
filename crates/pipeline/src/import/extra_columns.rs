//! The columns of a job table that have no known heading: what each means, by its cells.

use std::collections::HashMap;

use slackline_base::{
    files::Fault,
    items::{Id, folded},
    units::{Seconds, parse_number},
    verdict::{Cause, Doubt},
};

use crate::Pipeline;

/// What people call a column of the jobs that a job waits for.
const EARLIER: [&str; 12] = [
    "upstream",
    "depends",
    "dependson",
    "dependenc",
    "deps",
    "predecessor",
    "prerequisite",
    "parents",
    "needs",
    "requires",
    "waitsfor",
    "runsafter",
];
/// What people call a column of the jobs that wait for a job.
const LATER: [&str; 5] = ["downstream", "successor", "dependents", "before", "runsbefore"];
/// Headings of columns that would change a schedule, whatever their cells hold.
const TIMING: [&str; 7] =
    ["notbefore", "earliest", "pool", "resource", "stdev", "stddev", "standarddeviation"];

/// What people call a column of what jobs compete for.
const SCARCE: [&str; 9] =
    ["cpu", "core", "gpu", "mem", "ram", "worker", "thread", "slot", "connection"];

/// The jobs of a table by name, in any letter case.
pub struct JobNames(HashMap<String, Vec<Id>>);

impl JobNames {
    pub fn of(pipeline: &Pipeline) -> Self {
        let mut names: HashMap<String, Vec<Id>> = HashMap::new();
        for job in pipeline.jobs.iter() {
            names.entry(folded(job.id.as_str())).or_default().push(job.id.clone());
        }
        Self(names)
    }

    /// The job with exactly this name, or else the only one that has it in another letter case.
    fn find(&self, name: &str) -> Option<&Id> {
        match &self.0.get(&folded(name))?[..] {
            [only] => Some(only),
            several => several.iter().find(|id| id.as_str() == name),
        }
    }

    /// The job that a cell names, or a fault at that cell.
    pub fn require(&self, name: &str, row: usize, heading: &str) -> Result<Id, Fault> {
        self.find(name).cloned().ok_or_else(|| {
            Fault::at(
                format_args!("row {row}, column \"{heading}\""),
                format_args!("there is no job \"{name}\". Mend the name, and put | between names"),
            )
        })
    }
}

/// The names in a cell that has bars between them.
pub fn names_in(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('|').map(str::trim).filter(|name| !name.is_empty())
}

/// A column with no known heading.
pub struct ExtraColumn {
    pub heading: String,
    /// Its cells that are not empty.
    pub cells: Vec<ExtraCell>,
}

pub struct ExtraCell {
    pub job: Id,
    pub row: usize,
    pub text: String,
}

impl ExtraCell {
    fn names_another_job(&self, jobs: &JobNames) -> bool {
        let mut names = names_in(&self.text).chain(self.text.split([',', ';']).map(str::trim));
        names.any(|name| jobs.find(name).is_some_and(|id| *id != self.job))
    }

    /// A bare number may be anything, so only a time of day or a time with its unit counts.
    fn is_time(&self) -> bool {
        let is_duration = parse_number(&self.text).is_err() && self.text.parse::<Seconds>().is_ok();
        let hours_and_minutes = self.text.split_once(':');
        is_duration
            || hours_and_minutes.is_some_and(|(hours, minutes)| {
                hours.parse::<u8>().is_ok() && minutes.parse::<u8>().is_ok()
            })
    }
}

impl ExtraColumn {
    /// Whether its heading begins with one of these, in which only letters and digits count.
    fn is_headed(&self, beginnings: &[&str]) -> bool {
        let heading = self.heading.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        beginnings.iter().any(|beginning| heading.starts_with(beginning))
    }

    /// Adds its dependencies to the pipeline, if it holds any and its heading says which way they run.
    pub fn add_dependencies(
        &self,
        pipeline: &mut Pipeline,
        jobs: &JobNames,
    ) -> Result<bool, Fault> {
        let names_earlier_jobs = self.is_headed(&EARLIER);
        let has_direction = names_earlier_jobs || self.is_headed(&LATER);
        if !has_direction || !self.cells.iter().any(|cell| cell.names_another_job(jobs)) {
            return Ok(false);
        }
        for cell in &self.cells {
            for name in names_in(&cell.text) {
                let (own, named) = (cell.job.clone(), jobs.require(name, cell.row, &self.heading)?);
                let (earlier, later) = if names_earlier_jobs { (named, own) } else { (own, named) };
                if let Some(job) = pipeline.jobs.get_mut(&later) {
                    job.after.push(earlier);
                }
            }
        }
        Ok(true)
    }

    /// The doubt that comes of giving it no capacity, if it seems to hold what jobs compete for.
    pub fn doubt_without_capacity(&self) -> Option<Doubt> {
        let reason = format!("Nothing limits \"{}\", so all ready jobs run at once.", self.heading);
        (self.is_headed(&SCARCE) && !self.cells.is_empty())
            .then(|| Doubt::new(Cause::PartialEvidence, reason, "Set its capacity."))
    }

    /// The doubt that comes of not using it, if it seems to bear on the schedule.
    pub fn doubt(&self, jobs: &JobNames) -> Option<Doubt> {
        let most = |test: &dyn Fn(&ExtraCell) -> bool| {
            2 * self.cells.iter().filter(|cell| test(cell)).count() > self.cells.len()
        };
        let heading = &self.heading;
        let (reason, remedy) = if self.cells.is_empty() {
            return None;
        } else if most(&|cell| cell.names_another_job(jobs)) {
            (
                format!("The column \"{heading}\" names jobs, but is not read as dependencies."),
                "Head it \"after\" if a job waits for them, or \"before\" if they wait for it. Otherwise remove it.",
            )
        } else if self.is_headed(&TIMING) || most(&ExtraCell::is_time) {
            (
                format!("The column \"{heading}\" may change when jobs run, but was left out."),
                "Give it a heading that is read, such as \"sd\" or \"timeout\". Make a wait a job of its own, and a pool a column of numbers. Otherwise remove it.",
            )
        } else {
            return None;
        };
        Some(Doubt::new(Cause::LeftOut, reason, remedy))
    }
}

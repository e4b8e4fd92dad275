//! What a run would do and where, for its user to agree to. Making it only reads the journal.

use slackline_base::{
    items::Id,
    units::{Seconds, count},
};
use slackline_pipeline::{Job, Resource, Task};

use super::{
    Run, RunError, Script,
    attempt::text_of,
    is_command,
    recovery::{Fate, Past},
    settings, shell,
};

/// What a run would do.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    /// Where and within what, as labels with their values.
    pub facts: Vec<(&'static str, String)>,
    /// Every job, in the order of the schedule.
    pub steps: Vec<Step>,
    /// What to think about first.
    pub warnings: Vec<String>,
    /// Whether the last run left jobs undone.
    pub can_resume: bool,
}

/// What a run begins with for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outset {
    /// It runs.
    Runs,
    /// The run that is resumed has done it.
    Done,
    /// That run lost sight of it. It runs only if it turns out not to have succeeded.
    InDoubt,
}

/// What a run would do for one job.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The job's id.
    pub job: Id,
    /// Its name.
    pub name: String,
    /// When the schedule starts it.
    pub start: Seconds,
    /// Whether it runs.
    pub outset: Outset,
    /// How it runs, and with what tokens and limits.
    pub terms: String,
    /// Its settings and SQL, or its command.
    pub text: String,
}

impl Run {
    /// What [`execute`](Self::execute) would do.
    pub fn preview(&self) -> Result<Preview, RunError> {
        let (journal, jobs) = (&self.setup.journal, &self.pipeline.jobs);
        let past = match journal.runs().last().map(|&number| Past::read(journal, number)) {
            Some(past) if self.setup.resume => past?,
            past => past.and_then(Result::ok).unwrap_or_default(),
        };
        if let Some(place) = self.place().filter(|_| self.setup.resume) {
            past.check_database(&place, None)?;
        }
        let step = |number: usize| {
            let job = &jobs[number];
            let outset =
                match past.jobs.get(&job.id).filter(|_| self.setup.resume).map(|it| &it.fate) {
                    Some(Fate::Done(_)) => Outset::Done,
                    Some(Fate::Open(_)) => Outset::InDoubt,
                    Some(Fate::Failed) | None => Outset::Runs,
                };
            let start = Seconds(self.timetable.spans[number].start);
            let (terms, text) = (self.terms(job, outset), self.text(job));
            Step { job: job.id.clone(), name: job.label(), start, outset, terms, text }
        };
        Ok(Preview {
            facts: self.facts(&past),
            steps: self.timetable.order(&self.plan).into_iter().map(step).collect(),
            warnings: self.warnings(&past),
            can_resume: past.is_unfinished(&self.pipeline),
        })
    }

    fn facts(&self, past: &Past) -> Vec<(&'static str, String)> {
        let Self { pipeline, setup, .. } = self;
        let database = self.address.as_ref().map(|it| format!("{it}, {}", it.security()));
        let commands = format!("{} in {}", shell::NAME, setup.folder.display());
        let capacity = |it: &Resource| format!("{} {}", it.label(), it.amount(it.capacity));
        let capacities: Vec<String> = pipeline.resources.iter().map(capacity).collect();
        let planned =
            format!("{} in {}", count(pipeline.jobs.len(), "job"), self.timetable.finish());
        let facts = [
            ("Database", database),
            ("Commands", Some(commands).filter(|_| pipeline.jobs.iter().any(is_command))),
            ("Capacities", Some(capacities.join(", ")).filter(|it| !it.is_empty())),
            ("Schedule", Some(planned)),
            ("Last run", (!past.jobs.is_empty()).then(|| past.summary())),
            ("Journal", Some(setup.journal.folder().display().to_string())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    fn terms(&self, job: &Job, outset: Outset) -> String {
        let how = match (&job.task, outset) {
            (_, Outset::Done) => return "done before".to_owned(),
            (Task::Nothing, _) => "nothing to run",
            (Task::Command(_), _) => "command",
            (Task::Sql(sql), _) if Script::new(sql).is_atomic() => "SQL in one transaction",
            (Task::Sql(_), _) => "SQL that cannot be one transaction",
        };
        let doubt =
            (outset == Outset::InDoubt).then(|| "runs only if known to have failed".to_owned());
        let needs = self.pipeline.resources.iter().filter_map(|resource| {
            Some(format!("{} {}", resource.label(), resource.amount(*job.needs.get(&resource.id)?)))
        });
        let retries = (job.retries > 0).then(|| count(job.retries, "retry"));
        let limit = job.timeout.map(|limit| format!("at most {limit}"));
        let terms =
            doubt.into_iter().chain([how.to_owned()]).chain(needs).chain(retries).chain(limit);
        terms.collect::<Vec<_>>().join(", ")
    }

    fn text(&self, job: &Job) -> String {
        match &job.task {
            Task::Nothing => String::new(),
            Task::Command(command) => command.clone(),
            Task::Sql(sql) => {
                let set = settings(&self.pipeline, job).into_iter().map(|it| format!("{it};\n"));
                set.collect::<String>() + sql.trim()
            }
        }
    }

    pub(super) fn warnings(&self, past: &Past) -> Vec<String> {
        let (jobs, resume) = (&self.pipeline.jobs, self.setup.resume);
        let mut warnings: Vec<_> = self.address.iter().flat_map(|it| it.warnings.clone()).collect();
        let idle = jobs.iter().filter(|job| job.task == Task::Nothing).count();
        if idle > 0 {
            warnings
                .push(format!("Nothing runs for {} without SQL or a command.", count(idle, "job")));
        }
        if !resume && past.is_unfinished(&self.pipeline) {
            warnings
                .push("The last run is unfinished. This one begins again, with every job.".into());
        } else if resume && past.jobs.is_empty() {
            warnings.push("There is no run to resume, so every job runs.".into());
        }
        if !resume {
            return warnings;
        }
        let changed = jobs.iter().filter(|job| {
            let record = past.jobs.get(&job.id);
            record.is_some_and(|it| matches!(it.fate, Fate::Done(_)) && it.text != text_of(job))
        });
        warnings.extend(changed.map(|job| {
            format!("\"{}\" has changed since it was done. It does not run again.", job.label())
        }));
        warnings
    }
}

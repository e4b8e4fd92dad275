//! What a run would do and where, for its user to agree to. Making it only reads the journal.

use slackline_base::{
    items::Id,
    units::{Seconds, count},
};
use slackline_pipeline::{Job, JobIndex, JobTask, Pipeline, Resource};

use super::{
    Run, RunError, SqlScript,
    journal::text_of,
    recovery::{JobFate, RecordedRun},
    settings::settings,
    shell,
};

/// What a run would do.
#[derive(Clone, Debug, PartialEq)]
pub struct RunPreview {
    /// Where and within what, as labels with their values.
    pub facts: Vec<(&'static str, String)>,
    /// Every job, in the order of the schedule.
    pub steps: Vec<JobPreview>,
    /// What to think about first.
    pub warnings: Vec<String>,
    /// Whether the last run left jobs undone.
    pub can_resume: bool,
}

/// How a job stands when a run begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartingState {
    /// It runs.
    Runs,
    /// The run that is resumed has done it.
    Done,
    /// That run lost sight of it. It runs only if it turns out not to have succeeded.
    InDoubt,
}

/// What a run would do for one job.
#[derive(Clone, Debug, PartialEq)]
pub struct JobPreview {
    /// The job's id.
    pub job: Id,
    /// Its name.
    pub name: String,
    /// When the schedule starts it.
    pub start: Seconds,
    /// Whether it runs.
    pub outset: StartingState,
    /// How it runs, and with what tokens and limits.
    pub terms: String,
    /// Its settings and SQL, or its command.
    pub text: String,
}

/// Says how many jobs have nothing to run, if any.
pub(super) fn note_on_idle_jobs(pipeline: &Pipeline) -> Option<String> {
    let idle = pipeline.jobs.iter().filter(|job| job.task == JobTask::Nothing).count();
    (idle > 0).then(|| format!("Nothing runs for {} without SQL or a command.", count(idle, "job")))
}

impl Run {
    /// What [`execute`](Self::execute) would do.
    pub fn preview(&self) -> Result<RunPreview, RunError> {
        let (journal, jobs) = (&self.setup.journal, &self.pipeline.jobs);
        let past = match journal.runs().last().map(|&number| RecordedRun::read(journal, number)) {
            Some(past) if self.setup.resume => past?,
            past => past.and_then(Result::ok).unwrap_or_default(),
        };
        if self.setup.resume
            && let Some(place) = self.place()
        {
            past.check_database(&place, None)?;
        }
        let step = |number: JobIndex| {
            let job = &jobs[number];
            let outset =
                match past.jobs.get(&job.id).filter(|_| self.setup.resume).map(|it| &it.fate) {
                    Some(JobFate::Done(_)) => StartingState::Done,
                    Some(JobFate::Open(_)) => StartingState::InDoubt,
                    Some(JobFate::Failed) | None => StartingState::Runs,
                };
            let start = Seconds(self.timetable.spans[number].start);
            let (terms, text) = (self.terms(job, outset), self.text(job));
            JobPreview { job: job.id.clone(), name: job.label(), start, outset, terms, text }
        };
        Ok(RunPreview {
            facts: self.facts(&past),
            steps: self.timetable.order(&self.plan).into_iter().map(step).collect(),
            warnings: self.warnings(&past),
            can_resume: past.is_unfinished(&self.pipeline),
        })
    }

    fn facts(&self, past: &RecordedRun) -> Vec<(&'static str, String)> {
        let Self { pipeline, setup, .. } = self;
        let database = self.address.as_ref().map(|it| format!("{it}, {}", it.security()));
        let commands = format!("{} in {}", shell::NAME, setup.folder.display());
        let capacity = |it: &Resource| format!("{} {}", it.label(), it.amount(it.capacity));
        let capacities: Vec<String> = pipeline.resources.iter().map(capacity).collect();
        let planned =
            format!("{} in {}", count(pipeline.jobs.len(), "job"), self.timetable.finish());
        let facts = [
            ("Database", database),
            ("Commands", pipeline.jobs.iter().any(Job::is_command).then_some(commands)),
            ("Capacities", (!capacities.is_empty()).then(|| capacities.join(", "))),
            ("Schedule", Some(planned)),
            ("Last run", (!past.jobs.is_empty()).then(|| past.summary())),
            ("Journal", Some(setup.journal.folder().display().to_string())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    fn terms(&self, job: &Job, outset: StartingState) -> String {
        let how = match (&job.task, outset) {
            (_, StartingState::Done) => return "done before".to_owned(),
            (JobTask::Nothing, _) => "nothing to run",
            (JobTask::Command(_), _) => "command",
            (JobTask::Sql(sql), _) if SqlScript::new(sql).is_atomic() => "SQL in one transaction",
            (JobTask::Sql(_), _) => "SQL that cannot be one transaction",
        };
        let doubt = (outset == StartingState::InDoubt)
            .then(|| "runs only if known to have failed".to_owned());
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
            JobTask::Nothing => String::new(),
            JobTask::Command(command) => command.clone(),
            JobTask::Sql(sql) => {
                let set = settings(&self.pipeline, job).into_iter().map(|it| format!("{it};\n"));
                set.collect::<String>() + sql.trim()
            }
        }
    }

    pub(super) fn warnings(&self, past: &RecordedRun) -> Vec<String> {
        let (jobs, resume) = (&self.pipeline.jobs, self.setup.resume);
        let mut warnings: Vec<_> = self.address.iter().flat_map(|it| it.warnings.clone()).collect();
        warnings.extend(note_on_idle_jobs(&self.pipeline));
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
            record.is_some_and(|it| matches!(it.fate, JobFate::Done(_)) && it.text != text_of(job))
        });
        warnings.extend(changed.map(|job| {
            format!("\"{}\" has changed since it was done. It does not run again.", job.label())
        }));
        warnings
    }
}

//! `run`: a pipeline's jobs, for real.

use std::{
    io::{IsTerminal, stderr},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Value, json};
use slackline_base::{
    items::alike,
    progress::Progress,
    units::{Seconds, count},
};
use slackline_pipeline::{
    JobIndex, JobState, JobTimetable, Pipeline, PipelineCheck, PipelinePlan, ScheduleEffort,
    schedule,
};
use slackline_project::Project;
use slackline_runner::{
    ChangedFigure, JobPreview, JobStatus, Journal, Ruling, Run, RunError, RunPreview, RunStatus,
    Setup, StartingState, answer as tables,
};

use super::{
    printout::{Failure, Printout, tell},
    schedule::PipelineSource,
    waiting::with_progress,
};
use crate::formats;

/// How many of a failed job's last lines of output are printed.
const LAST_LINES: usize = 10;

#[derive(Debug, clap::Args)]
pub struct RunCommand {
    #[command(flatten)]
    source: PipelineSource,
    /// Where SQL runs, as libpq reads it [default: the pipeline's database, then the PG variables]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// Go on with the last run, and repeat no job that it finished
    #[arg(long)]
    resume: bool,
    /// Run this job again if its fate is unknown
    #[arg(long, value_name = "JOB", requires = "resume")]
    rerun: Vec<String>,
    /// Count this job as done if its fate is unknown
    #[arg(long, value_name = "JOB", requires = "resume")]
    assume_done: Vec<String>,
    /// Print what would run and where, and run nothing
    #[arg(long, conflicts_with = "write_back")]
    dry_run: bool,
    /// Then save the project with the durations and demands that its runs have measured
    #[arg(long, value_name = "OUT.ron")]
    write_back: Option<PathBuf>,
    /// Only write back, from the runs so far
    #[arg(long, requires = "write_back", conflicts_with = "resume")]
    no_run: bool,
    /// The folder for the record of runs and the jobs' output [default: FILE.runs]
    #[arg(long, value_name = "FOLDER")]
    journal: Option<PathBuf>,
    /// How long to search for the schedule [default: 1% of the jobs' time, up to 1 s]
    #[arg(long, value_name = "D")]
    time_limit: Option<Seconds>,
}

impl RunCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let (project, pipeline) = self.source.open()?;
        if let PipelineCheck { plan: None, problems } = pipeline.check() {
            return Err(self.source.refusal(&pipeline, &problems));
        }
        let setup = self.setup(&pipeline)?;
        let journal = setup.journal.clone();
        let environment = |name: &str| std::env::var(name).ok();
        let prepare = || Run::prepare(&pipeline, setup, &environment, |it| self.schedule(it));
        let run = (!self.no_run).then(prepare).transpose().map_err(|error| self.failure(error))?;
        if self.dry_run
            && let Some(run) = &run
        {
            return Ok(preview(&run.preview().map_err(|error| self.failure(error))?));
        }
        let ran = run.map(|run| self.execute(&run).map(|status| (run, status))).transpose()?;
        let save = |out| self.save(project, &pipeline, &journal, out);
        let lessons = self.write_back.as_deref().map(save).transpose()?;

        let mut json = ran.as_ref().map_or(json!({}), |(run, it)| figures(run, it, &journal));
        if let Some(lessons) = &lessons {
            json["written_back"] = json!(lessons);
        }
        let mut printout = Printout::new(json);
        if let Some((run, status)) = &ran {
            describe(run, status, &mut printout);
        }
        if let Some((out, lessons)) = self.write_back.as_ref().zip(lessons) {
            if !lessons.is_empty() {
                printout.figures(&tables::lessons(&lessons));
            }
            let changed = count(lessons.len(), "changed figure");
            printout.line(format_args!("\nWrote {} with {changed}.", out.display()));
        }
        let has_failed = ran.is_some_and(|(_, status)| !status.is_success());
        Ok(if has_failed { printout.missed() } else { printout })
    }

    fn failure(&self, error: RunError) -> Failure {
        match error {
            RunError::Cancelled(_) => Failure::interrupted(),
            error => self.source.choice.failure(error),
        }
    }

    fn setup(&self, pipeline: &Pipeline) -> Result<Setup, Failure> {
        let mut setup = Setup::beside(&self.source.choice.file, pipeline);
        (setup.database, setup.resume) = (self.database.clone(), self.resume);
        if let Some(folder) = &self.journal {
            setup.journal = Journal::within(folder, &pipeline.id);
        }
        let again = self.rerun.iter().map(|name| (name, Ruling::Rerun));
        for (name, ruling) in again.chain(self.assume_done.iter().map(|name| (name, Ruling::Done)))
        {
            let named = || pipeline.jobs.iter().find(|job| alike(&job.label(), name));
            let job = pipeline.jobs.get(&name.into()).or_else(named).ok_or_else(|| {
                self.source.choice.failure(format_args!("has no job \"{name}\". Check the name."))
            })?;
            if setup.rulings.insert(job.id.clone(), ruling).is_some_and(|other| other != ruling) {
                return Err(Failure::input(format_args!(
                    "\"{name}\" is given to both --rerun and --assume-done. Choose one."
                )));
            }
        }
        Ok(setup)
    }

    fn schedule(&self, plan: &PipelinePlan) -> JobTimetable {
        let seconds = self.time_limit.map_or((plan.total_work().0 / 100.0).min(1.0), |it| it.0);
        let effort = ScheduleEffort::lasting(Duration::from_secs_f64(seconds));
        schedule(plan, &effort, &Progress::default(), drop).timetable
    }

    fn execute(&self, run: &Run) -> Result<RunStatus, Failure> {
        let mut log = StatusPrinter { pipeline: run.pipeline(), seen: RunStatus::default() };
        let status = with_progress("Running", |it| run.execute(it, |status| log.follow(status)));
        let status = status.map_err(|error| self.failure(error))?;
        log.follow(status.clone());
        Ok(status)
    }

    fn save(
        &self,
        mut project: Project,
        pipeline: &Pipeline,
        journal: &Journal,
        out: &Path,
    ) -> Result<Vec<ChangedFigure>, Failure> {
        let learned =
            slackline_runner::learn(pipeline, journal).map_err(|error| self.failure(error))?;
        project.pipelines.put(learned.pipeline);
        formats::save(out, &project, Some(&self.source.choice.file))?;
        Ok(learned.lessons)
    }
}

/// Tells on standard error what has changed since the last status.
struct StatusPrinter<'a> {
    pipeline: &'a Pipeline,
    seen: RunStatus,
}

impl StatusPrinter<'_> {
    fn follow(&mut self, status: RunStatus) {
        // The progress bar has the last line of a terminal.
        let clear = if stderr().is_terminal() && cfg!(unix) { "\r\x1b[K" } else { "" };
        let say = |label: &str, text: &str| tell(&format!("{clear}{label}"), text);
        status.notes.iter().skip(self.seen.notes.len()).for_each(|note| say("note", note));
        for (number, job) in status.jobs.iter_enumerated() {
            let before = self.seen.jobs.get(number).map_or("waiting", JobStatus::word);
            if job.word() != before {
                let name = self.pipeline.jobs[number].label();
                match &job.cause {
                    Some(cause) if job.state != JobState::Running => {
                        say(job.word(), &format!("{name}. {cause}"))
                    }
                    _ => say(job.word(), &name),
                }
            }
        }
        self.seen = status;
    }
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>, printout: &mut Printout) {
    lines.for_each(|line| printout.line(format!("    {}", line.replace('\t', "    ")).trim_end()));
}

fn preview(RunPreview { facts, steps, warnings, .. }: &RunPreview) -> Printout {
    warnings.iter().for_each(|warning| tell("note", warning));
    let entry = |JobPreview { name, start, outset, terms, text, .. }: &JobPreview| {
        let outset = match outset {
            StartingState::Runs => "runs",
            StartingState::Done => "done",
            StartingState::InDoubt => "in_doubt",
        };
        json!({ "name": name, "outset": outset, "start_s": start.0, "terms": terms, "text": text })
    };
    let mut json: Value =
        facts.iter().map(|(label, it)| (label.to_lowercase().replace(' ', "_"), &**it)).collect();
    json["jobs"] = steps.iter().map(entry).collect();
    json["warnings"] = json!(warnings);
    let mut printout = Printout::new(json);
    printout.table(facts.iter().map(|(label, value)| [label.to_string(), value.clone()]));
    for JobPreview { name, start, outset, terms, text, .. } in steps {
        printout.line(format_args!("\n{name} at {start}: {terms}"));
        indented(text.lines().filter(|_| *outset != StartingState::Done), &mut printout);
    }
    printout.line("\nNothing was run.");
    printout
}

fn figures(run: &Run, status: &RunStatus, journal: &Journal) -> Value {
    let entry = |(number, job): (JobIndex, &JobStatus)| {
        let (planned, usage) = (run.timetable().spans[number], job.usage);
        json!({
            "name": run.pipeline().jobs[number].label(),
            "status": match job.state {
                JobState::Done => "done",
                JobState::Failed => "failed",
                _ => "skipped",
            },
            "unknown": job.is_unknown,
            "cause": job.cause,
            "attempts": job.attempts,
            "planned_start_s": planned.start,
            "planned_end_s": planned.end,
            "start_s": job.span.map(|it| it.start),
            "end_s": job.span.map(|it| it.end),
            "duration_s": usage.map(|it| it.seconds),
            "workers": usage.and_then(|it| it.workers),
            "memory_bytes": usage.and_then(|it| it.memory_bytes),
            "io_bytes": usage.and_then(|it| it.io_bytes),
            "output": Some(journal.output(&job.id)).filter(|it| it.exists()).map(|it| it.display().to_string()),
        })
    };
    json!({
        "finish_s": status.now.0,
        "planned_finish_s": status.planned_finish.0,
        "cancelled": status.is_cancelled,
        "warnings": status.notes,
        "jobs": status.jobs.iter_enumerated().map(entry).collect::<Value>(),
    })
}

fn describe(run: &Run, status: &RunStatus, printout: &mut Printout) {
    printout.line(status.summary());
    printout.figures(&tables::jobs(run, status));
    let jobs = run.pipeline().jobs.iter().zip(&status.jobs);
    for (model, job) in jobs.filter(|(_, job)| job.state == JobState::Failed) {
        let (output, cause) = (run.output(&job.id), job.cause.as_deref().unwrap_or_default());
        let lines: Vec<&str> = output.trim_end().trim_end_matches(cause).lines().collect();
        printout.line(format_args!("\n{}: {cause}.", model.label()));
        indented(lines[lines.len().saturating_sub(LAST_LINES)..].iter().copied(), printout);
    }
    if !status.is_success() {
        printout.line("\nAdd --resume to go on without repeating what is done.");
    }
    if status.jobs.iter().any(|job| job.is_unknown) {
        printout
            .line("Look at what an unknown job did, then add --rerun JOB or --assume-done JOB.");
    }
}

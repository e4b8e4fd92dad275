//! `schedule`, and the arguments that name a pipeline.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use slackline_base::{
    problem::{Problem, Severity},
    units::{Seconds, count},
};
use slackline_pipeline::{
    Pipeline, ScheduleEffort, WhatIfStudy,
    answer::{AnswerSettings, Gantt, PipelineAnswer, TryChanges, obstacle},
    import::Capacity,
};
use slackline_project::{ModelKind, Project};
use slackline_view::chart::Exhibit;

use super::{
    printout::{Failure, Printout, tell},
    source::ModelArguments,
    waiting::with_progress,
    watches::Guard,
};
use crate::formats::{self, open_table};

/// Up to this many jobs, or problems, are printed.
const PRINTED: usize = 50;

#[derive(Debug, clap::Args)]
pub struct PipelineSource {
    #[command(flatten)]
    pub choice: ModelArguments,
    /// A resource's tokens, such as cpu=8. In a job table it makes that column a resource
    #[arg(long = "capacity", value_name = "NAME=N")]
    capacities: Vec<Capacity>,
}

impl PipelineSource {
    /// Opens the file, prints its notes, and gives the pipeline the capacities that were asked for.
    pub fn open(&self) -> Result<(Project, Pipeline), Failure> {
        // Without any capacity, no column of a job table is a resource.
        let bare = self.capacities.is_empty().then(|| open_table(&self.choice.file, &[]));
        if let Some(opened) = bare.flatten().transpose()? {
            opened.notes.iter().for_each(|note| tell("note", note));
            let pipeline = opened.project.pipelines[0].clone();
            return Ok((opened.project, pipeline));
        }
        let chosen = self.choice.open_with(None, &[ModelKind::Pipeline], &self.capacities)?;
        let pipeline = chosen.project.pipelines.get(&chosen.id.1).cloned().unwrap_or_default();
        Ok((chosen.project, pipeline))
    }

    /// Why a pipeline with these problems has no schedule.
    pub fn refusal(&self, pipeline: &Pipeline, problems: &[Problem]) -> Failure {
        let errors = problems.iter().filter(|it| it.severity == Severity::Error);
        let mut lines: Vec<String> = errors.clone().take(10).map(|it| format!("{it}.")).collect();
        let more = errors.count() - lines.len();
        if more > 0 {
            lines.push(format!("And {}.", count(more, "more problem")));
        } else if lines.is_empty()
            && let Some(headline) = obstacle(pipeline, problems)
        {
            lines.push(format!("{} {}", headline.text, headline.detail));
        }
        self.choice.failure(lines.join("\n"))
    }
}

#[derive(Debug, clap::Args)]
pub struct ScheduleCommand {
    #[command(flatten)]
    source: PipelineSource,
    /// How long to search, unless the schedule is proved the shortest sooner
    #[arg(long, default_value = "1s", value_name = "D")]
    time_limit: Seconds,
    /// How long a run may take [default: the pipeline's window]
    #[arg(long, visible_alias = "deadline", value_name = "D")]
    window: Option<Seconds>,
    /// Also try other capacities and faster jobs [default: if the window is missed, or often is]
    #[arg(long)]
    what_if: bool,
    /// How many runs to play where durations are random [default: up to 5000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=10_000_000))]
    runs: Option<u32>,
    /// Fixes the random durations and the search's choices
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Write the Gantt chart as .svg, .png or .pdf
    #[arg(long, value_name = "OUT")]
    gantt: Option<PathBuf>,
    #[command(flatten)]
    guard: Guard,
}

impl ScheduleCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let (project, mut pipeline) = self.source.open()?;
        pipeline.window = self.window.or(pipeline.window);
        let answer = self.answer(&pipeline)?;
        if let Some(path) = &self.gantt {
            formats::write_exhibit(path, &Exhibit::Chart(Gantt::whole(&answer).chart(&answer).0))?;
        }
        Ok(self.guard.judge(printout(&answer), &project.subscriptions, answer.readings()))
    }

    /// Ctrl+C leaves the best schedule so far, without what would have followed it.
    fn answer(&self, pipeline: &Pipeline) -> Result<PipelineAnswer, Failure> {
        let time_limit = Duration::from_secs_f64(self.time_limit.0);
        let settings = AnswerSettings {
            effort: Some(ScheduleEffort { seed: self.seed, ..ScheduleEffort::lasting(time_limit) }),
            runs: self.runs.map(|runs| runs as usize),
            seed: self.seed,
            try_changes: if self.what_if { TryChanges::Always } else { TryChanges::IfAtRisk },
            ..AnswerSettings::default()
        };
        let (answer, finished) = with_progress("Scheduling", |progress| {
            (PipelineAnswer::of(pipeline, &settings, progress, None), progress.check())
        });
        if finished.is_err() {
            tell("note", "Stopped. This is the best schedule so far.");
        }
        answer.map_err(|problems| self.source.refusal(pipeline, &problems))
    }
}

fn printout(answer: &PipelineAnswer) -> Printout {
    let mut printout = Printout::new(to_json(answer));
    printout.line(answer.headline().text);
    printout.add_verdict(answer.verdict(), &answer.doubts);
    printout.line(answer.details());
    let (jobs, mut chain) = (answer.plan.len(), answer.chain_table());
    let cut = chain.rows.split_off(chain.rows.len().min(PRINTED)).len();
    let tables = [
        (jobs <= PRINTED).then(|| answer.job_table()),
        Some(chain),
        (!answer.pipeline.resources.is_empty()).then(|| answer.resource_table()),
        answer.least_table(),
        answer.speed_up_table(),
    ];
    tables.iter().flatten().for_each(|table| printout.figures(table));
    if jobs > PRINTED {
        let chain =
            if cut > 0 { format!(", and {cut} more that set the finish") } else { String::new() };
        printout.line(format_args!("\n--json lists all {jobs} jobs{chain}."));
    }
    printout
}

fn to_json(answer: &PipelineAnswer) -> Value {
    let PipelineAnswer { pipeline, plan, schedule, best, risk, .. } = answer;
    let on_chain = best.on_chain();
    let jobs = pipeline.indexed_jobs().map(|(number, job)| {
        json!({
            "name": job.label(),
            "id": job.id,
            "start_s": best.timetable.spans[number].start,
            "end_s": best.timetable.spans[number].end,
            "slack_s": best.slack[number].0,
            "critical": on_chain[number],
            "criticality": risk.as_ref().map(|risk| risk.criticality[number]),
        })
    });
    let chain = best.chain.iter().map(|link| {
        json!({
            "name": pipeline.jobs[link.job].label(),
            "waits_for": link.wait.map(|(resource, _)| pipeline.resources[resource].label()),
            "wait_s": link.wait.map_or(0.0, |(_, time)| time.0),
        })
    });
    let resources = pipeline.indexed_resources().map(|(number, resource)| {
        json!({
            "name": resource.label(),
            "capacity": resource.capacity,
            "peak": best.timetable.peak(plan, number),
            "utilization": best.timetable.utilization(plan, number),
        })
    });
    json!({
        "makespan_s": schedule.finish().0,
        "lower_bound_s": schedule.lower_bound.0,
        "gap": schedule.gap().0,
        "optimal": schedule.is_optimal(),
        "critical_path_s": plan.critical_path().0,
        "first_come_first_served_s": answer.unplanned.as_ref().map(|it| it.timetable.finish().0),
        "window_s": pipeline.window.map(|it| it.0),
        "fits_window": answer.fits(),
        "share_within_window": answer.chance(),
        "mean_s": risk.as_ref().map(|it| it.mean()),
        "p90_s": risk.as_ref().map(|it| it.quantile(0.9)),
        "resources": resources.collect::<Value>(),
        "what_if": answer.what_if.as_ref().map(|it| what_if_json(pipeline, it)),
        "chain": chain.collect::<Value>(),
        "jobs": jobs.collect::<Value>(),
    })
}

fn what_if_json(pipeline: &Pipeline, what_if: &WhatIfStudy) -> Value {
    let resources = what_if.resources.iter_enumerated().map(|(number, study)| {
let curve = study.curve.iter().map(|it| json!({ "capacity": it.capacity, "makespan_s": it.finish.0, "share_within_window": it.chance }));
json!({
            "name": pipeline.resources[number].label(),
            "least_capacity": study.least.map(|it| it.capacity),
            "least_is_proved": study.least.map(|it| it.is_least),
            "capacity_together": what_if.together.as_ref().map(|all| all[number]),
            "curve": curve.collect::<Value>(),
        })
});
    let speed_ups = (what_if.speed_ups.iter())
        .map(|it| json!({ "name": pipeline.jobs[it.job].label(), "gain_if_halved_s": it.gain.0 }));
    json!({ "resources": resources.collect::<Value>(), "speed_ups": speed_ups.collect::<Value>() })
}

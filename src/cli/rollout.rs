//! `rollout`: what scheduled commits do to running cases, under each policy.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::units::Seconds;
use slackline_project::{Edit, versions::VersionEdit};
use slackline_simulation::simulator::{Halt, RunPlan, Settings};
use slackline_workflow::{
    answer::versions::{RolloutAnswer, calls_table},
    versions::{
        protocol::Policy,
        rollout::{FollowedCall, PolicyOutcome, RolloutPeriod},
    },
};

use super::{
    model::WorkflowSource,
    printout::{Failure, Printout, tell},
    waiting::with_progress,
};

#[derive(Debug, clap::Args)]
pub struct RolloutCommand {
    #[command(flatten)]
    source: WorkflowSource,
    /// When a commit happens, like 2=4h [default: the project's schedule]
    #[arg(long, value_name = "COMMIT=D", value_parser = commit_time)]
    at: Vec<(usize, Seconds)>,
    /// For how long cases arrive [default: the project's, or twice the time of the last commit]
    #[arg(long, value_name = "D")]
    length: Option<Seconds>,
    /// Tell why each call of this case bound its version. Cases count from 1
    #[arg(long, value_name = "CASE", value_parser = clap::value_parser!(u32).range(1..))]
    follow: Option<u32>,
    /// The policy of the case that is followed
    #[arg(long, default_value = "semantic", ignore_case = true, value_parser = super::replay::policy(), requires = "follow")]
    protocol: Policy,
    /// Independent runs to make of each policy
    #[arg(long, value_name = "R", value_parser = clap::value_parser!(u64).range(1..=RunPlan::MAX_REPLICATIONS))]
    replications: Option<u64>,
    /// Fixes the result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
}

fn commit_time(text: &str) -> Result<(usize, Seconds), String> {
    let parts =
        text.split_once('=').and_then(|(number, time)| Some((number.trim().parse().ok()?, time)));
    let (number, time) = parts.ok_or("write a commit's number and a time, like 2=4h")?;
    Ok((number, time.parse::<Seconds>().map_err(|error| error.to_string())?))
}

impl RolloutCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let Self { source, at, length, follow, protocol, replications, seed } = self;
        let (mut project, workflow, _) = source.open(params)?;
        let commits = project.repository.commits.len();
        for (number, time) in at {
            let edit = Edit::from(VersionEdit::Schedule(number.wrapping_sub(1), Some(time)));
            edit.apply(&mut project).map_err(|_| {
                source.failure(format_args!(
                    "has no commit {number} for --at. They count from 1, and there are {commits}."
                ))
            })?;
        }
        project.repository.rollout_length = length.or(project.repository.rollout_length);
        let warn = |answer: &RolloutAnswer| {
            if answer.outcomes.is_empty() {
                answer.rollout.warnings.iter().for_each(|warning| tell("warning", warning));
            }
        };
        let (workspace, repository) = (project.workspace(), &project.repository);
        let worked = with_progress("Simulating", |progress| {
            let comparison = RolloutAnswer::of(
                workspace,
                repository,
                &workflow,
                replications,
                seed,
                progress,
                warn,
            )?;
            let calls =
                follow.map(|case| comparison.rollout.follow(protocol, case - 1, seed, progress));
            Ok((comparison, calls.transpose()?))
        });
        let (comparison, calls) = worked.map_err(|halt| match halt {
            Halt::Cancelled(_) => Failure::interrupted(),
            halt => source.failure(halt),
        })?;

        let mut printout = Printout::new(to_json(&comparison, calls.as_deref()));
        printout.line(comparison.headline().unwrap_or_default());
        printout.figures(&comparison.schedule());
        printout.figures(&comparison.policies());
        match (follow.zip(calls), comparison.telling_case()) {
            (Some((case, calls)), _) if calls.is_empty() => {
                printout.line(format_args!("\nCase {case} makes no call, or never arrives."))
            }
            (Some((_, calls)), _) => printout.figures(&calls_table(&calls)),
            (None, Some(case)) => printout.line(format_args!(
                "\nTo see what one running case got, add --follow {}.",
                case + 1
            )),
            (None, None) => {}
        }
        printout.line(format_args!("\n{}", comparison.method()));
        Ok(printout)
    }
}

fn to_json(comparison: &RolloutAnswer, calls: Option<&[FollowedCall]>) -> Value {
    let RolloutAnswer { rollout, outcomes, replications, seed } = comparison;
    let period = |RolloutPeriod { span, on_time, mean, mix }: &RolloutPeriod| {
        json!({
            "start_s": span[0].0,
            "end_s": span[1].0,
            "share_within_deadline": on_time,
            "mean_s": mean,
            "mix": mix,
        })
    };
    let policy = |it: &PolicyOutcome| {
        json!({
            "name": it.policy.name(),
            "cases": it.cases,
            "running": it.running,
            "gained": it.gained,
            "inconsistent": it.inconsistent,
            "share_within_deadline": it.on_time,
            "mean_s": it.mean,
            "executions": it.executions,
            "periods": it.periods.iter().map(period).collect::<Value>(),
        })
    };
    let call = |it: &FollowedCall| {
        json!({
            "time_s": it.at.0,
            "times": it.times,
            "call": it.name,
            "variant": it.variant,
            "version": it.version,
            "why_variant": it.choice(),
            "why_version": it.reason.to_string(),
        })
    };
    let commits = (rollout.commits.iter())
        .map(|it| json!({ "number": it.number, "time_s": it.at.0, "message": it.message }));
    json!({
        "length_s": rollout.length.0,
        "replications": replications,
        "seed": seed,
        "commits": commits.collect::<Value>(),
        "versions": rollout.versions().map(|it| json!({ "definition": it.definition, "name": it.name })).collect::<Value>(),
        "policies": outcomes.iter().map(policy).collect::<Value>(),
        "calls": calls.map(|calls| calls.iter().map(call).collect::<Value>()),
        "warnings": rollout.warnings.iter().map(ToString::to_string).collect::<Value>(),
    })
}

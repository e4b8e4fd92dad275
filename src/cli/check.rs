//! `check`: what a net can do, whether a workflow is sound, and what is wrong with a pipeline.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::{
    problem::{Element, Problem, Severity},
    progress::Cancelled,
    units::count,
};
use slackline_petri::{
    Invariant, Net, PlaceIndex, Settings, TokenBound, TransitionIndex,
    answer::{NetAnswer, NetQuestion},
};
use slackline_pipeline::{Pipeline, import::Capacity};
use slackline_project::{Model, ModelKind, Project};
use slackline_workflow::{
    Workflow,
    soundness::{Flaw, Soundness},
};

use super::{
    printout::{Failure, Printout},
    source::ModelArguments,
    waiting::with_progress,
};

/// The most problems that are printed.
const MAX_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct CheckCommand {
    #[command(flatten)]
    choice: ModelArguments,
    /// A pipeline resource's tokens, such as cpu=8. In a job table it makes that column a resource
    #[arg(long = "capacity", value_name = "NAME=N")]
    capacities: Vec<Capacity>,
    /// Also find which transitions of a net can always fire again
    #[arg(long)]
    liveness: bool,
    /// Also find the place invariants of a net
    #[arg(long)]
    invariants: bool,
    /// Also list the bound of each place of a net
    #[arg(long)]
    bounds: bool,
    /// The memory at which the search of a net stops and says "unknown"
    #[arg(long, value_name = "MB", default_value_t = (Settings::default().memory >> 20) as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    memory: u32,
}

impl CheckCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let kinds = [ModelKind::Workflow, ModelKind::Pipeline, ModelKind::Net];
        let chosen = self.choice.open_with(params, &kinds, &self.capacities)?;
        let printout = match chosen.model()? {
            Model::Net(net) => self.net(net),
            Model::Workflow(it) => workflow(&chosen.project, it),
            Model::Pipeline(it) => Ok(pipeline(it)),
            Model::Deployment(_) => return Err(self.choice.failure("holds nothing to check.")),
        };
        printout.map_err(|_| Failure::interrupted())
    }

    fn net(&self, net: &Net) -> Result<Printout, Cancelled> {
        let memory = (self.memory as usize).saturating_mul(1 << 20);
        let settings = Settings { memory, liveness: self.liveness, ..Settings::default() };
        let question = NetQuestion { settings, liveness_later: false, invariants: self.invariants };
        let answer =
            with_progress("Searching", |progress| NetAnswer::of(net, question, progress, |_| {}))?;
        let (mut printout, headline) = (Printout::new(self.figures(&answer)), answer.headline());
        printout.line(format!("{}\n{}", headline.text, headline.detail).trim_end());
        if answer.behaviour.is_bounded().is_none() {
            printout.line(format_args!(
                "The limits are {} MB, which --memory raises, and 4,294,967,295 tokens in a place.",
                self.memory
            ));
        }
        list(&mut printout, &answer.problems);
        let tables = [
            self.bounds.then(|| answer.places()),
            self.liveness.then(|| answer.transitions()),
            answer.invariant_table(),
        ];
        tables.iter().flatten().for_each(|table| printout.figures(table));
        if self.invariants && answer.invariants.is_none() {
            printout
                .line("\nThe place invariants are unknown: the net is too large, or has too many.");
        }
        Ok(printout)
    }

    /// Whatever is unknown or does not exist is null.
    fn figures(&self, answer: &NetAnswer) -> Value {
        let NetAnswer { net, behaviour, .. } = answer;
        let ids = |run: &[TransitionIndex]| {
            run.iter().map(|&it| json!(net.transition(it).id)).collect::<Value>()
        };
        let finite = |bound: &TokenBound| {
            if let TokenBound::Finite(most) = bound { Some(*most) } else { None }
        };
        let bounds = behaviour.bounds.as_ref();
        let place_id = |place: PlaceIndex| net.place(place).id.as_str();
        let by_place = bounds
            .map(|all| all.iter_enumerated().map(|(it, bound)| (place_id(it), finite(bound))));
        let dead: Vec<_> = answer.dead_transitions().collect();
        let unbounded = answer.unbounded_places().into_iter().map(place_id);
        let doubts = net.doubts();
        let is_decided = behaviour.is_bounded().is_some() && doubts.is_empty();
        let mut figures = json!({
            "verdict": if is_decided { "decided" } else { "unknown" },
            "doubts": doubts,
            "bounded": behaviour.is_bounded(),
            "states": behaviour.size.map(|size| size.states),
            "edges": behaviour.size.map(|size| size.edges),
            "deadlock": behaviour.deadlock,
            "witness": behaviour.witness.as_deref().map(ids),
            "witness_ends_at_goal": behaviour.witness.as_ref().map(|_| answer.stops_at_goal),
            "witness_short_of_goal": answer.jam.as_deref().filter(|_| answer.stops_at_goal).map(ids),
            "dead_states": behaviour.size.map(|size| size.deadlocks),
            "max_tokens_in_place": bounds.and_then(|all| finite(all.iter().max()?)),
            "bounds": by_place.map(Value::from_iter),
            "unbounded_places": unbounded.collect::<Value>(),
            "pump": behaviour.pump.as_ref().map(|it| json!({ "lead": ids(&it.lead), "round": ids(&it.round) })),
            "quasi_live": behaviour.can_fire.as_ref().map(|_| dead.is_empty()),
            "dead_transitions": behaviour.can_fire.as_ref().map(|_| ids(&dead)),
        });
        if self.liveness {
            let is_live = behaviour.is_live.as_ref();
            let live = is_live.map(|all| Vec::from_iter(all.indices().filter(|&it| all[it])));
            figures["live"] = json!(behaviour.is_all_live());
            figures["live_transitions"] = json!(live.as_deref().map(ids));
        }
        if self.invariants {
            let entry = |it: &Invariant| {
                let weights = it.terms.iter().map(|&(place, weight)| (place_id(place), weight));
                let total = u64::try_from(it.total).map_or(json!(it.total as f64), Value::from);
                json!({ "weights": weights.collect::<Value>(), "total": total })
            };
            let all = answer.invariants.as_ref();
            figures["invariants"] = json!(all.map(|all| all.iter().map(entry).collect::<Value>()));
        }
        figures
    }
}

fn workflow(project: &Project, workflow: &Workflow) -> Result<Printout, Cancelled> {
    let soundness = with_progress("Checking", |progress| Soundness::of(workflow, progress))?;
    let lowered = project.lower(workflow).problems.into_iter();
    let warnings: Vec<Problem> = lowered.filter(|it| it.severity == Severity::Warning).collect();
    let flaw = |Flaw { problem, path }: &Flaw| {
        let mut entry = entry(problem);
        entry["path"] = json!(path);
        entry
    };
    let entries: Value =
        soundness.flaws.iter().map(flaw).chain(warnings.iter().map(entry)).collect();
    let mut printout = Printout::new(json!({ "sound": soundness.is_sound(), "problems": entries }));
    printout.line(match soundness.is_sound() {
        Some(true) => "Sound: every case can finish, and no flow carries it twice at once.",
        Some(false) => "Not sound.",
        None => "Whether it is sound is unknown: the search stopped at its limit.",
    });
    let flaws = soundness.flaws.into_iter().map(|flaw| flaw.problem);
    list(&mut printout, &flaws.chain(warnings).collect::<Vec<_>>());
    Ok(printout)
}

fn pipeline(pipeline: &Pipeline) -> Printout {
    let problems = pipeline.check().problems;
    let mut printout =
        Printout::new(json!({ "problems": problems.iter().map(entry).collect::<Value>() }));
    let jobs = count(pipeline.jobs.len(), "job");
    printout.line(match problems.len() {
        0 => format!("No problems in {jobs}: no cycle, missing input or demand above capacity."),
        problems => format!("{} in {jobs}.", count(problems, "problem")),
    });
    list(&mut printout, &problems);
    printout
}

fn severity(problem: &Problem) -> &'static str {
    match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Placeholder => "placeholder",
    }
}

fn entry(problem: &Problem) -> Value {
    let element = match &problem.element {
        Element::Workflow => None,
        Element::Node(id) | Element::Flow(id) | Element::Pool(id) => Some(id),
    };
    json!({ "severity": severity(problem), "element": element, "message": problem.message })
}

fn list(printout: &mut Printout, problems: &[Problem]) {
    for problem in problems.iter().take(MAX_LISTED) {
        printout.line(format_args!("  {}: {problem}", severity(problem)));
    }
    if problems.len() > MAX_LISTED {
        printout
            .line(format_args!("  and {} more. --json lists all.", problems.len() - MAX_LISTED));
    }
}

//! `size`: the servers that meet the deadline.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::{
    setting::Setting,
    units::{Share, parse_number},
    verdict::Verdict,
};
use slackline_project::{ModelKind, Project, what_if::Parameter};
use slackline_simulation::{
    simulator::{Halt, Settings},
    staffing::{Proposal, Refusal, Staffing, parse_limits},
};
use slackline_workflow::answer::{Aim, StaffingAdvice};

use super::{
    model::WorkflowSource,
    outputs::write_findings,
    printout::{Failure, Printout},
    waiting::with_progress,
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct SizeCommand {
    #[command(flatten)]
    source: WorkflowSource,
    /// The share of cases that should meet the deadline, like 0.9 or 90% [default: the project's]
    #[arg(long, value_name = "B")]
    share: Option<Share>,
    /// How to find the servers
    #[arg(long, value_enum, default_value_t = SizingMethod::Cheapest, ignore_case = true)]
    method: SizingMethod,
    /// Find the best share for this cost an hour instead, or for so many servers if none has a cost
    #[arg(long, value_name = "COST", value_parser = parse_number, conflicts_with = "method")]
    budget: Option<f64>,
    /// Leave a pool as it is
    #[arg(long, value_name = "POOL")]
    lock: Vec<String>,
    /// Bound a pool, like Billing=2..5, Billing=..5 or Billing=2..
    #[arg(long, value_name = "POOL=RANGE")]
    limit: Vec<String>,
    /// Also find cost against share, what each small change buys, and the highest arrival rate
    #[arg(long)]
    explore: bool,
    /// Fixes the result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Also write the project with these servers (.ron; with --scenario they go into it), or the findings (.html, .svg, .png, .pdf, .csv)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum SizingMethod {
    /// The least cost over all pools
    Cheapest,
    /// The paper's minimal number of servers for each critical activity
    Mns,
}

impl SizeCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let chosen = self.source.open_with(params, &[ModelKind::Workflow], &[])?;
        let is_project =
            |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        let project_path = self.output.as_ref().filter(is_project);
        if project_path.is_some() && chosen.scenario.as_ref().is_some_and(|it| it.of != chosen.id) {
            return Err(self.source.failure(
                "The scenario is of another model, so it cannot hold this staffing. Leave out --model or -o.",
            ));
        }
        let goal = [self.source.deadline.map(Setting::Deadline), self.share.map(Setting::Target)];
        let goal: Vec<Setting> = goal.into_iter().flatten().collect();
        let project = chosen.project.changed(&chosen.id, &goal);
        let mut project = project.map_err(|error| self.source.failure(error))?;
        self.restrict(&mut project)
            .map_err(|fault| self.source.failure(format_args!("{fault}.")))?;
        let workflow = project.workflows.get(&chosen.id.1).cloned();
        let workflow = workflow.ok_or_else(|| self.source.failure("has no workflow."))?;
        let model = self.source.solve_in(project, workflow, chosen.notes)?;
        let aim = match (self.budget, self.method) {
            (Some(budget), _) => Aim::Budget(budget),
            (None, SizingMethod::Mns) => Aim::Paper,
            (None, SizingMethod::Cheapest) => Aim::Cheapest,
        };
        let (workflow, checks) = (&model.workflow, &model.prediction.checks);
        let advice = with_progress("Searching", |progress| {
            StaffingAdvice::of(workflow, checks, aim, self.explore, self.seed, progress, |_| {})
        });
        let advice = advice.map_err(|refusal| match refusal {
            Refusal::Halted(Halt::Cancelled(_)) => Failure::interrupted(),
            refusal @ (Refusal::Budget(_) | Refusal::BudgetForOthers(_)) => {
                Failure { code: 1.into(), ..self.source.failure(refusal) }
            }
            Refusal::NoDeadline => {
                self.source.failure("has no deadline to meet. Give one with --deadline.")
            }
            refusal => self.source.failure(refusal),
        })?;
        let Some((today, proposal)) = &advice.found else { return Err(Failure::interrupted()) };
        if let Some(path) = project_path {
            let changes = [goal, advice.changes(&proposal.staffing.servers)].concat();
            let mut staffed = chosen.saved;
            for edit in staffed.edits_in(&chosen.id, chosen.scenario.as_ref(), &changes) {
                edit.apply(&mut staffed).map_err(Failure::input)?;
            }
            formats::save(path, &staffed, Some(&self.source.choice.file))?;
        } else if let Some(path) = &self.output {
            write_findings(path, &model.workflow.label(), "Staffing", advice.findings())?;
        }
        let mut printout = Printout::new(model.json(figures(&advice, today, proposal)));
        printout.set("cost_per_hour", json!(proposal.staffing.cost_per_hour));
        printout.set("stable", json!(proposal.staffing.on_time.is_some()));
        printout.say(&advice.findings());
        printout.add_verdict(proposal.staffing.verdict(), &proposal.staffing.doubts);
        Ok(if proposal.obstacle.is_some() { printout.missed() } else { printout })
    }

    /// Bounds and locks the pools as asked. A lock wins over a limit.
    fn restrict(&self, project: &mut Project) -> Result<(), String> {
        let pools = Parameter::of_pools(project);
        let id = |name: &str| {
            Parameter::named(&pools, &format!("servers {name}")).map(|it| it.base.id())
        };
        for text in &self.limit {
            let (name, range) = text
                .rsplit_once('=')
                .ok_or(format!("--limit {text} has no =. Write it like Billing=2..5"))?;
            if let Some(pool) = id(name)?.and_then(|id| project.pools.get_mut(id)) {
                [pool.at_least, pool.at_most] = parse_limits(range)?;
                pool.locked = false;
            }
        }
        for name in &self.lock {
            if let Some(pool) = id(name)?.and_then(|id| project.pools.get_mut(id)) {
                pool.locked = true;
            }
        }
        Ok(())
    }
}

fn figures(
    advice: &StaffingAdvice,
    today: &Staffing,
    Proposal { staffing, obstacle }: &Proposal,
) -> Value {
    let network = &advice.network;
    let pools = |servers: &[u32]| -> Value {
        let pools = network.pools.iter().zip(servers);
        pools.map(|(pool, servers)| json!({ "name": pool.label(), "servers": servers, "today": pool.servers })).collect()
    };
    let curve = advice.curve.iter().map(|it| json!({ "cost_per_hour": it.cost_per_hour, "share_within_deadline": it.share, "servers": it.servers }));
    let levers = advice.levers.iter().map(|it| json!({ "change": it.change.describe(network), "share_within_deadline": it.on_time, "mean_s": it.mean }));
    let goals = staffing.goals.iter().map(|it| json!({ "name": it.name, "verdict": Verdict::judge(it.verdict, &staffing.doubts), "share": it.share }));
    let is_feasible = staffing.meets(network.target) && obstacle.is_none();
    json!({
        "feasible": staffing.doubts.is_empty().then_some(is_feasible),
        "goals": goals.collect::<Value>(),
        "target": network.target.0,
        "servers": staffing.servers.iter().copied().map(u64::from).sum::<u64>(),
        "pools": pools(&staffing.servers),
        "share_within_deadline": staffing.on_time,
        "change": staffing.change_from(today, network),
        "today": { "cost_per_hour": today.cost_per_hour, "share_within_deadline": today.on_time },
        "obstacle": obstacle.as_ref().map(|it| json!({
            "cause": it.cause,
            "best_share": it.best_share.map(|it| it.0),
            "best_deadline_s": it.best_deadline.map(|it| it.0),
            "speed_up": it.slow,
        })),
        "curve": curve.collect::<Value>(),
        "levers": levers.collect::<Value>(),
        "peak_arrivals_per_s": advice.peak.map(|it| it.rate.0),
    })
}

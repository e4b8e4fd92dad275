//! `size`: the servers that meet the deadline.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    model::Source,
    report::{Failure, Report},
    share::write_findings,
    waiting::with_progress,
};
use crate::{
    answer::{Advice, Aim},
    formats,
    project::Model,
    simulation::{Halt, Settings},
    staffing::{Proposal, Refusal, Staffing},
    units::{Share, parse_number},
    what_if::Knob,
    workflow::Pool,
};

#[derive(Debug, clap::Args)]
pub struct Size {
    #[command(flatten)]
    source: Source,
    /// The share of cases that should meet the deadline, like 0.9 or 90% [default: the project's]
    #[arg(long, value_name = "B")]
    share: Option<Share>,
    /// How to find the servers
    #[arg(long, value_enum, default_value_t = Method::Cheapest, ignore_case = true)]
    method: Method,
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
    /// Also write the project with these servers (.ron), or the findings (.html, .svg, .png, .pdf, .csv)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Method {
    /// The least cost over all pools
    Cheapest,
    /// The paper's minimal number of servers for each critical activity
    Mns,
}

impl Size {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let (base, mut workflow, warnings) = self.source.open(params)?;
        workflow.target = self.share.unwrap_or(workflow.target);
        let (knobs, mut project) = (Knob::all(&base, Model::Workflow(&workflow)), base.clone());
        let locks = self.lock.iter().map(|name| Ok((&**name, None)));
        let limits = self.limit.iter().map(|text| {
            text.rsplit_once('=')
                .map(|(name, range)| (name, Some(range)))
                .ok_or(format!("--limit {text} has no =. Write it like Billing=2..5"))
        });
        for entry in locks.chain(limits) {
            let bound = entry.and_then(|(name, range)| {
                restrict(
                    Knob::named(&knobs, &format!("servers {name}"))?
                        .base
                        .id()
                        .and_then(|id| project.pools.get_mut(id)),
                    range,
                )
            });
            bound.map_err(|fault| self.source.failure(format_args!("{fault}.")))?;
        }
        let model = self.source.solve_in(project, workflow, warnings)?;
        let aim = self.budget.map_or(
            if self.method == Method::Mns { Aim::Paper } else { Aim::Cheapest },
            Aim::Budget,
        );
        let subject = (&model.workflow, &model.network);
        let advice = with_progress("Searching", |progress| {
            Advice::seek(subject, aim, self.explore, self.seed, progress, |_| {})
        });
        let advice = advice.map_err(|refusal| match refusal {
            Refusal::Halted(Halt::Cancelled(_)) => Failure::interrupted(),
            refusal @ Refusal::Budget(_) => {
                Failure { code: 1.into(), ..self.source.failure(refusal) }
            }
            Refusal::NoDeadline => {
                self.source.failure("has no deadline to meet. Give one with --deadline.")
            }
            refusal => self.source.failure(refusal),
        })?;
        let Some((today, proposal)) = &advice.found else { return Err(Failure::interrupted()) };
        match &self.output {
            Some(path) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) => {
                let id = Model::Workflow(&model.workflow).id();
                let mut staffed = base
                    .changed(&id, &advice.changes(&proposal.staffing.servers))
                    .map_err(Failure::input)?;
                staffed.workflows.put(model.workflow.clone());
                formats::save(path, &staffed, Some(&self.source.choice.file))?;
            }
            Some(path) => {
                write_findings(path, &model.workflow.label(), "Staffing", advice.findings())?
            }
            None => {}
        }
        let mut report = Report::new(model.json(figures(&advice, today, proposal)));
        report.set("cost_per_hour", json!(proposal.staffing.cost_per_hour));
        report.set("stable", json!(proposal.staffing.on_time.is_some()));
        report.say(&advice.findings());
        Ok(if proposal.obstacle.is_some() { report.missed() } else { report })
    }
}

/// Bounds a pool to a range, or locks it.
fn restrict(pool: Option<&mut Pool>, range: Option<&str>) -> Result<(), String> {
    let Some(pool) = pool else { return Ok(()) };
    pool.locked = range.is_none();
    if let Some(range) = range {
        [pool.at_least, pool.at_most] = crate::staffing::parse_limits(range)?;
    }
    Ok(())
}

fn figures(advice: &Advice, today: &Staffing, Proposal { staffing, obstacle }: &Proposal) -> Value {
    let network = &advice.network;
    let pools = |servers: &[u32]| -> Value {
        let pools = network.pools.iter().zip(servers);
        pools.map(|(pool, servers)| json!({ "name": pool.label(), "servers": servers, "today": pool.servers })).collect()
    };
    let curve = advice.curve.iter().map(|it| json!({ "cost_per_hour": it.cost_per_hour, "share_within_deadline": it.share, "servers": it.servers }));
    let levers = advice.levers.iter().map(|it| json!({ "change": it.change.describe(network), "share_within_deadline": it.on_time, "mean_s": it.mean }));
    json!({
        "feasible": staffing.meets(network.target),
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

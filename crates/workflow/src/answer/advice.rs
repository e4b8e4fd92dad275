//! The staffing of a workflow: the fix, the curve of cost against share, and the levers.

use slackline_base::{
    problem::{Element, Problem},
    progress::Progress,
    setting::Setting,
    units::{Share, count, significant},
    verdict::{Verdict, summarize},
};
use slackline_simulation::{
    network::{Network, Task},
    staffing::{CurvePoint, Goal, Lever, Peak, Promise, Proposal, Refusal, Search, Staffing},
};
use slackline_view::{
    chart::{Axis, Cell, Chart, Dash, Exhibit, Ink, Mark, Marker, Scale, Table},
    findings::{Findings, Headline, Outlook},
};

use super::ChecksAndLoads;
use crate::model::Workflow;

/// What is asked of a staffing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Aim {
    /// The least cost that meets the target.
    #[default]
    Cheapest,
    /// The best share for this cost an hour.
    Budget(f64),
    /// The paper's minimal number of servers on the critical path.
    Paper,
}

/// What has been found so far, in the order of its fields.
#[derive(Clone, Debug)]
pub struct StaffingAdvice {
    /// What it is about.
    pub network: Network,
    /// What was asked.
    pub aim: Aim,
    /// The best so far, while the search goes on.
    pub leading: Option<CurvePoint>,
    /// Today's staffing, and what is proposed.
    pub found: Option<(Staffing, Proposal)>,
    /// The best share at each cost.
    pub curve: Vec<CurvePoint>,
    /// What small changes to today's staffing buy.
    pub levers: Vec<Lever>,
    /// The highest arrival rate that today's staffing holds.
    pub peak: Option<Peak>,
    seed: u64,
}

impl StaffingAdvice {
    /// Searches for the staffing of a workflow that has been checked. If `in_full`, it goes on to the
    /// curve, the levers and the peak. `grown` sees each step.
    pub fn of(
        workflow: &Workflow,
        checks: &ChecksAndLoads,
        aim: Aim,
        in_full: bool,
        seed: u64,
        progress: &Progress,
        grown: impl Fn(&Self),
    ) -> Result<Self, Refusal> {
        let Some((network, _)) = &checks.solved else {
            let reason = checks.obstacle().unwrap_or_default().detail;
            return Err(Problem::error(Element::Workflow, reason).into());
        };
        let mut search = Search::new(network, seed, progress)?;
        let mut advice = Self {
            network: network.clone(),
            aim,
            leading: None,
            found: None,
            curve: Vec::new(),
            levers: Vec::new(),
            peak: None,
            seed,
        };
        let proposal = match aim {
            Aim::Cheapest => search.cheapest(|point| {
                advice.leading = Some(point);
                grown(&advice);
            })?,
            Aim::Budget(budget) => search.within(budget)?,
            Aim::Paper => search.by_paper(&promises(workflow, network))?,
        };
        advice.found = Some((search.today()?, proposal));
        if in_full {
            grown(&advice);
            advice.curve = search.curve()?;
            grown(&advice);
            advice.levers = search.levers()?;
            grown(&advice);
            advice.peak = search.peak()?;
        }
        Ok(advice)
    }

    /// The changes that give the pools these servers.
    pub fn changes(&self, servers: &[u32]) -> Vec<Setting> {
        let pools = self.network.pools.iter().zip(servers);
        let changed = pools.filter(|(pool, servers)| pool.servers != **servers);
        changed.map(|(pool, &servers)| Setting::Servers(pool.id.clone(), servers)).collect()
    }

    /// A point of the curve in words: its size, its cost and its share on time.
    pub fn describe(point: &CurvePoint) -> String {
        format!("{}: about {}", size(&point.servers, point.cost_per_hour), Share(point.share))
    }

    /// The proposal, or how far the search is.
    pub fn headline(&self) -> Headline {
        let Some((today, Proposal { staffing, obstacle })) = &self.found else {
            let best = self.leading.as_ref().map(|it| {
                let size = size(&it.servers, it.cost_per_hour);
                format!("Best so far: {size}, about {}.", Share(it.share))
            });
            return Headline::new(Outlook::Waiting, "Searching…", best.unwrap_or_default());
        };
        let (target, size) = (self.network.target, size(&staffing.servers, staffing.cost_per_hour));
        let mut reached = match staffing.on_time {
            None => format!("{size}: overloaded"),
            share => format!("{size}: {} on time", Cell::estimate(share, Scale::Share)),
        };
        if !staffing.meets(target) {
            reached += &format!(", short of {target}");
        }
        let change = staffing.change_from(today, &self.network);
        let (text, detail) = match obstacle {
            Some(obstacle) if self.aim == Aim::Cheapest => (
                format!("No staffing reaches {target}"),
                format!("{obstacle} The best staffing: {change}."),
            ),
            Some(obstacle) => (reached, format!("{obstacle} {change}.")),
            None => (reached, format!("{change}.")),
        };
        let mut details = vec![detail];
        if staffing.keeps_up() {
            // The first goal is the workflow's own.
            let others = staffing.goals.iter().zip(&today.goals).skip(1);
            details.extend(others.filter_map(|it| self.shortfall(it)));
        }
        let detail = details.join(" ");
        if let Some(doubts) = summarize(&staffing.doubts) {
            let text = format!("Unknown. If the model is right: {text}.");
            return Headline::new(Outlook::Unknown, text, format!("{doubts} {detail}"));
        }
        let outlook = if obstacle.is_some() { Outlook::Bad } else { staffing.verdict().into() };
        Headline::new(outlook, format!("{text}."), detail)
    }

    /// What becomes of another workflow, if the proposal does not meet its target.
    fn shortfall(&self, (proposed, today): (&Goal, &Goal)) -> Option<String> {
        if proposed.verdict? == Verdict::Met {
            return None;
        }
        let Goal { name, target, .. } = proposed;
        let [before, after] = [today, proposed].map(|goal| {
            goal.share.map_or("overloaded".to_owned(), |share| Share(share.value).to_string())
        });
        let means = if matches!(self.aim, Aim::Budget(_)) { " on this budget" } else { "" };
        let fate = if proposed.is_no_worse_than(today) { "is left no worse" } else { "gets worse" };
        Some(format!(
            "\"{name}\" cannot be brought to its {target}{means}, and {fate}: {before} → {after}."
        ))
    }

    /// How each workflow fares today and with the proposal, if several share the pools.
    pub fn goals(&self) -> Option<Table> {
        let (today, Proposal { staffing, .. }) = self.found.as_ref()?;
        let figure = |staffing: &Staffing, goal: &Goal| match goal.share {
            None if staffing.keeps_up() => "keeps up".to_owned().into(),
            None => "overloaded".to_owned().into(),
            share => Cell::estimate(share, Scale::Share),
        };
        let rows = today.goals.iter().zip(&staffing.goals).map(|(before, after)| {
            let goal = after.deadline.map(|deadline| format!("{} within {deadline}", after.target));
            let verdict = Verdict::judge(after.verdict, &staffing.doubts);
            [
                after.name.clone().into(),
                goal.unwrap_or("none".to_owned()).into(),
                figure(today, before),
                figure(staffing, after),
                verdict.map_or(Cell::Empty, |it| it.words().to_owned().into()),
            ]
        });
        let headings = ["Workflow", "Goal", "Today", "Proposed", "Verdict"];
        (staffing.goals.len() > 1).then(|| Table::new("Workflows that share pools", headings, rows))
    }

    /// How many arrivals today's staffing holds, in a sentence.
    pub fn capacity(&self) -> Option<String> {
        let Peak { rate, factor, .. } = self.peak?;
        let is_shared = self.network.sources.len() > 1;
        let others = if is_shared { " Other workflows may miss theirs sooner." } else { "" };
        let is_sure = self.network.doubts.is_empty();
        let opening = if is_sure { "Today's" } else { "If the model is right, today's" };
        Some(format!(
            "{opening} staffing meets the target up to {rate}, which is {}% of today's arrivals.{others}",
            significant(100.0 * factor, 3)
        ))
    }

    /// Cost against share. Its first tips are the points of the curve.
    pub fn chart(&self) -> Chart {
        let is_free = self.network.pools.iter().all(|pool| pool.cost_per_hour == 0.0);
        let spent = |servers: &[u32], cost: f64| {
            if is_free { servers.iter().copied().map(f64::from).sum() } else { cost }
        };
        let costs = if is_free {
            Axis::new("Servers", Scale::Whole)
        } else {
            Axis::new("Cost an hour", Scale::Number)
        };
        let mut chart = Chart::new("Within deadline", costs, Axis::new("", Scale::Share));
        let points: Vec<[f64; 2]> =
            self.curve.iter().map(|it| [spent(&it.servers, it.cost_per_hour), it.share]).collect();
        for (point, &at) in self.curve.iter().zip(&points) {
            chart.tip(at, Self::describe(point));
        }
        chart.add("target", Ink::Bad, Mark::AtY(self.network.target.0));
        let line = Mark::Line { points, dash: Dash::Solid, marker: Some(Marker::Disc) };
        chart.add("", Ink::Accent, line);
        if let Some((today, Proposal { staffing, .. })) = &self.found {
            for (name, it, ink, marker) in [
                ("today", today, Ink::Warning, Marker::Diamond),
                ("proposed", staffing, Ink::Good, Marker::Ring),
            ] {
                let share = it.on_time.map_or(0.0, |share| share.value);
                let at = [spent(&it.servers, it.cost_per_hour), share];
                chart.add(name, ink, Mark::Points(vec![at], marker));
            }
        }
        chart
    }

    /// What each lever buys.
    pub fn ranking(&self) -> Table {
        let rows = self.levers.iter().map(|it| {
            let change = it.change.describe(&self.network).into();
            [change, Cell::Change(it.on_time, Scale::Share), Cell::Change(it.mean, Scale::Time)]
        });
        let headings = ["Change", "Within deadline", "Mean time"];
        Table::new("What one change to today buys", headings, rows)
    }

    /// All of it, for a report.
    pub fn findings(&self) -> Findings {
        let proposed = self.found.iter().flat_map(|(_, proposal)| &proposal.staffing.servers);
        let rows = self.network.pools.iter().zip(proposed).map(|(pool, &servers)| {
            let [today, proposed] =
                [pool.servers, servers].map(|it| Cell::Number(it.into(), Scale::Whole));
            [pool.label().into(), today, proposed]
        });
        let exhibits = [
            (!self.curve.is_empty()).then(|| Exhibit::Chart(self.chart())),
            Some(Exhibit::Table(Table::new("Servers", ["Pool", "Today", "Proposed"], rows))),
            self.goals().map(Exhibit::Table),
            (!self.levers.is_empty()).then(|| Exhibit::Table(self.ranking())),
        ];
        let method = format!(
            "The proposal was confirmed from seed {}, on other cases than the search saw. Intervals are 95%.",
            self.seed
        );
        Findings {
            headline: self.headline(),
            exhibits: exhibits.into_iter().flatten().collect(),
            assumptions: self.capacity().into_iter().chain([method]).collect(),
            ..Findings::default()
        }
    }
}

/// The size and cost of a staffing, in words.
fn size(servers: &[u32], cost_per_hour: f64) -> String {
    let total = count(servers.iter().copied().map(u64::from).sum::<u64>(), "server");
    if cost_per_hour > 0.0 {
        format!("{total} at {} an hour", significant(cost_per_hour, 4))
    } else {
        total
    }
}

/// What each of the workflow's tasks promises, for the paper's way of sizing.
fn promises(workflow: &Workflow, network: &Network) -> Vec<Promise> {
    let promise = |task: &Task| {
        let activity = workflow.nodes.get(&network.steps[task.step].node)?.activity()?;
        Some(Promise { within: activity.within, share: activity.share })
    };
    network.own_tasks().iter().map(|task| promise(task).unwrap_or_default()).collect()
}

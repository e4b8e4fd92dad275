//! A rollout under the three policies, in words, tables and charts.

use std::sync::Arc;

use indexmap::IndexSet;
use slackline_base::{
    estimate::Estimate,
    items::Id,
    progress::Progress,
    units::{Seconds, Share, count, significant},
};
use slackline_simulation::simulator::Halt;
use slackline_view::chart::{Axis, Cell, Chart, Dash, Ink, Mark, Scale, Table};

use crate::{
    model::Workflow,
    versions::{
        Repository, Workspace,
        protocol::Policy,
        rollout::{FollowedCall, Offered, PolicyOutcome, Rollout, RolloutPeriod},
    },
};

/// The most lines in the chart of versions.
const MAX_LINES: usize = 12;

/// One rollout, run on the same cases under each policy.
#[derive(Clone, Debug)]
pub struct RolloutAnswer {
    /// What is run.
    pub rollout: Arc<Rollout>,
    /// The policies that have been run so far, in the order of [`Policy::ALL`].
    pub outcomes: Vec<PolicyOutcome>,
    /// How many runs each policy gets.
    pub replications: u64,
    /// The seed of the cases.
    pub seed: u64,
}

/// What to call a policy.
pub fn policy_label(policy: Policy) -> &'static str {
    match policy {
        Policy::Latest => "Always latest",
        Policy::Snapshot => "Snapshot",
        Policy::Semantic => "Semantic",
    }
}

fn middle(period: &RolloutPeriod) -> f64 {
    period.span[0].0.midpoint(period.span[1].0)
}

impl RolloutAnswer {
    /// Checks the rollout that a repository schedules, and runs it under each policy. `grown` sees
    /// the answer before each policy is run. Without `replications`, all this takes about a second.
    pub fn of(
        workspace: Workspace,
        repository: &Repository,
        workflow: &Workflow,
        replications: Option<u64>,
        seed: u64,
        progress: &Progress,
        mut grown: impl FnMut(&Self),
    ) -> Result<Self, Halt> {
        let rollout = Rollout::new(workspace, repository, workflow).map_err(|it| it[0].clone())?;
        let replications = replications.unwrap_or(rollout.usual_replications());
        progress.begin((3.0 * rollout.cases() * replications as f64) as u64);
        let mut answer =
            Self { rollout: Arc::new(rollout), outcomes: Vec::new(), replications, seed };
        for policy in Policy::ALL {
            grown(&answer);
            answer.outcomes.push(answer.rollout.run(policy, replications, seed, progress)?);
        }
        Ok(answer)
    }

    /// Whether every policy has been run.
    pub fn is_complete(&self) -> bool {
        self.outcomes.len() == Policy::ALL.len()
    }

    fn outcome(&self, policy: Policy) -> Option<&PolicyOutcome> {
        self.outcomes.iter().find(|it| it.policy == policy)
    }

    /// A case of the first replication on which the policies differ, if they do on any.
    pub fn telling_case(&self) -> Option<u32> {
        self.outcome(Policy::Latest)?.telling_case
    }

    /// The answer in two sentences, once it is complete.
    pub fn headline(&self) -> Option<String> {
        let (semantic, latest) = (self.outcome(Policy::Semantic)?, self.outcome(Policy::Latest)?);
        let about = |it: Estimate| {
            if it.value == 0.0 { "none".to_owned() } else { significant(it.value, 2) }
        };
        if semantic.running.value == 0.0 {
            return Some(
                "No case is under way at a commit, so the policy makes no difference.".into(),
            );
        }
        Some(format!(
            "Of about {} cases under way at a commit, {} gain a change and {} see half of one. \
             With always the latest version, {} would.",
            about(semantic.running),
            about(semantic.gained),
            about(semantic.inconsistent),
            about(latest.inconsistent)
        ))
    }

    /// How it was run, in a sentence.
    pub fn method(&self) -> String {
        let (runs, length) = (count(self.replications, "replication"), self.rollout.length);
        format!(
            "{runs} of {length} that begin empty, from seed {}. Counts are for one. Intervals are 95%.",
            self.seed
        )
    }

    /// The commits and their times.
    pub fn schedule(&self) -> Table {
        let rows = self.rollout.commits.iter().map(|it| {
            [
                it.number.to_string().into(),
                Cell::Number(it.at.0, Scale::Time),
                it.message.as_str().into(),
            ]
        });
        Table::new("Commits", ["Commit", "At", "Message"], rows)
    }

    /// The policies side by side.
    pub fn policies(&self) -> Table {
        let row = |it: &PolicyOutcome| {
            let count = |count| Cell::Estimate(count, Scale::Number);
            [
                policy_label(it.policy).into(),
                count(it.running),
                count(it.gained),
                count(it.inconsistent),
                Cell::estimate(it.on_time, Scale::Share),
                Cell::estimate(it.mean, Scale::Time),
            ]
        };
        let headings =
            ["Policy", "Under way", "Gained", "Inconsistent", "Within deadline", "Mean time"];
        Table::new("Policies", headings, self.outcomes.iter().map(row))
    }

    /// The definitions that are called, beginning with those that a commit of the rollout writes.
    pub fn definitions(&self) -> IndexSet<Id> {
        let scheduled = self.rollout.versions().filter(|it| it.is_scheduled);
        scheduled.chain(self.rollout.versions()).map(|it| it.definition).collect()
    }

    /// Each version's share of the calls of a definition, over time.
    pub fn mix(&self, policy: Policy, definition: &Id) -> Chart {
        let title = format!("Versions of {definition} in use");
        let mut chart = self.over_time(&title, Axis::new("", Scale::Share).with_zero());
        let periods = self.outcome(policy).map_or(&[][..], |it| &it.periods);
        let all = self.rollout.versions().enumerate();
        let mut versions: Vec<_> = all.filter(|it| it.1.definition == *definition).collect();
        chart.note = match versions.len() {
            ..=MAX_LINES => policy_label(policy).to_owned(),
            all => format!("{}, the newest {MAX_LINES} of {all}", policy_label(policy)),
        };
        versions.drain(..versions.len().saturating_sub(MAX_LINES));
        versions.sort_by(|a, b| a.1.name.cmp(&b.1.name));
        for (line, (version, Offered { name, .. })) in versions.into_iter().enumerate() {
            let points: Vec<[f64; 2]> =
                periods.iter().filter_map(|it| Some([middle(it), it.mix[version]?])).collect();
            for &[time, share] in &points {
                let tip = format!("{name}: {} of calls at {}", Share(share), Seconds(time));
                chart.tip([time, share], tip);
            }
            chart.add_series(name, line, points);
        }
        chart
    }

    /// The share within the deadline or, without one, the mean time, by when cases or rounds began.
    pub fn timeliness(&self) -> Chart {
        let network = &self.rollout.network;
        let (title, scale) = match network.deadline {
            Some(deadline) => (format!("Within {deadline}"), Scale::Share),
            None => ("Mean time".to_owned(), Scale::Time),
        };
        let mut chart = self.over_time(&title, Axis::new("", scale));
        let unit = if network.rounds().is_some() { "round" } else { "case" };
        chart.note = format!("by the start of the {unit}");
        for (line, outcome) in self.outcomes.iter().rev().enumerate() {
            let name = policy_label(outcome.policy);
            let figures = || {
                outcome.periods.iter().filter_map(|it| Some((middle(it), it.on_time.or(it.mean)?)))
            };
            if outcome.policy == Policy::Semantic {
                let bounded = figures().filter(|(_, it)| it.margin().is_finite());
                let band = bounded.map(|(time, it)| [time, it.low, it.high]).collect();
                chart.add("", Ink::Accent, Mark::Band(band));
            }
            chart.add_series(name, line, figures().map(|(time, it)| [time, it.value]).collect());
            for (time, it) in figures() {
                let figure = Cell::Estimate(it, scale);
                chart.tip([time, it.value], format!("{name}: {figure} at {}", Seconds(time)));
            }
        }
        if network.deadline.is_some() {
            let points = [0.0, self.rollout.length.0].map(|time| [time, network.target.0]);
            chart.add("target", Ink::Muted, Mark::line(points.into(), Dash::Dotted));
        }
        chart
    }

    /// An empty chart with a line at each commit.
    fn over_time(&self, title: &str, y: Axis) -> Chart {
        let x =
            Axis { ends: [Some(0.0), Some(self.rollout.length.0)], ..Axis::new("", Scale::Time) };
        let mut chart = Chart::new(title, x, y);
        self.rollout.commits.iter().for_each(|it| chart.add("", Ink::Muted, Mark::AtX(it.at.0)));
        chart
    }
}

/// The calls of a case that was followed.
pub fn calls_table(calls: &[FollowedCall]) -> Table {
    let row = |it: &FollowedCall| {
        [
            it.title().into(),
            Cell::Number(it.at.0, Scale::Time),
            format!("{} v{}", it.variant, it.version).into(),
            it.choice().into(),
            it.reason.to_string().into(),
        ]
    };
    let headings = ["Call", "At", "Binds", "Why this variant", "Why this version"];
    Table::new("Calls", headings, calls.iter().map(row))
}

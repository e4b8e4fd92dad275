//! A rollout under the three policies, in words, tables and charts.

use indexmap::IndexSet;
use slackline_base::{
    estimate::Estimate,
    items::Id,
    progress::Progress,
    units::{Seconds, Share, count, significant},
};
use slackline_simulation::simulator::Halt;
use slackline_view::chart::{Axis, Cell, Chart, Dash, Ink, Mark, Scale, Table};

use crate::versions::{
    protocol::Policy,
    rollout::{Call, Offered, Outcome, Period, Rollout},
};

/// The most lines in the chart of versions.
const MAX_LINES: usize = 12;

/// One rollout, run on the same cases under each policy.
#[derive(Debug)]
pub struct Comparison {
    /// What was run.
    pub rollout: Rollout,
    /// In the order of [`Policy::ALL`].
    pub outcomes: [Outcome; 3],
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

fn middle(period: &Period) -> f64 {
    period.span[0].0.midpoint(period.span[1].0)
}

impl Comparison {
    /// Runs a rollout, with as many replications as take under a second unless they are given.
    pub fn of(
        rollout: Rollout,
        replications: Option<u64>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Halt> {
        let replications = replications.unwrap_or(rollout.usual_replications());
        progress.begin((3.0 * rollout.cases() * replications as f64) as u64);
        let [first, second, third] =
            Policy::ALL.map(|it| rollout.run(it, replications, seed, progress));
        Ok(Self { outcomes: [first?, second?, third?], rollout, seed })
    }

    /// What came of one policy.
    pub fn outcome(&self, policy: Policy) -> &Outcome {
        self.outcomes.iter().find(|it| it.policy == policy).unwrap_or(&self.outcomes[0])
    }

    /// A case of the first replication on which the policies differ, if they do on any.
    pub fn telling_case(&self) -> Option<u32> {
        self.outcome(Policy::Latest).telling_case
    }

    /// The answer in two sentences.
    pub fn headline(&self) -> String {
        let (semantic, latest) = (self.outcome(Policy::Semantic), self.outcome(Policy::Latest));
        let about = |it: Estimate| {
            if it.value == 0.0 { "none".to_owned() } else { significant(it.value, 2) }
        };
        if semantic.running.value == 0.0 {
            return "No case is under way at a commit, so the policy makes no difference."
                .to_owned();
        }
        format!(
            "Of about {} cases under way at a commit, {} gain a change and {} see half of one. \
             With always the latest version, {} would.",
            about(semantic.running),
            about(semantic.gained),
            about(semantic.inconsistent),
            about(latest.inconsistent)
        )
    }

    /// How it was run, in a sentence.
    pub fn method(&self) -> String {
        let (runs, length) =
            (count(self.outcomes[0].replications, "replication"), self.rollout.length);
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
        let row = |it: &Outcome| {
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
        let periods = &self.outcome(policy).periods;
        let mut versions: Vec<_> = self
            .rollout
            .versions()
            .enumerate()
            .filter(|it| it.1.definition == *definition)
            .collect();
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
                chart.tip(
                    [time, share],
                    format!("{name}: {} of calls at {}", Share(share), Seconds(time)),
                );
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
        chart.note = format!(
            "by the start of the {}",
            if network.rounds().is_some() { "round" } else { "case" }
        );
        for (line, outcome) in self.outcomes.iter().rev().enumerate() {
            let name = policy_label(outcome.policy);
            let figures = || {
                outcome.periods.iter().filter_map(|it| Some((middle(it), it.on_time.or(it.mean)?)))
            };
            if outcome.policy == Policy::Semantic {
                let bounded = figures().filter(|(_, it)| it.margin().is_finite());
                chart.add(
                    "",
                    Ink::Accent,
                    Mark::Band(bounded.map(|(time, it)| [time, it.low, it.high]).collect()),
                );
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
pub fn story(calls: &[Call]) -> Table {
    let row = |it: &Call| {
        [
            it.title().into(),
            Cell::Number(it.at.0, Scale::Time),
            format!("{} v{}", it.variant, it.version).into(),
            it.choice().into(),
            it.reason.to_string().into(),
        ]
    };
    Table::new(
        "Calls",
        ["Call", "At", "Binds", "Why this variant", "Why this version"],
        calls.iter().map(row),
    )
}

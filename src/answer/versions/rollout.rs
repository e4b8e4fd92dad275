//! A rollout under the three policies, in words, tables and charts.

use crate::{
    chart::{Axis, Cell, Chart, Dash, Ink, Mark, Scale, Table},
    progress::Progress,
    simulation::{Estimate, Halt},
    units::{count, significant},
    versions::{
        protocol::Policy,
        rollout::{Call, Outcome, Period, Rollout},
    },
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
    /// Runs a rollout, with as many replications as take about a second unless they are given.
    pub fn of(
        rollout: Rollout,
        replications: Option<u64>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Halt> {
        let replications = replications.unwrap_or(rollout.usual_replications());
        progress.set_total((3.0 * rollout.cases() * replications as f64) as u64);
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

    /// Each version's share of the calls of its definition, over time.
    pub fn mix(&self, policy: Policy) -> Chart {
        let mut chart = self.over_time("Versions in use", Axis::new("", Scale::Share).with_zero());
        let periods = &self.outcome(policy).periods;
        let versions = self.rollout.versions().into_iter().enumerate();
        // Those that a commit brings or replaces are what the chart is about.
        let moved = self.rollout.moved();
        for (line, (version, name)) in versions.filter(|it| moved[it.0]).take(MAX_LINES).enumerate()
        {
            let points: Vec<[f64; 2]> =
                periods.iter().filter_map(|it| Some([middle(it), it.mix[version]?])).collect();
            for &[time, share] in &points {
                let (share_text, time_text) = (Scale::Share.spell(share), Scale::Time.spell(time));
                chart.tip(
                    [time, share],
                    format!("{name}: {share_text} of its definition's calls at {time_text}"),
                );
            }
            chart.add_series(name, line, points);
        }
        chart.note = policy_label(policy).to_owned();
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
                chart.tip(
                    [time, it.value],
                    format!("{name}: {figure} at {}", Scale::Time.spell(time)),
                );
            }
        }
        if network.deadline.is_some() {
            let points = [0.0, self.rollout.length.0].map(|time| [time, network.target.0]);
            chart.add("Target", Ink::Muted, Mark::line(points.into(), Dash::Dotted));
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
        let times = if it.times > 1 { format!(", {} times", it.times) } else { String::new() };
        [
            format!("{}{times}", it.name).into(),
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

//! A model and its scenarios, side by side.

use slackline_base::{
    progress::{Cancelled, Progress},
    reading::Reading,
    units::count,
};
use slackline_view::{
    chart::{Axis, Block, Cell, Chart, Exhibit, Ink, Mark, Marker, Table},
    findings::{Findings, Headline, Outlook},
};

use super::{Effort, Figure, Knob, Measured, measure::measure};
use crate::{Model, Project, scenarios::Scenario};

/// The figures of a model, and then of each scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Each has a name, its changes in words, and its figures.
    pub entries: Vec<(String, Vec<String>, Measured)>,
    seed: u64,
}

impl Comparison {
    /// Measures them all on the same random numbers.
    pub fn of(
        project: &Project,
        model: Model,
        scenarios: &[Scenario],
        effort: Effort,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let variations: Vec<_> =
            [&[][..]].into_iter().chain(scenarios.iter().map(|it| &it.changes[..])).collect();
        progress.set_total(variations.len() as u64);
        let knobs = Knob::all(project, model);
        let words = |scenario: &Scenario| {
            let changes = scenario.changes.iter().map(|change| {
                match knobs.iter().find(|it| it.base.is_about(change)) {
                    Some(knob) => knob.describe(knob.value_of(change)),
                    None if project.edit_for(model, change).is_some() => change.to_string(),
                    None => format!("{change} (left out: it is no longer in the model)"),
                }
            });
            (scenario.label(), changes.collect())
        };
        let names =
            [("Base".to_owned(), Vec::new())].into_iter().chain(scenarios.iter().map(words));
        let measured = measure(project, &model.id(), &variations, effort, progress)?;
        let entries =
            names.zip(measured).map(|((name, changes), it)| (name, changes, it)).collect();
        Ok(Self { entries, seed: effort.seed })
    }

    /// The results of the scenarios, for the watches.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        let scenarios = self.entries.iter().skip(1);
        scenarios.flat_map(|(name, _, it)| {
            it.readings.iter().map(move |it| it.clone().in_scenario(name))
        })
    }

    /// A figure of each kind that any of them has.
    fn kinds(&self) -> &[Figure] {
        self.entries
            .iter()
            .map(|entry| &entry.2.figures)
            .rev()
            .max_by_key(|it| it.len())
            .map_or(&[], |it| it)
    }

    /// How a figure of an entry differs from that of the base.
    pub fn change(&self, entry: usize, name: &str) -> Cell {
        let [own, base] = [entry, 0].map(|entry| self.entries[entry].2.figure(name));
        own.zip(base)
            .filter(|_| entry > 0)
            .map_or(Cell::Empty, |(own, base)| Cell::Change(own.over(base), own.scale))
    }

    /// A row for each, with every figure and its change from the base.
    pub fn table(&self) -> Table {
        let names = self
            .kinds()
            .iter()
            .flat_map(|it| [it.name.to_owned(), format!("Δ {}", it.name.to_lowercase())]);
        let row = |(index, (name, _, measured)): (usize, &(String, _, Measured))| {
            let cells = self.kinds().iter().flat_map(|kind| {
                [
                    Cell::estimate(measured.figure(kind.name).map(|it| it.estimate), kind.scale),
                    self.change(index, kind.name),
                ]
            });
            [name.as_str().into()].into_iter().chain(cells).collect()
        };
        Table {
            title: "Scenarios".to_owned(),
            headings: ["Scenario".to_owned()].into_iter().chain(names).collect(),
            rows: self.entries.iter().enumerate().map(row).collect(),
        }
    }

    /// The most telling figure of each, with its interval.
    pub fn chart(&self) -> Option<Chart> {
        let kind = self.kinds().first()?;
        let names = Axis::of_names(self.entries.iter().map(|entry| entry.0.clone()).collect());
        let mut chart = Chart::new(kind.name, Axis::new("", kind.scale), names);
        let (mut values, mut intervals) = (Vec::new(), Vec::new());
        for (row, (name, changes, measured)) in self.entries.iter().enumerate() {
            let Some(Figure { estimate, .. }) = measured.figure(kind.name) else { continue };
            values.push([estimate.value, row as f64]);
            intervals.push([estimate.low, estimate.high].map(|end| [end, row as f64]));
            let tip = format!(
                "{name}: {}\n{}",
                Cell::Estimate(*estimate, kind.scale),
                changes.join("\n")
            );
            chart.tip(Block::in_row(row, [f64::MIN, f64::MAX]), tip.trim_end());
        }
        kind.goal
            .into_iter()
            .for_each(|goal| chart.add(kind.goal_name(), Ink::Bad, Mark::AtX(goal)));
        chart.add("", Ink::Accent, Mark::Segments(intervals));
        chart.add("", Ink::Accent, Mark::Points(values, Marker::Diamond));
        Some(chart)
    }

    /// Why figures are missing or in doubt.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let remarked = self.entries.iter().filter(|entry| !entry.2.remark.is_empty());
        remarked.map(|(name, _, measured)| format!("{name}: {}", measured.remark))
    }

    /// All of it, for a report.
    pub fn findings(&self) -> Findings {
        let changes = self.entries.iter().skip(1).map(|(name, changes, _)| match &changes[..] {
            [] => format!("{name} changes nothing."),
            changes => format!("{name}: {}.", changes.join(", ")),
        });
        let method = format!(
            "All ran on the same random numbers, from seed {}. Intervals are 95%, and each change has its own.",
            self.seed
        );
        Findings {
            headline: Headline::new(
                Outlook::Plain,
                format!("{} beside the base.", count(self.entries.len() - 1, "scenario")),
                "",
            ),
            exhibits: [Exhibit::Table(self.table())]
                .into_iter()
                .chain(self.chart().map(Exhibit::Chart))
                .collect(),
            assumptions: changes.chain(self.remarks()).chain([method]).collect(),
            ..Findings::default()
        }
    }
}

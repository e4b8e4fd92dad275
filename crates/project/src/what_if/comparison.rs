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

use super::{
    KeyFigure, Measured, Parameter, Thoroughness,
    measure::{measure, most_figures},
};
use crate::{Model, Project, scenarios::Scenario};

/// The figures of a model, and then of each scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenarioComparison {
    /// The unchanged model comes first, under the name "Base".
    pub entries: Vec<ComparedScenario>,
    seed: u64,
}

/// One row of a comparison.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ComparedScenario {
    /// What people call it.
    pub name: String,
    /// Its changes, in words.
    pub changes: Vec<String>,
    /// Its figures.
    pub measured: Measured,
}

impl ScenarioComparison {
    /// Measures the model and its scenarios on the same random numbers, once with each of the
    /// `efforts`. `grown` sees the comparison after each round.
    pub fn of(
        project: &Project,
        model: Model,
        scenarios: &[Scenario],
        efforts: &[Thoroughness],
        progress: &Progress,
        grown: impl Fn(&Self),
    ) -> Result<Self, Cancelled> {
        let parameters = Parameter::all(project, model);
        let words = |change| match parameters.iter().find(|it| it.base.is_about(change)) {
            Some(parameter) => parameter.describe(parameter.value_of(change)),
            None if project.edit_for(model, change).is_some() => change.to_string(),
            None => format!("{change} (left out: it is no longer in the model)"),
        };
        let mut entries = vec![ComparedScenario { name: "Base".to_owned(), ..Default::default() }];
        let mut variations = vec![&[][..]];
        for it in scenarios {
            let changes = it.changes.iter().map(words).collect();
            entries.push(ComparedScenario { name: it.label(), changes, ..Default::default() });
            variations.push(&it.changes[..]);
        }
        let mut comparison = Self { entries, seed: 0 };
        for &effort in efforts {
            progress.set_total(variations.len() as u64);
            let measured = measure(project, &model.id(), &variations, effort, progress)?;
            for (entry, measured) in comparison.entries.iter_mut().zip(measured) {
                entry.measured = measured;
            }
            comparison.seed = effort.seed;
            grown(&comparison);
        }
        Ok(comparison)
    }

    /// The results of the scenarios, for the watches.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.entries.iter().skip(1).flat_map(|entry| {
            entry.measured.readings.iter().map(|it| it.clone().in_scenario(&entry.name))
        })
    }

    /// A figure of each kind that any of them has.
    fn kinds(&self) -> &[KeyFigure] {
        most_figures(self.entries.iter().rev().map(|entry| &entry.measured))
    }

    /// How a figure of an entry differs from that of the base.
    pub fn change(&self, entry: usize, name: &str) -> Cell {
        match [entry, 0].map(|entry| self.entries[entry].measured.figure(name)) {
            [Some(own), Some(base)] if entry > 0 => Cell::Change(own.over(base), own.scale),
            _ => Cell::Empty,
        }
    }

    /// A row for each, with every figure and its change from the base.
    pub fn table(&self) -> Table {
        let mut headings = vec!["Scenario".to_owned()];
        let mut rows = Vec::from_iter(self.entries.iter().map(|it| vec![Cell::from(&it.name)]));
        for kind in self.kinds() {
            headings.extend([kind.name.to_owned(), format!("Δ {}", kind.name.to_lowercase())]);
            for (index, (entry, row)) in self.entries.iter().zip(&mut rows).enumerate() {
                row.extend([entry.measured.cell(kind), self.change(index, kind.name)]);
            }
        }
        Table { title: "Scenarios".to_owned(), headings, rows }
    }

    /// The most telling figure of each, with its interval.
    pub fn chart(&self) -> Option<Chart> {
        let kind = self.kinds().first()?;
        let names = Axis::of_names(self.entries.iter().map(|it| it.name.clone()).collect());
        let mut chart = Chart::new(kind.name, Axis::new("", kind.scale), names);
        let (mut values, mut intervals) = (Vec::new(), Vec::new());
        for (row, ComparedScenario { name, changes, measured }) in self.entries.iter().enumerate() {
            let Some(KeyFigure { estimate, .. }) = measured.figure(kind.name) else { continue };
            values.push([estimate.value, row as f64]);
            intervals.push([estimate.low, estimate.high].map(|end| [end, row as f64]));
            let tip = format!("{name}: {}\n{}", measured.cell(kind), changes.join("\n"));
            chart.tip(Block::in_row(row, [f64::MIN, f64::MAX]), tip.trim_end());
        }
        if let Some(goal) = kind.goal {
            chart.add(kind.goal_name(), Ink::Bad, Mark::AtX(goal));
        }
        chart.add("", Ink::Accent, Mark::Segments(intervals));
        chart.add("", Ink::Accent, Mark::Points(values, Marker::Diamond));
        Some(chart)
    }

    /// Why figures are missing or in doubt.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let remarked = self.entries.iter().filter(|entry| !entry.measured.remark.is_empty());
        remarked.map(|entry| format!("{}: {}", entry.name, entry.measured.remark))
    }

    /// All of it, for a report.
    pub fn findings(&self) -> Findings {
        let changes = self.entries.iter().skip(1).map(|entry| match &entry.changes[..] {
            [] => format!("{} changes nothing.", entry.name),
            changes => format!("{}: {}.", entry.name, changes.join(", ")),
        });
        let method = format!(
            "All ran on the same random numbers, from seed {}. Intervals are 95%, and each change has its own.",
            self.seed
        );
        let text = format!("{} beside the base.", count(self.entries.len() - 1, "scenario"));
        let chart = self.chart().map(Exhibit::Chart);
        Findings {
            headline: Headline::new(Outlook::Plain, text, ""),
            exhibits: [Exhibit::Table(self.table())].into_iter().chain(chart).collect(),
            assumptions: changes.chain(self.remarks()).chain([method]).collect(),
            ..Findings::default()
        }
    }
}

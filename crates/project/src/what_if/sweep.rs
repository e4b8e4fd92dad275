//! One parameter over a range, as a curve, or two, as a heat map.

use std::sync::Mutex;

use rayon::prelude::*;
use slackline_base::{
    progress::{Cancelled, Progress},
    setting::Setting,
    units::{count, significant},
};
use slackline_view::{
    chart::{Axis, Block, Cell, Chart, Dash, Exhibit, Ink, Mark, Marker, Scale, Table},
    findings::{Findings, Headline, Outlook},
};

use super::{
    KeyFigure, Measured, Parameter, Thoroughness,
    contour::contour,
    measure::{measure, most_figures},
};
use crate::{ModelId, Project};

/// The values that a parameter takes.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepRange {
    /// The parameter.
    pub parameter: Parameter,
    /// Its values, rising.
    pub values: Vec<f64>,
}

impl SweepRange {
    /// The most values of one parameter.
    pub const MAX_POINTS: usize = 200;

    /// At most `points` even steps from one end to the other.
    pub fn new(parameter: Parameter, ends: [f64; 2], points: usize) -> Self {
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let steps = points.clamp(2, Self::MAX_POINTS) - 1;
        let value =
            |step: usize| parameter.rounded(low + (high - low) * step as f64 / steps as f64);
        let mut values = vec![low];
        values.extend((1..steps).map(value).filter(|it| (low..high).contains(it)));
        values.push(high);
        values.dedup();
        Self { parameter, values }
    }

    /// How many values a parameter takes unless told otherwise. With a second one, each takes fewer.
    pub fn usual_points(is_one_of_two: bool) -> usize {
        if is_one_of_two { 9 } else { 21 }
    }

    /// The ends to use unless told otherwise: about half of the model's value, and half as much again.
    pub fn usual_ends(parameter: &Parameter) -> [f64; 2] {
        match (parameter.base.value(), parameter.scale()) {
            (count, Scale::Whole) => {
                [(0.6 * count).floor().max(1.0), (1.5 * count).ceil().max(count + 3.0)]
            }
            (value, _) => [0.5, 1.5].map(|factor| parameter.rounded(factor * value)),
        }
    }
}

/// A grid of variations, and the figures of those that are done.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The parameter that runs from left to right.
    pub across: SweepRange,
    /// The one that runs down, if there are two.
    pub down: Option<SweepRange>,
    /// The figures of each point, row by row. A point that is not done yet has none.
    pub points: Vec<Option<Measured>>,
    seed: u64,
}

impl Sweep {
    /// Measures every point of the grid, on all cores. `grown` sees the sweep after each.
    pub fn of(
        project: &Project,
        model: &ModelId,
        (across, down): (SweepRange, Option<SweepRange>),
        effort: Thoroughness,
        progress: &Progress,
        grown: impl Fn(&Self) + Sync,
    ) -> Result<Self, Cancelled> {
        let count = across.values.len() * down.as_ref().map_or(1, |it| it.values.len());
        progress.set_total(count as u64);
        let sweep = Self { across, down, points: vec![None; count], seed: effort.seed };
        let variations: Vec<Vec<Setting>> = (0..count).map(|point| sweep.settings(point)).collect();
        let shared = Mutex::new(sweep);
        variations.iter().enumerate().par_bridge().try_for_each(|(point, changes)| {
            let measured = measure(project, model, &[changes], effort, progress)?.pop();
            let mut sweep = shared.lock().map_err(|_| Cancelled)?;
            sweep.points[point] = measured.map(|it| Measured { readings: Vec::new(), ..it });
            grown(&sweep);
            Ok(())
        })?;
        shared.into_inner().map_err(|_| Cancelled)
    }

    /// The range that runs across, then the one that runs down.
    pub fn ranges(&self) -> impl Iterator<Item = &SweepRange> {
        [&self.across].into_iter().chain(&self.down)
    }

    /// The column and row of a point.
    fn place(&self, point: usize) -> [usize; 2] {
        [point % self.across.values.len(), point / self.across.values.len()]
    }

    /// Each parameter with its value at a point.
    fn values(&self, point: usize) -> impl Iterator<Item = (&Parameter, f64)> {
        self.ranges().zip(self.place(point)).map(|(it, index)| (&it.parameter, it.values[index]))
    }

    /// The changes that make a point.
    pub fn settings(&self, point: usize) -> Vec<Setting> {
        self.values(point).map(|(parameter, value)| parameter.base.with(value)).collect()
    }

    /// A figure of each kind that the points have.
    pub fn kinds(&self) -> &[KeyFigure] {
        most_figures(self.points.iter().flatten())
    }

    /// The picture of one kind of figure. It has a tip for each point, in order.
    pub fn chart(&self, kind: &KeyFigure) -> Chart {
        let mut chart = match &self.down {
            None => self.curve(kind),
            Some(down) => self.heat_map(down, kind),
        };
        for (point, measured) in self.points.iter().enumerate() {
            let [column, row] = self.place(point);
            let at = match &self.down {
                None => Block { x: [self.across.values[column]; 2], y: [f64::MIN, f64::MAX] },
                Some(_) => cell([column, row]),
            };
            let spell =
                |(it, value): (&Parameter, _)| format!("{} {}", it.name, it.scale().spell(value));
            let values = self.values(point).map(spell).collect::<Vec<_>>().join(", ");
            let figure = measured.as_ref().map_or(Cell::Empty, |it| it.cell(kind));
            let remark = measured.as_ref().map_or("Not done yet.", |it| &it.remark);
            chart.tip(at, format!("{values}: {figure}\n{remark}").trim_end());
        }
        chart
    }

    fn curve(&self, kind: &KeyFigure) -> Chart {
        let SweepRange { parameter, values } = &self.across;
        let mut chart = Chart::new(
            kind.name,
            Axis::new(&parameter.name, parameter.scale()),
            Axis::new("", kind.scale),
        );
        let done = values
            .iter()
            .zip(&self.points)
            .filter_map(|(&x, it)| Some((x, it.as_ref()?.figure(kind.name)?.estimate)));
        // This band cannot be seen. It spans all values, so the axis stays still as points come in.
        let unseen = values.iter().map(|&x| [x, f64::NAN, f64::NAN]).collect();
        chart.add("", Ink::Muted, Mark::Band(unseen));
        let intervals = done.clone().map(|(x, it)| [x, it.low, it.high]).collect();
        chart.add("", Ink::Accent, Mark::Band(intervals));
        let varies_goal =
            matches!(parameter.base, Setting::Deadline(_)) && kind.scale != Scale::Share;
        if !varies_goal && let Some(goal) = kind.goal {
            chart.add(kind.goal_name(), Ink::Bad, Mark::AtY(goal));
        }
        if (values[0]..=values[values.len() - 1]).contains(&parameter.base.value()) {
            chart.add("today", Ink::Muted, Mark::AtX(parameter.base.value()));
        }
        let points = done.map(|(x, it)| [x, it.value]).collect();
        let line = Mark::Line { points, dash: Dash::Solid, marker: Some(Marker::Disc) };
        chart.add("", Ink::Accent, line);
        chart
    }

    fn heat_map(&self, down: &SweepRange, kind: &KeyFigure) -> Chart {
        let axis = |SweepRange { parameter, values }: &SweepRange| Axis {
            label: parameter.name.clone(),
            ..Axis::of_names(values.iter().map(|&it| parameter.scale().spell(it)).collect())
        };
        let mut chart = Chart::new(kind.name, axis(&self.across), axis(down));
        let columns = self.across.values.len();
        let figure = |[column, row]: [usize; 2]| {
            self.points[row * columns + column].as_ref()?.figure(kind.name)
        };
        let done = (0..self.points.len())
            .map(|point| self.place(point))
            .filter_map(|at| Some((at, figure(at)?.estimate.value)));
        let [low, high] =
            done.clone().fold([f64::MAX, f64::MIN], |[a, b], (_, it)| [a.min(it), b.max(it)]);
        let cells = done.map(|(at, value)| {
            let words = if kind.scale == Scale::Share {
                significant((100.0 * value).floor(), 3) + "%"
            } else {
                kind.scale.spell(value)
            };
            (cell(at), ((value - low) / (high - low).max(f64::MIN_POSITIVE)) as f32, words)
        });
        chart.add("", Ink::Accent, Mark::Heat(cells.collect()));
        if kind.goal.is_some() {
            let beyond = |at| figure(at).and_then(|it| Some(it.estimate.value - it.goal?));
            let line = contour([columns, down.values.len()], beyond, 0.0);
            chart.add(kind.goal_name(), Ink::Bad, Mark::Segments(line));
        }
        chart
    }

    /// A row for each point.
    pub fn table(&self) -> Table {
        let kinds = self.kinds();
        let row = |(point, measured): (usize, &Option<Measured>)| {
            let values = self.values(point).map(|(it, value)| Cell::Number(value, it.scale()));
            let figure = |kind| measured.as_ref().map_or(Cell::Empty, |it| it.cell(kind));
            values.chain(kinds.iter().map(figure)).collect()
        };
        let names = self.ranges().map(|it| it.parameter.name.clone());
        Table {
            title: "Sweep".to_owned(),
            headings: names.chain(kinds.iter().map(|it| it.name.to_owned())).collect(),
            rows: self.points.iter().enumerate().map(row).collect(),
        }
    }

    /// All of it, for a report.
    pub fn findings(&self) -> Findings {
        let names: Vec<&str> = self.ranges().map(|range| &*range.parameter.name).collect();
        let remarked: Vec<&Measured> =
            self.points.iter().flatten().filter(|it| !it.remark.is_empty()).collect();
        let remark = remarked.first().map(|it| {
            let points = count(remarked.len(), "point");
            format!("Figures are missing or in doubt at {points}, as here: {}", it.remark)
        });
        let method = format!(
            "Every point ran on the same random numbers, from seed {}. Intervals are 95%.",
            self.seed
        );
        let charts = self.kinds().iter().take(2).map(|kind| Exhibit::Chart(self.chart(kind)));
        let text =
            format!("{}, at {}.", names.join(" against "), count(self.points.len(), "point"));
        Findings {
            headline: Headline::new(Outlook::Plain, text, ""),
            exhibits: charts.chain([Exhibit::Table(self.table())]).collect(),
            assumptions: remark.into_iter().chain([method]).collect(),
            ..Findings::default()
        }
    }
}

fn cell(at: [usize; 2]) -> Block {
    let [x, y] = at.map(|it| [it as f64 - 0.5, it as f64 + 0.5]);
    Block { x, y }
}

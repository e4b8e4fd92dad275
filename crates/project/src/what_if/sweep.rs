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

use super::{Effort, Figure, Knob, Measured, contour::contour, measure::measure};
use crate::{ModelId, Project};

/// The values that a parameter takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    /// The parameter.
    pub knob: Knob,
    /// Its values, rising.
    pub values: Vec<f64>,
}

impl Range {
    /// The most values of one parameter.
    pub const MAX_POINTS: usize = 200;

    /// At most `points` even steps from one end to the other.
    pub fn new(knob: Knob, ends: [f64; 2], points: usize) -> Self {
        let (low, high, points) =
            (ends[0].min(ends[1]), ends[0].max(ends[1]), points.clamp(2, Self::MAX_POINTS));
        let inner = (1..points - 1)
            .map(|point| knob.rounded(low + (high - low) * point as f64 / (points - 1) as f64));
        let mut values: Vec<f64> = [low]
            .into_iter()
            .chain(inner.filter(|it| (low..high).contains(it)))
            .chain([high])
            .collect();
        values.dedup();
        Self { knob, values }
    }

    /// How many values to take, where there is a second parameter or not.
    pub fn usual_points(is_one_of_two: bool) -> usize {
        if is_one_of_two { 9 } else { 21 }
    }

    /// Ends around a parameter's value that show what it does.
    pub fn usual_ends(knob: &Knob) -> [f64; 2] {
        match (knob.base.value(), knob.scale()) {
            (count, Scale::Whole) => {
                [(0.6 * count).floor().max(1.0), (1.5 * count).ceil().max(count + 3.0)]
            }
            (value, _) => [0.5, 1.5].map(|factor| knob.rounded(factor * value)),
        }
    }
}

/// A grid of variations, and the figures of those that are done.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The parameter that runs from left to right.
    pub across: Range,
    /// The one that runs down, if there are two.
    pub down: Option<Range>,
    /// Row by row.
    pub points: Vec<Option<Measured>>,
}

impl Sweep {
    /// One with no point done yet.
    pub fn new(across: Range, down: Option<Range>) -> Self {
        let points =
            vec![None; across.values.len() * down.as_ref().map_or(1, |it| it.values.len())];
        Self { across, down, points }
    }

    fn ranges(&self) -> impl Iterator<Item = &Range> {
        [&self.across].into_iter().chain(&self.down)
    }

    /// The column and row of a point.
    fn place(&self, point: usize) -> [usize; 2] {
        [point % self.across.values.len(), point / self.across.values.len()]
    }

    /// The changes that make a point.
    pub fn settings(&self, point: usize) -> Vec<Setting> {
        self.ranges()
            .zip(self.place(point))
            .map(|(range, index)| range.knob.base.with(range.values[index]))
            .collect()
    }

    /// Measures every point, on all cores. `grown` sees the sweep after each.
    pub fn run(
        self,
        project: &Project,
        model: &ModelId,
        effort: Effort,
        progress: &Progress,
        grown: impl Fn(&Self) + Sync,
    ) -> Result<Self, Cancelled> {
        progress.set_total(self.points.len() as u64);
        let variations: Vec<Vec<Setting>> =
            (0..self.points.len()).map(|point| self.settings(point)).collect();
        let shared = Mutex::new(self);
        variations.iter().enumerate().par_bridge().try_for_each(|(point, changes)| {
            let measured = measure(project, model, &[changes], effort, progress)?.pop();
            let mut sweep = shared.lock().map_err(|_| Cancelled)?;
            sweep.points[point] = measured.map(|it| Measured { readings: Vec::new(), ..it });
            grown(&sweep);
            Ok(())
        })?;
        shared.into_inner().map_err(|_| Cancelled)
    }

    /// A figure of each kind that the points have.
    pub fn kinds(&self) -> &[Figure] {
        self.points
            .iter()
            .flatten()
            .map(|it| &it.figures)
            .max_by_key(|it| it.len())
            .map_or(&[], |it| it)
    }

    /// The picture of one kind of figure. It has a tip for each point, in order.
    pub fn chart(&self, kind: &Figure) -> Chart {
        let figure =
            |point: usize| self.points[point].as_ref()?.figure(kind.name).map(|it| it.estimate);
        let mut chart = match &self.down {
            None => self.curve(kind),
            Some(down) => self.map(down, kind),
        };
        for point in 0..self.points.len() {
            let [column, row] = self.place(point);
            let at = match &self.down {
                None => Block { x: [self.across.values[column]; 2], y: [f64::MIN, f64::MAX] },
                Some(_) => cell([column, row]),
            };
            let values = self.ranges().zip([column, row]).map(|(it, index)| {
                format!("{} {}", it.knob.name, it.knob.scale().spell(it.values[index]))
            });
            let remark = self.points[point].as_ref().map_or("Not done yet.", |it| &it.remark);
            let tip = format!(
                "{}: {}\n{remark}",
                values.collect::<Vec<_>>().join(", "),
                Cell::estimate(figure(point), kind.scale)
            );
            chart.tip(at, tip.trim_end());
        }
        chart
    }

    fn curve(&self, kind: &Figure) -> Chart {
        let Range { knob, values } = &self.across;
        let mut chart =
            Chart::new(kind.name, Axis::new(&knob.name, knob.scale()), Axis::new("", kind.scale));
        let done = values
            .iter()
            .zip(&self.points)
            .filter_map(|(&x, it)| Some((x, it.as_ref()?.figure(kind.name)?.estimate)));
        // Unseen, it keeps the axis still while the points come in.
        chart.add(
            "",
            Ink::Muted,
            Mark::Band(values.iter().map(|&x| [x, f64::NAN, f64::NAN]).collect()),
        );
        chart.add(
            "",
            Ink::Accent,
            Mark::Band(done.clone().map(|(x, it)| [x, it.low, it.high]).collect()),
        );
        kind.goal
            .filter(|_| !matches!(knob.base, Setting::Deadline(_)) || kind.scale == Scale::Share)
            .into_iter()
            .for_each(|goal| chart.add(kind.goal_name(), Ink::Bad, Mark::AtY(goal)));
        if (values[0]..=values[values.len() - 1]).contains(&knob.base.value()) {
            chart.add("today", Ink::Muted, Mark::AtX(knob.base.value()));
        }
        let points = done.map(|(x, it)| [x, it.value]).collect();
        chart.add(
            "",
            Ink::Accent,
            Mark::Line { points, dash: Dash::Solid, marker: Some(Marker::Disc) },
        );
        chart
    }

    fn map(&self, down: &Range, kind: &Figure) -> Chart {
        let axis = |Range { knob, values }: &Range| Axis {
            label: knob.name.clone(),
            ..Axis::of_names(values.iter().map(|&it| knob.scale().spell(it)).collect())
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
            chart.add(
                kind.goal_name(),
                Ink::Bad,
                Mark::Segments(contour([columns, down.values.len()], beyond, 0.0)),
            );
        }
        chart
    }

    /// A row for each point.
    pub fn table(&self) -> Table {
        let row = |(point, measured): (usize, &Option<Measured>)| {
            let values = self
                .ranges()
                .zip(self.place(point))
                .map(|(it, index)| Cell::Number(it.values[index], it.knob.scale()));
            let figure = |kind: &Figure| {
                Cell::estimate(
                    measured.as_ref().and_then(|it| it.figure(kind.name)).map(|it| it.estimate),
                    kind.scale,
                )
            };
            values.chain(self.kinds().iter().map(figure)).collect()
        };
        let headings = self
            .ranges()
            .map(|it| it.knob.name.clone())
            .chain(self.kinds().iter().map(|it| it.name.to_owned()));
        Table {
            title: "Sweep".to_owned(),
            headings: headings.collect(),
            rows: self.points.iter().enumerate().map(row).collect(),
        }
    }

    /// All of it, for a report.
    pub fn findings(&self, seed: u64) -> Findings {
        let names: Vec<&str> = self.ranges().map(|range| &*range.knob.name).collect();
        let remarked: Vec<&Measured> =
            self.points.iter().flatten().filter(|it| !it.remark.is_empty()).collect();
        let remark = remarked.first().map(|it| {
            format!(
                "Figures are missing or in doubt at {}, as here: {}",
                count(remarked.len(), "point"),
                it.remark
            )
        });
        let method = format!(
            "Every point ran on the same random numbers, from seed {seed}. Intervals are 95%."
        );
        let charts = self.kinds().iter().take(2).map(|kind| Exhibit::Chart(self.chart(kind)));
        Findings {
            headline: Headline::new(
                Outlook::Plain,
                format!("{}, at {}.", names.join(" against "), count(self.points.len(), "point")),
                "",
            ),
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

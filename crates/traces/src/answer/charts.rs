//! The charts of a deployment's answer.

use slackline_base::{
    index::{Idx, IndexVec},
    units::Seconds,
};
use slackline_view::chart::{Axis, Block, Chart, Ink, Mark, Scale};

use super::LoadAnswer;
use crate::load::{Assessment, HostIndex, Timeline};

/// The most lines of a chart over time.
const LINES: usize = 6;

/// How the loads varied while the traces were recorded.
pub struct LoadOverTime {
    /// The figures behind the charts.
    pub timeline: Timeline,
    /// The loads of the busiest nodes, and what the busiest objects add to them.
    pub charts: [Chart; 2],
}

/// The indices of the `most` greatest of some values, greatest first.
fn ranked<I: Idx>(values: impl Iterator<Item = f64>, most: usize) -> Vec<I> {
    let mut order: Vec<(usize, f64)> = values.enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order.into_iter().take(most).map(|it| I::from_usize(it.0)).collect()
}

fn line_chart<I: Idx>(
    title: &str,
    times: &[f64],
    lines: &IndexVec<I, Vec<f32>>,
    name: impl Fn(I) -> String,
) -> Chart {
    let [x, y] = [Scale::Time, Scale::Number].map(|scale| Axis::new("", scale).with_zero());
    let mut chart = Chart::new(title, x, y);
    let totals = lines.iter().map(|line| line.iter().copied().map(f64::from).sum());
    for (rank, index) in ranked::<I>(totals, LINES).into_iter().enumerate() {
        let points: Vec<[f64; 2]> =
            times.iter().zip(&lines[index]).map(|(&x, &y)| [x, y.into()]).collect();
        for &[x, y] in &points {
            chart.tip([x, y], format!("{}: {y:.2} at {}", name(index), Seconds(x)));
        }
        chart.add_series(name(index), rank, points);
    }
    chart
}

impl LoadAnswer {
    /// Bars for the `most` loaded nodes, with outlines for their baseline.
    pub fn node_bars(&self, most: usize) -> Chart {
        let Assessment { baseline, loads, names, .. } = &self.assessment;
        let higher = loads.nodes.iter().zip(&baseline.nodes).map(|(a, b)| a.load.max(b.load));
        let rows: Vec<HostIndex> = ranked(higher, most);
        let y = Axis::of_names(rows.iter().map(|&node| names[node].clone()).collect());
        let mut chart = Chart::new("Load by node", Axis::new("", Scale::Number).with_zero(), y);
        let [before, after] = [baseline, loads].map(|it| {
            let loads = rows.iter().map(|&node| it.nodes[node].load);
            loads.enumerate().map(|(row, load)| Block::in_row(row, [0.0, load])).collect()
        });
        if self.deployment.has_trials() {
            chart.add("with your moves", Ink::Accent, Mark::Bars(after));
            chart.add("before", Ink::Text, Mark::HollowBars(before));
        } else {
            chart.add("", Ink::Accent, Mark::Bars(after));
        }
        for (row, &node) in rows.iter().enumerate() {
            let text = format!("{}: {:.2}", names[node], loads.nodes[node].load);
            chart.tip(Block::in_row(row, [0.0, f64::MAX]), text);
        }
        chart
    }

    /// The loads over time, if the deployment has traces that began at different times.
    pub fn over_time(&self) -> Option<LoadOverTime> {
        let Self { deployment, assessment, .. } = self;
        let timeline = Timeline::of(&deployment.traced.as_ref()?.recording, deployment);
        let Timeline { times, nodes, objects, .. } = &timeline;
        if times.len() < 2 {
            return None;
        }
        let charts = [
            line_chart("Node load over time", times, nodes, |it| assessment.names[it].clone()),
            line_chart("Objects' part in it", times, objects, |it| deployment.objects[it].label()),
        ];
        Some(LoadOverTime { timeline, charts })
    }
}

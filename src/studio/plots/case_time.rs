//! The distribution of case time: simulated as bars, by formula as a line, with the deadline marked.

use egui::{Color32, Stroke, Ui};
use egui_plot::{Axis, Bar, BarChart, Line, LineStyle, VLine};

use super::{axis, heading, round_marks, still};
use crate::{
    calibration::distance,
    network::Network,
    simulation::Outcome,
    studio::scene::Scene,
    units::{Seconds, Share, TimeUnit, significant},
};

/// About how many bars there are.
const BARS: f64 = 40.0;

pub fn show(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    let palette = scene.palette;
    let formula = scene
        .live
        .formula
        .as_ref()
        .filter(|_| scene.live.outcome().is_some() && scene.workflow.observed.is_empty());
    let observed = &scene.workflow.observed;
    let apart =
        distance(observed, &outcome.histogram).map(|distance| format!("··· log, {distance} apart"));
    let key = [
        apart.as_deref().map(|key| (key, palette.good)),
        formula.map(|_| ("— formula", palette.text)),
        network.deadline.map(|_| ("¦ deadline", palette.bad)),
    ];
    heading(ui, "Case time", &key.into_iter().flatten().collect::<Vec<_>>());

    let deadline = network
        .deadline
        .map(|deadline| deadline.0)
        .filter(|&it| it > 0.0 && it < 8.0 * outcome.p99.value);
    let logged_end = observed.get(observed.len() * 19 / 20).map_or(0.0, |time| time.0);
    let end = 1.1 * outcome.p99.value.max(logged_end).max(deadline.unwrap_or(0.0)).max(1e-6);
    // The deadline falls between two bars, so each is wholly on time or wholly late.
    let width = deadline
        .map_or(end / BARS, |deadline| deadline / (deadline / end * BARS).ceil())
        .max(end / 200.0);
    let edges = || {
        (0..=(end / width).ceil() as usize)
            .map(|edge| if edge == 0 { -end } else { edge as f64 * width * (1.0 + 1e-9) })
    };
    let unit = TimeUnit::suiting(Seconds(end / 2.0));
    let scale = unit.measure(Seconds(1.0));
    let heights = |within: Vec<f64>| -> Vec<[f64; 2]> {
        within
            .windows(2)
            .enumerate()
            .map(|(bar, ends)| [(bar as f64 + 0.5) * width * scale, 100.0 * (ends[1] - ends[0])])
            .collect()
    };
    let simulated = heights(outcome.histogram.shares_within(edges()));
    let folded = formula
        .map(|time| heights(edges().map(|edge| time.share_within(Seconds(edge)).0).collect()));
    let within = |edge: f64| {
        observed.iter().filter(|time| time.0 <= edge).count() as f64 / observed.len() as f64
    };
    let logged = apart.is_some().then(|| heights(edges().map(within).collect()));
    let tallest = simulated
        .iter()
        .chain(folded.iter().chain(&logged).flatten())
        .map(|point| point[1])
        .fold(1.0, f64::max);
    let bar = |&[time, share]: &[f64; 2]| {
        let late = network.deadline.is_some_and(|deadline| time > deadline.0 * scale);
        let fill =
            Color32::from(if late { palette.bad } else { palette.accent }).gamma_multiply(0.75);
        Bar::new(time, share).width(0.85 * width * scale).fill(fill).stroke(Stroke::NONE)
    };

    let times = axis(scene, Axis::X, |time| format!("{} {}", significant(time, 3), unit.symbol));
    let shares = axis(scene, Axis::Y, |share| {
        if share > 0.0 { format!("{}%", significant(share, 2)) } else { String::new() }
    });
    let plot = still(scene, "Case time").custom_x_axes(times).custom_y_axes(shares);
    let shown = plot.x_grid_spacer(round_marks).y_grid_spacer(round_marks).show(ui, |plot| {
        plot.set_plot_bounds_x(0.0..=end * scale);
        plot.set_plot_bounds_y(0.0..=1.1 * tallest);
        plot.bar_chart(
            BarChart::new("Simulated", simulated.iter().map(bar).collect()).allow_hover(false),
        );
        folded.into_iter().for_each(|points| {
            plot.line(Line::new("By formula", points).color(palette.text).allow_hover(false))
        });
        if let Some(points) = logged {
            plot.line(
                Line::new("Log", points)
                    .color(palette.good)
                    .width(2.0)
                    .style(LineStyle::dotted_dense())
                    .allow_hover(false),
            );
        }
        if let Some(deadline) = deadline {
            plot.vline(
                VLine::new("Deadline", deadline * scale)
                    .color(palette.bad)
                    .width(1.5)
                    .style(LineStyle::dashed_dense()),
            );
        }
    });
    let response = shown.response.accessible_name("Distribution of case time");
    if let Some(pointer) = response.hover_pos() {
        let time = unit.times(shown.transform.value_from_position(pointer).x.max(0.0));
        let share = outcome.histogram.shares_within([time.0].into_iter())[0];
        response.on_hover_text_at_pointer(format!("{} finish within {time}", Share(share)));
    }
}

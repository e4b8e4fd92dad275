//! The plots of an outcome, its figures with their intervals, and what they rest on.

use egui::{RichText, ScrollArea, Ui};
use slackline_base::problem::Element;
use slackline_view::chart::Chart;
use slackline_workflow::answer::SimulationResults;

use crate::studio::{exhibit, fields, frame::Request, theme::bold, workflows::WorkflowContext};

pub fn plots(ui: &mut Ui, frame: &WorkflowContext, results: SimulationResults) {
    let is_fresh = frame.live.outcome().is_some();
    if results.outcome.mean.value == 0.0 {
        ui.weak("Cases take no time yet. Add an activity after the start to see plots.");
        return;
    } else if !is_fresh {
        ui.multiply_opacity(0.5);
    }
    let rows = Chart::rows_within(ui.available_height());
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns_const(|[left, middle, right]| {
        let formula =
            frame.live.current.as_ref().and_then(|it| it.formula.as_deref()).filter(|_| is_fresh);
        exhibit::chart(left, frame, &results.case_time(formula, &frame.workflow.observed));
        for (ui, (chart, elements)) in
            [(middle, results.utilization(rows)), (right, results.activity_times(rows))]
        {
            if elements.is_empty() {
                ui.weak(
                    "No pools yet, so nothing queues. Type an activity's servers in the inspector.",
                );
            } else if let Some(tip) = exhibit::chart(ui, frame, &chart).clicked {
                frame.ask(Request::Reveal(elements[tip].clone()));
            }
        }
    });
}

pub fn show(ui: &mut Ui, frame: &WorkflowContext, results: SimulationResults) {
    ui.horizontal_top(|ui| {
        let size = egui::vec2(230.0, ui.available_height());
        ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| {
            let area = ScrollArea::vertical().id_salt("summary").auto_shrink(false);
            area.show(ui, |ui| summary(ui, frame, results));
        });
        let is_selected = |row| match results.element(row) {
            Element::Node(id) => frame.selection.figures.contains(&id),
            _ => false,
        };
        let table = ui.vertical(|ui| exhibit::table(ui, frame, &results.stations(), is_selected));
        if let Some(row) = table.inner {
            frame.ask(Request::Reveal(results.element(row)));
        }
    });
}

fn summary(ui: &mut Ui, frame: &WorkflowContext, results: SimulationResults) {
    let outcome = results.outcome;
    let analysis = frame.live.checks.solved.as_ref().map(|(_, analysis)| analysis);
    let path = analysis
        .and_then(|analysis| analysis.critical_path.as_ref())
        .map(|path| ("Critical path", format!("about {}", path.length)));
    ui.label(bold("Case time"));
    fields::facts(ui, "case time", outcome.summary().into_iter().chain(path));
    if let Some(ends) = results.ends() {
        ui.label(bold("Cases at each end"));
        let counts = ends.rows.iter().map(|row| {
            let by_outcome = row[2..].iter().zip(&ends.headings[2..]);
            let parts = by_outcome
                .filter(|(count, _)| count.figure().is_some_and(|(count, _)| count > 0.0))
                .map(|(count, outcome)| format!("{count} {}", outcome.to_lowercase()));
            (row[0].to_string(), format!("{}: {}", row[1], parts.collect::<Vec<_>>().join(", ")))
        });
        fields::facts(ui, "ends", counts);
    }
    for note in
        [outcome.method()].iter().chain(analysis.iter().flat_map(|analysis| &analysis.caveats))
    {
        ui.label(RichText::new(note).small().weak());
    }
}

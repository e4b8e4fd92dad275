//! Load over time, and the choice of the traces that are counted.

use egui::{Color32, Label, Rect, RichText, Ui, vec2};
use slackline_base::units::Seconds;
use slackline_view::chart::Chart;

use super::{DeploymentAction, DeploymentEditor};
use crate::studio::{exhibit, fields::Field, frame::FrameContext, menus, theme::ROW};

impl DeploymentEditor {
    pub(super) fn show_over_time(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let (shown, traced) = (&self.shown, self.shown.deployment().traced.as_ref());
        let Some(history) = shown.history() else {
            ui.weak("Load over time needs traces that began at different times. Read some, or start the receiver.");
            let bars = shown.answer.node_bars(Chart::rows_within(ui.available_height()));
            exhibit::chart(ui, frame, &bars);
            return;
        };
        let selected =
            traced.and_then(|it| it.range.as_ref()).map(|it| history.timeline.times_of(it));
        let mut chosen = ui.horizontal(|ui| type_range(ui, frame, selected)).inner;
        ui.columns(2, |cells| {
            for (ui, chart) in cells.iter_mut().zip(&history.charts) {
                chosen = drag_range(ui, frame, chart, selected, &mut self.dragged_from).or(chosen);
            }
        });
        if let Some(range) = chosen.map(|times| history.timeline.range(times)) {
            self.shown.narrow(frame, Some(range));
        }
    }
}

fn type_range(
    ui: &mut Ui,
    frame: &FrameContext,
    selected: Option<[Seconds; 2]>,
) -> Option<[Seconds; 2]> {
    let current = selected.unwrap_or([Seconds(0.0), Seconds::MAX]);
    let mut typed = current;
    for ((name, hint), time) in [("From", "start"), ("To", "end")].into_iter().zip(&mut typed) {
        ui.weak(name);
        let now = (time.0 > 0.0 && time.0 < 1e9).then_some(*time);
        let field = ui.allocate_ui(vec2(80.0, ROW - 2.0), |ui| {
            Field::new(frame, name).hint(hint).duration(ui, now)
        });
        *time = field.inner.unwrap_or(*time);
    }
    menus::button(ui, frame, DeploymentAction::WholeTime);
    let hint = RichText::new("Drag across a chart to count only the traces of that time");
    ui.add(Label::new(hint.weak()).truncate());
    (typed != current).then_some(typed)
}

/// Shows a chart with the range shaded, and returns the range of a drag that has just ended.
fn drag_range(
    ui: &mut Ui,
    frame: &FrameContext,
    chart: &Chart,
    selected: Option<[Seconds; 2]>,
    dragged_from: &mut Option<f64>,
) -> Option<[Seconds; 2]> {
    let exhibit::Plotted { response, plot_area, .. } = exhibit::chart(ui, frame, chart);
    let time_at = |at| plot_area.value(plot_area.plot.clamp(at))[0].max(0.0);
    if response.drag_started() {
        *dragged_from = ui.input(|input| input.pointer.press_origin()).map(time_at);
    }
    let pointer =
        response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped());
    let dragged =
        dragged_from.zip(pointer.map(time_at)).map(|(from, to)| [Seconds(from), Seconds(to)]);
    if let Some(times) = dragged.or(selected) {
        let [from, to] = times.map(|time| plot_area.place([time.0, 0.0]).x);
        let band = Rect::from_x_y_ranges(from.min(to)..=from.max(to), plot_area.plot.y_range());
        let shade = Color32::from(frame.palette.accent).gamma_multiply(0.16);
        ui.painter().rect_filled(band, 0.0, shade);
    }
    dragged.filter(|_| response.drag_stopped())
}

//! Play: a run of the real simulator, shown on the diagram at any speed.

use std::sync::Arc;

use egui::{Align2, Context, FontId, Painter, Pos2, Rect, Slider, Ui, vec2};
use lucide_icons::Icon;
use slackline_base::units::{Seconds, significant};
use slackline_simulation::{
    network::{LinkIndex, Network, SUBJECT},
    simulator::{Halt, Occupancy, Replay, Settings, Trace},
};
use slackline_view::diagram::{Diagram, Palette};
use slackline_workflow::answer::ChecksAndLoads;

use super::WorkflowContext;
use crate::studio::{canvas::Camera, job::BackgroundJob};

/// About how many steps a recorded run takes.
const STEPS: f64 = 400_000.0;
/// How long a case is seen to travel from task to task, in real seconds. In the model it takes none.
const TRAVEL: f64 = 0.6;
const MOST_DOTS: usize = 400;

#[derive(Default)]
pub struct CaseAnimation {
    /// The answer whose network is being played.
    subject: Arc<ChecksAndLoads>,
    recording: Option<BackgroundJob<Result<Replay, Halt>>>,
    replay: Option<Replay>,
    /// In simulated seconds.
    clock: f64,
    /// Simulated seconds to a real one.
    speed: f64,
    /// The speed at which two cases arrive in a real second.
    natural_speed: f64,
    paused: bool,
}

impl CaseAnimation {
    pub fn is_loading(&self) -> bool {
        self.recording.is_some()
    }

    /// Records anew when the model has changed. The clock goes on, so the change shows in place.
    pub fn follow(&mut self, context: &Context, checks: &Arc<ChecksAndLoads>) -> Option<String> {
        if !Arc::ptr_eq(&self.subject, checks) {
            (self.subject, self.replay) = (Arc::clone(checks), None);
            self.recording = checks.solved.as_ref().map(|(network, _)| {
                self.natural_speed = 2.0 / network.sources[SUBJECT].rate;
                let network = network.clone();
                BackgroundJob::once(context, move |progress| {
                    let cases = (STEPS / network.steps_per_case()).clamp(2.0, 5000.0) as u32;
                    let trace = Trace::record(&network, cases, Settings::default().seed, progress)?;
                    Ok(Replay::new(&network, &trace))
                })
            });
            if self.speed == 0.0 {
                self.speed = self.natural_speed;
            }
        }
        let news = self.recording.as_mut()?.poll()?;
        self.recording = None;
        // Why a model cannot be run is already in the answer.
        news.map(|replay| self.replay = replay.ok()).err()
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        let Some(replay) = &self.replay else {
            ui.weak(if self.is_loading() {
                "Recording a run…"
            } else {
                "Mend the problems to play cases"
            });
            return;
        };
        let (icon, name) =
            if self.paused { (Icon::Play, "Resume") } else { (Icon::Pause, "Pause") };
        let button = ui.button(char::from(icon).to_string()).accessible_name(name);
        self.paused ^= button.on_hover_text(name).clicked();
        ui.spacing_mut().slider_width = ((ui.available_width() - 250.0) / 2.0).clamp(30.0, 220.0);
        let speeds = self.natural_speed / 100.0..=self.natural_speed * 1000.0;
        ui.add(Slider::new(&mut self.speed, speeds).logarithmic(true).show_value(false))
            .accessible_name("Speed");
        let speed = format!("{}× speed", significant(self.speed, 2));
        ui.add_sized([84.0, 20.0], egui::Label::new(speed).truncate());
        ui.add(Slider::new(&mut self.clock, 0.0..=replay.length).show_value(false))
            .accessible_name("Time");
        ui.label(format!("Clock {}", Seconds(self.clock)));
    }

    pub fn paint(&mut self, ui: &Ui, frame: &WorkflowContext, camera: &Camera, diagram: &Diagram) {
        let (Some(replay), Some((network, _))) = (&self.replay, &self.subject.solved) else {
            return;
        };
        if !self.paused {
            self.clock += self.speed * f64::from(ui.input(|input| input.stable_dt).min(0.1));
            self.clock = if self.clock > replay.length { 0.0 } else { self.clock };
            ui.request_repaint();
        }
        let (painter, view) = (ui.painter_at(camera.screen()), camera.view());
        let lead = TRAVEL * self.speed;
        for (time, links) in replay.moves(self.clock, self.clock + lead).iter().take(MOST_DOTS) {
            let path = path(network, links, frame, diagram);
            let part = 1.0 - ((time - self.clock) / lead) as f32;
            camera.paint_token(&painter, &path, part, frame.palette);
        }
        if camera.zoom() <= 0.25 {
            return;
        }
        // A call shows the cases at all the tasks behind it.
        let mut by_figure = std::collections::BTreeMap::new();
        for (index, task) in network.own_tasks().iter_enumerated() {
            let figure = frame.workflow.nodes.position(&network.steps[task.step].node);
            if let Some(figure) = figure.filter(|&it| view.intersects(diagram.figures[it].rect)) {
                let Occupancy { waiting, working } = replay.occupancy(index, self.clock);
                let all = by_figure.entry(figure).or_insert(Occupancy { waiting: 0, working: 0 });
                (all.waiting, all.working) = (all.waiting + waiting, all.working + working);
            }
        }
        for (figure, all) in by_figure {
            let rect = camera.rect_to_screen(diagram.figures[figure].rect);
            occupants(&painter, frame.palette, rect, all);
        }
    }
}

fn path(
    network: &Network,
    links: &[LinkIndex],
    frame: &WorkflowContext,
    diagram: &Diagram,
) -> Vec<Pos2> {
    let flows = links
        .iter()
        .filter_map(|&link| frame.workflow.flows.position(network.links[link].flow.as_ref()?));
    flows.flat_map(|flow| &diagram.connectors[flow].points).copied().collect()
}

/// Discs below an activity for the cases in work, and squares above it for those in its queue.
fn occupants(
    painter: &Painter,
    palette: &Palette,
    rect: Rect,
    Occupancy { waiting, working }: Occupancy,
) {
    const PITCH: f32 = 8.0;
    let fits = ((rect.width() - 22.0) / PITCH).max(1.0) as usize;
    for (count, start, rounding, colour) in [
        (waiting, rect.left_top() + vec2(5.0, -8.0), 0.0, palette.warning),
        (working, rect.left_bottom() + vec2(5.0, 8.0), 3.0, palette.accent),
    ] {
        let place = |index: usize| start + vec2(index as f32 * PITCH, 0.0);
        for index in 0..count.min(fits) {
            let mark = Rect::from_center_size(place(index), vec2(6.0, 6.0));
            painter.rect_filled(mark, rounding, colour);
        }
        if count > 0 {
            let font = FontId::proportional(11.0);
            painter.text(place(count.min(fits)), Align2::LEFT_CENTER, count, font, colour.into());
        }
    }
}

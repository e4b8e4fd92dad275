//! A slider for each parameter. One drag is one step to undo.

use std::collections::HashMap;

use egui::{Button, Label, RichText, ScrollArea, Slider, Ui, vec2};
use lucide_icons::Icon;
use slackline_project::{Edit, ModelId, scenarios::Scenario, what_if::Knob};
use slackline_view::chart::Scale;

use crate::studio::{
    fields::Field,
    frame::{Change, FrameContext, Request},
    theme::{ROW, bold},
};

#[derive(Default)]
pub struct Sliders {
    /// By name, the value that a slider's range was laid around. It stays while the value is within.
    middles: HashMap<String, f64>,
    drags: u64,
}

impl Sliders {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        model: &ModelId,
        knobs: &[Knob],
        scenario: Option<&Scenario>,
    ) {
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            2.0 * ROW - 3.0,
            knobs.len(),
            |ui, rows| {
                for (row, knob) in rows.map(|row| (row, &knobs[row])) {
                    let own = scenario.and_then(|it| {
                        it.changes.iter().find(|change| change.is_about(&knob.base))
                    });
                    let scope = egui::UiBuilder::new().scope_id(egui::Id::unique(("slider", row)));
                    let moved = ui.scope_builder(scope, |ui| {
                        self.slider(ui, frame, knob, own.map(|it| knob.value_of(it)))
                    });
                    let Some((value, gesture)) = moved.inner else { continue };
                    let edits = match scenario.cloned() {
                        None => frame.project.edits_for(model, &[knob.base.with(value)]),
                        Some(mut scenario) => {
                            scenario.set(knob.base.with(value));
                            scenario.changes.retain(|change| {
                                value != knob.base.value() || !change.is_about(&knob.base)
                            });
                            vec![Edit::PutScenario(scenario)]
                        }
                    };
                    frame.ask(Request::Change(Change {
                        gesture,
                        ..Change::new("Change a parameter", edits)
                    }));
                }
            },
        );
    }

    /// Returns a new value, with the gesture that it is part of. `own` is the scenario's value.
    fn slider(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        knob: &Knob,
        own: Option<f64>,
    ) -> Option<(f64, Option<u64>)> {
        let (mut value, width) = (own.unwrap_or(knob.base.value()), ui.available_width() - 12.0);
        let set = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let name = if own.is_some() { bold(&knob.name) } else { RichText::new(&knob.name) };
            ui.allocate_ui_with_layout(vec2(width - 84.0, ROW - 2.0), *ui.layout(), |ui| {
                ui.set_min_width(width - 84.0);
                ui.add(Label::new(name.size(12.0)).truncate());
            });
            let reset = ui.add_visible(
                own.is_some(),
                Button::new(char::from(Icon::RotateCcw).to_string()).frame(false),
            );
            let reset = reset
                .accessible_name(format!("Reset {}", knob.name))
                .on_hover_text("Follow the model again");
            let shown = knob.scale().spell(value);
            let typed = ui.allocate_ui(vec2(62.0, ROW - 2.0), |ui| {
                Field::new(frame, &knob.name).parsed(ui, &shown, |it| knob.parse(it)).0
            });
            typed.inner.or(reset.clicked().then(|| knob.base.value()))
        });
        let is_count = knob.scale() == Scale::Whole;
        let range = |middle: f64| {
            if is_count { knob.fewest()..=2.0 * middle + 4.0 } else { middle / 4.0..=middle * 4.0 }
        };
        let middle = self.middles.entry(knob.name.clone()).or_insert(value);
        if !range(*middle).contains(&value) && !ui.input(|input| input.pointer.any_down())
            || *middle <= 0.0
        {
            *middle = if value > 0.0 { value } else { 1.0 };
        }
        ui.spacing_mut().slider_width = width;
        let slider = Slider::new(&mut value, range(*middle))
            .logarithmic(!is_count)
            .show_value(false)
            .smart_aim(false);
        let slider = slider
            .clamping(egui::SliderClamping::Edits)
            .step_by(f64::from(is_count))
            .trailing_fill(true);
        let response = ui.add(slider).accessible_name(format!("Slide {}", knob.name));
        self.drags += u64::from(response.drag_started());
        let gesture = egui::Id::unique((&knob.name, self.drags)).value();
        set.inner
            .map(|it| (it, None))
            .or(response.changed().then(|| (knob.rounded(value), Some(gesture))))
    }
}

//! A slider for each parameter. One drag is one step to undo.

use std::collections::HashMap;

use egui::{Button, Label, RichText, ScrollArea, Slider, Ui, vec2};
use lucide_icons::Icon;
use slackline_base::setting::Setting;
use slackline_project::{ModelId, scenarios::Scenario, what_if::Parameter};
use slackline_view::chart::Scale;

use crate::studio::{
    fields::Field,
    frame::{Change, FrameContext},
    theme::{ROW, bold},
};

#[derive(Default)]
pub struct Sliders {
    /// The middle of each slider's range, by its name. It moves only when the value leaves the range.
    middles: HashMap<String, f64>,
    drags: u64,
}

impl Sliders {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        model: &ModelId,
        parameters: &[Parameter],
        scenario: Option<&Scenario>,
    ) {
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, 2.0 * ROW - 3.0, parameters.len(), |ui, rows| {
            for (row, parameter) in rows.map(|row| (row, &parameters[row])) {
                let is_same = |change: &Setting| change.is_about(&parameter.base);
                let own = scenario.and_then(|it| it.changes.iter().find(|it| is_same(it)));
                let own = own.map(|it| parameter.value_of(it));
                let scope = egui::UiBuilder::new().scope_id(egui::Id::unique(("slider", row)));
                let moved = ui.scope_builder(scope, |ui| self.slider(ui, frame, parameter, own));
                let Some((value, gesture)) = moved.inner else { continue };
                let mut scenario = scenario.cloned();
                let mut changes = vec![parameter.base.with(value)];
                // A scenario that is back at the model's value follows the model again.
                if value == parameter.base.value()
                    && let Some(scenario) = &mut scenario
                {
                    scenario.changes.retain(|change| !is_same(change));
                    changes.clear();
                }
                let edits = frame.project.edits_in(model, scenario.as_ref(), &changes);
                let change = Change::new("Change a parameter", edits);
                frame.apply(Change { gesture, ..change });
            }
        });
    }

    /// Returns a new value, with the gesture that it is part of. `own` is the scenario's value.
    fn slider(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        parameter: &Parameter,
        own: Option<f64>,
    ) -> Option<(f64, Option<u64>)> {
        let (mut value, width) =
            (own.unwrap_or(parameter.base.value()), ui.available_width() - 12.0);
        let set = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let name =
                if own.is_some() { bold(&parameter.name) } else { RichText::new(&parameter.name) };
            ui.allocate_ui_with_layout(vec2(width - 84.0, ROW - 2.0), *ui.layout(), |ui| {
                ui.set_min_width(width - 84.0);
                ui.add(Label::new(name.size(12.0)).truncate());
            });
            let reset = Button::new(char::from(Icon::RotateCcw).to_string()).frame(false);
            let reset = ui
                .add_visible(own.is_some(), reset)
                .accessible_name(format!("Reset {}", parameter.name))
                .on_hover_text("Follow the model again");
            let shown = parameter.scale().spell(value);
            let typed = ui.allocate_ui(vec2(62.0, ROW - 2.0), |ui| {
                Field::new(frame, &parameter.name).parsed(ui, &shown, |it| parameter.parse(it))
            });
            typed.inner.or(reset.clicked().then(|| parameter.base.value()))
        });
        let is_count = parameter.scale() == Scale::Whole;
        let range = |middle: f64| {
            if is_count {
                parameter.fewest()..=2.0 * middle + 4.0
            } else {
                middle / 4.0..=middle * 4.0
            }
        };
        let middle = self.middles.entry(parameter.name.clone()).or_insert(value);
        if !range(*middle).contains(&value) && !ui.input(|input| input.pointer.any_down())
            || *middle <= 0.0
        {
            *middle = if value > 0.0 { value } else { 1.0 };
        }
        ui.spacing_mut().slider_width = width;
        let slider = Slider::new(&mut value, range(*middle))
            .logarithmic(!is_count)
            .show_value(false)
            .smart_aim(false)
            .clamping(egui::SliderClamping::Edits)
            .step_by(f64::from(is_count))
            .trailing_fill(true);
        let response = ui.add(slider).accessible_name(format!("Slide {}", parameter.name));
        self.drags += u64::from(response.drag_started());
        let gesture = egui::Id::unique((&parameter.name, self.drags)).value();
        match set.inner {
            Some(typed) => Some((typed, None)),
            None => response.changed().then(|| (parameter.rounded(value), Some(gesture))),
        }
    }
}

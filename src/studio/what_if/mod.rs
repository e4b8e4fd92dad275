//! What if, for any model with parameters: sliders, scenarios side by side, and sweeps.

mod sliders;
mod sweep;

use egui::{Context, ScrollArea, Ui};
use slackline_base::{items::Id, reading::Reading};
use slackline_project::{
    Edit, Model,
    scenarios::Scenario,
    what_if::{Parameter, ScenarioComparison, Thoroughness},
};
use slackline_view::chart::Cell;

use self::{sliders::Sliders, sweep::SweepTab};
use super::{
    command::Command,
    editor::{Seen, Tab, Work},
    exhibit,
    fields::{self, Field},
    frame::{FrameContext, Request},
    job::Answering,
    theme::bold,
};

pub const SLIDERS: Tab = Tab::beside("What if");
pub const COMPARE: Tab = Tab::below("Compare");
const SWEEP: Tab = Tab::below("Sweep");

pub fn tabs(model: Model) -> &'static [Tab] {
    match model {
        Model::Workflow(_) | Model::Pipeline(_) => &[SLIDERS, COMPARE, SWEEP],
        Model::Deployment(_) => &[SLIDERS, COMPARE],
        Model::Net(_) => &[],
    }
}

/// The state of the three tabs. It is made anew for each page.
#[derive(Default)]
pub struct WhatIf {
    /// The scenario that the sliders change. Without one they change the model itself.
    pub chosen: Option<Id>,
    parameters: Vec<Parameter>,
    parameters_for: Seen<u64>,
    sliders: Sliders,
    /// It is worked out again when the semantic revision or a scenario changes.
    comparison: Answering<(u64, Vec<Scenario>), ScenarioComparison>,
    sweep: SweepTab,
    /// The latest readings of the model itself, from its editor.
    own_readings: Option<Vec<Reading>>,
    /// The version of the comparison that the watches last saw.
    published: Seen<Option<u64>>,
}

impl WhatIf {
    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        let Some(model) = frame.model() else { return };
        let is_open = |tab| frame.offers.is_on(Command::Tab(tab));
        if (is_open(SLIDERS) || is_open(SWEEP))
            && self.parameters_for.changed(frame.history.revision())
        {
            self.parameters = Parameter::all(frame.project, model);
        }
        self.sweep.follow(context, frame, &self.parameters, is_open(SWEEP));
        let scenarios: Vec<Scenario> = frame.project.scenarios_of(&model.id()).cloned().collect();
        let is_wanted =
            is_open(COMPARE) || is_open(SLIDERS) || !frame.project.subscriptions.watches.is_empty();
        if scenarios.is_empty() || !is_wanted {
            return self.comparison.put_aside();
        }
        let question = (frame.history.semantic_revision(), scenarios.clone());
        self.comparison.follow(context, frame, question, || {
            let (project, id) = (frame.project.clone(), model.id());
            move |reporter| {
                let Some(model) = project.model(&id) else { return };
                let (efforts, progress) =
                    ([Thoroughness::QUICK, Thoroughness::THOROUGH], &reporter.progress);
                let grown = |it: &ScenarioComparison| reporter.send(it.clone());
                let _ =
                    ScenarioComparison::of(&project, model, &scenarios, &efforts, progress, grown);
            }
        });
    }

    /// The editor's `own` readings with those of the scenarios, if either are new.
    pub fn readings(&mut self, own: Option<Vec<Reading>>) -> Option<Vec<Reading>> {
        let is_new = own.is_some();
        self.own_readings = own.or(self.own_readings.take());
        let own = self.own_readings.as_ref()?;
        let is_settled = self.comparison.work("").is_none();
        let version = self.comparison.fresh().map(|_| self.comparison.version);
        let is_newly_compared = is_settled && self.published.changed(version);
        if !is_new && !is_newly_compared {
            return None;
        }
        let mut readings = own.clone();
        if is_settled && let Some(comparison) = self.comparison.fresh() {
            readings.extend(comparison.readings());
        }
        Some(readings)
    }

    pub fn work(&self) -> Option<Work> {
        self.sweep.work().or(self.comparison.work("Comparing"))
    }

    pub fn cancel(&self) {
        self.comparison.cancel();
        self.sweep.cancel();
    }

    /// Returns whether the tab is one of its own.
    pub fn show(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) -> bool {
        match (tab, frame.model()) {
            (SLIDERS, Some(model)) => self.side(ui, frame, model),
            (COMPARE, Some(model)) => self.compare(ui, frame, model),
            (SWEEP, _) => self.sweep.show(ui, frame, &self.parameters),
            _ => return false,
        }
        true
    }

    fn side(&mut self, ui: &mut Ui, frame: &FrameContext, model: Model) {
        let id = model.id();
        let scenarios = frame.project.scenarios_of(&id);
        let chosen =
            scenarios.clone().enumerate().find(|(_, it)| Some(&it.id) == self.chosen.as_ref());
        let shown = chosen.map_or("Base".to_owned(), |(_, it)| it.label());
        let options = [("Base".to_owned(), None)]
            .into_iter()
            .chain(scenarios.map(|it| (it.label(), Some(it.id.clone()))));
        ui.horizontal(|ui| {
            let list = ui.allocate_ui(egui::vec2(ui.available_width() - 56.0, 22.0), |ui| {
                fields::choose(ui, "Scenario", &shown, options)
            });
            if let Some(picked) = list.inner {
                self.chosen = picked;
            }
            let new = ui.button("New").accessible_name("New scenario");
            if new.on_hover_text("Add a scenario that starts from this one").clicked() {
                let changes = chosen.map(|(_, it)| it.changes.clone()).unwrap_or_default();
                frame.ask(Request::Scenario("Scenario", changes));
            }
        });
        if let Some((index, scenario)) = chosen {
            self.about(ui, frame, index + 1, scenario);
        } else if let Model::Deployment(_) = model {
            ui.weak("Move or replicate objects on the map, and keep that as a scenario.");
        } else {
            ui.weak("These change the model itself. Add a scenario to try changes beside it.");
        }
        self.sliders.show(ui, frame, &id, &self.parameters, chosen.map(|(_, it)| it));
    }

    /// A scenario's name, its answer, and what can be done with it.
    fn about(&self, ui: &mut Ui, frame: &FrameContext, entry: usize, scenario: &Scenario) {
        let label = scenario.label();
        let field = Field::row(frame, "Name").named("Name of the scenario");
        if let Some(name) = field.text(ui, &label) {
            let renamed = Scenario { name, ..scenario.clone() };
            frame.change("Rename scenario", vec![Edit::PutScenario(renamed)]);
        }
        let answer = self.comparison.latest().and_then(|comparison| {
            let figure = comparison.entries.get(entry)?.measured.figures.first()?;
            let value = Cell::Estimate(figure.estimate, figure.scale);
            Some([
                format!("{}: {value}", figure.name),
                format!("Change from the base: {}", comparison.change(entry, figure.name)),
            ])
        });
        let [value, change] = answer.unwrap_or(["No figures yet".to_owned(), " ".to_owned()]);
        ui.add(egui::Label::new(bold(value)).truncate());
        ui.add(egui::Label::new(change).truncate());
        ui.horizontal(|ui| {
            let remove = Edit::RemoveScenario(scenario.id.clone());
            if ui.button("Make it the base").clicked() {
                let edits = frame.project.edits_for(&scenario.of, &scenario.changes);
                frame.change("Apply scenario", edits.into_iter().chain([remove]).collect());
            } else if fields::delete(ui, "scenario", &label) {
                frame.change("Delete scenario", vec![remove]);
            }
        });
    }

    fn compare(&mut self, ui: &mut Ui, frame: &FrameContext, model: Model) {
        let id = model.id();
        let scenarios: Vec<&Scenario> = frame.project.scenarios_of(&id).collect();
        if scenarios.is_empty() {
            ui.weak("No scenarios yet. A scenario is a named set of changes, compared with the model on the same cases.");
            if ui.button("Add a scenario").clicked() {
                frame.ask(Request::Scenario("Scenario", Vec::new()));
            }
            return;
        }
        let Some(comparison) = self.comparison.latest() else {
            return drop(ui.weak("Comparing…"));
        };
        if self.comparison.fresh().is_none() {
            ui.multiply_opacity(0.5);
        }
        let id_at = |row: usize| Some(scenarios.get(row.checked_sub(1)?)?.id.clone());
        let table = comparison.table();
        let width = 88.0 * table.headings.len() as f32;
        if let Some(chart) = comparison.chart().filter(|_| ui.available_width() > width + 280.0) {
            let panel = egui::Panel::right("chart")
                .exact_size((ui.available_width() - width).min(420.0) - 10.0);
            panel.resizable(false).show(ui, |ui| exhibit::chart(ui, frame, &chart));
        }
        let area = ScrollArea::vertical().id_salt("remarks").max_height(36.0);
        area.min_scrolled_height(0.0).show(ui, |ui| {
            for remark in comparison.remarks() {
                ui.weak(remark);
            }
        });
        if let Some(row) = exhibit::table(ui, frame, &table, |row| id_at(row) == self.chosen) {
            self.chosen = id_at(row);
            frame.run(Command::Tab(SLIDERS));
        }
    }
}

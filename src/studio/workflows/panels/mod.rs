//! The tabs beside and below a workflow, and its table view.

mod arrivals;
mod calendars;
mod cells;
mod figures;
mod inspector;
mod particulars;
mod resources;
mod table;

use egui::Ui;
pub use table::TableView;

use super::WorkflowContext;
use crate::studio::{editor::Tab, panels::problem_list};

const CALENDARS: Tab = Tab::beside("Calendars");
const PLOTS: Tab = Tab::below("Plots");
const FIGURES: Tab = Tab::below("Figures");

pub const TABS: [Tab; 5] = [Tab::INSPECTOR, Tab::RESOURCES, CALENDARS, PLOTS, FIGURES];

pub fn show(tab: Tab, ui: &mut Ui, frame: &WorkflowContext) {
    let (live, problems) = (frame.live, &frame.live.checks.problems);
    let has_answer = live.outcome().is_some()
        || live.progress().is_some()
        || live.current.as_ref().is_some_and(|it| it.halt.is_some()) && problems.is_empty();
    match (tab, live.latest().filter(|_| has_answer)) {
        (Tab::INSPECTOR, _) => inspector::show(ui, frame),
        (Tab::RESOURCES, _) => resources::show(ui, frame),
        (CALENDARS, _) => calendars::show(ui, frame),
        (PLOTS, Some(results)) => figures::plots(ui, frame, results),
        (_, Some(results)) => figures::show(ui, frame, results),
        _ if problems.is_empty() => {
            drop(ui.weak("No results yet. They appear here as the simulation runs."))
        }
        _ => {
            ui.weak("Results appear here once these are mended.");
            problem_list(ui, frame, &[], problems);
        }
    }
}

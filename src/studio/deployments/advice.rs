//! The plan of moves, and the paper's three pieces of advice.

use egui::{DragValue, RichText, ScrollArea, Ui};
use lucide_icons::Icon;
use slackline_traces::load::{LoadAdvice, MovePlan, Remedy};

use super::{
    DeploymentAction,
    shown::{ShownDeployment, trials},
};
use crate::studio::{
    frame::FrameContext,
    menus,
    theme::{GAP, bold},
};

pub fn show(ui: &mut Ui, frame: &FrameContext, shown: &mut ShownDeployment) {
    if shown.answer.assessment.loads.peak() == 0.0 {
        ui.weak("No load yet. Once objects answer calls, this says what to migrate, replicate or widen.");
        return;
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.x = 2.0 * GAP;
        let columns = if ui.available_width() < 700.0 { 2 } else { 4 };
        for first in (0..4).step_by(columns) {
            ui.columns(columns, |cells| {
                for (ui, card) in cells.iter_mut().zip(first..) {
                    ui.vertical(|ui| show_card(ui, frame, shown, card));
                }
            });
        }
    });
}

fn show_card(ui: &mut Ui, frame: &FrameContext, shown: &mut ShownDeployment, card: usize) {
    const NOWHERE: &str = "the most loaded node has no movable object, or there is no other node.";
    let assessment = &shown.answer.assessment;
    let (advice, lack) = match card {
        0 => return show_plan(ui, frame, shown),
        1 => (&assessment.migrate, format!("Nothing to migrate: {NOWHERE}")),
        2 => (&assessment.replicate, format!("Nothing to replicate: {NOWHERE}")),
        _ => (&assessment.widen, "Nothing to widen: no call goes from one node to another.".into()),
    };
    match advice {
        Some(advice) => show_advice(ui, frame, shown, advice),
        None => drop(ui.weak(lack)),
    }
}

fn show_plan(ui: &mut Ui, frame: &FrameContext, shown: &mut ShownDeployment) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        ui.label(bold("Plan of at most"));
        let most = DragValue::new(&mut shown.most_moves).range(1..=MovePlan::MAX_MOVES).speed(0.05);
        ui.add(most).accessible_name("Most moves");
        ui.label(bold("moves"));
    });
    let Some((answer, plan)) = shown.planned().zip(shown.plan()) else {
        return drop(ui.weak("No plan yet."));
    };
    ui.label(plan.summary());
    for (number, (action, peak)) in (1..).zip(answer.moves()) {
        ui.weak(format!("{number}. {action}: {peak:.2}"));
    }
    if !plan.steps.is_empty() {
        menus::button(ui, frame, DeploymentAction::TryPlan);
    }
}

fn show_advice(ui: &mut Ui, frame: &FrameContext, shown: &ShownDeployment, advice: &LoadAdvice) {
    let (icon, colour) = match advice.peak.lowers() {
        true => (Icon::TrendingDown, frame.palette.good),
        false => (Icon::TriangleAlert, frame.palette.warning),
    };
    ui.label(bold(&advice.title));
    ui.label(RichText::new(format!("{} {}", char::from(icon), advice.verdict())).color(colour));
    ui.label(RichText::new(format!("{} {}", advice.effect(), advice.reason)).small().weak());
    if let Remedy::Move(step) = advice.remedy
        && ui.button("Try it").accessible_name(format!("Try: {}", advice.title)).clicked()
    {
        shown.edit(frame, "Try the advice", trials([step], shown.deployment()));
    }
}

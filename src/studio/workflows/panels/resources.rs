//! The pools: their servers, cost and load.

use egui::{Align, Layout, ProgressBar, ScrollArea, Ui, vec2};
use slackline_base::units::{Share, count, parse_number, significant};
use slackline_project::Edit;
use slackline_simulation::{Pool, staffing::parse_limits};

use super::calendars;
use crate::studio::{
    fields::{self, Field},
    theme::{GAP, ROW},
    workflows::WorkflowContext,
};

pub fn show(ui: &mut Ui, frame: &WorkflowContext) {
    let pools = &frame.project.pools;
    ui.horizontal(|ui| {
        if ui.button("Add pool").clicked() {
            let name = format!("Pool {}", pools.len() + 1);
            let pool = Pool { id: pools.unused_id(), ..Pool::new(&name, 1) };
            frame.change("Add pool", vec![Edit::PutPool(pool)]);
        }
        let servers: u64 = pools.iter().map(|pool| u64::from(pool.servers)).sum();
        ui.weak(format!("{} in {}", count(servers, "server"), count(pools.len(), "pool")));
    });
    if pools.is_empty() {
        ui.weak("No pools yet, so nothing queues. Add one, or type an activity's servers in the inspector.");
    }
    let lines = if frame.project.calendars.is_empty() { 3.0 } else { 4.0 };
    let height = lines * (ROW - 2.0) + (lines - 1.0) * ui.spacing().item_spacing.y + GAP;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, pools.len(), |ui, rows| {
        for pool in rows.map(|row| &pools[row]) {
            ui.add_space(GAP);
            let scope = egui::UiBuilder::new().scope_id(egui::Id::unique(("pool", &pool.id)));
            ui.scope_builder(scope, |ui| card(ui, frame, pool));
        }
    });
}

fn card(ui: &mut Ui, frame: &WorkflowContext, pool: &Pool) {
    let put = |label, pool| frame.change(label, vec![Edit::PutPool(pool)]);
    let (label, width) = (pool.label(), ui.available_width() - 10.0);
    let cell = |width: f32| vec2(width, ROW - 2.0);
    ui.horizontal(|ui| {
        let name = ui.allocate_ui(cell(width - 104.0), |ui| {
            Field::new(frame, &format!("Name of {label}")).text(ui, &label)
        });
        if let Some(name) = name.inner {
            put("Rename pool", Pool { name, ..pool.clone() });
        }
        let name = format!("Servers of {label}");
        let field = Field::new(frame, &name);
        let typed = ui.allocate_ui(cell(96.0), |ui| field.servers(ui, Some(pool.servers), &label));
        if let Some(servers) = typed.inner {
            put("Set servers", Pool { servers, placeholder: false, ..pool.clone() });
        }
    });
    ui.horizontal(|ui| {
        let layout = Layout::left_to_right(Align::Center);
        ui.allocate_ui_with_layout(cell(width - 142.0), layout, |ui| load(ui, frame, pool));
        let shown = significant(pool.cost_per_hour, 9);
        let name = format!("Cost of {label}");
        let field = Field::new(frame, &name);
        let (cost, response) =
            ui.allocate_ui(cell(50.0), |ui| field.text_box(ui, &shown, parse_number)).inner;
        response.on_hover_text("What one server costs for an hour");
        if let Some(cost_per_hour) = cost {
            put("Set cost", Pool { cost_per_hour, ..pool.clone() });
        }
        ui.label(egui::RichText::new("an hour").small().weak());
        if fields::delete(ui, "pool", &label) {
            frame.change("Delete pool", vec![Edit::RemovePool(pool.id.clone())]);
        }
    });
    let row = ui.allocate_ui(cell(width), |ui| ui.horizontal(|ui| limits(ui, frame, pool)).inner);
    if let Some(limited) = row.inner {
        put("Set limits", limited);
    }
    if !frame.project.calendars.is_empty() {
        let chosen = ui.allocate_ui(cell(width), |ui| {
            calendars::choose(ui, frame, &format!("Hours of {label}"), pool.calendar.as_ref())
        });
        if let Some(calendar) = chosen.inner {
            put("Set hours", Pool { calendar, ..pool.clone() });
        }
    }
}

/// What the search for a staffing may do with a pool.
fn limits(ui: &mut Ui, frame: &WorkflowContext, pool: &Pool) -> Option<Pool> {
    let (label, mut locked) = (pool.label(), pool.locked);
    let lock = ui.checkbox(&mut locked, "Locked").accessible_name(format!("Lock {label}"));
    lock.on_hover_text("The search for the cheapest fix leaves it as it is");
    let [least, most] =
        [pool.at_least, pool.at_most].map(|end| end.map(|it| it.to_string()).unwrap_or_default());
    let is_unbounded = least.is_empty() && most.is_empty();
    let shown = if is_unbounded { String::new() } else { format!("{least}..{most}") };
    let name = format!("Limits of {label}");
    let typed = ui.add_enabled_ui(!locked, |ui| {
        Field::new(frame, &name).hint("limits, like 2..5").parsed(ui, &shown, parse_limits)
    });
    let [at_least, at_most] = typed.inner.unwrap_or([pool.at_least, pool.at_most]);
    let edited = Pool { locked, at_least, at_most, ..pool.clone() };
    (edited != *pool).then_some(edited)
}

fn load(ui: &mut Ui, frame: &WorkflowContext, pool: &Pool) {
    ui.set_min_width(ui.available_width());
    let solved = frame.live.checks.solved.as_ref();
    let load = solved.and_then(|(network, analysis)| {
        Some(&analysis.pools[network.pools.iter().position(|it| it.id == pool.id)?])
    });
    let Some(load) = load.filter(|load| load.utilization > 0.0) else {
        return drop(ui.weak("No work"));
    };
    let colour = frame.palette.load(load.utilization as f32);
    if load.is_overloaded() {
        let text = egui::RichText::new(format!("Needs {}", load.servers_needed)).color(colour);
        ui.add(egui::Label::new(text).truncate());
    } else {
        let bar = ProgressBar::new(load.utilization as f32)
            .desired_width(ui.available_width() - 52.0)
            .desired_height(6.0);
        ui.add(bar.fill(colour.into())).accessible_name(format!("Utilization of {}", pool.label()));
        ui.label(Share(load.utilization).to_string());
    }
}

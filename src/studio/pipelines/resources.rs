//! The Resources panel: capacities, the tokens in use, and each job's demands.

use egui::{Align, Label, Layout, ProgressBar, ScrollArea, Ui, vec2};
use egui_extras::{Column, TableBuilder};
use slackline_base::units::Share;
use slackline_pipeline::{
    JobIndex, Part, Resource, ResourceIndex, ResourceRole, edit::PipelineChange,
    import::parse_tokens,
};

use super::{PipelineContext, edits::PartKind, reveal_job};
use crate::studio::{
    arrange::clear_below,
    fields::{self, Field, row},
    theme::{ROW, bold, section},
};

/// How many resources' demands fit side by side.
const COLUMNS: usize = 3;
const ROLES: [(&str, ResourceRole); 4] = [
    ("Only a count", ResourceRole::Other),
    ("Workers", ResourceRole::Workers),
    ("Memory", ResourceRole::Memory),
    ("I/O", ResourceRole::Io),
];

pub fn show(ui: &mut Ui, frame: &PipelineContext) {
    let resources = &frame.pipeline.resources;
    let room =
        ScrollArea::vertical().id_salt("capacities").max_height(ui.available_height() * 0.55);
    room.show(ui, |ui| {
        for (number, resource) in frame.pipeline.indexed_resources() {
            ui.push_id(&resource.id, |ui| summary(ui, frame, number));
        }
        if resources.is_empty() {
            ui.weak("Nothing limits the jobs yet. A resource is anything that they compete for: query slots, memory, I/O.");
        }
    });
    if ui.button("Add a resource").clicked() {
        let last = resources.iter().next_back().and_then(|it| it.at);
        let at = last.unwrap_or(frame.diagram.bounds().left_top() - vec2(120.0, 80.0))
            + vec2(140.0, 0.0);
        let at = clear_below(frame.diagram, PartKind::Resource.ghost().figures[0].rect, at);
        frame.apply(PartKind::Resource.create(frame.pipeline, at, None));
    }
    if !resources.is_empty() {
        section(ui, "Demands");
        demands(ui, frame);
    }
}

/// A resource's name with its unit.
pub fn heading(resource: &Resource) -> String {
    if resource.unit.is_empty() {
        resource.label()
    } else {
        format!("{} ({})", resource.label(), resource.unit)
    }
}

fn summary(ui: &mut Ui, frame: &PipelineContext, number: ResourceIndex) {
    let resource = &frame.pipeline.resources[number];
    row(ui, &heading(resource), |ui| {
        ui.allocate_ui(vec2(ui.available_width() - ROW, ROW), |ui| capacity(ui, frame, resource));
        if fields::delete(ui, "resource", &resource.label()) {
            let part = Part::Resource(resource.id.clone());
            frame.edit("Delete resource", PipelineChange::Remove(vec![part]));
        }
    });
    usage(ui, frame, number);
}

fn capacity(ui: &mut Ui, frame: &PipelineContext, resource: &Resource) {
    let name = format!("Capacity of {}", resource.label());
    let field = Field::new(frame, &name).leading(true);
    if let Some(tokens) =
        field.parsed(ui, &resource.capacity.to_string(), |it| parse_tokens(it, &resource.unit))
    {
        frame.edit("Set capacity", PipelineChange::SetCapacity(resource.id.clone(), tokens));
    }
}

/// The tokens in use in a run, or else the schedule's use of them.
fn usage(ui: &mut Ui, frame: &PipelineContext, number: ResourceIndex) {
    let resource = &frame.pipeline.resources[number];
    let (part, words) = match (frame.actual, frame.live.fresh()) {
        (Some(actual), _) => {
            let used = actual.in_use(frame.pipeline, number);
            let part = f64::from(used) / f64::from(resource.capacity.max(1));
            (part, format!("{used} of {} in use", resource.amount(resource.capacity)))
        }
        (None, Some(answer)) => {
            let timetable = &answer.best.timetable;
            let (part, peak) =
                (timetable.utilization(&answer.plan, number), timetable.peak(&answer.plan, number));
            (part, format!("{} used, {} at the peak", Share(part), resource.amount(peak)))
        }
        (None, None) => (0.0, String::new()),
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    let bar = ProgressBar::new(part as f32).desired_height(4.0);
    ui.add(bar.fill(frame.palette.load(part as f32).into()));
    ui.small(words);
    ui.add_space(4.0);
}

/// All the values of a resource.
pub fn form(ui: &mut Ui, frame: &PipelineContext, number: ResourceIndex) {
    let resource = &frame.pipeline.resources[number];
    let put = |resource| frame.edit("Change resource", PipelineChange::PutResource(resource));
    if let Some(name) = Field::row(frame, "Name").text(ui, &resource.label()) {
        put(Resource { name, ..resource.clone() });
    }
    row(ui, "Capacity", |ui| capacity(ui, frame, resource));
    if let Some(unit) = Field::row(frame, "Unit").hint("such as MB").text(ui, &resource.unit) {
        put(Resource { unit, ..resource.clone() });
    }
    let shown = ROLES.iter().find(|it| it.1 == resource.role).map_or("", |it| it.0);
    let roles = ROLES.map(|(name, role)| (name.to_owned(), role));
    if let Some(role) = row(ui, "In a real run", |ui| fields::choose(ui, "Role", shown, roles)) {
        put(Resource { role, ..resource.clone() });
    }
    usage(ui, frame, number);
}

/// A field for what some jobs need of a resource.
pub fn demand(
    ui: &mut Ui,
    frame: &PipelineContext,
    name: &str,
    jobs: &[JobIndex],
    resource: &Resource,
) {
    let shown = frame.shared(jobs, |job| Some(job.demand(&resource.id)));
    let shown = shown.map(|tokens| tokens.to_string()).unwrap_or_default();
    let parse = |text: &str| {
        if text.trim().is_empty() { Ok(0) } else { parse_tokens(text, &resource.unit) }
    };
    if let Some(tokens) = Field::new(frame, name).parsed(ui, &shown, parse) {
        frame.change_jobs("Set demand", jobs, |job| job.set_demand(&resource.id, tokens));
    }
}

/// A row for each job, and a column for each of a few resources.
fn demands(ui: &mut Ui, frame: &PipelineContext) {
    let (pipeline, id) = (frame.pipeline, ui.make_persistent_id("page of demands"));
    let all: Vec<&Resource> = pipeline.resources.iter().collect();
    let pages: Vec<&[&Resource]> = all.chunks(COLUMNS).collect();
    let page = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(pages.len() - 1);
    if pages.len() > 1 {
        let title =
            |page: usize| pages[page].iter().map(|it| it.label()).collect::<Vec<_>>().join(", ");
        let options = (0..pages.len()).map(|it| (title(it), it));
        let chosen = fields::choose(ui, "Resources shown", &title(page), options);
        ui.data_mut(|data| data.insert_temp(id, chosen.unwrap_or(page)));
    }
    ui.spacing_mut().item_spacing.x = 3.0;
    let table = TableBuilder::new(ui)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::left_to_right(Align::Center));
    let table = table
        .column(Column::remainder().clip(true))
        .columns(Column::exact(48.0).clip(true), pages[page].len());
    let table = table.header(ROW - 4.0, |mut row| {
        for heading in ["Job".to_owned()].into_iter().chain(pages[page].iter().map(|it| it.label()))
        {
            row.col(|ui| drop(ui.add(Label::new(bold(heading).small()).truncate())));
        }
    });
    table.body(|body| {
        body.rows(ROW, pipeline.jobs.len(), |mut row| {
            let (number, job) = (JobIndex::new(row.index()), &pipeline.jobs[row.index()]);
            row.col(|ui| {
                let name = Label::new(job.label()).truncate().sense(egui::Sense::CLICK);
                if ui.add(name).double_clicked() {
                    reveal_job(pipeline, number, frame);
                }
            });
            for resource in pages[page] {
                let name = format!("{} for {}", resource.label(), job.label());
                row.col(|ui| demand(ui, frame, &name, &[number], resource));
            }
        });
    });
}

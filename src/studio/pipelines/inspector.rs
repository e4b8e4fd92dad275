//! The values of what is selected, or of the pipeline when nothing is.

use egui::{TextEdit, Ui};
use slackline_base::{
    problem::Element,
    random::Distribution,
    units::{Seconds, Share, count},
};
use slackline_pipeline::{
    DataTable, Job, JobIndex, JobTask, Part, ResourceIndex, answer::PipelineAnswer,
    edit::PipelineChange, import::parse_tokens,
};

use super::{PipelineContext, edits, resources, selected_jobs};
use crate::studio::{
    fields::{self, Field, row},
    frame::Change,
    theme::section,
};

pub fn show(ui: &mut Ui, frame: &PipelineContext) {
    let selection = frame.selection;
    let (figures, arc) = (&selection.figures, selection.only_connector());
    fields::inspector(ui, (&frame.pipeline.id, figures.first(), figures.len(), arc), |ui| {
        match (selection.only_figure().and_then(Part::from_key), arc) {
            (Some(part), _) => of_part(ui, frame, &part),
            (_, Some(arc)) => {
                if let Some(ends) = edits::ends(frame.diagram, arc) {
                    of_arc(ui, frame, ends);
                }
            }
            _ if selection.is_empty() => of_pipeline(ui, frame),
            _ => of_many(ui, frame),
        }
    });
}

fn of_pipeline(ui: &mut Ui, frame: &PipelineContext) {
    let pipeline = frame.pipeline;
    section(ui, "Pipeline");
    if let Some(name) = Field::row(frame, "Name").named("Pipeline name").text(ui, &pipeline.name) {
        frame.edit("Rename", PipelineChange::SetName(name));
    }
    let window =
        Field::row(frame, "Window").named("Batch window").hint("such as 4 h").leading(true);
    if let Some(window) = window.optional_duration(ui, pipeline.window) {
        frame.edit("Set window", PipelineChange::SetWindow(window));
    }
    let database = Field::row(frame, "Database").hint("postgresql://host/name");
    if let Some(url) = database.text(ui, &pipeline.database) {
        frame.edit("Set database", PipelineChange::SetDatabase(url));
    }
    if let Some(answer) = frame.live.latest() {
        section(ui, "Figures");
        let unplanned = answer.unplanned.as_ref().map(|it| ("First come", it.timetable.finish()));
        let figures = [
            ("Critical path", answer.plan.critical_path()),
            ("Lower bound", answer.schedule.lower_bound),
            ("Best schedule", answer.schedule.finish()),
        ];
        let one_by_one = ("One by one", answer.plan.total_work());
        fields::fact_rows(ui, figures.into_iter().chain(unplanned).chain([one_by_one]));
    }
    ui.add_space(6.0);
    ui.weak("Select a job, a table or a resource to edit its values here.");
}

fn of_part(ui: &mut Ui, frame: &PipelineContext, part: &Part) {
    let pipeline = frame.pipeline;
    match part {
        Part::Job(id) if let Some(job) = pipeline.jobs.position(id) => {
            of_job(ui, frame, JobIndex::new(job))
        }
        Part::Table(id) if let Some(table) = pipeline.tables.get(id) => of_table(ui, frame, table),
        Part::Resource(id) if let Some(resource) = pipeline.resources.position(id) => {
            section(ui, "Resource");
            resources::form(ui, frame, ResourceIndex::new(resource));
        }
        _ => {}
    }
    let element = Element::Node(part.key());
    for problem in frame.live.problems.iter().filter(|it| it.element == element).take(5) {
        ui.colored_label(frame.palette.problem(problem.severity), &problem.message);
    }
}

fn name(ui: &mut Ui, frame: &PipelineContext, part: Part, label: &str) {
    if let Some(name) = Field::row(frame, "Name").text(ui, label) {
        frame.edit("Rename", PipelineChange::Rename(part, name));
    }
}

fn of_table(ui: &mut Ui, frame: &PipelineContext, table: &DataTable) {
    section(ui, "Table");
    name(ui, frame, Part::Table(table.id.clone()), &table.label());
    let mut source = table.source;
    if ui.checkbox(&mut source, "A source: there before any job runs").changed() {
        frame.edit("Set source", PipelineChange::PutTable(DataTable { source, ..table.clone() }));
    }
}

fn of_arc(ui: &mut Ui, frame: &PipelineContext, ends: [Part; 2]) {
    section(ui, "Arc");
    let [from, to] = ends.each_ref().map(|it| frame.pipeline.label_of(it).unwrap_or_default());
    let sentence = match ends {
        [Part::Resource(resource), Part::Job(job)] | [Part::Job(job), Part::Resource(resource)] => {
            let pipeline = frame.pipeline;
            if let Some(job) = pipeline.jobs.position(&job).map(JobIndex::new)
                && let Some(resource) = pipeline.resources.get(&resource)
            {
                row(ui, "Tokens", |ui| resources::demand(ui, frame, "Tokens", &[job], resource));
            }
            "The job takes them when it starts, and returns them when it ends.".to_owned()
        }
        [Part::Table(_), _] => format!("{to} reads {from}, once every job that writes it is done."),
        [_, Part::Table(_)] => format!("{from} writes {to}."),
        _ => format!("{to} starts when {from} is done."),
    };
    ui.weak(sentence);
}

fn of_many(ui: &mut Ui, frame: &PipelineContext) {
    let jobs = selected_jobs(frame.pipeline, frame);
    section(ui, &count(jobs.len(), "job"));
    if !jobs.is_empty() {
        work(ui, frame, &jobs);
    }
}

/// The duration and the demands of some jobs.
fn work(ui: &mut Ui, frame: &PipelineContext, jobs: &[JobIndex]) {
    let mean = frame.shared(jobs, |job| job.duration.as_ref().map(Distribution::stated_mean));
    let field = Field::row(frame, "Duration").hint("such as 5 min").leading(true);
    if let Some(mean) = field.duration(ui, mean) {
        let set = |job: &mut Job| job.duration = Some(job.time().with_mean(mean));
        frame.change_jobs("Set duration", jobs, set);
    }
    for resource in frame.pipeline.resources.iter() {
        let name = format!("Demand for {}", resource.label());
        ui.push_id(&resource.id, |ui| {
            row(ui, &resources::heading(resource), |ui| {
                resources::demand(ui, frame, &name, jobs, resource)
            });
        });
    }
    if jobs.len() > 1 {
        let family = frame.shared(jobs, |job| Some(job.time().family()));
        if let Some(family) =
            row(ui, "Distribution", |ui| fields::family(ui, "Duration distribution", family))
        {
            let set =
                |job: &mut Job| job.duration = job.duration.as_ref().map(|it| it.in_family(family));
            frame.change_jobs("Set distribution", jobs, set);
        }
    }
}

fn of_job(ui: &mut Ui, frame: &PipelineContext, number: JobIndex) {
    let job = &frame.pipeline.jobs[number];
    let put = |label, job| frame.edit(label, PipelineChange::PutJob(Box::new(job)));
    section(ui, "Job");
    name(ui, frame, Part::Job(job.id.clone()), &job.label());
    work(ui, frame, &[number]);
    if let Some(time) =
        job.duration.as_ref().and_then(|it| fields::distribution(ui, frame, "Duration", it))
    {
        put("Set duration", Job { duration: Some(time), ..job.clone() });
    }
    if let Some(answer) = frame.live.fresh() {
        section(ui, "In the schedule");
        fields::fact_rows(ui, facts(answer, number));
    }

    section(ui, "In a real run");
    task(ui, frame, job);
    if job.task == JobTask::Nothing {
        return;
    }
    let (field, shown) = (Field::new(frame, "Retries"), job.retries.to_string());
    let retries = |ui: &mut Ui| field.parsed(ui, &shown, |it| parse_tokens(it, ""));
    if let Some(retries) = row(ui, "Retries", retries) {
        put("Set retries", Job { retries, ..job.clone() });
    }
    let delay = |ui: &mut Ui| Field::new(frame, "Retry delay").duration(ui, Some(job.retry_delay));
    if job.retries > 0
        && let Some(retry_delay) = row(ui, "Retry after", delay)
    {
        put("Set retry delay", Job { retry_delay, ..job.clone() });
    }
    let timeout = Field::row(frame, "Time-out").hint("none");
    if let Some(timeout) = timeout.optional_duration(ui, job.timeout) {
        put("Set time-out", Job { timeout, ..job.clone() });
    }
}

fn task(ui: &mut Ui, frame: &PipelineContext, job: &Job) {
    type Make = fn(String) -> JobTask;
    let kinds: [(&str, Make); 3] =
        [("Nothing", |_| JobTask::Nothing), ("SQL", JobTask::Sql), ("Command", JobTask::Command)];
    let ((name, make), mut text) = match &job.task {
        JobTask::Nothing => (kinds[0], String::new()),
        JobTask::Sql(text) => (kinds[1], text.clone()),
        JobTask::Command(text) => (kinds[2], text.clone()),
    };
    let set = |task| {
        let change = PipelineChange::PutJob(Box::new(Job { task, ..job.clone() }));
        edits::step(frame.pipeline, "Set task", [change])
    };
    let options = kinds.map(|(name, make)| (name.to_owned(), make));
    if let Some(make) = row(ui, "Runs", |ui| fields::choose(ui, "What the job runs", name, options))
    {
        frame.apply(set(make(text)));
    } else if job.task != JobTask::Nothing {
        let field = TextEdit::multiline(&mut text).font(egui::TextStyle::Monospace).desired_rows(4);
        let field =
            ui.add(field.desired_width(f32::INFINITY)).accessible_name(format!("{name} text"));
        if field.changed() {
            let gesture = Some(field.id.value());
            frame.apply(Change { gesture, ..set(make(text)) });
        }
    }
}

/// What the answer says of a job.
pub fn facts(answer: &PipelineAnswer, job: JobIndex) -> Vec<(&'static str, String)> {
    let (best, span) = (&answer.best, answer.best.timetable.spans[job]);
    let mut facts =
        vec![("Runs from", format!("{} to {}", Seconds(span.start), Seconds(span.end)))];
    let link = best.chain.iter().find(|link| link.job == job);
    let waited = Seconds(span.start - best.timetable.ready(&answer.plan, job));
    if waited.0 > 0.0 {
        let resource =
            link.and_then(|it| it.wait).map(|it| answer.pipeline.resources[it.0].label());
        facts.push(("Waits", format!("{waited} for {}", resource.as_deref().unwrap_or("tokens"))));
    }
    let slack = best.slack[job].to_string();
    facts.push(("Slack", if link.is_some() { "none: it sets the finish".into() } else { slack }));
    if let Some(risk) = &answer.risk {
        facts.push(("Critical in", format!("{} of runs", Share(risk.criticality[job]))));
    }
    facts
}

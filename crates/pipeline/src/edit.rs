//! Every way in which a project's pipelines can change.

use std::collections::HashSet;

use emath::Pos2;
use slackline_base::{
    edit::{EditError, find, is_on_canvas},
    items::{Id, Items},
    random::Distribution,
    units::Seconds,
};

use crate::{DataTable, Job, Part, Pipeline, Resource, Tokens, connection::has_password};

/// One change to the pipelines.
#[derive(Clone, Debug, PartialEq)]
pub enum PipelineEdit {
    /// Adds a pipeline, or replaces the one with its id.
    Put(Pipeline),
    /// Changes the pipeline with this id.
    In(Id, PipelineChange),
}

/// One change to a pipeline.
#[derive(Clone, Debug, PartialEq)]
pub enum PipelineChange {
    /// Renames the pipeline.
    SetName(String),
    /// Sets or clears the batch window.
    SetWindow(Option<Seconds>),
    /// Says where a real run sends SQL.
    SetDatabase(String),
    /// Draws demands as arcs, or folds them into badges.
    ShowResourceArcs(bool),
    /// Adds a job, or replaces the one with its id.
    PutJob(Box<Job>),
    /// Adds a table, or replaces the one with its id.
    PutTable(DataTable),
    /// Adds a resource, or replaces the one with its id.
    PutResource(Resource),
    /// Sets a resource's capacity.
    SetCapacity(Id, Tokens),
    /// Renames a part.
    Rename(Part, String),
    /// Moves parts.
    Place(Vec<(Part, Pos2)>),
    /// Draws an arc from one part to another: a read, a write, a wait, or a demand for one token.
    Connect(Part, Part),
    /// Removes the arc from one part to another.
    Disconnect(Part, Part),
    /// Removes parts and their arcs.
    Remove(Vec<Part>),
}

impl PipelineEdit {
    /// False for edits that only change how a model is drawn.
    pub fn may_change_answer(&self) -> bool {
        !matches!(self, Self::In(_, PipelineChange::Place(_) | PipelineChange::ShowResourceArcs(_)))
    }

    /// Makes the change. After an error the pipelines may be half changed.
    pub fn apply(self, pipelines: &mut Items<Pipeline>) -> Result<(), EditError> {
        let id = match self {
            Self::Put(pipeline) => {
                let id = pipeline.id.clone();
                pipelines.put(pipeline);
                id
            }
            Self::In(id, change) => {
                change.apply(find(pipelines, &id)?)?;
                id
            }
        };
        in_range(find(pipelines, &id)?).map_err(EditError::Invalid)
    }
}

impl PipelineChange {
    /// Why no arc can lead from one part to another, if none can.
    pub fn refusal(from: &Part, to: &Part) -> Option<&'static str> {
        match (from, to) {
            _ if from == to => Some("An arc needs two different ends"),
            (Part::Job(_), _) | (_, Part::Job(_)) => None,
            _ => Some("An arc starts or ends at a job"),
        }
    }

    fn apply(self, pipeline: &mut Pipeline) -> Result<(), EditError> {
        match self {
            Self::SetName(name) => pipeline.name = name,
            Self::SetWindow(window) => pipeline.window = window,
            Self::SetDatabase(url) => pipeline.database = url,
            Self::ShowResourceArcs(shown) => pipeline.resource_arcs = shown,
            Self::PutJob(job) => pipeline.jobs.put(*job),
            Self::PutTable(table) => pipeline.tables.put(table),
            Self::PutResource(resource) => pipeline.put_resource(resource),
            Self::SetCapacity(id, capacity) => {
                let resource = find(&mut pipeline.resources, &id)?.clone();
                pipeline.put_resource(Resource { capacity, ..resource });
            }
            Self::Rename(part, name) => *name_and_place(pipeline, &part)?.0 = name,
            Self::Place(places) => {
                for (part, at) in places {
                    *name_and_place(pipeline, &part)?.1 = Some(at);
                }
            }
            Self::Connect(from, to) => set_arc(pipeline, from, to, true)?,
            Self::Disconnect(from, to) => set_arc(pipeline, from, to, false)?,
            Self::Remove(parts) => remove(pipeline, &parts.into_iter().collect()),
        }
        Ok(())
    }
}

fn name_and_place<'a>(
    pipeline: &'a mut Pipeline,
    part: &Part,
) -> Result<(&'a mut String, &'a mut Option<Pos2>), EditError> {
    match part {
        Part::Job(id) => find(&mut pipeline.jobs, id).map(|it| (&mut it.name, &mut it.at)),
        Part::Table(id) => find(&mut pipeline.tables, id).map(|it| (&mut it.name, &mut it.at)),
        Part::Resource(id) => {
            find(&mut pipeline.resources, id).map(|it| (&mut it.name, &mut it.at))
        }
    }
}

fn set_arc(pipeline: &mut Pipeline, from: Part, to: Part, wanted: bool) -> Result<(), EditError> {
    if wanted {
        if let Some(reason) = PipelineChange::refusal(&from, &to) {
            return Err(EditError::Refused(reason));
        }
        name_and_place(pipeline, &from)?;
        name_and_place(pipeline, &to)?;
    }
    let jobs = &mut pipeline.jobs;
    let (list, other) = match (from, to) {
        (Part::Job(other), Part::Job(job)) => {
            let job = find(jobs, &job)?;
            job.gates.retain(|id| *id != other);
            (&mut job.after, other)
        }
        (Part::Table(table), Part::Job(job)) => (&mut find(jobs, &job)?.reads, table),
        (Part::Job(job), Part::Table(table)) => (&mut find(jobs, &job)?.writes, table),
        (Part::Resource(id), Part::Job(job)) | (Part::Job(job), Part::Resource(id)) => {
            let job = find(jobs, &job)?;
            job.set_demand(&id, if wanted { job.demand(&id).max(1) } else { 0 });
            return Ok(());
        }
        _ => return Ok(()),
    };
    list.retain(|id| *id != other);
    if wanted {
        list.push(other);
    }
    Ok(())
}

fn remove(pipeline: &mut Pipeline, parts: &HashSet<Part>) {
    let stays = |kind: fn(Id) -> Part, id: &Id| !parts.contains(&kind(id.clone()));
    pipeline.jobs.retain(|job| stays(Part::Job, &job.id));
    pipeline.tables.retain(|table| stays(Part::Table, &table.id));
    pipeline.resources.retain(|resource| stays(Part::Resource, &resource.id));
    for job in pipeline.jobs.iter_mut() {
        job.after.retain(|id| stays(Part::Job, id));
        job.gates.retain(|id| stays(Part::Job, id));
        job.reads.retain(|id| stays(Part::Table, id));
        job.writes.retain(|id| stays(Part::Table, id));
        job.needs.retain(|id, _| stays(Part::Resource, id));
    }
}

/// Refuses values that are out of range, such as negative times. The message names the remedy.
pub fn check(pipelines: &Items<Pipeline>) -> Result<(), String> {
    pipelines.iter().try_for_each(in_range)
}

pub(crate) fn in_range(pipeline: &Pipeline) -> Result<(), String> {
    let Pipeline { jobs, tables, resources, window, .. } = pipeline;
    let is_time = |time: &Seconds| time.is_in_range();
    let is_sound = |job: &&Job| {
        job.timeout.iter().chain(&job.measured).chain([&job.retry_delay]).all(is_time)
            && job.duration.iter().all(Distribution::is_in_range)
    };

    let complaint = if jobs.len().max(tables.len()) > Pipeline::MAX_JOBS {
        "has over 50,000 jobs or tables. Split it".into()
    } else if resources.len() > Pipeline::MAX_RESOURCES {
        "has over 64 resources. Remove some".into()
    } else if let Some(it) = resources.iter().find(|it| it.capacity > Resource::MAX_TOKENS) {
        format!("has over 2,000,000,000 tokens of \"{}\". Use a larger unit", it.label())
    } else if let Some(job) = jobs.iter().find(|job| !is_sound(job)) {
        format!("gives job \"{}\" a time below zero or over 3,000 years. Mend it", job.label())
    } else if !window.iter().all(is_time) {
        "has a window below zero or over 3,000 years. Mend it".into()
    } else if has_password(&pipeline.database) {
        "has a password in its database. Put that in PGPASSWORD or .pgpass".into()
    } else if !pipeline.positions().flatten().all(is_on_canvas) {
        "has a position far off the canvas. Leave it out".into()
    } else {
        return Ok(());
    };
    Err(format!("Pipeline \"{}\" {complaint}", pipeline.label()))
}

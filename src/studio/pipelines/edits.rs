//! The edits to a pipeline that gestures and commands stand for.

use std::collections::HashMap;

use egui::{Pos2, Vec2};
use slackline_base::items::{Id, Item, Items};
use slackline_pipeline::{
    DataTable, Job, Part, Pipeline, Resource,
    diagram::{diagram, figure, tidy},
    edit::{PipelineChange, PipelineEdit},
};
use slackline_project::Edit;
use slackline_view::diagram::Diagram;

use super::part_of;
use crate::studio::{
    arrange::{clear_below, paste_offset},
    canvas::{Intent, Selection, Target},
    frame::Change,
};

/// How far to the right of a figure the next one goes.
const STRIDE: f32 = 50.0;
/// The capacity of a new resource.
const FIRST_CAPACITY: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PartKind {
    #[default]
    Job,
    Table,
    Resource,
}

impl PartKind {
    pub const ALL: [Self; 3] = [Self::Job, Self::Table, Self::Resource];

    fn unused(self, pipeline: &Pipeline) -> Part {
        match self {
            Self::Job => Part::Job(pipeline.jobs.unused_id()),
            Self::Table => Part::Table(pipeline.tables.unused_id()),
            Self::Resource => Part::Resource(pipeline.resources.unused_id()),
        }
    }

    /// Its picture around the origin.
    pub fn ghost(self) -> Diagram {
        Diagram::of(vec![figure(&self.unused(&Pipeline::default()), Pos2::ZERO, String::new(), 0)])
    }

    /// Adds one, after a part if one is given, and starts naming it. A table that nothing leads to
    /// is a source.
    pub fn create(self, pipeline: &Pipeline, at: Pos2, after: Option<Part>) -> Change {
        let (part, at) = (self.unused(pipeline), Some(at));
        let put = match part.clone() {
            Part::Job(id) => PipelineChange::PutJob(Box::new(Job { id, at, ..Job::default() })),
            Part::Table(id) => {
                let source = after.is_none();
                PipelineChange::PutTable(DataTable { id, at, source, ..DataTable::default() })
            }
            Part::Resource(id) => {
                let capacity = FIRST_CAPACITY;
                PipelineChange::PutResource(Resource { id, at, capacity, ..Resource::default() })
            }
        };
        let arc = after.map(|from| PipelineChange::Connect(from, part.clone()));
        let step = step(pipeline, "Create", [put].into_iter().chain(arc));
        let select = Some(Target::Figure(part.key()).into());
        Change { select, reveal: true, rename: true, ..step }
    }

    /// Adds one after the selected figure.
    pub fn append(
        self,
        pipeline: &Pipeline,
        diagram: &Diagram,
        selection: &Selection,
    ) -> Option<Change> {
        let from = &diagram.figures[diagram.figure(selection.only_figure()?)?];
        let extent = self.ghost().figures[0].rect;
        let beside = from.rect.right_center() + (STRIDE + extent.right()) * Vec2::X;
        let at = clear_below(diagram, extent, beside);
        Some(self.create(pipeline, at, Part::from_key(&from.id)))
    }
}

/// Some changes to one pipeline, as one undoable step.
pub fn step(
    pipeline: &Pipeline,
    label: &'static str,
    changes: impl IntoIterator<Item = PipelineChange>,
) -> Change {
    let edits =
        changes.into_iter().map(|it| Edit::Pipeline(PipelineEdit::In(pipeline.id.clone(), it)));
    Change::new(label, edits.collect())
}

/// The step that puts a pipeline in place of the one with its id.
pub fn replace(label: &'static str, pipeline: Pipeline) -> Change {
    Change::new(label, vec![Edit::Pipeline(PipelineEdit::Put(pipeline))])
}

/// The parts that a connector leaves and enters.
pub fn ends(diagram: &Diagram, connector: &Id) -> Option<[Part; 2]> {
    let ends = diagram.connectors[diagram.connector(connector)?].ends;
    let [from, to] = ends.map(|end| Part::from_key(&diagram.figures[end].id));
    Some([from?, to?])
}

pub fn place(
    pipeline: &Pipeline,
    label: &'static str,
    centres: impl IntoIterator<Item = (Id, Pos2)>,
) -> Change {
    let places = centres.into_iter().filter_map(|(key, at)| Some((Part::from_key(&key)?, at)));
    step(pipeline, label, [PipelineChange::Place(places.collect())])
}

pub fn lay_out(pipeline: &Pipeline, diagram: &Diagram) -> Change {
    place(pipeline, "Layout", diagram.figures.iter().map(|it| it.id.clone()).zip(tidy(pipeline)))
}

pub fn delete(pipeline: &Pipeline, diagram: &Diagram, selection: &Selection) -> Change {
    let is_loose =
        |[from, to]: &[Part; 2]| ![from, to].iter().any(|it| selection.figures.contains(&it.key()));
    let arcs = selection.connectors.iter().filter_map(|id| ends(diagram, id)).filter(is_loose);
    let parts =
        PipelineChange::Remove(selection.figures.iter().filter_map(Part::from_key).collect());
    let changes = arcs.map(|[from, to]| PipelineChange::Disconnect(from, to)).chain([parts]);
    // What led to it is selected next, so that the keyboard has somewhere to go on from.
    let figure = selection.only_figure().and_then(|key| diagram.figure(key));
    let before = diagram.connectors.iter().find(|it| Some(it.ends[1]) == figure);
    let select = before.map(|it| diagram.figures[it.ends[0]].id.clone()).into_iter().collect();
    Change { select: Some(select), ..step(pipeline, "Delete", changes) }
}

/// The change that a gesture stands for. There is none for selecting, or for placing a new part.
pub fn step_for(
    intent: Intent,
    pipeline: &Pipeline,
    diagram: &Diagram,
    selection: &Selection,
) -> Option<Change> {
    let connect = |[from, to]: &[Id; 2]| {
        Some(PipelineChange::Connect(Part::from_key(from)?, Part::from_key(to)?))
    };
    Some(match intent {
        Intent::Move { by, .. } => {
            let moved = diagram.figures.iter().filter(|it| selection.figures.contains(&it.id));
            place(pipeline, "Move", moved.map(|it| (it.id.clone(), it.rect.center() + by)))
        }
        Intent::Connect(ends) => {
            let step = step(pipeline, "Connect", [connect(&ends)?]);
            Change { select: Some(Target::Figure(ends[1].clone()).into()), ..step }
        }
        Intent::Reconnect(id, new) => {
            let [from, to] = ends(diagram, &id)?;
            step(pipeline, "Reconnect", [PipelineChange::Disconnect(from, to), connect(&new)?])
        }
        Intent::Rename(target, name) => {
            step(pipeline, "Rename", [PipelineChange::Rename(part_of(&target)?, name)])
        }
        _ => return None,
    })
}

/// The selected jobs and tables, with the resources that those jobs need.
pub fn copy(pipeline: &Pipeline, selection: &Selection) -> Pipeline {
    let is_selected = |part: Part| selection.figures.contains(&part.key());
    let Pipeline { mut jobs, mut tables, mut resources, .. } = pipeline.clone();
    jobs.retain(|it| is_selected(Part::Job(it.id.clone())));
    tables.retain(|it| is_selected(Part::Table(it.id.clone())));
    resources.retain(|it| jobs.iter().any(|job| job.needs.contains_key(&it.id)));
    Pipeline { jobs, tables, resources, ..Pipeline::default() }
}

/// Adds copies of some items, and returns their new ids by their old ones.
fn add_all<T: Item>(
    items: &mut Items<T>,
    copies: &Items<T>,
    shift: impl Fn(&mut T),
) -> HashMap<Id, Id> {
    let add = |original: &T| {
        let mut copy = original.clone();
        shift(&mut copy);
        (original.id().clone(), items.add_copy(copy))
    };
    copies.iter().map(add).collect()
}

/// Adds a copy at the pointer, or else in the clear below the original. Its jobs keep their ties
/// to one another, and go on reading and waiting for what the pipeline has besides.
pub fn paste(
    pipeline: &Pipeline,
    copy: &Pipeline,
    pointer: Option<Pos2>,
    canvas: &Diagram,
) -> Change {
    let area = diagram(&Pipeline { resources: Items::default(), ..copy.clone() }).bounds();
    let by = paste_offset(canvas, area, pointer);
    let moved = |at: Option<Pos2>| at.map(|at| at + by);

    let mut all = pipeline.clone();
    for resource in copy.resources.iter().filter(|it| !pipeline.resources.contains(&it.id)) {
        all.resources.put(Resource { at: moved(resource.at), ..resource.clone() });
    }
    let tables = add_all(&mut all.tables, &copy.tables, |it| it.at = moved(it.at));
    let jobs = add_all(&mut all.jobs, &copy.jobs, |it| it.at = moved(it.at));
    let retie = |ids: &mut Vec<Id>, new: &HashMap<Id, Id>, is_here: &dyn Fn(&Id) -> bool| {
        ids.retain(|id| new.contains_key(id) || is_here(id));
        *ids = ids.iter().map(|id| new.get(id).unwrap_or(id).clone()).collect();
    };
    all.jobs.update(
        |job| !pipeline.jobs.contains(&job.id),
        |job| {
            retie(&mut job.after, &jobs, &|id| pipeline.jobs.contains(id));
            retie(&mut job.gates, &jobs, &|id| pipeline.jobs.contains(id));
            retie(&mut job.reads, &tables, &|id| pipeline.tables.contains(id));
            retie(&mut job.writes, &tables, &|_| false);
        },
    );
    let jobs = all.jobs.iter().skip(pipeline.jobs.len()).map(|it| Part::Job(it.id.clone()));
    let tables = all.tables.iter().skip(pipeline.tables.len()).map(|it| Part::Table(it.id.clone()));
    let select = Some(jobs.chain(tables).map(|part| part.key()).collect());
    Change { select, reveal: true, ..replace("Paste", all) }
}

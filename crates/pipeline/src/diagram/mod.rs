//! The picture of a pipeline: jobs are boxes, and tables and resources are places.
//!
//! Invariant: the figures are the jobs, then the tables, then the resources, each in their order,
//! and a figure's id is its [`Part::key`].

mod layers;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::items::Id;
use slackline_view::diagram::{Arrow, Diagram, Figure, Shape, Tip};

use crate::{Part, Pipeline};

/// A job's width and height.
const JOB: Vec2 = vec2(170.0, 50.0);
/// The width that a place takes with its name.
const PLACE_ROOM: f32 = 50.0;
/// The distance between figures in a row.
const PITCH: f32 = 200.0;

/// The figure of a part.
pub fn figure(part: &Part, centre: Pos2, label: String, tokens: u32) -> Figure {
    let place = |noun, label| Figure::new(part.key(), noun, Shape::Place { tokens }, centre, label);
    match part {
        Part::Table(_) => place("Table", label),
        Part::Resource(_) => place("Resource", label),
        Part::Job(_) => Figure {
            rect: Rect::from_center_size(centre, JOB),
            ..Figure::new(part.key(), "Job", Shape::Box, centre, label)
        },
    }
}

/// Its figures and connectors.
pub fn diagram(pipeline: &Pipeline) -> Diagram {
    let Pipeline { jobs, tables, resources, .. } = pipeline;
    let at = Option::unwrap_or_default;
    let jobs = jobs.iter().map(|it| figure(&Part::Job(it.id.clone()), at(it.at), it.label(), 0));
    let tables = (tables.iter())
        .map(|it| figure(&Part::Table(it.id.clone()), at(it.at), it.label(), it.source.into()));
    let resources = (resources.iter())
        .map(|it| figure(&Part::Resource(it.id.clone()), at(it.at), it.label(), it.capacity));
    let figures: Vec<Figure> = jobs.chain(tables).chain(resources).collect();

    let arrow = |ends: [usize; 2], tip, label| {
        let id = format!("{} → {}", figures[ends[0]].id, figures[ends[1]].id).into();
        Arrow { id, ends, tip, label, bends: &[] }
    };
    let mut arrows: Vec<Arrow> =
        flows(pipeline).into_iter().map(|(ends, tip)| arrow(ends, tip, String::new())).collect();
    for (number, job) in pipeline.jobs.iter().enumerate().filter(|_| pipeline.resource_arcs) {
        for (id, tokens) in &job.needs {
            let Some(place) = figure_of(pipeline, &Part::Resource(id.clone())) else { continue };
            arrows.push(arrow([place, number], Tip::Arrow, tokens.to_string()));
            arrows.push(arrow([number, place], Tip::Arrow, String::new()));
        }
    }
    Diagram { is_rigid: true, ..Diagram::of(figures).joined(arrows) }
}

/// The index of a part's figure.
pub(crate) fn figure_of(pipeline: &Pipeline, part: &Part) -> Option<usize> {
    let Pipeline { jobs, tables, resources, .. } = pipeline;
    match part {
        Part::Job(id) => jobs.position(id),
        Part::Table(id) => Some(jobs.len() + tables.position(id)?),
        Part::Resource(id) => Some(jobs.len() + tables.len() + resources.position(id)?),
    }
}

/// The ends and tips of the arcs between jobs and tables, in the order of their connectors.
pub(crate) fn flows(pipeline: &Pipeline) -> Vec<([usize; 2], Tip)> {
    let mut flows = Vec::new();
    for (number, job) in pipeline.jobs.iter().enumerate() {
        let table = |id: &Id| figure_of(pipeline, &Part::Table(id.clone()));
        let awaited = job.awaited().filter_map(|id| pipeline.jobs.position(id));
        flows.extend(awaited.map(|other| ([other, number], Tip::Arrow)));
        flows.extend(job.reads.iter().filter_map(table).map(|it| ([it, number], Tip::Dot)));
        flows.extend(job.writes.iter().filter_map(table).map(|it| ([number, it], Tip::Arrow)));
    }
    flows.sort_by_key(|(ends, _)| *ends);
    flows.dedup();
    flows
}

/// A centre for each figure: the data flows from left to right, under a row of the resources.
pub fn tidy(pipeline: &Pipeline) -> Vec<Pos2> {
    let mut widths = vec![JOB.x; pipeline.jobs.len()];
    widths.extend(pipeline.tables.iter().map(|_| PLACE_ROOM));
    let edges: Vec<[usize; 2]> = flows(pipeline).into_iter().map(|(ends, _)| ends).collect();
    let mut centres = layers::lay_out(&widths, &edges);
    let middle =
        if centres.is_empty() { Pos2::ZERO } else { Rect::from_points(&centres).center_top() };
    let first = middle.x - PITCH * (pipeline.resources.len() as f32 - 1.0) / 2.0;
    let row =
        (0..pipeline.resources.len()).map(|it| pos2(first + PITCH * it as f32, middle.y - 140.0));
    centres.extend(row);
    centres
}

/// Lays out whatever has no position, below whatever has one.
pub fn place_missing(pipeline: &mut Pipeline) {
    if pipeline.positions().all(|at| at.is_some()) {
        return;
    }
    let placed: Vec<Pos2> = pipeline.positions().flatten().collect();
    let mut spots: Box<dyn Iterator<Item = Pos2>> = if placed.is_empty() {
        Box::new(tidy(pipeline).into_iter())
    } else {
        let corner = Rect::from_points(&placed).left_bottom();
        let offset = |it: usize| vec2(PITCH * (it % 8) as f32, 100.0 * (1 + it / 8) as f32);
        Box::new((0..).map(move |it| corner + offset(it)))
    };
    pipeline.jobs.update(|it| it.at.is_none(), |it| it.at = spots.next());
    pipeline.tables.update(|it| it.at.is_none(), |it| it.at = spots.next());
    pipeline.resources.update(|it| it.at.is_none(), |it| it.at = spots.next());
}

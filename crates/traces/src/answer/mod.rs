//! The one way to a deployment's answer: its loads and advice, and then a plan of moves.
//!
//! The window, the command line, reports, scenarios and watches all show a [`LoadAnswer`].

mod charts;
mod tables;

pub use charts::LoadOverTime;
use slackline_base::{
    progress::{Cancelled, Progress},
    reading::{Measure, Reading},
    units::{PerSecond, count, significant},
    verdict::summarize,
};
use slackline_view::{
    chart::Exhibit,
    diagram::{Badge, ConnectorMarks, FigureMarks, Overlay, Tone},
    findings::{Findings, Headline, Outlook},
};
pub use tables::LoadTable;

use crate::{
    diagram::{Map, MapPart, connector_id, copy_id},
    load::{Assessment, CopyLoad, Deployment, LoadChange, MovePlan, PlannedMove, Weights},
};

/// What is known of a deployment so far.
#[derive(Clone, Debug, Default)]
pub struct LoadAnswer {
    /// What was scored.
    pub deployment: Deployment,
    /// Its loads and advice.
    pub assessment: Assessment,
    /// The best moves, once the search for them has ended.
    pub plan: Option<MovePlan>,
}

fn part(value: f64, whole: f64) -> f32 {
    if whole > 0.0 { (value / whole).min(1.0) as f32 } else { 0.0 }
}

impl LoadAnswer {
    /// Works out everything about a deployment. `grown` hears of the loads before the plan is sought.
    pub fn of(
        deployment: Deployment,
        most_moves: usize,
        progress: &Progress,
        mut grown: impl FnMut(&Self),
    ) -> Result<Self, Cancelled> {
        let mut answer = Self::without_plan(deployment);
        grown(&answer);
        answer.plan = Some(answer.deployment.plan(most_moves, progress)?);
        Ok(answer)
    }

    /// The first step alone: the loads and advice, which are quick enough for every edit.
    pub fn without_plan(deployment: Deployment) -> Self {
        Self { assessment: Assessment::of(&deployment), deployment, plan: None }
    }

    /// Each move of the plan in words, with the peak after it.
    pub fn moves(&self) -> impl Iterator<Item = (String, f64)> {
        let describe =
            |it: &PlannedMove| it.action.describe(&self.deployment, &self.assessment.names);
        self.plan.iter().flat_map(|plan| &plan.steps).map(move |it| (describe(it), it.peak))
    }

    /// What was odd about the traces, and what became of it.
    pub fn notes(&self) -> Vec<String> {
        self.deployment.census.unwrap_or_default().notes()
    }

    /// A count over the period, as a rate.
    pub fn rate(&self, count: f64) -> PerSecond {
        PerSecond(count / self.deployment.period.0)
    }

    /// Where the load is, and what the trials or a `plan` do about it.
    pub fn headline(&self, plan: Option<&MovePlan>) -> Headline {
        let Self { deployment, assessment, .. } = self;
        let Some(text) = assessment.summary(deployment) else {
            let detail = "Put objects on nodes and give them calls, or read traces.";
            return Headline::new(Outlook::Plain, "No load yet.", detail);
        };
        let peak =
            LoadChange { before: assessment.baseline.peak(), after: assessment.loads.peak() };
        let (outlook, trials) = if !deployment.has_trials() {
            (Outlook::Plain, None)
        } else if peak.lowers() {
            (Outlook::Good, Some(format!("Your moves lower the peak: {peak}.")))
        } else {
            (Outlook::Close, Some(format!("Your moves do not lower the peak: {peak}.")))
        };
        let doubts = summarize(&deployment.doubts());
        let outlook = if doubts.is_some() { Outlook::Unknown } else { outlook };
        let details = [doubts, trials, plan.map(MovePlan::summary), self.basis()];
        Headline::new(outlook, text, details.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    /// What was measured, if anything was.
    fn basis(&self) -> Option<String> {
        let census = self.deployment.census?;
        let (spans, traces) = (count(census.spans, "span"), count(census.traces, "trace"));
        Some(format!("{spans} in {traces} over {}.", self.deployment.period))
    }

    /// How the loads were worked out.
    pub fn method(&self) -> String {
        let scoring = self.deployment.scoring;
        let Weights { requests, replies, time } = scoring.weights;
        let [requests, replies, time] = [requests, replies, time].map(|it| significant(it, 4));
        let kind = if scoring.as_published { "processing time, as published" } else { "self time" };
        format!(
            "A node's load is {requests} × requests + {replies} × (objects + replies) + {time} × {kind}, each as a part of the most on any node before moves."
        )
    }

    /// Tints nodes and objects by load, and thickens arrows by traffic.
    pub fn overlay(&self, map: &Map) -> Overlay {
        let Assessment { baseline, loads, .. } = &self.assessment;
        let heaviest = baseline.copies.iter().map(|it| it.load).fold(0.0, f64::max);
        let busiest = loads.busiest().filter(|_| loads.peak() > 0.0);
        let nodes = loads.nodes.indices().map(|node| {
            let (before, after) = (baseline.nodes[node], loads.nodes[node]);
            let text = if before.usage == after.usage {
                format!("load {:.2}", after.load)
            } else {
                format!("load {}", LoadChange { before: before.load, after: after.load })
            };
            let badge = Badge { text, tone: (busiest == Some(node)).then_some(Tone::Warning) };
            let heat = part(after.load, baseline.peak());
            FigureMarks { heat, badges: vec![badge], ..FigureMarks::default() }
        });
        let copy_marks = |(copy, &of): (&CopyLoad, &MapPart)| {
            let object = &self.deployment.objects[copy.object];
            let is_away = matches!(of, MapPart::Copy(_, index) if index > 0 || object.places().first() != object.node.as_ref());
            let pin = if object.pinned { ", pinned" } else { "" };
            let load = format!("load {:.2}{pin}", copy.load);
            FigureMarks {
                caption: if copy.node.is_some() { load } else { "external".to_owned() },
                heat: part(copy.load, heaviest),
                tone: is_away.then_some(Tone::Accent),
                ..FigureMarks::default()
            }
        };
        let copies = loads.copies.iter().zip(&map.parts[loads.nodes.len()..]).map(copy_marks);
        let most = map.traffic.iter().map(|it| it.count).fold(0.0, f64::max);
        let weights = map.traffic.iter().map(|it| part(it.count, most));
        let connectors = weights.map(|weight| ConnectorMarks { weight, ..Default::default() });
        Overlay { figures: nodes.chain(copies).collect(), connectors: connectors.collect() }
    }

    /// Every load, for the watches.
    pub fn readings(&self) -> Vec<Reading> {
        let (Deployment { nodes, objects, .. }, Assessment { loads, names, .. }) =
            (&self.deployment, &self.assessment);
        let of_nodes = (nodes.iter().zip(&loads.nodes)).map(|(node, it)| {
            Reading::new(Measure::NodeLoad, node.id.clone(), node.label(), it.load)
        });
        let by_object = loads.copies.chunk_by(|a, b| a.object == b.object);
        let copies = by_object.flat_map(|copies| copies.iter().enumerate());
        let of_objects = copies.filter(|(_, it)| it.node.is_some()).map(|(copy, it)| {
            let object = &objects[it.object];
            Reading::new(Measure::ObjectLoad, copy_id(object, copy), object.label(), it.load)
        });
        let of_links = loads.links.iter().map(|link| {
            let ([from, to], id) =
                (link.ends.map(|it| &names[it]), connector_id(link.ends.map(|it| &nodes[it].id)));
            Reading::new(Measure::LinkLoad, id, format!("{from} to {to}"), link.load)
        });
        of_nodes.chain(of_objects).chain(of_links).collect()
    }
}

/// All that a report says about a deployment.
pub fn findings(deployment: &Deployment, progress: &Progress) -> Result<Findings, Cancelled> {
    let answer = LoadAnswer::of(deployment.clone(), MovePlan::USUAL_MOVES, progress, |_| ())?;
    let mut charts = vec![answer.node_bars(20)];
    if let Some(over_time) = answer.over_time() {
        charts.extend(over_time.charts);
    }
    let loads = [LoadTable::Nodes, LoadTable::Objects, LoadTable::Links, LoadTable::Operations];
    let mut tables = vec![answer.advice_table(), answer.plan_table()];
    tables.extend(loads.map(|kind| answer.table(kind).0));
    let tables = tables.into_iter().filter(|it| !it.rows.is_empty()).map(Exhibit::Table);
    Ok(Findings {
        headline: answer.headline(answer.plan.as_ref()),
        readings: answer.readings(),
        overlay: answer.overlay(&Map::of(deployment)),
        exhibits: charts.into_iter().map(Exhibit::Chart).chain(tables).collect(),
        assumptions: [vec![answer.method()], answer.notes()].concat(),
    })
}

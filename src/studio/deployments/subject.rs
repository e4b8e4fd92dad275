//! The deployment on show, and all that is worked out from it.
//!
//! While the receiver runs, that is the project's deployment with the latest measurement laid over
//! it. The measurement enters the project only with the next change, so it makes no undo steps.

use std::ops::Range;

use egui::Context;
use slackline_base::{
    items::{Id, Items},
    problem::{Element, Problem},
    verdict::Doubt,
};
use slackline_project::Edit;
use slackline_traces::{
    answer::Results,
    diagram::{Map, Part},
    edit::{Alteration, DeploymentEdit},
    load::{Deployment, Move, Nanos, Plan, Timeline, Traced},
};
use slackline_view::chart::Chart;

use super::{monitor::Monitor, tables::Listings};
use crate::studio::{
    editor::{Seen, Work},
    frame::{Change, FrameContext, Request},
    job::{Answering, Reporter},
};

/// A plan in terms that outlast the measurement it was made for.
pub struct Planned {
    pub plan: Plan,
    /// Each move as an order.
    pub orders: Vec<String>,
    pub trials: Vec<Alteration>,
}

/// Load over time.
pub struct History {
    pub timeline: Timeline,
    pub charts: [Chart; 2],
}

#[derive(Default)]
pub struct Subject {
    id: Id,
    pub results: Results,
    pub map: Map,
    pub problems: Vec<Problem>,
    pub doubts: Vec<Doubt>,
    pub listings: Listings,
    /// Changes whenever the above do.
    pub version: u64,
    pub monitor: Monitor,
    pub most_moves: usize,
    source: Seen<(Items<Deployment>, u64)>,
    plan: Answering<(u64, usize), Planned>,
    history: Answering<u64, Option<History>>,
}

/// The alterations that try some moves.
pub fn trials(moves: impl IntoIterator<Item = Move>, deployment: &Deployment) -> Vec<Alteration> {
    let trials = Move::trials(moves, deployment).into_iter();
    trials.map(|(object, places)| Alteration::TryOn(object, places)).collect()
}

impl Subject {
    pub fn of(id: Id) -> Self {
        Self { id, most_moves: Plan::USUAL_MOVES, ..Self::default() }
    }

    pub fn deployment(&self) -> &Deployment {
        &self.results.deployment
    }

    /// Whether its counts come from traces, and so are not for typing over.
    pub fn is_measured(&self) -> bool {
        self.deployment().census.is_some() || self.monitor.url().is_some()
    }

    /// Scores the deployment again if it has changed.
    pub fn refresh(&mut self, frame: &FrameContext) {
        let deployments = &frame.project.deployments;
        if self.source.changed((deployments.clone(), self.monitor.version()))
            && let Some(mut deployment) = deployments.get(&self.id).cloned()
        {
            self.monitor
                .latest()
                .cloned()
                .into_iter()
                .for_each(|fresh| deployment.remeasure(fresh));
            let notes = deployment.census.unwrap_or_default().notes().into_iter();
            self.problems = notes.map(|note| Problem::warning(Element::Workflow, note)).collect();
            self.doubts = deployment.doubts();
            (self.map, self.listings) = (Map::of(&deployment), Listings::default());
            self.results = Results::of(deployment);
            self.version += 1;
        }
    }

    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.monitor.follow(context, frame);
        self.refresh(frame);
        let (results, most) = (&self.results, self.most_moves);
        self.plan.follow(context, frame, (self.version, most), || {
            let Results { deployment, assessment } = results.clone();
            move |reporter: &Reporter<Planned>| {
                reporter.send_unless_cancelled(deployment.plan(most, &reporter.progress).map(
                    |plan| {
                        let moves = plan.steps.iter().map(|step| step.action);
                        let orders = moves
                            .clone()
                            .map(|it| it.describe(&deployment, &assessment.names))
                            .collect();
                        Planned { orders, trials: trials(moves, &deployment), plan }
                    },
                ))
            }
        });
        self.history.follow(context, frame, self.version, || {
            let results = results.clone();
            move |reporter: &Reporter<Option<History>>| {
                let deployment = &results.deployment;
                let timeline =
                    deployment.traced.as_ref().map(|it| Timeline::of(&it.recording, deployment));
                reporter.send(
                    timeline
                        .map(|timeline| History { charts: results.over_time(&timeline), timeline }),
                );
            }
        });
    }

    /// Live, the plan of a second ago serves until the next is found.
    pub fn plan(&self) -> Option<&Planned> {
        if self.monitor.url().is_some() { self.plan.latest() } else { self.plan.fresh() }
    }

    pub fn history(&self) -> Option<&History> {
        self.history.latest()?.as_ref().filter(|it| it.timeline.times.len() > 1)
    }

    pub fn work(&self) -> Option<Work> {
        let work = self.plan.work("Planning moves").or_else(|| self.history.work("Plotting"));
        work.filter(|_| self.monitor.url().is_none())
    }

    pub fn cancel(&self) {
        self.plan.cancel();
    }

    /// What a figure stands for.
    pub fn part(&self, id: &Id, frame: &FrameContext) -> Option<Part> {
        self.map.parts.get(frame.diagram.figure(id)?).copied()
    }

    /// One step. It brings the live measurement along, without the traces, which undo would keep alive.
    pub fn change(
        &self,
        label: &'static str,
        alterations: impl IntoIterator<Item = Alteration>,
    ) -> Change {
        let live = self.monitor.latest().map(|it| Deployment { traced: None, ..it.clone() });
        let all = live.map(|it| Alteration::Measure(Box::new(it))).into_iter().chain(alterations);
        Change::new(
            label,
            vec![Edit::Deployment(DeploymentEdit::In(self.id.clone(), all.collect()))],
        )
    }

    pub fn edit(
        &self,
        frame: &FrameContext,
        label: &'static str,
        alterations: impl IntoIterator<Item = Alteration>,
    ) {
        frame.ask(Request::Change(self.change(label, alterations)));
    }

    /// Counts only the traces that began in a range, or all of them.
    pub fn narrow(&mut self, frame: &FrameContext, range: Option<Range<Nanos>>) {
        let Some(traced) = self.deployment().traced.clone() else { return };
        let measured = Traced { range: range.clone(), ..traced }.measure();
        if measured.objects.is_empty() {
            frame.refuse("No trace began in that time");
        } else if self.monitor.url().is_some() {
            self.monitor.range = range;
        } else {
            self.edit(frame, "Select a time range", [Alteration::Measure(Box::new(measured))]);
        }
    }
}

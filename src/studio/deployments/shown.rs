//! The deployment on show, and all that is worked out from it.
//!
//! While the receiver runs, that is the project's deployment with the latest measurement laid over
//! it. The measurement enters the project only with the next change, so it makes no undo steps.

use std::{cell::OnceCell, ops::Range};

use egui::Context;
use slackline_base::{
    items::{Id, Items},
    problem::{Element, Problem},
    verdict::Doubt,
};
use slackline_project::Edit;
use slackline_traces::{
    answer::{LoadAnswer, LoadOverTime, LoadTable},
    diagram::{Map, MapPart},
    edit::{Alteration, DeploymentEdit},
    load::{Deployment, MovePlan, Nanos, ObjectMove, Traced},
};
use slackline_view::chart::Table;

use super::monitor::TraceMonitor;
use crate::studio::{
    editor::{Seen, Work},
    frame::{Change, FrameContext},
    job::{Answering, Reporter},
};

#[derive(Default)]
pub struct ShownDeployment {
    id: Id,
    pub answer: LoadAnswer,
    pub map: Map,
    pub problems: Vec<Problem>,
    pub doubts: Vec<Doubt>,
    /// The tables and the operations to model are worked out only when they are looked at.
    tables: [OnceCell<(Table, Vec<usize>)>; 5],
    entries: OnceCell<Vec<(String, String)>>,
    /// Changes whenever the above do.
    pub version: u64,
    pub monitor: TraceMonitor,
    pub most_moves: usize,
    source: Seen<(Items<Deployment>, u64)>,
    plan: Answering<(u64, usize), LoadAnswer>,
    history: Answering<u64, Option<LoadOverTime>>,
}

/// The alterations that try some moves.
pub fn trials(
    moves: impl IntoIterator<Item = ObjectMove>,
    deployment: &Deployment,
) -> Vec<Alteration> {
    let trials = ObjectMove::trials(moves, deployment).into_iter();
    trials.map(|(object, places)| Alteration::TryOn(object, places)).collect()
}

impl ShownDeployment {
    pub fn of(id: Id) -> Self {
        Self { id, most_moves: MovePlan::USUAL_MOVES, ..Self::default() }
    }

    pub fn deployment(&self) -> &Deployment {
        &self.answer.deployment
    }

    /// Whether its counts come from traces, and so cannot be edited.
    pub fn is_measured(&self) -> bool {
        self.deployment().census.is_some() || self.monitor.url().is_some()
    }

    /// Scores the deployment again if it has changed.
    pub fn refresh(&mut self, frame: &FrameContext) {
        let deployments = &frame.project.deployments;
        if self.source.changed((deployments.clone(), self.monitor.version()))
            && let Some(mut deployment) = deployments.get(&self.id).cloned()
        {
            if let Some(fresh) = self.monitor.latest() {
                deployment.remeasure(fresh.clone());
            }
            (self.map, self.doubts) = (Map::of(&deployment), deployment.doubts());
            (self.tables, self.entries) = Default::default();
            self.answer = LoadAnswer::without_plan(deployment);
            let notes = self.answer.notes().into_iter();
            self.problems = notes.map(|note| Problem::warning(Element::Workflow, note)).collect();
            self.version += 1;
        }
    }

    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.monitor.follow(context, frame);
        self.refresh(frame);
        let (answer, most) = (&self.answer, self.most_moves);
        self.plan.follow(context, frame, (self.version, most), || {
            let deployment = answer.deployment.clone();
            move |reporter: &Reporter<LoadAnswer>| {
                let answer = LoadAnswer::of(deployment, most, &reporter.progress, |_| ());
                reporter.send_unless_cancelled(answer);
            }
        });
        self.history.follow(context, frame, self.version, || {
            let answer = answer.clone();
            move |reporter: &Reporter<_>| reporter.send(answer.over_time())
        });
    }

    /// The answer with its plan. While traces arrive, the last one serves until the next is found.
    pub fn planned(&self) -> Option<&LoadAnswer> {
        if self.monitor.url().is_some() { self.plan.latest() } else { self.plan.fresh() }
    }

    pub fn plan(&self) -> Option<&MovePlan> {
        self.planned()?.plan.as_ref()
    }

    pub fn try_plan(&self) -> Option<Change> {
        let moves = self.plan()?.steps.iter().map(|step| step.action);
        Some(self.change("Try the plan", trials(moves, &self.planned()?.deployment)))
    }

    pub fn history(&self) -> Option<&LoadOverTime> {
        self.history.latest()?.as_ref()
    }

    pub fn table(&self, kind: LoadTable) -> &(Table, Vec<usize>) {
        self.tables[kind as usize].get_or_init(|| self.answer.table(kind))
    }

    pub fn entries(&self) -> &[(String, String)] {
        self.entries.get_or_init(|| self.deployment().entries())
    }

    pub fn work(&self) -> Option<Work> {
        let work = self.plan.work("Planning moves").or_else(|| self.history.work("Plotting"));
        work.filter(|_| self.monitor.url().is_none())
    }

    pub fn cancel(&self) {
        self.plan.cancel();
    }

    /// What a figure stands for.
    pub fn part(&self, id: &Id, frame: &FrameContext) -> Option<MapPart> {
        self.map.parts.get(frame.diagram.figure(id)?).copied()
    }

    /// Makes one undo step. It includes the live measurement, but not its traces, which the undo
    /// history would keep in memory.
    pub fn change(
        &self,
        label: &'static str,
        alterations: impl IntoIterator<Item = Alteration>,
    ) -> Change {
        let live = self.monitor.latest().map(|it| Deployment { traced: None, ..it.clone() });
        let all = live.map(|it| Alteration::Measure(Box::new(it))).into_iter().chain(alterations);
        let edit = DeploymentEdit::In(self.id.clone(), all.collect());
        Change::new(label, vec![Edit::Deployment(edit)])
    }

    pub fn edit(
        &self,
        frame: &FrameContext,
        label: &'static str,
        alterations: impl IntoIterator<Item = Alteration>,
    ) {
        frame.apply(self.change(label, alterations));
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

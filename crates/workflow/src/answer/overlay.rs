//! How problems, loads and waits are marked on a workflow's diagram.

use slackline_base::{
    problem::{Element, Severity},
    units::{Seconds, Share, count},
};
use slackline_simulation::{
    network::{LinkIndex, Network, SUBJECT, TaskIndex},
    queueing::Analysis,
    simulator::Outcome,
};
use slackline_view::diagram::{ConnectorMarks, FigureMarks, Gauge, Overlay, Tone};

use super::ChecksAndLoads;
use crate::model::{Kind, Workflow};

/// What the marks on a diagram show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum OverlayKind {
    /// The critical path in bold, and the load on each activity's pool.
    #[default]
    CriticalPath,
    /// The load on each activity's pool.
    Utilization,
    /// The mean wait at each activity.
    Waiting,
    /// How often each activity and flow is passed.
    Traffic,
    /// Problems only.
    Plain,
}

impl OverlayKind {
    /// Every view.
    pub const ALL: [Self; 5] =
        [Self::CriticalPath, Self::Utilization, Self::Waiting, Self::Traffic, Self::Plain];
}

impl ChecksAndLoads {
    /// The mean wait at a task: simulated if `outcome` has it, and else by formula.
    fn wait(&self, task: TaskIndex, outcome: Option<&Outcome>) -> Option<Seconds> {
        let simulated = outcome.and_then(|outcome| outcome.tasks.get(task)?.wait);
        simulated.map(|wait| Seconds(wait.value)).or(self.solved.as_ref()?.1.tasks[task].wait)
    }

    /// The marks for the diagram of `workflow`. What has since been deleted from it is skipped.
    pub fn overlay(
        &self,
        workflow: &Workflow,
        view: OverlayKind,
        outcome: Option<&Outcome>,
    ) -> Overlay {
        let mut overlay = Overlay {
            figures: vec![FigureMarks::default(); workflow.nodes.len()],
            connectors: vec![ConnectorMarks::default(); workflow.flows.len()],
        };
        if view != OverlayKind::Plain
            && let Some((network, analysis)) = &self.solved
        {
            self.mark_tasks(&mut overlay, workflow, view, outcome);
            mark_links(&mut overlay, workflow, view, network, analysis);
        }
        for flow in self.wrong_path.iter().filter_map(|id| workflow.flows.position(id)) {
            overlay.connectors[flow].tone = Some(Tone::Bad);
        }
        let doubted =
            self.doubts.iter().filter_map(|it| workflow.nodes.position(it.element.as_ref()?));
        for node in doubted {
            overlay.figures[node].problem.get_or_insert(Severity::Placeholder);
        }
        for problem in self.problems.iter().rev() {
            let mark = match &problem.element {
                Element::Node(id) => {
                    workflow.nodes.position(id).map(|it| &mut overlay.figures[it].problem)
                }
                Element::Flow(id) => {
                    workflow.flows.position(id).map(|it| &mut overlay.connectors[it].problem)
                }
                Element::Workflow | Element::Pool(_) => None,
            };
            if let Some(mark) = mark {
                *mark = Some(problem.severity);
            }
        }
        overlay
    }

    fn mark_tasks(
        &self,
        overlay: &mut Overlay,
        workflow: &Workflow,
        view: OverlayKind,
        outcome: Option<&Outcome>,
    ) {
        let Some((network, analysis)) = &self.solved else { return };
        let tasks = network.own_tasks();
        let waits = tasks.indices().filter_map(|task| self.wait(task, outcome));
        let longest_wait = waits.fold(1e-12, |most, it| it.0.max(most));
        let mut fullest = vec![0.0; workflow.nodes.len()];
        for (index, task) in tasks.iter_enumerated() {
            let Some(node) = workflow.nodes.position(&network.steps[task.step].node) else {
                continue;
            };
            let pool = task.pool.map(|pool| (network.pools[pool].servers, &analysis.pools[pool]));
            // A call stands for all the tasks behind it, and shows the one whose pool is fullest.
            let load = pool.map_or(0.0, |(_, load)| load.utilization);
            if matches!(workflow.nodes[node].kind, Kind::Call(_)) && load <= fullest[node] {
                continue;
            }
            fullest[node] = load;
            let marks = &mut overlay.figures[node];
            marks.problem = pool.filter(|(_, load)| load.is_overloaded()).map(|_| Severity::Error);
            match (view, pool) {
                (OverlayKind::Waiting, _) => {
                    let wait = self.wait(index, outcome);
                    marks.caption =
                        wait.map_or("overloaded".to_owned(), |wait| format!("waits {wait}"));
                    marks.heat = wait.map_or(1.0, |wait| (wait.0 / longest_wait) as f32);
                }
                (OverlayKind::Traffic, _) => {
                    marks.caption = analysis.tasks[index].arrivals.to_string()
                }
                (_, Some(_)) if !task.others.is_empty() => {
                    let pools = task.pool.iter().chain(task.others.iter().map(|(pool, _)| pool));
                    let (work, servers) = pools.fold((0.0, 0.0), |(work, all), &pool| {
                        let servers = f64::from(network.pools[pool].servers);
                        (work + servers * analysis.pools[pool].utilization, all + servers)
                    });
                    let pools = count(task.others.len() + 1, "pool");
                    marks.caption = format!("{:.0}% of {pools}", 100.0 * work / servers);
                    marks.gauge = Some(Gauge((work / servers) as f32));
                }
                (_, None) if task.is_delay => {}
                (_, None) => {
                    marks.caption = format!("{}, no pool", Seconds(analysis.tasks[index].work.mean))
                }
                (_, Some((servers, load))) => {
                    let percent = Share((load.utilization * 100.0).round() / 100.0);
                    marks.caption = format!("{percent} of {}", count(servers, "server"));
                    marks.gauge = Some(Gauge(load.utilization as f32));
                    let heat = load.utilization.min(1.0).powi(3) as f32;
                    marks.heat = if view == OverlayKind::Utilization { heat } else { 0.0 };
                }
            }
        }
    }
}

fn mark_links(
    overlay: &mut Overlay,
    workflow: &Workflow,
    view: OverlayKind,
    network: &Network,
    analysis: &Analysis,
) {
    // Only the workflow's own links are flows on its diagram.
    let flow = |link: LinkIndex| {
        let link = &network.links[link];
        if network.steps[link.from].source != SUBJECT {
            return None;
        }
        workflow.flows.position(link.flow.as_ref()?)
    };
    if view == OverlayKind::Traffic {
        let visits = |link| Some((flow(link)?, network.link_visits(link)));
        let flows: Vec<(usize, f64)> = network.links.indices().filter_map(visits).collect();
        let most = flows.iter().fold(0.0, |most: f64, &(_, visits)| most.max(visits));
        for (flow, visits) in flows {
            overlay.connectors[flow].weight = (visits / most) as f32;
        }
    } else if let (OverlayKind::CriticalPath, Some(path)) = (view, &analysis.critical_path) {
        for flow in path.links.iter().filter_map(|&link| flow(link)) {
            overlay.connectors[flow].critical = true;
            let ends = [&workflow.flows[flow].from, &workflow.flows[flow].to];
            for node in ends.into_iter().filter_map(|end| workflow.nodes.position(end)) {
                overlay.figures[node].critical = true;
            }
        }
    }
}

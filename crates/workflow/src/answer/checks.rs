//! Everything known about one workflow, and how it is marked on the diagram.

use slackline_base::{
    items::Id,
    problem::{Element, Problem, Severity},
    progress::{Cancelled, Progress},
    units::{Seconds, Share, count},
    verdict::Doubt,
};
use slackline_simulation::{
    network::{LinkIndex, Network, SUBJECT, TaskIndex},
    queueing::Analysis,
    simulator::{Halt, Outcome, survey},
};
use slackline_view::diagram::{ConnectorMarks, FigureMarks, Gauge, Overlay, Tone};

use crate::{
    lower::Lowered,
    model::{Kind, Workflow},
    soundness::{Flaw, Soundness},
    versions::Workspace,
};

/// What the checks and formulas say about a workflow.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// Everything to mend, errors first.
    pub problems: Vec<Problem>,
    /// What its figures rest on that is known not to be so.
    pub doubts: Vec<Doubt>,
    /// The network and its analysis, unless the drawing has an error.
    pub solved: Option<(Network, Analysis)>,
    /// The flows by which a case goes wrong, if the workflow is known to be unsound.
    wrong_path: Vec<Id>,
}

/// What the marks on a diagram show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum View {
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

impl View {
    /// Every view.
    pub const ALL: [Self; 5] =
        [Self::CriticalPath, Self::Utilization, Self::Waiting, Self::Traffic, Self::Plain];
}

impl Answer {
    /// Checks and analyses a workflow.
    pub fn of(
        workspace: Workspace,
        workflow: &Workflow,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let (answer, soundness) = rayon::join(
            || Self::of_loads(workspace, workflow, progress),
            || Soundness::of(workflow, progress),
        );
        let mut answer = answer?;
        answer.add_flaws(soundness?.flaws);
        Ok(answer)
    }

    /// Everything but the check of soundness.
    fn of_loads(
        workspace: Workspace,
        workflow: &Workflow,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let Lowered { network, mut problems, doubts } = workspace.lower(workflow);
        let (errors, solved) = match network.map(|network| (survey(&network, progress), network)) {
            None => (Vec::new(), None),
            Some((Ok(analysis), network)) => {
                (analysis.overloads(&network), Some((network, analysis)))
            }
            Some((Err(Halt::Cancelled(cancelled)), _)) => return Err(cancelled),
            Some((Err(Halt::Impossible(problem)), _)) => (vec![problem], None),
            Some((Err(halt), _)) => {
                (vec![Problem::error(Element::Workflow, halt.to_string())], None)
            }
        };
        problems.splice(..0, errors);
        Ok(Self { problems, doubts, solved, wrong_path: Vec::new() })
    }

    /// Adds the flaws that have a path. One explains the error on its node if there is one, and is
    /// else a warning, since the odds may rule its path out.
    fn add_flaws(&mut self, flaws: Vec<Flaw>) {
        for Flaw { problem, path } in flaws.into_iter().rev().filter(|it| !it.path.is_empty()) {
            let errors = self.problems.partition_point(|it| it.severity == Severity::Error);
            let is_same = |it: &&mut Problem| {
                (&it.element, it.severity) == (&problem.element, problem.severity)
            };
            match self.problems[..errors].iter_mut().find(is_same) {
                Some(error) => *error = problem,
                None => {
                    self.problems.insert(errors, Problem { severity: Severity::Warning, ..problem })
                }
            }
            self.wrong_path = path;
        }
    }

    /// Whether a pool falls ever further behind its work.
    pub fn is_overloaded(&self) -> bool {
        self.solved.as_ref().is_some_and(|(_, analysis)| !analysis.is_stable())
    }

    /// How many of the numbers that it rests on are placeholders.
    pub fn placeholders(&self) -> usize {
        self.problems.iter().filter(|problem| problem.severity == Severity::Placeholder).count()
    }

    /// The mean wait at a task: simulated if `outcome` has it, and else by formula.
    pub fn wait(&self, task: TaskIndex, outcome: Option<&Outcome>) -> Option<Seconds> {
        let simulated = outcome.and_then(|outcome| outcome.tasks.get(task)?.wait);
        simulated.map(|wait| Seconds(wait.value)).or(self.solved.as_ref()?.1.tasks[task].wait)
    }

    /// The marks for the diagram of `workflow`. What has since been deleted from it is skipped.
    pub fn overlay(&self, workflow: &Workflow, view: View, outcome: Option<&Outcome>) -> Overlay {
        let mut overlay = Overlay {
            figures: vec![FigureMarks::default(); workflow.nodes.len()],
            connectors: vec![ConnectorMarks::default(); workflow.flows.len()],
        };
        if let Some((network, analysis)) = self.solved.as_ref().filter(|_| view != View::Plain) {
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
            mark.into_iter().for_each(|mark| *mark = Some(problem.severity));
        }
        overlay
    }

    fn mark_tasks(
        &self,
        overlay: &mut Overlay,
        workflow: &Workflow,
        view: View,
        outcome: Option<&Outcome>,
    ) {
        let Some((network, analysis)) = &self.solved else { return };
        let tasks = network.own_tasks();
        let longest_wait = tasks
            .indices()
            .filter_map(|task| self.wait(task, outcome))
            .fold(1e-12, |most, it| it.0.max(most));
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
                (View::Waiting, _) => {
                    let wait = self.wait(index, outcome);
                    marks.caption =
                        wait.map_or("overloaded".to_owned(), |wait| format!("waits {wait}"));
                    marks.heat = wait.map_or(1.0, |wait| (wait.0 / longest_wait) as f32);
                }
                (View::Traffic, _) => marks.caption = analysis.tasks[index].arrivals.to_string(),
                (_, Some(_)) if !task.others.is_empty() => {
                    let pools = task.pool.iter().chain(task.others.iter().map(|(pool, _)| pool));
                    let (work, servers) = pools.fold((0.0, 0.0), |(work, all), &pool| {
                        let servers = f64::from(network.pools[pool].servers);
                        (work + servers * analysis.pools[pool].utilization, all + servers)
                    });
                    marks.caption = format!(
                        "{:.0}% of {}",
                        100.0 * work / servers,
                        count(task.others.len() + 1, "pool")
                    );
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
                    marks.heat = if view == View::Utilization {
                        load.utilization.min(1.0).powi(3) as f32
                    } else {
                        0.0
                    };
                }
            }
        }
    }
}

fn mark_links(
    overlay: &mut Overlay,
    workflow: &Workflow,
    view: View,
    network: &Network,
    analysis: &Analysis,
) {
    let flow = |link: LinkIndex| {
        let link =
            Some(&network.links[link]).filter(|it| network.steps[it.from].source == SUBJECT)?;
        workflow.flows.position(link.flow.as_ref()?)
    };
    if view == View::Traffic {
        let links = || {
            network
                .links
                .indices()
                .filter_map(|link| Some((flow(link)?, network.link_visits(link))))
        };
        let most = links().fold(0.0, |most: f64, (_, visits)| most.max(visits));
        links().for_each(|(flow, visits)| overlay.connectors[flow].weight = (visits / most) as f32);
    }
    let critical = analysis
        .critical_path
        .iter()
        .filter(|_| view == View::CriticalPath)
        .flat_map(|path| &path.links);
    for flow in critical.filter_map(|&link| flow(link)) {
        overlay.connectors[flow].critical = true;
        let ends = [&workflow.flows[flow].from, &workflow.flows[flow].to];
        ends.into_iter()
            .filter_map(|end| workflow.nodes.position(end))
            .for_each(|node| overlay.figures[node].critical = true);
    }
}

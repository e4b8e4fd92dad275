//! Adds one checked workflow to a network: each node becomes the steps that it implies.

use slackline_base::{
    items::Id,
    random::{Distribution, Key, Sampler},
};
use slackline_simulation::network::{
    Action, CaseOutcome, End, Junction, Link, LinkRole, Network, SUBJECT, Source, Step, StepIndex,
    Task,
};

use super::{
    check::PoolsAndCalendars,
    reach::{Reach, ScopeEntry, called_by},
};
use crate::model::{Activity, Kind, Node, Workflow};

/// The draws that estimate how often one time beats another.
const TRIALS: u64 = 2000;
/// The odds given to the way back of an endless loop, so that the average case is one round.
const AGAIN: f64 = 1e-4;

pub(crate) struct NetworkBuilder<'a> {
    pub network: &'a mut Network,
    pub workflow: &'a Workflow,
    pub reach: &'a Reach,
    pub resources: PoolsAndCalendars<'a>,
}

/// The steps that one node became.
#[derive(Clone, Copy, Default)]
struct Chain {
    entry: StepIndex,
    /// The one that does its work, to which boundary events attach.
    body: StepIndex,
    exit: StepIndex,
}

impl NetworkBuilder<'_> {
    pub fn add(mut self) {
        let Self { workflow, reach, .. } = self;
        let (nodes, first_step) = (&workflow.nodes, self.network.steps.len());
        let reached =
            || (0..nodes.len()).filter(|&node| reach.reached[node] && nodes[node].kind.is_step());
        let mut inputs = vec![0; nodes.len()];
        reached().flat_map(|node| &reach.ways[node]).for_each(|way| inputs[way.to] += 1);
        let mut chains = vec![Chain::default(); nodes.len()];
        reached().for_each(|node| chains[node] = self.chain(node, inputs[node]));
        for node in reached() {
            for way in &reach.ways[node] {
                let (flow, mut to) = (way.flow.map(|it| &workflow.flows[it]), chains[way.to].entry);
                if flow.is_some_and(|flow| flow.endless.is_some()) {
                    to = self.round(&nodes[node], to);
                }
                let (link, exit) =
                    (self.network.links.next_idx(), &mut self.network.steps[chains[node].exit]);
                if exit.action == Action::Pick && flow.is_some_and(|flow| flow.default) {
                    exit.default_link.get_or_insert(link);
                }
                self.link(chains[node].exit, to, way.probability, flow.map(|it| it.id.clone()));
            }
        }

        let mut doors = vec![None; reach.entries.len()];
        for node in reached() {
            let Chain { body, exit, .. } = chains[node];
            if self.network.steps[body].action == Action::Enter {
                let scope = called_by(workflow, &nodes[node]).unwrap_or(node);
                let door =
                    *doors[scope].get_or_insert_with(|| self.door(&reach.entries[scope], &chains));
                if let Some(door) = door {
                    self.link(body, door, 1.0, None).role = LinkRole::Inward;
                }
            }
            self.raise(&nodes[node], exit, &chains);
            reach.boundaries[node]
                .iter()
                .for_each(|&boundary| self.attach(body, &nodes[boundary], chains[boundary].entry));
        }
        for step in self.network.steps.indices().skip(first_step) {
            self.estimate_odds(step);
        }
        self.arrivals(&chains);
    }

    /// A node gathers its inputs, does its work, and spreads to its outputs, as far as it needs to.
    fn chain(&mut self, position: usize, inputs: usize) -> Chain {
        let node = &self.workflow.nodes[position];
        let (gather, spread) = match node.kind {
            Kind::Parallel => (Action::Join, Action::Fork),
            Kind::Inclusive => (Action::Gather, Action::Pick),
            Kind::Exclusive => (Action::Merge, Action::Choose),
            Kind::EventBased => (Action::Merge, Action::Race),
            _ => (Action::Merge, Action::Fork),
        };
        let spread = match self.reach.ways[position].len() {
            0 if node.kind == Kind::Terminate => Some(Action::Terminate),
            0 => Some(Action::End),
            1 => None,
            _ => Some(spread),
        };
        let work = match &node.kind {
            Kind::Activity(_) | Kind::Delay(_) => Some(Action::Work(self.network.tasks.next_idx())),
            Kind::SubProcess | Kind::Call(_) => Some(Action::Enter),
            _ => None,
        };
        // A node that does nothing else still needs one step.
        let gather = match inputs {
            0 | 1 => (work.is_none() && spread.is_none()).then_some(Action::Merge),
            _ => Some(gather),
        };
        let entry = self.network.steps.next_idx();
        for (action, role) in [(gather, "in"), (work, ""), (spread, "out")] {
            let Some(step) = action.map(|action| self.step(action, node, role)) else { continue };
            if step > entry {
                self.link(step - 1, step, 1.0, None);
            }
        }
        let body = entry + usize::from(gather.is_some() && work.is_some());
        match &node.kind {
            Kind::Activity(activity) => self.task(node, body, activity),
            Kind::Delay(time) => self.task(node, body, &Activity::new(time.clone())),
            _ => {}
        }
        let exit = self.network.steps.last_idx();
        self.network.steps[entry].follows_cut = self.reach.cuts_off[position];
        if self.reach.ways[position].is_empty() && self.network.sources.next_idx() == SUBJECT {
            self.end(node, exit);
        }
        Chain { entry, body, exit }
    }

    /// Makes the last step of an end throw its event to the scopes around it, if it has one to throw.
    fn raise(&mut self, node: &Node, step: StepIndex, chains: &[Chain]) {
        let Self { workflow, reach, .. } = *self;
        let is_nested = !reach.is_outermost(workflow, node);
        let first = match &node.kind {
            Kind::Raise(boundary) => Some(boundary),
            Kind::Terminate if node.style == "error" && is_nested => None,
            _ => return,
        };
        let catchers = first.into_iter().chain(&node.also_sets_off).filter_map(|id| {
            let position = workflow.nodes.position(id)?;
            let can_catch =
                reach.reached[position] && workflow.nodes[position].boundary().is_some();
            can_catch.then_some(chains[position].entry)
        });
        let step = &mut self.network.steps[step];
        step.catchers = catchers.collect();
        step.action = Action::Raise { is_error: node.style != "escalation" };
    }

    /// Makes a step the last of a path. An error end counts as one only where nothing catches it.
    fn end(&mut self, node: &Node, step: StepIndex) {
        let is_error = matches!(node.kind, Kind::Raise(_)) && node.style != "escalation";
        let uncaught = is_error.then_some(CaseOutcome::Failed);
        self.network.steps[step].end = Some(self.network.ends.next_idx());
        self.network.ends.push(End {
            name: node.label(),
            step,
            given: node.given_outcome().or(uncaught),
            is_outermost: self.reach.is_outermost(self.workflow, node),
        });
    }

    fn task(&mut self, node: &Node, step: StepIndex, activity: &Activity) {
        let mut options = activity.options().filter_map(|(pool, time)| {
            Some((self.resources.pools.position(pool)?.into(), time.clone()))
        });
        let (pool, time) =
            options.next().map_or((None, activity.time.clone()), |(pool, time)| (Some(pool), time));
        let (others, priority, is_delay) =
            (options.collect(), activity.priority, node.activity().is_none());
        let name = node.label();
        self.network.tasks.push(Task { name, step, pool, time, others, priority, is_delay });
    }

    /// The step at which a round of an endless loop ends, and the case goes `back` or stops.
    fn round(&mut self, node: &Node, back: StepIndex) -> StepIndex {
        let [round, end] = [Action::Choose, Action::End].map(|it| self.step(it, node, "round"));
        self.network.steps[round].junction = Some(Junction::Round);
        self.link(round, back, AGAIN, None);
        self.link(round, end, 1.0 - AGAIN, None);
        round
    }

    /// The one step by which tokens enter a scope, unless it is empty.
    fn door(
        &mut self,
        ScopeEntry { nodes, all_at_once }: &ScopeEntry,
        chains: &[Chain],
    ) -> Option<StepIndex> {
        let first = &self.workflow.nodes[*nodes.first()?];
        // Many calls may lead here, and only a merge takes many inputs.
        let door = self.step(Action::Merge, first, "door");
        let mut exit = door;
        if nodes.len() > 1 {
            exit =
                self.step(if *all_at_once { Action::Fork } else { Action::Choose }, first, "start");
            self.link(door, exit, 1.0, None);
        }
        let probability = if *all_at_once { 1.0 } else { 1.0 / nodes.len() as f64 };
        for &node in nodes {
            self.link(exit, chains[node].entry, probability, None);
        }
        Some(door)
    }

    /// Each case runs what lies at the top of the drawing and every process that is not called.
    fn arrivals(&mut self, chains: &[Chain]) {
        let Self { workflow, reach, .. } = *self;
        let processes = reach.processes.iter().map(|&process| &reach.entries[process]);
        let entries: Vec<&ScopeEntry> = processes.chain([reach.top()]).collect();
        let doors: Vec<StepIndex> =
            entries.iter().filter_map(|entry| self.door(entry, chains)).collect();
        let Some(first) =
            entries.iter().find_map(|entry| entry.nodes.first()).map(|&node| &workflow.nodes[node])
        else {
            return;
        };
        let step = self.step(Action::Arrive, first, "arrive");
        if let [door] = doors[..] {
            self.link(step, door, 1.0, None);
        } else {
            let fork = self.step(Action::Fork, first, "processes");
            self.link(step, fork, 1.0, None);
            for door in doors {
                // Each is a scope of its own, so that a terminate end in one leaves the others running.
                let [enter, end] =
                    [Action::Enter, Action::End].map(|action| self.step(action, first, "process"));
                self.network.steps[enter].begins_process = true;
                self.link(fork, enter, 1.0, None);
                self.link(enter, end, 1.0, None);
                self.link(enter, door, 1.0, None).role = LinkRole::Inward;
            }
        }
        let calendar =
            workflow.arrivals.calendar.as_ref().and_then(|id| self.resources.calendars.get(id));
        self.network.sources.push(Source::new(&workflow.arrivals, calendar, step));
    }

    fn attach(&mut self, host: StepIndex, node: &Node, entry: StepIndex) {
        if let Some(boundary) = node.boundary() {
            self.link(host, entry, boundary.probability.0, None).role =
                LinkRole::Boundary(Box::new(boundary.clone()));
        }
    }

    /// Where time decides the way, rough odds serve to weigh the links. Simulation does not use them.
    fn estimate_odds(&mut self, step: StepIndex) {
        let network = &mut *self.network;
        let sample = |time: Option<&Distribution>, part: usize| -> Vec<f64> {
            let Some(sampler) = time.map(Sampler::new) else { return vec![0.0; TRIALS as usize] };
            (0..TRIALS).map(|trial| sampler.sample(Key::new(part as u64).draws(trial))).collect()
        };
        let outputs = network.steps[step].outputs.clone();
        if network.steps[step].action == Action::Race {
            let times = outputs.iter().map(|&link| {
                sample(network.task_after(link).map(|it| &network.tasks[it].time), link.index())
            });
            let times: Vec<Vec<f64>> = times.collect();
            outputs.iter().for_each(|&link| network.links[link].probability = 0.0);
            for trial in 0..TRIALS as usize {
                let winner =
                    outputs.iter().zip(&times).min_by(|a, b| a.1[trial].total_cmp(&b.1[trial]));
                if let Some((&link, _)) = winner {
                    network.links[link].probability += 1.0 / TRIALS as f64;
                }
            }
        }
        for &link in &outputs {
            let LinkRole::Boundary(boundary) = &network.links[link].role else { continue };
            let in_time = match (&boundary.after, network.steps[step].action) {
                (None, _) => 1.0,
                (Some(after), Action::Work(task)) => {
                    let (timers, work) =
                        (sample(Some(after), 0), sample(Some(&network.tasks[task].time), 1));
                    timers.iter().zip(work).filter(|(timer, work)| *timer < work).count() as f64
                        / TRIALS as f64
                }
                (Some(_), _) => 0.5,
            };
            let (odds, interrupts) = (boundary.probability.0 * in_time, boundary.interrupts);
            network.links[link].probability = odds * network.links[outputs[0]].probability;
            network.links[outputs[0]].probability *= if interrupts { 1.0 - odds } else { 1.0 };
        }
    }

    fn step(&mut self, action: Action, node: &Node, role: &str) -> StepIndex {
        self.network.steps.push(Step {
            action,
            source: self.network.sources.next_idx(),
            node: node.id.clone(),
            title: node.title(),
            key: Key::default()
                .named(self.workflow.id.as_str())
                .named(node.id.as_str())
                .named(role),
            inputs: Vec::new(),
            outputs: Vec::new(),
            visits: 0.0,
            junction: None,
            end: None,
            default_link: None,
            follows_cut: false,
            catchers: Vec::new(),
            begins_process: false,
        })
    }

    fn link(
        &mut self,
        from: StepIndex,
        to: StepIndex,
        probability: f64,
        flow: Option<Id>,
    ) -> &mut Link {
        let Network { steps, links, .. } = self.network;
        steps[from].outputs.push(links.next_idx());
        steps[to].inputs.push(links.next_idx());
        links.raw.push_mut(Link { from, to, probability, flow, role: LinkRole::Onward })
    }
}

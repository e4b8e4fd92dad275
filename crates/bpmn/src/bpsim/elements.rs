//! Gives a model the numbers of one BPSim scenario. What changes the result and has no counterpart
//! becomes a doubt.

use std::collections::{BTreeSet, HashSet};

use slackline_base::{
    files::{Fault, xml::XmlElement},
    items::Id,
    random::{Bell, Distribution},
    units::{Seconds, Share},
};
use slackline_project::Project;
use slackline_simulation::Arrivals;
use slackline_workflow::{Alternative, Flow, Kind, Node};

use super::{
    resources::BpsimResources,
    values::{Parameters, Values},
    week,
};
use crate::parameters::{Setter, checked};

const WORK: [&str; 4] = ["SetupTime", "ProcessingTime", "ValidationTime", "ReworkTime"];
const LAG: [&str; 3] = ["TransferTime", "QueueTime", "WaitTime"];
const TIMER: &str = "InterTriggerTimer";
const STAFF: [&str; 3] = ["Selection", "Quantity", "Availability"];

struct ScenarioReader<'a> {
    setter: Setter<'a>,
    parameters: &'a Parameters<'a>,
    resources: BpsimResources<'a>,
    notes: BTreeSet<&'static str>,
}

/// Applies one scenario to the project, and returns notes on what was left out.
pub fn apply(
    root: &XmlElement,
    parameters: &Parameters,
    project: &mut Project,
) -> Result<Vec<String>, Fault> {
    let (setter, resources) = (Setter::new(project, None)?, BpsimResources::of(root, parameters)?);
    let mut reader = ScenarioReader { setter, parameters, resources, notes: BTreeSet::new() };
    reader.arrivals()?;
    for (id, values) in &parameters.elements {
        reader.element(id, values)?;
    }
    let drawn = reader.setter.workflow.clone();
    for (node, flows) in drawn.nodes.iter().zip(drawn.flows_by_source()) {
        if flows.len() > 1 {
            reader.split(node, &flows)?;
        }
    }
    let notes = reader.notes.into_iter().map(str::to_owned);
    Ok(reader.setter.finish().into_iter().chain(notes).collect())
}

impl<'a> ScenarioReader<'a> {
    fn values(&self, id: &Id) -> Option<&'a Values<'a>> {
        self.parameters.elements.get(id.as_str())
    }

    fn leave_out(&mut self, node: Option<&Id>, what: String) {
        let remedy = "Give the model the same effect by hand, and mark this as checked.";
        self.setter.leave_out(node, &format!("BPSim's {what} was left out."), remedy);
    }

    /// Leaves out a part of a node's parameters. `what` is followed by the node's name.
    fn leave_out_of(&mut self, node: &Node, what: &str) {
        self.leave_out(Some(&node.id), format!("{what} of \"{}\"", node.label()));
    }

    /// Sets the workflow's arrivals to those of all its starts together.
    fn arrivals(&mut self) -> Result<(), Fault> {
        let drawn = self.setter.workflow.clone();
        let is_outer = |node: &Node| {
            let scope = node.within.as_ref().and_then(|id| drawn.nodes.get(id));
            scope.is_none_or(|scope| scope.kind == Kind::Process)
        };
        let mut starts = Vec::new();
        for start in drawn.nodes.iter().filter(|node| node.kind == Kind::Start && is_outer(node)) {
            let (mut every, mut calendar) = (None, None);
            if let Some(values) = self.values(&start.id) {
                if let [only] = values.all(TIMER)
                    && let Some(week) = week::in_force(&[only], &self.parameters.calendars)
                {
                    let hours = week::periods(|minute| week[minute].is_some());
                    calendar = self.setter.calendar("arrivals", "Arrivals", hours, None);
                    every = self.time_of(start, TIMER, only)?;
                } else {
                    every = self.time(start, values, &[TIMER])?;
                }
            }
            starts.push((start, every.filter(|it| it.stated_mean().0 > 0.0), calendar));
        }
        let rate = |every: &Option<Distribution>| {
            every.as_ref().map_or(0.0, |it| it.moments().mean.recip())
        };
        let timed: Vec<_> = starts.iter().filter(|it| it.1.is_some()).collect();
        let Some((first, Some(every), calendar)) = timed.first() else { return Ok(()) };
        let mut every = every.clone();
        if timed.len() > 1 {
            every = Distribution::exponential(Seconds(
                timed.iter().map(|it| rate(&it.1)).sum::<f64>().recip(),
            ));
            // Only random streams merge into a stream that one distribution of gaps describes.
            let is_random = |every: &Option<Distribution>| {
                every.as_ref().is_some_and(Distribution::is_memoryless)
            };
            if !timed.iter().all(|it| is_random(&it.1) && it.2 == *calendar) {
                let reason = "BPSim's arrivals at several starts became one random stream of the same rate, so waits may differ.";
                let remedy = "Check the arrivals, and mark this as checked.";
                self.setter.leave_out(None, reason, remedy);
            }
        }
        self.setter.workflow.arrivals =
            Arrivals { calendar: calendar.clone(), ..Arrivals::new(every) };

        // A case takes one start of each process, each as likely as the others.
        let next =
            |start: &Node| drawn.outgoing(&start.id).map(|flow| &flow.to).collect::<HashSet<_>>();
        let rivals = || starts.iter().filter(|it| it.0.within == first.within);
        let is_even = rivals().all(|it| rate(&it.1) == rate(&timed[0].1))
            || rivals().all(|it| next(it.0) == next(first));
        if !is_even || timed.iter().any(|it| it.0.within != first.within) {
            let reason = "BPSim gives each start its own rate, and here all starts get an even share of the cases.";
            let remedy = "Lead one start into an exclusive gateway with those shares, and mark this as checked.";
            self.setter.leave_out(None, reason, remedy);
        }
        Ok(())
    }

    fn element(&mut self, id: &str, values: &Values) -> Result<(), Fault> {
        if values.is_set("FixedCost") {
            self.notes.insert("BPSim's fixed costs were left out of the cost per case.");
        }
        let node = self.setter.workflow.nodes.get(&id.into()).cloned();
        let times = [&WORK[..], &LAG, &[TIMER]].concat();
        let used = match &node {
            Some(node @ Node { kind: Kind::Activity(_), .. }) => self.activity(node, values)?,
            Some(node @ Node { kind: Kind::Delay(_) | Kind::Boundary(_), .. }) => {
                self.event(node, values, &times)?;
                times.clone()
            }
            Some(Node { kind: Kind::Start, .. }) => vec![TIMER],
            None if self.resources.contains(id) => STAFF.into(),
            _ => Vec::new(),
        };
        let title =
            node.as_ref().map_or_else(|| format!("\"{id}\""), |it| format!("\"{}\"", it.label()));
        for name in [&times[..], &STAFF, &["Interruptible", "Condition"]].concat() {
            if !used.contains(&name) && values.is_set(name) {
                self.leave_out(node.as_ref().map(|it| &it.id), format!("{name} of {title}"));
            }
        }
        Ok(())
    }

    /// Sets an activity's time, pools and priority. Returns the names of the parameters that it used.
    fn activity(&mut self, node: &Node, values: &Values) -> Result<Vec<&'static str>, Fault> {
        let title = format!("\"{}\"", node.label());
        let pools = self.resources.select(&node.id, &title, values, &mut self.setter)?;
        // A lag occupies no server, so it can be added to the time only if the activity has no pool.
        let names = if pools.is_empty() { [&WORK[..], &LAG].concat() } else { WORK.into() };
        let time = self.time(node, values, &names)?;
        let is_placeholder = time.is_none() && node.placeholder;
        if let Some(work) = node.activity()
            && (time.is_some() || !pools.is_empty())
        {
            let time = time.unwrap_or_else(|| work.time.clone());
            let options = pools.into_iter().map(|pool| Alternative { pool, time: time.clone() });
            let options = Some(options.collect());
            self.setter.time(node.id.as_str(), time, options).map_err(Fault::new)?;
        }
        if let Some(node) = self.setter.workflow.nodes.get_mut(&node.id) {
            node.placeholder = is_placeholder;
            if let (Some(work), Some(priority)) = (node.activity_mut(), values.number("Priority")) {
                work.priority = priority.round() as i32;
            }
        }
        if values.varies("Priority")
            || values.is_set("Priority") && values.number("Priority").is_none()
        {
            self.leave_out_of(node, "changing Priority");
        }
        Ok([&names[..], &STAFF].concat())
    }

    fn event(&mut self, node: &Node, values: &Values, names: &[&str]) -> Result<(), Fault> {
        if let Some(time) = self.time(node, values, names)? {
            self.setter.time(node.id.as_str(), time, None).map_err(Fault::new)?;
        }
        if let Some(odds) = values.number("Probability")
            && let Some(node) = self.setter.workflow.nodes.get_mut(&node.id)
            && let Kind::Boundary(boundary) = &mut node.kind
        {
            let odds = if odds > 1.0 { odds / 100.0 } else { odds };
            (boundary.probability, node.placeholder) = (Share(odds.clamp(0.0, 1.0)), false);
        }
        Ok(())
    }

    /// Sets the probabilities of the flows out of a node.
    fn split(&mut self, node: &Node, flows: &[&Flow]) -> Result<(), Fault> {
        // After an event-based gateway, the probability may be on the event.
        let is_race = node.kind == Kind::EventBased;
        let stated = |flow: &&Flow| {
            let owners = [&flow.id].into_iter().chain(is_race.then_some(&flow.to));
            let values = owners
                .filter_map(|id| self.values(id))
                .find(|it| it.get("Probability").is_some())?;
            Some((flow.id.clone(), values))
        };
        let stated: Vec<(Id, &Values)> = flows.iter().filter_map(stated).collect();
        let odds =
            || stated.iter().filter_map(|(id, values)| Some((id, values.number("Probability")?)));
        // Many products write percentages.
        let scale = if odds().any(|it| it.1 > 1.0) { 100.0 } else { 1.0 };
        let chooses = is_race || node.kind.has_odds();
        if odds().count() < stated.len()
            || stated.iter().any(|it| it.1.varies("Probability"))
            || !chooses && !node.kind.is_gateway() && odds().any(|it| it.1 < scale)
        {
            self.leave_out_of(node, "Probability of the flows out");
        }
        if is_race && odds().next().is_some() {
            self.choose_event_by_odds(node, flows);
        }
        for (flow, odds) in odds() {
            let set = self.setter.probability(flow.as_str(), odds / scale);
            set.map_err(|fault| Fault::at(format_args!("flow \"{flow}\""), fault))?;
        }
        Ok(())
    }

    /// Makes an event-based gateway a choice. Those of its events that have no time come at once.
    fn choose_event_by_odds(&mut self, gateway: &Node, flows: &[&Flow]) {
        let nodes = &mut self.setter.workflow.nodes;
        let style = "eventBasedGateway".to_owned();
        nodes.put(Node { kind: Kind::Exclusive, style, ..gateway.clone() });
        for flow in flows {
            if let Some(Node { kind: Kind::Delay(time), placeholder: placeholder @ true, .. }) =
                nodes.get_mut(&flow.to)
            {
                (*time, *placeholder) = (Distribution::Fixed(Seconds(0.0)), false);
            }
        }
    }

    fn time_of(
        &mut self,
        node: &Node,
        name: &str,
        value: &XmlElement,
    ) -> Result<Option<Distribution>, Fault> {
        let time = self.parameters.time(value);
        if time.is_none() {
            self.leave_out_of(node, &format!("{} for the {name}", value.name));
        }
        time.map(checked).transpose().map_err(|fault| value.fault(fault))
    }

    /// The sum of some times. A sum of several is a gamma time of the same minimum, mean and variance.
    fn time(
        &mut self,
        node: &Node,
        values: &Values,
        names: &[&str],
    ) -> Result<Option<Distribution>, Fault> {
        let mut parts = Vec::new();
        for name in names {
            let Some(value) = values.get(name) else { continue };
            if values.varies(name) {
                self.leave_out_of(node, &format!("calendar for the {name}"));
            }
            parts.extend(self.time_of(node, name, value)?);
        }
        parts.sort_by_key(|part| part.moments().mean == 0.0);
        if parts.get(1).is_none_or(|second| second.moments().mean == 0.0) {
            return Ok(parts.into_iter().next());
        }
        let sum = |of: fn(&Distribution) -> f64| parts.iter().map(of).sum::<f64>();
        let mean = Seconds(sum(|it| it.moments().mean));
        let total = if parts.iter().all(Distribution::is_constant) {
            Distribution::Fixed(mean)
        } else {
            self.notes.insert("Several BPSim times on one element became one gamma time of the same mean and variance.");
            let sd = Seconds(sum(|it| it.moments().sd().powi(2)).sqrt());
            let shift = sum(|it| if it.is_constant() { it.moments().mean } else { it.bounds().0 });
            Distribution::Gamma(Bell { mean, sd, shift, ..Bell::default() })
        };
        checked(total).map(Some).map_err(|fault| Fault::at(node.title(), fault))
    }
}

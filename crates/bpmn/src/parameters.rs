//! Sets the numbers of a model. Every format of simulation parameters does it through this.
//!
//! Invariant: what a format cannot say, such as a lock, a priority or a holiday, stays as it was.

use std::collections::HashMap;

use slackline_base::{
    calendar::{Calendar, Period, Timetable},
    files::Fault,
    items::{Id, Items, folded},
    random::{Bell, Distribution, cut_log_normal},
    units::{Seconds, Share},
    verdict::{Cause, Doubt},
};
use slackline_project::Project;
use slackline_simulation::Pool;
use slackline_workflow::{Activity, Alternative, Kind, Workflow};

/// Changes the numbers of one workflow. Its errors say what is wrong, and the caller adds where.
pub struct Setter<'a> {
    pub project: &'a mut Project,
    pub workflow: Workflow,
    /// How many flows leave each node.
    branches: Vec<usize>,
    /// The pools that the project had before the import.
    pools_before: Items<Pool>,
    /// The ids of the workflow's pools, by their folded names.
    by_name: HashMap<String, Id>,
    /// The pool of each resource that has been read, by the resource's id in the file.
    pools: HashMap<Id, Id>,
    left_out: Vec<Doubt>,
}

/// A maximum that no draw comes near is only a format's way of saying that there is none.
pub fn cap(max: f64, scale: f64) -> Option<Seconds> {
    (max < Seconds::MAX.0.min(1e5 * scale)).then_some(Seconds(max.max(0.0)))
}

pub fn bell(mean: f64, sd: f64, [min, max]: [f64; 2]) -> Bell {
    Bell {
        mean: Seconds(mean),
        sd: Seconds(sd),
        min: Seconds(min.max(0.0)),
        max: cap(max, mean + sd),
        shift: 0.0,
    }
}

pub const UNBOUNDED: [f64; 2] = [0.0, f64::INFINITY];

/// The open stretches of a calendar in a week without holidays.
pub fn first_week(calendar: &Calendar) -> Option<Vec<[f64; 2]>> {
    let timetable = Timetable::of(&Calendar { holidays: Vec::new(), ..calendar.clone() })?;
    Some(timetable.first_week().collect())
}

/// Refuses a distribution that cannot be drawn from, unless it is a log-normal that can be repaired.
pub fn checked(distribution: Distribution) -> Result<Distribution, String> {
    let distribution = match distribution {
        Distribution::LogNormal(bell) if distribution.fault().is_some() => {
            cut_log_normal(bell).unwrap_or(distribution)
        }
        other => other,
    };
    distribution.fault().map_or(Ok(distribution), |fault| Err(format!("{fault}. Correct it")))
}

impl<'a> Setter<'a> {
    /// Works on the workflow that has the node `known`, or else on the first.
    pub fn new(project: &'a mut Project, known: Option<&Id>) -> Result<Self, Fault> {
        let owner =
            project.workflows.iter().find(|it| known.is_some_and(|node| it.nodes.contains(node)));
        let workflow = owner.or(project.workflows.iter().next()).cloned().ok_or_else(|| {
            Fault::new("holds the numbers of a workflow, and none is open. Open its BPMN model")
        })?;
        let own_pools = workflow.pools().filter_map(|id| project.pools.get(id));
        let stated = own_pools.filter(|pool| !pool.placeholder);
        Ok(Self {
            branches: workflow.flows_by_source().iter().map(Vec::len).collect(),
            by_name: stated.map(|pool| (folded(&pool.label()), pool.id.clone())).collect(),
            pools_before: project.pools.clone(),
            pools: HashMap::new(),
            left_out: Vec::new(),
            project,
            workflow,
        })
    }

    /// Puts the workflow in the project, and returns in words what was left out.
    pub fn finish(mut self) -> Vec<String> {
        let reasons = self.left_out.iter().map(|doubt| doubt.reason.clone()).collect();
        self.workflow.doubts.extend(self.left_out);
        self.project.restaff(self.workflow);
        reasons
    }

    /// Raises a doubt over a part of the file that changes the result and is not simulated.
    pub fn leave_out(&mut self, node: Option<&Id>, reason: &str, remedy: &str) {
        let doubt = Doubt::new(Cause::LeftOut, reason, remedy);
        self.left_out.push(Doubt { element: node.cloned(), ..doubt });
    }

    /// A calendar of these hours, with the holidays of the one that it replaces.
    pub fn calendar(
        &mut self,
        id: &str,
        name: &str,
        hours: Vec<Period>,
        replaces: Option<&Id>,
    ) -> Option<Id> {
        let mut calendar =
            Calendar { id: id.into(), name: name.to_owned(), hours, ..Calendar::default() };
        if let Some(before) = replaces.and_then(|id| self.project.calendars.get(id)) {
            if first_week(before) == first_week(&calendar) {
                return Some(before.id.clone());
            }
            calendar.holidays.clone_from(&before.holidays);
        }
        self.project.keep_calendar(calendar)
    }

    /// Finds the pool that a resource of the file changes, by id or else by name, or makes a new one.
    pub fn pool_before(&self, id: &str, name: &str) -> Pool {
        let by_id = self.pools_before.get(&id.into());
        let by_name = || self.pools_before.get(self.by_name.get(&folded(name))?);
        let Some(mut pool) = by_id.or_else(by_name).cloned() else {
            return Pool { id: id.into(), ..Pool::new(name, 1) };
        };
        if self.pools.iter().any(|(resource, taken)| *taken == pool.id && resource.as_str() != id) {
            pool.id = self.project.pools.unused_id();
        }
        if !name.is_empty() && name != pool.label() {
            name.clone_into(&mut pool.name);
        }
        Pool { placeholder: false, ..pool }
    }

    /// Sets the pool of the file's resource `id`, and returns the pool's own id.
    pub fn pool(&mut self, id: &str, pool: Pool, servers: f64) -> Result<Id, String> {
        let pool = Pool { servers: servers as u32, ..pool };
        if servers != f64::from(pool.servers) || !pool.is_in_range() {
            return Err("a pool has a whole number of servers up to 1,000,000, and a cost of 0 or more. Correct it".to_owned());
        }
        let own_id = pool.id.clone();
        self.pools.insert(id.into(), own_id.clone());
        self.project.pools.put(pool);
        Ok(own_id)
    }

    /// The pool of a resource of the file.
    pub fn pool_of(&self, resource: &str) -> Id {
        self.pools.get(&resource.into()).cloned().unwrap_or_else(|| resource.into())
    }

    /// Sets the time of an activity, delay or boundary event, and who does an activity.
    pub fn time(
        &mut self,
        id: &str,
        time: Distribution,
        pools: Option<Vec<Alternative>>,
    ) -> Result<(), String> {
        if let Some(unknown) =
            pools.iter().flatten().find(|it| !self.project.pools.contains(&it.pool))
        {
            return Err(format!(
                "no resource has the id \"{}\". Add it, or pick another",
                unknown.pool
            ));
        }
        let node = self.workflow.nodes.get_mut(&id.into());
        let node = node.ok_or_else(|| {
            format!("the model has no task \"{id}\". Use the model that these parameters are for")
        })?;
        match (&mut node.kind, pools) {
            (Kind::Activity(activity), Some(pools)) => {
                let Activity { pool, time, or, .. } = Activity::by(pools, time);
                (activity.pool, activity.time, activity.or) = (pool, time, or);
            }
            (Kind::Activity(Activity { time: own, .. }) | Kind::Delay(own), _) => *own = time,
            (Kind::Boundary(boundary), _) => {
                (boundary.after, boundary.probability) = (Some(time), Share(1.0))
            }
            // Products also give times to what takes none.
            _ => return Ok(()),
        }
        node.placeholder = false;
        Ok(())
    }

    /// Sets the probability of a flow, if it leaves a split that has any.
    pub fn probability(&mut self, id: &str, probability: f64) -> Result<(), String> {
        let Workflow { nodes, flows, .. } = &mut self.workflow;
        let flow = flows
            .get_mut(&id.into())
            .ok_or_else(|| format!("the model has no flow \"{id}\". Correct the id"))?;
        let splits = nodes.position(&flow.from).is_some_and(|node| self.branches[node] > 1);
        if let Some(gateway) =
            nodes.get_mut(&flow.from).filter(|node| splits && node.kind.has_odds())
        {
            flow.probability =
                Some(probability.to_string().parse::<Share>().map_err(|error| error.to_string())?);
            gateway.placeholder = false;
        }
        Ok(())
    }
}

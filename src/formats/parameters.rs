//! Sets the numbers of a model. Every format of simulation parameters does it through this.

use jiff::{Span, SpanRelativeTo, Unit};

use super::Fault;
use crate::{
    calendar::{Calendar, Period},
    items::Id,
    project::Project,
    random::{Bell, Distribution},
    units::{Seconds, Share},
    workflow::{Activity, Alternative, Kind, Pool, Workflow},
};

/// Errors say what is wrong, and the caller says where.
pub struct Setter<'a> {
    pub project: &'a mut Project,
    pub workflow: Workflow,
    /// By node, how many flows leave it.
    branches: Vec<usize>,
}

/// An ISO 8601 duration, such as `PT5M`.
pub fn iso_duration(text: &str) -> Option<Seconds> {
    let seconds = text
        .trim()
        .parse::<Span>()
        .ok()?
        .total((Unit::Second, SpanRelativeTo::days_are_24_hours()))
        .ok()?;
    Some(Seconds(seconds)).filter(|it| it.is_in_range())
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

pub fn checked(distribution: Distribution) -> Result<Distribution, String> {
    distribution.fault().map_or(Ok(distribution), |fault| Err(format!("{fault}. Correct it")))
}

impl<'a> Setter<'a> {
    /// For the workflow that has the node `known`, or else the first.
    pub fn new(project: &'a mut Project, known: Option<&Id>) -> Result<Self, Fault> {
        let owner =
            project.workflows.iter().find(|it| known.is_some_and(|node| it.nodes.contains(node)));
        let workflow = owner.or(project.workflows.iter().next()).cloned().ok_or_else(|| {
            Fault::new("holds the numbers of a workflow, and none is open. Open its BPMN model")
        })?;
        Ok(Self {
            branches: workflow.flows_by_source().iter().map(Vec::len).collect(),
            project,
            workflow,
        })
    }

    pub fn finish(self) {
        self.project.restaff(self.workflow);
    }

    pub fn calendar(&mut self, id: &str, name: &str, hours: Vec<Period>) -> Option<Id> {
        self.project.keep_calendar(Calendar {
            id: id.into(),
            name: name.to_owned(),
            hours,
            holidays: Vec::new(),
        })
    }

    pub fn pool(&mut self, pool: Pool, servers: f64) -> Result<(), String> {
        let pool = Pool { servers: servers as u32, ..pool };
        if servers != f64::from(pool.servers) || !pool.is_in_range() {
            return Err("a pool has a whole number of servers up to 1,000,000, and a cost of 0 or more. Correct it".to_owned());
        }
        self.project.pools.put(pool);
        Ok(())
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
            (Kind::Activity(activity), Some(pools)) => *activity = Activity::by(pools, time),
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

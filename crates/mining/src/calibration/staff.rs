//! Pools, their hours and their speeds from a log. What a log cannot tell of a pool is kept.

use std::collections::HashSet;

use indexmap::IndexMap;
use slackline_base::{
    calendar::{Calendar, Timetable},
    index::{IndexVec, index_vec},
    items::Id,
    random::best_fit,
};
use slackline_project::Project;
use slackline_simulation::Pool;
use slackline_workflow::{Activity, Alternative, Workflow};

use super::{
    ActivityIndex, ActivityInstance, FittedActivity, Log, ResourceIndex, hours,
    roles::{self, StaffRole},
};

/// How many instances a pool needs to get its own hours, and to get its own speed at an activity.
const OWN_HOURS: usize = 200;
const OWN_SPEED: usize = 30;

pub struct Staff {
    pools: Vec<(Id, Option<Timetable>)>,
    /// The position in `pools` of each resource's pool.
    pool_of: IndexVec<ResourceIndex, Option<usize>>,
    /// The positions in the log of each activity's instances.
    instances: IndexVec<ActivityIndex, Vec<usize>>,
}

/// The start and the last moment of some work, so that an end on the hour counts for the hour before.
fn moments(instance: &ActivityInstance) -> [f64; 2] {
    let [start, end] = instance.local();
    [start, start.max(end - 1e-3)]
}

impl Staff {
    /// Puts the pools and their calendars in the project.
    pub fn find(
        log: &Log,
        matched: &[(Id, ActivityIndex)],
        workflow: &Workflow,
        project: &mut Project,
    ) -> Self {
        let mut instances = index_vec![Vec::new(); log.activities.len()];
        for (index, instance) in log.instances.iter().enumerate() {
            instances[instance.activity].push(index);
        }
        let everyone = hours::observed("Working hours", log.instances.iter().flat_map(moments));
        let others = project.workflows.iter().filter(|other| other.id != workflow.id);
        let shared: HashSet<Id> = others.flat_map(Workflow::pools).cloned().collect();

        let (mut pools, mut pool_of) = (Vec::new(), index_vec![None; log.resources.len()]);
        for role in roles::find(log, matched, workflow, project) {
            let name = role.name(log);
            let mut pool = match &role.before {
                Some(before) if role.replaces_pool => before.clone(),
                Some(before) => Pool {
                    cost_per_hour: before.cost_per_hour,
                    locked: before.locked,
                    ..Pool::new(&name, 0)
                },
                None => Pool::new(&name, 0),
            };
            let calendar = calendar_of(&role, &pool.label(), &everyone, project);
            let timetable = Timetable::of(&calendar);
            // One name that is seen on several things at once stands for several people.
            let at_once = timetable.as_ref().map_or(0, |it| least_servers(&role.work, it));
            let seen = role.members.len().max(at_once).min(Pool::MAX_SERVERS as usize) as u32;
            // The log of one workflow need not show all of a pool that others use too.
            pool.servers = if shared.contains(&pool.id) { pool.servers.max(seen) } else { seen };
            pool.calendar = if project.calendars.contains(&calendar.id) {
                Some(calendar.id)
            } else {
                project.keep_calendar(calendar)
            };
            role.members.iter().for_each(|&member| pool_of[member] = Some(pools.len()));
            if role.replaces_pool {
                pools.push((pool.id.clone(), timetable));
                project.pools.put(pool);
            } else {
                pools.push((project.pools.add(pool), timetable));
            }
        }
        Self { pools, pool_of, instances }
    }

    /// An activity's time on duty over everyone, and the activity with each pool at its own speed.
    /// Where the log does not say who did it, it keeps the pools that it had `before`.
    pub fn fit(
        &self,
        log: &Log,
        activity: ActivityIndex,
        before: &Activity,
        project: &Project,
    ) -> (FittedActivity, Activity) {
        let stated = before.pools().filter_map(|id| project.pools.get(id));
        let stated: Vec<&Pool> = stated.filter(|pool| !pool.placeholder).collect();
        let stated_hours = stated
            .first()
            .and_then(|pool| Timetable::of(project.calendars.get(pool.calendar.as_ref()?)?));
        let mut by_pool: IndexMap<Option<usize>, Vec<f64>> = IndexMap::new();
        for instance in self.instances[activity].iter().map(|&index| &log.instances[index]) {
            let pool = instance.resource.and_then(|it| self.pool_of[it]);
            let timetable = pool.map_or(&stated_hours, |pool| &self.pools[pool].1);
            by_pool.entry(pool).or_default().push(time_worked(instance, timetable.as_ref()));
        }
        let time = best_fit(by_pool.values().flatten().copied().collect());
        by_pool.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let several = by_pool.len() > 1;
        let options = by_pool.into_iter().filter_map(|(pool, times)| {
            let own =
                if several && times.len() >= OWN_SPEED { best_fit(times) } else { time.clone() };
            Some(Alternative { pool: self.pools[pool?].0.clone(), time: own })
        });
        let mut options: Vec<Alternative> = options.collect();
        if options.is_empty() {
            options.extend(
                stated.iter().map(|pool| Alternative { pool: pool.id.clone(), time: time.clone() }),
            );
        }
        let Activity { pool, time: first_time, or, .. } = Activity::by(options, time.clone());
        let (name, instances) = (log.activities[activity].clone(), self.instances[activity].len());
        let fitted = FittedActivity { name, instances, time };
        (fitted, Activity { pool, time: first_time, or, ..before.clone() })
    }
}

/// The calendar that a role's pool had, if the log agrees with it, and else a new one with its holidays.
fn calendar_of(role: &StaffRole, name: &str, everyone: &Calendar, project: &Project) -> Calendar {
    let seen: Vec<f64> = role.work.iter().copied().flat_map(moments).collect();
    let own = (role.work.len() >= OWN_HOURS)
        .then(|| hours::observed(&format!("Hours of {name}"), seen.iter().copied()));
    let before = role.before.as_ref().and_then(|it| project.calendars.get(it.calendar.as_ref()?));
    match before {
        Some(before) if hours::agree(before, &seen, own.as_ref()) => before.clone(),
        _ => Calendar {
            holidays: before.map(|it| it.holidays.clone()).unwrap_or_default(),
            ..own.unwrap_or_else(|| everyone.clone())
        },
    }
}

/// The length of an instance without its pauses: those that the log gives, or else hours off duty.
fn time_worked(instance: &ActivityInstance, timetable: Option<&Timetable>) -> f64 {
    let [start, end] = instance.local();
    // Only work that began and ended on duty can have paused. Overtime counts in full.
    match timetable {
        Some(timetable)
            if instance.suspended == 0.0
                && hours::share_within(timetable, &moments(instance)) == 1.0 =>
        {
            timetable.duty(end) - timetable.duty(start)
        }
        _ => (end - start - instance.suspended).max(0.0),
    }
}

/// The most instances under way at once, leaving out the busiest twentieth of their starts.
fn least_servers(work: &[&ActivityInstance], timetable: &Timetable) -> usize {
    let [starts, ends] = [0, 1].map(|edge| {
        // Whoever suspends one thing is free for another.
        let unbroken = work.iter().filter(|it| it.suspended == 0.0);
        let mut times: Vec<f64> = unbroken.map(|it| timetable.duty(it.local()[edge])).collect();
        times.sort_unstable_by(f64::total_cmp);
        times
    });
    let at_once = |(begun, &start): (usize, &f64)| {
        (begun + 1).saturating_sub(ends.partition_point(|&end| end <= start + 1e-3))
    };
    let mut counts: Vec<usize> = starts.iter().enumerate().map(at_once).collect();
    counts.sort_unstable();
    counts.get(counts.len() * 19 / 20).copied().unwrap_or(0)
}

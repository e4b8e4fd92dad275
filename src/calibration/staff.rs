//! Pools from a log: those who were seen doing the same activities are one pool.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::{Fitted, Instance, Log, hours};
use crate::{
    calendar::Timetable,
    items::Id,
    project::Project,
    random::best_fit,
    workflow::{Activity, Alternative, Pool},
};

/// The instances from which a pool gets hours of its own, and a speed of its own at an activity.
const OWN_HOURS: usize = 200;
const OWN_SPEED: usize = 30;

pub struct Staff {
    pools: Vec<(Id, Option<Timetable>)>,
    /// By resource, its pool.
    pool_of: Vec<Option<usize>>,
    /// By activity, its instances.
    instances: Vec<Vec<usize>>,
}

/// An end on the hour belongs to the hour before it.
fn moments(instance: &Instance) -> [f64; 2] {
    let [start, end] = instance.local();
    [start, start.max(end - 1e-3)]
}

impl Staff {
    /// Adds the pools and their calendars to the project.
    pub fn find(log: &Log, in_model: &[bool], project: &mut Project) -> Self {
        let (mut skills, mut instances) =
            (vec![BTreeSet::new(); log.resources.len()], vec![Vec::new(); log.activities.len()]);
        for (index, instance) in
            log.instances.iter().enumerate().filter(|(_, it)| in_model[it.activity as usize])
        {
            instances[instance.activity as usize].push(index);
            if let Some(resource) = instance.resource {
                skills[resource as usize].insert(instance.activity);
            }
        }
        let mut roles: IndexMap<&BTreeSet<u32>, Vec<&str>> = IndexMap::new();
        for (skills, name) in
            skills.iter().zip(&log.resources).filter(|(skills, _)| !skills.is_empty())
        {
            roles.entry(skills).or_default().push(name);
        }
        let pool_of: Vec<Option<usize>> =
            skills.iter().map(|skills| roles.get_index_of(skills)).collect();
        let mut work: Vec<Vec<&Instance>> = vec![Vec::new(); roles.len()];
        for instance in instances.iter().flatten().map(|&index| &log.instances[index]) {
            instance
                .resource
                .and_then(|it| pool_of[it as usize])
                .into_iter()
                .for_each(|pool| work[pool].push(instance));
        }

        let everyone = hours::observed("Working hours", log.instances.iter().flat_map(moments));
        let costs: HashMap<String, f64> =
            project.pools.iter().map(|pool| (pool.label(), pool.cost_per_hour)).collect();
        let pool = |(names, work): (&Vec<&str>, &Vec<&Instance>)| {
            let name = pool_name(names);
            let own = (work.len() >= OWN_HOURS).then(|| {
                hours::observed(&format!("Hours of {name}"), work.iter().copied().flat_map(moments))
            });
            let calendar = own.unwrap_or_else(|| everyone.clone());
            let timetable = Timetable::of(&calendar);
            // One name that is seen on several things at once stands for several people.
            let servers = names
                .len()
                .max(timetable.as_ref().map_or(0, |it| least_servers(work, it)))
                .min(Pool::MAX_SERVERS as usize);
            let cost_per_hour = costs.get(&name).copied().unwrap_or(0.0);
            let pool = Pool {
                calendar: project.keep_calendar(calendar),
                cost_per_hour,
                ..Pool::new(&name, servers as u32)
            };
            (project.pools.add(pool), timetable)
        };
        Self { pools: roles.values().zip(&work).map(pool).collect(), pool_of, instances }
    }

    /// An activity's time on duty over everyone, and the activity with each pool at its own speed.
    pub fn fit(&self, log: &Log, activity: usize) -> (Fitted, Activity) {
        let mut by_pool: IndexMap<Option<usize>, Vec<f64>> = IndexMap::new();
        for instance in self.instances[activity].iter().map(|&index| &log.instances[index]) {
            let (pool, [start, end]) =
                (instance.resource.and_then(|it| self.pool_of[it as usize]), instance.local());
            // Only work that began and ended on duty can have paused. Overtime counts in full.
            let on_duty = |timetable: &&Timetable| {
                moments(instance).iter().all(|&moment| timetable.opening(moment) <= moment)
            };
            let timetable = pool.and_then(|pool| self.pools[pool].1.as_ref()).filter(on_duty);
            by_pool
                .entry(pool)
                .or_default()
                .push(timetable.map_or(end - start, |it| it.duty(end) - it.duty(start)));
        }
        let time = best_fit(by_pool.values().flatten().copied().collect());
        by_pool.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let several = by_pool.len() > 1;
        let options = by_pool.into_iter().filter_map(|(pool, times)| {
            let own =
                if several && times.len() >= OWN_SPEED { best_fit(times) } else { time.clone() };
            Some(Alternative { pool: self.pools[pool?].0.clone(), time: own })
        });
        let work = Activity::by(options, time.clone());
        (
            Fitted {
                name: log.activities[activity].clone(),
                instances: self.instances[activity].len(),
                time,
            },
            work,
        )
    }
}

/// The most instances under way at once, leaving out the busiest twentieth of their starts.
fn least_servers(work: &[&Instance], timetable: &Timetable) -> usize {
    let [starts, ends] = [0, 1].map(|edge| {
        let mut times: Vec<f64> = work.iter().map(|it| timetable.duty(it.local()[edge])).collect();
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

/// What numbered names such as `Clerk-1` and `Clerk-2` share, or else the first of them.
fn pool_name(names: &[&str]) -> String {
    let stem = |name: &str| {
        name.trim_end_matches(|it: char| it.is_ascii_digit() || " _-#".contains(it)).to_owned()
    };
    match names {
        [first, _, ..]
            if !stem(first).is_empty() && names.iter().all(|name| stem(name) == stem(first)) =>
        {
            stem(first)
        }
        [first, rest @ ..] if !rest.is_empty() => format!("{first} and {} more", rest.len()),
        _ => names.concat(),
    }
}

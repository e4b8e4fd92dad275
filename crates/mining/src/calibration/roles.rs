//! Sorts a log's resources into roles, and finds the pool of the model that each role stands for.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use slackline_base::{
    index::index_vec,
    items::{Id, folded},
};
use slackline_project::Project;
use slackline_simulation::Pool;
use slackline_workflow::Workflow;

use super::{ActivityIndex, ActivityInstance, Log, ResourceIndex};

/// The activities of a log that someone does.
type ActivitySet = BTreeSet<ActivityIndex>;

/// Resources that will be one pool.
#[derive(Default)]
pub struct StaffRole<'a> {
    /// Its resources.
    pub members: Vec<ResourceIndex>,
    /// What they did.
    pub work: Vec<&'a ActivityInstance>,
    /// The pool that did such work in the model.
    pub before: Option<Pool>,
    /// Whether it takes that pool's place. Only one role can.
    pub replaces_pool: bool,
}

/// What the resources of one role have in common.
#[derive(PartialEq, Eq, Hash)]
enum RoleKey<'a> {
    /// They are named after this pool, as `Clerks #2` is.
    Pool(&'a Id),
    /// They were seen doing the same activities.
    ActivitySet(ActivitySet),
}

/// The roles of those who do the `matched` activities, which are nodes with their index in the log.
pub fn find<'a>(
    log: &'a Log,
    matched: &[(Id, ActivityIndex)],
    workflow: &Workflow,
    project: &Project,
) -> Vec<StaffRole<'a>> {
    let mut duties: IndexMap<&Id, ActivitySet> = IndexMap::new();
    for (node, activity) in matched {
        let work = workflow.nodes.get(node).and_then(|node| node.activity());
        for pool in work.iter().flat_map(|work| work.pools()) {
            duties.entry(pool).or_default().insert(*activity);
        }
    }
    let pools = duties.iter().filter_map(|(id, skills)| Some((project.pools.get(id)?, skills)));
    let stated: Vec<_> = pools.filter(|(pool, _)| !pool.placeholder).collect();
    let mut roles = group(log, matched, &stated);

    // The first claim to a pool is that of a role named after it. Next comes a role that does exactly
    // the pool's activities, and then the busiest role that does some of them.
    let mut order: Vec<usize> = (0..roles.len()).collect();
    order.sort_by_cached_key(|&role| {
        let rank = match roles.get_index(role) {
            Some((RoleKey::Pool(_), _)) => 0,
            Some((RoleKey::ActivitySet(own), _)) if stated.iter().any(|it| it.1 == own) => 1,
            _ => 2,
        };
        (rank, std::cmp::Reverse(roles[role].work.len()))
    });
    let mut taken = HashSet::new();
    for index in order {
        let Some((key, role)) = roles.get_index_mut(index) else { continue };
        let likeness = |(pool, skills): &(&Pool, &ActivitySet)| match key {
            RoleKey::Pool(id) => (usize::from(pool.id == **id), true, true),
            RoleKey::ActivitySet(own) => (
                role.work.iter().filter(|it| skills.contains(&it.activity)).count(),
                !taken.contains(&pool.id),
                own == *skills,
            ),
        };
        // The list is reversed so that the first pool wins a tie.
        let best = stated.iter().rev().map(|it| (likeness(it), it.0)).max_by_key(|it| it.0);
        if let Some(((1.., ..), pool)) = best {
            role.replaces_pool = taken.insert(pool.id.clone());
            role.before = Some(pool.clone());
        }
    }
    roles.into_values().collect()
}

fn group<'a, 'b>(
    log: &'a Log,
    matched: &[(Id, ActivityIndex)],
    stated: &[(&'b Pool, &ActivitySet)],
) -> IndexMap<RoleKey<'b>, StaffRole<'a>> {
    let in_model: HashSet<ActivityIndex> = matched.iter().map(|it| it.1).collect();
    let mut work = index_vec![Vec::new(); log.resources.len()];
    for instance in log.instances.iter().filter(|it| in_model.contains(&it.activity)) {
        if let Some(resource) = instance.resource {
            work[resource].push(instance);
        }
    }
    let mut by_name: HashMap<String, Vec<(&Pool, &ActivitySet)>> = HashMap::new();
    for &(pool, duties) in stated {
        by_name.entry(folded(&pool.label())).or_default().push((pool, duties));
    }
    let mut roles: IndexMap<RoleKey, StaffRole> = IndexMap::new();
    for (resource, work) in work.into_iter_enumerated().filter(|(_, work)| !work.is_empty()) {
        let (name, skills): (&str, ActivitySet) =
            (&log.resources[resource], work.iter().map(|it| it.activity).collect());
        let namesake = [name, without_number(name)]
            .into_iter()
            .filter_map(|name| by_name.get(&folded(name)))
            .flatten()
            .find(|(_, duties)| skills.is_subset(duties));
        let key =
            namesake.map_or(RoleKey::ActivitySet(skills), |&(pool, _)| RoleKey::Pool(&pool.id));
        let role = roles.entry(key).or_default();
        role.members.push(resource);
        role.work.extend(work);
    }
    roles
}

fn without_number(name: &str) -> &str {
    name.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end_matches([' ', '_', '-', '#'])
}

impl StaffRole<'_> {
    /// What numbered names such as `Clerk-1` and `Clerk-2` share, or else the first of them.
    pub fn name(&self, log: &Log) -> String {
        let names: Vec<&str> = self.members.iter().map(|&it| &*log.resources[it]).collect();
        let [first, rest @ ..] = &names[..] else { return String::new() };
        let stem = without_number(first);
        if rest.is_empty() {
            (*first).to_owned()
        } else if !stem.is_empty() && rest.iter().all(|name| without_number(name) == stem) {
            stem.to_owned()
        } else {
            format!("{first} and {} more", rest.len())
        }
    }
}

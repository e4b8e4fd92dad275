//! Edits to who does an activity, for the inspector and the table alike.

use slackline_base::items::alike;
use slackline_project::{Edit, Project};
use slackline_simulation::Pool;
use slackline_workflow::{Activity, Kind, Node, Workflow, edit::WorkflowEdit};

/// Makes the same change to each of `nodes` that is an activity.
pub fn change_activities(
    workflow: &Workflow,
    nodes: &[&Node],
    change: impl Fn(&mut Activity),
) -> Vec<Edit> {
    let edit = |node: &&Node| {
        let mut activity = node.activity()?.clone();
        change(&mut activity);
        let edit = WorkflowEdit::SetKind(node.id.clone(), Kind::Activity(activity));
        Some(Edit::In(workflow.id.clone(), edit))
    };
    nodes.iter().filter_map(edit).collect()
}

/// Gives activities the pool of this name, and makes it if there is none. An empty name means no pool.
pub fn assign(project: &Project, workflow: &Workflow, nodes: &[&Node], name: &str) -> Vec<Edit> {
    let known = project.pools.iter().find(|pool| alike(&pool.label(), name));
    let new = (known.is_none() && !name.is_empty())
        .then(|| Pool { id: project.pools.unused_id(), ..Pool::new(name, 1) });
    let id = known.or(new.as_ref()).map(|pool| pool.id.clone());
    let assigned = change_activities(workflow, nodes, |activity| activity.set_pool(id.clone()));
    new.map(Edit::PutPool).into_iter().chain(assigned).collect()
}

/// Sets the servers of each activity's pool. One without a pool gets its own, named after it.
pub fn set_servers(
    project: &Project,
    workflow: &Workflow,
    nodes: &[&Node],
    servers: u32,
) -> Vec<Edit> {
    let (mut pools, mut edits) = (project.pools.clone(), Vec::new());
    for (node, activity) in nodes.iter().filter_map(|&node| Some((node, node.activity()?))) {
        let own = activity.pool.as_ref().and_then(|id| pools.get(id)).cloned();
        let pool = own.unwrap_or_else(|| {
            let pool = Pool { id: pools.unused_id(), ..Pool::new(&node.label(), servers) };
            pools.put(pool.clone());
            edits
                .extend(change_activities(workflow, &[node], |it| it.pool = Some(pool.id.clone())));
            pool
        });
        edits.push(Edit::PutPool(Pool { servers, placeholder: false, ..pool }));
    }
    edits
}

//! A new thing never gets the id of one that was deleted.

use std::collections::HashSet;

use rand::RngExt;
use slackline_base::{items::Id, random::Key};
use slackline_project::{
    Edit, History, Project,
    file::{read, write},
};
use slackline_simulation::Pool;
use slackline_workflow::{Kind, Node, edit::WorkflowEdit};

fn reopened(project: &Project) -> Project {
    read(&write(project).unwrap()).unwrap()
}

#[test]
fn ids_are_not_used_again_after_deleting_saving_and_opening() {
    let mut history = History::new(read(r#"(format: 1, workflows: [(id: "w")])"#).unwrap());
    let (mut draws, mut seen) = (Key::new(1).draws(0), HashSet::new());
    let within = |edit| Edit::In("w".into(), edit);
    for _ in 0..400 {
        let project = history.project().clone();
        let nodes = &project.workflows[0].nodes;
        let mut fresh = |id: Id| {
            assert!(seen.insert(id.clone()), "{id} is used again");
            id
        };
        let edit = match draws.random_range(0..5) {
            0 => Edit::PutPool(Pool { id: fresh(project.pools.unused_id()), ..Pool::new("", 1) }),
            1 => {
                let id = fresh(nodes.unused_id());
                within(WorkflowEdit::AddNode(Node { id, ..Node::new(Kind::Exclusive, "") }))
            }
            2 if !project.pools.is_empty() => {
                Edit::RemovePool(project.pools[project.pools.len() - 1].id.clone())
            }
            3 if !nodes.is_empty() => {
                within(WorkflowEdit::RemoveNodes(vec![nodes[nodes.len() - 1].id.clone()]))
            }
            _ => {
                history = History::new(reopened(&project));
                continue;
            }
        };
        history.apply("Edit", vec![edit], None).unwrap();
    }
    assert!(seen.len() > 100);
}

#[test]
fn ids_that_an_old_file_still_mentions_are_set_aside() {
    let project = read(
        r#"(format: 1, workflows: [(id: "w")],
            scenarios: [(of: (Workflow, "w"), changes: [Servers("pool1", 9), Time("node1", "1 s")])])"#,
    )
    .unwrap();
    assert_eq!(project.pools.unused_id(), "pool2".into());
    assert_eq!(project.workflows[0].nodes.unused_id(), "node2".into());
}

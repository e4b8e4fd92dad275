//! Any edits can be undone, redone and saved.

use emath::pos2;
use rand::RngExt;
use slackline_base::{
    items::Id,
    random::{Draws, Key},
    units::{Seconds, Share},
};
use slackline_project::{Edit, Fragment, History, Project, file};
use slackline_simulation::Pool;
use slackline_workflow::{Activity, Flow, Kind, Node, edit::WorkflowEdit, probabilities};

use crate::sketch::{Recipe, fixed};

fn random_edits(project: &Project, draws: &mut Draws) -> Vec<Edit> {
    let workflow = &project.workflows[0];
    let mut pick = |ids: Vec<&Id>| {
        ids.get(draws.random_range(0..=ids.len())).map_or("missing".into(), |&id| id.clone())
    };
    let [node, other] = [(); 2].map(|()| pick(workflow.nodes.iter().map(|it| &it.id).collect()));
    let flow = pick(workflow.flows.iter().map(|it| &it.id).collect());
    let pool = pick(project.pools.iter().map(|it| &it.id).collect());
    let kinds = [
        Kind::Start,
        Kind::End,
        Kind::Exclusive,
        Kind::Parallel,
        Kind::Note,
        Kind::Activity(Activity::new(fixed(1.0))),
    ];
    let (kind, at) =
        (kinds[draws.random_range(0..6)].clone(), pos2(draws.random(), draws.random()) * 900.0);
    let edit = match draws.random_range(0..17) {
        0 => {
            return vec![Edit::PutPool(Pool {
                id: pool,
                ..Pool::new("Pool", draws.random_range(0..9))
            })];
        }
        1 => return vec![Edit::RemovePool(pool)],
        2 => {
            return Fragment::copy(project, workflow, |id| [&node, &other].contains(&id))
                .paste(project, workflow, at.to_vec2(), None)
                .0;
        }
        3 => WorkflowEdit::AddNode(Node { at: Some(at), ..Node::new(kind, "New") }),
        4 | 5 => WorkflowEdit::AddFlow(Flow { from: node, to: other, ..Flow::default() }),
        6 => WorkflowEdit::Rename(node, "a \"b\"\n주문".to_owned()),
        7 => WorkflowEdit::SetKind(node, kind),
        8 => WorkflowEdit::Place(vec![(node, at)]),
        9 => WorkflowEdit::Reconnect(flow, [node, other]),
        10 => WorkflowEdit::SetProbability(flow, Share(draws.random())),
        11 => WorkflowEdit::Splice(flow, [node.clone(), node]),
        12 => WorkflowEdit::RemoveFlows(vec![flow]),
        13 => WorkflowEdit::RemoveNodes(vec![node, other]),
        14 => WorkflowEdit::SetDeadline(Some(Seconds(draws.random()))),
        15 => WorkflowEdit::SetWithin(node, Some(other)),
        _ => {
            return slackline_workflow::diagram::tidy(workflow)
                .into_iter()
                .map(|edit| Edit::In(workflow.id.clone(), edit))
                .collect();
        }
    };
    vec![Edit::In(workflow.id.clone(), edit)]
}

#[test]
fn any_edits_undo_redo_and_save_exactly_and_keep_choices_whole() {
    for seed in 0..40 {
        let (mut draws, mut history) =
            (Key::new(seed).draws(0), History::new(Recipe::MIXED.make(seed)));
        let mut files = vec![file::write(history.project()).unwrap()];
        for _ in 0..60 {
            let (before, edits) = (history.revision(), random_edits(history.project(), &mut draws));
            let result = history.apply("Edit", edits.clone(), None);
            let (project, text) = (history.project(), file::write(history.project()).unwrap());
            assert_eq!(file::read(&text).as_ref(), Ok(project));
            if history.revision() == before {
                assert_eq!(Some(&text), files.last());
            } else {
                assert_eq!(result, Ok(()));
                files.push(text);
            }
            let workflow = &project.workflows[0];
            for (_, flows) in workflow
                .nodes
                .iter()
                .zip(workflow.flows_by_source())
                .filter(|it| it.0.kind.chooses())
            {
                let sum: f64 = probabilities(&flows).iter().sum();
                assert!(
                    flows.is_empty() || (sum - 1.0).abs() < 1e-6,
                    "seed {seed}: {sum} after {edits:?}"
                );
            }
            // Whatever was drawn has an answer or a reason why not.
            let lowered = project.lower(workflow);
            assert!(lowered.network.is_some() || !lowered.problems.is_empty());
        }
        for expected in files.iter().rev().skip(1) {
            history.undo();
            assert_eq!(&file::write(history.project()).unwrap(), expected);
        }
        assert_eq!(history.undoable(), None);
        for expected in &files[1..] {
            history.redo();
            assert_eq!(&file::write(history.project()).unwrap(), expected);
        }
    }
}

use slackline_workflow::{
    edit::WorkflowEdit,
    versions::{
        Diff,
        DifferenceKind::{self, *},
    },
};

use super::shape::{Shape::Then, step, takes};

#[test]
fn a_diff_lists_what_was_added_removed_and_changed() {
    let old = Then(vec![step("a"), step("b")]).workflow("w");
    let mut new = Then(vec![takes("a", 2.0), step("b")]).workflow("w");
    let b = new.nodes.iter().find(|it| it.name == "b").unwrap().id.clone();
    WorkflowEdit::RemoveNodes(vec![b]).apply(&mut new).unwrap();
    let diff = Diff::between(&old, &new);
    let kinds: Vec<DifferenceKind> = diff.differences.iter().map(|it| it.kind).collect();
    assert_eq!(kinds, [Changed, Removed, Added, Removed, Removed]);
    assert!(diff.differences[0].detail.contains("from 1 s, fixed to 2 s"));
    assert_eq!((diff.both.nodes.len(), diff.both.flows.len()), (4, 4));
}

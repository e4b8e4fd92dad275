use slackline_project::{
    Edit, ModelId, ModelKind, Project,
    file::{read, write},
    versions::{VersionEdit, extract},
};
use slackline_workflow::versions::Grounds;

use crate::support::{
    Recipe, assert_agrees, network, runs, sample,
    shapes::{Shape::*, commit, messages, project, step, takes},
    simulate,
};

fn with_search() -> Project {
    let mut project =
        project([Call("search").workflow("main"), step("scan").variant("search", "plain", "")]);
    commit(&mut project, &[], "", None).unwrap();
    project
}

#[test]
fn a_history_has_classes_that_are_inferred_or_asserted() {
    let mut project = with_search();
    for (shape, reason) in
        [(takes("scan", 0.5), "unused"), (step("index"), ""), (step("ask"), "Same hits")]
    {
        project.workflows.put(shape.variant("search", "plain", ""));
        commit(&mut project, &[], reason, None).unwrap();
    }
    let history = project.repository.history(&"plain".into());
    let told: Vec<_> =
        history.iter().map(|it| (it.number, it.class, it.version.equivalent.clone())).collect();
    let asserted = Some(Grounds::Asserted("Same hits".to_owned()));
    assert_eq!(
        told,
        [(1, 1, None), (2, 1, Some(Grounds::Inferred)), (3, 2, None), (4, 2, asserted)]
    );

    project.workflows.update(|_| true, slackline_workflow::diagram::place_missing);
    assert!(
        commit(&mut project, &[], "", None).unwrap_err().to_string().contains("nothing to commit")
    );
}

#[test]
fn a_commit_that_would_break_a_call_names_it_and_changes_nothing() {
    let refusal = |project: &Project, ids: &[&str]| {
        let mut tried = project.clone();
        let message = commit(&mut tried, ids, "", None).unwrap_err().to_string();
        assert_eq!(tried, *project);
        message
    };
    let mut project = with_search();
    project.workflows.put(Call("rank").variant("search", "plain", ""));
    assert!(messages(&project).contains("\"rank\", which is missing"));
    project.workflows.put(step("sort").variant("rank", "simple", ""));
    assert!(refusal(&project, &["plain"]).contains("\"rank\", which is missing"));
    commit(&mut project, &[], "", None).unwrap();

    let mut recursive = project.clone();
    recursive.workflows.put(Call("search").variant("rank", "simple", ""));
    let circle = "\"search\" calls \"rank\" calls \"search\"";
    assert!(
        messages(&recursive).contains(circle) && refusal(&recursive, &[]).contains("recursive")
    );

    for (variant, definition) in [("simple", "\"rank\""), ("plain", "\"search\"")] {
        let mut project = project.clone();
        Edit::RemoveModel(ModelId(ModelKind::Workflow, variant.into()))
            .apply(&mut project)
            .unwrap();
        assert!(refusal(&project, &[]).contains(definition));
    }
}

#[test]
fn the_samples_are_sound_and_survive_a_round_trip() {
    for name in ["course", "newsgroups"] {
        let project = sample(name);
        assert_eq!(
            (messages(&project), project.repository.pending(&project.workflows).len()),
            (String::new(), 0)
        );
        let text = write(&project).unwrap();
        assert_eq!(read(&text).unwrap(), project);
        assert!(text.lines().all(|line| line.matches("kind:").count() <= 1), "{text}");
        // What the file says was inferred can be inferred.
        for draft in project.workflows.iter() {
            for pair in project.repository.history(&draft.id).windows(2) {
                let verdict = slackline_workflow::versions::compare(
                    &pair[0].version.workflow,
                    &pair[1].version.workflow,
                    &project.repository.same,
                );
                assert_eq!(
                    verdict == slackline_workflow::versions::Equivalence::Equivalent,
                    pair[1].version.equivalent == Some(Grounds::Inferred)
                );
            }
        }
    }
}

#[test]
fn a_file_with_an_impossible_history_is_refused_with_the_place() {
    let text = write(&sample("course")).unwrap();
    for (right, wrong, words) in [
        ("The checklist has the same criteria", " ", "commit 2, \"Test: project\""),
        ("0 (50%) | 1 (30%) | 2", "0 (50%) | 1 (60%)", "do not add up"),
        ("\"2..\"", "\"5..2\"", "reversed"),
    ] {
        let fault = read(&text.replace(right, wrong)).unwrap_err().to_string();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn renaming_a_definition_leaves_nothing_to_commit_and_no_problem() {
    let mut project = sample("course");
    let rename = |to: &str| Edit::from(VersionEdit::Rename("Lesson".into(), to.into()));
    assert!(rename("Test").apply(&mut project.clone()).is_err());
    rename("Unit").apply(&mut project).unwrap();
    assert!(!write(&project).unwrap().contains("Lesson"));
    assert_eq!(
        (messages(&project), project.repository.pending(&project.workflows).len()),
        (String::new(), 0)
    );
}

#[test]
fn extracting_a_part_keeps_the_traffic_and_the_answer() {
    let before = slackline::samples::Sample::HELP_DESK.project().unwrap();
    let attempt = |project: &Project, part: &dyn Fn(&str) -> bool| {
        let mut after = project.clone();
        let (edits, _) = extract(project, &project.workflows[0], |id| part(id.as_str()))?;
        edits.into_iter().try_for_each(|edit| edit.apply(&mut after)).map(|()| after)
    };
    assert!(attempt(&before, &|id| ["known", "answer"].contains(&id)).is_err());
    assert!(attempt(&before, &|id| ["start", "triage"].contains(&id)).is_err());
    let after = attempt(&before, &|id| ["known", "answer", "investigate"].contains(&id)).unwrap();
    assert_eq!((after.workflows[0].nodes.len(), messages(&after)), (5, String::new()));
    let [old, new] = [&before, &after].map(|it| simulate(it, &runs(16, 4000)).unwrap());
    assert_agrees(new.mean, old.mean.value);

    for seed in 0..20 {
        let before = Recipe::MIXED.make(seed);
        let after = attempt(&before, &|id| !["start", "end"].contains(&id)).unwrap();
        let [old, new] = [&before, &after].map(network);
        assert!(new.sources[0].blocks.is_some() && new.steering.is_none());
        for (a, b) in old.tasks.iter().zip(&new.tasks) {
            assert!((old.steps[a.step].visits - new.steps[b.step].visits).abs() < 1e-9);
        }
    }
}

#[test]
fn the_example_in_the_manual_is_sound() {
    let page = std::fs::read_to_string(crate::support::repository("docs/versions.md")).unwrap();
    let project = read(page.split("```ron").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    assert_eq!(messages(&project), "");
    assert_agrees(simulate(&project, &runs(2, 1)).unwrap().mean, 40.0);
}

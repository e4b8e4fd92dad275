use slackline_base::{
    progress::Progress,
    units::{Seconds, Share},
};
use slackline_project::Project;
use slackline_workflow::versions::{
    protocol::Policy,
    rollout::{PolicyOutcome, Reason, Rollout},
};

use crate::support::{
    assert_agrees, exponential, sample,
    shapes::{
        Shape::{self, *},
        commit, project, takes,
    },
};

/// A case a second, that takes 10 s in the first call and 5 s in the second.
fn two_calls(first: &'static str, second: &'static str) -> Project {
    let main = Then(vec![Call(first), takes("between", 0.0), Call(second)]).workflow("main");
    let mut project = project([
        main,
        takes("s", 10.0).variant("S", "s", ""),
        takes("t", 5.0).variant("T", "t", ""),
    ]);
    commit(&mut project, &[], "", None).unwrap();
    project
}

fn change(project: &mut Project, shapes: &[(&str, Shape)], reason: &str, at: f64) {
    shapes
        .iter()
        .for_each(|(id, shape)| project.workflows.put(shape.variant(&id.to_uppercase(), id, "")));
    commit(project, &[], reason, Some(at)).unwrap();
}

fn compile(project: &Project) -> Rollout {
    Rollout::new(project.workspace(), &project.repository, &project.workflows[0]).unwrap()
}

fn run(project: &Project, policy: Policy, replications: u64) -> PolicyOutcome {
    compile(project).run(policy, replications, 1, &Progress::default()).unwrap()
}

/// Under way, gained and inconsistent, under latest, snapshot and semantic.
fn counts(project: &Project) -> [[f64; 3]; 3] {
    Policy::ALL
        .map(|policy| run(project, policy, 1))
        .map(|it| [it.running, it.gained, it.inconsistent].map(|it| it.value))
}

#[test]
fn policies_count_the_cases_that_a_commit_catches_between_two_calls() {
    let (new_s, new_t) = (("s", takes("new s", 10.0)), ("t", takes("new t", 5.0)));
    let mut together = two_calls("S", "T");
    change(&mut together, &[new_s.clone(), new_t.clone()], "", 50.5);
    assert_eq!(counts(&together), [[15.0, 10.0, 10.0], [15.0, 0.0, 0.0], [15.0, 0.0, 0.0]]);

    let mut ahead = two_calls("S", "T");
    change(&mut ahead, &[new_t], "", 50.5);
    assert_eq!(counts(&ahead), [[15.0, 10.0, 0.0], [15.0, 0.0, 0.0], [15.0, 10.0, 0.0]]);

    for (reason, expected) in [("", [20.0, 0.0, 0.0]), ("It does the same", [20.0, 10.0, 0.0])] {
        let mut repeated = two_calls("S", "S");
        change(&mut repeated, std::slice::from_ref(&new_s), reason, 50.5);
        assert_eq!(counts(&repeated)[2], expected);
    }
}

#[test]
fn a_new_variant_is_a_different_list_and_reaches_only_cases_that_have_not_read_it() {
    let mut project = two_calls("S", "S");
    project.workflows.update(
        |it| it.variant.is_none(),
        |it| it.attributes = [("a", "1".parse().unwrap())].into_iter().collect(),
    );
    project.workflows.put(takes("s", 10.0).variant("S", "special", "a: 1"));
    commit(&mut project, &[], "", Some(50.5)).unwrap();
    assert_eq!(counts(&project), [[20.0, 10.0, 10.0], [20.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
    let calls = compile(&project).follow(Policy::Semantic, 45, 1, &Progress::default()).unwrap();
    let held = Reason::HeldBack(2, "the list of variants of \"S\"".to_owned());
    assert_eq!(
        calls.into_iter().map(|it| it.reason).collect::<Vec<_>>(),
        [Reason::Unchanged, held]
    );
}

#[test]
fn random_arrivals_and_protection_agree_with_littles_law() {
    let mut project = two_calls("S", "T");
    project.workflows.update(|it| it.variant.is_none(), |it| it.arrivals.every = exponential(0.5));
    change(&mut project, &[("t", takes("t", 5.0 - 1e-9))], "", 50.0);
    project.repository.protected = Share(0.25);
    let outcome = run(&project, Policy::Semantic, 128);
    assert_agrees(outcome.cases, 200.0);
    assert_agrees(outcome.running, 2.0 * 15.0);
    assert_agrees(outcome.gained, 2.0 * 10.0 * 0.75);
}

#[test]
fn periods_show_the_mix_and_the_deadline_on_either_side_of_a_commit() {
    let mut project = two_calls("S", "T");
    project.workflows.update(|it| it.variant.is_none(), |it| it.deadline = Some(Seconds(12.0)));
    change(&mut project, &[("t", takes("t", 1.0))], "", 240.0);
    assert_eq!(
        compile(&project).versions().map(|it| it.name).collect::<Vec<_>>(),
        ["s v1", "t v1", "t v2"]
    );
    // Period 23 is the ten seconds before the commit.
    let [snapshot, semantic] = [Policy::Snapshot, Policy::Semantic].map(|policy| {
        let periods = run(&project, policy, 1).periods;
        [22, 23, 24].map(|it| [periods[it].on_time.unwrap().value, periods[it].mix[2].unwrap()])
    });
    assert_eq!(snapshot, [[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]]);
    assert_eq!(semantic, [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]);
}

#[test]
fn the_samples_show_what_they_are_for() {
    let [latest, snapshot, semantic] = counts(&sample("course"));
    assert!(
        latest[2] > 5.0 && snapshot[1..] == [0.0, 0.0] && semantic[1] > 5.0 && semantic[2] == 0.0
    );
    let search = sample("newsgroups");
    assert_eq!(counts(&search), [[12.0, 12.0, 0.0], [12.0, 0.0, 0.0], [12.0, 12.0, 0.0]]);
    let calls = compile(&search).follow(Policy::Semantic, 0, 1, &Progress::default()).unwrap();
    assert!(
        matches!(&calls[..], [old, new] if (old.version, new.version, &new.reason) == (1, 2, &Reason::Equivalent(2)))
    );
}

#[test]
fn a_schedule_that_cannot_be_run_says_why() {
    let refusal = |it: &Project| {
        Rollout::new(it.workspace(), &it.repository, &it.workflows[0]).unwrap_err()[0].to_string()
    };
    let mut project = two_calls("S", "T");
    assert!(refusal(&project).contains("No commit is scheduled"));
    change(&mut project, &[("t", takes("u", 1.0))], "", 9.0);
    change(&mut project, &[("t", takes("v", 1.0))], "", 5.0);
    assert!(refusal(&project).contains("Commit 3 is scheduled at 5 s, before commit 2"));
}

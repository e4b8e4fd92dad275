use slackline_base::{conditions::Attributes, problem::Element, units::Share};
use slackline_project::Project;
use slackline_simulation::{
    network::Boundary,
    simulator::{Engine, Settings},
};
use slackline_workflow::{Draw, Kind, Node, Workflow};

use crate::support::{
    Sketch, assert_agrees, fixed, network, runs, sample,
    shapes::{
        Shape::{self, *},
        messages, project, step, takes,
    },
    simulate,
};

fn draws(name: &str, text: &str) -> Attributes<Draw> {
    [(name, text.parse().unwrap())].into_iter().collect()
}

/// A workflow whose cases have a skill, and variants of "lesson" that take these times.
fn course(shape: Shape, skill: &str, variants: &[(&str, &str, f64)]) -> Project {
    let main = Workflow { attributes: draws("skill", skill), ..shape.workflow("main") };
    let variants =
        variants.iter().map(|&(id, when, time)| takes(id, time).variant("lesson", id, when));
    project([main].into_iter().chain(variants))
}

fn assert_mean(project: &Project, expected: f64) {
    assert_agrees(simulate(project, &runs(16, 1500)).unwrap().mean, expected);
}

#[test]
fn the_most_specific_variant_is_chosen_in_simulation_and_in_formulas() {
    let project = course(
        Call("lesson"),
        "0..10",
        &[("any", "", 1.0), ("most", "skill: 2..9", 2.0), ("few", "skill: 4..5", 9.0)],
    );
    assert_mean(&project, 0.3 * 1.0 + 0.6 * 2.0 + 0.1 * 9.0);
    let network = network(&project);
    for (task, share) in network.tasks.iter().zip([0.3, 0.6, 0.1]) {
        assert!((network.steps[task.step].visits - share).abs() < 0.01, "{}", task.name);
    }
    // One standard deviation above the mean.
    assert_mean(
        &course(Call("lesson"), "5 ± 2", &[("any", "", 1.0), ("top", "skill: 7..", 2.0)]),
        1.158655,
    );
}

#[test]
fn an_activity_changes_what_later_calls_choose() {
    let thrice = Then(vec![Call("lesson"); 3]);
    let mut project = course(
        thrice,
        "0 (75%) | 2",
        &[("basic", "skill: ..1", 10.0), ("hard", "skill: 2..", 1.0)],
    );
    project
        .workflows
        .get_mut(&"basic".into())
        .unwrap()
        .nodes
        .update(|it| it.name == "basic", |it| it.sets = draws("skill", "+1"));
    assert_eq!(messages(&project), "");
    assert_mean(&project, 0.75 * 21.0 + 0.25 * 3.0);
}

#[test]
fn a_condition_may_name_an_earlier_choice() {
    let mut project = course(
        Then(vec![Call("lesson"), Call("test")]),
        "0 | 1",
        &[("short", "skill: 1", 1.0), ("long", "", 3.0)],
    );
    project.workflows.put(takes("exam", 3.0).variant("test", "exam", "Lesson: Short"));
    project.workflows.put(takes("quiz", 1.0).variant("test", "quiz", "lesson: long"));
    let outcome = simulate(&project, &runs(2, 500)).unwrap();
    assert!((outcome.mean.value - 4.0).abs() < 1e-9 && outcome.p99.value < 4.1);

    project.workflows.put(Workflow {
        attributes: draws("skill", "1"),
        ..Then(vec![Call("test"), Call("lesson")]).workflow("main")
    });
    assert!(messages(&project).contains("Error: No variant of \"test\" suits"));
}

#[test]
fn gaps_ties_and_unknown_names_are_problems_before_a_run() {
    let halves = [("low", "skill: ..4", 1.0), ("high", "skill: 5..", 1.0)];
    let twins = [("one", "skill: 0..6", 1.0), ("two", "skill: 4..10", 1.0)];
    for (skill, variants, words) in [
        ("0..10", &halves[..], "Error: No variant of \"lesson\" suits a case with skill: 4.5"),
        ("0..10", &twins, "Warning: The variants \"one\" and \"two\" of \"lesson\" tie"),
        ("0..4", &halves, "Warning: No case can get the variant \"high\""),
        ("1", &[("odd", "skil: 1", 1.0)], "asks about \"skil\""),
    ] {
        let project = course(Call("lesson"), skill, variants);
        assert!(messages(&project).contains(words), "{}", messages(&project));
        let call = project.workflows[0].calls().next().unwrap().0.id.clone();
        assert_eq!(project.lower(&project.workflows[0]).problems[0].element, Element::Node(call));
    }
    assert_eq!(messages(&course(Call("lesson"), "3 | 4 | 5", &halves)), "");
}

#[test]
fn all_engines_give_the_same_case_times() {
    let project = sample("course");
    let means = [Engine::Staged, Engine::EventLoop, Engine::Interpreter].map(|engine| {
        simulate(&project, &Settings { engine, ..runs(2, 1000) }).unwrap().mean.value
    });
    assert!(means.iter().all(|it| (it / means[0] - 1.0).abs() < 1e-9), "{means:?}");
}

#[test]
fn the_answer_about_a_variant_is_that_of_its_caller_on_its_own_drawing() {
    let project = sample("course");
    let video = project.workflows.get(&"video".into()).unwrap();
    let (outer, inner) = (network(&project), project.lower(video).network.unwrap());
    assert!(
        outer.steps.iter().zip(&inner.steps).all(|(a, b)| a.key == b.key && a.visits == b.visits)
    );
    let placed = inner.tasks.iter().filter(|it| video.nodes.contains(&inner.steps[it.step].node));
    assert_eq!(placed.count(), video.activities().count());
}

#[test]
fn a_variant_that_ends_apart_or_is_interrupted_acts_as_a_sub_process() {
    let mut forked = Beside(vec![takes("a", 2.0), takes("b", 5.0)]).variant("part", "forked", "");
    let join = forked.nodes.iter().rfind(|it| it.kind == Kind::Parallel).unwrap().id.clone();
    forked.nodes.get_mut(&join).unwrap().kind = Kind::Exclusive;
    let mut project = project([Then(vec![Call("part"), step("after")]).workflow("main"), forked]);
    let outcome = simulate(&project, &Settings { warmup: Some(0), ..runs(2, 50) }).unwrap();
    assert_eq!((outcome.mean.value, outcome.executions), (6.0, 300));

    let main = project.workflows.get_mut(&"main".into()).unwrap();
    let on = main.calls().next().unwrap().0.id.clone();
    let timer = Boundary { on, interrupts: true, probability: Share(1.0), after: Some(fixed(3.0)) };
    let [timer, end] =
        [Kind::Boundary(timer), Kind::End].map(|kind| main.nodes.add(Node::new(kind, "")));
    main.connect(&timer, &end);
    assert_mean(&project, 3.0);
}

#[test]
fn an_error_in_a_process_that_a_variant_calls_twice_is_caught_on_both_calls() {
    let catcher = |on: &str| {
        Kind::Boundary(Boundary {
            on: on.into(),
            interrupts: true,
            probability: Share(0.0),
            after: None,
        })
    };
    let mut sketch = Sketch::arriving(fixed(1.0))
        .node("inner", Kind::Process)
        .node("start2", Kind::Start)
        .task("try", "", fixed(1.0))
        .node("fail", Kind::Raise("b1".into()));
    sketch
        .workflow
        .nodes
        .update(|it| it.kind != Kind::Process, |it| it.within = Some("inner".into()));
    sketch.workflow.nodes.get_mut(&"fail".into()).unwrap().also_sets_off = vec!["b2".into()];
    let alone = sketch
        .node("c1", Kind::Call("inner".into()))
        .node("b1", catcher("c1"))
        .node("c2", Kind::Call("inner".into()))
        .node("b2", catcher("c2"))
        .task("mend", "", fixed(5.0))
        .paths("start c1 end, b1 c2 end, b2 mend end, start2 try fail");
    let Workflow { nodes, flows, .. } = alone.workflows[0].clone();
    let variant = Workflow { nodes, flows, ..step("any").variant("part", "twice", "") };
    assert_mean(&alone, 7.0);
    assert_mean(&project([Call("part").workflow("main"), variant]), 7.0);
}

#[test]
fn calls_that_multiply_past_the_limit_are_refused() {
    const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
    let levels = NAMES.windows(2).map(|it| Then(vec![Call(it[1]); 9]).variant(it[0], it[0], ""));
    let project = project(
        [Call("a").workflow("main"), step("x").variant("g", "g", "")].into_iter().chain(levels),
    );
    assert!(messages(&project).contains("limit of 100,000 nodes"));
}

#[test]
fn another_workflow_loads_a_shared_pool_through_the_variants_that_it_calls() {
    let mut project =
        course(Call("lesson"), "0 (75%) | 1", &[("long", "skill: 1", 8.0), ("short", "", 0.0)]);
    let own =
        Sketch::arriving(fixed(1.0)).station("tutors", 10, fixed(1.0)).paths("start tutors end");
    let staff = |it: &mut Node| {
        it.activity_mut().into_iter().for_each(|it| it.set_pool(Some("tutors".into())))
    };
    project.workflows.update(|_| true, |it| it.nodes.update(|_| true, staff));
    let project = Project {
        workflows: own.workflows.iter().chain(project.workflows.iter()).cloned().collect(),
        ..own
    };
    let outcome = simulate(&project, &runs(8, 1000)).unwrap();
    assert_agrees(outcome.pools[0].utilization.unwrap(), (1.0 + 0.25 * 8.0) / 10.0);
}

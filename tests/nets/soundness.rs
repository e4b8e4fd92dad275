use std::collections::{HashMap, HashSet};

use rand::RngExt;
use slackline_base::{problem::Element, progress::Progress, random::Key, units::Share};
use slackline_petri::{Count, FiringRules, Marking, Net, TokenBound};
use slackline_simulation::network::Boundary;
use slackline_workflow::{
    Flow, Kind, Node, Workflow,
    soundness::{Soundness, net_of},
};

use super::{brute_force::Graph, models::behaviour};
use crate::support::{Recipe, Sketch, fixed};

/// Paths as `Sketch` takes them, where a name is also an inclusive gateway with o, a terminate end
/// with t, or an activity with a capital.
fn drawn(paths: &str) -> Workflow {
    let mut workflow = Workflow::new("Test");
    for path in paths.split(',').map(|path| Vec::from_iter(path.split_whitespace())) {
        for &word in &path {
            let kind = match word.as_bytes()[0] {
                b's' => Kind::Start,
                b'e' => Kind::End,
                b'x' => Kind::Exclusive,
                b'p' => Kind::Parallel,
                b'o' => Kind::Inclusive,
                b't' => Kind::Terminate,
                _ => Sketch::arriving(fixed(1.0)).task("a", "", fixed(1.0)).workflow.nodes[0]
                    .kind
                    .clone(),
            };
            workflow.nodes.put(Node { id: word.into(), ..Node::new(kind, "") });
        }
        for &[from, to] in path.array_windows() {
            workflow.flows.put(Flow {
                id: format!("{from}>{to}").into(),
                from: from.into(),
                to: to.into(),
                ..Flow::default()
            });
        }
    }
    workflow
}

fn check(workflow: &Workflow) -> Soundness {
    Soundness::of(workflow, &Progress::default()).unwrap()
}

/// The nodes that are blamed.
fn blamed(workflow: &Workflow) -> Vec<String> {
    let soundness = check(workflow);
    assert!(soundness.is_sound().is_some());
    let node =
        |element| if let Element::Node(id) = element { id.to_string() } else { String::new() };
    soundness.flaws.into_iter().map(|flaw| node(flaw.problem.element)).collect()
}

#[test]
fn a_choice_closed_by_a_parallel_join_is_shown_with_the_path_that_sticks() {
    let [flaw] = &check(&drawn("start A x B p end, x C p")).flaws[..] else { panic!() };
    let path: Vec<&str> = flaw.path.iter().map(|flow| flow.as_str()).collect();
    assert_eq!(path, ["start>A", "A>x", "x>B", "B>p"]);
    let start = r#"Parallel gateway "p" waits for ever for "C" when "x" leads to "B"."#;
    assert!(flaw.problem.message.starts_with(start), "{}", flaw.problem);
}

#[test]
fn each_kind_of_flaw_is_blamed_on_its_node_and_idioms_are_not() {
    for (paths, nodes) in [
        ("start p A x C end, p B x", vec!["x"]),
        ("start p A end, p B end", vec![]),
        ("start p A end, p B end2", vec![]),
        ("start p A x terminate, p B x", vec![]),
        ("start p1 x A p2 end, p1 B p2, x end2", vec!["p2"]),
        ("start p1 x A p2 end, p1 B p2, x terminate", vec![]),
        ("start p1 x A o end, p1 B o, x end2", vec![]),
        ("start o1 A o2 C end, o1 B o2", vec![]),
        ("start o A p end, o B p", vec!["p"]),
        ("start o A x C end, o B x", vec!["x"]),
        ("start x1 p1 o1 A o2 p2 x2 end, o1 B o2, p1 C p2, x2 x1", vec![]),
        ("start x1 A x1", vec!["A"]),
    ] {
        let found = blamed(&drawn(paths));
        assert!(found == nodes || paths.ends_with("A x1") && found == ["x1"], "{paths}: {found:?}");
    }
}

/// The drawing's own token game, in every order: a marking is the tokens on each flow.
fn is_sound_by_brute_force(workflow: &Workflow) -> bool {
    let flows = |pick: &dyn Fn(&Flow) -> bool| -> Vec<u64> {
        workflow
            .flows
            .iter()
            .enumerate()
            .filter(|(_, it)| pick(it))
            .map(|(it, _)| 1 << it)
            .collect()
    };
    let mut moves = Vec::new();
    for node in workflow.nodes.iter() {
        let (inputs, outputs) = (flows(&|it| it.to == node.id), flows(&|it| it.from == node.id));
        let takes = if node.kind == Kind::Parallel { vec![inputs.iter().sum()] } else { inputs };
        let chooses = node.kind == Kind::Exclusive && !outputs.is_empty();
        let gives = if chooses { outputs } else { vec![outputs.iter().sum()] };
        moves.extend(takes.iter().flat_map(|&take| gives.iter().map(move |&give| (take, give))));
    }
    let start: u64 = flows(&|it| it.from.as_str() == "start").iter().sum();
    let (mut sources, mut open) = (HashMap::from([(start, Vec::new())]), vec![start]);
    while let Some(marking) = open.pop() {
        for &(take, give) in moves.iter().filter(|it| it.0 != 0 && marking & it.0 == it.0) {
            if (marking - take) & give != 0 {
                return false;
            }
            let next = marking - take + give;
            open.extend((!sources.contains_key(&next)).then_some(next));
            sources.entry(next).or_default().push(marking);
        }
    }
    let (mut can_end, mut open) = (HashSet::new(), vec![0]);
    while let Some(marking) = open.pop() {
        if sources.contains_key(&marking) && can_end.insert(marking) {
            open.extend(&sources[&marking]);
        }
    }
    can_end.len() == sources.len()
}

#[test]
fn one_order_gives_the_verdict_of_all_orders_on_random_tangles() {
    let (mut sound, mut unsound) = (0, 0);
    for seed in 0..600 {
        let mut workflow =
            Recipe { activities: 7, ..Recipe::MIXED }.make(seed).workflows[0].clone();
        let mut draws = Key::new(seed).draws(1);
        workflow.flows.update(|_| true, |flow| flow.probability = None);
        for _ in 0..draws.random_range(1..3) {
            let [from, to] = [(); 2]
                .map(|()| workflow.nodes[draws.random_range(1..workflow.nodes.len())].clone());
            match (draws.random_bool(0.3), &from.kind) {
                (true, Kind::Parallel) => {
                    workflow.nodes.put(Node { kind: Kind::Exclusive, ..from })
                }
                (true, Kind::Exclusive) => {
                    workflow.nodes.put(Node { kind: Kind::Parallel, ..from })
                }
                (_, Kind::End) => {}
                _ => drop(workflow.connect(&from.id, &to.id)),
            }
        }
        let truth = is_sound_by_brute_force(&workflow);
        assert_eq!(check(&workflow).is_sound(), Some(truth), "seed {seed}");
        *if truth { &mut sound } else { &mut unsound } += 1;
    }
    assert!(sound > 80 && unsound > 200, "{sound} {unsound}");
}

#[test]
fn wide_blocks_of_branches_with_loops_and_choices_stay_small() {
    for kind in ["p", "o"] {
        let branch = |it: usize| {
            format!(
                "{kind}1 xa{it} xb{it} A{it} xc{it} xd{it} {kind}2, xb{it} B{it} xc{it}, xd{it} C{it} xa{it},"
            )
        };
        let block = format!(
            "start x1 {kind}1, {} {kind}2 x2 end, x2 x1",
            (0..150).map(branch).collect::<String>()
        );
        assert_eq!(check(&drawn(&block)).is_sound(), Some(true), "{kind}");
        let leaking = drawn(&format!("{block}, {kind}1 pa Y xz Z {kind}2, pa xz"));
        assert_eq!(blamed(&leaking), ["xz"], "{kind}");
    }
}

/// `Sub` holds the nodes whose names have a 0, and `Late` is a boundary event on it.
fn nested(paths: &str, interrupts: bool) -> Workflow {
    let mut workflow = drawn(paths);
    workflow.nodes.update(|it| it.id.as_str().contains('0'), |it| it.within = Some("Sub".into()));
    workflow.nodes.get_mut(&"Sub".into()).unwrap().kind = Kind::SubProcess;
    let event =
        Boundary { on: "Sub".into(), interrupts, probability: Share(1.0), after: Some(fixed(1.0)) };
    workflow.nodes.get_mut(&"Late".into()).unwrap().kind = Kind::Boundary(event);
    workflow
}

#[test]
fn sub_processes_and_their_boundary_events_are_checked() {
    let inner = "start0 p0 A0 end0, p0 B0 end0";
    assert!(blamed(&nested(&format!("start Sub x C end, Late x, {inner}"), true)).is_empty());
    assert_eq!(blamed(&nested(&format!("start Sub x C end, Late x, {inner}"), false)), ["x"]);
    assert_eq!(blamed(&nested(&format!("start Sub p end, Late p, {inner}"), true)), ["p"]);
    let stuck_within = "start Sub end, Late end, start0 x0 A0 p0 end0, x0 B0 p0";
    assert_eq!(blamed(&nested(stuck_within, true)), ["p0"]);
}

/// The sequences of named transitions that lead from the start of a net to its proper end.
fn language(net: &Net) -> Vec<String> {
    let graph = Graph::of(net, 10_000);
    let (mut seen, mut open, mut words) = (HashSet::new(), vec![(0, String::new())], Vec::new());
    while let Some((marking, word)) = open.pop() {
        if graph.edges[marking].is_empty() {
            assert!(net.is_goal(Marking::new(&graph.markings[marking])), "stuck after {word}");
            words.push(word.trim().to_owned());
        }
        for &(transition, to) in &graph.edges[marking] {
            let next = (
                to,
                format!("{} {}", word.trim(), net.transitions[transition].name).trim().to_owned(),
            );
            open.extend(seen.insert(next.clone()).then_some(next));
        }
    }
    words.sort();
    words
}

#[test]
fn the_net_of_a_workflow_has_its_sequences_and_one_proper_end() {
    let sub = "start Sub C end, Late D end, start0 A0 B0 end0";
    for (workflow, words) in [
        (drawn("start o1 A o2 C end, o1 B o2"), "A B C|A C|B A C|B C"),
        (drawn("start p A terminate, p B end"), "A|A B|B A"),
        (nested(sub, true), "A0 B0 C|A0 B0 Late D|A0 Late D|Late D"),
    ] {
        assert_eq!(language(&net_of(&workflow).unwrap()).join("|"), words);
    }
    for seed in 0..20 {
        let net = net_of(&Recipe::MIXED.make(seed).workflows[0]).unwrap();
        let found = behaviour(&net);
        assert_eq!(found.size.unwrap().deadlocks, Count::ONE);
        assert!(net.is_goal(&FiringRules::of(&net).after(&found.witness.unwrap()).unwrap()));
        assert!(found.bounds.unwrap().iter().all(|&bound| bound == TokenBound::Finite(1)));
    }
}

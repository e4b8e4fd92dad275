use std::collections::BTreeSet;

use rand::RngExt;
use slackline_base::{
    random::{Distribution, Draws, Key},
    units::Seconds,
};
use slackline_workflow::{
    Activity, Kind, Node, Workflow,
    versions::{Equivalence, Example, compare},
};

use super::shape::{
    Shape::{self, *},
    step, takes,
};

/// Brute force lists the sequences up to this length.
const LONGEST: usize = 6;

type Language = BTreeSet<String>;

fn verdict(old: &Shape, new: &Shape) -> Equivalence {
    compare(&old.workflow("a"), &new.workflow("a"), &[])
}

fn example(verdict: Equivalence) -> Example {
    if let Equivalence::Different(example) = verdict { example } else { panic!("{verdict:?}") }
}

fn interleavings(a: &str, b: &str) -> Vec<String> {
    if a.is_empty() || b.is_empty() {
        return vec![format!("{a}{b}")];
    }
    let after = |first: &str, other| {
        interleavings(&first[1..], other)
            .into_iter()
            .map(|rest| format!("{}{rest}", &first[..1]))
            .collect::<Vec<_>>()
    };
    [after(a, b), after(b, a)].concat()
}

fn combine(a: &Language, b: &Language, join: fn(&str, &str) -> Vec<String>) -> Language {
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| a.len() + b.len() <= LONGEST).flat_map(|(a, b)| join(a, b)).collect()
}

fn language(shape: &Shape) -> Language {
    let (empty, concatenate) =
        (Language::from([String::new()]), |a: &str, b: &str| vec![format!("{a}{b}")]);
    match shape {
        Do(name, _) => [name.clone()].into(),
        Call(name) => [name.to_string()].into(),
        Either(parts) => parts.iter().flat_map(language).collect(),
        Then(parts) => {
            parts.iter().fold(empty, |all, it| combine(&all, &language(it), concatenate))
        }
        Beside(parts) => {
            parts.iter().fold(empty, |all, it| combine(&all, &language(it), interleavings))
        }
        Loop(body) => {
            let once = language(body);
            (0..LONGEST).fold(once.clone(), |all, _| &combine(&all, &once, concatenate) | &once)
        }
    }
}

fn random(draws: &mut Draws, size: usize) -> Shape {
    if size <= 1 {
        return if draws.random_bool(0.15) {
            Then(Vec::new())
        } else {
            step(["a", "b", "c"][draws.random_range(0..3)])
        };
    }
    let (first, kind) = (draws.random_range(1..size), draws.random_range(0..7));
    if kind == 0 {
        return Loop(Box::new(random(draws, size - 1)));
    }
    [Then, Either, Beside][kind % 3](vec![random(draws, first), random(draws, size - first)])
}

/// Replaces one random part.
fn mutate(shape: &mut Shape, draws: &mut Draws) {
    match shape {
        Then(parts) | Either(parts) | Beside(parts)
            if !parts.is_empty() && draws.random_bool(0.75) =>
        {
            let part = draws.random_range(0..parts.len());
            mutate(&mut parts[part], draws);
        }
        Loop(body) if draws.random_bool(0.75) => mutate(body, draws),
        _ => {
            let size = draws.random_range(1..3);
            *shape = random(draws, size);
        }
    }
}

/// The same within a sub-process, which has no blocks and so is compared by its Petri net.
fn boxed(mut workflow: Workflow) -> Workflow {
    workflow.nodes.update(|_| true, |node| node.within = Some("box".into()));
    for (id, kind) in [("in", Kind::Start), ("box", Kind::SubProcess), ("out", Kind::End)] {
        workflow.nodes.put(Node { id: id.into(), ..Node::new(kind, "") });
    }
    workflow.connect(&"in".into(), &"box".into());
    workflow.connect(&"box".into(), &"out".into());
    workflow
}

#[test]
fn verdicts_and_examples_agree_with_brute_force() {
    let mut counts = [0; 2];
    for seed in 0..1500 {
        let mut draws = Key::new(seed).draws(0);
        let old = random(&mut draws, 2 + seed as usize % 5);
        let mut new = old.clone();
        mutate(&mut new, &mut draws);
        let languages = [&old, &new].map(language);
        let shortest = languages[0].symmetric_difference(&languages[1]).map(String::len).min();
        let drawn = if seed % 3 == 0 { boxed(new.workflow("a")) } else { new.workflow("a") };
        match compare(&old.workflow("a"), &drawn, &[]) {
            Equivalence::Equivalent => assert_eq!(shortest, None, "seed {seed}"),
            Equivalence::Different(Example { concepts, is_new, is_shortest: true }) => {
                let word = concepts.concat();
                assert_eq!(shortest, Some(word.len()).filter(|&it| it <= LONGEST), "seed {seed}");
                let allowed = languages.each_ref().map(|it| it.contains(&word));
                assert!(word.len() > LONGEST || allowed == [!is_new, is_new], "seed {seed}");
            }
            other => panic!("seed {seed}: {other:?}"),
        }
        counts[usize::from(shortest.is_some())] += 1;
    }
    assert!(counts.iter().all(|&it| it > 150), "{counts:?}");
}

#[test]
fn times_spelling_and_declared_synonyms_do_not_count() {
    let old = Then(vec![takes("Take the quiz", 5.0), Call("Mark")]).workflow("a");
    let mut new = Then(vec![takes("Sit  the TEST", 1.0), step("Grade")]).workflow("a");
    new.nodes.update(|it| it.name == "Grade", |it| it.concept = "mark".to_owned());
    let same =
        [vec!["Take the quiz".into(), "exam".into()], vec!["sit the test".into(), "Exam".into()]];
    assert_eq!(compare(&old, &new, &same), Equivalence::Equivalent);
    assert_eq!(example(compare(&old, &new, &same[..1])).concepts.len(), 2);
}

#[test]
fn wide_parallel_blocks_are_compared_without_listing_their_orders() {
    let wide = |odd: Shape| Beside((0..197).map(step).chain([odd]).collect());
    let [a, b, c] = ["a", "b", "c"].map(step);
    let factored = Then(vec![a.clone(), Either(vec![b.clone(), c.clone()])]);
    let spread = Either(vec![Then(vec![a.clone(), c.clone()]), Then(vec![a.clone(), b.clone()])]);
    let looped = |odd: &Shape| Loop(Box::new(wide(odd.clone())));
    assert_eq!(verdict(&looped(&factored), &looped(&spread)), Equivalence::Equivalent);

    let ordered = looped(&Then(vec![a.clone(), b.clone()]));
    let found = example(verdict(&ordered, &looped(&Beside(vec![a.clone(), b]))));
    let place = |name: &str| found.concepts.iter().position(|it| it == name).unwrap();
    assert!(
        found.is_new && found.is_shortest && found.concepts.len() == 199 && place("b") < place("a")
    );

    let moved_out = example(verdict(&wide(a.clone()), &Then(vec![wide(Then(Vec::new())), a])));
    assert!(!moved_out.is_new && moved_out.is_shortest && moved_out.concepts.len() == 198);
}

#[test]
fn a_workflow_that_does_not_nest_is_compared_by_its_states() {
    // c follows a, and d follows both a and b.
    let mut tangled = Workflow::new("");
    for path in ["start p1 a p2 c p4 end", "p1 b p3 d p4", "p2 p3"] {
        let ids: Vec<&str> = path.split(' ').collect();
        for &id in &ids {
            let kind = match id {
                "start" => Kind::Start,
                "end" => Kind::End,
                _ if id.starts_with('p') => Kind::Parallel,
                _ => Kind::Activity(Activity::new(Distribution::Fixed(Seconds(1.0)))),
            };
            tangled.nodes.put(Node { id: id.into(), ..Node::new(kind, "") });
        }
        for pair in ids.windows(2) {
            tangled.connect(&pair[0].into(), &pair[1].into());
        }
    }
    let orders = |list: &[&str]| {
        Either(list.iter().map(|it| Then(it.chars().map(step).collect())).collect()).workflow("a")
    };
    let all = ["abcd", "abdc", "acbd", "bacd", "badc"];
    assert_eq!(compare(&tangled, &orders(&all), &[]), Equivalence::Equivalent);
    assert_eq!(example(compare(&tangled, &orders(&all[..4]), &[])).concepts.concat(), "badc");
}

#[test]
fn jumps_between_choices_give_the_verdict_of_the_net_and_leave_wide_blocks_whole() {
    // Ways back from a later choice to the start of an earlier part, which overlap.
    let tangle = |parts: &[Shape], jumps: &[[usize; 2]]| {
        let looped = parts.iter().map(|part| Loop(Box::new(part.clone())));
        let mut workflow = Then(looped.collect()).workflow("a");
        let backs: Vec<_> = workflow
            .flows
            .iter()
            .filter(|it| {
                workflow.nodes.position(&it.from) > workflow.nodes.position(&it.to)
                    && workflow.outgoing(&it.from).count() > 1
            })
            .cloned()
            .collect();
        jumps.iter().for_each(|&[from, to]| _ = workflow.connect(&backs[from].from, &backs[to].to));
        workflow
    };
    for seed in 0..150 {
        let mut draws = Key::new(seed).draws(0);
        let parts = [(); 3].map(|()| step(draws.random_range(0..3)));
        let [old, new] = [(); 2].map(|()| {
            tangle(&parts, &[(); 2].map(|()| [(); 2].map(|()| draws.random_range(0..3))))
        });
        let length = |verdict| match verdict {
            Equivalence::Equivalent => None,
            other => Some(example(other).concepts.len()),
        };
        let by_net = compare(&boxed(old.clone()), &boxed(new.clone()), &[]);
        assert_eq!(length(compare(&old, &new, &[])), length(by_net), "seed {seed}");
    }
    let with =
        |branches: Vec<Shape>| tangle(&[step("a"), Beside(branches), step("b")], &[[1, 0], [2, 1]]);
    let [forward, backward] = [(0..198).map(step).collect(), (0..198).rev().map(step).collect()];
    assert_eq!(compare(&with(forward), &with(backward), &[]), Equivalence::Equivalent);
}

#[test]
fn at_the_limit_the_answer_is_not_equivalent() {
    let wide = Beside((0..40).map(step).collect());
    let verdict = compare(&wide.workflow("a"), &boxed(wide.workflow("a")), &[]);
    assert!(
        matches!(verdict, Equivalence::Unknown(_)) && verdict.to_string().contains("different")
    );
}

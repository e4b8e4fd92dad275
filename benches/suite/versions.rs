//! Reads of the protocol, equivalence, and rollouts beside the same models without versions.

use std::hint::black_box;

use cpu_time::ThreadTime;
use rand::RngExt;
use slackline_base::{progress::Progress, random::Key, units::Seconds};
use slackline_project::{Project, versions::extract};
use slackline_simulation::{
    network::{Action, Network},
    simulator::{Settings, simulate, survey},
};
use slackline_workflow::{
    Kind, Workflow,
    versions::{
        Equivalence, compare,
        protocol::{Case, Policy, Relation, Store},
        rollout::Rollout,
    },
};

use crate::support::{
    Recipe, case, network, runs, sample,
    shapes::{
        Shape::{self, *},
        commit, step,
    },
};

const VERSIONS: usize = 10_000;
const READS: usize = 2_000_000;
/// The cases of each simulation, and how often each measurement is made.
const CASES: u64 = 400_000;
const TRIES: usize = 5;

/// The least CPU time of a few tries, in seconds, and the last result.
fn least<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let tries = (0..TRIES).map(|_| {
        let started = ThreadTime::now();
        let result = black_box(work());
        (started.elapsed().as_secs_f64(), result)
    });
    tries.reduce(|a, b| (a.0.min(b.0), b.1)).unwrap()
}

/// Nanoseconds for a read of a random definition, by cases that started all through the history.
fn reads(definitions: usize) -> [f64; 2] {
    let (store, mut draws) =
        ((0..definitions).map(|it| (it, ())).collect::<Store<()>>(), Key::new(1).draws(0));
    let mut cases: Vec<Case> = vec![store.now().start(Policy::Semantic)];
    for number in definitions..VERSIONS {
        if number % 10 == 0 {
            store
                .now()
                .read(cases.push_mut(store.now().start(Policy::Semantic)), number % definitions);
        }
        let mut change = store.change();
        let relation = if draws.random() { Relation::Equivalent } else { Relation::Different };
        change.write(draws.random_range(0..definitions), (), relation).unwrap();
        change.commit().unwrap();
    }
    let asked: Vec<[usize; 2]> = (0..READS)
        .map(|_| [cases.len(), definitions].map(|it| draws.random_range(0..it)))
        .collect();
    let time = || {
        let all = || {
            let mut cases = cases.clone();
            asked
                .iter()
                .map(|&[case, it]| store.now().read(&mut cases[case], it).unwrap().number)
                .sum::<usize>()
        };
        least(all).0 / READS as f64 * 1e9
    };
    let alone = time();
    std::thread::scope(|scope| {
        let mut holder = store.change();
        (0..definitions).for_each(|it| holder.write(it, (), Relation::Different).unwrap());
        scope.spawn(|| store.change().lock(0).unwrap());
        [alone, time()]
    })
}

/// Pairs of versions with 200 activities each.
fn pairs() -> Vec<(&'static str, [Workflow; 2])> {
    let [a, b, c] = ["a", "b", "c"].map(step);
    let factored = Then(vec![a.clone(), Either(vec![b.clone(), c.clone()])]);
    let spread = Either(vec![Then(vec![a.clone(), b.clone()]), Then(vec![a.clone(), c])]);
    let wide = |odd: &Shape| Beside((0..197).map(step).chain([odd.clone()]).collect());
    let looped = |odd: &Shape| Loop(Box::new(wide(odd)));
    let branch = |it: usize| Then((0..4).map(|place| step(4 * it + place)).collect());
    let swapped = Then([0, 1, 3, 2].map(step).into());
    let optional = Either(vec![a.clone(), Then(Vec::new())]);
    let shapes = [
        (
            "200 in parallel, reordered",
            [Beside((0..200).map(step).collect()), Beside((0..200).rev().map(step).collect())],
        ),
        ("200 in parallel in a loop, one choice factored", [looped(&spread), looped(&factored)]),
        (
            "200 in parallel in a loop, two put in order",
            [looped(&Beside(vec![a.clone(), b.clone()])), looped(&Then(vec![a.clone(), b]))],
        ),
        ("200 in parallel, one moved after", [wide(&a), Then(vec![wide(&Then(Vec::new())), a])]),
        (
            "200 in parallel, an optional one moved after",
            [wide(&optional), Then(vec![wide(&Then(Vec::new())), optional])],
        ),
        (
            "50 branches of 4, two swapped",
            [
                Beside((0..50).map(branch).collect()),
                Beside((1..50).map(branch).chain([swapped]).collect()),
            ],
        ),
    ];
    let nested = |seed| Recipe { activities: 200, ..Recipe::MIXED }.make(seed).workflows[0].clone();
    let mut renamed = nested(1);
    let middle = renamed.activities().nth(100).unwrap().0.id.clone();
    renamed.nodes.get_mut(&middle).unwrap().name = "other".to_owned();
    // The first branch has two steps, and the second must wait for the first of them.
    let gate = Beside(vec![Then(Vec::new())]);
    let gated = [Then(vec![step("x"), gate.clone(), step("y")]), Then(vec![gate, step("z")])];
    let mut tangled = Beside(gated.into_iter().chain((0..197).map(step)).collect()).workflow("a");
    let untangled = tangled.clone();
    let gates: Vec<_> = tangled
        .nodes
        .iter()
        .filter(|it| it.kind == Kind::Parallel)
        .map(|it| it.id.clone())
        .collect();
    tangled.connect(&gates[2], &gates[4]);
    let others = [
        ("200 nested at random, one renamed", [nested(1), renamed]),
        ("two sets of 200 nested at random", [nested(1), nested(2)]),
        ("200 in parallel, with a flow across", [untangled, tangled]),
    ];
    shapes
        .into_iter()
        .map(|(name, it)| (name, it.map(|it| it.workflow("a"))))
        .chain(others)
        .collect()
}

/// Executions per CPU second.
fn speed(network: &Network) -> f64 {
    let (progress, settings) =
        (Progress::default(), Settings { warmup: Some(0), ..runs(2, CASES / 2) });
    let analysis = survey(network, &progress).unwrap();
    let (time, outcome) =
        least(|| simulate(network, &analysis, &settings, &progress, drop).unwrap());
    outcome.executions as f64 / time
}

/// The same, for a rollout of as many cases, with its commits spread evenly.
fn rollout_speed(project: &Project) -> f64 {
    let mut repository = project.repository.clone();
    let (length, commits) =
        (CASES as f64 / 2.0 / network(project).sources[0].rate, repository.commits.len());
    repository.rollout_length = Some(Seconds(length));
    for (position, commit) in repository.commits.iter_mut().enumerate().skip(1) {
        std::sync::Arc::make_mut(commit).at =
            Some(Seconds(length * position as f64 / commits as f64));
    }
    let rollout = Rollout::new(project.workspace(), &repository, &project.workflows[0]).unwrap();
    let (time, outcome) =
        least(|| rollout.run(Policy::Semantic, 2, 1, &Progress::default()).unwrap());
    outcome.executions as f64 / time
}

/// Every `stride`th activity becomes a definition. Each then gets an equivalent version and a different one.
pub fn with_calls(mut project: Project, stride: usize) -> Project {
    let picked: Vec<_> =
        project.workflows[0].activities().step_by(stride).map(|it| it.0.id.clone()).collect();
    for id in picked {
        let (edits, _) = extract(&project, &project.workflows[0], |it| *it == id).unwrap();
        edits.into_iter().for_each(|edit| edit.apply(&mut project).unwrap());
    }
    commit(&mut project, &[], "", None).unwrap();
    for reason in ["Only the name is new", ""] {
        project.workflows.update(
            |it| it.variant.is_some(),
            |it| it.nodes.update(|it| it.activity().is_some(), |it| it.name += "'"),
        );
        commit(&mut project, &[], reason, None).unwrap();
    }
    project
}

/// A model with no conditions, attributes or versions: each variant is a branch, taken as often.
fn by_odds(project: &Project) -> Network {
    let mut network = Network { steering: None, ..network(project) };
    for step in &mut network.steps {
        if step.junction.take().is_some() && step.outputs.len() == 1 {
            step.action = Action::Merge;
        }
    }
    network
}

fn simulations() {
    println!(
        "\n| Model | Without calls, million/s | With calls | Ratio | Rollout | Ratio (goal 0.5) |\n|---|---|---|---|---|---|"
    );
    let shared = Recipe { activities: 30, repeat: 0.3, shared_pools: 4, ..Recipe::PLAIN }.make(1);
    let course = sample("course");
    let called = |name, plain: Project, stride| (name, network(&plain), with_calls(plain, stride));
    for (name, plain, project) in [
        called("order13-shared, 4 calls", case("order13-shared"), 4),
        called("order13-shared, every activity a call", case("order13-shared"), 1),
        called("30, loops, 4 shared pools, 8 calls", shared, 4),
        ("the course, with attributes and 5 variants", by_odds(&course), course),
    ] {
        let [plain, calls, rollout] =
            [speed(&plain), speed(&network(&project)), rollout_speed(&project)].map(|it| it / 1e6);
        println!(
            "| {name} | {plain:.1} | {calls:.1} | {:.2} | {rollout:.1} | {:.2} |",
            calls / plain,
            rollout / plain
        );
    }
}

pub fn run() {
    println!(
        "| 10,000 versions of | Read, ns (goal 200) | With a writer waiting | Ratio |\n|---|---|---|---|"
    );
    for definitions in [1, 100, 5000] {
        let [alone, waiting] = reads(definitions);
        println!(
            "| {definitions} definitions | {alone:.0} | {waiting:.0} | {:.2} |",
            waiting / alone
        );
    }
    println!("\n| Equivalence | Verdict | ms (goal 100) |\n|---|---|---|");
    for (name, [old, new]) in pairs() {
        let (time, verdict) = least(|| compare(&old, &new, &[]));
        let verdict = match verdict {
            Equivalence::Equivalent => "equivalent",
            Equivalence::Different(example) if example.is_shortest => {
                "different, with a shortest example"
            }
            Equivalence::Different(_) => "different, with an example",
            Equivalence::Unknown(_) => "at the limit",
        };
        println!("| {name} | {verdict} | {:.1} |", time * 1e3);
    }
    // One thread does all the work, so its CPU time is all there is.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(simulations);
}

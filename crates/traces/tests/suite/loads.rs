//! Definitions 13 to 18 against figures worked by hand, and the plan against exhaustive search.

use rand::RngExt;
use slackline_base::{items::Id, progress::Progress, random::Key};
use slackline_traces::{
    answer::LoadAnswer,
    load::{Assessment, Deployment, LoadAdvice, ObjectMove, Scoring, Weights},
};

use super::fixtures::{assert_near, usage};

/// A deployment by the fields that a project file gives it.
fn drawn(fields: &str) -> Deployment {
    let text = format!("#![enable(implicit_some)] ({fields})");
    let deployment: Deployment = ron::from_str(&text).unwrap();
    deployment.check().unwrap();
    deployment
}

/// | Node | Objects | Replies | Requests | Self time | Processing |
/// |---|---|---|---|---|---|
/// | a | 1 | 10 | 40 | 0.1 | 0.1 + 1.76 + 0.1 + 30 × 0.004 + 10 × 0.008 = 2.16 |
/// | b | 2 | 30 | 5 | 1.7 | 1.7 + 0.05 + 5 × 0.002 = 1.76 |
/// | c | 1 | 15 | 0 | 0.15 | 0.15 |
fn shop() -> Deployment {
    drawn(
        r#"nodes: [(id: "a"), (id: "b"), (id: "c")],
        objects: [
            (id: "web", node: "a", self_time: "10 ms", arrivals: 10.0),
            (id: "pay", node: "b", self_time: "150 ms"),
            (id: "cart", node: "b", self_time: "10 ms"),
            (id: "mail", node: "c", self_time: "10 ms"),
        ],
        calls: [
            (from: "web", to: "pay", count: 10.0), (from: "web", to: "cart", count: 20.0),
            (from: "web", to: "mail", count: 10.0), (from: "pay", to: "mail", count: 5.0),
        ],
        links: [
            (from: "a", to: "b", propagation: "2 ms"), (from: "a", to: "c", propagation: "4 ms"),
            (from: "b", to: "c", propagation: "1 ms"),
        ]"#,
    )
}

fn scored(scoring: Scoring) -> ([f64; 3], [f64; 4], [f64; 3]) {
    let loads = Assessment::of(&Deployment { scoring, ..shop() }).loads;
    let (nodes, links) =
        ([0_usize, 1, 2].map(|it| loads.nodes[it].load), [0, 1, 2].map(|it| loads.links[it].load));
    (nodes, [0, 1, 2, 3].map(|it| loads.copies[it].load), links)
}

const A: f64 = 1.0 + 2.0 * (0.5 + 10.0 / 30.0) + 3.0 * 0.1 / 1.7;
const B: f64 = 5.0 / 40.0 + 2.0 * (1.0 + 1.0) + 3.0;
const C: f64 = 2.0 * (0.5 + 15.0 / 30.0) + 3.0 * 0.15 / 1.7;

#[test]
fn loads_use_self_time_and_scale_every_term() {
    let (nodes, objects, links) = scored(Scoring::default());
    assert_near(nodes, [A, B, C]);
    assert_near(objects, [1.0 + 1.0 + 0.2, 0.125 + 1.0 + 3.0, 2.0 + 0.4, 1.5 + 0.3]);
    assert_near(links, [1.0 + 1.5, 1.0 / 3.0 + 3.0, 1.0 / 6.0 + 0.75]);
}

#[test]
fn as_published_they_use_processing_time_raw_objects_and_links_by_their_source() {
    assert_near([usage(&shop(), "web").processing], [2.16]);
    let (nodes, objects, links) = scored(Scoring { as_published: true, ..Scoring::default() });
    assert_near(
        nodes,
        [1.0 + 2.0 * (0.5 + 1.0 / 3.0) + 3.0, 4.125 + 3.0 * 1.76 / 2.16, 2.0 + 3.0 * 0.15 / 2.16],
    );
    assert_near(objects, [40.0 + 20.0 + 6.48, 5.0 + 20.0 + 4.68, 40.0 + 0.6, 30.0 + 0.45]);
    assert_near(links, [1.0 + 1.5, 1.0 / 3.0 + 3.0, 4.0]);
}

#[test]
fn weights_weigh_their_own_terms() {
    let weights = Weights { requests: 8.0, replies: 0.0, time: 1.7 };
    assert_near(scored(Scoring { weights, as_published: false }).0, [8.1, 2.7, 0.15]);
}

#[test]
fn advice_follows_the_three_rules_and_shows_its_effect_on_the_old_scale() {
    let assessment = Assessment::of(&shop());
    let titles: Vec<&str> = assessment.advice().map(|it| &*it.title).collect();
    // For the replica, a scores 2.84 + 0 and c scores 2.26 + 0.92².
    assert_eq!(
        titles,
        ["Migrate cart from b to c", "Replicate pay from b to a", "Widen the link from a to c"]
    );
    let after = |advice: &LoadAdvice| {
        [advice.changes[0].1.after, advice.changes[1].1.after, advice.peak.after]
    };
    let cart = 2.0 * (0.5 + 20.0 / 30.0) + 3.0 * 0.2 / 1.7;
    assert_near(after(assessment.migrate.as_ref().unwrap()), [B - cart, C + cart, C + cart]);
    let half = (0.125 + 2.0 / 3.0 + 3.0 * 1.5 / 1.7) / 2.0;
    assert_near(
        after(assessment.replicate.as_ref().unwrap()),
        [B - half, A + 1.0 + half, A + 1.0 + half],
    );
    let widen = assessment.widen.unwrap();
    assert_near([widen.changes[0].1.after, widen.peak.after], [1.0 / 3.0 + 1.5, 2.5]);
}

#[test]
fn advice_leaves_pinned_objects_alone_and_says_when_it_would_not_help() {
    let mut deployment = shop();
    deployment.objects.update(|it| it.id.as_str() == "cart", |it| it.pinned = true);
    let migrate = Assessment::of(&deployment).migrate.unwrap();
    assert_eq!(migrate.title, "Migrate pay from b to c");
    assert!(migrate.verdict().starts_with("This lowers"));

    let even = r#"nodes: [(id: "a"), (id: "b")], objects: [(id: "x", node: "a", arrivals: 5.0), (id: "y", node: "b", arrivals: 4.0)]"#;
    assert_eq!(
        drawn(even).plan(3, &Progress::default()).unwrap().summary(),
        "No move lowers the peak."
    );
    let assessment = Assessment::of(&drawn(even));
    assert!(
        assessment.widen.is_none()
            && assessment.advice().all(|it| it.verdict().contains("would not lower the peak"))
    );
    assert_eq!(
        Assessment::of(&drawn(
            r#"nodes: [(id: "a")], objects: [(id: "x", node: "a", arrivals: 5.0)]"#
        ))
        .advice()
        .count(),
        0
    );
}

fn random_system(seed: u64, nodes: usize, objects: usize) -> Deployment {
    let mut draws = Key::new(seed).draws(0);
    let object = |id| {
        // Squaring crowds the first nodes, and few values make ties.
        let node = (draws.random::<f64>().powi(2) * nodes as f64) as usize;
        let (time, arrivals, pinned) =
            (draws.random_range(1..4), draws.random_range(1..5), draws.random_bool(0.25));
        format!(
            r#"(id: "o{id}", node: "n{node}", self_time: {time}, arrivals: {arrivals}.0, pinned: {pinned}),"#
        )
    };
    let objects: String = (0..objects).map(object).collect();
    drawn(&format!(
        "nodes: [{}], objects: [{objects}]",
        (0..nodes).map(|it| format!(r#"(id: "n{it}"),"#)).collect::<String>()
    ))
}

fn tried(deployment: &Deployment, trials: impl IntoIterator<Item = (Id, Vec<Id>)>) -> Deployment {
    let mut deployment = deployment.clone();
    trials
        .into_iter()
        .for_each(|(id, places)| deployment.objects.get_mut(&id).unwrap().set_places(places));
    deployment
}

/// The lowest peak within no moves, one move, and so on, by making every move on every placement.
fn exhaust(start: &Deployment, moves: usize) -> Vec<f64> {
    type Placement = Vec<Vec<Id>>;
    let peak = |placement: &Placement| {
        let trials = start.objects.iter().map(|it| it.id.clone()).zip(placement.clone());
        Assessment::of(&tried(start, trials)).loads.peak()
    };
    let first: Placement = start.objects.iter().map(|it| it.places().to_vec()).collect();
    let (mut reached, mut peaks) = (std::collections::BTreeSet::from([first]), Vec::new());
    for _ in 0..=moves {
        peaks.push(reached.iter().map(peak).fold(f64::MAX, f64::min));
        for placement in reached.clone().iter().filter(|_| peaks.len() <= moves) {
            for object in (0..placement.len()).filter(|&it| !start.objects[it].pinned) {
                for (copy, node) in (0..=placement[object].len())
                    .flat_map(|copy| start.nodes.iter().map(move |it| (copy, it)))
                {
                    let mut next = placement.clone();
                    next[object].push(node.id.clone());
                    (copy < placement[object].len()).then(|| next[object].remove(copy));
                    next[object].sort();
                    reached.insert(next);
                }
            }
        }
    }
    peaks
}

#[test]
fn the_plan_equals_exhaustive_search_and_is_no_longer_than_it_must_be() {
    let mut lengths = [0; 4];
    for seed in 0..40 {
        let mut deployment = random_system(seed, 2 + seed as usize % 3, 5 - seed as usize % 3 / 2);
        if seed % 4 == 0 {
            deployment = tried(&deployment, [("o0".into(), vec!["n0".into(), "n1".into()])]);
        }
        let (plan, peaks) =
            (deployment.plan(3, &Progress::default()).unwrap(), exhaust(&deployment, 3));
        assert_near([plan.peak.before, plan.peak.after], [peaks[0], peaks[3]]);
        assert_eq!(
            Some(plan.steps.len()),
            peaks.iter().position(|it| it - peaks[3] < 1e-9),
            "seed {seed}"
        );
        assert!(
            plan.optimal
                && plan.steps.iter().all(|it| !deployment.objects[it.action.object].pinned)
        );
        let done = tried(
            &deployment,
            ObjectMove::trials(plan.steps.iter().map(|it| it.action), &deployment),
        );
        assert_near([Assessment::of(&done).loads.peak()], [plan.peak.after]);
        lengths[plan.steps.len()] += 1;
    }
    assert!(lengths[1..].iter().all(|&it| it > 0), "{lengths:?}");
}

#[test]
fn a_system_too_large_to_search_still_gets_a_plan_and_is_told_that_it_may_not_be_the_best() {
    let plan = random_system(1, 200, 2000).plan(20, &Progress::default()).unwrap();
    assert!(!plan.optimal && plan.peak.after < 0.9 * plan.peak.before, "{plan:?}");
    assert!(plan.summary().contains("best plan found"));
}

#[test]
fn a_plan_says_when_it_puts_calls_on_the_network() {
    let together = r#"nodes: [(id: "a"), (id: "b")], calls: [(from: "x", to: "y", count: 5.0)],
        objects: [(id: "x", node: "a", arrivals: 5.0), (id: "y", node: "a")]"#;
    let plan = drawn(together).plan(1, &Progress::default()).unwrap();
    // The only link then has the most requests, which weigh 1, and no known time.
    assert!(plan.summary().ends_with("It raises the peak link load: 0.00 → 1.00."), "{plan:?}");
}

#[test]
fn the_answer_gives_its_loads_before_its_plan() {
    let mut early = Vec::new();
    let answer =
        LoadAnswer::of(shop(), 3, &Progress::default(), |it| early.push(it.clone())).unwrap();
    assert!(early.len() == 1 && early[0].plan.is_none());
    assert_eq!(early[0].assessment, Assessment::of(&shop()));
    assert_eq!(answer.plan, Some(shop().plan(3, &Progress::default()).unwrap()));
}

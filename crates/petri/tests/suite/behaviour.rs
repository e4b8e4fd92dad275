use slackline_base::progress::{Cancelled, Progress};
use slackline_petri::{
    Behaviour, Count, FiringRules, Invariant, PlaceIndex, SearchMethod, Settings, TokenBound,
    TokenGame, TransitionIndex,
};

use super::{
    brute_force::{self, Graph},
    models::{behaviour, net, philosophers, random, search},
};

const MB: usize = 1 << 20;

#[test]
fn each_method_agrees_with_brute_force_on_random_bounded_nets() {
    let (mut bounded, mut live, mut mixed) = (0, 0, 0);
    for (seed, net) in (0..1200).map(|seed| (seed, random(seed))) {
        let graph = Graph::of(&net, 150);
        if graph.is_whole() {
            let truth = graph.behaviour(&net);
            for method in [SearchMethod::Listing, SearchMethod::Symbolic] {
                let found = Behaviour { listed: 0, ..search(&net, method, 16 * MB) };
                assert_eq!(found, truth, "seed {seed}, {method:?}");
            }
            let is_live = truth.is_live.unwrap();
            bounded += 1;
            live += usize::from(!is_live.contains(&false));
            mixed += usize::from(is_live.contains(&true) && is_live != truth.can_fire.unwrap());
        }
    }
    assert!(bounded > 900 && live > 10 && mixed > 50, "{bounded} {live} {mixed}");
}

#[test]
fn what_is_said_of_a_random_unbounded_net_can_be_replayed() {
    let mut pumps = 0;
    for (seed, net) in (0..700).map(|seed| (seed, random(seed))) {
        let graph = Graph::of(&net, 150);
        let found =
            if graph.is_whole() { continue } else { search(&net, SearchMethod::Listing, MB / 16) };
        let Some(pump) = found.pump else { continue };
        pumps += 1;
        let before = brute_force::play(&net, brute_force::start(&net), &pump.lead).unwrap();
        let after = brute_force::play(&net, before.clone(), &pump.round.repeat(50)).unwrap();
        for place in 0..before.len() {
            let has_grown = after[place] >= before[place] + 50;
            assert!(if pump.growing.contains(&place.into()) {
                has_grown
            } else {
                after[place] == before[place]
            });
            let bound = found.bounds.as_ref().map(|bounds| bounds[place]);
            assert!(
                bound
                    .is_none_or(|it| it >= TokenBound::Finite(graph.most(place).max(after[place]))),
                "{seed}"
            );
        }
        let mut dead = found.can_fire.iter().flatten().enumerate().filter(|(_, can)| !**can);
        assert!(dead.all(|(transition, _)| !graph.fires(transition)), "{seed}");
        assert!(graph.witness().is_none() || found.witness == graph.witness(), "{seed}");
    }
    assert!(pumps > 30, "{pumps}");
}

#[test]
fn an_unbounded_net_still_has_its_other_bounds_and_dead_transitions() {
    let found = behaviour(&net(
        "idle=2",
        "make: idle > busy, put: busy > idle box, get: box >, no: 3*busy >",
    ));
    assert_eq!((found.is_bounded(), found.deadlock), (Some(false), Some(false)));
    assert_eq!(
        found.bounds.unwrap(),
        [TokenBound::Finite(2), TokenBound::Finite(2), TokenBound::Infinite]
    );
    assert_eq!(found.can_fire.unwrap(), [true, true, true, false]);
}

#[test]
fn growth_that_an_inhibitor_arc_or_a_capacity_ends_is_not_unboundedness() {
    for net in [net("", "t: !300*p > p"), net("p/300", "t: > p")] {
        let found = search(&net, SearchMethod::Listing, MB);
        assert_eq!(found.bounds.unwrap(), [TokenBound::Finite(300)]);
        assert_eq!(found.witness.unwrap().len(), 300);
    }
}

#[test]
fn growth_that_begins_deep_in_a_net_is_found() {
    let found = behaviour(&net("fuel=20000", "burn: fuel > ash, grow: ?20000*ash > weed"));
    assert_eq!(found.pump.unwrap().growing, [2]);
}

#[test]
fn forty_philosophers_have_a_pell_lucas_number_of_states() {
    let (states, _) = (0..40).fold((2u64, 2), |(this, next), _| (next, 2 * next + this));
    let found = behaviour(&philosophers(40));
    let size = found.size.unwrap();
    assert_eq!((size.states, size.deadlocks), (Count::Exact(states), Count::ONE));
    assert_eq!(
        found.witness.unwrap(),
        Vec::from_iter((0..40).map(|it| TransitionIndex::new(3 * it)))
    );
}

#[test]
fn counts_past_64_bits_say_that_they_are_rounded() {
    let switches: String =
        (0..100).map(|it| format!("on{it}: !p{it} > p{it}, off{it}: p{it} >,")).collect();
    let found = behaviour(&net("", &switches));
    assert_eq!(found.size.unwrap().states, Count::About(2f64.powi(100)));
    assert_eq!(found.is_all_live(), Some(true));
}

#[test]
fn the_longest_net_that_the_diagrams_take_fits_their_stack() {
    let chain: String = (1..10_000).map(|it| format!("t{it}: p{} > p{it},", it - 1)).collect();
    let found =
        search(&net("p0=1", &(chain + "back: p9999 > p0")), SearchMethod::Symbolic, 128 * MB);
    assert_eq!(
        (found.size.unwrap().states, found.is_all_live()),
        (Count::Exact(10_000), Some(true))
    );
}

#[test]
fn at_its_limits_the_search_claims_nothing() {
    let too_many = net("a=1000000 b=1000000", "s: a > c, t: b > d, u: c d > a b");
    let overflowing = net("a=2", "t: a > 4000000000*b");
    for found in [&too_many, &overflowing].map(|net| search(net, SearchMethod::Both, MB)) {
        assert_eq!(Behaviour { listed: 0, ..found }, Behaviour::default());
    }
    let progress = Progress::default();
    progress.cancel();
    assert_eq!(
        Behaviour::of(&FiringRules::of(&too_many), Settings::default(), &progress),
        Err(Cancelled)
    );
}

#[test]
fn a_deadlock_that_was_found_before_the_limit_is_kept() {
    let found =
        search(&net("a=1000000 on=1", "s: ?on a > b, off: on >"), SearchMethod::Listing, MB / 8);
    assert_eq!((found.is_bounded(), found.witness), (None, Some(vec![TransitionIndex::new(1)])));
}

#[test]
fn nets_without_places_or_transitions_have_one_state() {
    for (net, edges) in
        [(net("", ""), 0), (net("p=1", ""), 0), (net("", "t: >"), 1), (net("p", "t: >"), 1)]
    {
        let size = behaviour(&net).size.unwrap();
        assert_eq!((size.states, size.edges), (Count::ONE, Count::Exact(edges)));
    }
}

#[test]
fn invariants_are_the_least_sums_that_no_firing_changes() {
    let mut found = 0;
    for net in (0..150).map(random) {
        let rules = FiringRules::of(&net);
        let is_kept = |weight: &dyn Fn(usize) -> u64| {
            let gain = |it| {
                rules
                    .effects(it)
                    .iter()
                    .map(|it| it.change * weight(it.place.index()) as i64)
                    .sum::<i64>()
            };
            rules.transitions().all(|transition| gain(transition) == 0)
        };
        let all = Invariant::all(&rules, &Progress::default()).unwrap().unwrap();
        let supports: Vec<usize> =
            all.iter().map(|it| it.terms.iter().map(|it| 1 << it.0.index()).sum()).collect();
        for (invariant, support) in all.iter().zip(&supports) {
            assert!(is_kept(&|place| invariant
                .terms
                .iter()
                .find(|it| it.0 == place)
                .map_or(0, |it| it.1)));
            assert_eq!(supports.iter().filter(|&other| other & support == *other).count(), 1);
        }
        // Any sum with weights up to 2 is made of them, so they cover its places.
        for code in 1..3u64.pow(net.places.len() as u32) {
            let weight = |place: usize| code / 3u64.pow(place as u32) % 3;
            let support: usize =
                (0..net.places.len()).filter(|&it| weight(it) > 0).map(|it| 1 << it).sum();
            let covered =
                supports.iter().filter(|&it| it & support == *it).fold(0, |all, it| all | it);
            assert!(covered == support || !is_kept(&weight));
        }
        found += all.len();
    }
    assert!(found > 150);
    let shared = FiringRules::of(&net("free=3", "read: free > reads, write: 3*free > writes"));
    let only = Invariant { terms: (0..).map(PlaceIndex::new).zip([1, 1, 3]).collect(), total: 3 };
    assert_eq!(Invariant::all(&shared, &Progress::default()), Ok(Some(vec![only])));
}

#[test]
fn a_game_goes_back_and_on_until_another_way_is_taken() {
    let mut game =
        TokenGame::new(FiringRules::of(&net("a=2", "s: a > b, t: a > c, u: 2*b > a")), Vec::new());
    let [s, t, u] = [0, 1, 2].map(TransitionIndex::new);
    assert_eq!([s, u, s, u].map(|it| game.fire(it)), [true, false, true, true]);
    game.seek(1);
    assert_eq!((&game.marking().raw, game.future()), (&[1, 1, 0][..], &[s, u][..]));
    game.seek(9);
    assert_eq!(game.marking().raw, [1, 0, 0]);
    game.seek(0);
    game.fire(t);
    assert_eq!((game.past(), game.future()), (&[t][..], &[][..]));
}

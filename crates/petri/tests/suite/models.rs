//! Nets to test with.

use rand::RngExt;
use slackline_base::{items::Id, progress::Progress, random::Key};
use slackline_petri::{
    Arc, ArcKind, Behaviour, FiringRules, Net, Place, SearchMethod, Settings, Transition,
};

/// Places such as `a=2 b/3`, with tokens and a capacity, and transitions such as `t: 2*a ?b !c > d`,
/// between commas, where `?` reads and `!` inhibits. A place that is not listed is empty.
pub fn net(places: &str, transitions: &str) -> Net {
    let mut net = Net { id: "net".into(), name: "Test".to_owned(), ..Net::default() };
    for place in places.split_whitespace() {
        let (place, capacity) = place.split_once('/').unwrap_or((place, ""));
        let (id, tokens) = place.split_once('=').unwrap_or((place, "0"));
        net.places.put(Place {
            capacity: capacity.parse().ok(),
            ..Place::new(id, "", tokens.parse().unwrap())
        });
    }
    for (id, arcs) in transitions.split(',').filter_map(|it| it.split_once(':')) {
        let (id, mut is_output) = (net.transitions.add(Transition::new(id.trim(), "")), false);
        for word in arcs.split_whitespace() {
            let kind = match word.as_bytes()[0] {
                b'>' => {
                    is_output = true;
                    continue;
                }
                b'?' => ArcKind::Read,
                b'!' => ArcKind::Inhibitor,
                _ => ArcKind::Normal,
            };
            let word = word.trim_start_matches(['?', '!']);
            let (weight, place) = word.split_once('*').unwrap_or(("1", word));
            let place = Id::from(place);
            if !net.places.contains(&place) {
                net.places.put(Place::new(place.clone(), "", 0));
            }
            let (from, to) = if is_output { (&id, &place) } else { (&place, &id) };
            net.arcs.add(Arc::new(from, to, kind, weight.parse().unwrap()));
        }
    }
    net
}

/// Philosophers who take the left fork and then the right.
pub fn philosophers(count: usize) -> Net {
    let places: String = (0..count).map(|it| format!("fork{it}=1 thinks{it}=1 ")).collect();
    let one = |it: usize| {
        let next = (it + 1) % count;
        format!(
            "left{it}: thinks{it} fork{it} > waits{it}, right{it}: waits{it} fork{next} > eats{it}, \
             done{it}: eats{it} > thinks{it} fork{it} fork{next},"
        )
    };
    net(&places, &(0..count).map(one).collect::<String>())
}

/// A small net with every kind of arc. Most of its transitions give as much as they take.
pub fn random(seed: u64) -> Net {
    let mut draws = Key::new(seed).draws(0);
    let count = draws.random_range(2..7);
    let mut place = |it: usize| {
        let tokens = [0, 0, 1, 1, 2, 5][draws.random_range(0..6)];
        let capacity = draws.random_bool(0.15).then(|| format!("/{}", tokens + 1));
        format!("p{it}={tokens}{} ", capacity.unwrap_or_default())
    };
    let places: String = (0..count).map(&mut place).collect();
    let mut transitions = String::new();
    for transition in 0..draws.random_range(1..9) {
        let (inputs, slack) = (draws.random_range(1..3), draws.random_range(0..14));
        let outputs = inputs + usize::from(slack == 0) - usize::from(slack == 1);
        let weight = if draws.random_bool(0.2) { 2 } else { 1 };
        let test = ["?", "!", "!2*", "?2*"].get(draws.random_range(0..12));
        let mut arcs = |sign: &str, arcs: usize| -> String {
            (0..arcs).map(|_| format!("{sign}p{} ", draws.random_range(0..count))).collect()
        };
        let (plain, test) =
            (format!("{weight}*"), test.map(|sign| arcs(sign, 1)).unwrap_or_default());
        transitions +=
            &format!("t{transition}: {test}{} > {},", arcs(&plain, inputs), arcs(&plain, outputs));
    }
    net(&places, &transitions)
}

/// All that a method finds, with liveness.
pub fn search(net: &Net, method: SearchMethod, memory: usize) -> Behaviour {
    let settings = Settings { memory, liveness: true, method };
    Behaviour::of(&FiringRules::of(net), settings, &Progress::default()).unwrap()
}

pub fn behaviour(net: &Net) -> Behaviour {
    search(net, SearchMethod::Both, Settings::default().memory)
}

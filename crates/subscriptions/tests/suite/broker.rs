use rand::RngExt;
use slackline_base::{
    conditions::{Condition, Event, Filter, Value, Vocabulary},
    items::Id,
    random::{Draws, Key},
};
use slackline_subscriptions::{Broker, Coverage, Matcher, Subscription};

const NUMBERS: [&str; 3] = ["a", "b", "c"];
const CITIES: [&str; 3] = ["Busan", "SEOUL", "Ulsan"];

fn filter(text: &str) -> Filter {
    text.parse().unwrap()
}

/// Conditions of every kind, with ends from 0 to 6.
fn random_filter(random: &mut Draws) -> Filter {
    let mut text = String::new();
    for name in NUMBERS {
        let low = random.random_range(0..4);
        let high = low + random.random_range(1..4);
        let kinds = [
            format!("{low}..{high}"),
            format!("{low}..<{high}"),
            format!("..{high}"),
            format!(">{low}"),
            format!("{low}"),
        ];
        text += &kinds
            .get(random.random_range(0..8))
            .map_or(String::new(), |it| format!("{name}: {it};"));
    }
    filter(
        &(text
            + &CITIES
                .get(random.random_range(0..6))
                .map_or(String::new(), |it| format!("city: {it}"))),
    )
}

/// Values on the ends, between them and beyond them, and sometimes none.
fn random_event(random: &mut Draws) -> Event {
    let mut event: Event = NUMBERS
        .into_iter()
        .map(|it| (it, Value::from(f64::from(random.random_range(-1..15)) / 2.0)))
        .collect();
    event.set("CITY", Some(["busan", "Seoul", "Daegu"][random.random_range(0..3)].into()));
    event.set(["a", "city", "z", "z"][random.random_range(0..4)], None);
    event
}

fn brute_force<'a>(all: &'a [Subscription], event: &Event) -> Vec<&'a Id> {
    let mut matching: Vec<_> = all.iter().filter(|it| it.when.accepts(event)).collect();
    matching.sort_by_cached_key(|it| it.when.specificity());
    matching.into_iter().map(|it| &it.id).collect()
}

#[test]
fn both_deliveries_agree_with_brute_force_as_subscribers_come_and_go() {
    for (seed, loaded) in [(1, 0), (2, 10), (3, 900)] {
        let random = &mut Key::new(seed).draws(0);
        let draw = |id: usize, random: &mut Draws| Subscription {
            id: id.to_string().into(),
            when: random_filter(random),
        };
        let mut all: Vec<Subscription> = (0..loaded).map(|id| draw(id, random)).collect();
        let mut broker = Broker::from_iter(&all);
        for step in 0..1500 {
            let new = draw(random.random_range(0..1200), random);
            let old = all.iter().position(|it| it.id == new.id).map(|it| all.remove(it));
            if random.random_bool(0.3) {
                assert_eq!(broker.unsubscribe(&new.id), old.is_some());
            } else {
                broker.subscribe(&new);
                all.push(new);
            }
            if step % 10 == 0 {
                let (event, mut told) = (random_event(random), Vec::new());
                let (top, expected) =
                    (broker.publish(&event, 3, |id| told.push(id)), brute_force(&all, &event));
                assert_eq!(
                    (&top[..], &told),
                    (&expected[..expected.len().min(3)], &expected),
                    "{event}"
                );
            }
        }
    }
}

#[test]
fn matchers_that_share_a_vocabulary_read_the_same_row() {
    let (random, mut vocabulary) = (&mut Key::new(4).draws(0), Vocabulary::default());
    let lists =
        [3, 16, 200].map(|count| (0..count).map(|_| random_filter(random)).collect::<Vec<_>>());
    let matchers = lists.each_ref().map(|filters| Matcher::new(filters, &mut vocabulary));
    for event in (0..300).map(|_| random_event(random)) {
        for (filters, matcher) in lists.iter().zip(&matchers) {
            let matching = (0..filters.len()).filter(|&it| filters[it].accepts(&event));
            let best = matching.min_by_key(|&it| filters[it].specificity());
            assert_eq!(matcher.best(&vocabulary.row(&event)), best);
        }
    }
}

#[test]
fn the_ranking_is_the_documented_one() {
    let ranked = [
        "a: 1; b: Busan",
        "a: 1; b: 0..100",
        "a: 0..2; b: 0..30",
        "a: 0..1; b: 0..100",
        "a: 0..1; b: ..5",
        "a: 0..2; b: ..0",
        "a: 25",
        "a: 20..<25",
        "a: 20..25",
        "a: 20..60",
        "a: 0..1e300",
        "a: 30..",
        "a: ..0.85",
        "a: ..0.850001",
        "a: <40",
        "a: ..40",
        "a: ..50",
        "",
    ];
    for [first, second] in ranked.array_windows() {
        assert!(
            filter(first).specificity() < filter(second).specificity(),
            "{first} before {second}"
        );
    }
    for [one, other] in
        [["a: 0.1..0.3", "a: 0.2..0.4"], ["a: 5..5", "b: x"], ["a: 1 min..2 min", "a: 0..60; b: *"]]
    {
        assert_eq!(
            filter(one).specificity(),
            filter(other).specificity(),
            "{one} ties with {other}"
        );
    }
}

#[test]
fn a_filter_that_lies_inside_another_comes_first() {
    let random = &mut Key::new(5).draws(0);
    let values: Vec<_> = (-2..16)
        .map(|it| Value::from(f64::from(it) / 2.0))
        .chain(CITIES.map(Value::from))
        .map(Some)
        .chain([None])
        .collect();
    // By attribute, which of the values it accepts.
    let accepted = |filter: &Filter| {
        ["a", "b", "c", "city"].map(|name| {
            let condition = filter.get(&name.into()).unwrap_or(&Condition::Any);
            values
                .iter()
                .fold(0u32, |bits, value| bits << 1 | u32::from(condition.accepts(value.as_ref())))
        })
    };
    let all: Vec<_> = (0..500)
        .map(|_| random_filter(random))
        .map(|it| (accepted(&it), it.specificity(), it))
        .collect();
    let pairs = all.iter().flat_map(|inner| all.iter().map(move |outer| (inner, outer)));
    let nested = pairs.filter(|(inner, outer)| {
        inner.0 != outer.0 && (0..4).all(|it| inner.0[it] & !outer.0[it] == 0)
    });
    let checked = nested
        .inspect(|(inner, outer)| assert!(inner.1 < outer.1, "{} before {}", inner.2, outer.2));
    assert!(checked.count() > 3000);
}

#[test]
fn gaps_and_ties_are_found_within_the_domain() {
    let cover = |texts: &[&str], domain: &[&str]| {
        let filters: Vec<Filter> = texts.iter().map(|it| filter(it)).collect();
        let domain = |_: &_| domain.iter().map(|it| it.parse().unwrap()).collect();
        Coverage::of(&filters.iter().collect::<Vec<_>>(), domain).unwrap()
    };
    let halves = ["a: 1..3", "a: 4..6"];
    assert_eq!(cover(&halves, &["1..6"]).gap, "a: 3.5".parse().ok());
    assert_eq!(cover(&halves, &["1", "3", "4"]), Coverage::default());
    assert_eq!(cover(&["a: <3", "a: 3.."], &["*"]).gap, Some(Event::default()));
    assert_eq!(cover(&["a: 1..3", "a: 3..5"], &["1..5"]).ties, [([0, 1], "a: 3".parse().unwrap())]);
    assert_eq!(cover(&["a: 1..3", "a: 3..5", "a: 3"], &["1..5"]), Coverage::default());
    assert_eq!(cover(&["a: x", "a: y", ""], &["x", "y"]).never_first, [2]);
}

#[test]
fn long_account_numbers_match_only_themselves() {
    let accounts =
        ["1234567890123456789", "1234567890123456788", "9007199254740992", "9007199254740993"];
    let wants = |it: &str| Subscription { id: it.into(), when: filter(&format!("account: {it}")) };
    let broker = Broker::from_iter(&accounts.map(wants));
    for account in accounts {
        let event = format!("account: {account}").parse().unwrap();
        assert!(broker.matches(&event).eq([&Id::from(account)]), "{account}");
    }
}

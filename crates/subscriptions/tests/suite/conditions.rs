use rand::RngExt;
use slackline_base::{
    conditions::{Condition, Filter, Value},
    random::Key,
};

#[test]
fn conditions_read_as_people_type_them() {
    for (text, inside, outside) in [
        ("20..25", "20|25|22,5", "19.999|25.001|Busan"),
        (" -5 … -1 ", "-5|-1", "0"),
        ("..40000", "-1e9|4e4", "40000.5"),
        ("20..<30", "20|29.999", "30"),
        ("<90%", "0.8999", "0.9|90 %"),
        ("≥ 6 h", "6:00:00|21600|2 days", "5 h 59 min"),
        ("0..1,5 min", "90 s|0", "91"),
        ("25", "25.0|2.5e1", "25.1"),
        ("Düsseldorf", "DÜSSELDORF| düsseldorf ", "Dusseldorf|1"),
        ("=<new>", "<new>", "new"),
    ] {
        let condition: Condition = text.parse().unwrap();
        let accepts = |value| condition.accepts(Some(&Value::from(value)));
        assert!(inside.split('|').all(accepts) && !outside.split('|').any(accepts), "{text}");
        assert!(!condition.accepts(None));
    }
    assert_eq!(["", "*", ".."].map(str::parse), [const { Ok(Condition::Any) }; 3]);
}

#[test]
fn what_is_wrong_or_doubtful_is_named() {
    for (text, cause) in [
        ("25..20", "reversed"),
        ("5..<5", "reversed or empty"),
        ("2o..25", "\"2o\" is not a number"),
        ("1..2..3", "not a number"),
        ("0...5", "not a number"),
        ("..NaN", "not a number"),
        ("..40,000", "fraction or thousands"),
        ("85..100%", "mixes units"),
    ] {
        let error = text.parse::<Condition>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert!("a: 1; A: 2".parse::<Filter>().unwrap_err().to_string().contains("twice"));
}

#[test]
fn a_condition_that_is_written_reads_back_the_same() {
    const PARTS: [&str; 18] = [
        "..", "<", ">", "=", "*", "0", "7", "1.5", "-", "%", " h", "ms", "e3", "x", ".",
        "33333333", ",", " ",
    ];
    let (mut random, mut ranges) = (Key::new(1).draws(0), 0);
    for _ in 0..30_000 {
        let text: String = (0..random.random_range(1..6))
            .map(|_| PARTS[random.random_range(0..PARTS.len())])
            .collect();
        let Ok(condition) = text.parse::<Condition>() else { continue };
        let back: Condition =
            condition.to_string().parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        match (condition.range(), back.range()) {
            (Some(range), Some(back)) => assert_eq!(range.extremes(), back.extremes(), "{text}"),
            _ => assert_eq!(condition, back, "{text}"),
        }
        ranges += u32::from(matches!(condition, Condition::In(_)));
    }
    assert!(ranges > 300);
}

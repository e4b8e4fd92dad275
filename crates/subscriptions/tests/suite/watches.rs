use slackline_base::reading::{Measure, Reading};
use slackline_subscriptions::Watch;

use super::sentences::watching;

#[test]
fn a_watch_reads_as_a_sentence_and_says_itself_again() {
    for (typed, said) in [
        ("utilization of any pool 85 % to 100 %", "Utilization of any pool from 85% to 100%"),
        ("share within deadline below 90 %", "Share within deadline below 90%"),
        ("Finish  after 6h", "Finish after 6 h"),
        ("utilization>=0.9", "Utilization of any pool at least 90%"),
        ("mean wait of Step 2 1 h 30 min..2 h", "Mean wait of Step 2 from 1.5 h to 2 h"),
        ("mean wait of Hand over to sales over 60", "Mean wait of Hand over to sales above 1 min"),
        (
            "node load of db 0.5..<1 in scenario Black Friday",
            "Node load of db 0.5..<1 in scenario Black Friday",
        ),
    ] {
        assert_eq!([typed, said].map(|it| it.parse::<Watch>().unwrap().to_string()), [said; 2]);
    }
    for (typed, cause) in [
        ("happiness below 3", "starts with one of: Utilization"),
        ("utilization of Agents", "ends with a condition"),
        ("utilization above 85", "from 0% to 100%"),
        ("utilization from 90% to 80%", "reversed"),
        ("finish of etl from 7 h to 6 h", "reversed"),
    ] {
        let error = typed.parse::<Watch>().unwrap_err();
        assert!(error.contains(cause), "{typed}: {error}");
    }
}

#[test]
fn each_reading_goes_to_the_most_specific_watch_that_it_meets() {
    let watches = watching(&[
        "utilization 50%..100%",
        "utilization 85%..100%",
        "utilization of CLERKS above 60%",
        "utilization of p3 above 20%",
        "utilization above 10% in scenario Peak",
    ]);
    let fired = |id: &str, name: &str, value, scenario: Option<&str>| {
        let reading = Reading {
            scenario: scenario.map(String::from),
            ..Reading::new(Measure::Utilization, id, name, value)
        };
        let alerts = watches.alerts([reading, Reading::new(Measure::NodeLoad, id, name, value)]);
        alerts.iter().map(|it| watches.watches.position(&it.watch.id).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(fired("p1", "Agents", 0.49, None), [0; 0]);
    assert_eq!(fired("p1", "Agents", 0.5, None), [0]);
    assert_eq!(fired("p1", "Agents", 0.9, None), [1]);
    assert_eq!(fired("p2", "Clerks", 0.9, None), [2]);
    assert_eq!(fired("p3", "Judges", 0.3, None), [3]);
    assert_eq!(fired("p1", "Agents", 0.9, Some("Quiet")), [1]);
    assert_eq!(fired("p1", "Agents", 0.9, Some("Peak")), [4]);
}

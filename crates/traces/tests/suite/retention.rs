//! The recording of live spans, on a clock that the test turns.

use std::{sync::Arc, time::Duration};

use slackline_traces::{
    import::{Encoding, decode},
    load::{Deployment, Recording, Retention, Traced},
};

use super::fixtures::{Line, delayed, protobuf, random, read, sums, trace};

fn send(retention: &mut Retention, lines: &[Line], second: u64) -> Option<Recording> {
    let spans = decode(Encoding::Protobuf, &mut &protobuf(lines)[..]).unwrap();
    retention.add(&spans, Duration::from_secs(second));
    retention.refresh(Duration::from_secs(second))
}

fn measured(recording: Option<Recording>) -> Deployment {
    sums(Traced { recording: Arc::new(recording.unwrap()), range: None }.measure())
}

#[test]
fn spans_that_trickle_in_children_first_and_twice_end_as_the_file_would() {
    let mut lines = random(7, 80);
    lines.sort_by_key(|it| std::cmp::Reverse(it.id));
    lines.extend_from_within(..25);
    let mut retention = Retention::new(Duration::from_secs(60));
    let steps: Vec<_> = (0..)
        .zip(lines.chunks(40))
        .map(|(at, it)| measured(send(&mut retention, it, at)))
        .collect();
    assert!(steps[0].census.unwrap().missing_parents > 0);
    assert_eq!(steps.last(), Some(&sums(read(protobuf(&lines)))));
    assert!(retention.refresh(Duration::from_secs(30)).is_none());
}

#[test]
fn old_traces_go_and_those_without_room_keep_their_sums() {
    let one = |number: u64| {
        Vec::from_iter(delayed(
            trace(number, "1 0 web@a server 0 9; 2 1 cart@b server 1 4"),
            number * 1000,
        ))
    };
    let mut retention = Retention::with_room(Duration::from_secs(10), 6);
    for second in 1..=30 {
        let recording = send(&mut retention, &one(second), second).unwrap();
        assert_eq!(recording.census().traces, second.min(11));
        let traced = Traced { recording: Arc::new(recording), range: None };
        let notes =
            traced.model("web", "op", &Default::default()).map(|it| it.notes).unwrap_or_default();
        assert!(second < 3 || notes[0].contains("3 traced replies"), "{notes:?}");
    }
    assert_eq!(retention.refresh(Duration::from_secs(60)).unwrap().census().spans, 0);
}

use serde_json::Value;

use crate::support::{program, temporary_file};

/// The exit code, the JSON if there is any, and standard error.
fn run(line: &str) -> (i32, Value, String) {
    let (code, printed, errors) = program::run(&program::split(&format!("{line} --json")));
    (code, serde_json::from_str(&printed).unwrap_or_default(), errors)
}

fn replay(text: &str, flags: &str) -> (i32, Vec<u64>, String) {
    let path = temporary_file("script.csv", text);
    let (code, json, errors) = run(&format!("replay {} {flags}", path.display()));
    let reads = json["reads"].as_array().into_iter().flatten();
    (code, reads.map(|it| it["version"].as_u64().unwrap()).collect(), errors)
}

/// Rows with ; between them, and spaces between their cells.
fn script(rows: &str) -> String {
    rows.split("; ").fold("step,who,definition,change\n".to_owned(), |text, row| {
        text + &row.replace(' ', ",") + "\n"
    })
}

#[test]
fn replay_gives_each_protocols_versions_however_the_table_is_saved() {
    let clean = script(
        "start c; start-protected p; read c search; write fix search equivalent; write fix notify different; \
         read c notify; commit fix; read c search; read c notify; read p search",
    );
    for (protocol, last) in
        [("semantic", [2, 1, 1]), ("snapshot", [1, 1, 1]), ("latest", [2, 2, 2])]
    {
        assert_eq!(
            replay(&clean, &format!("--protocol {protocol}")).1,
            [&[1, 1][..], &last].concat()
        );
    }
    let saved = format!(
        "\u{feff}Our rollout\r\n\r\n{}",
        clean.replace(',', " ; ").replace('\n', "\r\n").replace("read", "READ")
    );
    assert_eq!(replay(&saved.replacen("search", "Search", 1), "").1, [1, 1, 2, 1, 1]);
}

#[test]
fn a_change_waits_for_a_lock_and_a_deadlock_aborts_the_one_that_closes_it() {
    let waiting = "write a S different; write b S different; commit b; start c; read c S; commit a; start d; read d S";
    let (code, versions, notes) = replay(&script(waiting), "");
    assert!((code, versions) == (0, vec![1, 3]) && notes.contains("Row 3: \"b\" waits"), "{notes}");

    let circle = "write a S different; write b T different; write b U different; write a T different; \
                  write b S different; commit b; commit a; start c; read c S; read c T; read c U";
    let (_, versions, notes) = replay(&script(circle), "");
    assert!(versions == [2, 2, 1] && notes.contains("\"b\" is aborted"), "{notes}");
    let aborted = "write a S different; abort a; write a S different; write a S equivalent; start c; read c S; commit a; read c S; start d; read d S";
    assert_eq!(replay(&script(aborted), "").1, [1, 1, 2]);
}

#[test]
fn a_bad_script_is_refused_by_row() {
    for (rows, words) in [
        ("start c; raed c S", "row 3, column \"step\""),
        ("read c S", "row 2: \"c\" reads before it starts"),
        ("write a S similar", "row 2, column \"change\""),
        ("start c; read c", "row 3, column \"definition\""),
        ("start c; start c", "already started"),
    ] {
        let (code, _, errors) = replay(&script(rows), "");
        assert!(code == 2 && errors.contains("script.csv") && errors.contains(words), "{errors}");
    }
}

#[test]
fn a_rollout_is_the_same_on_any_number_of_threads_and_can_be_rescheduled() {
    let line = "rollout samples/course.ron --replications 3 --at 2=5d --at 3=10d --length 15d --follow 230";
    let (code, json, errors) = run(&format!("{line} --threads 1"));
    assert_eq!((code, &*errors), (0, ""));
    assert_eq!(json, run(&format!("{line} --threads 3")).1);
    assert_eq!(
        (&json["commits"][1]["time_s"], &json["policies"][2]["inconsistent"]["value"]),
        (&864_000.0.into(), &0.0.into())
    );
    assert_eq!(json["calls"][0]["call"], "Lesson");
    assert_eq!(run("rollout samples/course.ron --at 9=1d").0, 2);
    assert!(run("rollout samples/order.ron").2.contains("No commit is scheduled"));
}

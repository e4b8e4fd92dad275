//! Killed runners and dropped connections: no job is half applied, repeated, or forgotten.

use std::{fs::File, io::Write, time::Duration};

use rand::RngExt;
use rustix::process::{Pid, Signal, kill_process_group};
use slackline_base::random::Key;
use slackline_pipeline::Job;

use crate::support::{
    server::{Database, Mischief, Relay},
    site::{Ended, Site, With, command, interrupt, is_alive, kill, pipeline, sql, wait_for},
};

/// A run that was killed while its second job of three waited for the file `go`. Returns its shell.
fn killed_run() -> (Site, i32) {
    let waits = "echo b >>log; echo $$ >shell; timeout 30 sh -c 'until test -e go; do sleep 0.02; done'; echo said $PGPASSWORD";
    let mut site = Site::of([
        command("a", "echo a >>log"),
        command("b", waits).after("a"),
        command("c", "echo c >>log").after("b"),
    ]);
    site.variables.push(("PGPASSWORD", "hunter2".into()));
    let runner = site.start(&[]);
    let shell = site.pid("shell");
    kill(runner);
    (site, shell)
}

#[test]
fn a_command_that_outlives_its_runner_is_waited_for_and_not_repeated() {
    let (site, _) = killed_run();
    site.run(&[]).is_refused("left job \"b\" running");
    let mut resumed = site.start(&["--resume"]);
    std::thread::sleep(Duration::from_millis(300));
    assert!(resumed.try_wait().unwrap().is_none());
    site.write("go", "");
    Ended::of(resumed).is("done done done");
    assert_eq!((&*site.read("log"), &*site.output("b")), ("a\nb\nc\n", "said *******\n"));
}

#[test]
fn interrupting_the_wait_stops_that_command() {
    let (site, shell) = killed_run();
    let resumed = site.start(&["--resume"]);
    wait_for("the run to resume", || {
        site.read("p.ron.runs/load/000001.jsonl").matches("opened").count() == 2
    });
    interrupt(&resumed);
    Ended::of(resumed).is("done skipped skipped");
    assert!(!is_alive(shell));
}

#[test]
fn a_command_of_unknown_fate_runs_again_only_when_asked() {
    for (flag, log) in [("--rerun", "a\nb\nb\nc\n"), ("--assume-done", "a\nb\nc\n")] {
        let (site, shell) = killed_run();
        kill_process_group(Pid::from_raw(shell).unwrap(), Signal::KILL).unwrap();
        wait_for("its shell to end", || !is_alive(shell));
        site.write("go", "");
        site.run(&["--resume"]).is("done unknown skipped");
        site.run(&["--resume"]).is("done unknown skipped");
        site.run(&["--resume", flag, "b", "--rerun", "a"]).is("done done done");
        assert_eq!(site.read("log"), log);
    }
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_one_is_named() {
    let site = Site::of([command("a", "echo a >>log"), command("b", "test -e go")]);
    site.run(&[]).is("done failed");
    let journal = site.path("p.ron.runs/load/000001.jsonl");
    let add = |text: &str| {
        File::options().append(true).open(&journal).unwrap().write_all(text.as_bytes())
    };
    add("{\"event\":\"sta").unwrap();
    site.run(&["--resume"]).is("done failed");
    site.write("go", "");
    site.run(&["--resume"]).is("done done");
    add("nonsense\n").unwrap();
    site.run(&["--resume"]).is_refused("000001.jsonl, line");
    assert_eq!(site.read("log"), "a\n");
    site.run(&[]).is("done done");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn killed_at_random_moments_every_job_still_takes_effect_once() {
    let database = Database::with_table();
    let job = |n: u32| match n % 4 {
        0 => command(&n.to_string(), &format!("sleep 0.02; echo {n} >>log")),
        _ => sql(
            &n.to_string(),
            &format!(
                "INSERT INTO t VALUES ({n}); SELECT pg_sleep(0.02); INSERT INTO t VALUES (-{n})"
            ),
        ),
    };
    let site = database.site(pipeline(&[("a", 3)], (1..=120).map(|n| job(n).needs("a", 1))));
    let lines = || site.read("p.ron.runs/load/000001.jsonl").lines().count();
    for seed in 0..12 {
        let (goal, runner) =
            (lines() + Key::new(seed).draws(0).random_range(4..24), site.start(&["--resume"]));
        wait_for("some progress", || lines() >= goal || lines() > 400);
        kill(runner);
        assert_eq!(database.ask("SELECT coalesce(sum(n), 0) FROM t"), "0", "a job is half applied");
    }
    // A kill can fall between the record of a command and its start, which leaves no receipt.
    let mut ended = site.run(&["--resume"]);
    let unknown = ended.jobs().iter().filter(|job| job["unknown"] == true);
    let flags: Vec<String> =
        unknown.map(|job| format!("--rerun={}", job["name"].as_str().unwrap())).collect();
    assert!(flags.iter().all(|flag| flag[8..].parse::<u32>().unwrap() % 4 == 0), "{flags:?}");
    ended = site.run(&flags.iter().map(String::as_str).chain(["--resume"]).collect::<Vec<_>>());
    ended.is(&["done"; 120].join(" "));
    assert_eq!(database.ask("SELECT count(*), count(DISTINCT n) FROM t"), "180|180");
    assert_eq!(site.read("log").lines().count(), 30);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_runner_killed_as_it_commits_learns_from_the_server_that_it_did() {
    let database = Database::with_table();
    let site = database.site(pipeline(&[], [sql("a", "INSERT INTO t VALUES (1)")]));
    let runner = site.start(&["--database", &Relay::new(&database, Mischief::Silence).url]);
    wait_for("the commit", || database.numbers() == "1");
    kill(runner);
    assert_eq!(site.run(&["--resume"]).is("done").job("a")["attempts"], 0);
    assert_eq!(database.numbers(), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_that_drops_at_the_commit_is_retried_only_if_that_was_lost() {
    for (mischief, attempts) in [(Mischief::CutAfter, 1), (Mischief::CutBefore, 2)] {
        let database = Database::with_table();
        let job = Job { retries: 3, ..sql("a", "LOCK t; INSERT INTO t VALUES (1)") };
        let site = database.site(pipeline(&[], [job]));
        let ended = site.run(&["--database", &Relay::new(&database, mischief).url]);
        assert_eq!(ended.is("done").job("a")["attempts"], attempts, "{mischief:?}");
        assert_eq!(database.numbers(), "1");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_that_drops_in_a_statement_fails_one_transaction_and_leaves_several_unknown() {
    for (middle, expected, numbers) in [("", "failed done", ""), ("VACUUM t;", "unknown done", "1")]
    {
        let database = Database::with_table();
        let text = format!("INSERT INTO t VALUES (1); {middle} SELECT pg_sleep(30)");
        let runner = database.site(pipeline(&[], [sql("a", &text), sql("b", "SELECT 1")]));
        let program = runner.start(&[]);
        database.ask(&format!("SELECT pg_terminate_backend({})", database.await_sleeper()));
        assert!(Ended::of(program).is(expected).cause("a").contains("connection was lost"));
        assert_eq!(database.numbers(), numbers);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_statement_that_a_killed_runner_left_is_ended_before_its_job_runs_again() {
    let database = Database::with_table();
    let job = |seconds: u32| {
        let deaf = "SET client_connection_check_interval = 0";
        pipeline(
            &[],
            [sql(
                "a",
                &format!("{deaf}; LOCK t; INSERT INTO t VALUES (1); SELECT pg_sleep({seconds})"),
            )],
        )
    };
    let site = database.site(job(600));
    let runner = site.start(&[]);
    database.await_sleeper();
    kill(runner);
    site.save(job(0));
    site.run(&["--resume"]).is("done");
    assert_eq!((&*database.numbers(), &*database.sleepers()), ("1", ""));
}

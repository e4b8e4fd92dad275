//! Runs whose jobs are SQL. psql checks what they did.

use slackline_base::units::Seconds;
use slackline_pipeline::Job;

use crate::support::{
    server::Database,
    site::{Ended, With, interrupt, party, pipeline, sql},
};

/// Customers are 1 to 300,000, partners 250,001 to 400,000, and employees 390,001 to 440,000.
pub fn assert_parties(database: &Database) {
    let kinds = "SELECT is_customer, is_partner, is_employee, count(*) FROM slackline_party.party
        GROUP BY 1, 2, 3 ORDER BY min(personal_number)";
    assert_eq!(
        database.ask(kinds),
        "t|f|f|250000\nt|t|f|50000\nf|t|f|90000\nf|t|t|10000\nf|f|t|40000"
    );
    assert_eq!(database.ask("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_party_sample_fills_its_own_schema_and_can_run_again() {
    let database = Database::new();
    let site = database.site(party());
    for _ in 0..2 {
        site.run(&["--write-back", "p.ron"]).is(&["done"; 7].join(" "));
        assert_parties(&database);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_failing_statement_takes_its_whole_job_back_and_is_named_by_its_line() {
    let database = Database::with_table();
    database.ask("CREATE TABLE u (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    let jobs = [
        sql("typo", "INSERT INTO t VALUES (1);\n\nSELECT n,\n  nope FROM t"),
        sql("next", "INSERT INTO t VALUES (2)").after("typo"),
        sql("late", "BEGIN; INSERT INTO t VALUES (3); INSERT INTO u VALUES (1), (1); COMMIT"),
        sql("copy", "INSERT INTO t VALUES (4); COPY t FROM stdin"),
        sql(
            "fine",
            "INSERT INTO t VALUES (5); DO $$ BEGIN RAISE NOTICE 'hi'; END $$; SELECT generate_series(1, 50) n",
        ),
    ];
    let site = database.site(pipeline(&[], jobs));
    let ended = site.run(&[]);
    ended.is("failed skipped failed failed done");
    assert!(ended.cause("typo").starts_with("Line 4: column \"nope\" does not exist"), "{ended:?}");
    assert!(ended.cause("late").contains("23505") && ended.cause("copy").contains("needs psql"));
    assert_eq!(database.numbers(), "5");
    let output = site.output("fine");
    assert!(output.starts_with("INSERT: 1 row\nNOTICE: hi\nDO\nn\n1\n"), "{output}");
    assert!(output.ends_with("\n20\nSELECT: 50 rows\nCOMMIT\n"), "{output}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_refuses_a_transaction_runs_outside_one_and_only_once() {
    let database = Database::with_table();
    database.ask(
        "CREATE PROCEDURE p() LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (3); COMMIT; END'",
    );
    let jobs = [
        sql("a", "INSERT INTO t VALUES (1); VACUUM t; CREATE INDEX CONCURRENTLY i ON t (n)"),
        sql("b", "INSERT INTO t VALUES (2); CALL p(); INSERT INTO t VALUES (4)").after("a"),
        sql("c", "BEGIN; INSERT INTO t VALUES (9); ROLLBACK; BEGIN; INSERT INTO t VALUES (5)")
            .after("b"),
        sql("d", "INSERT INTO t VALUES (6); VACUUM missing").after("c"),
    ];
    let ended = database.site(pipeline(&[], jobs)).run(&[]);
    assert!(ended.is("done done done failed").cause("d").ends_with("What it had committed stays"));
    assert_eq!(database.numbers(), "1 2 3 4 5 6");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tokens_become_settings_that_no_other_job_inherits() {
    let database = Database::new();
    let record = |table: &str| {
        format!(
            "CREATE TABLE public.{table} AS SELECT current_setting('work_mem') a, current_setting('maintenance_work_mem') b,
                current_setting('max_parallel_workers_per_gather') c, current_schema() d;
            CREATE TEMP TABLE mine (); SET search_path = pg_catalog"
        )
    };
    let jobs = [
        sql("a", &record("a")).needs("memory", 400).needs("workers", 3),
        sql("b", &record("b")).after("a"),
    ];
    database.site(pipeline(&[("memory", 500), ("workers", 4)], jobs)).run(&[]).is("done done");
    assert_eq!(
        database.ask("TABLE a UNION ALL TABLE b"),
        "100MB|400MB|3|public\n4MB|64MB|0|public"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_time_out_or_an_interrupt_stops_the_statement_on_the_server() {
    let database = Database::with_table();
    let slow = sql("a", "INSERT INTO t VALUES (1); SELECT pg_sleep(600)");
    let site = database.site(pipeline(&[], [Job { timeout: Some(Seconds(0.5)), ..slow.clone() }]));
    assert_eq!(site.run(&[]).is("failed").cause("a"), "Timed out after 500 ms");
    assert_eq!(database.sleepers(), "");

    let [site, copy] = [(); 2].map(|()| database.site(pipeline(&[], [slow.clone()])));
    let runner = site.start(&[]);
    database.await_sleeper();
    copy.run(&[]).is_refused("under way in the database");
    interrupt(&runner);
    assert_eq!(Ended::of(runner).is("failed").cause("a"), "Cancelled");
    assert_eq!((&*database.sleepers(), &*database.numbers()), ("", ""));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn workers_memory_and_io_are_measured() {
    let database = Database::new();
    database.ask("CREATE TABLE t WITH (parallel_workers = 2) AS SELECT generate_series(1, 100) n");
    let parallel = "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET parallel_leader_participation = off;
        SELECT count(*) FROM t WHERE pg_sleep(0.01) IS NOT NULL";
    // Each number takes over 32 bytes in a table.
    let jobs = [
        sql("parallel", parallel).needs("workers", 4),
        sql("big", "SELECT length(x), pg_sleep(0.5) FROM repeat('x', 100 << 20) x")
            .needs("memory", 400),
        sql("write", "CREATE TABLE u AS SELECT generate_series(1, 300000); SELECT pg_sleep(0.3)"),
    ];
    let ended = database.site(pipeline(&[("memory", 500), ("workers", 4)], jobs)).run(&[]);
    ended.is("done done done");
    let figure = |job: &str, name: &str| ended.job(job)[name].as_u64().unwrap();
    assert!(
        (1..=2).contains(&figure("parallel", "workers")) && figure("big", "workers") == 0,
        "{ended:?}"
    );
    assert!(
        figure("big", "memory_bytes") > 100 << 20 && figure("parallel", "memory_bytes") < 30 << 20
    );
    assert!(figure("write", "io_bytes") > 9 << 20, "{ended:?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn more_jobs_than_connections_take_turns() {
    let database = Database::new();
    let name = &database.name;
    database.ask(&format!(
        "CREATE ROLE {name} LOGIN CONNECTION LIMIT 8 PASSWORD '{}'",
        database.password
    ));
    let site =
        database.site(pipeline(&[], (0..30).map(|n| sql(&n.to_string(), "SELECT pg_sleep(0.05)"))));
    let ended = site.run(&["--database", &format!("user={name}")]);
    assert!(ended.is(&["done"; 30].join(" ")).errors.contains("At most 5 SQL jobs run at once"));
}

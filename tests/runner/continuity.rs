//! A run stays on one database, keeps its lock there, and gets the session that psql would.

use std::{
    io::{Read, Write},
    net::TcpListener,
    thread,
    time::Duration,
};

use slackline_pipeline::{Resource, ResourceRole};

use crate::support::{
    server::Database,
    site::{Ended, Site, With, command, interrupt, pipeline, sql, wait_for},
};

pub const PROMOTE: [&str; 2] =
    ["INSERT INTO t VALUES (42)", "TRUNCATE report; INSERT INTO report SELECT * FROM t"];

#[test]
#[ignore = "needs PostgreSQL"]
fn a_run_resumes_only_on_the_database_where_it_began() {
    let [staging, live] = [(); 2].map(|()| Database::with_table());
    live.ask("CREATE TABLE report AS SELECT 7 n");
    let jobs = [sql("load", PROMOTE[0]), sql("publish", PROMOTE[1]).after("load")];
    let site = staging.site(pipeline(&[], jobs));
    site.run(&[]).is("done failed");
    site.run(&["--resume", "--database", &live.url()]).is_refused(&staging.name);
    site.run(&["--resume", "--dry-run", "--database", &live.url()]).is_refused(&staging.name);
    assert_eq!(live.ask("TABLE report"), "7");

    // Another database takes over the address for a while.
    let name = &staging.name;
    live.ask(&format!("ALTER DATABASE {name} RENAME TO {name}_old"));
    live.ask(&format!("CREATE DATABASE {name} TEMPLATE template0"));
    site.run(&["--resume"]).is_refused("another database now");
    live.ask(&format!("DROP DATABASE {name} WITH (FORCE)"));
    live.ask(&format!("ALTER DATABASE {name}_old RENAME TO {name}"));

    staging.ask("CREATE TABLE report (n int)");
    site.run(&["--resume", "--database", &format!("host={}", staging.folder)]).is("done done");
    assert_eq!(staging.ask("TABLE report"), "42");
}

/// Two folders with the same jobs, of which the first waits for the file `go`.
fn copies(database: &Database) -> [Site; 2] {
    let waits = "echo $$ >shell; timeout 30 sh -c 'until test -e go; do sleep 0.02; done'";
    let jobs = [command("a", waits), sql("b", "INSERT INTO t VALUES (1)").after("a")];
    [(); 2].map(|()| database.site(pipeline(&[], jobs.clone())))
}

const HOLDER: &str = "FROM pg_locks WHERE locktype = 'advisory' AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

#[test]
#[ignore = "needs PostgreSQL"]
fn the_lock_outlasts_an_idle_timeout_and_a_lost_connection() {
    let database = Database::with_table();
    database.ask(&format!("ALTER DATABASE {} SET idle_session_timeout = '400ms'", database.name));
    let [first, second] = copies(&database);
    let running = first.start(&[]);
    first.pid("shell");
    thread::sleep(Duration::from_secs(1));
    second.run(&[]).is_refused("Another run");

    let holder = database.ask(&format!("SELECT pid {HOLDER}"));
    database.ask(&format!("SELECT pg_terminate_backend({holder})"));
    let is_held_again = format!("SELECT count(*) {HOLDER} AND pid <> {holder}");
    wait_for("the lock", || database.ask(&is_held_again) == "1");
    second.run(&[]).is_refused("Another run");
    first.write("go", "");
    Ended::of(running).is("done done");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_run_that_has_lost_its_lock_to_another_starts_no_more_jobs() {
    use rustix::process::{Pid, Signal, kill_process};
    let database = Database::with_table();
    let [first, second] = copies(&database);
    let displaced = first.start(&[]);
    first.pid("shell");
    kill_process(Pid::from_child(&displaced), Signal::STOP).unwrap();
    database.ask(&format!("SELECT pg_terminate_backend(pid) {HOLDER}"));
    let running = second.start(&[]);
    second.pid("shell");
    kill_process(Pid::from_child(&displaced), Signal::CONT).unwrap();
    first.write("go", "");
    assert!(Ended::of(displaced).is("done failed").cause("b").contains("Another run"));
    second.write("go", "");
    Ended::of(running).is("done done");
    assert_eq!(database.numbers(), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn memory_is_limited_only_by_the_server() {
    let database = Database::new();
    let show = "SELECT current_setting('work_mem'), current_setting('maintenance_work_mem')";
    for (gigabytes, expected) in [(16, "8GB | 16GB"), (9000, "2147483647kB | 2147483647kB")] {
        let mut model = pipeline(&[], [sql("a", show).needs("m", gigabytes).needs("w", 1)]);
        let memory = Resource { unit: "GB".into(), ..Resource::named("m", 9000) };
        model.resources.put(Resource { role: ResourceRole::Memory, ..memory });
        model.resources.put(Resource { role: ResourceRole::Workers, ..Resource::named("w", 4) });
        let site = database.site(model);
        site.run(&[]).is("done");
        assert!(site.output("a").contains(expected), "{}", site.output("a"));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn require_auth_holds_with_and_without_tls() {
    let database = Database::new();
    let site = database.site(pipeline(&[], [sql("a", "SELECT 1")]));
    for mode in ["disable", "require"] {
        let run = |methods: &str| {
            site.run(&["--database", &format!("sslmode={mode} require_auth={methods}")])
        };
        for methods in ["scram-sha-256", "md5,scram-sha-256", "!password,!none"] {
            run(methods).is("done");
        }
        for methods in ["md5", "none", "!scram-sha-256", "md5,!none", "scram"] {
            run(methods).is_refused("require_auth");
        }
        let sleeper = database.site(pipeline(&[], [sql("a", "SELECT pg_sleep(60)")]));
        let running = sleeper.start(&["--database", &format!("sslmode={mode} require_auth=!md5")]);
        database.await_sleeper();
        interrupt(&running);
        assert_eq!(Ended::of(running).cause("a"), "Cancelled");
    }
}

#[test]
fn no_password_goes_to_a_server_that_asks_in_a_way_that_is_ruled_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("host=127.0.0.1 port={}", listener.local_addr().unwrap().port());
    let server = thread::spawn(move || {
        let (mut client, mut heard) = (listener.accept().unwrap().0, Vec::new());
        drop(listener);
        client.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        // It declines TLS, and asks for the password in the clear.
        client.read_exact(&mut [0; 8]).unwrap();
        client.write_all(b"N").unwrap();
        client.read_exact(&mut [0; 8]).unwrap();
        client.write_all(b"R\0\0\0\x08\0\0\0\x03").unwrap();
        let _ = client.read_to_end(&mut heard);
        String::from_utf8_lossy(&heard).into_owned()
    });
    let mut site = Site::of([sql("a", "SELECT 1")]);
    site.variables = vec![("PGPASSWORD", "hunter2".into()), ("PGREQUIREAUTH", "md5".into())];
    site.run(&["--database", &address]).is_refused("require_auth");
    let heard = server.join().unwrap();
    assert!(heard.contains("slackline") && !heard.contains("hunter2"), "{heard}");
}

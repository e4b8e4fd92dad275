//! What the runner adds to each job, and what admission control does to a load of real SQL.
//!
//! It needs Linux, and `eval "$(.ci/postgres start)"` first.

use std::{
    fs,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use slackline_pipeline::{Job, Pipeline};

use crate::support::{
    server::Database,
    site::{Ended, Site, With, command, pipeline, sql},
};

const TRIVIAL: usize = 1000;
const ROUNDS: usize = 3;

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Milliseconds for each job, over the whole life of the program.
fn per_job(work: impl Fn()) -> f64 {
    let once = |_| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64() * 1e3 / TRIVIAL as f64
    };
    median((0..ROUNDS).map(once).collect())
}

/// In a chain nothing overlaps, so every cost of the runner shows.
pub fn overhead() {
    let database = Database::with_table();
    let insert = "INSERT INTO t VALUES (1)";
    let script = Site::of([]);
    script.write("jobs.sh", &"sh -c true\n".repeat(TRIVIAL));
    script.write("jobs.sql", &format!("BEGIN; {insert}; COMMIT;\n").repeat(TRIVIAL));
    let url = database.url();
    let peers: [(Job, &[&str]); 2] = [
        (command("", "true"), &["sh", "jobs.sh"]),
        (sql("", insert), &["psql", "-Xq", "-f", "jobs.sql", &url]),
    ];
    println!("{TRIVIAL} trivial jobs, ms each   in a chain   side by side   plain script   added");
    for (job, peer) in peers {
        let plain = per_job(|| {
            let mut program = Command::new(peer[0]);
            program.args(&peer[1..]).current_dir(&script.folder).stdout(Stdio::null());
            assert!(program.status().unwrap().success());
        });
        let [chain, abreast] = [true, false].map(|is_chain| {
            let jobs = (0..TRIVIAL).map(|n| {
                let job = Job { id: n.to_string().into(), ..job.clone() }.needs("a", 1);
                if is_chain && n > 0 { job.after(&(n - 1).to_string()) } else { job }
            });
            let site = database.site(pipeline(&[("a", 4)], jobs));
            per_job(|| assert_eq!(site.run(&[]).code, Some(0)))
        });
        println!("{:28} {chain:10.2} {abreast:14.2} {plain:14.2} {:7.2}", peer[0], chain - plain);
    }
}

/// For each of six regions: a load, then two sorts, a join and a grouping, then a summary.
fn warehouse() -> Vec<Job> {
    let region = |n: u32| {
        let make = |name: &str, query: &str| {
            let (table, query) = (format!("{name}{n}"), query.replace('#', &n.to_string()));
            let text = format!(
                "DROP TABLE IF EXISTS {table}; CREATE UNLOGGED TABLE {table} AS {query}; ANALYZE {table}"
            );
            sql(&table, &text).needs("processes", 1).needs("memory", 200).needs("workers", 0)
        };
        let rows = 150_000 + 60_000 * n;
        let source = format!(
            "SELECT n, n * 7919::int8 % 100003 AS customer, md5(n::text) AS item FROM generate_series(1, {rows}) n"
        );
        let derived = [
            (
                "ranked",
                "SELECT * FROM (SELECT *, rank() OVER (ORDER BY item) r FROM sale#) x WHERE r % 100 = 0",
            ),
            ("latest", "SELECT DISTINCT ON (customer) * FROM sale# ORDER BY customer, item DESC"),
            (
                "paired",
                "SELECT count(*) n FROM sale# a JOIN sale# b ON a.item = b.item AND a.n <= b.n",
            ),
            (
                "grouped",
                "SELECT count(*) n FROM (SELECT item, avg(n) a FROM sale# GROUP BY item) x WHERE a > 0",
            ),
        ];
        let summary =
            "SELECT count(*) FROM ranked# JOIN latest# USING (customer), paired#, grouped#";
        let summary = derived
            .iter()
            .fold(make("summary", summary), |job, it| job.after(&format!("{}{n}", it.0)));
        let derived = derived.map(|(name, query)| make(name, query).after(&format!("sale{n}")));
        [make("sale", &source), summary].into_iter().chain(derived)
    };
    (0..6).flat_map(region).collect()
}

/// The private memory of all the server's processes, in MB.
fn server_memory(postmaster: &str) -> f64 {
    let read = |path: String| fs::read_to_string(path).unwrap_or_default();
    let kilobytes = |pid: &str| {
        let status = read(format!("/proc/{pid}/status"));
        status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    let children = read(format!("/proc/{postmaster}/task/{postmaster}/children"));
    children.split_whitespace().filter_map(kilobytes).sum::<f64>() / 1024.0
}

/// The predicted and the actual finish, and the server's peak memory.
fn watch(database: &Database, site: &Site) -> [f64; 3] {
    let pids = fs::read_to_string(format!("{}/data/postmaster.pid", database.folder)).unwrap();
    let (mut program, mut peak) = (site.start(&[]), 0.0_f64);
    while program.try_wait().unwrap().is_none() {
        peak = peak.max(server_memory(pids.lines().next().unwrap()));
        std::thread::sleep(Duration::from_millis(20));
    }
    let ended = Ended::of(program);
    assert_eq!(ended.code, Some(0), "{}", ended.errors);
    let [predicted, actual] =
        ["planned_finish_s", "finish_s"].map(|it| ended.json[it].as_f64().unwrap());
    [predicted, actual, peak]
}

/// Measures the jobs one at a time and writes that back. Every way of running then uses the result.
pub fn load() {
    const MEMORY: u32 = 200;
    const PLENTY: u32 = 1_000_000;
    let (database, cores) =
        (Database::new(), std::thread::available_parallelism().unwrap().get() as u32);
    let limits = |processes, memory| [("processes", processes), ("memory", memory), ("workers", 0)];
    let site = database.site(pipeline(&limits(1, MEMORY), warehouse()));
    assert_eq!(site.run(&["--write-back", "measured.ron"]).code, Some(0));
    let jobs: Vec<Job> = site.open("measured.ron").jobs.iter().cloned().collect();
    let bare = jobs.iter().map(|job| Job { needs: Default::default(), ..job.clone() });
    let ways: [(&str, Pipeline); 4] = [
        ("one at a time", pipeline(&limits(1, PLENTY), jobs.clone())),
        ("all at once", pipeline(&limits(PLENTY, PLENTY), jobs.clone())),
        ("all at once, default settings", pipeline(&[], bare)),
        ("under tokens", pipeline(&limits(cores, MEMORY), jobs.clone())),
    ];
    let round =
        |_| ways.each_ref().map(|(_, pipeline)| watch(&database, &database.site(pipeline.clone())));
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    println!("\n{} SQL jobs, {cores} cores, {MEMORY} MB of tokens", jobs.len());
    println!("{:30} predicted s   actual s   peak MB", "");
    for (way, (name, _)) in ways.iter().enumerate() {
        let [predicted, actual, peak] =
            [0, 1, 2].map(|figure| median(rounds.iter().map(|it| it[way][figure]).collect()));
        println!("{name:30} {predicted:11.1} {actual:10.1} {peak:9.0}");
    }
}

//! The exported DAG: its edges against a model of Airflow's rules, and its file in Airflow itself.

use std::{
    collections::HashSet,
    process::{Command, Output},
};

use rand::RngExt;
use slackline::formats;
use slackline_base::{
    random::{Distribution, Key},
    units::Seconds,
};
use slackline_pipeline::{Job, Pipeline, PipelinePlan};
use slackline_project::Model;

use super::sql::assert_parties;
use crate::support::{
    server::Database,
    site::{Site, With, command, party, pipeline, project, sql},
};

/// Writes `name` into a site's folder, and returns the notes.
fn export(site: &Site, name: &str, pipeline: &Pipeline) -> Vec<String> {
    let (project, model) = (project(pipeline.clone()), Model::Pipeline(pipeline));
    formats::export(&site.path(name), &project, model, &Default::default()).unwrap()
}

/// Jobs `j0` and up, on three resources. Some take no time.
fn random_pipeline(seed: u64, size: usize) -> Pipeline {
    let mut draws = Key::new(seed).draws(0);
    let capacities = ["a", "b", "c"].map(|name| (name, draws.random_range(1..7)));
    let job = |number: usize| {
        let duration = Some(Distribution::Fixed(Seconds(draws.random_range(0..6).into())));
        let mut job = Job { duration, ..command(&format!("j{number}"), "true") };
        for (name, capacity) in capacities {
            job = job.needs(name, draws.random_range(0..=capacity) * draws.random_range(0..2));
        }
        let earlier = (0..number).filter(|_| draws.random_bool(1.5 / size as f64));
        earlier.fold(job, |job, other| job.after(&format!("j{other}")))
    };
    pipeline(&capacities, (0..size).map(job).collect::<Vec<_>>())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum State {
    None,
    Running,
    Success,
    Failed,
    UpstreamFailed,
}

/// Tasks as the file has them: the jobs, then a gate for each, then the end.
struct Dag {
    plan: PipelinePlan,
    upstream: Vec<Vec<usize>>,
}

impl Dag {
    fn read(text: &str, plan: PipelinePlan) -> Self {
        let size = plan.len();
        let task =
            |name: &str| match name.trim().trim_end_matches(['"', ']', ')']).split_once("[\"j") {
                Some(("job", number)) => number.parse().unwrap(),
                Some(("over", number)) => size + number.parse::<usize>().unwrap(),
                _ => 2 * size,
            };
        let mut upstream = vec![Vec::new(); 2 * size + 1];
        for line in text.lines().skip_while(|line| !line.starts_with("with DAG")) {
            if let Some((from, to)) = line.split_once(">>") {
                upstream[task(to)].push(task(from));
            } else if let Some((gate, job)) = line.split_once("= gate(") {
                upstream[task(gate)].push(task(job));
            }
        }
        Self { plan, upstream }
    }

    /// Does at once all that Airflow does without running a job. Doing it later would allow no more.
    fn settle(&self, states: &mut [State]) {
        let size = self.plan.len();
        let due = |states: &[State], task: usize| {
            let mut before = self.upstream[task].iter().map(|&it| states[it]);
            if (size..2 * size).contains(&task) {
                return before
                    .all(|it| !matches!(it, State::None | State::Running))
                    .then_some(State::Success);
            }
            if before.clone().any(|it| matches!(it, State::Failed | State::UpstreamFailed)) {
                return Some(State::UpstreamFailed);
            }
            (task == 2 * size && before.all(|it| it == State::Success)).then_some(State::Success)
        };
        while let Some((task, state)) = (0..states.len())
            .filter(|&task| states[task] == State::None)
            .find_map(|task| Some((task, due(states, task)?)))
        {
            states[task] = state;
        }
    }

    /// Everything that can happen next: a job starts, succeeds or fails.
    fn moves(&self, states: &[State]) -> Vec<(usize, State)> {
        let is_ready =
            |job: usize| self.upstream[job].iter().all(|&it| states[it] == State::Success);
        let of = |job: usize| match states[job] {
            State::None if is_ready(job) => vec![(job, State::Running)],
            State::Running => vec![(job, State::Success), (job, State::Failed)],
            _ => Vec::new(),
        };
        (0..self.plan.len()).flat_map(of).collect()
    }

    fn fault(&self, states: &[State]) -> Option<&'static str> {
        let (plan, jobs) = (&self.plan, 0..self.plan.len());
        let running = jobs.clone().filter(|&job| states[job] == State::Running);
        let used =
            |resource| running.clone().map(|job| plan.demand(job.into(), resource)).sum::<u32>();
        let is_blocked = |job: usize| {
            plan.before(job.into()).iter().any(|it| states[it.index()] != State::Success)
        };
        if plan.capacities().iter_enumerated().any(|(resource, &all)| used(resource) > all) {
            return Some("a capacity is exceeded");
        } else if running.clone().any(is_blocked) {
            return Some("a job runs before what it depends on");
        } else if !self.moves(states).is_empty() {
            return None;
        } else if jobs
            .clone()
            .any(|it| !is_blocked(it) && !matches!(states[it], State::Success | State::Failed))
        {
            return Some("a job is blocked by one that it does not depend on");
        }
        let is_leaf = |task: &usize| !self.upstream.iter().any(|it| it.contains(task));
        let mut leaves = (0..states.len()).filter(is_leaf);
        let looks_good = leaves.all(|task| states[task] == State::Success);
        (looks_good != jobs.clone().all(|job| states[job] == State::Success))
            .then_some("the run's state is wrong")
    }

    /// The first fault in the states that `choose` leads to.
    fn explore(
        &self,
        mut choose: impl FnMut(Vec<(usize, State)>) -> Vec<(usize, State)>,
    ) -> Option<&'static str> {
        let (mut open, mut seen) = (vec![vec![State::None; self.upstream.len()]], HashSet::new());
        while let Some(mut states) = open.pop() {
            self.settle(&mut states);
            if let Some(fault) = self.fault(&states) {
                return Some(fault);
            }
            if seen.insert(states.clone()) {
                open.extend(choose(self.moves(&states)).into_iter().map(|(job, state)| {
                    let mut next = states.clone();
                    next[job] = state;
                    next
                }));
            }
        }
        None
    }
}

#[test]
fn every_order_and_every_set_of_failures_stays_within_the_capacities() {
    let (site, mut caught) = (Site::of([]), [0; 2]);
    // If j0 fails, j2 is skipped while j1 has the token that j2 was to pass on to j4.
    let job = |id: &str, seconds| Job {
        task: command(id, "true").task,
        ..Job::taking(id, Seconds(seconds))
    };
    let relay = [
        job("j0", 2.0),
        job("j1", 2.0).needs("a", 1),
        job("j2", 2.0).needs("a", 1).after("j0"),
        job("j3", 4.0),
        job("j4", 2.0).needs("a", 1).after("j3"),
    ];
    let random = (0..60).map(|seed| random_pipeline(seed, 6));
    for pipeline in random.chain([pipeline(&[("a", 1)], relay)]) {
        export(&site, "dag.py", &pipeline);
        let text = site.read("dag.py");
        let fault = |text: &str| Dag::read(text, pipeline.plan().unwrap()).explore(|all| all);
        assert_eq!(fault(&text), None, "{text}");
        // The search must notice if the added edges, or those between gates, are left out.
        for (caught, edge) in caught.iter_mut().zip([">> job", ">> over"]) {
            let kept = text.lines().filter(|it| !(it.starts_with("    over") && it.contains(edge)));
            *caught += usize::from(
                fault(&kept.collect::<Vec<_>>().join("\n")) == Some("a capacity is exceeded"),
            );
        }
    }
    assert!(caught[0] > 40 && caught[1] > 0, "{caught:?}");
}

#[test]
fn random_runs_of_larger_pipelines_do_too() {
    let site = Site::of([]);
    for seed in 0..3 {
        let pipeline = random_pipeline(seed, 40);
        export(&site, "dag.py", &pipeline);
        let dag = Dag::read(&site.read("dag.py"), pipeline.plan().unwrap());
        for run in 0..30 {
            let mut draws = Key::new(seed).draws(run);
            let one = |mut moves: Vec<(usize, State)>| {
                // Starts come first, to fill the resources, and failures are rare.
                let has_start = moves.iter().any(|it| it.1 == State::Running);
                let wanted = [State::Success, State::Failed][usize::from(draws.random_bool(0.1))];
                moves.retain(|it| it.1 == if has_start { State::Running } else { wanted });
                moves.get(draws.random_range(0..moves.len().max(1))).into_iter().copied().collect()
            };
            assert_eq!(dag.explore(one), None, "seed {seed}, run {run}");
        }
    }
}

#[test]
fn the_export_says_what_its_edges_cost() {
    let job = |id| {
        Job { duration: Some(Distribution::Fixed(Seconds(10.0))), ..command(id, "true") }
            .needs("a", 1)
    };
    let notes =
        export(&Site::of([]), "dag.py", &pipeline(&[("a", 2)], ["w", "x", "y", "z"].map(job)));
    assert!(
        notes[0].contains("2 added edges") && notes[0].contains("takes 20 s, against 10 s"),
        "{notes:?}"
    );
}

fn airflow(site: &Site, database: &Database, arguments: &[&str]) -> Output {
    let program = std::env::var("SLACKLINE_AIRFLOW").expect("run eval \"$(.ci/airflow)\" first");
    let mut airflow = Command::new(program);
    airflow.args(arguments).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    airflow.env("HOME", site.folder.path()).env("AIRFLOW_HOME", site.path("home"));
    airflow.env("AIRFLOW__CORE__DAGS_FOLDER", site.path("dags")).env("LANG", "C.UTF-8");
    airflow
        .env("AIRFLOW__CORE__LOAD_EXAMPLES", "False")
        .env("AIRFLOW_CONN_SLACKLINE", database.url());
    airflow.output().unwrap()
}

#[test]
#[ignore = "needs Airflow and PostgreSQL"]
fn airflow_runs_the_text_as_written_and_lets_a_failure_block_only_its_dependents() {
    let (database, site) = (Database::new(), Site::of([]));
    let text = "{{ 1 + 1 }} {% x %} {# 100% %s \\n \"\"\" 고객 😀";
    let jobs = [
        Job {
            name: format!("\"); exit() # {text}"),
            ..command("say", &format!("x=abc\nprintf %s ${{#x}} '{text}' >said.sh"))
        },
        Job {
            name: "고객".into(),
            ..sql(
                "keep",
                &format!("CREATE TABLE k AS SELECT '{text}' a, '{{{{1}}}}'::int[] b; VACUUM k"),
            )
        },
        Job { name: "거래처".into(), ..sql("half", "CREATE TABLE half (); SELECT 1 / 0") },
        sql("call", "CREATE TABLE c (n int); CALL commits(); INSERT INTO c VALUES (2)"),
        command("script", "./load.sh"),
        command("broken", "exit 99"),
        command("blocked", "touch blocked").after("broken"),
        command("free", "touch free"),
    ];
    let timed = jobs.map(|job| Job { timeout: Some(Seconds(60.0)), ..job.needs("memory", 64) });
    std::fs::create_dir(site.path("dags")).unwrap();
    // The folder may be read-only, so nothing may be put there to run the script.
    site.write("dags/load.sh", "#!/bin/sh\nls tmp* >/dev/null 2>&1 || touch loaded\n");
    Command::new("chmod").arg("+x").arg(site.path("dags/load.sh")).status().unwrap();
    database.ask(
        "CREATE PROCEDURE commits() LANGUAGE plpgsql AS 'BEGIN INSERT INTO c VALUES (1); COMMIT; END'",
    );
    export(&site, "dags/load.py", &pipeline(&[("memory", 64)], timed));
    export(&site, "dags/party.py", &party());
    let run = |arguments: &[&str], succeeds: bool| {
        let Output { status, stdout, stderr } = airflow(&site, &database, arguments);
        assert_eq!(
            status.success(),
            succeeds,
            "{}",
            String::from_utf8_lossy(&[stdout, stderr].concat())
        );
    };
    run(&["db", "migrate"], true);
    run(&["dags", "test", "Party_load"], true);
    assert_parties(&database);
    run(&["dags", "test", "load"], false);
    assert_eq!(site.read("dags/said.sh"), format!("3{text}"));
    assert_eq!(database.ask("SELECT *, to_regclass('half') FROM k"), format!("{text}|{{{{1}}}}|"));
    assert_eq!(database.ask("TABLE c ORDER BY n"), "1\n2");
    assert!(site.path("dags/loaded").exists());
    assert!(site.path("dags/free").exists() && !site.path("dags/blocked").exists());
}

//! Runs whose jobs are commands. The jobs themselves write down what happened.

use rand::RngExt;
use slackline_base::{
    random::{Distribution, Key},
    units::Seconds,
};
use slackline_pipeline::Job;

use crate::support::site::{
    Ended, Site, With, command, interrupt, is_alive, pipeline, sql, wait_for,
};

#[test]
fn random_pipelines_keep_their_order_and_their_capacities() {
    for seed in 0..3 {
        let mut draws = Key::new(seed).draws(0);
        let mut jobs: Vec<Job> = Vec::new();
        for number in 0..24 {
            let pause = draws.random_range(0..5);
            let text = format!("echo +{number} >>log; sleep 0.0{pause}; echo -{number} >>log");
            let job = command(&number.to_string(), &text).needs("a", draws.random_range(0..4));
            let earlier = draws.random_range(0..2 * number + 1);
            let job = job.needs("b", draws.random_range(1..60));
            jobs.push(if earlier < number { job.after(&earlier.to_string()) } else { job });
        }
        let site = Site::new(pipeline(&[("a", 5), ("b", 100)], jobs.clone()));
        site.run(&[]).is(&["done"; 24].join(" "));
        let (mut running, mut ended, mut most) = (Vec::<&Job>::new(), Vec::new(), 0);
        for line in site.read("log").lines() {
            let job = &jobs[line[1..].parse::<usize>().unwrap()];
            if line.starts_with('+') {
                assert!(job.after.iter().all(|id| ended.contains(id)), "{line} is early");
                running.push(job);
            } else {
                running.retain(|other| other.id != job.id);
                ended.push(job.id.clone());
            }
            let used = |name: &str| running.iter().map(|it| it.needs[&name.into()]).sum::<u32>();
            assert!(used("a") <= 5 && used("b") <= 100, "over capacity at {line}");
            most = most.max(running.len());
        }
        assert!(ended.len() == 24 && most > 1);
    }
}

#[test]
fn a_failure_skips_what_depends_on_it_and_resuming_repeats_nothing() {
    let site = Site::of([
        command("a", "echo a >>log"),
        command("b", "echo b >>log; echo it broke >&2; test -e mended").after("a"),
        command("c", "echo c >>log").after("b"),
        command("d", "sleep 0.2; echo d >>log").after("a"),
    ]);
    let ended = site.run(&[]);
    ended.is("done failed skipped done");
    assert_eq!((ended.cause("b"), ended.cause("c")), ("Exit code 1", "It depends on \"b\""));
    let again = Ended::of(site.start_program(&["run", "p.ron", "--resume"]));
    assert!(
        again.output.contains("    it broke") && again.output.contains("done before"),
        "{again:?}"
    );
    site.write("mended", "");
    site.run(&["--resume"]).is("done done done done");
    site.run(&["--resume"]).is("done done done done");
    let mut log: Vec<char> = site.read("log").replace('\n', "").chars().collect();
    log.sort_unstable();
    assert_eq!(String::from_iter(log), "abbbcd");
}

#[test]
fn a_job_is_retried_after_its_delay_and_leaves_its_tokens_meanwhile() {
    let third_time = command("flaky", "echo >>tries; test $(wc -l <tries) = 3").needs("a", 1);
    let jobs = [
        Job { retries: 5, retry_delay: Seconds(0.2), ..third_time },
        Job {
            retries: 1,
            retry_delay: Seconds(0.2),
            ..command("hopeless", "exit 7").needs("a", 1)
        },
    ];
    let ended = Site::new(pipeline(&[("a", 1)], jobs)).run(&[]);
    ended.is("done failed");
    let [flaky, hopeless] = ["flaky", "hopeless"].map(|name| ended.job(name));
    assert_eq!((&flaky["attempts"], &hopeless["attempts"]), (&3.into(), &2.into()));
    assert!(flaky["start_s"].as_f64() >= Some(0.4) && ended.cause("hopeless") == "Exit code 7");
}

/// Has a child, one that leaves its process group, and one that ignores the polite signal.
const BROOD: &str = "sleep 60 & echo $! >child; setsid sleep 60 & echo $! >stray
    (trap '' TERM; exec sleep 60) & echo $! >stubborn; wait";

#[test]
fn a_time_out_ends_a_command_with_all_its_children() {
    let site = Site::of([Job { timeout: Some(Seconds(1.0)), ..command("slow", BROOD) }]);
    assert_eq!(site.run(&[]).is("failed").cause("slow"), "Timed out after 1 s");
    wait_for("the children to end", || {
        !["child", "stray", "stubborn"].iter().any(|it| is_alive(site.pid(it)))
    });
}

#[test]
fn an_interrupt_stops_the_run_which_no_other_could_overlap() {
    let site = Site::of([
        Job { retries: 3, ..command("slow", BROOD) },
        command("next", "true").after("slow"),
    ]);
    let first = site.start(&[]);
    let children = ["child", "stray", "stubborn"].map(|name| site.pid(name));
    site.run(&[]).is_refused("Another run");
    site.run(&["--resume"]).is_refused("Another run");
    interrupt(&first);
    let ended = Ended::of(first);
    assert!(
        ended.is("failed skipped").json["cancelled"] == true && ended.job("slow")["attempts"] == 1
    );
    wait_for("the children to end", || !children.into_iter().any(is_alive));
}

#[test]
fn a_command_reaches_the_shell_as_it_is_written_whatever_its_job_is_called() {
    let text = "cat; printf '%s|' \"$#\" 'a \"b\"' \\\n  \"$(echo c)\" # a note";
    let site = Site::of([
        command("plain", text),
        command("../$(touch owned)", "echo 1"),
        command("PLAIN", "echo 2"),
        command("적재", "echo 3"),
    ]);
    let ended = site.run(&[]);
    assert!(
        ended.is("done done done done").job("적재")["output"]
            .as_str()
            .unwrap()
            .contains("output/적재.")
    );
    assert_eq!(site.output("plain"), "0|a \"b\"|c|");
    assert_eq!(
        std::fs::read_dir(site.folder.path()).unwrap().count(),
        2,
        "the project and its runs"
    );
}

#[test]
fn a_dry_run_says_what_and_where_and_touches_nothing() {
    let jobs =
        [command("a", "touch ran"), sql("b", "VACUUM").needs("memory", 90).needs("workers", 2)];
    let site = Site::new(pipeline(&[("memory", 100), ("workers", 2)], jobs));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgresql://u:secret@{}/d", listener.local_addr().unwrap());
    let Ended { code, output, .. } =
        Ended::of(site.start_program(&["run", "p.ron", "--dry-run", "--database", &url]));
    for words in
        ["d on 127.0.0.1:", "touch ran", "cannot be one transaction", "work_mem = '30720kB'"]
    {
        assert!(output.contains(words), "{output}");
    }
    assert!(code == Some(0) && !output.contains("secret"));
    listener.set_nonblocking(true).unwrap();
    assert!(
        listener.accept().is_err()
            && !site.path("ran").exists()
            && !site.path("p.ron.runs").exists()
    );
}

#[test]
fn what_cannot_run_is_refused_before_anything_does() {
    Site::of([Job::taking("a", Seconds(1.0))]).run(&[]).is_refused("nothing to run");
    let site = Site::new(pipeline(
        &[("a", 1)],
        [command("x", "touch ran"), command("y", "true").needs("a", 2)],
    ));
    site.run(&[]).is_refused("\"y\"");
    site.run(&["--capacity", "a=2", "--write-back", "out.svg"]).is_refused(".ron");
    site.run(&["--capacity", "a=2", "--resume", "--rerun", "z"]).is_refused("no job \"z\"");
    assert!(!site.path("ran").exists());
}

#[test]
fn measured_times_and_memory_are_written_back() {
    let hog = "python3 -c 'import time; kept = b\"x\" * (200 << 20); time.sleep(0.4)'";
    let jobs = |pause| {
        [command("hog", hog).needs("memory", 1), command("nap", pause), command("bad", "false")]
    };
    let site = Site::new(pipeline(&[("memory", 1000)], jobs("sleep 0.3")));
    site.run(&["--write-back", "once.ron"]).is("done done failed");
    let once = site.open("once.ron");
    assert!((250..320).contains(&once.jobs[0].needs[&"memory".into()]), "{once:?}");
    assert!(matches!(once.jobs[1].duration, Some(Distribution::Fixed(Seconds(0.3..)))));
    assert_eq!(once.jobs[2].duration, jobs("")[2].duration, "a failure measures nothing");

    site.save(pipeline(&[("memory", 100)], jobs("sleep 0.1")));
    site.run(&[]);
    assert!(
        site.run(&["--no-run", "--write-back", "twice.ron"]).output.contains("100 MB, cut from")
    );
    let twice = site.open("twice.ron");
    assert!(
        matches!(&twice.jobs[0].duration, Some(Distribution::Empirical(times)) if times.len() == 2)
    );
    assert!(matches!(twice.jobs[1].duration, Some(Distribution::Fixed(_))), "its command changed");
}

#[test]
fn a_job_table_runs_in_its_own_folder() {
    let site = Site::of([]);
    std::fs::create_dir(site.path("night")).unwrap();
    let table = "job,after,duration,command,cpu\nb,a,1s,echo b >>log,2\na,,1s,echo a >>log,1\n";
    site.write("night/jobs.csv", table);
    Ended::of(site.start_program(&["run", "night/jobs.csv", "--capacity", "cpu=2", "--json"]))
        .is("done done");
    assert_eq!(site.read("night/log"), "a\nb\n");
}

#[test]
fn a_password_that_a_command_prints_is_neither_shown_nor_kept() {
    // The first lies across the edge between two of the stretches that are masked at a time.
    let text = r#"head -c 1048573 /dev/zero; echo "$PGPASSWORD"; echo "to $URL"; false"#;
    let (mut site, url) = (Site::of([command("a", text)]), "postgresql://u:se%40same@h/d");
    site.variables = vec![("PGPASSWORD", "hunter2".into()), ("URL", url.into())];
    let ended = Ended::of(site.start_program(&["run", "p.ron", "--database", url]));
    let masked = format!("to {}", "*".repeat(url.len()));
    assert!(ended.output.contains(&masked) && !ended.output.contains("hunter2"), "{ended:?}");
    assert_eq!(site.output("a")[1_048_573..], format!("*******\n{masked}\nExit code 1\n"));
    let file = site.path("p.ron.runs/load/output/a.log").metadata().unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o077, 0);
}

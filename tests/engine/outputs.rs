//! No command destroys an input, and a replaced file stays what it was to the system.

use std::fs;

use crate::support::{
    open_project, repository, repository_text,
    site::{Ended, Site},
};

const JOBS: &str = "job,duration,after\na,1 s,\nb,2 s,a\n";
const LOG: &str = "case,activity,start,end\n1,A,2024-01-01T10:00:00Z,2024-01-01T10:05:00Z\n";

fn run(site: &Site, line: &str) -> Ended {
    Ended::of(site.start_program(&line.split(' ').collect::<Vec<_>>()))
}

#[track_caller]
fn succeed(site: &Site, line: &str) {
    let ended = run(site, line);
    assert_eq!(ended.code, Some(0), "{line}: {ended:?}");
}

/// A folder with an input of each kind.
fn inputs() -> Site {
    let site = Site::of([]);
    fs::copy(repository("samples/order.ron"), site.path("a.ron")).unwrap();
    site.write("jobs.csv", JOBS);
    site.write("log.csv", LOG);
    site.write("run_results.json", r#"{"metadata": {}, "results": []}"#);
    succeed(&site, "convert a.ron a.bpmn");
    succeed(&site, "convert a.ron a.json");
    site
}

#[track_caller]
fn assert_spared(site: &Site, line: &str, file: &str, words: &str) {
    let before = site.read(file);
    run(site, line).is_refused(words);
    assert_eq!(site.read(file), before, "{line}");
}

#[test]
fn every_output_checks_its_ending() {
    let site = inputs();
    for command in [
        "convert a.ron",
        "simulate a.ron --log",
        "size a.ron -o",
        "sweep a.ron --vary arrivals -o",
        "compare a.ron -o",
        "experiment strategies -o",
        "report a.ron -o",
        "calibrate a.ron log.csv -o",
        "calibrate a.ron log.csv -o new.ron --plot",
        "schedule jobs.csv --gantt",
        "run jobs.csv --write-back",
        "load a.ron -o",
    ] {
        assert_spared(&site, &format!("{command} x.doc"), "x.doc", "ends in .");
    }
    assert_spared(&site, "simulate a.ron --cases 10 --log a.ron", "a.ron", "ends in .csv");
    assert!(!site.path("new.ron").exists());
}

#[test]
fn an_input_is_not_replaced_by_another_kind_of_file() {
    let site = inputs();
    let sweep = "sweep a.ron --vary Billing=3..4 -o";
    site.write("wishes.csv", "name,salary\nA,>10\n");
    fs::copy(site.path("a.ron"), site.path("project.svg")).unwrap();
    for (command, file, words) in [
        ("convert a.ron", "run_results.json", "dbt"),
        ("convert a.ron", "project.svg", "a project"),
        ("convert a.bpmn --params ./a.json", "a.json", "also an input"),
        ("--params a.json convert a.bpmn", "a.json", "also an input"),
        ("simulate a.ron --cases 10 --log", "jobs.csv", "a table of jobs"),
        (sweep, "jobs.csv", "a table of jobs"),
        (sweep, "wishes.csv", "a table that"),
        (sweep, "log.csv", "an event log"),
    ] {
        assert_spared(&site, &format!("{command} {file}"), file, words);
    }
    for line in ["convert a.ron a.json", "convert a.ron a.bpmn", "convert a.ron a.ron"] {
        succeed(&site, line);
    }
    for _ in 0..2 {
        succeed(&site, "simulate a.ron --cases 10 --log simulated.csv");
    }
    site.write("findings.csv", "\u{feff}Arrivals,Mean (s)\n1,2\n");
    succeed(&site, &format!("{sweep} findings.csv"));
}

#[test]
fn a_scenario_does_not_replace_its_model() {
    let site = Site::of([]);
    fs::copy(repository("samples/claims.ron"), site.path("a.ron")).unwrap();
    let arguments = ["convert", "a.ron", "--scenario", "Storm season", "./a.ron"];
    Ended::of(site.start_program(&arguments)).is_refused("leave out --scenario");
}

#[test]
fn a_converted_project_is_whole_with_its_comments() {
    let site = Site::of([]);
    for sample in ["order", "job-site"] {
        let text = repository_text(&format!("samples/{sample}.ron"));
        site.write("a.ron", &format!("// Mine\n{text}"));
        succeed(&site, "convert a.ron b.ron");
        let open = |name| open_project(&site.path(name));
        assert_eq!(open("a.ron"), open("b.ron"));
        let (original, copy) = (site.read("a.ron"), site.read("b.ron"));
        let mut comments = original.lines().map(str::trim).filter(|line| line.starts_with("//"));
        assert!(comments.all(|comment| copy.contains(comment)), "{copy}");
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_modes_are_kept() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let site = inputs();
    let mode = |name| site.path(name).metadata().unwrap().mode() & 0o777;
    fs::create_dir(site.path("links")).unwrap();
    for (link, target) in [
        ("links/out.csv", "../a.ron"),
        ("links/out.ron", "next.ron"),
        ("links/next.ron", "../made.ron"),
        ("circle.ron", "circle.ron"),
    ] {
        symlink(target, site.path(link)).unwrap();
    }
    assert_spared(&site, "simulate a.ron --log links/out.csv", "a.ron", "also an input");
    assert_spared(&site, "simulate a.bpmn --cases 10 --log links/out.csv", "a.ron", "a project");
    run(&site, "convert a.ron circle.ron").is_refused("circle");

    succeed(&site, "convert a.ron links/out.ron");
    assert!(site.path("links/out.ron").is_symlink() && site.path("links/next.ron").is_symlink());
    assert_eq!(mode("made.ron"), mode("jobs.csv"));
    fs::set_permissions(site.path("made.ron"), fs::Permissions::from_mode(0o640)).unwrap();
    succeed(&site, "convert a.ron links/out.ron");
    assert_eq!(mode("made.ron"), 0o640);
}

use rand::RngExt;
use slackline_base::{
    calendar::{HOUR, WEEK},
    progress::Progress,
    random::Key,
};
use slackline_project::{Model, Project, what_if::Parameter};
use slackline_simulation::simulator::Trace;

use super::{ask_about, fault_text};
use crate::support::{assert_agrees, network, project_text, read_project, runs, simulate};

/// The office, which is open 40 hours a week, with other arrivals.
fn office(format: u32, every: &str) -> String {
    let text = fault_text("office-arrivals").replace(r#"Exponential(mean:"4 h")"#, every);
    text.replace("format:1", &format!("format:{format}"))
}

fn cases_a_week(project: &Project) -> f64 {
    network(project).sources[0].cases_a_week()
}

#[test]
fn gaps_count_open_time_so_nothing_piles_up_at_opening() {
    let project = read_project(&fault_text("office-arrivals"));
    assert!((cases_a_week(&project) - 10.0).abs() < 1e-9);
    assert_agrees(
        simulate(&project, &runs(16, 2000)).unwrap().pools[0].utilization.unwrap(),
        0.625,
    );
}

#[test]
fn a_day_is_one_open_day_and_stays_so_when_saved() {
    for (every, a_week) in [
        (r#"Exponential(mean: "1 d")"#, 5.0),
        (r#"Exponential(mean: "1/60 d")"#, 300.0),
        (r#"Exponential(mean: "24 h")"#, 40.0 / 24.0),
        (r#"Uniform(min: "4 h", max: "2 d")"#, 4.0),
        (r#"Fixed("1 d")"#, 5.0),
    ] {
        let project = read_project(&office(2, every));
        assert!((cases_a_week(&project) - a_week).abs() < 1e-9, "{every}");
        assert_eq!(slackline_project::file::read(&project_text(&project)), Ok(project));
    }
}

#[test]
fn a_rate_for_a_day_is_for_an_open_day_in_scenarios_too() {
    let scenario = r#"scenarios: [(name: "Busy", of: (Workflow, "workflow1"), changes: [Arrivals("3/d")])], pools:"#;
    let text = fault_text("office-arrivals").replace("pools:", scenario);
    let (_, answer) = ask_about("simulate", &text, &["--scenario=Busy", "--cases=50"]);
    assert!((answer["arrivals_per_week"].as_f64().unwrap() - 15.0).abs() < 1e-9);
    let project = read_project(&text);
    let parameter = &Parameter::all(&project, Model::Workflow(&project.workflows[0]))[0];
    assert_eq!(
        parameter.describe(parameter.parse("3/d").unwrap()),
        "Arrival rate 0.25/h → 0.375/h"
    );
}

#[test]
fn format_1_keeps_gaps_on_the_clock_where_its_numbers_were_made_for_that() {
    let on_the_clock = |text: &str| read_project(text).workflows[0].arrivals.on_the_clock;
    let by_hand = fault_text("office-arrivals");
    assert!(!on_the_clock(&by_hand));
    assert!(on_the_clock(&by_hand.replace("\"o\"", "\"arrivals\"")));
    assert!(on_the_clock(&by_hand.replace("deadline:", r#"observed: ["1 h"], deadline:"#)));
    assert!(
        on_the_clock(&office(1, r#"Fixed("7 d")"#)) && !on_the_clock(&office(2, r#"Fixed("7 d")"#))
    );
    assert!((cases_a_week(&read_project(&office(1, r#"Fixed("7 d")"#))) - 1.0).abs() < 1e-3);
}

#[test]
fn cases_come_in_each_open_hour_by_its_factor_and_never_outside() {
    let mut draws = Key::new(16).draws(0);
    for _ in 0..5 {
        let factors: Vec<f64> = (0..24).map(|_| f64::from(draws.random_range(0..4))).collect();
        let every = format!(r#"Exponential(mean: "1 min"), by_hour: {factors:?}"#);
        let text = office(2, &every).replace(r#"pool:"Lawyers","#, "");
        let network = network(&read_project(&text));
        let trace = Trace::record(&network, 30_000, 1, &Progress::default()).unwrap();
        let mut counts = [0.0; 24];
        for execution in &trace.executions {
            assert!(execution.ready % WEEK < 5.0 * 24.0 * HOUR);
            counts[(execution.ready / HOUR) as usize % 24] += 1.0;
        }
        let total: f64 = factors[9..17].iter().sum();
        assert!((network.sources[0].cases_a_week() - 5.0 * 60.0 * total).abs() < 1e-6);
        for (hour, count) in counts.into_iter().enumerate() {
            let expected =
                if (9..17).contains(&hour) { 30_000.0 * factors[hour] / total } else { 0.0 };
            assert!((count - expected).abs() <= 0.12 * expected, "{hour}: {count} for {expected}");
        }
    }
}

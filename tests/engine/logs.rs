use slackline::samples::Sample;
use slackline_base::random::Family;
use slackline_mining::{
    calibration::calibrate,
    logs::{self, LogLayout},
};

use crate::support::*;

#[test]
fn calibrating_to_a_simulated_log_finds_the_model_again() {
    let (folder, truth) = (tempfile::tempdir().unwrap(), case("order13-shared"));
    let blank = open_project(&repository("benches/cases/order13-shared.bpmn"));
    for name in ["log.csv", "log.xes"] {
        write_simulated_log(&folder.path().join(name), &truth, 8000, 1);
        let log = logs::read(&folder.path().join(name), &LogLayout::default()).unwrap();
        let found = calibrate(&blank, &blank.workflows[0], &log).unwrap();
        assert_eq!(found.notes, [""; 0]);
        assert_eq!(found.project.lower(&found.project.workflows[0]).problems, []);
        let (real, fitted) = (network(&truth), network(&found.project));
        for (a, b) in real.tasks.iter().zip(&fitted.tasks) {
            assert!((fitted.rate(b.step) / real.rate(a.step) - 1.0).abs() < 0.06, "{}", a.name);
            assert!(
                (b.time.moments().mean / a.time.moments().mean - 1.0).abs() < 0.06
                    && b.time.family() == Family::Exponential,
                "{}",
                b.time
            );
            let [a, b] = [&real.pools[a.pool.unwrap()], &fitted.pools[b.pool.unwrap()]];
            assert_eq!((a.label(), a.servers), (b.label(), b.servers));
        }
    }
}

#[test]
fn calibration_finds_shifts_and_takes_pauses_out_of_times() {
    let (folder, truth) = (tempfile::tempdir().unwrap(), Sample::CLAIMS.project().unwrap());
    write_simulated_log(&folder.path().join("log.csv"), &truth, 5000, 1);
    let mut blank = truth.clone();
    blank.pools.update(|_| true, |pool| pool.calendar = None);
    let found = calibrate(
        &blank,
        &blank.workflows[0],
        &logs::read(&folder.path().join("log.csv"), &LogLayout::default()).unwrap(),
    )
    .unwrap();
    for (name, hours) in
        [("Assessors", "Mon-Fri 09:00-17:00"), ("Late clerks", "Mon-Sat 14:00-22:00")]
    {
        let pool = found.project.pools.iter().find(|pool| pool.name == name).unwrap();
        assert_eq!(
            found.project.calendars.get(pool.calendar.as_ref().unwrap()).unwrap().hours,
            [hours.parse().unwrap()]
        );
    }
    let assess = &found.activities[1];
    assert!((assess.time.moments().mean / 2700.0 - 1.0).abs() < 0.04, "{assess:?}");
}

#[test]
#[ignore = "needs Python with pm4py and openpyxl"]
fn pm4py_reads_a_simulated_log_and_a_workbook_of_it_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    ["log.csv", "log.xes"].into_iter().for_each(|name| {
        write_simulated_log(&folder.path().join(name), &Sample::CLAIMS.project().unwrap(), 200, 1)
    });
    let counts = crate::support::peer::python("pm4py_peer.py", [folder.path()]);
    let [text, workbook] = ["log.csv", "log.xlsx"]
        .map(|name| logs::read(&folder.path().join(name), &LogLayout::default()).unwrap());
    assert_eq!(
        counts,
        serde_json::json!({ "cases": 200, "xes_events": 2 * text.instances.len(), "csv_events": text.instances.len() })
    );
    assert_eq!(workbook.instances.len(), text.instances.len());
    assert!(workbook.case_times().iter().zip(text.case_times()).all(|(a, b)| (a - b).abs() < 0.01));
}

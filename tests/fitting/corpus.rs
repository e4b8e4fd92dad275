//! Public logs with their models, in the folder that `SLACKLINE_CORPUS` names.

use slackline::formats;
use slackline_base::units::Seconds;
use slackline_mining::{calibration::calibrate, logs};

use super::*;
use crate::support::*;

#[test]
#[ignore = "needs the corpus"]
fn each_log_bears_out_the_verdict_of_its_fit_or_that_is_in_doubt() {
    for (model, log) in [
        ("AcademicCredentials", "event-logs/AcademicCredentials.csv"),
        ("AcademicCredentials", "forecast/acr-train.csv.gz"),
        ("AcademicCredentials", "forecast/acr-fixed-train.csv.gz"),
        ("BPIC_2012_W", "forecast/bpic2012w-train.csv.gz"),
        ("BPIC_2012_W", "forecast/bpic2012w-fixed-train.csv.gz"),
        ("Insurance_Claims", "event-logs/Insurance_Claims.csv"),
        ("Loan_Application", "forecast/loan-train.csv.gz"),
        ("Procure_to_Pay_5_timers", "forecast/p2p-train.csv.gz"),
        ("Procure_to_Pay_5_timers", "event-logs/PurchasingExample.csv"),
    ] {
        let [drawing, parameters] =
            ["bpmn", "json"].map(|it| corpus(&format!("bpmn/prosimos/{model}.{it}")));
        let (name, log) = (log, logs::read(&corpus(log), &Default::default()).unwrap());
        for parameters in [None, Some(&*parameters)] {
            let project = formats::open(&drawing, parameters).unwrap().project;
            let mut project = calibrate(&project, &project.workflows[0], &log).unwrap().project;
            let starts =
                || log.instances.chunk_by(|a, b| a.case == b.case).map(|case| case[0].times[0]);
            let weeks =
                (starts().fold(f64::MIN, f64::max) - starts().fold(f64::MAX, f64::min)) / WEEK;
            if weeks > 4.0 {
                assert_near(cases_a_week(&project), starts().count() as f64 / weeks, 0.1);
            }

            let doubts = project.lower(&project.workflows[0]).doubts;
            if !doubts.is_empty() {
                continue;
            }
            let times = log.case_times();
            for share in [0.5, 0.8, 0.9, 0.95] {
                let deadline = times[(share * times.len() as f64) as usize];
                project.workflows.update(|_| true, |it| it.deadline = Some(Seconds(deadline)));
                let on_time = simulate(&project, &runs(4, 5000)).unwrap().on_time.unwrap().value;
                assert!((on_time - share).abs() < 0.1, "{name}: {on_time} for {share}");
            }
        }
    }
}

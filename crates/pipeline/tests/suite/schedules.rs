use std::time::Duration;

use slackline_base::{progress::Progress, units::Seconds};
use slackline_pipeline::{ChainLink, JobSpan, ScheduleEffort, first_come_first_served, schedule};

use crate::oracle::{best, job, optimum, pipeline, random, resource, validate, validate_order};

#[test]
fn small_pipelines_get_the_optimum_of_brute_force_and_a_proof() {
    for seed in 0..80 {
        let pipeline = random(seed, 6 + seed as usize % 2, 1 + seed as usize % 3);
        let (found, truth) = (best(&pipeline, 40_000), optimum(&pipeline));
        assert!((found.finish().0 - truth).abs() < 1e-6, "seed {seed}: {found:?}, not {truth}");
        assert!(found.is_optimal(), "seed {seed}");
        // With no effort there is only the bound, which no proof has touched.
        assert!(best(&pipeline, 0).lower_bound.0 <= truth + 1e-6, "seed {seed}");
    }
}

#[test]
fn every_schedule_on_the_way_is_valid_and_shorter_than_the_last() {
    for (seed, jobs, resources) in [(1, 70, 2), (2, 150, 4), (3, 50, 20), (4, 40, 64), (5, 30, 0)] {
        let pipeline = random(seed, jobs, resources);
        let (plan, mut last) = (pipeline.plan().unwrap(), f64::INFINITY);
        let found =
            schedule(&plan, &ScheduleEffort::placing(30_000), &Progress::default(), |better| {
                validate(&pipeline, &better.timetable.spans);
                assert!(std::mem::replace(&mut last, better.finish().0) > better.finish().0);
            });
        let unplanned = first_come_first_served(&plan);
        validate(&pipeline, &unplanned.spans);
        assert_eq!(found.finish().0, last);
        assert!(last <= unplanned.finish().0 + 1e-6, "seed {seed}");
        assert!(plan.critical_path().0 <= found.lower_bound.0 + 1e-6, "seed {seed}");
    }
}

#[test]
fn thousands_of_jobs_get_a_valid_schedule() {
    best(&random(7, 2500, 2), 10_000);
}

#[test]
fn a_counted_effort_gives_one_schedule_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| best(&random(11, 80, 3), 60_000))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_cancelled_search_still_gives_a_schedule() {
    let (pipeline, progress) = (random(3, 100, 4), Progress::default());
    let forever = ScheduleEffort::lasting(Duration::from_secs(100_000));
    let found = schedule(&pipeline.plan().unwrap(), &forever, &progress, |_| progress.cancel());
    validate(&pipeline, &found.timetable.spans);
}

#[test]
fn extreme_times_and_tokens_stay_valid() {
    let huge = pipeline(&[2_000_000_000], "a 1e11 1999999999, b 1e11 2, c 1e-9 1 a, d 0 7");
    let found =
        schedule(&huge.plan().unwrap(), &ScheduleEffort::default(), &Progress::default(), drop);
    validate_order(&huge, &found.timetable.spans);
    assert!((found.finish().0 / 2e11 - 1.0).abs() < 1e-12);
    assert_eq!(best(&pipeline(&[1], "a 0 1, b 0 1 a"), 100).finish(), Seconds(0.0));
}

#[test]
fn the_chain_names_the_wait_for_a_resource_and_slack_is_what_is_left() {
    let pipeline = pipeline(&[4], "a 3 3, b 2 3, c 4 0 a, d 5 0 b, e 1 1");
    let (plan, found) = (pipeline.plan().unwrap(), best(&pipeline, 10_000));
    let waits = Some((resource(0), Seconds(2.0)));
    let chain = [(job(1), None), (job(0), waits), (job(2), None)]
        .map(|(job, wait)| ChainLink { job, wait });
    assert_eq!(found.timetable.chain(&plan), chain);
    assert_eq!(found.timetable.slack(&plan).raw[..4], [0.0, 0.0, 0.0, 2.0].map(Seconds));
    assert_eq!(found.timetable.usage(&plan, resource(0)), [(0.0, 4), (1.0, 3), (5.0, 0)]);
}

#[test]
fn every_job_can_use_up_its_slack_at_once() {
    for seed in (0..40).step_by(2) {
        let pipeline = random(seed, 25, 3);
        let (plan, found) = (pipeline.plan().unwrap(), best(&pipeline, 2000));
        let (timetable, slack) = (&found.timetable, found.timetable.slack(&plan));
        let late = |(span, slack): (&JobSpan, &Seconds)| JobSpan {
            start: span.start + slack.0,
            end: span.end + slack.0,
        };
        let latest: Vec<JobSpan> = timetable.spans.iter().zip(&slack).map(late).collect();
        validate(&pipeline, &latest);
        assert!(latest.iter().all(|span| span.end <= found.finish().0));
        let chain = timetable.chain(&plan);
        assert_eq!(
            chain.iter().map(|link| plan.durations()[link.job]).sum::<f64>(),
            found.finish().0
        );
        assert!(chain.iter().all(|link| slack[link.job].0 == 0.0));
    }
}

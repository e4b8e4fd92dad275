use rand::RngExt;
use slackline_base::{random::Key, units::Seconds};
use slackline_pipeline::{Admission, JobState, Lack, Playback};

use crate::oracle::{best, job, pipeline, random, resource, validate_order};

#[test]
fn a_job_takes_all_its_tokens_or_none_and_says_what_it_lacks() {
    let plan = pipeline(&[4, 10], "a 1 1|8, b 1 3|5, c 1 4|0 a").plan().unwrap();
    let mut run = Admission::new(&plan, &[]);
    assert_eq!(run.admit(0.0), [0]);
    assert_eq!(run.free().raw, [3, 2]);
    assert_eq!(
        Vec::from_iter(run.lacks(job(1))),
        [Lack::Tokens { resource: resource(1), short: 3 }]
    );
    assert_eq!(
        Vec::from_iter(run.lacks(job(2))),
        [Lack::Job(job(0)), Lack::Tokens { resource: resource(0), short: 1 }]
    );
    assert!(!run.start(job(1), 0.0));
}

#[test]
fn a_job_passes_only_if_it_does_not_delay_the_one_that_waits() {
    let plan = pipeline(&[4], "first 10 2, large 5 4, long 11 1, short 10 1").plan().unwrap();
    assert_eq!(Admission::new(&plan, &[]).admit(0.0), [0, 3]);
}

#[test]
fn a_large_job_does_not_starve_even_if_the_small_ones_overrun() {
    let small: String = (0..300).map(|it| format!(", s{it} 1 1")).collect();
    let plan = pipeline(&[3], &format!("first 2 1, large 1 3{small}")).plan().unwrap();
    let real = (0..302).map(|job| 7.0 + f64::from(job % 5)).collect();
    let run = Playback::new(&plan, &[], real).complete();
    assert!(run.spans[1].start <= 11.0, "{:?}", run.spans[1]);
}

#[test]
fn tokens_are_not_held_back_for_long_behind_a_late_job() {
    let plan = pipeline(&[2], "late 1 1, next 1 2 late, other 5 1").plan().unwrap();
    let run = Playback::new(&plan, &[0, 1, 2].map(job), vec![100.0, 1.0, 5.0].into()).complete();
    assert_eq!((run.spans[2].start, run.finish()), (1.25, Seconds(101.0)));
}

#[test]
fn with_exact_durations_a_run_ends_when_its_schedule_does() {
    for seed in 0..24 {
        let mut pipeline = random(seed, [12, 40, 200][seed as usize % 3], 3);
        // A job that takes no time needs tokens in a run, and none in a schedule.
        pipeline.jobs.update(|job| job.time().stated_mean().0 == 0.0, |job| job.needs.clear());
        let (plan, found) = (pipeline.plan().unwrap(), best(&pipeline, 4000));
        let run = Playback::new(&plan, &found.timetable.order(&plan), plan.durations().clone());
        let finish = run.complete().finish().0;
        assert!(finish <= found.finish().0 + 1e-6, "seed {seed}: {finish}, {}", found.finish().0);
    }
}

#[test]
fn any_order_and_any_durations_keep_every_capacity_and_finish() {
    for seed in 0..30 {
        let (pipeline, mut draws) = (random(seed, 100, 3), Key::new(seed).draws(1));
        let order: Vec<_> = (0..100).rev().map(job).filter(|_| draws.random_bool(0.8)).collect();
        let real = (0..100).map(|_| draws.random_range(0.1..30.0)).collect();
        let run = Playback::new(&pipeline.plan().unwrap(), &order, real).complete();
        validate_order(&pipeline, &run.spans);
        assert!(run.spans.iter().all(|span| span.end > span.start), "seed {seed}");
    }
}

#[test]
fn a_failure_skips_its_dependants_and_a_retry_keeps_its_place() {
    let plan = pipeline(&[1], "a 1 1, b 1 1 a, c 1 1 b, d 2 1, e 4 1").plan().unwrap();
    let mut run = Admission::new(&plan, &[0, 1, 2, 3, 4].map(job));
    run.finish(job(4));
    assert_eq!(run.admit(0.0), [0]);
    run.retry(job(0));
    assert_eq!(run.admit(1.0), [0]);
    assert_eq!(run.forecast(1.5).complete().finish(), Seconds(6.0));
    assert_eq!(run.fail(job(0)), [1, 2]);
    assert_eq!(run.admit(2.0), [3]);
    run.finish(job(3));
    assert!(run.is_over());
    assert_eq!(
        run.states().raw,
        [JobState::Failed, JobState::Skipped, JobState::Skipped, JobState::Done, JobState::Done]
    );
}

use slackline_base::{progress::Progress, random::Distribution, units::Seconds};
use slackline_pipeline::{Pipeline, Risk, SpeedUp, WhatIfStudy};

use crate::oracle::{best, job, optimum, pipeline, random, resource};

fn study(pipeline: &Pipeline, window: f64) -> WhatIfStudy {
    let (plan, base) = (pipeline.plan().unwrap(), best(pipeline, 40_000));
    WhatIfStudy::study(&plan, &base, Some(Seconds(window)), &Progress::default()).unwrap()
}

#[test]
fn the_least_capacity_and_the_curve_agree_with_brute_force() {
    for seed in (0..24).step_by(2) {
        let pipeline = random(seed, 6, 1);
        let with = |capacity| {
            let mut changed = pipeline.clone();
            changed.resources.update(|_| true, |it| it.capacity = capacity);
            optimum(&changed)
        };
        let (plan, window) = (pipeline.plan().unwrap(), with(48).midpoint(optimum(&pipeline)));
        let study = &study(&pipeline, window).resources[0];
        let least = (plan.largest_demand(resource(0))..).find(|&capacity| with(capacity) <= window);
        assert_eq!(
            study.least.map(|it| (it.capacity, it.is_least)),
            least.map(|it| (it, true)),
            "seed {seed}"
        );
        for trial in &study.curve {
            assert_eq!(trial.finish.0, with(trial.capacity), "seed {seed}");
        }
    }
}

#[test]
fn two_resources_may_have_to_grow_together_and_a_long_path_allows_none() {
    let pipeline = pipeline(&[2, 3, 9], "a 5 2|3|1, b 5 2|3|1");
    let tight = study(&pipeline, 6.0);
    assert!(tight.resources.iter().all(|it| it.least.is_none()));
    assert_eq!(tight.together, Some(vec![4, 6, 9].into()));
    assert_eq!(study(&pipeline, 4.0).together, None);
}

#[test]
fn a_faster_job_gains_only_until_another_path_is_the_longest() {
    let gains = study(&pipeline(&[], "a 10, b 4 - a, c 11"), 99.0).speed_ups;
    assert_eq!(
        gains,
        [(job(0), 3.0), (job(1), 2.0)].map(|(job, gain)| SpeedUp { job, gain: Seconds(gain) })
    );
}

#[test]
fn chances_and_criticality_agree_with_theory() {
    let simulate = |capacity| {
        let mut pipeline = pipeline(&[capacity], "a 1 1, b 2 1");
        let spread = |time: Distribution| Distribution::exponential(time.stated_mean());
        pipeline.jobs.update(|_| true, |job| job.duration = Some(spread(job.time())));
        Risk::simulate(
            (&pipeline, &pipeline.plan().unwrap()),
            &[0, 1].map(job),
            8000,
            1,
            &Progress::default(),
        )
        .unwrap()
    };
    let (side_by_side, in_turn) = (simulate(2), simulate(1));
    let [a, b] = [1.0, 2.0].map(|mean: f64| 1.0 - (-3.0 / mean).exp());
    for (estimate, truth) in [
        (side_by_side.chance_within(Seconds(3.0)), a * b),
        (side_by_side.mean(), 1.0 + 2.0 - 2.0 / 3.0),
        (in_turn.chance_within(Seconds(3.0)), 2.0 * b - a),
        (in_turn.quantile(2.0 * b - a), 3.0),
    ] {
        assert!((estimate.value - truth).abs() < 2.0 * estimate.margin(), "{estimate:?}, {truth}");
        assert!(estimate.margin() < 0.03 * truth);
    }
    assert!((side_by_side.criticality[0] - 1.0 / 3.0).abs() < 0.02);
    assert_eq!(in_turn.criticality.raw, [1.0, 1.0]);
}

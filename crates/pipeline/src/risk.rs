//! What random durations do to a schedule, by playing many runs through the admission controller.
//!
//! Invariant: a duration depends on the seed, the job's id and the run's number, so two pipelines
//! that share a job draw the same durations for it, on any number of threads.

use rayon::prelude::*;
use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
    random::{Key, Sampler},
    units::Seconds,
};

use super::{ByJob, Job, JobIndex, Pipeline, PipelinePlan, Playback, fits};

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_964;
/// The most retries of one job that are played.
const MAX_RETRIES: u32 = 100;

/// The outcome of many runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Risk {
    /// Each run's finish in seconds, the earliest first. There are at least two.
    pub finishes: Vec<f64>,
    /// The finishes of those runs in which a job ran out of time on its last try, in no order.
    pub timed_out: Vec<f64>,
    /// For each job, the share of runs in which it is on the chain that sets the finish.
    pub criticality: ByJob<f64>,
}

impl Pipeline {
    /// Whether any duration differs from run to run.
    pub fn is_random(&self) -> bool {
        self.jobs.iter().filter_map(|job| job.duration.as_ref()).any(|time| !time.is_constant())
    }
}

/// How long all the tries of a job take in one run, and whether one ends within the time-out.
fn play_tries(job: &Job, sampler: &Sampler, key: Key, run: u64) -> (f64, bool) {
    let (mut spent, mut key_of_try) = (0.0, key);
    for retry in 0..=job.retries.min(MAX_RETRIES) {
        if retry > 0 {
            spent += job.retry_delay.0;
            key_of_try = key.part(retry.into());
        }
        let time = sampler.sample(key_of_try.draws(run));
        if !job.times_out_after(Seconds(time)) {
            return (spent + time, true);
        }
        spent += job.timeout.unwrap_or_default().0;
    }
    (spent, false)
}

impl Risk {
    /// As many runs of so many jobs as take a fraction of a second.
    pub fn usual_runs(jobs: usize) -> usize {
        (200_000 / jobs.max(1)).clamp(20, 5000)
    }

    /// Plays runs in which jobs queue in `order`. `plan` is that of `pipeline`.
    pub fn simulate(
        (pipeline, plan): (&Pipeline, &PipelinePlan),
        order: &[JobIndex],
        runs: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let key = Key::new(seed);
        let samplers: Vec<(Sampler, Key)> = (pipeline.jobs.iter())
            .map(|job| (Sampler::new(&job.time()), key.named(job.id.as_str())))
            .collect();
        let empty = || Self {
            finishes: Vec::new(),
            timed_out: Vec::new(),
            criticality: vec![0.0; plan.len()].into(),
        };
        let play = |mut risk: Self, run: usize| {
            progress.check()?;
            let (mut durations, mut has_failed) = (ByJob::with_capacity(plan.len()), false);
            for (job, (sampler, key)) in pipeline.jobs.iter().zip(&samplers) {
                let (time, is_done) = play_tries(job, sampler, *key, run as u64);
                durations.push(time);
                has_failed |= !is_done;
            }
            let played = Playback::new(plan, order, durations).complete();
            risk.finishes.push(played.finish().0);
            if has_failed {
                risk.timed_out.push(played.finish().0);
            }
            played.chain(plan).iter().for_each(|link| risk.criticality[link.job] += 1.0);
            Ok(risk)
        };
        let runs = runs.max(2);
        let mut risk =
            (0..runs).into_par_iter().try_fold(empty, play).try_reduce(empty, |mut a, b| {
                a.finishes.extend(b.finishes);
                a.timed_out.extend(b.timed_out);
                a.criticality.iter_mut().zip(b.criticality).for_each(|(sum, more)| *sum += more);
                Ok(a)
            })?;
        risk.finishes.sort_by(f64::total_cmp);
        risk.criticality.iter_mut().for_each(|count| *count /= runs as f64);
        Ok(risk)
    }

    /// The chance of finishing within a time, with Wilson's interval.
    pub fn chance_within(&self, window: Seconds) -> Estimate {
        let runs = self.finishes.len() as f64;
        let ended = self.finishes.partition_point(|&it| fits(Seconds(it), window));
        let failed = self.timed_out.iter().filter(|&&it| fits(Seconds(it), window)).count();
        let value = (ended - failed) as f64 / runs;
        let pull = Z * Z / runs;
        let middle = (value + pull / 2.0) / (1.0 + pull);
        let margin = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt() / (1.0 + pull);
        let low = (middle - margin).clamp(0.0, value);
        let high = (middle + margin).clamp(value, 1.0);
        Estimate { value, low, high }
    }

    /// The mean finish.
    pub fn mean(&self) -> Estimate {
        let runs = self.finishes.len() as f64;
        let value = self.finishes.iter().sum::<f64>() / runs;
        let squares: f64 = self.finishes.iter().map(|it| (it - value).powi(2)).sum();
        let margin = Z * (squares / (runs - 1.0) / runs).sqrt();
        Estimate { value, low: value - margin, high: value + margin }
    }

    /// The time by which this share of runs has finished, with the interval of its rank.
    pub fn quantile(&self, share: f64) -> Estimate {
        let runs = self.finishes.len() as f64;
        let reach = Z * (runs * share * (1.0 - share)).sqrt();
        let [low, value, high] = [-reach, 0.0, reach].map(|shift| {
            self.finishes[((runs * share + shift) as usize).min(self.finishes.len() - 1)]
        });
        Estimate { value, low, high }
    }
}

//! Follows every token through a schedule, from each job that holds it to the next.
//!
//! If a job starts only when those whose tokens it takes over are past, the holders of one token
//! form a chain, so no two of them ever run together and no order exceeds a capacity. A job is past
//! when it has ended or never will run, *and* its own givers are past: a skipped job holds nothing,
//! but the tokens that it would have passed on may still be in use.

use fixedbitset::FixedBitSet;
use slackline_base::{
    index::index_vec,
    random::{Key, Sampler},
    units::Seconds,
};
use slackline_pipeline::{
    ByJob, ByResource, JobIndex, JobTimetable, Pipeline, PipelinePlan, Playback, TokenDemand,
    Tokens,
};

/// How many jobs are played in all, and the most runs, to compare two ways of running a pipeline.
const PLAYS: usize = 40_000;
const MAX_RUNS: usize = 400;

/// A job whose tokens another takes over.
#[derive(Clone, Copy, Debug)]
pub struct Giver {
    pub job: JobIndex,
    /// False if the taker depends on it anyway, by some route.
    pub is_added: bool,
}

pub struct Handovers {
    /// The jobs as the schedule starts them. Givers come before their takers.
    pub order: Vec<JobIndex>,
    /// The jobs whose tokens each job takes over.
    pub givers: ByJob<Vec<Giver>>,
}

/// Tokens of one resource whose last holder is the same job, or none yet.
type Lot = (Option<JobIndex>, Tokens);

impl Handovers {
    pub fn along(plan: &PipelinePlan, timetable: &JobTimetable) -> Self {
        let order = timetable.order(plan);
        let mut lots: ByResource<Vec<Lot>> =
            plan.capacities().iter().map(|&all| vec![(None, all)]).collect();
        let mut ancestors: ByJob<_> = index_vec![FixedBitSet::new(); plan.len()];
        let mut givers: ByJob<_> = index_vec![Vec::<Giver>::new(); plan.len()];
        for &job in &order {
            let mut own = FixedBitSet::with_capacity(plan.len());
            for &other in plan.before(job) {
                own.union_with(&ancestors[other]);
                own.insert(other.index());
            }
            for &TokenDemand { resource, mut tokens } in plan.demands(job) {
                // First the tokens that cost no edge, then those that have been free the longest.
                let is_giver = |other: JobIndex| givers[job].iter().any(|giver| giver.job == other);
                let price = |holder: Option<JobIndex>| match holder {
                    Some(it) if own[it.index()] || is_giver(it) => -2.0,
                    None => -1.0,
                    Some(it) => timetable.spans[it].end,
                };
                let (lots, held) = (&mut lots[resource], (Some(job), tokens));
                lots.sort_by(|a, b| price(b.0).total_cmp(&price(a.0)));
                while let Some((holder, left)) = lots.last_mut().filter(|_| tokens > 0) {
                    let taken = tokens.min(*left);
                    (tokens, *left) = (tokens - taken, *left - taken);
                    let new = holder.filter(|&it| givers[job].iter().all(|giver| giver.job != it));
                    givers[job].extend(new.map(|it| Giver { job: it, is_added: !own[it.index()] }));
                    lots.pop_if(|lot| lot.1 == 0);
                }
                lots.push(held);
            }
            ancestors[job] = own;
        }
        Self { order, givers }
    }

    /// How many edges there are besides the pipeline's own.
    pub fn added(&self) -> usize {
        self.givers.iter().flatten().filter(|giver| giver.is_added).count()
    }

    /// For each job, whether anything needs to know when it is past.
    pub fn gated(&self) -> ByJob<bool> {
        let mut gated: ByJob<_> = index_vec![false; self.givers.len()];
        for &job in self.order.iter().rev() {
            for giver in &self.givers[job] {
                gated[giver.job] |= giver.is_added || gated[job];
            }
        }
        gated
    }

    /// When the last job ends, if each starts as soon as its edges allow.
    pub fn finish(&self, plan: &PipelinePlan, durations: &ByJob<f64>) -> Seconds {
        let mut ends: ByJob<_> = index_vec![0.0; plan.len()];
        for &job in &self.order {
            let givers = self.givers[job].iter().map(|giver| &giver.job);
            let start =
                plan.before(job).iter().chain(givers).map(|&it| ends[it]).fold(0.0, f64::max);
            ends[job] = start + durations[job];
        }
        Seconds(ends.into_iter().fold(0.0, f64::max))
    }

    /// What fixed edges cost against the admission controller, which adapts as jobs end.
    pub fn against_admission(&self, pipeline: &Pipeline, plan: &PipelinePlan) -> String {
        let samplers: Vec<Sampler> =
            pipeline.jobs.iter().map(|job| Sampler::new(&job.time())).collect();
        let varies =
            pipeline.jobs.iter().map(|job| job.time().bounds()).any(|(min, max)| min < max);
        let runs = if varies { (PLAYS / plan.len()).clamp(1, MAX_RUNS) } else { 1 };
        let (mut fixed, mut adapting) = (0.0, 0.0);
        for run in 0..runs as u64 {
            let draw = |(it, job): (&Sampler, u64)| it.sample(Key::new(run).draws(job));
            let durations: ByJob<f64> = samplers.iter().zip(0..).map(draw).collect();
            fixed += self.finish(plan, &durations).0;
            adapting += Playback::new(plan, &self.order, durations).complete().finish().0;
        }
        let [fixed, adapting] = [fixed, adapting].map(|sum| Seconds(sum / runs as f64));
        match varies {
            true => format!(
                "As durations vary it takes {fixed} on average, against {adapting} under Slackline's \
                 admission control. Airflow's own time for each task comes on top."
            ),
            false => format!(
                "Under Slackline's admission control it takes {adapting}. Airflow's own time for \
                 each task comes on top."
            ),
        }
    }
}

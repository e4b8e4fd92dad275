//! Small pipelines, and checks that share no code with the engines: they read the model itself.

use rand::RngExt;

use slackline_base::{progress::Progress, random::Key, units::Seconds};
use slackline_pipeline::{
    Job, JobIndex, JobSpan, Pipeline, Resource, ResourceIndex, Schedule, ScheduleEffort, schedule,
};

/// The job at a position.
pub fn job(position: usize) -> JobIndex {
    JobIndex::new(position)
}

/// The resource at a position.
pub fn resource(position: usize) -> ResourceIndex {
    ResourceIndex::new(position)
}

/// Jobs as `name seconds demands awaited`, between commas. Lists have bars, and `-` is an empty one.
pub fn pipeline(capacities: &[u32], jobs: &str) -> Pipeline {
    let job = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let list = |it: usize| words.get(it).unwrap_or(&"-").split('|').filter(|&it| it != "-");
        Job {
            needs: (0..)
                .zip(list(2))
                .map(|(i, it)| (format!("r{i}").into(), it.parse().unwrap()))
                .collect(),
            after: list(3).map(Into::into).collect(),
            ..Job::taking(words[0], Seconds(words[1].parse().unwrap()))
        }
    };
    let resources = (0..).zip(capacities).map(|(i, &it)| Resource::named(&format!("r{i}"), it));
    Pipeline {
        resources: resources.collect(),
        jobs: jobs.split(',').map(job).collect(),
        ..Pipeline::default()
    }
}

/// Durations are whole for an even seed and real for an odd one. One job in ten takes no time.
pub fn random(seed: u64, jobs: usize, resources: usize) -> Pipeline {
    let mut draws = Key::new(seed).draws(0);
    let capacities: Vec<u32> =
        (0..resources).map(|_| draws.random_range(4..12 + jobs as u32 / 20)).collect();
    let job = |number: usize| {
        let time: f64 = if draws.random_bool(0.1) { 0.0 } else { draws.random_range(1.0..10.0) };
        let time = if seed.is_multiple_of(2) { time.floor() } else { time };
        let demands: Vec<String> =
            capacities.iter().map(|&it| draws.random_range(0..=it.min(8)).to_string()).collect();
        let awaited = (0..draws.random_range(0..3).min(number))
            .map(|_| format!("|j{}", draws.random_range(0..number)));
        let awaited: String = awaited.collect();
        format!("j{number} {time} -|{} -{awaited}", demands.join("|")).replace("-| ", "- ")
    };
    let jobs: Vec<String> = (0..jobs).map(job).collect();
    pipeline(&capacities, &jobs.join(","))
}

/// A schedule that has passed [`validate`].
pub fn best(pipeline: &Pipeline, placements: u64) -> Schedule {
    let found = schedule(
        &pipeline.plan().unwrap(),
        &ScheduleEffort::placing(placements),
        &Progress::default(),
        drop,
    );
    validate(pipeline, &found.timetable.spans);
    assert!(found.lower_bound <= found.finish());
    found
}

fn seconds(job: &Job) -> f64 {
    job.time().moments().mean
}

/// Whether one job may start only when another has ended.
fn waits(job: &Job, other: &Job) -> bool {
    job.id != other.id
        && (job.after.contains(&other.id)
            || job.gates.contains(&other.id)
            || job.reads.iter().any(|table| other.writes.contains(table)))
}

/// Whether the jobs that run at a time are within every capacity.
fn has_room(pipeline: &Pipeline, placed: &[(&Job, JobSpan)], time: f64) -> bool {
    let running: Vec<&Job> =
        placed.iter().filter(|(_, it)| it.start <= time && time < it.end).map(|it| it.0).collect();
    pipeline.resources.iter().all(|resource| {
        let demands = running.iter().filter_map(|job| job.needs.get(&resource.id));
        demands.map(|&it| u64::from(it)).sum::<u64>() <= resource.capacity.into()
    })
}

/// Every job takes its mean time, and the order and the capacities hold.
#[track_caller]
pub fn validate(pipeline: &Pipeline, spans: &impl AsRef<[JobSpan]>) {
    for (job, span) in pipeline.jobs.iter().zip(spans.as_ref()) {
        assert!((span.end - span.start - seconds(job)).abs() < 1e-6, "{} is {span:?}", job.id);
    }
    validate_order(pipeline, spans);
}

/// No job starts before one that it waits for has ended, or above a capacity.
#[track_caller]
pub fn validate_order(pipeline: &Pipeline, spans: &impl AsRef<[JobSpan]>) {
    let spans = spans.as_ref();
    assert_eq!(spans.len(), pipeline.jobs.len());
    let placed: Vec<(&Job, JobSpan)> = pipeline.jobs.iter().zip(spans.iter().copied()).collect();
    for &(job, span) in &placed {
        assert!(
            span.start >= 0.0 && has_room(pipeline, &placed, span.start),
            "no room for {}",
            job.id
        );
        let early = placed.iter().find(|(other, it)| it.end > span.start && waits(job, other));
        assert!(early.is_none(), "{} starts before {:?} ends", job.id, early.map(|it| &it.0.id));
    }
}

/// The shortest finish, by placing the jobs in every order, each as early as it fits.
pub fn optimum(pipeline: &Pipeline) -> f64 {
    fn extend<'a>(pipeline: &'a Pipeline, placed: &mut Vec<(&'a Job, JobSpan)>, best: &mut f64) {
        let finish = placed.iter().map(|it| it.1.end).fold(0.0, f64::max);
        let open: Vec<&Job> =
            pipeline.jobs.iter().filter(|job| placed.iter().all(|it| it.0.id != job.id)).collect();
        if open.is_empty() || finish >= *best {
            *best = best.min(finish);
            return;
        }
        for &job in open.iter().filter(|job| !open.iter().any(|other| waits(job, other))) {
            let ready =
                placed.iter().filter(|it| waits(job, it.0)).map(|it| it.1.end).fold(0.0, f64::max);
            let mut starts: Vec<f64> =
                placed.iter().map(|it| it.1.end.max(ready)).chain([ready]).collect();
            starts.sort_by(f64::total_cmp);
            for start in starts {
                placed.push((job, JobSpan { start, end: start + seconds(job) }));
                let fits = placed.iter().all(|it| has_room(pipeline, placed, it.1.start));
                if fits {
                    extend(pipeline, placed, best);
                }
                placed.pop();
                if fits {
                    break;
                }
            }
        }
    }
    let mut best = f64::INFINITY;
    extend(pipeline, &mut Vec::new(), &mut best);
    best
}

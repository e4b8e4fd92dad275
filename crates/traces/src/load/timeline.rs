//! Load over time, on the same scale as the loads of a deployment.

use std::ops::Range;

use slackline_base::{index::IndexVec, units::Seconds};

use super::{
    Deployment, HostIndex, Nanos, ObjectIndex, Recording, Workload, measure::object_id,
    score::System,
};

/// The most points of a line.
const POINTS: u64 = 120;
/// Points are made wider until they have about this many traces each.
const TRACES_A_POINT: u64 = 25;

/// Loads over time. Each point is scaled as if its rate of work had lasted for the whole period.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// The moment that its times count from.
    origin: Nanos,
    step: Nanos,
    /// The middle of each point, in seconds.
    pub times: Vec<f64>,
    /// The load of each node at each point.
    pub nodes: IndexVec<HostIndex, Vec<f32>>,
    /// What the work of each object adds to the loads of its nodes at each point.
    pub objects: IndexVec<ObjectIndex, Vec<f32>>,
}

impl Timeline {
    /// Follows the objects of a deployment through the recording that it was measured from.
    pub fn of(recording: &Recording, deployment: &Deployment) -> Self {
        let Some(extent) = recording.extent() else { return Self::default() };
        let (step, system) = (recording.step, System::new(deployment));
        let origin = extent.first - extent.first % step;
        let wanted = (recording.census().traces / TRACES_A_POINT).clamp(8, POINTS);
        let width = ((extent.last - origin) / step + 1).div_ceil(wanted).saturating_mul(step);
        let points = ((extent.last - origin) / width + 1) as usize;

        let mut work = vec![vec![0.0; points]; deployment.objects.len()];
        for segment in &recording.segments {
            let owners = segment.spans.owners.iter();
            let objects: Vec<_> =
                owners.map(|it| deployment.objects.position(&object_id(it))).collect();
            for (at, tally) in segment.bins.iter().filter_map(|(at, tally)| Some(((*at)?, tally))) {
                let served = tally.served.iter().map(|(&(owner, _), it)| {
                    let [processing, self_time] =
                        [it.processing, it.self_time].map(|it| it.total as f64 / 1e9);
                    let replies = it.processing.count as f64;
                    (owner, Workload { replies, processing, self_time, ..Workload::default() })
                });
                let requests =
                    |count: u64| Workload { requests: count as f64, ..Workload::default() };
                let sent = tally.requests.iter().map(|(&owner, &count)| (owner, requests(count)));
                for (owner, usage) in served.chain(sent) {
                    if let Some(object) = objects[usize::from(owner)] {
                        work[object][((at - origin) / width) as usize] += system.node_load(usage);
                    }
                }
            }
        }

        let seconds = |time: Nanos| time as f64 / 1e9;
        let (first, last, width) =
            (seconds(extent.first - origin), seconds(extent.last - origin), seconds(width));
        let covered = |point: usize| {
            (point as f64 * width).max(first)..((point + 1) as f64 * width).min(last)
        };
        // A sliver at either end has too few traces to give a rate.
        let kept: Vec<(usize, Range<f64>)> = (0..points)
            .map(|it| (it, covered(it)))
            .filter(|(_, it)| it.end - it.start >= width / 2.0)
            .collect();
        let line = |sums: &Vec<f64>| {
            let scaled = |(point, it): &(usize, Range<f64>)| {
                sums[*point] * deployment.period.0 / (it.end - it.start)
            };
            kept.iter().map(|it| scaled(it) as f32).collect()
        };
        let objects: IndexVec<ObjectIndex, Vec<f32>> = work.iter().map(line).collect();
        let times: Vec<f64> = kept.iter().map(|(_, it)| it.start.midpoint(it.end)).collect();
        let mut nodes: IndexVec<HostIndex, Vec<f32>> =
            vec![vec![0.0; times.len()]; deployment.nodes.len()].into();
        for ((places, line), &usage) in system.tried.iter().zip(&objects).zip(&system.usage) {
            let presence = system.node_load(usage * 0.0) as f32;
            for &node in places {
                let shares = line.iter().map(|work| presence + work / places.len() as f32);
                nodes[node].iter_mut().zip(shares).for_each(|(load, share)| *load += share);
            }
        }
        Self { origin, step, times, nodes, objects }
    }

    /// The range to measure between two of its times, rounded to whole bins and at least one bin long.
    pub fn range(&self, [from, to]: [Seconds; 2]) -> Range<Nanos> {
        let bin = |time: f64| (time * 1e9 / self.step as f64).round() as Nanos;
        let (first, last) = (bin(from.0.min(to.0)), bin(from.0.max(to.0)));
        let moment = |bin: Nanos| self.origin.saturating_add(bin.saturating_mul(self.step));
        moment(first)..moment(last.max(first.saturating_add(1)))
    }

    /// The times at which a range begins and ends.
    pub fn times_of(&self, range: &Range<Nanos>) -> [Seconds; 2] {
        [range.start, range.end].map(|it| Seconds(it.saturating_sub(self.origin) as f64 / 1e9))
    }
}

//! A pipeline's answer as tables and charts.

use slackline_base::units::{Seconds, Share};
use slackline_view::chart::{
    Axis, Block, Cell, Chart, Dash, Exhibit, Ink, Mark, Marker, Scale, Table,
};

use super::{PipelineAnswer, SAFE};
use crate::{CapacityStudy, JobIndex, ResourceIndex};

/// How many jobs a ranking shows.
const RANKED: usize = 8;

fn time(seconds: f64) -> Cell {
    Cell::Number(seconds, Scale::Time)
}

/// Jobs as bars, the first at the top.
fn ranking(title: &str, scale: Scale, bars: Vec<(String, f64)>) -> Chart {
    let names = Axis::of_names(bars.iter().map(|it| it.0.clone()).collect());
    let mut chart = Chart::new(title, Axis::new("", scale).with_zero(), names);
    let mut blocks = Vec::new();
    for (row, (name, value)) in bars.into_iter().enumerate() {
        blocks.push(Block::in_row(row, [0.0, value]));
        chart.tip(blocks[row], format!("{name}: {}", scale.spell(value)));
    }
    chart.add("", Ink::Accent, Mark::Bars(blocks));
    chart
}

impl PipelineAnswer {
    /// Every job, in the [`order`](Self::order) of their starts.
    pub fn job_table(&self) -> Table {
        let timetable = &self.best.timetable;
        let row = |&job: &JobIndex| {
            let span = timetable.spans[job];
            let waited = span.start - timetable.ready(&self.plan, job);
            let name = self.pipeline.jobs[job].label().into();
            [name, time(span.start), time(span.end), time(waited), time(self.best.slack[job].0)]
        };
        let order = self.order();
        let mut table =
            Table::new("Jobs", ["Job", "Start", "End", "Waits", "Slack"], order.iter().map(row));
        if let Some(risk) = &self.risk {
            table.headings.push("Critical in".into());
            for (row, job) in table.rows.iter_mut().zip(order) {
                row.push(Cell::Number(risk.criticality[job], Scale::Share));
            }
        }
        table
    }

    /// The jobs that set the finish, and why each starts no sooner.
    pub fn chain_table(&self) -> Table {
        let rows = self.best.chain.iter().enumerate().map(|(place, link)| {
            let span = self.best.timetable.spans[link.job];
            let reason = match link.wait {
                Some((it, time)) => {
                    format!("Waits {time} for {}", self.pipeline.resources[it].label()).into()
                }
                None if place == 0 => Cell::Empty,
                None => "Depends on the job above".into(),
            };
            let name = self.pipeline.jobs[link.job].label().into();
            [name, time(span.start), time(span.end - span.start), reason]
        });
        let headings = ["Sets the finish", "Start", "Takes", "Why not sooner"];
        Table::new("What sets the finish", headings, rows)
    }

    /// How full each resource is, and how much of it the window needs.
    pub fn resource_table(&self) -> Table {
        let rows = self.pipeline.indexed_resources().map(|(number, it)| {
            [
                it.label().into(),
                it.amount(it.capacity).into(),
                it.amount(self.best.timetable.peak(&self.plan, number)).into(),
                Cell::Number(self.best.timetable.utilization(&self.plan, number), Scale::Share),
                time(self.best.wait_for(number).0),
            ]
        });
        Table::new("Resources", ["Resource", "Capacity", "Peak", "Used", "The chain waits"], rows)
    }

    /// The least capacity of each resource that fits the window, with the others as they are.
    pub fn least_table(&self) -> Option<Table> {
        let what_if = self.what_if.as_ref()?;
        if self.pipeline.window.is_none() || what_if.resources.is_empty() {
            return None;
        }
        let studies = || self.pipeline.resources.iter().zip(&what_if.resources);
        let rows = studies().map(|(it, study)| {
            let [least, finish] = match study.least {
                Some(fit) if fit.is_least => [it.amount(fit.capacity).into(), time(fit.finish.0)],
                Some(fit) => {
                    [format!("at most {}", it.amount(fit.capacity)).into(), time(fit.finish.0)]
                }
                None => ["none alone".into(), Cell::Empty],
            };
            [it.label().into(), it.amount(it.capacity).into(), least, finish]
        });
        let headings = ["Resource", "Now", "Least", "Finish"];
        let mut table = Table::new("The least capacity that fits", headings, rows);
        if self.risk.is_some() {
            table.headings.push("90% of runs".into());
            for (row, (it, study)) in table.rows.iter_mut().zip(studies()) {
                let safe = study.least_for(SAFE);
                row.push(safe.map_or(Cell::Empty, |tokens| it.amount(tokens).into()));
            }
        }
        Some(table)
    }

    /// The jobs most worth speeding up.
    pub fn speed_up_table(&self) -> Option<Table> {
        let speed_ups = &self.what_if.as_ref()?.speed_ups;
        if speed_ups.is_empty() {
            return None;
        }
        let rows = speed_ups.iter().take(RANKED).map(|it| {
            let finish = self.schedule.finish().0 - it.gain.0;
            let name = self.pipeline.jobs[it.job].label().into();
            [name, time(self.plan.durations()[it.job]), time(it.gain.0), time(finish)]
        });
        let headings = ["Twice as fast", "Takes now", "Saves", "Finish"];
        Some(Table::new("The jobs most worth speeding up", headings, rows))
    }

    /// All that the what-ifs found. There is nothing until they have been tried.
    pub fn what_if_exhibits(&self) -> Vec<Exhibit> {
        let studies = self.what_if.iter().flat_map(|it| it.resources.iter_enumerated());
        let curves = studies.map(|(resource, study)| Exhibit::Chart(self.curve(resource, study)));
        let tables = [self.least_table(), self.speed_up_table()].into_iter().flatten();
        tables.map(Exhibit::Table).chain(curves).collect()
    }

    fn curve(&self, resource: ResourceIndex, study: &CapacityStudy) -> Chart {
        let resource = &self.pipeline.resources[resource];
        let (x, y) = (Axis::new(&resource.unit, Scale::Whole), Axis::new("", Scale::Time));
        let mut chart = Chart::new(format!("Finish against {}", resource.label()), x, y);
        let mut curve: Vec<_> =
            study.curve.iter().map(|it| (it.capacity, it.finish, it.chance)).collect();
        curve.extend(study.least.map(|fit| (fit.capacity, fit.finish, None)));
        curve.sort_by_key(|point| point.0);
        curve.dedup_by_key(|point| point.0);
        let mut points = Vec::new();
        for (tokens, finish, chance) in curve {
            let chance =
                chance.map(|it| format!(", and {} of runs fit", Share(it))).unwrap_or_default();
            let point = [f64::from(tokens), finish.0];
            points.push(point);
            chart.tip(point, format!("{}: {finish}{chance}", resource.amount(tokens)));
        }
        chart.add_series("", 0, points);
        let now = [resource.capacity.into(), self.schedule.finish().0];
        chart.add("today", Ink::Text, Mark::Points(vec![now], Marker::Ring));
        if let Some(window) = self.pipeline.window {
            chart.add("window", Ink::Bad, Mark::AtY(window.0));
        }
        chart
    }

    /// When runs end, and which jobs set their finish. There is nothing for fixed durations.
    pub fn risk_exhibits(&self) -> Vec<Exhibit> {
        let Some(risk) = &self.risk else { return Vec::new() };
        let shares = Axis::new("", Scale::Share).between(0.0, 1.0);
        let mut chart = Chart::new("Runs that have ended", Axis::new("", Scale::Time), shares);
        let shares = (1..200).map(|it| f64::from(it) / 200.0);
        let points: Vec<[f64; 2]> = shares.map(|it| [risk.quantile(it).value, it]).collect();
        for &[finish, share] in &points {
            chart.tip([finish, share], format!("{} end within {}", Share(share), Seconds(finish)));
        }
        chart.add("", Ink::Accent, Mark::line(points, Dash::Solid));
        chart.add("mean durations", Ink::Muted, Mark::AtX(self.schedule.finish().0));
        if let Some(window) = self.pipeline.window {
            chart.add("window", Ink::Bad, Mark::AtX(window.0));
        }

        let mut jobs: Vec<_> = self.plan.jobs().filter(|&it| risk.criticality[it] > 0.0).collect();
        jobs.sort_by(|&a, &b| risk.criticality[b].total_cmp(&risk.criticality[a]));
        jobs.truncate(RANKED);
        let bars = jobs.iter().map(|&it| (self.pipeline.jobs[it].label(), risk.criticality[it]));
        let critical = ranking("How often a job sets the finish", Scale::Share, bars.collect());
        vec![Exhibit::Chart(chart), Exhibit::Chart(critical)]
    }
}

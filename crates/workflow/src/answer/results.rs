//! A simulated workflow in charts and tables.

use slackline_base::{
    estimate::Estimate,
    problem::Element,
    units::{Seconds, Share},
};
use slackline_simulation::{
    network::{End, Network},
    queueing::Spread,
    simulator::{EndCounts, Outcome, StationOutcome, distance},
};
use slackline_view::chart::{Axis, Block, Cell, Chart, Dash, Ink, Mark, Scale, Table};

/// About how many bars the distribution of case time has.
const BARS: f64 = 40.0;

/// An outcome, and the network that it is for.
#[derive(Clone, Copy, Debug)]
pub struct SimulationResults<'a> {
    /// What was simulated.
    pub network: &'a Network,
    /// What came of it.
    pub outcome: &'a Outcome,
}

impl SimulationResults<'_> {
    /// The distribution of case time as bars. A line over them shows the `observed` times or, if there
    /// are none, the `formula`.
    pub fn case_time(self, formula: Option<&Spread>, observed: &[Seconds]) -> Chart {
        let Self { network, outcome } = self;
        let in_sight = |it: &f64| *it > 0.0 && *it < 8.0 * outcome.p99.value;
        let deadline = network.deadline.map(|deadline| deadline.0).filter(in_sight);
        let logged_end = observed.get(observed.len() * 19 / 20).map_or(0.0, |time| time.0);
        let end = 1.1 * outcome.p99.value.max(logged_end).max(deadline.unwrap_or(0.0)).max(1e-6);
        // The deadline falls between two bars, so each is wholly on time or wholly late.
        let width =
            deadline.map_or(end / BARS, |it| it / (it / end * BARS).ceil()).max(end / 200.0);
        let edge = |edge: usize| if edge == 0 { -end } else { edge as f64 * width * (1.0 + 1e-9) };
        let edges = || (0..=(end / width).ceil() as usize).map(edge);
        let heights = |within: &[f64]| -> Vec<[f64; 2]> {
            let bars = within.windows(2).zip(0..);
            bars.map(|(ends, bar)| [(f64::from(bar) + 0.5) * width, ends[1] - ends[0]]).collect()
        };

        let times = Axis::new("", Scale::Time).between(0.0, end);
        let mut chart = Chart::new("Case time", times, Axis::new("", Scale::Share).with_zero());
        let within = outcome.histogram.shares_within(edges());
        let (mut on_time, mut late) = (Vec::new(), Vec::new());
        for ([time, share], within) in heights(&within).into_iter().zip(&within[1..]) {
            let bar = Block { x: [time - 0.42 * width, time + 0.42 * width], y: [0.0, share] };
            let is_late = network.deadline.is_some_and(|it| time > it.0);
            if is_late {
                late.push(bar)
            } else {
                on_time.push(bar)
            }
            let tip = format!("{} finish within {}", Share(*within), Seconds(time + width / 2.0));
            chart.tip(Block { y: [0.0, 1.0], ..bar }, tip);
        }
        chart.add("", Ink::Accent, Mark::Bars(on_time));
        chart.add("", Ink::Bad, Mark::Bars(late));
        if let Some(apart) = distance(observed, &outcome.histogram) {
            let within = |edge| {
                observed.iter().filter(|it| it.0 <= edge).count() as f64 / observed.len() as f64
            };
            let line = Mark::line(heights(&edges().map(within).collect::<Vec<_>>()), Dash::Dotted);
            chart.add(format!("observed, {apart} apart"), Ink::Good, line);
        } else if let Some(formula) = formula {
            let within: Vec<f64> =
                edges().map(|edge| formula.share_within(Seconds(edge)).0).collect();
            chart.add("formula", Ink::Text, Mark::line(heights(&within), Dash::Solid));
        }
        if let Some(deadline) = deadline {
            chart.add("deadline", Ink::Bad, Mark::AtX(deadline));
        }
        chart
    }

    /// The load on the `most` busiest pools, and the pool of each tip.
    pub fn utilization(self, most: usize) -> (Chart, Vec<Element>) {
        let load = |pool: usize| self.outcome.pools[pool].utilization;
        let value = |pool| load(pool).map_or(0.0, |it| it.value);
        let pools = &self.network.pools;
        let shares = Axis::new("", Scale::Share).between(0.0, 1.0);
        let name = |pool: usize| pools[pool].label();
        let (mut chart, rows) =
            largest("Utilization by pool", shares, pools.len(), most, value, name);
        for (row, &pool) in rows.iter().enumerate() {
            let bar = Block::in_row(row, [0.0, value(pool)]);
            chart.add("", Ink::Load(value(pool) as f32), Mark::Bars(vec![bar]));
            let tip = format!("{}: {}", name(pool), Cell::estimate(load(pool), Scale::Share));
            chart.tip(Block::in_row(row, [0.0, 1.0]), tip);
        }
        (chart, rows.into_iter().map(|pool| Element::Pool(pools[pool].id.clone())).collect())
    }

    /// The work and wait of the `most` longest activities, and the activity of each tip.
    pub fn activity_times(self, most: usize) -> (Chart, Vec<Element>) {
        let tasks = self.network.own_tasks();
        let times = |task: usize| [self.outcome.tasks[task].work, self.outcome.tasks[task].wait];
        let values = |task| times(task).map(|time| time.map_or(0.0, |it| it.value));
        let (total, name) = (|task| values(task).iter().sum(), |it: usize| tasks[it].name.clone());
        let axis = Axis::new("", Scale::Time).with_zero();
        let (mut chart, rows) = largest("Time by activity", axis, tasks.len(), most, total, name);
        let (mut working, mut waiting) = (Vec::new(), Vec::new());
        for (row, &task) in rows.iter().enumerate() {
            let [work, wait] = values(task);
            working.push(Block::in_row(row, [0.0, work]));
            if wait > 0.0 {
                waiting.push(Block::in_row(row, [work, total(task)]));
            }
            let [work, wait] = times(task).map(|time| Cell::estimate(time, Scale::Time));
            let tip = format!("{}: works {work}, waits {wait}", name(task));
            chart.tip(Block::in_row(row, [0.0, f64::MAX]), tip);
        }
        chart.add("work", Ink::Accent, Mark::Bars(working));
        chart.add("wait", Ink::Warning, Mark::HollowBars(waiting));
        (chart, rows.into_iter().map(|task| self.element(task)).collect())
    }

    /// What a row of [`stations`](Self::stations) stands for.
    pub fn element(self, row: usize) -> Element {
        let (network, tasks) = (self.network, self.network.own_tasks());
        match row.checked_sub(tasks.len()) {
            None => Element::Node(network.steps[tasks[row].step].node.clone()),
            Some(pool) => Element::Pool(network.pools[pool].id.clone()),
        }
    }

    /// A row for each activity, then one for each pool.
    pub fn stations(self) -> Table {
        let Self { network, outcome } = self;
        let tasks = network.own_tasks().iter().map(|task| task.name.clone()).zip(&outcome.tasks);
        let pools =
            network.pools.iter().map(|pool| format!("Pool: {}", pool.label())).zip(&outcome.pools);
        let row = |(name, it): (String, &StationOutcome)| {
            let [utilization, wait, queue] = queue_cells(it);
            [name.into(), Cell::estimate(it.work, Scale::Time), wait, queue, utilization]
        };
        let headings =
            ["Activity or pool", "Mean work", "Mean wait", "Cases waiting", "Utilization"];
        Table::new("Activities and pools", headings, tasks.chain(pools).map(row))
    }

    /// The pools and the activities as two tables, for the command line.
    pub fn pools_and_activities(self) -> [Table; 2] {
        let Self { network, outcome } = self;
        let row = |name: String, second, it| {
            let [utilization, wait, queue] = queue_cells(it);
            [name.into(), second, utilization, wait, queue]
        };
        let pools = network.pools.iter().zip(&outcome.pools).map(|(pool, it)| {
            row(pool.label(), Cell::Number(pool.servers.into(), Scale::Whole), it)
        });
        let tasks = network.own_tasks().iter().zip(&outcome.tasks);
        let tasks = tasks
            .map(|(task, it)| row(task.name.clone(), Cell::estimate(it.work, Scale::Time), it));
        let headings = |first, second| [first, second, "Utilization", "Mean wait", "Cases waiting"];
        [
            Table::new("Pools", headings("Pool", "Servers"), pools),
            Table::new("Activities", headings("Activity", "Mean work"), tasks),
        ]
    }

    /// The time of a case, and what it is spent on.
    pub fn summary(self) -> Table {
        let row = |(name, time): (&str, Estimate)| [name.into(), Cell::Estimate(time, Scale::Time)];
        Table::new("Case time", ["Figure", "Time"], self.outcome.times().map(row))
    }

    /// How many cases got to each end, unless all are done at the same one.
    pub fn ends(self) -> Option<Table> {
        let Self { network, outcome } = self;
        let ends = network.ends.iter().zip(&outcome.ends).filter(|(_, counts)| counts.total() > 0);
        let row = |(end, counts): (&End, &EndCounts)| {
            let share = counts.total() as f64 / (outcome.laps + outcome.ignored) as f64;
            let [done, failed, ignored] = [counts.done, counts.failed, counts.ignored]
                .map(|count| Cell::Number(count as f64, Scale::Whole));
            [end.name.as_str().into(), Cell::Number(share, Scale::Share), done, failed, ignored]
        };
        let table =
            Table::new("Ends", ["End", "Of all cases", "Done", "Failed", "Ignored"], ends.map(row));
        (table.rows.len() > 1 || outcome.failures().is_some()).then_some(table)
    }
}

/// The utilization, the mean wait and the cases waiting at an activity or a pool.
fn queue_cells(station: &StationOutcome) -> [Cell; 3] {
    let StationOutcome { utilization, wait, queue, .. } = *station;
    [(utilization, Scale::Share), (wait, Scale::Time), (queue, Scale::Number)]
        .map(|(estimate, scale)| Cell::estimate(estimate, scale))
}

/// An empty chart with a row for each of the `most` largest of some things, and their indices.
fn largest(
    title: &str,
    x: Axis,
    count: usize,
    most: usize,
    size: impl Fn(usize) -> f64,
    name: impl Fn(usize) -> String,
) -> (Chart, Vec<usize>) {
    let mut order: Vec<(f64, usize)> = (0..count).map(|index| (-size(index), index)).collect();
    if most < count {
        order.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        order.truncate(most);
    }
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rows: Vec<usize> = order.into_iter().map(|(_, index)| index).collect();
    let names = Axis::of_names(rows.iter().copied().map(name).collect());
    let note = if most < count { format!("top {most} of {count}") } else { String::new() };
    let y = names.between(-0.6, rows.len().max(4) as f64 - 0.4);
    (Chart { note, ..Chart::new(title, x, y) }, rows)
}

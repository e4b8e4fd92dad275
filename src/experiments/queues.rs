//! Son and Kim's experiments on one activity, and on a loop.

use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
    units::{PerSecond, Seconds, Share},
};
use slackline_simulation::queueing::Queue;
use slackline_view::{
    chart::{Axis, Cell, Chart, Dash, Exhibit, Ink, Mark, Scale, Table},
    findings::{Findings, Headline, Outlook},
};

use super::{network_of, rate_axis};

/// The rows of Table 1: μ, λ, t and β, and the servers that the paper gives.
const TABLE: [([f64; 4], u32); 4] = [
    ([5.0, 20.0, 0.7, 0.9], 6),
    ([5.0, 30.0, 0.7, 0.9], 8),
    ([5.0, 30.0, 1.3, 0.8], 8),
    ([6.0, 30.0, 0.6, 0.9], 7),
];
/// The service rate and the time allowed, where they are not varied.
const SERVICE: PerSecond = PerSecond(5.0);
const WITHIN: Seconds = Seconds(0.7);

fn findings(text: impl Into<String>, detail: &str, exhibits: Vec<Exhibit>) -> Findings {
    Findings {
        headline: Headline::new(Outlook::Plain, text, detail),
        exhibits,
        ..Findings::default()
    }
}

/// A chart of several lines, and the same as a table with a column for each.
fn lines(title: &str, x: Axis, y: Axis, series: Vec<(String, Vec<[f64; 2]>)>) -> Vec<Exhibit> {
    let mut xs: Vec<f64> = series.iter().flat_map(|it| &it.1).map(|point| point[0]).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    let row = |&at: &f64| {
        let mut cells = vec![Cell::Number(at, x.scale)];
        for (_, points) in &series {
            let point = points.iter().find(|point| point[0] == at);
            cells.push(point.map_or(Cell::Empty, |point| Cell::Number(point[1], y.scale)));
        }
        cells
    };
    let headings =
        [&x.label].into_iter().chain(series.iter().map(|(name, _)| name)).cloned().collect();
    let table = Table { title: title.to_owned(), headings, rows: xs.iter().map(row).collect() };
    let mut chart = Chart::new(title, x, y);
    for (index, (name, points)) in series.into_iter().enumerate() {
        chart.add_series(name, index, points);
    }
    vec![Exhibit::Chart(chart), Exhibit::Table(table)]
}

fn servers_axis() -> Axis {
    Axis::new("Servers", Scale::Whole)
}

pub fn table_one(_: &Progress) -> Result<Findings, Cancelled> {
    let mut chart = Chart::new("Share done within t", servers_axis(), Axis::new("", Scale::Share));
    let (mut rows, mut too_high) = (Vec::new(), 0);
    for (index, ([service, arrivals, within, share], published)) in TABLE.into_iter().enumerate() {
        let rates = (PerSecond(arrivals), PerSecond(service));
        let done = |servers| {
            Some(Queue::new(rates.0, rates.1, servers).ok()?.share_within(Seconds(within)).0)
        };
        let Ok(least) =
            Queue::smallest(rates.0, rates.1, Seconds(within), Share(share)).map(Queue::servers)
        else {
            continue;
        };
        let name = format!("μ {service}, λ {arrivals}, t {within}, β {share}");
        let points = (1..=11).filter_map(|it| Some([it.into(), done(it)?]));
        chart.add_series(&name, index, points.collect());
        too_high += usize::from(published > least);
        let servers = |count: u32| Cell::Number(count.into(), Scale::Whole);
        let in_time = |count: u32| Cell::Number(done(count).unwrap_or(0.0), Scale::Number);
        rows.push([
            name.into(),
            servers(least),
            in_time(least),
            servers(published),
            in_time(published),
        ]);
    }
    let headings = ["Case", "Fewest c", "W(t)", "Paper's c", "Its W(t)"];
    let table = Table::new("Table 1, corrected", headings, rows);
    Ok(findings(
        format!(
            "In {too_high} of the {} rows of Table 1, the paper has more servers than are needed.",
            TABLE.len()
        ),
        "The fewest servers c with which the share W(t) done within t seconds reaches β, at service rate μ and arrival rate λ.",
        vec![Exhibit::Table(table), Exhibit::Chart(chart)],
    ))
}

pub fn servers_by_rate(_: &Progress) -> Result<Findings, Cancelled> {
    let series = [0.8, 0.9, 0.96].map(|share| {
        let servers = |rate: f64| {
            let queue = Queue::smallest(PerSecond(rate), SERVICE, WITHIN, Share(share)).ok()?;
            Some([rate, queue.servers().into()])
        };
        let points = (1..=12).filter_map(|it| servers(4.0 * f64::from(it)));
        (format!("{} in time", Share(share)), points.collect())
    });
    let servers = Axis::new("", Scale::Whole).with_zero();
    let exhibits = lines("Fewest servers", rate_axis(), servers, series.into());
    let detail = format!("One activity that serves {SERVICE} and should be done within {WITHIN}.");
    Ok(findings("Servers against arrival rate", &detail, exhibits))
}

pub fn time_by_servers(_: &Progress) -> Result<Findings, Cancelled> {
    let series = [10.0, 20.0, 30.0].map(PerSecond).map(|rate| {
        let time = |servers| {
            Some([f64::from(servers), Queue::new(rate, SERVICE, servers).ok()?.mean_time().0])
        };
        (format!("{rate} arrive"), (1..=12).filter_map(time).collect())
    });
    let time = Axis::new("", Scale::Time).with_zero();
    let exhibits = lines("Mean time", servers_axis(), time, series.into());
    let detail = format!(
        "One activity that serves {SERVICE}. Each line starts at the fewest servers that keep up."
    );
    Ok(findings("Mean time against servers", &detail, exhibits))
}

/// The service rates of the activities in the loop, and the chance of leaving it.
const LOOP: [f64; 3] = [10.0, 12.0, 15.0];
const LEAVE: f64 = 0.6;

/// The simulated mean time through three single servers in a row. After them a case leaves with
/// probability `leave`, and otherwise goes round again.
fn mean_time(
    arrivals: f64,
    speed: f64,
    leave: f64,
    progress: &Progress,
) -> Result<Option<Estimate>, Cancelled> {
    let activities = LOOP.iter().zip(["a", "b", "c"]).map(|(rate, id)| {
        format!(
            r#"(id: "{id}", kind: Activity(pool: "{id}", time: Exponential(mean: {})))"#,
            (speed * rate).recip()
        )
    });
    let text = format!(
        r#"(format: 2, pools: [(id: "a", servers: 1), (id: "b", servers: 1), (id: "c", servers: 1)], workflows: [(
            arrivals: (every: Exponential(mean: {})),
            nodes: [(id: "start", kind: Start), {}, (id: "again", kind: Exclusive), (id: "end", kind: End)],
            flows: [(from: "start", to: "a"), (from: "a", to: "b"), (from: "b", to: "c"), (from: "c", to: "again"),
                (from: "again", to: "a", probability: {}), (from: "again", to: "end", probability: {leave})],
        )])"#,
        arrivals.recip(),
        activities.collect::<Vec<_>>().join(", "),
        1.0 - leave,
    );
    let Some(network) = slackline_project::file::read(&text).ok().and_then(|it| network_of(&it))
    else {
        return Ok(None);
    };
    Ok(super::simulated(&network, progress)?.map(|outcome| outcome.mean))
}

pub fn loop_and_sequence(progress: &Progress) -> Result<Findings, Cancelled> {
    let rates: Vec<f64> = (1..=10).map(|it| 0.5 * f64::from(it)).collect();
    progress.set_total(rates.len() as u64);
    let formula =
        |rate: f64| LOOP.iter().map(|service| (LEAVE * service - rate).recip()).sum::<f64>();
    let mut rows = Vec::new();
    for &rate in &rates {
        let looped = mean_time(rate, 1.0, LEAVE, progress)?;
        rows.push((rate, [looped, mean_time(rate, LEAVE, 1.0, progress)?]));
        progress.advance(1);
    }
    let mut chart = Chart::new("Mean time", rate_axis(), Axis::new("", Scale::Time).with_zero());
    let curve = rates.iter().map(|&it| [it, formula(it)]).collect();
    chart.add("Σ 1/(pμ − λ)", Ink::Muted, Mark::line(curve, Dash::Solid));
    for (index, name) in ["loop", "sequence"].into_iter().enumerate() {
        let points = rows.iter().filter_map(|(rate, times)| Some([*rate, times[index]?.value]));
        chart.add_series(name, index + 1, points.collect());
    }
    let errors = rows.iter().flat_map(|(rate, times)| {
        times.iter().flatten().map(|it| (it.value / formula(*rate) - 1.0).abs())
    });
    let text = format!(
        "A loop and its equivalent sequence are both within {} of the formula.",
        Share(errors.fold(0.0, f64::max))
    );
    let rows = rows.iter().map(|&(rate, [looped, straight])| {
        [
            Cell::Number(rate, Scale::Rate),
            Cell::estimate(looped, Scale::Time),
            Cell::estimate(straight, Scale::Time),
            Cell::Number(formula(rate), Scale::Time),
        ]
    });
    let table = Table::new("Mean time", ["Arrival rate", "Loop", "Sequence", "Formula"], rows);
    let detail = format!(
        "Three single servers, left with probability p = {LEAVE}, beside the same three once through at p times their speed. Both are simulated."
    );
    Ok(findings(text, &detail, vec![Exhibit::Chart(chart), Exhibit::Table(table)]))
}

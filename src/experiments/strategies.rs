//! Son and Kim's three ways to staff the order process, and the cheapest fix as a fourth.

use rand::RngExt;
use slackline_base::{
    progress::{Cancelled, Progress},
    random::Key,
    setting::Setting,
    units::PerSecond,
};
use slackline_project::{Model, Project};
use slackline_simulation::{
    network::Network,
    simulator::Halt,
    staffing::{Refusal, Search, staffed},
};
use slackline_view::{
    chart::{Axis, Cell, Chart, Exhibit, Ink, Mark, Scale, Table},
    findings::{Findings, Headline, Outlook},
};

use super::{network_of, rate_axis, simulated};
use crate::samples::Sample;

const NAMES: [&str; 4] = ["NDS", "MNS", "RNS", "Cheapest"];
const RATES: [f64; 6] = [1.0, 2.0, 4.0, 6.0, 8.0, 12.0];
/// The random placements that RNS is the mean of.
const PLACEMENTS: u64 = 8;

/// The servers and the share within the deadline of each strategy.
type StrategyResults = [[f64; 2]; 4];

fn row(network: &Network, progress: &Progress) -> Result<StrategyResults, Refusal> {
    let share = |servers: &[u32]| {
        let outcome = simulated(&staffed(network, servers), progress).map_err(Halt::from)?;
        Ok::<_, Refusal>(outcome.and_then(|it| it.on_time).map_or(0.0, |it| it.value))
    };
    let found = [
        Search::new(network, 1, progress)?.by_paper(&[])?,
        Search::new(network, 1, progress)?.cheapest(drop)?,
    ];
    let [paper, cheapest] = found.map(|it| {
        [
            it.staffing.servers.iter().sum::<u32>().into(),
            it.staffing.on_time.map_or(0.0, |it| it.value),
        ]
    });
    let ones = vec![1; network.pools.len()];
    let scatter = |placement| {
        let (mut servers, mut draws) = (ones.clone(), Key::new(1).draws(placement));
        for _ in ones.len()..paper[0] as usize {
            servers[draws.random_range(0..ones.len())] += 1;
        }
        share(&servers)
    };
    let random = (0..PLACEMENTS).map(scatter).sum::<Result<f64, _>>()? / PLACEMENTS as f64;
    Ok([[ones.len() as f64, share(&ones)?], paper, [paper[0], random], cheapest])
}

fn at_rate(project: &Project, rate: f64) -> Option<Network> {
    let model = Model::Workflow(project.workflows.iter().next()?).id();
    network_of(&project.changed(&model, &[Setting::Arrivals(PerSecond(rate).into())]).ok()?)
}

pub fn run(progress: &Progress) -> Result<Findings, Cancelled> {
    let project = Sample::ORDER.project().unwrap_or_default();
    progress.set_total(RATES.len() as u64);
    let mut rows: Vec<(f64, StrategyResults)> = Vec::new();
    for rate in RATES {
        if let Some(network) = at_rate(&project, rate)
            && let Ok(row) = row(&network, &progress.unwatched())
        {
            rows.push((rate, row));
        }
        progress.check()?;
        progress.advance(1);
    }
    let (mut charts, mut tables) = (Vec::new(), Vec::new());
    for (figure, title, scale) in
        [(1, "Within deadline", Scale::Share), (0, "Servers", Scale::Whole)]
    {
        let mut chart = Chart::new(title, rate_axis(), Axis::new("", scale).with_zero());
        for (index, name) in NAMES.into_iter().enumerate() {
            let points = rows.iter().map(|(rate, row)| [*rate, row[index][figure]]);
            chart.add_series(name, index, points.collect());
        }
        if scale == Scale::Share {
            for workflow in project.workflows.iter() {
                chart.add("target", Ink::Bad, Mark::AtY(workflow.target.0));
            }
        }
        charts.push(Exhibit::Chart(chart));
        let cells = rows.iter().map(|(rate, row)| {
            let [nds, mns, rns, cheapest] = row.map(|it| Cell::Number(it[figure], scale));
            [Cell::Number(*rate, Scale::Rate), nds, mns, rns, cheapest]
        });
        let headings = ["Arrival rate", NAMES[0], NAMES[1], NAMES[2], NAMES[3]];
        tables.push(Exhibit::Table(Table::new(title, headings, cells)));
    }
    let [paper, cheapest] =
        [1, 3].map(|strategy| rows.iter().map(|(_, row)| row[strategy][0]).sum::<f64>());
    let text = format!(
        "Over these rates, the cheapest fix meets the target with {cheapest} servers where MNS takes {paper}."
    );

    Ok(Findings {
        headline: Headline::new(
            Outlook::Plain,
            text,
            "The order process, where 90% should finish within 5 s. An overloaded staffing counts as 0%.",
        ),
        exhibits: [charts, tables].concat(),
        assumptions: vec![format!(
            "NDS has one server in each pool. MNS sizes each critical activity for its own time. \
             RNS places as many servers as MNS at random, and is the mean of {PLACEMENTS} placements."
        )],
        ..Findings::default()
    })
}

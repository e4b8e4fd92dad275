//! What is known about a deployment: in words, as marks on its map, and as tables and charts.

use slackline_base::{
    progress::{Cancelled, Progress},
    reading::{Measure, Reading},
    units::{PerSecond, Seconds, count, significant},
    verdict::summarize,
};
use slackline_view::{
    chart::{Axis, Block, Cell, Chart, Exhibit, Ink, Mark, Scale, Table},
    diagram::{Badge, ConnectorMarks, FigureMarks, Overlay, Tone},
    findings::{Findings, Headline, Outlook},
};

use crate::{
    diagram::{Map, Part, connector_id, copy_id},
    load::{Assessment, Change, CopyLoad, Deployment, Plan, Timeline, Usage},
};

/// The most lines of a chart over time.
const LINES: usize = 6;

/// A deployment with its loads.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// What was scored.
    pub deployment: Deployment,
    /// Its loads and advice.
    pub assessment: Assessment,
}

fn number(value: f64) -> Cell {
    Cell::Number(value, Scale::Number)
}

fn time(time: impl Into<Option<Seconds>>) -> Cell {
    time.into().map_or(Cell::Empty, |it| Cell::Number(it.0, Scale::Time))
}

fn part(value: f64, whole: f64) -> f32 {
    if whole > 0.0 { (value / whole).min(1.0) as f32 } else { 0.0 }
}

/// The indices of the `most` greatest of some values, greatest first.
fn ranked(values: impl Iterator<Item = f64>, most: usize) -> Vec<usize> {
    let mut order: Vec<(usize, f64)> = values.enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order.into_iter().take(most).map(|it| it.0).collect()
}

impl Results {
    /// Scores a deployment.
    pub fn of(deployment: Deployment) -> Self {
        Self { assessment: Assessment::of(&deployment), deployment }
    }

    /// A count over the period, as a rate.
    pub fn rate(&self, count: f64) -> PerSecond {
        PerSecond(count / self.deployment.period.0)
    }

    /// The peak in the baseline and with the trials.
    pub fn peak(&self) -> Change {
        Change { before: self.assessment.baseline.peak(), after: self.assessment.loads.peak() }
    }

    /// Where the load is, and what the trials or a `plan` do about it.
    pub fn headline(&self, plan: Option<&Plan>) -> Headline {
        let Self { deployment, assessment } = self;
        let Some(text) = assessment.answer(deployment) else {
            let detail = "Put objects on nodes and give them calls, or read traces.";
            return Headline::new(Outlook::Plain, "No load yet.", detail);
        };
        let (outlook, trials) = match self.peak() {
            _ if !deployment.has_trials() => (Outlook::Plain, None),
            peak if peak.lowers() => {
                (Outlook::Good, Some(format!("Your moves lower the peak: {peak}.")))
            }
            peak => (Outlook::Close, Some(format!("Your moves do not lower the peak: {peak}."))),
        };
        let doubts = summarize(&deployment.doubts());
        let outlook = if doubts.is_some() { Outlook::Unknown } else { outlook };
        let details = [doubts, trials, plan.map(Plan::summary), self.basis()];
        Headline::new(outlook, text, details.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    /// What was measured, if anything was.
    pub fn basis(&self) -> Option<String> {
        let census = self.deployment.census?;
        let (spans, traces) = (count(census.spans, "span"), count(census.traces, "trace"));
        Some(format!("{spans} in {traces} over {}.", self.deployment.period))
    }

    /// How the loads were worked out.
    pub fn method(&self) -> String {
        let scoring = self.deployment.scoring;
        let [requests, replies, time] =
            [scoring.weights.requests, scoring.weights.replies, scoring.weights.time]
                .map(|it| significant(it, 4));
        let kind = if scoring.as_published { "processing time, as published" } else { "self time" };
        format!(
            "A node's load is {requests} × requests + {replies} × (objects + replies) + {time} × {kind}, each as a part of the most on any node before moves."
        )
    }

    /// Tints nodes and objects by load, and thickens arrows by traffic.
    pub fn overlay(&self, map: &Map) -> Overlay {
        let Assessment { baseline, loads, .. } = &self.assessment;
        let heaviest = baseline.copies.iter().map(|it| it.load).fold(0.0, f64::max);
        let busiest = loads.busiest().filter(|_| loads.peak() > 0.0);
        let nodes =
            baseline.nodes.iter().zip(&loads.nodes).enumerate().map(|(node, (before, after))| {
                let change = Change { before: before.load, after: after.load };
                let moved = before.usage != after.usage;
                let text = if moved {
                    format!("load {change}")
                } else {
                    format!("load {:.2}", after.load)
                };
                let badge = Badge { text, tone: (busiest == Some(node)).then_some(Tone::Warning) };
                FigureMarks {
                    heat: part(after.load, baseline.peak()),
                    badges: vec![badge],
                    ..FigureMarks::default()
                }
            });
        let copy_marks = |(copy, &of): (&CopyLoad, &Part)| {
            let object = &self.deployment.objects[copy.object];
            let is_away = matches!(of, Part::Copy(_, index) if index > 0 || object.places().first() != object.node.as_ref());
            let pin = if object.pinned { ", pinned" } else { "" };
            FigureMarks {
                caption: copy
                    .node
                    .map_or("external".to_owned(), |_| format!("load {:.2}{pin}", copy.load)),
                heat: part(copy.load, heaviest),
                tone: is_away.then_some(Tone::Accent),
                ..FigureMarks::default()
            }
        };
        let copies = loads.copies.iter().zip(&map.parts[loads.nodes.len()..]).map(copy_marks);
        let most = map.traffic.iter().map(|it| it.count).fold(0.0, f64::max);
        let weights = map.traffic.iter().map(|it| part(it.count, most));
        Overlay {
            figures: nodes.chain(copies).collect(),
            connectors: weights
                .map(|weight| ConnectorMarks { weight, ..ConnectorMarks::default() })
                .collect(),
        }
    }

    /// Every load, for the watches.
    pub fn readings(&self) -> Vec<Reading> {
        let (Deployment { nodes, objects, .. }, Assessment { loads, names, .. }) =
            (&self.deployment, &self.assessment);
        let of_nodes = (nodes.iter().zip(&loads.nodes)).map(|(node, it)| {
            Reading::new(Measure::NodeLoad, node.id.clone(), node.label(), it.load)
        });
        let by_object = loads.copies.chunk_by(|a, b| a.object == b.object);
        let of_objects = by_object
            .flat_map(|copies| copies.iter().enumerate())
            .filter(|(_, it)| it.node.is_some());
        let of_objects = of_objects.map(|(copy, it)| {
            let object = &objects[it.object];
            Reading::new(Measure::ObjectLoad, copy_id(object, copy), object.label(), it.load)
        });
        let of_links = loads.links.iter().map(|link| {
            let ([from, to], id) =
                (link.ends.map(|it| &names[it]), connector_id(link.ends.map(|it| &nodes[it].id)));
            Reading::new(Measure::LinkLoad, id, format!("{from} to {to}"), link.load)
        });
        of_nodes.chain(of_objects).chain(of_links).collect()
    }

    /// A row for each node.
    pub fn nodes(&self) -> Table {
        let Assessment { baseline, loads, names, .. } = &self.assessment;
        let rows = (0..names.len()).map(|node| {
            let (Usage { objects, replies, requests, processing, self_time }, name) =
                (loads.nodes[node].usage, &names[node]);
            let [load, before] = [loads, baseline].map(|it| number(it.nodes[node].load));
            let [processing, self_time] = [processing, self_time].map(|it| time(Seconds(it)));
            [
                name.into(),
                load,
                before,
                number(objects),
                number(replies),
                number(requests),
                processing,
                self_time,
            ]
        });
        let headings = [
            "Node",
            "Load",
            "Before moves",
            "Objects",
            "Replies",
            "Requests",
            "Processing",
            "Self time",
        ];
        let mut table = Table::new("Nodes", headings, rows);
        if !self.deployment.has_trials() {
            table.headings.remove(2);
            table.rows.iter_mut().for_each(|row| drop(row.remove(2)));
        }
        table
    }

    /// A row for each copy of an object.
    pub fn objects(&self) -> Table {
        let row = |&CopyLoad { object, node, usage, load }: &CopyLoad| {
            [
                self.deployment.objects[object].label().into(),
                node.map_or(Cell::Empty, |_| number(load)),
                node.map_or("external", |it| &self.assessment.names[it]).into(),
                number(usage.replies),
                number(usage.requests),
                time(Seconds(usage.processing)),
                time(Seconds(usage.self_time)),
            ]
        };
        let headings = ["Object", "Load", "Node", "Replies", "Requests", "Processing", "Self time"];
        Table::new("Objects", headings, self.assessment.loads.copies.iter().map(row))
    }

    /// A row for each traced operation of an object.
    pub fn operations(&self) -> Table {
        let rows = self.deployment.operations.iter().map(|it| {
            let object =
                self.deployment.objects.get(&it.object).map(|it| it.label()).unwrap_or_default();
            let [replies, arrivals, failed] =
                [it.replies, it.arrivals, it.failed].map(|it| number(it as f64));
            let total = time(Seconds(it.self_time.0 * it.replies as f64));
            [
                (&it.name).into(),
                total,
                object.into(),
                replies,
                arrivals,
                failed,
                time(it.processing),
                time(it.self_time),
            ]
        });
        let headings = [
            "Operation",
            "Self time",
            "Object",
            "Replies",
            "As entry",
            "Failed",
            "Mean length",
            "Mean self",
        ];
        Table::new("Operations", headings, rows)
    }

    /// A row for each call.
    pub fn calls(&self) -> Table {
        let name = |id| self.deployment.objects.get(id).map_or(Cell::Empty, |it| it.label().into());
        let rows = self.deployment.calls.iter().map(|it| {
            [
                name(&it.from),
                number(it.count),
                name(&it.to),
                Cell::Number(self.rate(it.count).0, Scale::Rate),
                time(it.wait),
            ]
        });
        Table::new("Calls", ["Caller", "Calls", "Callee", "Rate", "Mean wait"], rows)
    }

    /// A row for each link with traffic.
    pub fn links(&self) -> Table {
        let rows = self.assessment.loads.links.iter().map(|it| {
            let [from, to] = it.ends.map(|node| &self.assessment.names[node]);
            let total = time(Some(it.total_propagation).filter(|it| it.0 > 0.0));
            [
                from.into(),
                number(it.load),
                to.into(),
                number(it.requests),
                time(it.propagation),
                total,
            ]
        });
        Table::new(
            "Links",
            ["From", "Load", "To", "Requests", "Mean propagation", "Total propagation"],
            rows,
        )
    }

    /// Bars for the `most` loaded nodes, with outlines for their baseline.
    pub fn node_bars(&self, most: usize) -> Chart {
        let Assessment { baseline, loads, names, .. } = &self.assessment;
        let rows =
            ranked(loads.nodes.iter().zip(&baseline.nodes).map(|(a, b)| a.load.max(b.load)), most);
        let y = Axis::of_names(rows.iter().map(|&node| names[node].clone()).collect());
        let mut chart = Chart::new("Load by node", Axis::new("", Scale::Number).with_zero(), y);
        let [before, after] = [baseline, loads].map(|it| {
            rows.iter()
                .enumerate()
                .map(|(row, &node)| Block::in_row(row, [0.0, it.nodes[node].load]))
                .collect()
        });
        let has_trials = self.deployment.has_trials();
        chart.add(if has_trials { "with your moves" } else { "" }, Ink::Accent, Mark::Bars(after));
        has_trials.then(|| chart.add("before", Ink::Text, Mark::HollowBars(before)));
        for (row, &node) in rows.iter().enumerate() {
            chart.tip(
                Block::in_row(row, [0.0, f64::MAX]),
                format!("{}: {:.2}", names[node], loads.nodes[node].load),
            );
        }
        chart
    }

    /// The loads of the busiest nodes over time, and what the busiest objects add to them.
    pub fn over_time(&self, timeline: &Timeline) -> [Chart; 2] {
        let chart = |title: &str, lines: &[Vec<f32>], name: &dyn Fn(usize) -> String| {
            let mut chart = Chart::new(
                title,
                Axis::new("", Scale::Time).with_zero(),
                Axis::new("", Scale::Number).with_zero(),
            );
            let totals = lines.iter().map(|line| line.iter().copied().map(f64::from).sum());
            for (rank, index) in ranked(totals, LINES).into_iter().enumerate() {
                let points: Vec<[f64; 2]> = timeline
                    .times
                    .iter()
                    .zip(&lines[index])
                    .map(|(&x, &y)| [x, y.into()])
                    .collect();
                points.iter().for_each(|&[x, y]| {
                    chart.tip([x, y], format!("{}: {y:.2} at {}", name(index), Seconds(x)))
                });
                chart.add_series(name(index), rank, points);
            }
            chart
        };
        [
            chart("Node load over time", &timeline.nodes, &|node| {
                self.assessment.names[node].clone()
            }),
            chart("Objects' part in it", &timeline.objects, &|object| {
                self.deployment.objects[object].label()
            }),
        ]
    }

    /// A row for each piece of advice.
    fn advice(&self) -> Table {
        let rows = self.assessment.advice().map(|it| {
            [it.title.clone(), it.reason.clone(), format!("{} {}", it.effect(), it.verdict())]
                .map(Cell::from)
        });
        Table::new("Advice", ["What", "Why", "Effect"], rows)
    }

    /// A row for each move of a plan.
    pub fn steps(&self, plan: &Plan) -> Table {
        let rows = (plan.steps.iter()).map(|it| {
            [it.action.describe(&self.deployment, &self.assessment.names).into(), number(it.peak)]
        });
        Table::new("Plan", ["Move", "Peak after it"], rows)
    }
}

/// Puts the rows of one of the tables in order of their second column, which says what matters most.
/// Returns where each row stood before.
pub fn put_heaviest_first(table: &mut Table) -> Vec<usize> {
    let mut rows: Vec<_> = table.rows.drain(..).enumerate().collect();
    rows.sort_by(|a, b| b.1[1].compare(&a.1[1]));
    let origins;
    (origins, table.rows) = rows.into_iter().unzip();
    origins
}

/// All there is to say about it.
pub fn findings(deployment: &Deployment, progress: &Progress) -> Result<Findings, Cancelled> {
    let (results, plan) =
        (Results::of(deployment.clone()), deployment.plan(Plan::USUAL_MOVES, progress)?);
    let timeline = deployment.traced.as_ref().map(|it| Timeline::of(&it.recording, deployment));
    let over_time =
        timeline.filter(|it| it.times.len() > 1).into_iter().flat_map(|it| results.over_time(&it));
    let charts = [results.node_bars(20)].into_iter().chain(over_time);
    let mut loads = [results.nodes(), results.objects(), results.links(), results.operations()];
    loads.iter_mut().for_each(|table| drop(put_heaviest_first(table)));
    let tables = [results.advice(), results.steps(&plan)]
        .into_iter()
        .chain(loads)
        .filter(|it| !it.rows.is_empty());
    Ok(Findings {
        headline: results.headline(Some(&plan)),
        readings: results.readings(),
        overlay: results.overlay(&Map::of(deployment)),
        exhibits: charts.map(Exhibit::Chart).chain(tables.map(Exhibit::Table)).collect(),
        assumptions: [results.method()]
            .into_iter()
            .chain(deployment.census.unwrap_or_default().notes())
            .collect(),
    })
}

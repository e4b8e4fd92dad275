//! Results as readings for the watches, and what the watches say of them.

use slackline_base::{
    conditions::Unit,
    items::Id,
    reading::{Measure, Reading},
};
use slackline_subscriptions::Alert;
use slackline_view::{
    chart::{Cell, Exhibit, Scale, Table},
    diagram::{Badge, Diagram, Overlay, Tone},
    findings::{Findings, Outlook},
};
use slackline_workflow::Kind;

use crate::{Model, Project};

/// The ids of the figures or connectors that show one of a result's readings. A pool is shown by its
/// activities, a workflow by its ends, and a pipeline by the job that ends last.
pub fn places(model: Model, reading: &Reading, readings: &[Reading]) -> Vec<Id> {
    match (model, reading.measure) {
        (Model::Workflow(workflow), Measure::Utilization) => (workflow.activities())
            .filter(|(_, activity)| activity.pools().any(|pool| *pool == reading.element))
            .map(|(node, _)| node.id.clone())
            .collect(),
        (Model::Workflow(workflow), measure) if measure != Measure::MeanWait => {
            (workflow.nodes.iter())
                .filter(|_| workflow.id == reading.element)
                .filter(|node| node.kind == Kind::End && node.within.is_none())
                .map(|node| node.id.clone())
                .collect()
        }
        (Model::Pipeline(_), Measure::Finish | Measure::ShareWithinDeadline) => {
            let ends = readings.iter().filter(|it| it.measure == Measure::JobEnd);
            let ends = ends.filter(|it| it.scenario == reading.scenario);
            let last = ends.max_by(|a, b| a.value.total_cmp(&b.value));
            Vec::from_iter(last.map(|it| it.element.clone()))
        }
        _ => vec![reading.element.clone()],
    }
}

/// The texts that alerts put on a diagram, by figure or connector. Alerts of scenarios put none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks(foldhash::HashMap<Id, Vec<String>>);

impl Marks {
    /// The marks for a model's alerts: the name of each watch, or else what it saw.
    pub fn of(model: Model, alerts: &[Alert], readings: &[Reading]) -> Self {
        let mut marks = Self::default();
        for Alert { watch, reading } in alerts.iter().filter(|it| it.reading.scenario.is_none()) {
            let value = reading.measure.unit().rounded(reading.value);
            let text = match reading.measure {
                _ if !watch.name.trim().is_empty() => watch.label(),
                Measure::ShareWithinDeadline => format!("{value} on time"),
                measure => format!("{} {value}", measure.label()),
            };
            for place in places(model, reading, readings) {
                let texts = marks.0.entry(place).or_default();
                if !texts.contains(&text) {
                    texts.push(text.clone());
                }
            }
        }
        marks
    }

    /// Adds them to a diagram's other marks.
    pub fn draw(&self, diagram: &Diagram, overlay: &mut Overlay) {
        if self.0.is_empty() {
            return;
        }
        overlay.figures.resize_with(diagram.figures.len(), Default::default);
        overlay.connectors.resize_with(diagram.connectors.len(), Default::default);
        for (figure, marks) in diagram.figures.iter().zip(&mut overlay.figures) {
            let badge = |text: &String| Badge { text: text.clone(), tone: Some(Tone::Warning) };
            marks.badges.extend(self.0.get(&figure.id).into_iter().flatten().map(badge));
        }
        for (connector, marks) in diagram.connectors.iter().zip(&mut overlay.connectors) {
            if self.0.contains_key(&connector.id) {
                marks.tone = Some(Tone::Warning);
            }
        }
    }
}

/// How a chart or a table writes values of a unit.
pub fn scale(unit: Unit) -> Scale {
    match unit {
        Unit::Plain => Scale::Number,
        Unit::Percent => Scale::Share,
        Unit::Time => Scale::Time,
    }
}

/// Alerts, one to a row. It has a column for scenarios if any comes from one.
pub fn table(alerts: &[Alert]) -> Table {
    let rows = alerts.iter().map(|Alert { watch, reading }| {
        let value = match (reading.value, reading.measure.unit()) {
            (value, unit) if value.is_infinite() => unit.rounded(value).into(),
            (value, unit) => Cell::Number(value, scale(unit)),
        };
        let scenario = reading.scenario.as_deref().map_or(Cell::Empty, Cell::from);
        let element = reading.name.as_str().into();
        [watch.label().into(), element, reading.measure.label().into(), value, scenario]
    });
    let headings = ["Watch", "Element", "Measure", "Value", "Scenario"];
    let mut table = Table::new("Watches that fire", headings, rows);
    if alerts.iter().all(|alert| alert.reading.scenario.is_none()) {
        table.drop_last_column();
    }
    table
}

/// Publishes a model's readings to the project's watches, and adds what they say to its findings.
pub fn add_alerts(findings: &mut Findings, project: &Project, model: Model, readings: &[Reading]) {
    let alerts = project.subscriptions.alerts(readings.iter().cloned());
    let watches = project.subscriptions.watches.iter();
    let looking = watches.filter(|watch| readings.iter().any(|it| watch.looks_at(it)));
    let looking: Vec<String> = looking.map(ToString::to_string).collect();
    if !alerts.is_empty() {
        Marks::of(model, &alerts, readings).draw(&model.diagram(), &mut findings.overlay);
        findings.exhibits.insert(0, Exhibit::Table(table(&alerts)));
    }
    if !looking.is_empty() {
        let start = match findings.headline.outlook {
            _ if !alerts.is_empty() => "The watches are",
            Outlook::Unknown => "The figures are in doubt, so these watches cannot pass",
            _ => "None of these watches fires",
        };
        findings.assumptions.push(format!("{start}: {}.", looking.join("; ")));
    }
}

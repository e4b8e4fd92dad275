//! The tables of a deployment's answer.

use slackline_base::{items::Id, units::Seconds};
use slackline_view::chart::{Cell, Scale, Table};

use super::LoadAnswer;
use crate::load::{Assessment, CopyLoad, Workload};

/// What a table has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadTable {
    /// Each node.
    Nodes,
    /// Each copy of an object.
    Objects,
    /// Each traced operation of an object.
    Operations,
    /// Each call.
    Calls,
    /// Each link with traffic.
    Links,
}

fn number(value: f64) -> Cell {
    Cell::Number(value, Scale::Number)
}

fn time(time: impl Into<Option<Seconds>>) -> Cell {
    time.into().map_or(Cell::Empty, |it| Cell::Number(it.0, Scale::Time))
}

impl LoadAnswer {
    /// A table with the heaviest rows first, and each row's position in the list that it came from.
    pub fn table(&self, kind: LoadTable) -> (Table, Vec<usize>) {
        let mut table = match kind {
            LoadTable::Nodes => self.nodes(),
            LoadTable::Objects => self.objects(),
            LoadTable::Operations => self.operations(),
            LoadTable::Calls => self.calls(),
            LoadTable::Links => self.links(),
        };
        // In every table, the second column is the one that matters most.
        let mut rows: Vec<_> = table.rows.drain(..).enumerate().collect();
        rows.sort_by(|a, b| b.1[1].compare(&a.1[1]));
        let origins;
        (origins, table.rows) = rows.into_iter().unzip();
        (table, origins)
    }

    fn nodes(&self) -> Table {
        let Assessment { baseline, loads, names, .. } = &self.assessment;
        let rows = names.iter_enumerated().map(|(node, name)| {
            let Workload { objects, replies, requests, processing, self_time } =
                loads.nodes[node].usage;
            let [load, before] = [loads, baseline].map(|it| number(it.nodes[node].load));
            let [objects, replies, requests] = [objects, replies, requests].map(number);
            let [processing, self_time] = [processing, self_time].map(|it| time(Seconds(it)));
            [name.into(), load, before, objects, replies, requests, processing, self_time]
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

    fn objects(&self) -> Table {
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

    fn object_name(&self, id: &Id) -> Cell {
        self.deployment.objects.get(id).map_or(Cell::Empty, |it| it.label().into())
    }

    fn operations(&self) -> Table {
        let rows = self.deployment.operations.iter().map(|it| {
            let (name, object) = ((&it.name).into(), self.object_name(&it.object));
            let [replies, arrivals, failed] =
                [it.replies, it.arrivals, it.failed].map(|it| number(it as f64));
            let total = time(Seconds(it.self_time.0 * it.replies as f64));
            [
                name,
                total,
                object,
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

    fn calls(&self) -> Table {
        let rows = self.deployment.calls.iter().map(|it| {
            let [caller, callee] = [&it.from, &it.to].map(|id| self.object_name(id));
            let rate = Cell::Number(self.rate(it.count).0, Scale::Rate);
            [caller, number(it.count), callee, rate, time(it.wait)]
        });
        Table::new("Calls", ["Caller", "Calls", "Callee", "Rate", "Mean wait"], rows)
    }

    fn links(&self) -> Table {
        let rows = self.assessment.loads.links.iter().map(|it| {
            let [from, to] = it.ends.map(|node| Cell::from(&self.assessment.names[node]));
            let is_measured = it.total_propagation.0 > 0.0;
            let total = if is_measured { time(it.total_propagation) } else { Cell::Empty };
            [from, number(it.load), to, number(it.requests), time(it.propagation), total]
        });
        let headings = ["From", "Load", "To", "Requests", "Mean propagation", "Total propagation"];
        Table::new("Links", headings, rows)
    }

    pub(super) fn advice_table(&self) -> Table {
        let rows = self.assessment.advice().map(|it| {
            [it.title.clone(), it.reason.clone(), format!("{} {}", it.effect(), it.verdict())]
                .map(Cell::from)
        });
        Table::new("Advice", ["What", "Why", "Effect"], rows)
    }

    pub(super) fn plan_table(&self) -> Table {
        let rows = self.moves().map(|(action, peak)| [action.into(), number(peak)]);
        Table::new("Plan", ["Move", "Peak after it"], rows)
    }
}

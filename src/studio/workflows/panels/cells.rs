//! The cells of the table view: what each shows, and the edits that typing or pasting makes.

use slackline_base::{
    items::Id,
    random::{Distribution, Family},
    units::{Seconds, TimeUnit, parse_number, significant},
};
use slackline_project::{Edit, Project};
use slackline_simulation::Pool;
use slackline_workflow::{Workflow, edit::WorkflowEdit};

use crate::studio::{
    fields::{parse_servers, spell},
    workflows::edits::{assign, change_activities, set_servers},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableColumn {
    Activity,
    Mean,
    Servers,
    Pool,
    Distribution,
    Deviation,
    PoolName,
    PoolServers,
    Cost,
}

/// One of the two tables, and what its cells are read against.
#[derive(Clone, Copy)]
pub struct EditableSheet<'a> {
    pub columns: &'static [TableColumn],
    pub project: &'a Project,
    pub workflow: &'a Workflow,
    /// The unit of times that come without one.
    pub bare: TimeUnit,
}

impl TableColumn {
    pub const OF_ACTIVITIES: &[Self] = &[
        Self::Activity,
        Self::Mean,
        Self::Servers,
        Self::Pool,
        Self::Distribution,
        Self::Deviation,
    ];
    pub const OF_POOLS: &[Self] = &[Self::PoolName, Self::PoolServers, Self::Cost];

    pub fn title(self) -> &'static str {
        match self {
            Self::Activity => "Activity",
            Self::Mean => "Mean time",
            Self::Servers | Self::PoolServers => "Servers",
            Self::Pool | Self::PoolName => "Pool",
            Self::Distribution => "Distribution",
            Self::Deviation => "Deviation",
            Self::Cost => "Cost per hour",
        }
    }
}

impl EditableSheet<'_> {
    pub fn rows(self) -> Vec<Id> {
        if self.columns == TableColumn::OF_POOLS {
            return self.project.pools.iter().map(|pool| pool.id.clone()).collect();
        }
        self.workflow.activities().map(|(node, _)| node.id.clone()).collect()
    }

    pub fn text(self, row: &Id, column: TableColumn) -> Option<String> {
        let node = self.workflow.nodes.get(row);
        let activity = node.and_then(|node| node.activity());
        let own_pool = || self.project.pools.get(activity?.pool.as_ref()?);
        Some(match column {
            TableColumn::Activity => node?.label(),
            TableColumn::Mean => spell(activity?.time.stated_mean()),
            TableColumn::Servers => own_pool()?.servers.to_string(),
            TableColumn::Pool => own_pool()?.label(),
            TableColumn::Distribution => activity?.time.family().name().to_owned(),
            TableColumn::Deviation => spell(deviation(&activity?.time)?),
            TableColumn::PoolName => self.project.pools.get(row)?.label(),
            TableColumn::PoolServers => self.project.pools.get(row)?.servers.to_string(),
            TableColumn::Cost => significant(self.project.pools.get(row)?.cost_per_hour, 9),
        })
    }

    /// The edits that put text in a cell. A pool that is not there yet is made.
    pub fn set(self, row: &Id, column: TableColumn, text: &str) -> Result<Vec<Edit>, String> {
        let Self { project, workflow, bare, .. } = self;
        let (text, nodes) = (text.trim(), Vec::from_iter(workflow.nodes.get(row)));
        let time = || Seconds::parse_in(text, bare).map_err(|error| error.to_string());
        let retime = |change: &dyn Fn(&Distribution) -> Distribution| {
            change_activities(workflow, &nodes, |it| it.time = change(&it.time))
        };
        let pool =
            project.pools.get(row).cloned().unwrap_or(Pool { id: row.clone(), ..Pool::new("", 1) });
        Ok(match column {
            TableColumn::Activity => vec![Edit::In(
                workflow.id.clone(),
                WorkflowEdit::Rename(row.clone(), text.to_owned()),
            )],
            TableColumn::Mean => time().map(|mean| retime(&|time| time.with_mean(mean)))?,
            TableColumn::Servers => set_servers(project, workflow, &nodes, parse_servers(text)?),
            TableColumn::Pool => assign(project, workflow, &nodes, text),
            TableColumn::Distribution => {
                let family = Family::named(text).ok_or_else(|| {
                    format!("{text:?} is not one of {}", Family::ALL.map(Family::name).join(", "))
                })?;
                retime(&|time| time.in_family(family))
            }
            TableColumn::Deviation if self.text(row, column).is_none() => {
                return Err("a fixed or exponential time has no deviation to set. Change its distribution first".to_owned());
            }
            TableColumn::Deviation => time().map(|sd| retime(&|time| time.with_deviation(sd)))?,
            TableColumn::PoolName => vec![Edit::PutPool(Pool { name: text.to_owned(), ..pool })],
            TableColumn::PoolServers => {
                let servers = parse_servers(text)?;
                vec![Edit::PutPool(Pool { servers, placeholder: false, ..pool })]
            }
            TableColumn::Cost => {
                let cost_per_hour = parse_number(text).map_err(|error| error.to_string())?;
                vec![Edit::PutPool(Pool { cost_per_hour, ..pool })]
            }
        })
    }

    /// The edits that paste a spreadsheet's cells from one cell on. Empty cells change nothing, and a
    /// first row of headings says which column is which.
    pub fn paste(
        self,
        first_row: usize,
        first_column: usize,
        text: &str,
    ) -> Result<Vec<Edit>, String> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let records: Result<Vec<_>, _> = reader.into_records().collect();
        let mut records = records.map_err(|error| error.to_string())?;
        // The reader skips empty lines, and in a single column they are cells.
        if !text.contains(['\t', '"']) {
            records = text.lines().map(|line| [line].into_iter().collect()).collect();
        }
        let titled = |title: &str| {
            self.columns.iter().copied().find(|it| it.title().eq_ignore_ascii_case(title.trim()))
        };
        let headings: Option<Vec<TableColumn>> =
            records.first().and_then(|record| record.iter().map(titled).collect());
        let columns = headings.as_deref().unwrap_or(&self.columns[first_column..]);

        let (mut project, mut edits, rows) = (self.project.clone(), Vec::new(), self.rows());
        for (offset, (line, record)) in
            (1..).zip(&records).skip(usize::from(headings.is_some())).enumerate()
        {
            let new_pool =
                (self.columns == TableColumn::OF_POOLS).then(|| project.pools.unused_id());
            let row = rows.get(first_row + offset).cloned().or(new_pool);
            let mut cells: Vec<_> =
                record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).collect();
            // Servers and deviations are set last, because they depend on the row's pool and distribution.
            cells.sort_by_key(|(index, _)| {
                matches!(columns.get(*index), Some(TableColumn::Servers | TableColumn::Deviation))
            });
            for (index, cell) in cells {
                let refuse = |cause: &str| {
                    format!("Nothing was pasted. Row {line}, column {}: {cause}", index + 1)
                };
                let row =
                    row.as_ref().ok_or_else(|| refuse("there are more rows than activities"))?;
                let column =
                    *columns.get(index).ok_or_else(|| refuse("the table has no column there"))?;
                let workflow = project.workflows.get(&self.workflow.id).unwrap_or(self.workflow);
                let sheet = EditableSheet { project: &project, workflow, ..self };
                for edit in sheet.set(row, column, cell).map_err(|cause| refuse(&cause))? {
                    edit.clone().apply(&mut project).map_err(|error| refuse(&error.to_string()))?;
                    edits.push(edit);
                }
            }
        }
        Ok(edits)
    }
}

fn deviation(time: &Distribution) -> Option<Seconds> {
    match time {
        Distribution::Normal(bell) | Distribution::LogNormal(bell) | Distribution::Gamma(bell) => {
            Some(bell.sd)
        }
        Distribution::Uniform { .. } | Distribution::Triangular { .. } => {
            Some(Seconds(time.moments().sd()))
        }
        _ => None,
    }
}

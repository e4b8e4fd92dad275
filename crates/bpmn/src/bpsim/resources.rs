//! BPSim's resources as pools, and which of them a task selects.

use std::collections::HashMap;

use slackline_base::{
    calendar::{HOUR, Period},
    files::{Fault, xml::XmlElement},
    items::Id,
};
use slackline_simulation::Pool;

use super::{
    values::{Parameters, Values},
    week,
};
use crate::{parameters::Setter, reference};

/// A resource of the file.
struct BpsimResource<'a> {
    id: &'a str,
    name: &'a str,
    roles: Vec<&'a str>,
}

/// Makes a pool of each resource when a task first selects it.
pub struct BpsimResources<'a> {
    parameters: &'a Parameters<'a>,
    all: Vec<BpsimResource<'a>>,
    /// For each task, the resources that BPMN itself assigns to it.
    performers: HashMap<&'a str, Vec<&'a str>>,
    /// The pool that has been made for each resource.
    made: HashMap<String, Id>,
}

impl<'a> BpsimResources<'a> {
    pub fn of(root: &'a XmlElement, parameters: &'a Parameters<'a>) -> Result<Self, Fault> {
        let mut all = Vec::new();
        for resource in root.children_named("resource") {
            let id = resource.required("id")?;
            let roles = parameters.elements.get(id).into_iter().flat_map(|it| it.all("Role"));
            let roles = roles.filter_map(|role| role.attribute("value")).collect();
            all.push(BpsimResource { id, name: resource.attribute("name").unwrap_or(id), roles });
        }
        let mut performers: HashMap<&str, Vec<&str>> = HashMap::new();
        for task in root.descendants() {
            for assigned in task.children.iter().flat_map(|it| it.children_named("resourceRef")) {
                let id = reference(assigned.text.trim());
                performers.entry(task.attribute("id").unwrap_or_default()).or_default().push(id);
            }
        }
        Ok(Self { parameters, all, performers, made: HashMap::new() })
    }

    pub fn contains(&self, id: &str) -> bool {
        self.all.iter().any(|it| it.id == id)
    }

    /// Lists the pools that can each do a task. Any other kind of selection raises a doubt.
    pub fn select(
        &mut self,
        task: &Id,
        title: &str,
        values: &Values,
        setter: &mut Setter,
    ) -> Result<Vec<Id>, Fault> {
        let (mut chosen, mut is_one_server) = (Vec::new(), true);
        if let Some(selection) = values.get("Selection") {
            let expression = selection.attribute("value").unwrap_or_default();
            let calls: Vec<&str> = expression.split("getResource").skip(1).collect();
            is_one_server = calls.len() < 2
                || expression.contains("orResource") && !expression.contains(" and ");
            for call in calls {
                let names: Vec<&str> = call.split(['\'', '"']).skip(1).step_by(2).collect();
                let quantity = call.rsplit(['\'', '"']).next().unwrap_or_default();
                is_one_server &=
                    matches!(quantity.trim_matches(|it: char| !it.is_ascii_digit()), "" | "1");
                let matches = |it: &BpsimResource| match call.starts_with("ByRoles") {
                    true => names.iter().all(|role| it.roles.contains(role)),
                    false => names.contains(&it.name) || names.contains(&it.id),
                };
                chosen.extend(self.all.iter().filter(|it| matches(it)).map(|it| (it.id, it.name)));
            }
            if chosen.is_empty() {
                let reason = format!(
                    "BPSim's selection for {title} finds no resource of the file, so nothing queues for it."
                );
                setter.leave_out(Some(task), &reason, "Give it a pool, and mark this as checked.");
            }
        } else if !values.all("Quantity").is_empty() {
            // jBPM makes each user task a pool of its own.
            let name = setter.workflow.nodes.get(task).map(|it| it.label()).unwrap_or_default();
            return Ok(vec![self.pool(task.as_str(), &name, setter)?]);
        } else if let Some(assigned) = self.performers.get(task.as_str()) {
            let known = self.all.iter().filter(|it| {
                assigned.contains(&it.id) && self.parameters.elements.contains_key(it.id)
            });
            chosen.extend(known.map(|it| (it.id, it.name)));
            is_one_server = chosen.len() < 2;
        }
        if !is_one_server {
            let reason = format!(
                "BPSim gives {title} several servers at once, and it is simulated with one, so loads are too low."
            );
            let remedy = "Make each team one server of a pool, and mark this as checked.";
            setter.leave_out(Some(task), &reason, remedy);
        }
        let mut pools = Vec::new();
        for (id, name) in chosen {
            let pool = self.pool(id, name, setter)?;
            if !pools.contains(&pool) {
                pools.push(pool);
            }
        }
        Ok(pools)
    }

    fn pool(&mut self, id: &str, name: &str, setter: &mut Setter) -> Result<Id, Fault> {
        if let Some(pool) = self.made.get(id) {
            return Ok(pool.clone());
        }
        let none = Values::default();
        let values = self.parameters.elements.get(id).unwrap_or(&none);
        let before = setter.pool_before(id, name);
        let (servers, calendar) = match self.roster(values) {
            Some((servers, hours)) => {
                (servers, setter.calendar(id, &format!("Hours of {name}"), hours, None))
            }
            None => {
                let reason = format!(
                    "BPSim's quantity or availability of \"{name}\" is not one number of servers on weekly hours, and was left out."
                );
                let remedy = "Set the pool's servers and calendar, and mark this as checked.";
                setter.leave_out(None, &reason, remedy);
                (values.number("Quantity").unwrap_or(1.0), None)
            }
        };
        let cost_per_hour = values.number("UnitCost").unwrap_or(0.0) * HOUR / self.parameters.unit;
        let pool = setter
            .pool(id, Pool { cost_per_hour, calendar, ..before }, servers)
            .map_err(|fault| Fault::at(format_args!("resource \"{name}\""), fault))?;
        self.made.insert(id.to_owned(), pool.clone());
        Ok(pool)
    }

    /// How many servers there are and when, if they are all on duty at the same times.
    fn roster(&self, values: &Values) -> Option<(f64, Vec<Period>)> {
        let [quantity, availability] = ["Quantity", "Availability"]
            .map(|name| week::in_force(values.all(name), &self.parameters.calendars));
        let mut on_duty = Vec::new();
        for (quantity, availability) in quantity?.into_iter().zip(availability?) {
            let is_available = match availability {
                Some(value) if value.name == "BooleanParameter" => value.flag("value")?,
                // jBPM gives hours a day here, and uses them only to report utilization.
                Some(value) => value.number("value").map(|_| true)?,
                None => true,
            };
            let servers = quantity.map_or(Some(1.0), |it| it.number("value"))?;
            on_duty.push(if is_available { servers } else { 0.0 });
        }
        let servers = on_duty.iter().copied().find(|&it| it != 0.0).unwrap_or(0.0);
        let is_level = on_duty.iter().all(|&it| it == 0.0 || it == servers);
        is_level.then(|| (servers, week::periods(|minute| on_duty[minute] == servers)))
    }
}

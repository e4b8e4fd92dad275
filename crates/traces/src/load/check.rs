//! The limits that a deployment must be within before it is scored, drawn or saved.

use std::collections::HashSet;

use slackline_base::{edit::is_on_canvas, items::Id, units::Seconds};

use super::{Deployment, Object};

fn is_count(count: f64) -> bool {
    (0.0..=1e15).contains(&count)
}

const OUT_OF_RANGE: &str = "a count, time or position is negative or too large. Correct it";

impl Deployment {
    /// Refuses what cannot be scored or drawn. The message says where it is and how to correct it.
    pub fn check(&self) -> Result<(), String> {
        let at = |noun: &str, id: &Id, fault: String| format!("{noun} \"{id}\": {fault}");
        let hosted = self.objects.iter().filter(|object| object.node.is_some()).count();
        if hosted.max(self.nodes.len()).max(self.objects.len() / 2) > Self::MAX_OBJECTS {
            return Err("it is over the limit of 20,000 nodes or objects. Split it".to_owned());
        } else if self.period.0 < 1e-9 || !self.period.is_in_range() {
            return Err("its period must be longer than 0. Write it like \"1 s\"".to_owned());
        } else if !self.scoring.weights.is_in_range() {
            return Err("a weight is from 0 to 1,000. Correct it".to_owned());
        } else if let Some(node) = self.nodes.iter().find(|it| !it.at.is_none_or(is_on_canvas)) {
            return Err(at("node", &node.id, OUT_OF_RANGE.to_owned()));
        }
        for object in self.objects.iter() {
            self.check_object(object).map_err(|fault| at("object", &object.id, fault))?;
        }
        for operation in &self.operations {
            known("object", &operation.object, self.objects.contains(&operation.object))
                .map_err(|fault| at("operation", &Id::from(&operation.name), fault))?;
        }
        let is_time = |time: Option<Seconds>| time.is_none_or(Seconds::is_in_range);
        let calls = self
            .calls
            .iter()
            .map(|it| ([&it.from, &it.to], is_count(it.count) && is_time(it.wait)));
        let links = self.links.iter().map(|it| ([&it.from, &it.to], is_time(it.propagation)));
        check_pairs("call", "object", calls, |id| self.objects.contains(id))?;
        check_pairs("link", "node", links, |id| self.nodes.contains(id))
    }

    fn check_object(&self, object: &Object) -> Result<(), String> {
        for node in object.node.iter().chain(&object.try_on) {
            known("node", node, self.nodes.contains(node))?;
        }
        let in_range = is_count(object.arrivals)
            && object.requests.is_none_or(is_count)
            && object.self_time.is_in_range()
            && object.processing.is_none_or(Seconds::is_in_range)
            && object.at.is_none_or(is_on_canvas);
        let fault = if !in_range {
            OUT_OF_RANGE
        } else if self.nodes.contains(&object.id) {
            "a node has the same id. Give each its own"
        } else if object.node.is_none() && !object.try_on.is_empty() {
            "an external object cannot be moved. Give it a node first"
        } else if object.try_on.len() > Object::MAX_COPIES {
            "at most 32 copies can be tried. Remove some"
        } else {
            return Ok(());
        };
        Err(fault.to_owned())
    }
}

fn known(noun: &str, id: &Id, exists: bool) -> Result<(), String> {
    if exists {
        return Ok(());
    }
    Err(format!("no {noun} has the id \"{id}\". Correct the id, or add the {noun}"))
}

/// Each of `pairs` has two ends, and says whether its numbers are in range.
fn check_pairs<'a>(
    noun: &str,
    end_noun: &str,
    pairs: impl Iterator<Item = ([&'a Id; 2], bool)>,
    exists: impl Fn(&Id) -> bool,
) -> Result<(), String> {
    let mut seen = HashSet::new();
    for (ends @ [from, to], in_range) in pairs {
        let at = |fault: &str| format!("{noun} from \"{from}\" to \"{to}\": {fault}");
        ends.iter().try_for_each(|end| known(end_noun, end, exists(end))).map_err(|it| at(&it))?;
        if !in_range {
            return Err(at(OUT_OF_RANGE));
        } else if !seen.insert(ends) {
            return Err(at("it is listed twice. Keep one"));
        }
    }
    Ok(())
}

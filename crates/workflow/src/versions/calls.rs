//! Who calls which definition, and whether every call can be bound and comes to an end.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use slackline_base::items::Id;

use crate::model::Workflow;

/// A call that cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    /// The workflow that makes it.
    pub workflow: Id,
    /// Its node there.
    pub node: Id,
    message: String,
}

/// The variants of each definition.
pub struct Calls<'a>(HashMap<&'a Id, Vec<&'a Workflow>>);

impl<'a> Calls<'a> {
    /// Groups the variants among some workflows by their definitions.
    pub fn among(workflows: impl IntoIterator<Item = &'a Workflow>) -> Self {
        let mut variants: HashMap<_, Vec<_>> = HashMap::new();
        for workflow in workflows {
            if let Some(definition) = workflow.definition() {
                variants.entry(definition).or_default().push(workflow);
            }
        }
        Self(variants)
    }

    /// Whether a definition has a variant.
    pub fn defines(&self, definition: &Id) -> bool {
        self.0.contains_key(definition)
    }

    /// The variants of a definition.
    pub fn variants(&self, definition: &Id) -> impl Iterator<Item = &'a Workflow> + use<'a> {
        self.0.get(definition).cloned().into_iter().flatten()
    }

    /// The definitions that a workflow calls, directly or through others, whether or not they exist.
    pub fn reached_from(&self, workflow: &'a Workflow) -> IndexSet<&'a Id> {
        let called = |workflow: &'a Workflow| workflow.calls().map(|(_, definition)| definition);
        let (mut reached, mut next) = (called(workflow).collect::<IndexSet<_>>(), 0);
        while let Some(definition) = reached.get_index(next) {
            reached.extend(self.variants(definition).flat_map(called));
            next += 1;
        }
        reached
    }

    /// Follows every call of some workflows, and fails at the first that is recursive or dangling.
    pub fn check(&self, callers: Vec<&'a Workflow>) -> Result<(), CallError> {
        let calls = |callers: Vec<&'a Workflow>| {
            callers
                .into_iter()
                .flat_map(|it| it.calls().map(move |(node, called)| (it, node, called)))
        };
        let (mut path, mut sound) = (IndexSet::<&Id>::new(), HashSet::new());
        let mut open = vec![calls(callers)];
        while let Some(remaining) = open.last_mut() {
            let Some((caller, node, called)) = remaining.next() else {
                open.pop();
                sound.extend(path.pop());
                continue;
            };
            let fault = if let Some(first) = path.get_index_of(called) {
                let circle: Vec<String> =
                    path[first..].iter().chain([&called]).map(|it| format!("\"{it}\"")).collect();
                format!("is recursive: {}. Use a loop instead", circle.join(" calls "))
            } else if !self.defines(called) {
                format!(
                    "needs the definition \"{called}\", which is missing. Add it, or call another"
                )
            } else {
                if !sound.contains(called) {
                    path.insert(called);
                    open.push(calls(self.variants(called).collect()));
                }
                continue;
            };
            let message = format!("{} in \"{}\" {fault}.", node.title(), caller.label());
            return Err(CallError { workflow: caller.id.clone(), node: node.id.clone(), message });
        }
        Ok(())
    }
}

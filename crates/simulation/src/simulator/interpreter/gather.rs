//! When an inclusive join may go on.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use crate::network::{Action, LinkIndex, LinkRole, Network, StepIndex};

/// For each link into an inclusive join, the steps from which a token can come to it without
/// passing the join.
#[derive(Default)]
pub struct Upstream(HashMap<LinkIndex, FixedBitSet>);

impl Upstream {
    pub fn new(network: &Network) -> Self {
        let search = |link: LinkIndex| {
            let mut found = FixedBitSet::with_capacity(network.steps.len());
            let mut open = vec![network.links[link].from];
            while let Some(step) = open.pop() {
                if step != network.links[link].to && !found.put(step.index()) {
                    let inputs = network.steps[step].inputs.iter().map(|&it| &network.links[it]);
                    let within_scope = inputs.filter(|input| input.role != LinkRole::Inward);
                    open.extend(within_scope.map(|input| input.from));
                }
            }
            (link, found)
        };
        let joins = network.steps.iter().filter(|step| step.action == Action::Gather);
        Self(joins.flat_map(|join| join.inputs.iter().copied().map(search)).collect())
    }

    /// BPMN's rule: a join waits for a token that can come by an empty link and by no full one.
    pub fn waits(
        &self,
        inputs: &[LinkIndex],
        is_full: impl Fn(LinkIndex) -> bool,
        mut tokens: impl Iterator<Item = StepIndex>,
    ) -> bool {
        tokens.any(|step| {
            let mut ways =
                inputs.iter().filter(|link| self.0[link].contains(step.index())).peekable();
            ways.peek().is_some() && ways.all(|&link| !is_full(link))
        })
    }
}

//! The doubts that show on a drawing itself: placeholders, and ends whose outcome is unclear.

use slackline_base::{
    problem::{Element, Problem},
    verdict::{Cause, Doubt},
};
use slackline_simulation::Pool;

use super::reach::Reach;
use crate::model::{Kind, Node, Workflow};

/// A number that nobody has set, as a mark on the canvas and as a doubt.
pub(crate) struct Placeholder {
    pub element: Element,
    pub doubt: Doubt,
}

impl Placeholder {
    fn new(element: Element, reason: String, remedy: &str) -> Self {
        let doubt = Doubt::new(Cause::Placeholder, reason, remedy);
        let doubt = match &element {
            Element::Node(id) | Element::Flow(id) | Element::Pool(id) => doubt.about(id),
            Element::Workflow => doubt,
        };
        Self { element, doubt }
    }

    pub fn of_pool(pool: &Pool) -> Option<Self> {
        let reason = format!("Pool \"{}\" has a placeholder number of servers.", pool.label());
        let element = Element::Pool(pool.id.clone());
        pool.placeholder.then(|| Self::new(element, reason, "Set the real one."))
    }

    /// Those of the arrivals and of the nodes that cases reach.
    pub fn all_in(workflow: &Workflow, reach: &Reach) -> Vec<Self> {
        let of_arrivals = workflow.arrivals.placeholder.then(|| {
            let reason = "The time between arrivals is a placeholder.".to_owned();
            Self::new(Element::Workflow, reason, "Set the real one.")
        });
        let nodes = workflow.nodes.iter().zip(&reach.reached);
        let unset =
            nodes.filter(|&(node, &reached)| reached && node.placeholder && node.kind.is_step());
        of_arrivals.into_iter().chain(unset.map(|(node, _)| Self::of_node(node))).collect()
    }

    fn of_node(node: &Node) -> Self {
        let (what, remedy) = match node.kind {
            Kind::Exclusive | Kind::Inclusive => {
                ("placeholder probabilities", "Set the real ones.")
            }
            Kind::Boundary(_) => ("placeholder numbers", "Set how often and when it happens."),
            _ => ("a placeholder time", "Set the real one."),
        };
        Self::new(Element::Node(node.id.clone()), format!("{} has {what}.", node.title()), remedy)
    }

    pub fn problem(&self) -> Problem {
        Problem::placeholder(self.element.clone(), self.doubt.to_string())
    }
}

/// The ends that cases reach only after a timer or an error has cut off their work, and further work
/// has followed. That work may rescue a case or only tidy up after it, and the drawing does not say.
pub(crate) fn unstated_outcomes(workflow: &Workflow, reach: &Reach) -> Vec<Doubt> {
    let nodes = &workflow.nodes;
    let cuts = || (0..nodes.len()).filter(|&node| reach.reached[node] && reach.cuts_off[node]);
    if cuts().next().is_none() {
        return Vec::new();
    }
    let without_cuts = reach.spread(workflow, reach.beginnings(), |node| !reach.cuts_off[node]);
    let after_cuts = reach.spread(workflow, cuts().collect(), |_| true);
    let later_work =
        (0..nodes.len()).filter(|&node| after_cuts[node] && nodes[node].kind.is_host());
    let after_later_work = reach.spread(workflow, later_work.collect(), |_| true);
    let is_unclear = |&position: &usize| {
        let node = &nodes[position];
        reach.ways[position].is_empty()
            && node.kind.is_step()
            && !matches!(node.kind, Kind::Raise(_))
            && node.given_outcome().is_none()
            && after_later_work[position]
            && !without_cuts[position]
            && (reach.is_outermost(workflow, node)
                || has_other_way_in(workflow, node, &without_cuts))
    };
    let doubt = |position: usize| {
        let node = &nodes[position];
        let reason = format!(
            "{} is reached only after a timer or an error has cut off a case's work, and counts it as done.",
            node.title()
        );
        let remedy =
            "Set its outcome: done if the work after the cut rescues the case, else failed.";
        Doubt::new(Cause::UnstatedOutcome, reason, remedy).about(&node.id)
    };
    (0..nodes.len()).filter(is_unclear).map(doubt).collect()
}

/// Whether cases enter the scope around a node without a cut. If not, the end after that scope has
/// the doubt, and those within it need none.
fn has_other_way_in(workflow: &Workflow, node: &Node, without_cuts: &[bool]) -> bool {
    let scope = node.within.as_ref().and_then(|id| workflow.nodes.position(id));
    scope.is_some_and(|scope| without_cuts[scope])
}

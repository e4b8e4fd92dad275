//! Draws a workflow from its shape. The program's tests and benchmarks use this too.

#![allow(dead_code, reason = "each program uses a part")]

use slackline_base::{items::Id, random::Distribution, units::Seconds};
use slackline_simulation::Arrivals;
use slackline_workflow::{Activity, Flow, Kind, Node, Variant, Workflow};

/// The shape of a workflow.
#[derive(Clone, Debug)]
pub enum Shape {
    Do(String, Distribution),
    Call(&'static str),
    Then(Vec<Shape>),
    Either(Vec<Shape>),
    Beside(Vec<Shape>),
    /// Once or more.
    Loop(Box<Shape>),
}

/// An activity that takes a second.
pub fn step(name: impl ToString) -> Shape {
    takes(name, 1.0)
}

pub fn takes(name: impl ToString, seconds: f64) -> Shape {
    Shape::Do(name.to_string(), Distribution::Fixed(Seconds(seconds)))
}

impl Shape {
    /// A workflow with a case a second, at fixed times.
    pub fn workflow(&self, id: &str) -> Workflow {
        let arrivals = Arrivals::new(Distribution::Fixed(Seconds(1.0)));
        let mut workflow = Workflow { id: id.into(), arrivals, ..Workflow::new("") };
        let start = workflow.nodes.add(Node::new(Kind::Start, ""));
        let last = self.draw(&mut workflow, start);
        let end = workflow.nodes.add(Node::new(Kind::End, ""));
        workflow.connect(&last, &end);
        workflow
    }

    pub fn variant(&self, of: &str, id: &str, when: &str) -> Workflow {
        let variant = Some(Variant { of: of.into(), when: when.parse().unwrap() });
        Workflow { variant, arrivals: Arrivals::default(), ..self.workflow(id) }
    }

    /// Adds it after a node, and returns its last node.
    fn draw(&self, workflow: &mut Workflow, after: Id) -> Id {
        let append = |workflow: &mut Workflow, after: &_, kind, name: &str| {
            let id = workflow.nodes.add(Node::new(kind, name));
            workflow.connect(after, &id);
            id
        };
        match self {
            Self::Do(name, time) => {
                append(workflow, &after, Kind::Activity(Activity::new(time.clone())), name)
            }
            Self::Call(name) => append(workflow, &after, Kind::Call(name.into()), name),
            Self::Then(parts) => parts.iter().fold(after, |after, part| part.draw(workflow, after)),
            Self::Either(parts) | Self::Beside(parts) => {
                let kind =
                    if matches!(self, Self::Either(_)) { Kind::Exclusive } else { Kind::Parallel };
                let split = append(workflow, &after, kind.clone(), "");
                let join = workflow.nodes.add(Node::new(kind, ""));
                for part in parts {
                    let last = part.draw(workflow, split.clone());
                    workflow.connect(&last, &join);
                }
                join
            }
            Self::Loop(body) => {
                let head = append(workflow, &after, Kind::Exclusive, "");
                let last = body.draw(workflow, head.clone());
                let tail = append(workflow, &last, Kind::Exclusive, "");
                workflow.flows.add(Flow { from: tail.clone(), to: head, ..Flow::default() });
                tail
            }
        }
    }
}

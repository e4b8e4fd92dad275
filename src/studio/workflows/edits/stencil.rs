//! The things that can be added to a workflow: single nodes, and whole blocks.

use egui::{Key, Pos2, pos2};
use lucide_icons::Icon;
use slackline_base::{
    items::Id,
    random::Distribution,
    units::{Seconds, Share},
};
use slackline_project::Fragment;
use slackline_simulation::network::Boundary;
use slackline_view::diagram::Diagram;
use slackline_workflow::{Activity, Flow, Kind, Node, Workflow, diagram::diagram};

use crate::studio::canvas::Selection;

/// The positions of two nodes in a stencil, and perhaps the probability of the flow between them.
type StencilFlow = (usize, usize, Option<f64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkflowStencil {
    Start,
    Activity,
    Exclusive,
    Parallel,
    End,
    Note,
    ParallelBlock,
    ChoiceBlock,
    Loop,
    Delay,
    Boundary,
    Inclusive,
    EventBased,
    SubProcess,
    Call,
    Milestone,
    Link,
    Terminate,
    Raise,
    Lane,
    Process,
}

impl WorkflowStencil {
    #[rustfmt::skip]
    pub const ALL: [Self; 21] = {
        use WorkflowStencil::*;
        [
            Start, Activity, Exclusive, Parallel, End, ParallelBlock, ChoiceBlock, Loop, Note,
            Delay, Boundary, Inclusive, EventBased, SubProcess, Call, Milestone, Link, Terminate,
            Raise, Lane, Process,
        ]
    };
    /// Those that have a button beside the canvas.
    pub const PALETTE: [Self; 9] = *Self::ALL.first_chunk().unwrap();
    /// Those that have a button on the pad beside a selected node.
    pub const USUAL: [Self; 7] = *Self::ALL.split_at(1).1.first_chunk().unwrap();

    /// Its name, its icon, and the key that appends it.
    fn describe(self) -> (&'static str, Icon, Option<Key>) {
        match self {
            Self::Start => ("start", Icon::Circle, None),
            Self::Activity => ("activity", Icon::RectangleHorizontal, Some(Key::T)),
            Self::Exclusive => ("exclusive gateway", Icon::Diamond, Some(Key::G)),
            Self::Parallel => ("parallel gateway", Icon::DiamondPlus, None),
            Self::End => ("end", Icon::CircleStop, Some(Key::Period)),
            Self::Note => ("note", Icon::StickyNote, None),
            Self::ParallelBlock => ("parallel block", Icon::Rows2, Some(Key::P)),
            Self::ChoiceBlock => ("choice block", Icon::Split, Some(Key::X)),
            Self::Loop => ("loop", Icon::Repeat, Some(Key::O)),
            Self::Delay => ("delay", Icon::Clock, Some(Key::D)),
            Self::Boundary => ("boundary event", Icon::AlarmClock, Some(Key::B)),
            Self::Inclusive => ("inclusive gateway", Icon::Diamond, None),
            Self::EventBased => ("event-based gateway", Icon::Diamond, None),
            Self::SubProcess => ("sub-process", Icon::SquarePlus, None),
            Self::Call => ("call", Icon::SquarePlus, None),
            Self::Milestone => ("milestone", Icon::Circle, None),
            Self::Link => ("link", Icon::Circle, None),
            Self::Terminate => ("terminate end", Icon::CircleStop, None),
            Self::Raise => ("error end", Icon::CircleStop, None),
            Self::Lane => ("lane", Icon::Rows2, None),
            Self::Process => ("process", Icon::Rows2, None),
        }
    }

    pub fn noun(self) -> &'static str {
        self.describe().0
    }

    pub fn icon(self) -> Icon {
        self.describe().1
    }

    pub fn key(self) -> Option<Key> {
        self.describe().2
    }

    /// The kind of its first node. A new activity takes as long as the time between arrivals.
    pub fn kind(self, workflow: &Workflow) -> Kind {
        let mean = workflow.usual_time().to_string().parse().unwrap_or(Seconds(60.0));
        match self {
            Self::Start => Kind::Start,
            Self::Activity => Kind::Activity(Activity::new(Distribution::exponential(mean))),
            Self::Delay => Kind::Delay(Distribution::Fixed(mean)),
            Self::Boundary => Kind::Boundary(Boundary {
                on: Id::default(),
                interrupts: true,
                probability: Share(1.0),
                after: Some(Distribution::Fixed(mean)),
            }),
            Self::Inclusive => Kind::Inclusive,
            Self::EventBased => Kind::EventBased,
            Self::SubProcess => Kind::SubProcess,
            Self::Call => Kind::Call(Id::default()),
            Self::Milestone => Kind::Milestone,
            Self::Link => Kind::Jump(Id::default()),
            Self::Terminate => Kind::Terminate,
            Self::Raise => Kind::Raise(Id::default()),
            Self::Lane => Kind::Lane,
            Self::Process => Kind::Process,
            Self::Exclusive | Self::ChoiceBlock | Self::Loop => Kind::Exclusive,
            Self::Parallel | Self::ParallelBlock => Kind::Parallel,
            Self::End => Kind::End,
            Self::Note => Kind::Note,
        }
    }

    /// Whether it is one node, which another can be changed to.
    pub fn is_single(self) -> bool {
        use WorkflowStencil::*;
        !matches!(self, ParallelBlock | ChoiceBlock | Loop | SubProcess | Lane | Process)
    }

    /// Whether it can come after a node, or on one.
    pub fn follows(self) -> bool {
        !matches!(self, Self::Start | Self::Note | Self::Lane | Self::Process)
    }

    /// Whether a flow can pass through it.
    pub fn splices(self) -> bool {
        use WorkflowStencil::*;
        self.follows() && !matches!(self, End | Terminate | Raise | Link | Boundary)
    }

    /// Whether it can be appended to what is selected.
    pub fn can_follow(self, workflow: &Workflow, selection: &Selection) -> bool {
        let takes = |node: &Node| match self {
            Self::Boundary => node.kind.is_host(),
            _ => node.kind.refuses_output().is_none(),
        };
        let node = selection.only_figure().and_then(|id| workflow.nodes.get(id));
        self.follows() && node.is_some_and(takes)
            || selection.only_connector().is_some() && self.splices()
    }

    /// Its nodes and flows. Flows enter its first node, which is at the origin, and leave its last
    /// that is not within another.
    pub(super) fn fragment(self, workflow: &Workflow) -> Fragment {
        let (own, activity) = (self.kind(workflow), Self::Activity.kind(workflow));
        let origin = (own.clone(), Pos2::ZERO);
        let (nodes, flows): (_, &[StencilFlow]) = match self {
            Self::ParallelBlock | Self::ChoiceBlock => (
                vec![
                    origin,
                    (activity.clone(), pos2(140.0, 0.0)),
                    (activity, pos2(140.0, 120.0)),
                    (own, pos2(280.0, 0.0)),
                ],
                &[(0, 1, None), (0, 2, None), (1, 3, None), (2, 3, None)],
            ),
            Self::Loop => (
                vec![origin, (activity, pos2(130.0, 0.0)), (own, pos2(260.0, 0.0))],
                &[(0, 1, None), (1, 2, None), (2, 0, Some(0.2))],
            ),
            Self::SubProcess => (
                vec![
                    origin,
                    (Kind::Start, pos2(-150.0, 0.0)),
                    (activity, Pos2::ZERO),
                    (Kind::End, pos2(150.0, 0.0)),
                ],
                &[(1, 2, None), (2, 3, None)],
            ),
            _ => (vec![origin], &[]),
        };
        let id = |index: usize| Id::from(index.to_string());
        let mut names = (1..).map(|number| format!("Activity {number}"));
        let taken: std::collections::HashSet<&str> =
            workflow.nodes.iter().map(|node| &*node.name).collect();
        let node = |(index, (kind, at)): (usize, (Kind, Pos2))| {
            let name = match kind {
                Kind::Activity(_) => names.find(|it| !taken.contains(&**it)).unwrap_or_default(),
                _ => String::new(),
            };
            let within = (self == Self::SubProcess && index > 0).then(|| id(0));
            Node { id: id(index), within, at: Some(at), ..Node::new(kind, &name) }
        };
        let flow = |(index, &(from, to, odds)): (usize, &StencilFlow)| Flow {
            id: id(index),
            from: id(from),
            to: id(to),
            probability: odds.map(Share),
            ..Flow::default()
        };
        Fragment {
            nodes: nodes.into_iter().enumerate().map(node).collect(),
            flows: flows.iter().enumerate().map(flow).collect(),
            ..Fragment::default()
        }
    }

    /// How it looks while it is carried.
    pub fn ghost(self, workflow: &Workflow) -> Diagram {
        let Fragment { nodes, flows, .. } = self.fragment(workflow);
        diagram(&Workflow { nodes, flows, ..Workflow::new("") })
    }
}

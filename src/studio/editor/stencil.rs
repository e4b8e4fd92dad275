//! The things that can be added to a workflow: single nodes, and whole blocks.

use egui::{Key, Pos2, pos2};
use lucide_icons::Icon;

use crate::{
    diagram::{Diagram, workflow::diagram},
    items::Id,
    project::Fragment,
    random::Distribution,
    studio::canvas::Selection,
    units::{Seconds, Share},
    workflow::{Activity, Flow, Kind, Node, Workflow},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stencil {
    Start,
    Activity,
    Exclusive,
    Parallel,
    End,
    Note,
    ParallelBlock,
    ChoiceBlock,
    Loop,
}

impl Stencil {
    pub const NODES: [Self; 6] =
        [Self::Start, Self::Activity, Self::Exclusive, Self::Parallel, Self::End, Self::Note];
    /// Those that a flow can lead into.
    pub const FOLLOWING: [Self; 7] = [
        Self::Activity,
        Self::Exclusive,
        Self::Parallel,
        Self::End,
        Self::ParallelBlock,
        Self::ChoiceBlock,
        Self::Loop,
    ];
    pub const ALL: [Self; 9] = {
        let [start, activity, exclusive, parallel, end, note] = Self::NODES;
        [
            start,
            activity,
            exclusive,
            parallel,
            end,
            Self::ParallelBlock,
            Self::ChoiceBlock,
            Self::Loop,
            note,
        ]
    };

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
        match self {
            Self::Start => Kind::Start,
            Self::Activity => {
                let mean = workflow.arrivals.every.stated_mean();
                Kind::Activity(Activity::new(Distribution::exponential(
                    mean.to_string().parse().unwrap_or(Seconds(60.0)),
                )))
            }
            Self::Exclusive | Self::ChoiceBlock | Self::Loop => Kind::Exclusive,
            Self::Parallel | Self::ParallelBlock => Kind::Parallel,
            Self::End => Kind::End,
            Self::Note => Kind::Note,
        }
    }

    /// Whether a flow can pass through it.
    pub fn splices(self) -> bool {
        !matches!(self, Self::Start | Self::End | Self::Note)
    }

    /// Whether it can be appended to what is selected.
    pub fn can_follow(self, workflow: &Workflow, selection: &Selection) -> bool {
        let node = selection.only_figure().and_then(|id| workflow.nodes.get(id));
        node.is_some_and(|node| node.kind.refuses_output().is_none())
            || selection.only_connector().is_some() && self.splices()
    }

    /// Its nodes and flows. Flows enter its first node, which is at the origin, and leave its last.
    pub(super) fn fragment(self, workflow: &Workflow) -> Fragment {
        let (own, activity) = (self.kind(workflow), Self::Activity.kind(workflow));
        let origin = (own.clone(), Pos2::ZERO);
        let (nodes, flows): (Vec<(Kind, Pos2)>, &[(usize, usize, Option<f64>)]) = match self {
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
            _ => (vec![origin], &[]),
        };
        let id = |index: usize| Id::from(index.to_string());
        let mut names = (1..).map(|number| format!("Activity {number}"));
        let taken: std::collections::HashSet<&str> =
            workflow.nodes.iter().map(|node| &*node.name).collect();
        let node = |(index, (kind, at)): (usize, (Kind, Pos2))| {
            let name = matches!(kind, Kind::Activity(_))
                .then(|| names.find(|name| !taken.contains(&**name)))
                .flatten();
            Node { id: id(index), at: Some(at), ..Node::new(kind, &name.unwrap_or_default()) }
        };
        let flow = |(index, &(from, to, odds)): (usize, &(usize, usize, Option<f64>))| Flow {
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

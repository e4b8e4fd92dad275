//! The shapes of a workflow.

use emath::{Pos2, Vec2};
use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::Attributes,
    edit::is_on_canvas,
    items::{Id, is_default, item, labelled},
    random::Distribution,
    units::{Seconds, Share},
};
use slackline_simulation::network::{Boundary, CaseOutcome};

use super::Draw;

/// An event, activity, gateway, container or note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// Its id within the workflow.
    pub id: Id,
    /// Its label, or a note's text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// What it does.
    pub kind: Kind,
    /// For an end, the outcome of the cases that reach it. If unstated, it depends on how they got there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<CaseOutcome>,
    /// For an error end in a process that is called from several places, the boundary events that
    /// catch it on the other calls. The nearest one around the case happens.
    #[serde(default, skip_serializing_if = "is_default")]
    pub also_sets_off: Vec<Id>,
    /// The name by which an activity or call is matched when versions are compared, if not its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub concept: String,
    /// How an activity, sub-process or call changes a case's attributes as it ends.
    #[serde(default, skip_serializing_if = "Attributes::is_empty")]
    pub sets: Attributes<Draw>,
    /// The sub-process or process that it is part of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: Option<Id>,
    /// Its centre. Without one, it is laid out automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
    /// Its width and height, where they differ from the usual.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<Vec2>,
    /// The middle of a label outside it, relative to its centre, if the label has been moved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label_at: Option<Vec2>,
    /// Its type in BPMN, such as `userTask` or `message`. That changes only its look, except that
    /// nothing starts an `eventSubProcess`, and errors and timers bear on the [`CaseOutcome`]. For a
    /// process, it is the id of the BPMN process behind it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: String,
    /// Whether its time or probabilities are stand-ins that nobody has set yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeholder: bool,
}

item!(Node, "node");
labelled!(Node);

/// What a node does. As in BPMN, several flows into anything but a parallel or inclusive gateway are
/// alternatives, and several flows out of anything but a gateway all run at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Where cases begin. Several starts of one process are equally likely.
    Start,
    /// Ends the path that reaches it. A case is done when all its paths are.
    End,
    /// Ends every path of its process or sub-process.
    Terminate,
    /// Ends its path, and sets off this boundary event of a sub-process around it.
    Raise(Id),
    /// Work that takes time.
    Activity(Activity),
    /// A wait on the clock that needs nobody.
    Delay(Distribution),
    /// An event that takes no time.
    Milestone,
    /// Goes on at this node, with no flow drawn between them.
    Jump(Id),
    /// An event on the edge of an activity, sub-process or call.
    Boundary(Boundary),
    /// Sends each case down one of its flows.
    Exclusive,
    /// Waits for every incoming flow, then takes every outgoing one.
    Parallel,
    /// Waits for all that can still come, then takes each flow by its own probability.
    Inclusive,
    /// Takes the flow whose delay ends first.
    EventBased,
    /// Runs the nodes within it, and goes on when all their paths have ended.
    SubProcess,
    /// Runs this process of the workflow, or else the definition of this name, as a sub-process.
    Call(Id),
    /// A BPMN pool. Each case runs it, beside any others, unless it is there to be called.
    Process,
    /// A band that says who does the activities on it.
    Lane,
    /// Text for the reader. It has no effect on the answer.
    Note,
}

/// Work that takes time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Activity {
    /// Who does it. Without a pool, nobody queues for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: Option<Id>,
    /// How long the work takes, not counting the queue.
    pub time: Distribution,
    /// Other pools that can do it. The server that has been idle longest takes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub or: Vec<Alternative>,
    /// A free server takes the waiting work of highest priority. Work in hand is never set aside.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: i32,
    /// The time that its own visits should stay within, for the paper's way of sizing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: Option<Seconds>,
    /// The share of its visits that should stay within that time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub share: Option<Share>,
}

/// Another pool that can do an activity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    /// The pool.
    pub pool: Id,
    /// How long it takes for the work.
    pub time: Distribution,
}

impl Activity {
    /// Work that needs no pool.
    pub fn new(time: Distribution) -> Self {
        Self { pool: None, time, or: Vec::new(), priority: 0, within: None, share: None }
    }

    /// Work that any of some pools can do. If there are none, it takes the time `otherwise`.
    pub fn by(options: impl IntoIterator<Item = Alternative>, otherwise: Distribution) -> Self {
        let mut options = options.into_iter();
        let (pool, time) =
            options.next().map_or((None, otherwise), |first| (Some(first.pool), first.time));
        Self { pool, or: options.collect(), ..Self::new(time) }
    }

    /// The pools that can do it, each with its time.
    pub fn options(&self) -> impl Iterator<Item = (&Id, &Distribution)> {
        let first = self.pool.iter().map(|pool| (pool, &self.time));
        first.chain(self.or.iter().map(|it| (&it.pool, &it.time)))
    }

    /// The pools that can do it.
    pub fn pools(&self) -> impl Iterator<Item = &Id> {
        self.options().map(|(pool, _)| pool)
    }

    /// Changes its first pool. Taking that away takes the other pools away too.
    pub fn set_pool(&mut self, pool: Option<Id>) {
        self.or.retain(|other| pool.as_ref().is_some_and(|pool| *pool != other.pool));
        self.pool = pool;
    }

    /// Replaces each of its pools with another, or with none.
    pub fn map_pools(&mut self, map: impl Fn(&Id) -> Option<Id>) {
        let kept = self
            .options()
            .filter_map(|(pool, time)| Some(Alternative { pool: map(pool)?, time: time.clone() }));
        let Self { pool, time, or, .. } = Self::by(kept, self.time.clone());
        (self.pool, self.time, self.or) = (pool, time, or);
    }
}

impl Kind {
    /// What people call a node of this kind.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Start => "Start",
            Self::End => "End",
            Self::Terminate => "Terminate end",
            Self::Raise(_) => "Error end",
            Self::Activity(_) => "Activity",
            Self::Delay(_) => "Delay",
            Self::Milestone => "Milestone",
            Self::Jump(_) => "Link",
            Self::Boundary(_) => "Boundary event",
            Self::Exclusive => "Exclusive gateway",
            Self::Parallel => "Parallel gateway",
            Self::Inclusive => "Inclusive gateway",
            Self::EventBased => "Event-based gateway",
            Self::SubProcess => "Sub-process",
            Self::Call(_) => "Call",
            Self::Process => "Process",
            Self::Lane => "Lane",
            Self::Note => "Note",
        }
    }

    /// Whether cases pass through it.
    pub fn is_step(&self) -> bool {
        !matches!(self, Self::Note | Self::Lane | Self::Process)
    }

    /// Whether it is a gateway.
    pub fn is_gateway(&self) -> bool {
        matches!(self, Self::Exclusive | Self::Parallel | Self::Inclusive | Self::EventBased)
    }

    /// Whether other nodes can be within it.
    pub fn is_scope(&self) -> bool {
        matches!(self, Self::SubProcess | Self::Process)
    }

    /// Whether a boundary event can be attached to it.
    pub fn is_host(&self) -> bool {
        matches!(self, Self::Activity(_) | Self::SubProcess | Self::Call(_))
    }

    /// Whether it takes one outgoing flow, by probabilities that add up to 1.
    pub fn chooses(&self) -> bool {
        *self == Self::Exclusive
    }

    /// Whether its outgoing flows have probabilities.
    pub fn has_odds(&self) -> bool {
        matches!(self, Self::Exclusive | Self::Inclusive)
    }

    /// The other node that it names.
    pub fn reference(&self) -> Option<&Id> {
        match self {
            Self::Raise(id)
            | Self::Jump(id)
            | Self::Call(id)
            | Self::Boundary(Boundary { on: id, .. }) => Some(id),
            _ => None,
        }
    }

    /// The other node that it names, to change.
    pub fn reference_mut(&mut self) -> Option<&mut Id> {
        match self {
            Self::Raise(id)
            | Self::Jump(id)
            | Self::Call(id)
            | Self::Boundary(Boundary { on: id, .. }) => Some(id),
            _ => None,
        }
    }

    /// Every distribution in it.
    pub fn times(&self) -> Vec<&Distribution> {
        match self {
            Self::Activity(activity) => {
                [&activity.time].into_iter().chain(activity.or.iter().map(|it| &it.time)).collect()
            }
            Self::Delay(time) | Self::Boundary(Boundary { after: Some(time), .. }) => vec![time],
            _ => Vec::new(),
        }
    }

    /// Why no flow may enter it, if none may.
    pub fn refuses_input(&self) -> Option<&'static str> {
        match self {
            Self::Start => Some("No flow can enter a start"),
            Self::Boundary(_) => Some("No flow can enter a boundary event"),
            _ => (!self.is_step()).then_some("A note, lane or process takes no flows"),
        }
    }

    /// Why no flow may leave it, if none may.
    pub fn refuses_output(&self) -> Option<&'static str> {
        match self {
            Self::End | Self::Terminate | Self::Raise(_) => Some("No flow can leave an end"),
            Self::Jump(_) => Some("No flow can leave a link"),
            _ if self.is_step() => None,
            _ => self.refuses_input(),
        }
    }
}

impl Node {
    /// A node with no id or position yet.
    pub fn new(kind: Kind, name: &str) -> Self {
        Self {
            id: Id::default(),
            name: name.to_owned(),
            kind,
            outcome: None,
            also_sets_off: Vec::new(),
            concept: String::new(),
            sets: Attributes::default(),
            within: None,
            at: None,
            size: None,
            label_at: None,
            style: String::new(),
            placeholder: false,
        }
    }

    /// Whether its position, size and times are within the limits.
    pub fn is_in_range(&self) -> bool {
        let points = [self.at, self.size.map(Vec2::to_pos2), self.label_at.map(Vec2::to_pos2)];
        points.into_iter().flatten().all(is_on_canvas)
            && self.size.is_none_or(|size| size.min_elem() >= 1.0)
            && self.kind.times().into_iter().all(Distribution::is_in_range)
            && self.activity().and_then(|it| it.within).is_none_or(Seconds::is_in_range)
    }

    /// Why no flow may lead from it to another node, if none may.
    pub fn refuses_flow(&self, to: &Self) -> Option<&'static str> {
        let crosses = (self.within != to.within)
            .then_some("A flow cannot cross the edge of a process or sub-process");
        self.kind.refuses_output().or(to.kind.refuses_input()).or(crosses)
    }

    /// Its kind and label, to start a sentence: `Activity "Pack"`.
    pub fn title(&self) -> String {
        format!("{} \"{}\"", self.kind.noun(), self.label())
    }

    /// The outcome of every case that ends here: the stated one, or failure at an error that nothing
    /// catches. There is none if it depends on how a case got here.
    pub fn given_outcome(&self) -> Option<CaseOutcome> {
        let is_error = matches!(self.kind, Kind::End | Kind::Terminate) && self.style == "error";
        self.outcome.or(is_error.then_some(CaseOutcome::Failed))
    }

    /// Its work, if it is an activity.
    pub fn activity(&self) -> Option<&Activity> {
        if let Kind::Activity(activity) = &self.kind { Some(activity) } else { None }
    }

    /// Its work, to change.
    pub fn activity_mut(&mut self) -> Option<&mut Activity> {
        if let Kind::Activity(activity) = &mut self.kind { Some(activity) } else { None }
    }

    /// Its particulars, if it is a boundary event.
    pub fn boundary(&self) -> Option<&Boundary> {
        if let Kind::Boundary(boundary) = &self.kind { Some(boundary) } else { None }
    }
}

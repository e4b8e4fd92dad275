//! What is known about a net: in a sentence, as problems, and as marks on its diagram.

mod tables;
mod words;

use slackline_base::{
    problem::{Element, Problem, Severity},
    progress::{Cancelled, Progress},
    units::{count, first_names},
    verdict::summarize,
};
use slackline_view::{
    chart::Exhibit,
    diagram::{FigureMarks, Overlay},
    findings::{Findings, Headline, Outlook},
};
pub use words::lacks;

use self::words::{MAX_NAMES, run};
use crate::{
    Behaviour, Count, FiringRules, Invariant, Net, PlaceIndex, Settings, TokenBound,
    TransitionIndex,
};

const TOO_LARGE: &str = "Deadlock and bounds are unknown: the net is too large.";

/// What to find out about a net.
#[derive(Clone, Copy, Debug, Default)]
pub struct NetQuestion {
    /// The settings of the first search.
    pub settings: Settings,
    /// Whether a second, slower search finds the live transitions if the first has not.
    pub liveness_later: bool,
    /// Whether to find the place invariants.
    pub invariants: bool,
}

impl NetQuestion {
    /// Asks for all that can be found out, the quickest first.
    pub fn everything() -> Self {
        Self { settings: Settings::default(), liveness_later: true, invariants: true }
    }
}

/// The check of one net.
#[derive(Clone, Debug)]
pub struct NetAnswer {
    /// The net that was checked.
    pub net: Net,
    /// What it can do.
    pub behaviour: Behaviour,
    /// Its place invariants, if they were asked for and are not too many.
    pub invariants: Option<Vec<Invariant>>,
    /// Its deadlock, unbounded places and dead transitions.
    pub problems: Vec<Problem>,
    /// Whether the nearest deadlock is the net's proper end.
    pub stops_at_goal: bool,
    /// A shortest run to a deadlock that is not the proper end.
    pub jam: Option<Vec<TransitionIndex>>,
}

impl NetAnswer {
    /// Answers a question about a net. `grown` hears what the first search has found.
    pub fn of(
        net: &Net,
        question: NetQuestion,
        progress: &Progress,
        grown: impl FnOnce(&Self),
    ) -> Result<Self, Cancelled> {
        let NetQuestion { settings, liveness_later, invariants } = question;
        let mut answer = Self::search(net, settings, progress)?;
        grown(&answer);
        if liveness_later && answer.behaviour.size.is_some() && answer.behaviour.is_live.is_none() {
            answer = Self::search(net, Settings { liveness: true, ..settings }, progress)?;
        }
        if invariants {
            answer.invariants = Invariant::all(&FiringRules::of(net), progress)?;
        }
        Ok(answer)
    }

    fn search(net: &Net, settings: Settings, progress: &Progress) -> Result<Self, Cancelled> {
        let rules = FiringRules::of(net);
        let behaviour = Behaviour::of(&rules, settings, progress)?;
        let last = behaviour.witness.as_ref().and_then(|run| rules.after(run));
        let goal = last.filter(|marking| net.is_goal(marking));
        let jam = match (&goal, behaviour.size) {
            (None, _) => behaviour.witness.clone(),
            (Some(goal), Some(size)) if size.deadlocks != Count::ONE => {
                Behaviour::of(&rules.idling_at(goal), settings, progress)?.witness
            }
            (Some(_), _) => None,
        };
        let (net, problems, stops_at_goal) = (net.clone(), Vec::new(), goal.is_some());
        let answer = Self { net, behaviour, invariants: None, problems, stops_at_goal, jam };
        Ok(Self { problems: answer.find_problems(), ..answer })
    }

    /// The positions of the transitions that can never fire, as far as is known.
    pub fn dead_transitions(&self) -> impl Iterator<Item = TransitionIndex> {
        let known = self.behaviour.can_fire.iter().flat_map(|all| all.iter_enumerated());
        known.filter(|(_, can_fire)| !**can_fire).map(|(transition, _)| transition)
    }

    /// The positions of the places that are known to have no bound.
    pub fn unbounded_places(&self) -> Vec<PlaceIndex> {
        match (&self.behaviour.bounds, &self.behaviour.pump) {
            (Some(bounds), _) => {
                bounds.indices().filter(|&it| bounds[it] == TokenBound::Infinite).collect()
            }
            (None, pump) => pump.iter().flat_map(|pump| pump.growing.clone()).collect(),
        }
    }

    /// The run to show: to a deadlock, or else to the proper end.
    pub fn witness(&self) -> Option<&[TransitionIndex]> {
        self.jam.as_deref().or(self.behaviour.witness.as_deref())
    }

    /// Whether the only marking in which nothing can fire is the proper end.
    fn stops_only_at_goal(&self) -> bool {
        self.stops_at_goal && self.behaviour.size.is_some_and(|size| size.deadlocks == Count::ONE)
    }

    /// The verdict, and below it the doubts or else the size of the search.
    pub fn headline(&self) -> Headline {
        let by_tokens = self.headline_by_tokens();
        let Some(doubts) = summarize(&self.net.doubts()) else { return by_tokens };
        let detail =
            format!("{doubts} By its tokens alone: {} {}", by_tokens.text, by_tokens.detail);
        Headline::new(Outlook::Unknown, "Whether it can deadlock is unknown.", detail)
    }

    fn headline_by_tokens(&self) -> Headline {
        let Behaviour { size, deadlock, listed, .. } = self.behaviour;
        let growing = self.unbounded_places();
        let (outlook, text) = match (self.deadlock_sentence(), deadlock, size) {
            _ if self.net.transitions.is_empty() => {
                return Headline::new(Outlook::Plain, "The net has no transitions yet.", "");
            }
            (stop, ..) if !growing.is_empty() => {
                let labels = growing.iter().map(|&it| self.net.place(it).label());
                let places = first_names(labels, MAX_NAMES / 2);
                let stop = stop.unwrap_or(match deadlock {
                    Some(_) => "No deadlock.".to_owned(),
                    None => "Whether it can deadlock is unknown.".to_owned(),
                });
                (Outlook::Bad, format!("Unbounded: tokens pile up in {places}. {stop}"))
            }
            (Some(stop), ..) if self.stops_only_at_goal() => (Outlook::Good, stop),
            (Some(stop), ..) if self.stops_at_goal && self.jam.is_none() => (Outlook::Close, stop),
            (Some(stop), ..) => (Outlook::Bad, stop),
            (None, _, Some(_)) => (Outlook::Good, "No deadlock, and bounded.".to_owned()),
            (None, _, None) => (Outlook::Close, TOO_LARGE.to_owned()),
        };
        let extent = match (size, &self.behaviour.pump) {
            (Some(size), _) => format!("{}, {}.", size.states.of("state"), size.edges.of("edge")),
            (None, Some(pump)) => {
                format!("It can repeat {} for ever.", run(&self.net, &pump.round))
            }
            (None, None) => format!(
                "The search stopped at its limit after {}, so their number is unknown.",
                Count::Exact(listed as u64).of("state")
            ),
        };
        let sentences = [Some(extent), self.bound_sentence(), self.liveness_sentence()];
        Headline::new(outlook, text, Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    }

    /// Says when it deadlocks, if it can.
    fn deadlock_sentence(&self) -> Option<String> {
        let when = match self.witness() {
            None => return self.behaviour.deadlock?.then(|| "A deadlock is reachable.".to_owned()),
            Some([]) => "at the start".to_owned(),
            Some(run) => format!("after {}", count(run.len(), "firing")),
        };
        Some(match (self.stops_at_goal, &self.jam) {
            _ if self.stops_only_at_goal() => {
                format!("It stops only at its proper end, {when} at the least.")
            }
            (true, Some(_)) => format!("Deadlock {when}, though it can also end properly."),
            (true, None) => format!("It can end properly {when}, and may also deadlock."),
            (false, _) => format!("Deadlock {when}."),
        })
    }

    fn bound_sentence(&self) -> Option<String> {
        match self.behaviour.bounds.as_ref()?.iter().max()? {
            TokenBound::Finite(most) => {
                Some(format!("At most {} in a place.", count(*most, "token")))
            }
            TokenBound::Infinite => None,
        }
    }

    fn liveness_sentence(&self) -> Option<String> {
        match (self.dead_transitions().count(), self.behaviour.deadlock) {
            (0, Some(true)) => None,
            (0, _) => {
                Some(match self.behaviour.is_live.as_ref()?.iter().filter(|live| !**live).count() {
                    0 => "Every transition is live.".to_owned(),
                    mortal => {
                        format!("Not live: {} can stop for good.", count(mortal, "transition"))
                    }
                })
            }
            (dead, _) => Some(format!("{} can never fire.", count(dead, "transition"))),
        }
    }

    fn find_problems(&self) -> Vec<Problem> {
        let net = &self.net;
        let deadlock = self.jam.as_deref().filter(|_| !net.transitions.is_empty()).map(|witness| {
            let Some(&last) = witness.last() else {
                let message = "Nothing can fire at the start. Add tokens.";
                return Problem::warning(Element::Workflow, message);
            };
            let message = format!("Nothing can fire after {}.", run(net, witness));
            Problem::warning(Element::Node(net.transition(last).id.clone()), message)
        });
        let unbounded = self.unbounded_places().into_iter().map(|it| net.place(it)).map(|place| {
            let remedy = "Give it a capacity, or take out what is put in";
            let message = format!("Place \"{}\" is unbounded. {remedy}.", place.label());
            Problem::warning(Element::Node(place.id.clone()), message)
        });
        let dead = self.dead_transitions().map(|it| net.transition(it)).map(|transition| {
            let remedy = "Check its arcs and the first tokens";
            let message =
                format!("Transition \"{}\" can never fire. {remedy}.", transition.label());
            Problem::warning(Element::Node(transition.id.clone()), message)
        });
        deadlock.into_iter().chain(unbounded).chain(dead).collect()
    }

    /// The marks for the net's diagram: the bounds that are above 1, and what is dead or unbounded.
    pub fn overlay(&self) -> Overlay {
        let places = self.net.places.len();
        let mut figures = vec![FigureMarks::default(); places + self.net.transitions.len()];
        for (marks, bound) in figures.iter_mut().zip(self.behaviour.bounds.iter().flatten()) {
            if *bound > TokenBound::Finite(1) {
                marks.caption = format!("at most {bound}");
            }
        }
        let unbounded = self.unbounded_places().into_iter().map(|it| (it.index(), "unbounded"));
        let dead = self.dead_transitions().map(|it| (places + it.index(), "never fires"));
        for (figure, caption) in unbounded.chain(dead) {
            figures[figure].caption = caption.to_owned();
            figures[figure].problem = Some(Severity::Warning);
        }
        Overlay { figures, connectors: Vec::new() }
    }
}

/// The whole answer for a net, as a report shows it.
pub fn findings(net: &Net, progress: &Progress) -> Result<Findings, Cancelled> {
    const METHOD: &str = "Every reachable marking is covered, under the untimed firing rule.";
    let answer = NetAnswer::of(net, NetQuestion::everything(), progress, |_| {})?;
    let tables = [
        answer.witness_table(),
        Some(answer.places()),
        Some(answer.transitions()),
        answer.invariant_table(),
    ];
    let method = answer.behaviour.size.map(|_| METHOD.to_owned());
    let problems = answer.problems.iter().map(Problem::to_string);
    Ok(Findings {
        headline: answer.headline(),
        overlay: answer.overlay(),
        exhibits: tables.into_iter().flatten().map(Exhibit::Table).collect(),
        assumptions: method.into_iter().chain(problems).collect(),
        ..Findings::default()
    })
}

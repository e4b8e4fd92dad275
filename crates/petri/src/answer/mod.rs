//! What is known about a net: in a sentence, as problems, and as marks on its diagram.

mod tables;
mod words;

use slackline_base::{
    problem::{Element, Problem, Severity},
    progress::{Cancelled, Progress},
    units::count,
    verdict::summarize,
};
use slackline_view::{
    chart::Exhibit,
    diagram::{FigureMarks, Overlay},
    findings::{Findings, Headline, Outlook},
};
pub use words::{lacks, run};

use crate::{Behaviour, Bound, Count, Invariant, Net, Rules, Settings};

/// The check of one net. Its numbers are positions in that net.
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
    pub jam: Option<Vec<usize>>,
}

impl NetAnswer {
    /// Searches the markings of a net.
    pub fn of(net: &Net, settings: Settings, progress: &Progress) -> Result<Self, Cancelled> {
        let rules = Rules::of(net);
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

    /// It with the place invariants.
    pub fn with_invariants(self, progress: &Progress) -> Result<Self, Cancelled> {
        Ok(Self { invariants: Invariant::all(&Rules::of(&self.net), progress)?, ..self })
    }

    /// All that can be found out. `early` gets what is known before liveness and the invariants are.
    pub fn in_full(
        net: &Net,
        progress: &Progress,
        early: impl Fn(&Self),
    ) -> Result<Self, Cancelled> {
        let mut answer = Self::of(net, Settings::default(), progress)?;
        early(&answer);
        if answer.behaviour.size.is_some() && answer.behaviour.is_live.is_none() {
            answer = Self::of(net, Settings { liveness: true, ..Settings::default() }, progress)?;
        }
        answer.with_invariants(progress)
    }

    /// The positions of the transitions that can never fire, as far as is known.
    pub fn dead_transitions(&self) -> impl Iterator<Item = usize> {
        let known = self.behaviour.can_fire.iter().flatten().enumerate();
        known.filter(|(_, can_fire)| !**can_fire).map(|(transition, _)| transition)
    }

    /// The positions of the places that are known to have no bound.
    pub fn unbounded_places(&self) -> Vec<usize> {
        match (&self.behaviour.bounds, &self.behaviour.pump) {
            (Some(bounds), _) => {
                (0..bounds.len()).filter(|&it| bounds[it] == Bound::Infinite).collect()
            }
            (None, pump) => pump.iter().flat_map(|pump| pump.growing.clone()).collect(),
        }
    }

    /// The run to show: to a deadlock, or else to the proper end.
    pub fn witness(&self) -> Option<&[usize]> {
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
        let growing: Vec<usize> = self.unbounded_places();
        let (outlook, text) = match (self.stop(), deadlock, size) {
            _ if self.net.transitions.is_empty() => {
                return Headline::new(Outlook::Plain, "The net has no transitions yet.", "");
            }
            (stop, ..) if !growing.is_empty() => {
                let places = words::list(growing.iter().map(|&it| self.net.places[it].label()));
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
            (None, _, None) => (
                Outlook::Close,
                "Deadlock and bounds are unknown: the net is too large.".to_owned(),
            ),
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
        let detail: Vec<String> =
            [Some(extent), self.most_tokens(), self.vitality()].into_iter().flatten().collect();
        Headline::new(outlook, text, detail.join(" "))
    }

    /// The sentence about its deadlock, if it has one.
    fn stop(&self) -> Option<String> {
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

    fn most_tokens(&self) -> Option<String> {
        match self.behaviour.bounds.as_ref()?.iter().max()? {
            Bound::Finite(most) => Some(format!("At most {} in a place.", count(*most, "token"))),
            Bound::Infinite => None,
        }
    }

    fn vitality(&self) -> Option<String> {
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
                return Problem::warning(
                    Element::Workflow,
                    "Nothing can fire at the start. Add tokens.",
                );
            };
            let message = format!("Nothing can fire after {}.", run(net, witness));
            Problem::warning(Element::Node(net.transitions[last].id.clone()), message)
        });
        let unbounded =
            self.unbounded_places().into_iter().map(|it| &net.places[it]).map(|place| {
                let remedy = "Give it a capacity, or take out what is put in";
                let message = format!("Place \"{}\" is unbounded. {remedy}.", place.label());
                Problem::warning(Element::Node(place.id.clone()), message)
            });
        let dead = self.dead_transitions().map(|it| &net.transitions[it]).map(|transition| {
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
            if *bound > Bound::Finite(1) {
                marks.caption = format!("at most {bound}");
            }
        }
        let unbounded = self.unbounded_places().into_iter().map(|place| (place, "unbounded"));
        for (figure, caption) in
            unbounded.chain(self.dead_transitions().map(|it| (places + it, "never fires")))
        {
            (figures[figure].caption, figures[figure].problem) =
                (caption.to_owned(), Some(Severity::Warning));
        }
        Overlay { figures, connectors: Vec::new() }
    }
}

/// All there is to say about it.
pub fn findings(net: &Net, progress: &Progress) -> Result<Findings, Cancelled> {
    const METHOD: &str = "Every reachable marking is covered, under the untimed firing rule.";
    let answer = NetAnswer::in_full(net, progress, |_| {})?;
    let tables = [
        answer.witness_table(),
        Some(answer.places()),
        Some(answer.transitions()),
        answer.invariant_table(),
    ];
    let method = answer.behaviour.size.map(|_| METHOD.to_owned());
    Ok(Findings {
        headline: answer.headline(),
        overlay: answer.overlay(),
        exhibits: tables.into_iter().flatten().map(Exhibit::Table).collect(),
        assumptions: method
            .into_iter()
            .chain(answer.problems.iter().map(Problem::to_string))
            .collect(),
        ..Findings::default()
    })
}

//! The check of a net as tables. Row `i` is place, transition, invariant or step `i`.

use slackline_view::chart::{Cell, Scale, Table};

use super::NetAnswer;
use crate::{Invariant, PlaceIndex, TokenBound};

const UNKNOWN: &str = "unknown";

fn whole(number: impl Into<f64>) -> Cell {
    Cell::Number(number.into(), Scale::Whole)
}

impl NetAnswer {
    /// Each place with its bound.
    pub fn places(&self) -> Table {
        let unbounded = self.unbounded_places();
        let rows = self.net.places.iter().enumerate().map(|(index, place)| {
            let bound = match self.behaviour.bounds.as_ref().map(|bounds| bounds[index]) {
                Some(TokenBound::Finite(most)) => whole(most),
                _ if unbounded.binary_search(&index.into()).is_ok() => {
                    TokenBound::Infinite.to_string().into()
                }
                _ => UNKNOWN.into(),
            };
            [
                place.label().into(),
                whole(place.tokens),
                bound,
                place.capacity.map_or(Cell::Empty, whole),
            ]
        });
        Table::new("Places", ["Place", "Tokens at first", "Most tokens", "Capacity"], rows)
    }

    /// Each transition, with whether it is dead or live.
    pub fn transitions(&self) -> Table {
        let rows = self.net.transitions.iter().enumerate().map(|(index, transition)| {
            let [can_fire, is_live] = [&self.behaviour.can_fire, &self.behaviour.is_live]
                .map(|all| all.as_ref().map(|all| all[index]));
            let is_live = is_live.or(can_fire.filter(|can| !can));
            let word =
                |it: Option<bool>| it.map_or(UNKNOWN, |yes| if yes { "yes" } else { "no" }).into();
            [transition.label().into(), word(can_fire), word(is_live)]
        });
        Table::new("Transitions", ["Transition", "Can fire", "Live"], rows)
    }

    /// The place invariants, if they are known.
    pub fn invariant_table(&self) -> Option<Table> {
        let term =
            |&(place, weight): &(PlaceIndex, u64)| match (weight, self.net.place(place).label()) {
                (1, name) => name,
                (weight, name) => format!("{weight} × {name}"),
            };
        let row = |it: &Invariant| {
            [
                it.terms.iter().map(term).collect::<Vec<_>>().join(" + ").into(),
                whole(it.total as f64),
            ]
        };
        let rows = self.invariants.as_ref()?.iter().map(row);
        Some(Table::new("Place invariants", ["Sum of tokens", "Always"], rows))
    }

    /// The shortest run to a deadlock, if there is one with any steps.
    pub(super) fn witness_table(&self) -> Option<Table> {
        let run = self.jam.as_ref().filter(|run| !run.is_empty())?;
        let rows = (1u32..)
            .zip(run)
            .map(|(step, &it)| [self.net.transition(it).label().into(), whole(step)]);
        Some(Table::new("Shortest run to a deadlock", ["Transition", "Step"], rows))
    }
}

//! Inclusive gateways, in a number of transitions that is linear in their branches.

use foldhash::HashMap;
use slackline_base::index::{IndexVec, index_vec};
use slackline_simulation::network::{LinkIndex, LinkRole, Network, StepIndex};

use super::{Site, translate::Translator};

impl Translator<'_> {
    /// A split decides on one branch after another, and remembers only whether it has taken any.
    pub fn pick(&mut self, step: StepIndex, input: usize) {
        let network = self.network;
        let default = network.steps[step].default_link;
        let mut links = network.steps[step].outputs.clone();
        links.retain(|&link| Some(link) != default);
        let (mut none, mut some) = (Some(input), None);
        for (number, &link) in links.iter().enumerate() {
            let is_last = number + 1 == links.len();
            let is_optional = network.links[link].probability < 1.0;
            let next_some = (!is_last).then(|| self.place_within(step));
            let may_take_none = is_optional && (!is_last || default.is_some());
            let next_none = none.filter(|_| may_take_none).map(|_| self.place_within(step));
            let taken: Vec<usize> = next_some.into_iter().chain([self.place(link)]).collect();
            for before in none.into_iter().chain(some) {
                self.add(step, &[before], &taken);
            }
            if let Some((before, after)) = none.zip(next_none) {
                self.add(step, &[before], &[after]);
            }
            if let Some(before) = some.filter(|_| is_optional) {
                self.add(step, &[before], next_some.as_slice());
            }
            (none, some) = (next_none, next_some);
        }
        if let Some((none, default)) = none.zip(default) {
            let taken = self.place(default);
            self.add(step, &[none], &[taken]);
        }
    }

    /// A join takes in each token as it comes, and remembers only whether any has.
    pub fn gather(&mut self, step: StepIndex) {
        let network = self.network;
        let (arrived, after) =
            (self.place_within(step), self.place(network.steps[step].outputs[0]));
        for input in self.places(&network.steps[step].inputs) {
            self.add(step, &[input], &[arrived]).unless.push(arrived);
            self.add(step, &[input], &[]).reads.push(arrived);
        }
        self.gathers.push(self.net.moves.len());
        self.add(step, &[arrived], &[after]);
    }

    /// Makes each join wait for the tokens that can come by some of its links. One that can come by
    /// any belongs to another round.
    pub fn hold_gathers(&mut self) {
        let network = self.network;
        let mut places: IndexVec<StepIndex, _> = index_vec![Vec::new(); network.steps.len()];
        self.net.places.iter().enumerate().for_each(|(place, site)| places[site.step].push(place));
        for &gather in &self.gathers {
            let join = self.net.moves[gather].step;
            let ways = ways_to(network, join);
            let is_awaited = |&link: &LinkIndex| match network.links[link].to {
                step if step == join => true,
                step => ways.get(&step).is_some_and(|it| it.0 < network.steps[join].inputs.len()),
            };
            let holds = |&place: &usize| match self.net.places[place] {
                Site { link: Some(link), .. } => is_awaited(&link),
                site => {
                    site.step != join && network.steps[site.step].outputs.iter().any(is_awaited)
                }
            };
            let upstream = ways.keys().chain([&join]).flat_map(|&step| &places[step]).copied();
            let mut awaited: Vec<usize> = upstream.filter(holds).collect();
            awaited.sort_unstable();
            self.net.moves[gather].unless.extend(awaited);
        }
    }
}

/// For each step upstream of a join, by how many of its links a token can come, and the last of them.
fn ways_to(network: &Network, join: StepIndex) -> HashMap<StepIndex, (usize, Option<LinkIndex>)> {
    let mut ways: HashMap<StepIndex, (usize, Option<LinkIndex>)> = HashMap::default();
    for &way in &network.steps[join].inputs {
        let mut open = vec![way];
        while let Some(link) = open.pop().map(|link| &network.links[link]) {
            if link.from == join || link.role == LinkRole::Inward {
                continue;
            }
            let (count, last) = ways.entry(link.from).or_default();
            if last.replace(way) != Some(way) {
                *count += 1;
                open.extend(&network.steps[link.from].inputs);
            }
        }
    }
    ways
}

//! Unfolded scopes: how they begin, end and are cancelled.
//!
//! While a scope runs, a place outside it has a token. It ends when inhibitor arcs find it empty.
//! To cancel it is to take that token away, which stops all within it and lets its tokens drain.

use slackline_simulation::network::{Action, LinkIndex, LinkRole, Step, StepIndex};

use super::{END, translate::Translator};

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    parent: usize,
    /// The step that enters it.
    host: StepIndex,
    /// The place that has a token while it runs. A whole case needs one only if it can be terminated.
    running: Option<usize>,
    /// The place after it.
    exit: usize,
    /// The transitions that wait for it to be empty. Any but the first finishes a cancellation.
    closings: Vec<usize>,
}

impl Translator<'_> {
    /// Opens the scope between two places, which begins at the link `door`.
    pub fn unfold(&mut self, host: StepIndex, input: usize, door: LinkIndex, exit: usize) {
        let (network, parent) = (self.network, self.scope);
        let events: Vec<_> = self.boundaries(host).map(|link| (link, self.place(link))).collect();
        let terminates = |step: &Step| {
            step.action == Action::Terminate
                || step.action == (Action::Raise { is_error: true }) && step.catchers.is_empty()
        };
        let is_plain = exit == END && !network.steps.iter().any(terminates);
        let running = (!is_plain).then(|| self.place_within(host));
        let scope = self.scopes.len();
        self.scopes.push(Scope { parent, host, running, exit, closings: Vec::new() });
        self.scope = scope;
        let mut first: Vec<usize> = running.into_iter().chain([self.place(door)]).collect();
        if let Some(running) = running {
            self.close(scope, running, exit);
            for (link, after) in events {
                let event = network.links[link].to;
                match &network.links[link].role {
                    LinkRole::Boundary(boundary) if boundary.probability.0 == 0.0 => {}
                    _ if network.links[link].interrupts() => {
                        let cancelled = self.cancellation(scope, after);
                        self.add(event, &[running], &[cancelled]).is_visible = true;
                    }
                    _ => {
                        let armed = self.place_within(host);
                        first.push(armed);
                        self.add(host, &[armed], &[]);
                        self.add(event, &[armed], &[after]).is_visible = true;
                    }
                }
            }
        }
        self.add(host, &[input], &first);
    }

    fn close(&mut self, scope: usize, before: usize, after: usize) {
        self.scopes[scope].closings.push(self.net.moves.len());
        self.add(self.scopes[scope].host, &[before], &[after]);
    }

    /// A new place, whose token goes on to `after` once a cancelled scope has drained.
    fn cancellation(&mut self, scope: usize, after: usize) -> usize {
        let place = self.place_within(self.scopes[scope].host);
        self.net.places[place].scope = self.scopes[scope].parent;
        self.close(scope, place, after);
        place
    }

    pub fn end(&mut self, step: StepIndex, input: usize) {
        let is_last = self.scope > 0 && self.scopes[self.scope].running.is_none();
        self.add(step, &[input], is_last.then_some(END).as_slice());
    }

    pub fn terminate(&mut self, step: StepIndex, input: usize) {
        self.cancel(self.scope, step, input);
    }

    /// Makes a step end all of a scope that it lies in.
    fn cancel(&mut self, scope: usize, step: StepIndex, input: usize) {
        let Scope { running: Some(running), exit, .. } = self.scopes[scope] else {
            return self.end(step, input);
        };
        let cancelled = self.cancellation(scope, exit);
        self.add(step, &[input, running], &[cancelled]);
    }

    /// Sets off the nearest boundary event that catches what a step throws.
    pub fn raise(&mut self, step: StepIndex, input: usize, is_error: bool) {
        let network = self.network;
        let catching = around(&self.scopes, self.scope).find_map(|scope| {
            let mut links = self.boundaries(self.scopes[scope].host);
            let link =
                links.find(|&it| network.steps[step].catchers.contains(&network.links[it].to))?;
            Some((scope, self.scopes[scope].running?, link))
        });
        let Some((scope, running, link)) = catching else {
            let process = around(&self.scopes, self.scope).find(|&scope| {
                let Scope { parent, host, .. } = self.scopes[scope];
                parent == 0 || network.steps[host].begins_process
            });
            return match process {
                Some(process) if is_error => self.cancel(process, step, input),
                _ => self.end(step, input),
            };
        };
        let event = network.links[link].to;
        let after = self.place(link);
        if self.network.links[link].interrupts() {
            let cancelled = self.cancellation(scope, after);
            self.add(event, &[input, running], &[cancelled]).is_visible = true;
        } else {
            self.add(event, &[input], &[after]).is_visible = true;
        }
    }

    /// Adds the arcs and transitions that depend on all that a scope has come to hold.
    pub fn close_scopes(&mut self) {
        let scopes = std::mem::take(&mut self.scopes);
        let switch =
            |scope: usize| scopes[scope].running.filter(|_| scopes[scope].closings.len() > 1);
        for it in &mut self.net.moves {
            let switches = around(&scopes, self.net.places[it.takes[0]].scope).filter_map(switch);
            it.reads.extend(switches.filter(|place| !it.takes.contains(place)));
        }
        for place in 0..self.net.places.len() {
            for scope in around(&scopes, self.net.places[place].scope) {
                for &closing in &scopes[scope].closings {
                    self.net.moves[closing].unless.push(place);
                }
                if let Some(running) = switch(scope) {
                    self.add(scopes[scope].host, &[place], &[]).unless.push(running);
                }
            }
        }
    }
}

/// A scope and those around it, without the outside.
fn around(scopes: &[Scope], scope: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(scope), |&it| Some(scopes[it].parent)).take_while(|&it| it > 0)
}

//! Moves tokens through gateways, into and out of scopes, and cancels what must stop.

use rand::RngExt;

use super::{
    Interpreter, TokenMove,
    events::Happening,
    frames::{CaseFrame, FrameId},
};
use crate::{
    network::{Action, CaseOutcome, LinkIndex, LinkRole, SUBJECT, Step, StepIndex},
    simulator::{cases::Cases, token::Token},
};

/// The most moves in one instant. More would mean a loop or a recursion that takes no time and never ends.
const MAX_MOVES: usize = 20_000_000;

impl Interpreter<'_> {
    /// Goes on until every token is at rest, and then finds work for the servers that became free.
    pub(super) fn run_moves(&mut self, cases: &mut Cases) {
        // A server whose job has ended takes what was waiting before the case can come back to it.
        self.offer_freed();
        for _ in 0..MAX_MOVES {
            if let Some(next) = self.moves.pop() {
                self.take(next, cases);
            } else if let Some(scope) = self.unsettled.pop() {
                self.settle(scope, cases);
            } else {
                return self.offer_freed();
            }
        }
        cases.endless = true;
        self.moves.clear();
    }

    #[inline]
    fn offer_freed(&mut self) {
        while let Some(server) = self.frames.freed_servers.pop() {
            self.offer(server);
        }
    }

    fn take(
        &mut self,
        TokenMove { link, scope, mut token, was_cut_off }: TokenMove,
        cases: &mut Cases,
    ) {
        if !self.frames.is_live(scope) {
            return;
        }
        let (network, link) = (self.network, self.pass_choices(link, &mut token));
        let index = network.links[link].to;
        let step = &network.steps[index];
        token.time = self.now;
        let onward = |link: LinkIndex, token: Token| TokenMove { link, scope, token, was_cut_off };
        match step.action {
            Action::Arrive | Action::Merge | Action::Choose => match step.junction {
                Some(junction) => {
                    let branch = cases.turn(junction, step.source, token);
                    token.visit = token.visit.wrapping_add(u32::from(self.program.in_loop[index]));
                    self.moves.push(onward(step.outputs[branch], token));
                }
                None => self.moves.push(onward(link, token)),
            },
            Action::Work(task) => {
                let job = self.open_host(scope, index, token);
                self.frames[job].was_cut_off = was_cut_off && network.tasks[task].is_delay;
                self.submit(job, task);
            }
            Action::Enter => {
                let inner = self.open_host(scope, index, token);
                self.unsettled.push(inner);
                let inward = step
                    .outputs
                    .iter()
                    .filter(|&&link| network.links[link].role == LinkRole::Inward);
                self.moves.extend(inward.map(|&link| TokenMove {
                    link,
                    scope: inner,
                    token: token.on_branch(link),
                    was_cut_off,
                }));
            }
            Action::Fork => {
                let copy = |link| {
                    if self.program.overlaps[step.source] { token.on_branch(link) } else { token }
                };
                self.moves.extend(step.outputs.iter().rev().map(|&link| onward(link, copy(link))));
            }
            Action::Pick => {
                let picked = self.pick(index, token);
                self.moves.extend(
                    picked.into_iter().rev().map(|link| onward(link, token.on_branch(link))),
                );
            }
            Action::Race => {
                token.visit = token.visit.wrapping_add(1);
                // A draw depends only on its step and token, so the winner then waits for this same time.
                let time = |link| {
                    network.task_after(link).map_or(0.0, |task| {
                        self.work(task.first_assignment(), network.tasks[task].step, token)
                    })
                };
                let winner =
                    step.outputs.iter().copied().min_by(|&a, &b| time(a).total_cmp(&time(b)));
                self.moves.extend(winner.map(|link| onward(link, token)));
            }
            Action::Join | Action::Gather => {
                if was_cut_off {
                    self.frames[scope].cut_off_at.push(index);
                }
                let parked = &mut self.frames[scope].parked;
                parked.push((link, token.visit));
                let complete = || {
                    step.inputs.iter().all(|&input| parked.iter().any(|&(link, _)| link == input))
                };
                if parked.len() >= step.inputs.len() && complete() {
                    self.release_join(scope, index);
                }
                self.unsettled.push(scope);
            }
            Action::End => {
                self.reach_end(index, scope, was_cut_off, cases);
                self.unsettled.push(scope);
            }
            Action::Terminate => {
                self.reach_end(index, scope, was_cut_off, cases);
                self.empty(scope, cases);
                self.complete(scope, cases);
            }
            Action::Raise { is_error } => {
                let catching = |frame: FrameId| {
                    let mut links = network.steps[self.frames[frame].step].outputs.iter();
                    links.find(|&&link| step.catchers.contains(&network.links[link].to))
                };
                let around =
                    || std::iter::successors(Some(scope), |&frame| self.frames[frame].parent);
                if let Some((host, &link)) =
                    around().find_map(|frame| Some((frame, catching(frame)?)))
                {
                    self.set_off(host, link, cases);
                } else {
                    let process = around().find(|&frame| {
                        let CaseFrame { parent, step, .. } = self.frames[frame];
                        parent.is_none() || network.steps[step].begins_process
                    });
                    self.reach_end(index, scope, was_cut_off, cases);
                    if is_error && let Some(process) = process {
                        self.empty(process, cases);
                        self.complete(process, cases);
                    }
                }
                self.unsettled.push(scope);
            }
        }
    }

    /// Notes what the last step of a path makes of its case.
    #[inline]
    fn reach_end(&mut self, step: StepIndex, scope: FrameId, was_cut_off: bool, cases: &mut Cases) {
        let Some(end) = self.network.steps[step].end else { return };
        let Some(outcome) = self.network.ends[end].outcome(was_cut_off) else {
            self.frames[scope].was_cut_off |= was_cut_off;
            return;
        };
        let mut case = scope;
        while let Some(outer) = self.frames[case].parent {
            case = outer;
        }
        let case = &mut self.frames[case];
        case.outcome = case.outcome.max(Some(outcome));
        cases.count_at_end(case.token.case, end, outcome);
    }

    /// The move of a token along the link of a boundary event.
    fn boundary_move(&self, link: LinkIndex, scope: FrameId, token: Token) -> TokenMove {
        let was_cut_off = self.network.steps[self.network.links[link].to].follows_cut;
        TokenMove { link, scope, token: token.on_branch(link), was_cut_off }
    }

    /// The link that a token is on after the choices and merges ahead of it, or after many of them.
    #[inline]
    fn pass_choices(&self, link: LinkIndex, token: &mut Token) -> LinkIndex {
        let mut link = link;
        for _ in 0..8 {
            let (onward, step) = self.program.tables.shortcuts[link];
            let Some(chooser) = &self.choosers[step] else { return onward };
            link = self.network.steps[step].outputs[chooser.pick(*token)];
            token.visit = token.visit.wrapping_add(u32::from(self.program.in_loop[step]));
        }
        link
    }

    /// The links that an inclusive split takes, each by its own odds. If that leaves none, it takes the
    /// default link, or else one link in proportion to the odds.
    fn pick(&self, step: StepIndex, token: Token) -> Vec<LinkIndex> {
        let Step { outputs: links, default_link, .. } = &self.network.steps[step];
        let odds = |link: LinkIndex| self.network.links[link].probability;
        let mut draws = self.keys[step].draws(token.draw_index());
        let is_taken =
            |&link: &LinkIndex| Some(link) != *default_link && draws.random::<f64>() < odds(link);
        let mut picked: Vec<LinkIndex> = links.iter().copied().filter(is_taken).collect();
        if picked.is_empty() {
            picked.extend(default_link);
        }
        if picked.is_empty() {
            let mut left =
                draws.random::<f64>() * links.iter().map(|&link| odds(link)).sum::<f64>();
            let passes = |link: &&LinkIndex| {
                left -= odds(**link);
                left < 0.0
            };
            picked.extend(links.iter().find(passes).or(links.last()));
        }
        picked
    }

    /// The boundary events of a step that are to happen on a token's visit, with their times if any.
    #[inline]
    fn armed(&self, step: StepIndex, token: Token) -> Vec<(LinkIndex, Option<f64>)> {
        let arm = |&link: &LinkIndex| {
            let LinkRole::Boundary(boundary) = &self.network.links[link].role else { return None };
            let key = self.keys[self.network.links[link].to];
            let time = self.program.tables.timers[link]
                .as_ref()
                .map(|timer| timer.sample(key.part(1).draws(token.draw_index())));
            (key.part(0).draws(token.draw_index()).random::<f64>() < boundary.probability.0)
                .then_some((link, time))
        };
        match &self.network.steps[step].outputs[1..] {
            [] => Vec::new(),
            links => links.iter().filter_map(arm).collect(),
        }
    }

    /// Opens the frame of a job or a scope, and starts its timers.
    #[inline]
    fn open_host(&mut self, scope: FrameId, step: StepIndex, token: Token) -> FrameId {
        let host = self.frames.open(Some(scope), step, token);
        for (link, time) in self.armed(step, token) {
            if let Some(time) = time {
                self.events.push(self.now + time, Happening::Timer(host, link.index() as u32));
            }
        }
        host
    }

    /// A boundary event happens.
    pub(super) fn set_off(&mut self, host: FrameId, link: LinkIndex, cases: &mut Cases) {
        let (Some(scope), token) = (self.frames[host].parent, self.frames[host].token) else {
            return;
        };
        if self.network.links[link].interrupts() {
            self.empty(host, cases);
            self.close_job(host, false, cases);
            self.frames.close(host);
            self.unsettled.push(scope);
        }
        self.moves.push(self.boundary_move(link, scope, token));
    }

    /// Cancels all that is within a frame, innermost first.
    fn empty(&mut self, frame: FrameId, cases: &mut Cases) {
        let (mut within, mut next) = (self.frames[frame].children.clone(), 0);
        while let Some(&inner) = within.get(next) {
            within.extend(&self.frames[inner].children);
            next += 1;
        }
        for inner in within.into_iter().rev() {
            self.close_job(inner, false, cases);
            self.frames.close(inner);
        }
    }

    /// A job, a scope or a whole case has run its course.
    pub(super) fn complete(&mut self, frame: FrameId, cases: &mut Cases) {
        let CaseFrame { parent, step, token, was_cut_off, outcome, .. } = self.frames[frame];
        self.close_job(frame, true, cases);
        self.frames.close(frame);
        let Some(scope) = parent else {
            if self.network.steps[step].source == SUBJECT {
                cases.end(Token { time: self.now, ..token }, outcome.unwrap_or(CaseOutcome::Done));
            }
            return;
        };
        let mut onward =
            TokenMove { link: self.network.steps[step].outputs[0], scope, token, was_cut_off };
        let armed = self.armed(step, token).into_iter().rev();
        for (link, _) in armed.filter(|(_, time)| time.is_none()) {
            let event = self.boundary_move(link, scope, token);
            if self.network.links[link].interrupts() {
                onward = event
            } else {
                self.moves.push(event)
            }
        }
        if !self.frames[scope].parked.is_empty() {
            self.unsettled.push(scope);
        }
        self.moves.push(onward);
    }

    /// Takes one token from each link into a join that has any, and sends one on.
    fn release_join(&mut self, scope: FrameId, join: StepIndex) {
        let (step, frame) = (&self.network.steps[join], &mut self.frames[scope]);
        let taken = step.inputs.iter().filter_map(|&input| {
            Some(frame.parked.remove(frame.parked.iter().position(|it| it.0 == input)?).1)
        });
        let visit = taken.max().unwrap_or(0);
        let was_cut_off = frame.cut_off_at.extract_if(.., |at| *at == join).count() > 0;
        let token = Token { visit, ..frame.token };
        self.moves.push(TokenMove { link: step.outputs[0], scope, token, was_cut_off });
    }

    /// With its tokens at rest, a scope may have an inclusive join that can go on, be done, or be stuck.
    fn settle(&mut self, scope: FrameId, cases: &mut Cases) {
        if !self.frames.is_live(scope) {
            return;
        }
        let (network, frame) = (self.network, &self.frames[scope]);
        let joins = || frame.parked.iter().map(|&(link, _)| network.links[link].to);
        let can_go = |&join: &StepIndex| {
            let tokens = frame.children.iter().map(|&child| self.frames[child].step).chain(joins());
            let is_full = |input| frame.parked.iter().any(|&(link, _)| link == input);
            network.steps[join].action == Action::Gather
                && !self.program.tables.upstream.waits(&network.steps[join].inputs, is_full, tokens)
        };
        let (ready, first) = (joins().find(can_go), joins().next());
        match (ready, first) {
            (Some(join), _) => {
                self.unsettled.push(scope);
                self.release_join(scope, join);
            }
            _ if !frame.children.is_empty() => {}
            (_, None) => self.complete(scope, cases),
            (_, Some(join)) => {
                // A timer may still get the case out of here.
                let mut around = std::iter::successors(Some(frame), |frame| {
                    frame.parent.map(|parent| &self.frames[parent])
                });
                let rescued = around.any(|it| {
                    let armed = self.armed(it.step, it.token);
                    armed
                        .iter()
                        .any(|&(link, time)| time.is_some() && network.links[link].interrupts())
                });
                if !rescued {
                    (cases.stuck, self.stuck_at) = (Some(frame.token.case), Some(join));
                }
            }
        }
    }
}

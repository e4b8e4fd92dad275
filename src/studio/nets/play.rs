//! The token game on the canvas: who fires next, and the tokens on their way.

use std::time::Duration;

use egui::{Context, Ui};
use rand::RngExt;
use slackline_base::random::Key;
use slackline_petri::{ArcKind, FiringRules, Net, TokenGame, TransitionIndex, answer::lacks};
use slackline_view::diagram::{ConnectorMarks, Diagram, FigureMarks, Overlay, Tone};

use crate::studio::{canvas::Camera, editor::Seen, frame::FrameContext};

/// The most firings that a game makes by itself, since it keeps them all.
const MAX_RUN: usize = 1_000_000;
/// The longest that tokens travel, in seconds.
const FLIGHT: f64 = 0.45;

pub struct NetPlayback {
    game: TokenGame,
    enabled: Vec<TransitionIndex>,
    motion: Motion,
    /// The last firing, while its tokens are on their way.
    flight: Option<TransitionIndex>,
    /// Seconds since the last firing.
    clock: f64,
    frame: Seen<u64>,
    /// Firings a second, while it goes on by itself.
    pub speed: f64,
    /// Changes whenever the marks on the canvas do.
    pub version: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Paused,
    /// It plays the rest of the run, and then pauses.
    Scripted,
    /// It plays the rest of the run, and then fires transitions at random.
    Free,
}

impl NetPlayback {
    pub fn new(net: &Net) -> Self {
        let game = TokenGame::new(FiringRules::of(net), Vec::new());
        let enabled = game.rules().enabled(game.marking()).collect();
        Self {
            game,
            enabled,
            motion: Motion::Paused,
            flight: None,
            clock: 0.0,
            frame: Seen::default(),
            speed: 1.5,
            version: 0,
        }
    }

    /// Begins again on a net that has changed.
    pub fn start_over(&mut self, net: &Net) {
        *self = Self { speed: self.speed, version: self.version + 1, ..Self::new(net) };
    }

    pub fn game(&self) -> &TokenGame {
        &self.game
    }

    /// The transitions that can fire now, in order.
    pub fn enabled(&self) -> &[TransitionIndex] {
        &self.enabled
    }

    pub fn is_running(&self) -> bool {
        self.motion != Motion::Paused
    }

    pub fn toggle_running(&mut self) {
        self.motion = if self.is_running() { Motion::Paused } else { Motion::Free };
    }

    /// Plays a run from the start.
    pub fn perform(&mut self, run: Vec<TransitionIndex>) {
        self.game = TokenGame::new(self.game.rules().clone(), run);
        self.moved(None);
        self.motion = Motion::Scripted;
    }

    /// Pauses after so many firings of the run.
    pub fn seek(&mut self, fired: usize) {
        self.game.seek(fired);
        self.motion = Motion::Paused;
        self.moved(None);
    }

    /// Fires the next transition of the run, or else any that is enabled.
    pub fn step(&mut self) {
        let any = || {
            let mut draws = Key::default().draws(self.version);
            self.enabled.get(draws.random_range(0..self.enabled.len().max(1))).copied()
        };
        let next = self.game.future().first().copied().or_else(any);
        let has_fired = next.is_some_and(|transition| self.fire(transition));
        let is_over = self.game.future().is_empty() && self.motion == Motion::Scripted;
        if !has_fired || is_over || self.enabled.is_empty() || self.game.past().len() >= MAX_RUN {
            self.motion = Motion::Paused;
        }
    }

    pub fn fire_or_explain(
        &mut self,
        transition: TransitionIndex,
        net: &Net,
        frame: &FrameContext,
    ) {
        self.motion = Motion::Paused;
        if !self.fire(transition) {
            let lacks = self.lacks(transition, net).into_iter().next();
            let reason =
                lacks.unwrap_or("would put more tokens in a place than can be counted".to_owned());
            frame.refuse(format!("\"{}\" {reason}", net.transition(transition).label()));
        }
    }

    pub fn lacks(&self, transition: TransitionIndex, net: &Net) -> Vec<String> {
        lacks(net, self.game.rules(), transition, self.game.marking())
    }

    fn fire(&mut self, transition: TransitionIndex) -> bool {
        let has_fired = self.game.fire(transition);
        if has_fired {
            self.moved(Some(transition));
        }
        has_fired
    }

    fn moved(&mut self, flight: Option<TransitionIndex>) {
        self.enabled = self.game.rules().enabled(self.game.marking()).collect();
        (self.flight, self.clock, self.version) = (flight, 0.0, self.version + 1);
    }

    /// How far the tokens of the last firing have come, from 0 to 1 and on.
    fn progress(&self) -> f32 {
        (self.clock / FLIGHT.min(0.8 / self.speed)) as f32
    }

    /// Lets time pass. It may be called more than once in a frame.
    pub fn follow(&mut self, context: &Context) {
        if self.frame.changed(context.cumulative_frame_nr()) {
            self.clock += f64::from(context.input(|input| input.stable_dt).min(0.1));
        }
        if self.progress() >= 1.0 && self.flight.take().is_some() {
            self.version += 1;
        }
        if self.is_running() && self.clock * self.speed >= 1.0 {
            self.step();
        }
        if self.flight.is_some() || self.is_running() {
            context.request_repaint_after(Duration::from_millis(10));
        }
    }

    /// The tokens now, the transitions that can fire, and the one that fired last.
    pub fn overlay(&self, net: &Net) -> Overlay {
        let mut tokens = self.game.marking().to_vec();
        let mut connectors = vec![ConnectorMarks::default(); net.arcs.len()];
        let last = self.game.past().last().map(|&it| &net.transition(it).id);
        for (arc, marks) in net.arcs.iter().zip(&mut connectors) {
            marks.tone = (Some(&arc.from) == last || Some(&arc.to) == last).then_some(Tone::Accent);
            // Tokens on their way are not there yet.
            if let Some(place) = net.places.position(&arc.to).filter(|_| Some(&arc.from) == last) {
                tokens[place] = tokens[place].saturating_sub(self.flight.map_or(0, |_| arc.weight));
            }
        }
        let is_stuck = self.enabled.is_empty() && self.flight.is_none();
        let end = if net.is_goal(self.game.marking()) { Tone::Good } else { Tone::Bad };
        let place = |tokens: u32| {
            let tone = (is_stuck && tokens > 0).then_some(end);
            FigureMarks { tokens: Some(tokens), tone, ..FigureMarks::default() }
        };
        let transition = |transition: TransitionIndex| {
            let tone = self.enabled.binary_search(&transition).is_ok().then_some(Tone::Good);
            FigureMarks { tone, ..FigureMarks::default() }
        };
        let transitions = self.game.rules().transitions().map(transition);
        Overlay { figures: tokens.into_iter().map(place).chain(transitions).collect(), connectors }
    }

    /// Paints the tokens of the last firing: first into the transition, and then out of it.
    pub fn paint(&self, ui: &Ui, camera: &Camera, net: &Net, frame: &FrameContext) {
        let Some(id) = self.flight.map(|it| &net.transition(it).id) else { return };
        let (painter, Diagram { connectors, .. }) = (ui.painter_at(camera.screen()), frame.diagram);
        let (is_leaving, part) = (self.progress() >= 0.5, (2.0 * self.progress()).fract());
        for (arc, connector) in net.arcs.iter().zip(connectors) {
            if arc.kind == ArcKind::Normal && *id == *if is_leaving { &arc.from } else { &arc.to } {
                camera.paint_token(&painter, &connector.points, part, frame.palette);
            }
        }
    }
}

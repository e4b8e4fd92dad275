//! The receiver of a deployment, and the measurements of what it gets.

use std::{ops::Range, time::Duration};

use egui::{Context, Ui};
use slackline_base::units::{Seconds, count};
use slackline_traces::{
    load::{Deployment, Nanos, Retention, Traced},
    receiver::{CannotListen, Receiver, Settings, parse_address},
};

use super::Action;
use crate::studio::{
    fields::{Field, row},
    frame::FrameContext,
    job::{Answering, Reporter},
    menus,
};

/// How often the window looks for a new recording.
const LOOK: Duration = Duration::from_millis(250);

struct Listening {
    receiver: Receiver,
    measured: Answering<Traced, Deployment>,
}

#[derive(Default)]
pub struct Monitor {
    settings: Settings,
    /// The traces to count. Without it, all that are kept.
    pub range: Option<Range<Nanos>>,
    listening: Option<Listening>,
}

impl Monitor {
    /// Where it receives traces, while it does.
    pub fn url(&self) -> Option<String> {
        self.listening.as_ref().map(|it| it.receiver.url())
    }

    pub fn start(&mut self) -> Result<(), CannotListen> {
        let receiver = Receiver::start(self.settings)?;
        (self.listening, self.range) =
            (Some(Listening { receiver, measured: Answering::default() }), None);
        Ok(())
    }

    /// Returns the last measurement, unless no traces came.
    pub fn stop(&mut self) -> Option<Deployment> {
        let mut receiver = self.listening.take()?.receiver;
        receiver.stop();
        Some(Traced { recording: receiver.recording(), range: self.range.take() }.measure())
            .filter(|it| !it.objects.is_empty())
    }

    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        let Some(Listening { receiver, measured }) = &mut self.listening else { return };
        let traced = Traced { recording: receiver.recording(), range: self.range.clone() };
        measured.follow(context, frame, traced.clone(), || {
            move |reporter: &Reporter<_>| reporter.send(traced.measure())
        });
        // A range that has passed out of the retention window gives way to all of it.
        self.range.take_if(|_| measured.fresh().is_some_and(|it| it.objects.is_empty()));
        context.request_repaint_after(LOOK);
    }

    /// The latest measurement, while there are traces.
    pub fn latest(&self) -> Option<&Deployment> {
        self.listening.as_ref()?.measured.latest().filter(|it| !it.objects.is_empty())
    }

    pub fn has_traces(&self) -> bool {
        self.latest().is_some()
    }

    /// Changes whenever the latest measurement does.
    pub fn version(&self) -> u64 {
        self.listening.as_ref().map_or(0, |it| it.measured.version)
    }

    /// Its settings while it is stopped, and its traffic while it runs.
    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let Some(Listening { receiver, .. }) = &self.listening else {
            return self.show_settings(ui, frame);
        };
        let traffic = receiver.traffic();
        ui.add(egui::Label::new(receiver.url()).selectable(true));
        ui.weak(format!(
            "{} in {}",
            count(traffic.spans, "span"),
            count(traffic.requests, "request")
        ));
        let refusal = traffic
            .last_refusal
            .map(|it| format!("Refused {}. The last: {it}", count(traffic.refused, "request")));
        for warning in refusal.as_deref().into_iter().chain(receiver.caveat()) {
            ui.colored_label(frame.palette.warning, warning);
        }
        menus::button(ui, frame, Action::Stop);
    }

    fn show_settings(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let Settings { address, retention, .. } = &mut self.settings;
        let typed = row(ui, "Listen on", |ui| {
            Field::new(frame, "Listen on").parsed(ui, &address.to_string(), parse_address).0
        });
        *address = typed.unwrap_or(*address);
        let kept = Seconds(retention.as_secs_f64());
        match row(ui, "Keep for", |ui| Field::new(frame, "Keep for").duration(ui, Some(kept)))
            .map(Retention::length)
        {
            Some(Ok(length)) => *retention = length,
            Some(Err(reason)) => frame.refuse(format!("Keep for: {reason}")),
            None => {}
        }
        menus::button(ui, frame, Action::Listen);
    }
}

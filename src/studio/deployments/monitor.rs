//! The receiver of a deployment, and the measurements of what it gets.

use std::{ops::Range, time::Duration};

use egui::Context;
use slackline_traces::{
    load::{Deployment, Nanos, Traced},
    receiver::{CannotListen, Receiver, ReceiverSettings},
};

use crate::studio::{
    frame::FrameContext,
    job::{Answering, Reporter},
};

/// How often the window looks for a new recording.
const LOOK: Duration = Duration::from_millis(250);

struct Listening {
    receiver: Receiver,
    measured: Answering<Traced, Deployment>,
}

#[derive(Default)]
pub struct TraceMonitor {
    pub settings: ReceiverSettings,
    /// The traces to count. Without it, all that are kept.
    pub range: Option<Range<Nanos>>,
    listening: Option<Listening>,
}

impl TraceMonitor {
    /// Where it receives traces, while it does.
    pub fn url(&self) -> Option<String> {
        self.receiver().map(Receiver::url)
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
        let traced = Traced { recording: receiver.recording(), range: self.range.take() };
        let measured = traced.measure();
        if measured.objects.is_empty() { None } else { Some(measured) }
    }

    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        let Some(Listening { receiver, measured }) = &mut self.listening else { return };
        let traced = Traced { recording: receiver.recording(), range: self.range.clone() };
        measured.follow(context, frame, traced.clone(), || {
            move |reporter: &Reporter<_>| reporter.send(traced.measure())
        });
        // Once the traces of the range are no longer kept, count all that are.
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

    pub fn receiver(&self) -> Option<&Receiver> {
        self.listening.as_ref().map(|it| &it.receiver)
    }
}

//! The page of one of the papers' experiments, which runs when it is opened.

use egui::{Context, Ui};
use slackline_view::findings::{Findings, Headline, Outlook};

use super::{
    command::Command,
    editor::{Editor, Work},
    exhibit,
    frame::FrameContext,
    job::Answering,
};
use crate::experiments::Experiment;

struct ExperimentEditor {
    experiment: Experiment,
    findings: Answering<(), Findings>,
}

pub fn editor(index: usize) -> Box<dyn Editor> {
    Box::new(ExperimentEditor {
        experiment: Experiment::ALL[index],
        findings: Answering::default(),
    })
}

impl Editor for ExperimentEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        let run = self.experiment.run;
        self.findings.follow(context, frame, (), || {
            move |reporter| reporter.send_unless_cancelled(run(&reporter.progress))
        });
    }

    fn headline(&self, _: &FrameContext) -> Headline {
        let (outlook, detail) = match (self.findings.fresh(), self.work()) {
            (Some(findings), _) => return findings.headline.clone(),
            (None, Some(_)) => (Outlook::Waiting, "Running the experiment…"),
            (None, None) => (Outlook::Plain, "It was cancelled. Choose it again to run it."),
        };
        Headline::new(outlook, self.experiment.title, detail)
    }

    fn work(&self) -> Option<Work> {
        self.findings.work("Experimenting")
    }

    fn run(&mut self, _cancel: Command, _: &Context, _: &FrameContext) {
        self.findings.cancel();
    }

    fn centre(&mut self, ui: &mut Ui, frame: &FrameContext) -> &'static str {
        if let Some(findings) = self.findings.fresh() {
            findings.assumptions.iter().for_each(|line| drop(ui.weak(line)));
            exhibit::gallery(ui, frame, &findings.exhibits);
        }
        "Right-click a chart or table to export it"
    }
}

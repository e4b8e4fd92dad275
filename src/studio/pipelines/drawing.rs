//! A pipeline on the canvas.

use egui::{Pos2, Ui};
use slackline_base::items::Id;
use slackline_pipeline::{
    JobIndex, JobState, Part, answer::marks, diagram::diagram, edit::PipelineChange,
};
use slackline_view::diagram::{Diagram, Figure, Overlay};

use super::{PipelineAction, PipelineEditor, actions::creations, edits, inspector::facts, part_of};
use crate::studio::{
    canvas::{Camera, Intent, Target},
    command::Command,
    editor::{Drawing, Seen},
    fields,
    frame::{Change, FrameContext},
};

impl Drawing for PipelineEditor {
    fn diagram(&mut self, frame: &FrameContext) -> Option<Diagram> {
        self.catch_up(frame);
        self.drawn.changed(self.pipeline.clone()).then(|| diagram(&self.pipeline))
    }

    fn forget(&mut self) {
        self.drawn = Seen::default();
    }

    fn overlay(&mut self, _: &FrameContext, fresh: bool) -> Option<Overlay> {
        (self.marked.changed(self.versions()) || fresh).then(|| {
            marks(&self.pipeline, &self.live.problems, self.live.fresh(), self.actual.as_ref())
        })
    }

    fn refuse_connection(
        &self,
        from: usize,
        to: usize,
        frame: &FrameContext,
    ) -> Option<&'static str> {
        let part = |figure: usize| Part::from_key(&frame.diagram.figures[figure].id);
        let twice = || frame.diagram.connectors.iter().any(|it| it.ends == [from, to]);
        PipelineChange::refusal(&part(from)?, &part(to)?)
            .or_else(|| twice().then_some("These two are already connected"))
    }

    fn action(&self, figure: usize, _: &FrameContext) -> Option<&'static str> {
        // The jobs are the first figures.
        let (admission, job) = (self.game.position()?.admission(), JobIndex::new(figure));
        match admission.states().get(job)? {
            JobState::Waiting if admission.is_enabled(job) => Some("Click to start this job"),
            JobState::Waiting => Some("Click to see what this job lacks"),
            JobState::Running => Some("Click to let time pass until this job ends"),
            _ => None,
        }
    }

    fn intercept(&mut self, intent: &Intent, frame: &FrameContext) -> bool {
        let Intent::Open(Target::Figure(key)) = intent else { return false };
        let Some(figure) = frame.diagram.figure(key) else { return false };
        let can_fire = self.action(figure, frame).is_some();
        if can_fire {
            self.fire(JobIndex::new(figure), frame);
        }
        can_fire
    }

    fn change_for(&mut self, intent: Intent, frame: &FrameContext) -> Option<Change> {
        match intent {
            Intent::Place { at, .. } => Some(self.carried.create(&self.pipeline, at, None)),
            intent => edits::step_for(intent, &self.pipeline, frame.diagram, frame.selection),
        }
    }

    fn place(&self, centres: Vec<(Id, Pos2)>, _: &FrameContext) -> Option<Change> {
        Some(edits::place(&self.pipeline, "Arrange", centres))
    }

    fn name(&self, target: &Target, _: &FrameContext) -> Option<String> {
        self.pipeline.label_of(&part_of(target)?)
    }

    fn palette(&self) -> Vec<Command> {
        creations()
    }

    fn pad(&self) -> Vec<Command> {
        use PipelineAction::{AppendJob, AppendTable};
        vec![AppendJob.into(), AppendTable.into(), Command::Connect, Command::Delete]
    }

    fn outline(&self) -> (&'static str, fn(&Figure) -> bool) {
        ("Jobs", |figure| figure.noun == "Job")
    }

    fn advice(&self) -> &'static str {
        "An empty pipeline.\nPick a job from the palette on the left, or press J.\nOr open a job table, or a dbt manifest."
    }

    fn paint(&mut self, _: &Ui, _: &Camera, _: &FrameContext) -> bool {
        self.game.is_on()
    }

    fn hover_card(&self, ui: &mut Ui, figure: usize, _: &FrameContext) {
        if figure >= self.pipeline.jobs.len() {
            return;
        }
        let (pipeline, job) = (&self.pipeline, JobIndex::new(figure));
        let mut rows = Vec::from_iter(self.game.lacks(pipeline, job).map(|it| ("Waits for", it)));
        rows.extend(pipeline.jobs[job].duration.as_ref().map(|it| ("Duration", it.to_string())));
        rows.extend(self.live.fresh().into_iter().flat_map(|answer| facts(answer, job)));
        fields::facts(ui, "figures", rows);
    }
}

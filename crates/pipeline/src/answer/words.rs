//! A pipeline's answer in sentences.

use slackline_base::{
    problem::Problem,
    units::{Seconds, count},
    verdict::{Verdict, summarize},
};
use slackline_view::findings::{Headline, Outlook};

use super::{PipelineAnswer, SAFE};
use crate::{CapacityStudy, Lack, Pipeline, ResourceIndex, Tokens, fits};

/// Why there is no schedule, if there is none.
pub fn obstacle(pipeline: &Pipeline, problems: &[Problem]) -> Option<Headline> {
    let errors = problems.iter().filter(|it| it.is_error()).count();
    let (outlook, text, detail) = if errors > 0 {
        let text = match errors {
            1 => "No schedule until this is mended.".to_owned(),
            _ => format!("No schedule until {} are mended.", count(errors, "problem")),
        };
        (Outlook::Broken, text, format!("{}.", problems[0]))
    } else if pipeline.jobs.is_empty() {
        (Outlook::Plain, "There are no jobs yet.".into(), "Add one to get a schedule.".into())
    } else if pipeline.jobs.iter().all(|job| job.duration.is_none()) {
        let remedy = "Set them, or run the pipeline once and keep what it measures.";
        (Outlook::Unknown, "No job has a duration yet.".into(), remedy.into())
    } else {
        return None;
    };
    Some(Headline::new(outlook, text, detail))
}

/// What a job lacks, to follow "waits for": `300 MB more of memory`.
pub fn lack_in_words(pipeline: &Pipeline, lack: Lack) -> String {
    match lack {
        Lack::Job(job) => pipeline.jobs[job].label(),
        Lack::Tokens { resource, short } => {
            let resource = &pipeline.resources[resource];
            format!("{} more {}", resource.amount(short), resource.label())
        }
    }
}

impl PipelineAnswer {
    /// The verdict, and below it the doubts, the remedy and the quality of the schedule.
    pub fn headline(&self) -> Headline {
        let outlook = match self.verdict() {
            None if !self.doubts.is_empty() => Outlook::Unknown,
            None if self.pipeline.job_that_times_out().is_some() => Outlook::Bad,
            verdict => Outlook::from(verdict),
        };
        let detail = summarize(&self.doubts).unwrap_or_else(|| self.details());
        Headline::new(outlook, self.verdict_in_words(), detail)
    }

    /// The remedy, if there is one, and the quality of the schedule.
    pub fn details(&self) -> String {
        let details = [self.remedy(), Some(self.quality()), self.comparison()];
        details.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn verdict_in_words(&self) -> String {
        let finish = self.schedule.finish();
        if let (Some(window), Some(Verdict::Unknown)) = (self.pipeline.window, self.verdict()) {
            return format!(
                "Takes {finish} as modelled: whether a run ends within its {window} window is unknown."
            );
        }
        if let Some(job) = self.pipeline.job_that_times_out() {
            let (name, time) = (job.label(), Seconds(job.time().moments().mean));
            let timeout = job.timeout.unwrap_or_default();
            return format!(
                "Does not finish: job \"{name}\" takes {time}, and its time-out is {timeout}."
            );
        }
        let Some(window) = self.pipeline.window else {
            let spread = self.risk.as_ref().map(|risk| Seconds(risk.quantile(SAFE).value));
            let spread = spread.map(|time| format!(" 9 runs in 10 end within {time}."));
            return format!("Takes {finish}.{}", spread.unwrap_or_default());
        };
        let ([earliest, latest], apart) =
            (self.finish_range(), Seconds((finish.0 - window.0).abs()));
        let mut text = if !fits(earliest, window) {
            format!("Takes {finish}: misses its {window} window by {apart}.")
        } else if !fits(latest, window) {
            format!(
                "Takes {earliest} to {latest}, going by the recorded run: too close to its {window} window to call."
            )
        } else if self.verdict() == Some(Verdict::Missed) {
            format!(
                "Takes {finish} at mean durations, but misses its {window} window in most runs."
            )
        } else {
            let spare = Seconds((window.0 - latest.0).abs());
            format!("Takes {finish}: fits its {window} window with {spare} to spare.")
        };
        if let (Some(chance), Some(risk)) = (self.chance(), &self.risk) {
            let runs = count(risk.finishes.len(), "run");
            text += &match chance.value {
                0.0 => format!(" None of {runs} fits."),
                1.0 => format!(" All {runs} fit."),
                _ => format!(" {} of runs fit.", chance.as_share()),
            };
        }
        text
    }

    /// The capacities that would make a late pipeline fit, or make a risky one fit in 9 runs of 10.
    /// Where one resource is enough, it is the one that grows by the smallest factor.
    pub fn fix(&self) -> Option<Vec<(ResourceIndex, Tokens)>> {
        let what_if = self.what_if.as_ref().filter(|_| self.is_at_risk())?;
        if !self.doubts.is_empty() || self.pipeline.job_that_times_out().is_some() {
            return None;
        }
        let (present, is_late) = (self.plan.capacities(), self.is_late());
        let growth = |&(resource, tokens): &(ResourceIndex, Tokens)| {
            f64::from(tokens) / f64::from(present[resource])
        };
        let enough = |it: &CapacityStudy| {
            if is_late { it.least.map(|it| it.capacity) } else { it.least_for(SAFE) }
        };
        let studies = what_if.resources.iter_enumerated();
        let alone = studies.filter_map(|(number, it)| Some((number, enough(it)?)));
        let mut fix = match alone.min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(alone) => vec![alone],
            None => what_if.together.clone()?.into_iter_enumerated().collect(),
        };
        fix.retain(|it| growth(it) > 1.0);
        (!fix.is_empty()).then_some(fix)
    }

    fn remedy(&self) -> Option<String> {
        if self.pipeline.job_that_times_out().is_some() {
            return Some("Raise the time-out, or make the job faster.".to_owned());
        }
        let (window, path) = (self.pipeline.window?, self.plan.critical_path());
        if !fits(path, window) {
            return Some(format!("No capacity is enough: the dependencies alone take {path}."));
        }
        let change = |(number, tokens): (ResourceIndex, Tokens)| {
            let it = &self.pipeline.resources[number];
            format!("{} grows from {} to {}", it.label(), it.capacity, it.amount(tokens))
        };
        let changes: Vec<String> = self.fix()?.into_iter().map(change).collect();
        let effect = match (!self.is_late(), &self.risk) {
            (true, _) => "9 runs in 10 fit",
            (false, Some(_)) => "It fits at mean durations",
            (false, None) => "It fits",
        };
        Some(format!("{effect} if {}.", changes.join(" and ")))
    }

    fn quality(&self) -> String {
        match &*self.schedule {
            it if it.is_optimal() => "No schedule is shorter.".to_owned(),
            it if it.gap().0 < 1e-3 => "No schedule is more than 0.1% shorter.".to_owned(),
            it => format!("No schedule beats {} (gap {}).", it.lower_bound, it.gap()),
        }
    }

    fn comparison(&self) -> Option<String> {
        let unplanned = self.unplanned.as_ref()?.timetable.finish();
        Some(match fits(unplanned, self.schedule.finish()) {
            true => "First come, first served is as quick.".to_owned(),
            false => format!("First come, first served takes {unplanned}."),
        })
    }

    /// What the figures rest on.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let mut all: Vec<String> = self.problems.iter().map(ToString::to_string).collect();
        all.push("A job holds all its tokens from start to end, and takes as long beside others as alone.".into());
        all.push("The schedule, its bound and the what-ifs are for mean durations.".into());
        if let Some(risk) = &self.risk {
            let runs = count(risk.finishes.len(), "run");
            all.push(format!("Chances come from {runs} with independent durations, in which jobs queue in the schedule's order."));
        }
        all
    }
}

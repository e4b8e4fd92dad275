//! Work on another thread: a snapshot goes in, results and progress come out, and dropping the job
//! cancels it. A panic in it becomes a message.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{Receiver, Sender, TryRecvError, channel},
    },
};

use slackline_base::progress::{Cancelled, Progress};

use super::{
    editor::{Seen, Work},
    frame::{FrameContext, Request},
};

/// A result, or what went wrong inside the job.
pub type News<T> = Result<T, String>;

pub struct BackgroundJob<T> {
    progress: Arc<Progress>,
    news: Receiver<News<T>>,
    running: bool,
}

/// What a job uses to send its results and progress to the window.
pub struct Reporter<T> {
    pub progress: Arc<Progress>,
    news: Sender<News<T>>,
    context: egui::Context,
}

impl<T> Reporter<T> {
    pub fn send(&self, result: T) {
        // Nobody listens to a job that was cancelled.
        let _ = self.news.send(Ok(result));
        self.context.request_repaint();
    }

    pub fn send_unless_cancelled(&self, result: Result<T, Cancelled>) {
        if let Ok(result) = result {
            self.send(result);
        }
    }
}

impl<T: Send + 'static> BackgroundJob<T> {
    /// Starts work that may report many times.
    pub fn streaming(
        context: &egui::Context,
        work: impl FnOnce(&Reporter<T>) + Send + 'static,
    ) -> Self {
        let (sender, news) = channel();
        let progress = Arc::new(Progress::default());
        let reporter = Reporter {
            progress: Arc::clone(&progress),
            news: sender.clone(),
            context: context.clone(),
        };
        let run = move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&reporter))) {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let cause = formatted.or(panic.downcast_ref().copied());
                let _ = reporter.news.send(Err(failure(cause.unwrap_or("no cause given"))));
            }
            let Reporter { news, context, .. } = reporter;
            drop(news);
            context.request_repaint();
        };
        if let Err(error) = std::thread::Builder::new().spawn(run) {
            let _ = sender.send(Err(failure(&error.to_string())));
        }
        Self { progress, news, running: true }
    }

    /// Starts work that has one result.
    pub fn once(
        context: &egui::Context,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) -> Self {
        Self::streaming(context, |reporter| reporter.send(work(&reporter.progress)))
    }
}

fn failure(cause: &str) -> String {
    format!(
        "A background job failed ({cause}). This is a bug in Slackline. The project is unharmed, and can be saved."
    )
}

impl<T> BackgroundJob<T> {
    /// Its next result or failure, if one has arrived.
    pub fn poll(&mut self) -> Option<News<T>> {
        let next = self.news.try_recv();
        self.running &= !matches!(next, Err(TryRecvError::Disconnected));
        next.ok()
    }

    /// False once it has ended and all its news has been taken.
    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// The latest answer to a question. A new question cancels the work on the last.
pub struct Answering<Q, T> {
    question: Seen<Q>,
    job: Option<BackgroundJob<T>>,
    latest: Option<T>,
    is_fresh: bool,
    /// Changes whenever the answer does.
    pub version: u64,
}

impl<Q, T> Default for Answering<Q, T> {
    fn default() -> Self {
        Self { question: Seen::default(), job: None, latest: None, is_fresh: false, version: 0 }
    }
}

impl<Q: PartialEq, T: Send + 'static> Answering<Q, T> {
    /// Takes in what has arrived. If the question is new, starts the work that `prepare` gives.
    pub fn follow<W: FnOnce(&Reporter<T>) + Send + 'static>(
        &mut self,
        context: &egui::Context,
        frame: &FrameContext,
        question: Q,
        prepare: impl FnOnce() -> W,
    ) {
        if self.question.changed(question) {
            (self.job, self.is_fresh) = (Some(BackgroundJob::streaming(context, prepare())), false);
        }
        while let Some(news) = self.job.as_mut().and_then(BackgroundJob::poll) {
            self.version += 1;
            match news {
                Ok(answer) => (self.latest, self.is_fresh) = (Some(answer), true),
                Err(failure) => frame.ask(Request::Fail(failure)),
            }
        }
    }

    pub fn is_about(&self, question: &Q) -> bool {
        self.question.is(question)
    }

    /// Stops the work and forgets the question. The last answer stays, as one that is not fresh.
    pub fn put_aside(&mut self) {
        (self.question, self.job, self.is_fresh) = (Seen::default(), None, false);
    }

    /// The answer so far to the present question.
    pub fn fresh(&self) -> Option<&T> {
        self.latest.as_ref().filter(|_| self.is_fresh)
    }

    /// The same, or else the last answer to an earlier question.
    pub fn latest(&self) -> Option<&T> {
        self.latest.as_ref()
    }

    pub fn work(&self, label: &'static str) -> Option<Work> {
        let job = self.job.as_ref().filter(|job| job.is_running())?;
        Some(Work { label, done: job.progress().fraction() })
    }

    pub fn cancel(&self) {
        if let Some(job) = &self.job {
            job.progress().cancel();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_comes_back_as_a_message_after_the_results_before_it() {
        let job = BackgroundJob::streaming(&egui::Context::default(), |reporter| {
            reporter.send(1);
            panic!("out of cheese");
        });
        let news: Vec<News<u8>> = job.news.iter().collect();
        assert!(matches!(&news[..], [Ok(1), Err(message)] if message.contains("out of cheese")));
    }
}

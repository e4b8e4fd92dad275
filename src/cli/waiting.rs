//! Long work in a terminal: a progress bar, and a clean stop on Ctrl+C.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::progress::Progress;

const STEPS: f32 = 1000.0;

/// Runs `work`. The bar appears only on a terminal, and only if the work takes a while.
pub fn with_progress<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Arc::new(Progress::default());
    let handle = Arc::clone(&progress);
    // Without the handler Ctrl+C still ends the program, only without a word.
    let _ = ctrlc::set_handler(move || handle.cancel());
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let progress = &*progress;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
            let bar = ProgressBar::new(STEPS as u64).with_message(label);
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while finished.recv_timeout(Duration::from_millis(200))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                bar.set_position((progress.fraction() * STEPS) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(progress)
    })
}

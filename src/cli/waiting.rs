//! Long work in a terminal: a progress bar, and a clean stop on Ctrl+C or SIGTERM.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use slackline_base::progress::Progress;

const STEPS: f32 = 1000.0;

/// Runs `work`. The bar appears only on a terminal, and only if the work takes a while.
pub fn with_progress<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let (progress, interrupted) = (&Progress::default(), Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        // If a handler cannot be set, the signal ends the program at once. So does a second signal.
        let _ = flag::register_conditional_shutdown(signal, 130, Arc::clone(&interrupted));
        let _ = flag::register(signal, Arc::clone(&interrupted));
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar = None;
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                if interrupted.load(Relaxed) {
                    progress.cancel();
                }
                let bar = bar.get_or_insert_with(|| progress_bar(label));
                bar.set_position((progress.fraction() * STEPS) as u64);
            }
            if let Some(bar) = bar {
                bar.finish_and_clear();
            }
        });
        let _running = running;
        work(progress)
    })
}

fn progress_bar(label: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
    let bar = ProgressBar::new(STEPS as u64).with_message(label);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

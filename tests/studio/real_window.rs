//! The real program on an X display, driven by xdotool.

use std::{
    path::Path,
    process::{Child, Command},
    thread::sleep,
    time::{Duration, Instant},
};

use crate::support::{program::PROGRAM, repository};

struct Program(Child);

impl Drop for Program {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn xdotool(arguments: &[&str]) -> String {
    String::from_utf8(
        Command::new("xdotool").env("LC_ALL", "C.UTF-8").args(arguments).output().unwrap().stdout,
    )
    .unwrap()
    .trim()
    .to_owned()
}

#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        sleep(Duration::from_millis(100));
    }
}

impl Program {
    fn start(home: &Path, file: Option<&Path>, title: &str) -> Self {
        let mut command = Command::new(PROGRAM);
        let program = Self(
            command
                .args(file)
                .env("XDG_DATA_HOME", home)
                .env_remove("WAYLAND_DISPLAY")
                .spawn()
                .unwrap(),
        );
        xdotool(&["windowfocus", "--sync", &program.window(title)]);
        program.wait_until_idle();
        program
    }

    fn window(&self, title: &str) -> String {
        let (process, titled) =
            (self.0.id().to_string(), |window: &&str| xdotool(&["getwindowname", window]) == title);
        let find = || {
            xdotool(&["search", "--onlyvisible", "--pid", &process])
                .lines()
                .find(titled)
                .unwrap_or_default()
                .to_owned()
        };
        wait_until(|| !find().is_empty());
        find()
    }

    /// Until a whole second passes in which it uses no CPU time.
    fn wait_until_idle(&self) {
        let ticks = || {
            let status = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
            status.split(' ').skip(13).take(2).collect::<String>()
        };
        wait_until(|| {
            let before = ticks();
            sleep(Duration::from_secs(1));
            ticks() == before
        });
    }

    fn keys(&self, keys: &[&str]) {
        for key in keys {
            xdotool(&["key", key]);
            sleep(Duration::from_millis(700));
        }
    }
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn an_edit_survives_a_kill_and_is_then_saved() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("order.ron");
    std::fs::copy(repository("samples/order.ron"), &path).unwrap();

    let program = Program::start(home.path(), Some(&path), "order – Slackline");
    program.keys(&["Return", "9", "Return"]);
    program.window("order • – Slackline");
    program.wait_until_idle();
    drop(program);

    let program = Program::start(home.path(), None, "Order process – Slackline");
    // Recover and save. The file may have changed since, so the second button must say to replace it.
    program.keys(&["Return", "ctrl+s", "Tab", "Tab", "Return"]);
    wait_until(|| std::fs::read_to_string(&path).unwrap().contains("deadline: \"9 s\""));
}

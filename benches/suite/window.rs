//! The CPU time that the window's own thread spends, without a renderer: layout, painting and
//! tessellation at 1920×1080.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use eframe::App;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use slackline::{
    diagram::workflow::tidy,
    formats,
    progress::Progress,
    samples::Sample,
    simulation::{Settings, simulate},
    studio::{Host, Studio},
};

use crate::support::{Recipe, network};

struct Window {
    context: Context,
    studio: Studio,
    frames: u32,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Window {
    fn output(&mut self, events: Vec<Event>) -> egui::FullOutput {
        self.frames += 1;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let input = RawInput {
            events,
            screen_rect,
            time: Some(f64::from(self.frames) / 60.0),
            ..RawInput::default()
        };
        let mut output =
            self.context.run_ui(input, |ui| self.studio.ui(ui, &mut eframe::Frame::_new_kittest()));
        output.textures_delta.clear();
        output
    }

    /// Runs a frame and returns its CPU time in milliseconds.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let started = ThreadTime::now();
        let output = self.output(events);
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        milliseconds(started.elapsed())
    }

    /// The slowest of the frames that a key sets off.
    fn key(&mut self, modifiers: Modifiers, key: Key) -> f64 {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        [vec![event(true)], vec![event(false)], vec![]]
            .map(|events| self.frame(events))
            .into_iter()
            .fold(0.0, f64::max)
    }

    fn button(&mut self, pos: Pos2, pressed: bool) -> f64 {
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(vec![Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }])
    }

    /// The frames of a drag round a circle, without the drop.
    fn drag(&mut self, from: Pos2) -> Vec<f64> {
        self.button(from, true);
        let frames = (0..200).map(|step| {
            self.frame(vec![Event::PointerMoved(
                from + 90.0 * egui::Vec2::angled(step as f32 / 9.0),
            )])
        });
        let frames = frames.collect();
        self.key(Modifiers::NONE, Key::Escape);
        self.button(from, false);
        frames
    }

    /// Finds a node by name, and says where it then is on screen.
    fn find(&mut self, name: &str) -> Pos2 {
        self.key(Modifiers::COMMAND, Key::F);
        self.frame(vec![Event::Text(name.to_owned())]);
        self.key(Modifiers::NONE, Key::Enter);
        self.context.enable_accesskit();
        let nodes = self.output(Vec::new()).platform_output.accesskit_update.unwrap().nodes;
        self.context.disable_accesskit();
        let node = nodes
            .iter()
            .find(|(_, node)| node.label() == Some(&format!("Activity {name}")))
            .unwrap();
        let bounds = node.1.bounds().unwrap();
        pos2(bounds.x0.midpoint(bounds.x1) as f32, bounds.y0.midpoint(bounds.y1) as f32)
    }

    fn settle(&mut self) {
        while self.frame(Vec::new()) >= 0.0 && self.studio.is_busy() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn report(what: &str, goal: f64, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let [median, high] =
        [0.5, 0.95].map(|share| times[(share * (times.len() - 1) as f64).round() as usize]);
    println!("| {what} | {median:.1} | {high:.1} | {goal} |");
}

fn timed(mut work: impl FnMut()) -> Vec<f64> {
    let once = |_| {
        let started = Instant::now();
        work();
        milliseconds(started.elapsed())
    };
    (0..9).map(once).collect()
}

pub fn run() {
    println!("| What | Median, ms | 95th percentile, ms | Goal, ms |\n|---|---|---|---|");
    let order = Sample::ORDER.project().unwrap();
    let first_estimate = || {
        let (progress, network) = (Progress::default(), network(&order));
        let analysis = slackline::queueing::Analysis::of(&network);
        analysis.case_time(&network, &progress).unwrap();
        simulate(&network, &analysis, &Settings::default(), &progress, |_| progress.cancel())
            .unwrap_err();
    };
    report("order13: edit to first estimate", 100.0, timed(first_estimate));

    let project = Recipe { activities: 1690, ..Recipe::MIXED }.make(1);
    let workflow = &project.workflows[0];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.ron");
    formats::save(&path, &project, None).unwrap();
    let open = || {
        let (context, file) =
            (Context::default(), Some((path.clone(), formats::open(&path, None).unwrap())));
        let studio = Studio::new(
            &eframe::CreationContext::_new_kittest(context.clone()),
            Host::default(),
            file,
        );
        let mut window = Window { context, studio, frames: 0 };
        window.frame(Vec::new());
        window
    };
    report(
        &format!("{} nodes: open, to the first frame", workflow.nodes.len()),
        300.0,
        timed(|| drop(open())),
    );
    report("Layout alone", 200.0, timed(|| drop(tidy(workflow))));

    let mut window = open();
    window.settle();
    let empty = pos2(260.0, 140.0);
    report("Pan, all in view", 4.0, window.drag(empty));
    let name = workflow.activities().nth(1000).unwrap().0.label();
    let node = window.find(&name);
    report("Drag one node", 4.0, window.drag(node));
    window.frame(vec![Event::PointerMoved(node)]);
    let zoom = |step: u32| {
        window.frame(vec![Event::Zoom(if step % 200 < 100 { 0.95 } else { 1.0 / 0.95 })])
    };
    report("Zoom, right out and in", 4.0, (0..400).map(zoom).collect());
    window.key(Modifiers::COMMAND, Key::A);
    report("Drag all nodes", 4.0, window.drag(node));

    window.find(&name);
    let mut repeat =
        |modifiers, key| -> Vec<f64> { (0..20).map(|_| window.key(modifiers, key)).collect() };
    report("Edit: nudge a node", 16.0, repeat(Modifiers::NONE, Key::ArrowDown));
    report("Edit: delete a node", 16.0, repeat(Modifiers::NONE, Key::Delete));
    report("Undo", 16.0, repeat(Modifiers::COMMAND, Key::Z));
    report("Edit: append a gateway, moving all to its right", 16.0, {
        let append = |_| (window.find(&name), window.key(Modifiers::NONE, Key::G)).1;
        (0..20).map(append).collect()
    });
    report(
        "Layout, as an edit",
        200.0,
        (0..9)
            .map(|_| {
                window.key(Modifiers::COMMAND, Key::Z).max(window.key(Modifiers::COMMAND, Key::L))
            })
            .collect(),
    );
}

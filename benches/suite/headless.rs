//! The window without a renderer. A frame's time is the CPU time of its own thread: layout, painting
//! and tessellation at 1920×1080, in milliseconds.

use std::{path::Path, time::Duration};

use cpu_time::ThreadTime;
use eframe::App;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use slackline::{
    formats,
    studio::{Host, Studio},
};

pub struct Window {
    context: Context,
    studio: Studio,
    frames: u32,
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Window {
    /// Opens a file, up to the first frame.
    pub fn open(path: &Path) -> Self {
        let context = Context::default();
        let file = Some((path.to_owned(), formats::open(path, None).unwrap()));
        let creation = eframe::CreationContext::_new_kittest(context.clone());
        let mut window =
            Self { studio: Studio::new(&creation, Host::default(), file), context, frames: 0 };
        window.frame(Vec::new());
        window
    }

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
    pub fn frame(&mut self, events: Vec<Event>) -> f64 {
        let started = ThreadTime::now();
        let output = self.output(events);
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        milliseconds(started.elapsed())
    }

    /// The slowest of the frames that a key sets off.
    pub fn key(&mut self, modifiers: Modifiers, key: Key) -> f64 {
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
    pub fn drag(&mut self, from: Pos2) -> Vec<f64> {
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
    pub fn find(&mut self, name: &str) -> Pos2 {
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

    /// Runs a command by searching for it. Returns the slowest frame.
    pub fn command(&mut self, name: &str) -> f64 {
        let opening = self.key(Modifiers::COMMAND, Key::K);
        let typing = self.frame(vec![Event::Text(name.to_owned())]);
        opening.max(typing).max(self.key(Modifiers::NONE, Key::Enter))
    }

    /// Runs frames until background work is done. Returns the slowest.
    pub fn settle(&mut self) -> f64 {
        let (mut slowest, mut calm) = (0.0f64, 0);
        // One job's result may start another a frame later.
        while calm < 2 {
            slowest = slowest.max(self.frame(Vec::new()));
            calm += 1;
            if self.studio.is_busy() {
                std::thread::sleep(Duration::from_millis(16));
                calm = 0;
            }
        }
        slowest
    }
}

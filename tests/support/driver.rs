use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role};
use egui_kittest::{Harness, kittest::Queryable};
use slackline::studio::{Host, Studio};
use slackline_project::{Project, file::Opened};
use slackline_workflow::{Node, Workflow};

use crate::support::{Sketch, exponential, fixed};

pub const CMD: Modifiers = Modifiers::COMMAND;

pub struct User {
    pub window: Harness<'static, Studio>,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl User {
    pub fn start(host: Host, project: Option<Project>) -> Self {
        let file = project.map(|project| {
            ("test.bpmn".into(), Opened { project, notes: Vec::new(), imported: true })
        });
        let builder = Harness::builder().with_size([1600.0, 1000.0]).with_step_dt(0.05);
        let mut user =
            Self { window: builder.build_eframe(|creation| Studio::new(creation, host, file)) };
        user.settle();
        user
    }

    pub fn on_project(project: Project) -> Self {
        Self::start(Host::default(), Some(project))
    }

    pub fn on_sample() -> Self {
        Self::start(Host::default(), None)
    }

    /// On a workflow of the activities a, b and c, drawn along these paths.
    pub fn on(paths: &str) -> Self {
        let sketch = ["a", "b", "c"]
            .into_iter()
            .fold(Sketch::arriving(fixed(9.0)), |it, id| it.task(id, "", exponential(0.001)));
        Self::on_project(sketch.paths(paths))
    }

    /// Runs frames until background work is done. One job's result may start another a frame later.
    pub fn settle(&mut self) {
        let (started, mut calm) = (Instant::now(), 0);
        while calm < 6 {
            self.window.step();
            calm += 1;
            if self.window.state().is_busy() {
                assert!(started.elapsed() < Duration::from_secs(120), "the studio never settled");
                std::thread::sleep(Duration::from_millis(10));
                calm = 0;
            }
        }
    }

    pub fn frames(&mut self) {
        self.window.run_steps(3);
    }

    pub fn project(&self) -> Project {
        self.window.state().project().clone()
    }

    pub fn workflow(&self) -> Workflow {
        self.project().workflows[0].clone()
    }

    pub fn node(&self, label: &str) -> Node {
        self.workflow().nodes.iter().find(|node| node.label() == label).unwrap().clone()
    }

    /// The flows as `from>to`, sorted.
    pub fn flows(&self) -> String {
        let workflow = self.workflow();
        let label = |id| workflow.nodes.get(id).unwrap().label();
        let mut flows: Vec<String> = workflow
            .flows
            .iter()
            .map(|it| format!("{}>{}", label(&it.from), label(&it.to)))
            .collect();
        flows.sort();
        flows.join(" ")
    }

    pub fn sees(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// The whole text of the first widget that holds `text`.
    pub fn reads(&self, text: &str) -> String {
        use egui_kittest::kittest::NodeT;
        let node = self.window.get_all_by_label_contains(text).next().unwrap();
        node.accesskit_node().label().or(node.value()).unwrap()
    }

    /// The last widget of this name, which is the one on top.
    pub fn rect(&self, label: &str) -> Rect {
        self.window.get_all_by_label(label).last().unwrap().rect()
    }

    /// Where a node is on screen, by its accessible name.
    pub fn at(&self, label: &str) -> Pos2 {
        let name = format!("{} {label}", self.node(label).kind.noun());
        self.window.get_by_role_and_label(Role::GraphicsSymbol, &name).rect().center()
    }

    pub fn send(&mut self, event: Event) {
        self.window.event(event);
        self.frames();
    }

    pub fn hover(&mut self, at: Pos2) {
        self.send(Event::PointerMoved(at));
    }

    pub fn button(
        &mut self,
        pos: Pos2,
        button: PointerButton,
        pressed: bool,
        modifiers: Modifiers,
    ) {
        self.window.event(Event::ModifiersChanged(modifiers));
        self.window.event(Event::PointerButton { pos, button, pressed, modifiers });
        self.window.step();
    }

    pub fn click_with(
        &mut self,
        at: Pos2,
        button: PointerButton,
        modifiers: Modifiers,
        times: usize,
    ) {
        // Long enough after the last click not to count with it.
        self.window.run_steps(12);
        self.hover(at);
        (0..2 * times).for_each(|half| self.button(at, button, half % 2 == 0, modifiers));
        self.send(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.click_with(at, PointerButton::Primary, Modifiers::NONE, 1);
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center());
    }

    pub fn select(&mut self, label: &str) {
        self.click_at(self.at(label));
    }

    /// Presses and moves, without letting go.
    pub fn pull(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) {
        self.hover(from);
        self.button(from, PointerButton::Primary, true, modifiers);
        [from.lerp(to, 0.5), to].into_iter().for_each(|at| self.hover(at));
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false, Modifiers::NONE);
        self.frames();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pull(from, to, Modifiers::NONE);
        self.release(to);
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.frames();
    }

    pub fn key(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub fn text(&mut self, text: &str) {
        self.send(Event::Text(text.to_owned()));
    }

    pub fn enter(&mut self, text: &str) {
        self.text(text);
        self.key(Key::Enter);
    }

    pub fn fill(&mut self, field: &str, text: &str) {
        self.click_at(self.window.get_by_role_and_label(Role::TextInput, field).rect().center());
        self.enter(text);
    }

    /// Runs a command by searching for it.
    pub fn command(&mut self, name: &str) {
        self.chord(CMD, Key::K);
        self.enter(name);
    }

    pub fn drop_files(&mut self, paths: &[&Path]) {
        self.window.input_mut().dropped_files =
            paths.iter().map(|&path| Arc::new(Dropped(path.to_owned())) as _).collect();
        self.settle();
    }
}

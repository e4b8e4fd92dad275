//! The deployment's page, driven by pointer and keys.

use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Pos2, vec2};
use slackline_base::setting::Setting;
use slackline_project::Project;
use slackline_traces::load::{Assessment, Deployment};

use super::fixtures::{file, protobuf, trace, usage};
use crate::support::{
    driver::{CMD, User},
    http::{Connection, PROTOBUF, address_in},
    open_project, repository,
};

fn bank() -> Project {
    open_project(&repository("samples/bank.jsonl.gz"))
}

fn on_an_empty_deployment() -> User {
    let mut project = Project::default();
    project.deployments.add(Deployment::default());
    User::on_project(project)
}

impl User {
    fn deployment(&self) -> Deployment {
        self.project().deployments[0].clone()
    }

    fn places(&self, name: &str) -> String {
        let object =
            self.deployment().objects.iter().find(|it| it.label() == name).unwrap().clone();
        Vec::from_iter(
            object.places().iter().map(|it| self.deployment().nodes.get(it).unwrap().label()),
        )
        .join(" ")
    }

    fn object(&self, name: &str) -> Pos2 {
        self.rect(&format!("Object {name}")).center()
    }

    fn wait_for(&mut self, text: &str) {
        let started = Instant::now();
        while !self.sees(text) {
            assert!(started.elapsed() < Duration::from_secs(60), "never saw {text}");
            std::thread::sleep(Duration::from_millis(50));
            self.frames();
        }
    }
}

#[test]
fn dragging_and_replicating_change_the_loads_and_can_be_kept_as_a_scenario() {
    let mut user = User::on_project(bank());
    assert!(user.sees("app-1 has the most load") && user.sees("Replicate screening from app-1"));
    user.drag(user.object("ledger"), user.rect("Node db-1").center());
    assert_eq!(user.places("ledger"), "db-1");
    assert!(user.sees("Your moves lower the peak"));
    user.click_at(user.object("screening"));
    user.key(Key::R);
    assert_eq!(user.places("screening"), "app-1 web-1");
    user.key(Key::Delete);
    assert_eq!(user.places("screening"), "app-1");
    user.chord(CMD, Key::Z);

    user.click("Keep as scenario");
    user.settle();
    let changes = &user.project().scenarios[0].changes.clone();
    assert!(
        matches!(&changes[..], [Setting::Hosts(_, moved), Setting::Hosts(_, copies)] if moved.len() == 1 && copies.len() == 2)
    );
    assert!(!user.deployment().has_trials());
}

#[test]
fn the_plan_honours_a_pin_and_gives_the_peak_that_it_promised() {
    let mut user = User::on_project(bank());
    user.click_at(user.object("ledger"));
    user.key(Key::P);
    user.settle();
    let promise = user.reads("The best plan has");
    user.click("Try the plan");
    let peak = Assessment::of(&user.deployment()).loads.peak();
    assert!(
        user.deployment().has_trials() && promise.contains(&format!("→ {peak:.2}")),
        "{promise}"
    );
    assert_eq!(user.places("ledger"), "app-1");
    user.click("Take the moves back");
    assert!(!user.deployment().has_trials());
}

#[test]
fn a_drag_across_the_plot_selects_the_traces_to_count() {
    let mut user = User::on_project(bank());
    user.click("Over time");
    let (all, plot) = (user.deployment(), user.rect(&user.reads("Node load over time")));
    user.drag(plot.lerp_inside([0.3, 0.5]), plot.lerp_inside([0.6, 0.5]));
    user.settle();
    let part = user.deployment().period.0 / all.period.0;
    assert!(
        (0.25..0.45).contains(&part) && usage(&user.deployment(), "teller").replies < 400.0,
        "{part}"
    );
    user.click("Count all traces");
    assert_eq!(user.deployment(), all);
}

#[test]
fn model_this_opens_a_workflow_beside_the_traced_latency() {
    let mut user = User::on_project(bank());
    user.click("Operations");
    user.click("deposit");
    user.command("Model this");
    user.settle();
    assert_eq!(
        (user.workflow().name, user.workflow().observed.len()),
        ("teller deposit".into(), 100)
    );
    assert!(user.sees("104 traced replies") && user.sees("finish within"));
    assert_eq!(user.project().pools.len(), 3);
}

#[test]
fn a_system_is_drawn_with_the_keyboard_and_the_pointer() {
    let mut user = on_an_empty_deployment();
    for (node, object) in [("front", "web"), ("back", "db")] {
        for (key, name) in [(Key::N, node), (Key::A, object)] {
            user.key(key);
            user.enter(name);
        }
    }
    user.chord(CMD, Key::Num1);
    user.click_at(user.object("web"));
    user.fill("From outside", "30/s");
    user.key(Key::C);
    user.click_at(user.object("db"));
    user.fill("Call rate", "60/s");
    user.fill("Propagation", "2 ms");
    let deployment = user.deployment();
    assert_eq!([user.places("web"), user.places("db")], ["front", "back"]);
    assert!((usage(&deployment, "web").processing - (0.3 + 60.0 * 0.014)).abs() < 1e-9);
    assert!(user.sees("back has the most load"));

    user.key(Key::Escape);
    let (front, back) = (user.rect("Node front"), user.rect("Node back"));
    let grip = back.left_top() + vec2(30.0, 8.0);
    user.pull(grip, grip + vec2(0.0, 200.0), Modifiers::NONE);
    user.release(grip + vec2(0.0, 200.0));
    assert!(user.rect("Node front") == front && user.rect("Node back").top() > back.top() + 150.0);
    user.key(Key::Delete);
    assert!(user.deployment().calls.is_empty() && user.deployment().objects.len() == 1);
}

#[test]
fn traces_are_read_into_a_deployment_and_their_oddities_listed() {
    let (mut user, folder) = (on_an_empty_deployment(), tempfile::tempdir().unwrap());
    user.click("Read traces…");
    user.chord(CMD, Key::A);
    user.enter(file(&folder, "a.pb", protobuf(&trace(1, "1 7 web server 0 9"))).to_str().unwrap());
    user.settle();
    user.click("2 problems");
    assert!(user.sees("1 span with a missing parent") && user.sees("1 object with no host name"));
}

#[test]
fn live_traces_show_and_reach_the_watches_without_an_undo_step_each() {
    let mut project = Project::default();
    project.deployments.add(Deployment::default());
    project.subscriptions.watches.add("node load above 6".parse().unwrap());
    let mut user = User::on_project(project);
    user.fill("Listen on", "127.0.0.1:0");
    user.command("Start the receiver");
    let mut sender = Connection::to(address_in(&user.reads("Send OTLP/HTTP to")));
    let mut send = |text| assert_eq!(sender.post(PROTOBUF, protobuf(&trace(1, text))).status, 200);

    send("3 2 cart@b server 20 80");
    user.wait_for("b has the most load");
    assert!(user.sees("Watches (1)") && user.sees("Problems (1)"));
    send("1 0 web@a server 0 900; 2 1 web@a client 10 90");
    user.wait_for("a has the most load");
    assert!(!user.sees("Problems (1)") && user.deployment().objects.is_empty());

    user.drag(user.object("cart"), user.rect("Node a").center());
    send("4 1 pay@b server 100 200");
    user.wait_for("Object pay");
    user.command("Stop the receiver");
    assert_eq!((user.deployment().census.unwrap().spans, user.places("cart")), (4, "a".into()));
    (0..2).for_each(|_| user.chord(CMD, Key::Z));
    assert!(user.deployment().objects.is_empty());
}

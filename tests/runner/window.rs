//! A run in the studio, as its user sees it.

use egui::Key;
use slackline_base::{random::Distribution, units::Seconds};

use super::continuity::PROMOTE;
use crate::support::{
    driver::{CMD, User},
    server::Database,
    site::{Site, With, command, is_alive, kill, pipeline, project, sql, wait_for},
};

fn open(site: &Site) -> User {
    let mut user = User::on_project(project(pipeline(&[], [])));
    user.drop_files(&[&site.path("p.ron")]);
    user
}

fn await_text(user: &mut User, text: &str) {
    wait_for(text, || {
        user.frames();
        user.sees(text)
    });
}

#[test]
fn nothing_runs_until_the_question_is_answered_and_the_figures_go_back_in_one_step() {
    let site = Site::of([command("a", "sleep 0.3; echo hello | tee ran")]);
    let mut user = open(&site);
    user.command("Run the pipeline");
    assert!(user.sees("sleep 0.3; echo hello | tee ran") && user.sees("sh -c in"));
    user.key(Key::Enter);
    user.key(Key::Escape);
    assert!(!user.sees("Run now") && !site.path("p.ron.runs").exists());

    user.command("Run the pipeline");
    user.click("Run now");
    user.settle();
    assert!(user.sees("1 of 1 job done") && site.read("ran") == "hello\n");
    user.click("Run");
    assert!(user.sees("Output of a") && user.sees("hello") && user.sees("Workers: 1"));

    let before = user.project();
    user.command("Write back");
    let duration = user.project().pipelines[0].jobs[0].duration.clone();
    assert!(matches!(duration, Some(Distribution::Fixed(Seconds(0.3..)))), "{duration:?}");
    user.chord(CMD, Key::Z);
    assert_eq!(user.project(), before);
}

#[test]
fn a_run_can_be_stopped_and_then_resumed() {
    let waits = command("b", "echo $$ >shell; test -e go || sleep 60").after("a");
    let site = Site::of([command("a", "echo a >>log"), waits]);
    let mut user = open(&site);
    user.command("Run the pipeline");
    user.click("Run now");
    await_text(&mut user, "1 of 2 jobs done, 1 running. Expected to take");
    let shell = site.pid("shell");
    user.command("New project");
    assert_eq!(user.project().pipelines.len(), 1, "a running project stays open");
    user.key(Key::Escape);
    user.click("Run");
    user.click("Stop the run");
    user.settle();
    assert!(user.sees("Cancelled after") && !is_alive(shell));

    site.write("go", "");
    user.command("Run the pipeline");
    user.click("Resume now");
    user.settle();
    assert!(user.sees("2 of 2 jobs done") && site.read("log") == "a\n");
}

#[test]
fn a_run_that_was_killed_is_on_show_when_its_pipeline_opens() {
    let waits =
        "echo halfway; echo $$ >shell; timeout 30 sh -c 'until test -e go; do sleep 0.02; done'";
    let site = Site::of([command("a", "echo a >>log"), command("b", waits).after("a")]);
    let runner = site.start(&[]);
    site.pid("shell");
    assert!(open(&site).sees("Another program is running it"));
    kill(runner);
    site.write("go", "");
    let mut user = open(&site);
    assert!(user.sees("The last run did not finish") && user.sees("did 1 of 2 jobs"));
    user.click("Run");
    assert!(user.sees("Output of b") && user.sees("halfway") && !user.sees("Nothing has run"));
    user.command("Run the pipeline");
    user.click("Resume now");
    user.settle();
    assert!(user.sees("2 of 2 jobs done") && site.read("log") == "a\n");

    // A job that is added later does not make that run unfinished.
    let mut longer = site.open("p.ron");
    longer.jobs.put(command("c", "true"));
    site.save(longer);
    let mut user = open(&site);
    user.command("Run the pipeline");
    assert!(user.sees("Run now") && !user.sees("did not finish"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_question_does_not_resume_on_another_database() {
    let [staging, live] = [(); 2].map(|()| Database::with_table());
    live.ask("CREATE TABLE report AS SELECT 7 n");
    let site = Site::of([sql("load", PROMOTE[0]), sql("publish", PROMOTE[1]).after("load")]);
    site.run(&["--database", &staging.url()]).is("done failed");
    let mut user = open(&site);
    user.command("Run the pipeline");
    user.click("Address");
    user.text(&live.url());
    assert!(user.sees("began in another database"));
    user.click("Resume now");
    assert_eq!(live.ask("TABLE report"), "7");
    user.click("Go on with the last run, and repeat nothing that it finished");
    user.click("Run now");
    user.settle();
    assert_eq!(live.ask("TABLE report"), "42");
}

#[test]
fn the_menu_writes_a_dag_and_says_what_it_costs() {
    let site =
        Site::new(pipeline(&[("a", 1)], ["x", "y"].map(|id| command(id, "true").needs("a", 1))));
    let mut user = open(&site);
    user.command("Export as an Airflow DAG");
    user.enter(site.path("dag").to_str().unwrap());
    user.settle();
    assert!(site.read("dag.py").contains("= gate(") && user.sees("1 added edge"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_typed_password_logs_in_and_is_not_kept() {
    let database = Database::with_table();
    let site = Site::of([sql("a", "INSERT INTO t VALUES (1)")]);
    let mut user = open(&site);
    let before = user.project();
    user.command("Run the pipeline");
    let address = database.url().replace(&format!(":{}", database.password), "");
    for (field, text) in [("Address", &address), ("Password", &database.password)] {
        user.click(field);
        user.text(text);
    }
    assert!(user.sees(&format!("{} on 127.0.0.1:{}", database.name, database.port)));
    user.click("Run now");
    user.settle();
    assert!(
        database.numbers() == "1" && user.project() == before && !user.sees(&database.password)
    );
}

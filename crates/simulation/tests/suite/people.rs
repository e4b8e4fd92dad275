//! Calendars, priorities and a choice of pools, worked by hand or against theory.

use slackline_base::{
    calendar::{Calendar, DAY, HOUR},
    progress::Progress,
};
use slackline_simulation::simulator::{Settings, Trace, survey};
use slackline_workflow::{Activity, Alternative, Kind};

use crate::support::*;

fn with_hours(mut model: Drawings, hours: &str, holidays: &[&str]) -> Drawings {
    let (hours, holidays) =
        (vec![hours.parse().unwrap()], holidays.iter().map(|day| day.parse().unwrap()).collect());
    let id = model.calendars.add(Calendar { hours, holidays, ..Calendar::default() });
    model.pools.update(|_| true, |pool| pool.calendar = Some(id.clone()));
    model
}

fn trace(model: &Drawings, cases: u32) -> Trace {
    Trace::record(&network(model), cases, 1, &Progress::default()).unwrap()
}

fn one_task(gap_hours: f64, work_hours: f64) -> Drawings {
    Sketch::arriving(fixed(gap_hours * HOUR))
        .station("a", 1, fixed(work_hours * HOUR))
        .paths("start a end")
}

#[test]
fn work_pauses_outside_shifts() {
    // Hours count from Monday, 1 January, at midnight.
    for (hours, holidays, arrives, work, starts, ends) in [
        ("Mon-Fri 09:00-17:00", &[][..], 7.0, 2.0, 9.0, 11.0),
        ("Mon-Fri 09:00-17:00", &[], 15.0, 2.0, 15.0, 17.0),
        ("Mon-Fri 09:00-17:00", &[], 16.0, 2.0, 16.0, 24.0 + 10.0),
        ("Mon-Fri 09:00-17:00", &[], 17.0, 1.0, 24.0 + 9.0, 24.0 + 10.0),
        ("Mon-Fri 09:00-17:00", &[], 96.0 + 16.0, 10.0, 96.0 + 16.0, 168.0 + 24.0 + 10.0),
        ("Mon-Fri 09:00-17:00", &["Jan 2", "3 January"], 16.0, 2.0, 16.0, 72.0 + 10.0),
        ("Mon-Fri 22:00-06:00", &[], 23.0, 8.0, 23.0, 24.0 + 23.0),
        ("Sun 22:00-06:00", &[], 2.0, 9.0, 2.0, 168.0 + 3.0),
        ("Sat-Mon 00:00-24:00", &[], 130.0, 70.0, 130.0, 168.0 + 120.0 + 8.0),
    ] {
        let done = trace(&with_hours(one_task(arrives, work), hours, holidays), 1).executions[0];
        assert_eq!((done.start / HOUR, done.end / HOUR), (starts, ends), "{hours} from {arrives}");
    }
}

#[test]
fn utilization_is_of_time_on_duty_and_case_time_splits() {
    // Each midnight brings two hours of work, which waits for nine o'clock.
    let outcome =
        simulate(&with_hours(one_task(24.0, 2.0), "Mon-Sun 09:00-17:00", &[]), &runs(2, 700))
            .unwrap();
    assert_agrees(outcome.pools[0].utilization.unwrap(), 0.25);
    assert_agrees(outcome.cost_per_case, 2.0);
    [(outcome.split.working, 2.0), (outcome.split.off_hours, 9.0), (outcome.split.queueing, 0.0)]
        .into_iter()
        .for_each(|(part, hours)| assert_agrees(part, hours * HOUR));
}

#[test]
fn working_hours_can_overload_a_pool_and_formulas_give_way() {
    let network = network(&with_hours(one_task(4.0, 2.0), "Mon-Fri 09:00-17:00", &[]));
    let analysis = survey(&network, &Progress::default()).unwrap();
    // 84 hours of work a week, and 40 on duty.
    assert!(
        analysis.overloads(&network)[0]
            .message
            .ends_with("overloaded at 210%. It has 1 server and needs at least 3.")
    );
    assert!(analysis.caveats[0].contains("working hours"));
}

#[test]
fn arrivals_keep_to_their_calendar_and_their_hours() {
    let mut model = with_hours(
        Sketch::arriving(exponential(600.0)).task("a", "", fixed(1.0)).paths("start a end"),
        "Mon-Fri 10:00-14:00",
        &[],
    );
    let by_hour = (0..24).map(|hour| if hour == 13 { 3.0 } else { 1.0 }).collect::<Vec<_>>();
    model.workflows.update(
        |_| true,
        |it| {
            (it.arrivals.calendar, it.arrivals.by_hour) =
                (Some("calendar1".into()), by_hour.clone())
        },
    );
    let mut counts = [0.0f64; 24];
    for arrival in trace(&model, 40_000).executions.iter().map(|it| it.ready) {
        assert!(arrival % (7.0 * DAY) < 5.0 * DAY);
        counts[(arrival % DAY / HOUR) as usize] += 1.0;
    }
    assert_eq!(counts[10..14].iter().sum::<f64>(), 40_000.0);
    assert!((counts[13] / counts[11] - 3.0).abs() < 0.15, "{counts:?}");
}

#[test]
fn priorities_agree_with_cobham() {
    let urgent =
        Activity { pool: Some("desk".into()), priority: 1, ..Activity::new(exponential(0.8)) };
    let sketch =
        Sketch::arriving(exponential(1.0)).pool("desk", 1).node("a", Kind::Activity(urgent));
    let outcome = simulate(
        &sketch.task("b", "desk", exponential(0.8)).paths("start x 0.25 a end, x b end"),
        &runs(16, 40_000),
    )
    .unwrap();
    let residual = 0.8 * 0.8;
    assert_agrees(outcome.tasks[0].wait.unwrap(), residual / (1.0 - 0.2));
    assert_agrees(outcome.tasks[1].wait.unwrap(), residual / ((1.0 - 0.2) * (1.0 - 0.8)));
}

#[test]
fn any_of_several_pools_works_at_its_own_speed() {
    let either = |gap, times: [_; 2]| {
        let options = ["one", "two"]
            .into_iter()
            .zip(times)
            .map(|(pool, time)| Alternative { pool: pool.into(), time });
        Sketch::arriving(gap)
            .pool("one", 1)
            .pool("two", 1)
            .node("a", Kind::Activity(Activity::by(options, fixed(0.0))))
            .paths("start a end")
    };
    // Two pools alike are one M/M/2 queue. Idle ones take turns.
    assert_agrees(
        simulate(
            &either(exponential(1.0), [exponential(1.0), exponential(1.0)]),
            &runs(16, 20_000),
        )
        .unwrap()
        .mean,
        4.0 / 3.0,
    );
    assert_agrees(
        simulate(
            &either(fixed(9.0), [fixed(1.0), fixed(3.0)]),
            &Settings { warmup: Some(0), ..runs(2, 100) },
        )
        .unwrap()
        .mean,
        2.0,
    );
}

use egui::{Event, Key};
use slackline_base::random::Family;

use crate::support::driver::{CMD, User};

fn means(user: &User) -> Vec<f64> {
    user.workflow().activities().map(|(_, activity)| activity.time.stated_mean().0).collect()
}

fn paste(user: &mut User, cell: &str, text: &str) {
    user.click(cell);
    user.send(Event::Paste(text.to_owned()));
}

#[test]
fn typing_goes_down_a_column() {
    let mut user = User::on("start a b c end");
    user.chord(CMD, Key::T);
    user.click("Mean time of a");
    ["1", "2 min", "0,5"].into_iter().for_each(|time| user.enter(time));
    assert_eq!(means(&user), [1.0, 120.0, 0.5]);
}

#[test]
fn cells_from_a_spreadsheet_paste_as_one_step_or_not_at_all() {
    let mut user = User::on("start a b c end");
    let before = user.project();
    user.chord(CMD, Key::T);
    paste(&mut user, "Mean time of a", "1\t2\n2\tmany\n");
    assert!(
        user.sees("Row 2, column 2: \"many\" is not a whole number") && user.project() == before
    );

    paste(
        &mut user,
        "Mean time of a",
        "1,5\t4\tDesk\tlog-normal\t1\r\n\t\t\t\t\r\n0:00:03\t\tdesk\t\t\r\n",
    );
    assert_eq!(means(&user), [1.5, 0.001, 3.0]);
    assert_eq!(
        user.project().pools.iter().map(|it| (it.label(), it.servers)).collect::<Vec<_>>(),
        [("Desk".to_owned(), 4)]
    );
    let time = user.node("a").activity().unwrap().time.clone();
    assert!(time.family() == Family::LogNormal && (time.moments().sd() - 1.0).abs() < 1e-9);
    user.chord(CMD, Key::Z);
    assert_eq!(user.project(), before);

    paste(&mut user, "Activity of a", "MEAN TIME\n4\n\n6\n");
    assert_eq!(means(&user), [4.0, 0.001, 6.0]);
}

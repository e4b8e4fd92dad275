use rand::RngExt;
use slackline_base::random::Key;
use slackline_runner::SqlScript;

/// The parts between bars, each in brackets if it gets a transaction.
fn shape(sql: &str) -> String {
    let script = SqlScript::new(sql);
    let parts = script.parts().map(|part| {
        let texts: Vec<&str> =
            script.statements[part.statements].iter().map(|it| it.text).collect();
        if part.in_transaction { format!("[{}]", texts.join(" , ")) } else { texts.concat() }
    });
    parts.collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_semicolon_ends_a_statement_only_where_the_server_would_say_so() {
    for statement in [
        "SELECT 'a;b', 'it''s;', \"c;\"\"d\"",
        r"SELECT E'a\';b', e'c'';\';'",
        r"SELECT date'\'",
        "SELECT 1 -- no;\n + /* nor /* here; */ ; */ 2",
        "DO $$ BEGIN PERFORM 1; COMMIT; END $$",
        "SELECT $é$ $$; $a$; $é$, a$b$c, $1",
        "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
        "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2; END",
    ] {
        let sql = format!("\u{feff}-- first;\n{statement};;\r\n SELECT 3 -- last");
        assert_eq!(shape(&sql), format!("[{statement} , SELECT 3]"));
    }
}

#[test]
fn statements_share_a_transaction_wherever_they_may() {
    for (sql, expected) in [
        (" ; -- nothing", ""),
        ("a; b; vacuum t; c", "[a , b] | vacuum t | [c]"),
        (
            "create unique index concurrently i on t (n)",
            "create unique index concurrently i on t (n)",
        ),
        ("REFRESH MATERIALIZED VIEW CONCURRENTLY v", "[REFRESH MATERIALIZED VIEW CONCURRENTLY v]"),
        ("CLUSTER; CLUSTER \"t\"; SELECT 'VACUUM'", "CLUSTER | [CLUSTER \"t\" , SELECT 'VACUUM']"),
        ("BEGIN; a; ROLLBACK TO s; COMMIT;", "[a , ROLLBACK TO s]"),
        ("BEGIN; a; COMMIT; BEGIN; b", "BEGIN | a | COMMIT | BEGIN | b | COMMIT"),
        ("BEGIN; a; ROLLBACK", "BEGIN | a | ROLLBACK"),
    ] {
        assert_eq!(shape(sql), expected);
    }
    let own = "begin isolation level serializable";
    assert_eq!(SqlScript::new(&format!("{own}; a; end")).begin, own);
}

#[test]
fn any_text_splits_without_a_panic_and_loses_no_word() {
    let pieces = ["'", "\"", "$", "$$", "E'", "\\", ";", "(", ")", "/", "*", "\n", "é", " x "];
    for seed in 0..5000 {
        let mut draws = Key::new(seed).draws(0);
        let mut pick = |_| pieces[draws.random_range(0..pieces.len())];
        let sql: String = (0..12).map(&mut pick).collect();
        let kept: String = SqlScript::new(&sql).statements.iter().map(|it| it.text).collect();
        if !sql.contains("/*") {
            assert_eq!(kept.matches('x').count(), sql.matches('x').count(), "{sql:?}");
        }
    }
}

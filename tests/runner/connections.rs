//! Logging in as libpq does. Where it can be, each case is put to psql too.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use crate::support::{
    server::Database,
    site::{Ended, Site, With, command, pipeline, sql, wait_for},
};

const IS_ENCRYPTED: &str = "SELECT 'tls=' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

/// Whether a connection is encrypted, or None if it is refused. psql must agree.
#[track_caller]
fn connect(site: &Site, text: &str) -> Option<bool> {
    let verdict = |output: &str| output.contains("tls=").then(|| output.contains("tls=true"));
    let ended = site.run(&["--database", text]);
    let own = verdict(&site.output("a")).filter(|_| ended.code == Some(0));
    let mut psql = Command::new("psql");
    psql.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", site.folder.path());
    let peer = psql
        .envs(site.variables.iter().cloned())
        .args(["-Xwc", IS_ENCRYPTED, text])
        .output()
        .unwrap();
    assert_eq!(own, verdict(&String::from_utf8_lossy(&peer.stdout)), "{text}: {ended:?} {peer:?}");
    own
}

/// The name of the user who owns a file.
fn owner(path: &str) -> String {
    let said = Command::new("stat").args(["-c", "%U", path]).output().unwrap().stdout;
    String::from_utf8(said).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_variables_give_the_session_that_psql_gets() {
    const SHOW: &str =
        "SELECT concat_ws(' ', 'got', current_setting('TimeZone'), current_setting('geqo'),
        '2024-03-01 23:30+00'::timestamptz::date, to_char('01/02/2024'::date, 'Mon'))";
    let database = Database::new();
    let mut site = database.site(pipeline(&[], [sql("a", SHOW), sql("b", SHOW).after("a")]));
    let variables = [
        ("PGTZ", "Asia/Seoul"),
        ("PGDATESTYLE", "ISO, DMY"),
        ("PGGEQO", "off"),
        ("PGOPTIONS", "-c timezone=UTC"),
    ];
    site.variables.extend(variables.map(|(name, value)| (name, value.to_owned())));
    let mut psql = Command::new("psql");
    let peer = psql.envs(site.variables.iter().cloned()).args(["-XAtwc", SHOW]).output().unwrap();
    let expected = String::from_utf8(peer.stdout).unwrap();
    assert_eq!(expected, "got Asia/Seoul off 2024-03-02 Feb\n");
    site.run(&[]).is("done done");
    assert!(site.output("a").contains(&expected) && site.output("b").contains(&expected));
}

fn write_private(site: &Site, name: &str, text: &str) {
    site.write(name, text);
    fs::set_permissions(site.path(name), fs::Permissions::from_mode(0o600)).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_sslmode_checks_what_it_should() {
    let database = Database::new();
    let site = database.site(pipeline(&[], [sql("a", IS_ENCRYPTED)]));
    let folder = &database.folder;
    database.ask(
        "DO $$ BEGIN CREATE ROLE certified LOGIN; EXCEPTION WHEN duplicate_object THEN END $$",
    );
    write_private(
        &site,
        "client.key",
        &fs::read_to_string(format!("{folder}/client.key")).unwrap(),
    );
    let (right, wrong) =
        (format!("sslrootcert={folder}/root.crt"), format!("sslrootcert={folder}/client.crt"));
    let (named, key) = ("host=localhost hostaddr=127.0.0.1", site.path("client.key"));
    for (text, expected) in [
        ("sslmode=disable".to_owned(), Some(false)),
        ("sslmode=allow".to_owned(), Some(false)),
        ("sslmode=prefer".to_owned(), Some(true)),
        ("sslmode=require channel_binding=require".to_owned(), Some(true)),
        (format!("sslmode=require {wrong}"), None),
        (format!("sslmode=verify-ca {right}"), Some(true)),
        (format!("sslmode=verify-ca {wrong}"), None),
        (format!("sslmode=verify-full {right}"), None),
        (format!("sslmode=verify-full {right} {named}"), Some(true)),
        (format!("sslmode=verify-full {wrong} {named}"), None),
        (format!("sslmode=verify-full {named}"), None),
        (format!("host={folder} sslmode=require"), Some(false)),
        ("requiressl=1 sslsni=0 sslcompression=0 krbsrvname=x".to_owned(), Some(true)),
        ("sslmode=require ssl_max_protocol_version=TLSv1.2".to_owned(), Some(true)),
        ("sslmode=require ssl_min_protocol_version=TLSv1.3".to_owned(), Some(true)),
        ("tcp_user_timeout=5000 keepalives_count=3".to_owned(), Some(true)),
        ("target_session_attrs=primary".to_owned(), Some(true)),
        ("target_session_attrs=read-write".to_owned(), Some(true)),
        ("target_session_attrs=prefer-standby".to_owned(), Some(true)),
        ("target_session_attrs=standby".to_owned(), None),
        ("target_session_attrs=read-only".to_owned(), None),
        (format!("host={folder} requirepeer=nobody"), None),
        (format!("host={folder} requirepeer={}", owner(folder)), Some(false)),
        ("user=certified sslmode=require".to_owned(), None),
        (
            format!("user=certified sslcert={folder}/client.crt sslkey={}", key.display()),
            Some(true),
        ),
    ] {
        assert_eq!(connect(&site, &text), expected, "{text}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_password_file_is_read_if_only_its_owner_can() {
    let database = Database::new();
    let Database { name, port, .. } = &database;
    database.ask(&format!(r"CREATE ROLE {name} LOGIN PASSWORD 'a:b\c'"));
    let mut site = database.site(pipeline(&[], [sql("a", IS_ENCRYPTED)]));
    site.variables.retain(|(name, _)| *name != "PGPASSWORD");
    site.variables.push(("PGPASSFILE", site.path("passwords").display().to_string()));
    let text = format!("user={name}");
    assert_eq!(connect(&site, &text), None);
    let lines = format!(
        "#*:*:*:*:no\r\n*:1:*:*:no\r\n127.0.0.1:{port}:*:{name}:a\\:b\\\\c\r\n*:*:*:*:no\r\n"
    );
    write_private(&site, "passwords", &lines);
    assert_eq!(connect(&site, &text), Some(true));
    fs::set_permissions(site.path("passwords"), fs::Permissions::from_mode(0o644)).unwrap();
    assert_eq!(connect(&site, &text), None);
    site.run(&["--database", &text]).is_refused("chmod 600");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_password_reaches_the_project_the_journal_or_a_message() {
    let database = Database::new();
    let jobs = [sql("a", "SELECT 1"), command("b", "echo said $PGPASSWORD; false")];
    let (site, url) = (database.site(pipeline(&[], jobs)), database.url());
    let said = |flags: &[&str]| {
        let ended =
            Ended::of(site.start_program(&[&["run", "p.ron", "--database"], flags].concat()));
        ended.output + &ended.errors
    };
    let texts = [
        said(&[&url, "--write-back", "out.ron"]),
        said(&[&url, "--json", "--resume"]),
        said(&[&url, "--dry-run"]),
        said(&[&url.replace('@', "wrong@")]),
        site.read("out.ron"),
        site.output("b"),
        site.read("p.ron.runs/load/000001.jsonl"),
    ];
    assert!(
        texts[0].contains("said ********") && texts[3].contains("authentication failed"),
        "{texts:?}"
    );
    assert!(
        texts.iter().all(|text| !text.is_empty() && !text.contains(&database.password)),
        "{texts:?}"
    );
}

/// A second server, whose certificate a test may change.
struct Spare {
    url: String,
    folder: String,
}

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/postgres");

impl Spare {
    fn start() -> Self {
        let said =
            String::from_utf8(Command::new(SCRIPT).arg("start").output().unwrap().stdout).unwrap();
        let mut values = said.lines().map(|line| line.split_once('=').unwrap().1.to_owned());
        Self { url: values.next().unwrap(), folder: values.next().unwrap() }
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        let _ = Command::new(SCRIPT)
            .arg("stop")
            .env("SLACKLINE_POSTGRES_FOLDER", &self.folder)
            .status();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn certificates_made_as_the_manual_of_postgresql_shows_are_judged_as_by_psql() {
    let spare = Spare::start();
    let (database, folder) = (Database::on(&spare.url, &spare.folder), &spare.folder);
    let site = database.site(pipeline(&[], [sql("a", IS_ENCRYPTED)]));
    let own = "openssl req -x509 -key server.key -out server.crt";
    let signed = "openssl req -new -key server.key -subj /CN=localhost | openssl x509 -req -CA root.crt -CAkey root.key -out server.crt";
    let full = |root: &str| {
        format!("host=localhost hostaddr=127.0.0.1 sslmode=verify-full sslrootcert={folder}/{root}")
    };
    for (making, text, expected) in [
        (format!("{own} -subj /CN=localhost"), full("server.crt"), Some(true)),
        (format!("{own} -subj /CN=localhost"), full("root.crt"), None),
        (format!("{own} -subj /CN=other"), full("server.crt"), None),
        (
            format!("{own} -subj /CN=localhost -addext subjectAltName=DNS:other"),
            full("server.crt"),
            None,
        ),
        (
            format!("{signed} -extfile <(echo basicConstraints=CA:FALSE)"),
            full("root.crt"),
            Some(true),
        ),
        (
            format!("{signed} -extfile <(echo basicConstraints=CA:FALSE) -days -1"),
            full("root.crt"),
            None,
        ),
        (signed.to_owned(), "sslmode=require".to_owned(), Some(true)),
    ] {
        let made = Command::new("bash").args(["-c", &making]).current_dir(folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        let loaded = database.ask("SELECT pg_conf_load_time()");
        database.ask("SELECT pg_reload_conf()");
        wait_for("the reload", || database.ask("SELECT pg_conf_load_time()") != loaded);
        assert_eq!(connect(&site, &text), expected, "{making}");
    }
}

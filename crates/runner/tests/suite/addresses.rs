//! How a connection's text is read. Nothing here connects.

use slackline_pipeline::connection::has_password;
use slackline_runner::Address;

fn read(text: &str, variables: &[(&str, &str)]) -> Result<String, String> {
    let lookup = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    let address = Address::resolve(text, &lookup).map_err(|error| error.to_string())?;
    Ok(format!("{address}, {}", address.security()))
}

#[test]
fn the_text_comes_before_the_service_and_that_before_the_variables() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        "[other]\nhost=no\n\n[night]\n# a note\nhost = s\nport=3\n[last]\nuser=no",
    )
    .unwrap();
    let service = file.path().to_str().unwrap();
    let variables =
        [("PGHOST", "v"), ("PGPORT", "1"), ("PGUSER", "vu"), ("PGSERVICEFILE", service)];
    for (text, expected) in [
        ("", "vu on v:1 as vu, with or without TLS"),
        ("sales", "sales on v:1 as vu, with or without TLS"),
        (
            "postgres://u%20x:p@h:2/d%2Fe?sslmode=require",
            "d/e on h:2 as u x, with TLS, not verified",
        ),
        (
            "postgresql://a:2,[::1]/d?user=u@x&ssl=true",
            "d on a:2 or ::1:5432 as u@x, with TLS, not verified",
        ),
        ("postgresql:///d?host=/run/x&sslmode=require", "d on /run/x:1 as vu, without TLS"),
        (r"host = h dbname='it\'s mine' sslmode=disable", "it's mine on h:1 as vu, without TLS"),
        ("service=night port=4", "vu on s:4 as vu, with or without TLS"),
    ] {
        assert_eq!(read(text, &variables).as_deref(), Ok(expected));
    }
}

#[test]
fn the_old_variable_for_tls_counts_unless_there_is_an_sslmode() {
    let required = [("PGREQUIRESSL", "1")];
    assert!(read("host=h", &required).unwrap().ends_with("with TLS, not verified"));
    assert!(read("host=h sslmode=disable", &required).unwrap().ends_with(", without TLS"));
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (text, words) in [
        ("host=h sslmode=verify", "sslmode is none of"),
        ("host=h sslmode=verify-ca", "needs an sslrootcert"),
        ("host=h sslmode=require sslrootcert=system", "needs verify-full"),
        ("host=h sslmode=verify-full sslrootcert=/missing.crt", "/missing.crt"),
        ("host=h channel_binding=yes", "channel_binding"),
        ("host=h gssencmode=require", "GSSAPI"),
        ("host=a,b,c port=1,2", "one for each host"),
        ("service=night", "no service [night]"),
        ("hots=h", "none of host"),
    ] {
        let error = read(text, &[]).unwrap_err();
        assert!(error.contains(words), "{text}: {error}");
    }
}

#[test]
fn no_piece_of_a_password_is_shown_however_it_is_mistyped() {
    for text in [
        "postgresql://u:secret@h/d",
        "postgresql://u:12/secret@h/d",
        "postgresql://u:a@secret@h/d",
        "postgresql://u:secret?secret@h/d",
        "postgresql://h/d?password=secret",
        "postgresql+psycopg2://u:secret@h/d",
        "u:secret@h/d",
        "host=h password=a secret=b",
        "host=h password='secret",
    ] {
        let (Ok(shown) | Err(shown)) = read(text, &[]);
        assert!(!shown.contains("secret"), "{shown}");
        assert!(has_password(text), "{text}");
    }
    assert!(!["", "postgresql://u@h:1/d", "host=h passfile=p"].into_iter().any(has_password));
}

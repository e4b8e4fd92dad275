//! Reads the spellings of a connection: a URL, `keyword=value` pairs, or a database's name.
//!
//! Invariant: an error never quotes the text, any part of which may be a password.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

/// Why the settings of a connection cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The database's address cannot be used. {0}.")]
pub struct AddressError(String);

impl AddressError {
    /// An error with this complaint, which must not quote the connection text.
    pub fn new(complaint: impl Into<String>) -> Self {
        Self(complaint.into())
    }
}

/// Whether connection text holds a password, or is so malformed that it might.
pub fn has_password(text: &str) -> bool {
    keywords(text).map_or_else(
        |_| text.contains('@') || text.to_lowercase().contains("password"),
        |found| found.contains_key("password") || found.contains_key("sslpassword"),
    )
}

/// Values by libpq's keywords.
pub type Keywords = BTreeMap<&'static str, String>;

/// The keywords that are understood, each with its environment variable if it has one.
pub const KEYWORDS: [(&str, Option<&str>); 42] = [
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("port", Some("PGPORT")),
    ("dbname", Some("PGDATABASE")),
    ("user", Some("PGUSER")),
    ("password", Some("PGPASSWORD")),
    ("passfile", Some("PGPASSFILE")),
    ("service", Some("PGSERVICE")),
    ("options", Some("PGOPTIONS")),
    ("application_name", Some("PGAPPNAME")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("requirepeer", Some("PGREQUIREPEER")),
    ("load_balance_hosts", Some("PGLOADBALANCEHOSTS")),
    ("sslcertmode", Some("PGSSLCERTMODE")),
    ("sslcrldir", Some("PGSSLCRLDIR")),
    ("sslsni", Some("PGSSLSNI")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("min_protocol_version", Some("PGMINPROTOCOLVERSION")),
    ("fallback_application_name", None),
    ("tcp_user_timeout", None),
    ("keepalives_count", None),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    // These change nothing for a client that speaks UTF-8 and protocol 3.0, without GSSAPI,
    // compression or encrypted keys.
    ("client_encoding", None),
    ("max_protocol_version", None),
    ("krbsrvname", None),
    ("gsslib", None),
    ("gssdelegation", None),
    ("sslcompression", None),
    ("sslpassword", None),
];

const SHAPE: &str = "It is not like postgresql://user@host:5432/name or host=… dbname=…. \
    In a URL, write special characters with %, such as %2F for /";

fn malformed<T>() -> Result<T, AddressError> {
    Err(AddressError::new(SHAPE))
}

/// Reads connection text in any of its three spellings.
pub fn keywords(text: &str) -> Result<Keywords, AddressError> {
    let (text, mut found) = (text.trim(), Keywords::new());
    match text.split_once("://") {
        Some(("postgresql" | "postgres", rest)) => url(rest, &mut found)?,
        Some((scheme, _)) if !scheme.contains('=') => return malformed(),
        _ if text.contains('=') => pairs(text, &mut found)?,
        _ if text.contains([':', '@']) => return malformed(),
        _ => set(&mut found, "dbname", text.to_owned())?,
    }
    Ok(found)
}

fn set(found: &mut Keywords, keyword: &str, value: String) -> Result<(), AddressError> {
    let (keyword, value) = match (keyword, &*value) {
        ("ssl", "true") => ("sslmode", "require".to_owned()),
        ("requiressl", flag) => {
            ("sslmode", if flag.starts_with('1') { "require" } else { "prefer" }.to_owned())
        }
        _ => (keyword, value),
    };
    let Some((keyword, _)) = KEYWORDS.iter().find(|(known, _)| *known == keyword) else {
        let known = KEYWORDS.map(|(keyword, _)| keyword).join(", ");
        return Err(AddressError::new(format!("It has a parameter that is none of {known}")));
    };
    if !value.is_empty() {
        found.insert(keyword, value);
    }
    Ok(())
}

fn decoded(text: &str) -> Result<String, AddressError> {
    percent_decode_str(text).decode_utf8().map(Into::into).or_else(|_| malformed())
}

fn url(text: &str, found: &mut Keywords) -> Result<(), AddressError> {
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    // The last @, so that a password with a bare @ or / is never taken for a host or a database.
    let (login, place) = text.rsplit_once('@').unwrap_or(("", text));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (servers, name) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
    let ports = if ports.concat().is_empty() { String::new() } else { ports.join(",") };
    let parts = [("user", user), ("password", password), ("dbname", name), ("port", &ports)];
    for (keyword, value) in parts.into_iter().chain([("host", &*hosts.join(","))]) {
        set(found, keyword, decoded(value)?)?;
    }
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let Some((keyword, value)) = pair.split_once('=') else { return malformed() };
        set(found, &decoded(keyword)?, decoded(value)?)?;
    }
    Ok(())
}

fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

fn pairs(mut text: &str, found: &mut Keywords) -> Result<(), AddressError> {
    while !text.is_empty() {
        let Some((keyword, rest)) = text.split_once('=') else { return malformed() };
        let mut letters = rest.trim_start().chars();
        let quoted = letters.as_str().starts_with('\'') && letters.next().is_some();
        let mut value = String::new();
        loop {
            match letters.next() {
                None if quoted => return malformed(),
                None => break,
                Some('\'') if quoted => break,
                Some(letter) if letter.is_whitespace() && !quoted => break,
                Some('\\') => value.extend(letters.next()),
                Some(letter) => value.push(letter),
            }
        }
        set(found, keyword.trim(), value)?;
        text = letters.as_str().trim_start();
    }
    Ok(())
}

/// The section of a service file that has this name.
pub fn service(file: &str, name: &str) -> Result<Option<Keywords>, AddressError> {
    let mut lines = file.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    if !lines.any(|line| line == format!("[{name}]")) {
        return Ok(None);
    }
    let mut found = Keywords::new();
    for line in lines.take_while(|line| !line.starts_with('[')) {
        let (keyword, value) = line.split_once('=').unwrap_or((line, ""));
        set(&mut found, keyword.trim(), value.trim().to_owned())?;
    }
    Ok(Some(found))
}

/// The password on the first line of a password file that suits a host, port, database and user.
pub fn password(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|mut line| {
        for wanted in wanted {
            let any = line.starts_with("*:");
            let (field, rest) = password_field(line);
            line = rest.filter(|_| any || field == wanted)?;
        }
        Some(password_field(line).0)
    })
}

/// The text up to the first colon that has no backslash, and what follows that colon.
fn password_field(line: &str) -> (String, Option<&str>) {
    let (mut field, mut letters) = (String::new(), line.chars());
    loop {
        match letters.next() {
            None => return (field, None),
            Some(':') => return (field, Some(letters.as_str())),
            Some('\\') => field.push(letters.next().unwrap_or('\\')),
            Some(letter) => field.push(letter),
        }
    }
}

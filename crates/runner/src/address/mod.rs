//! Where a database is and how to log in, found as libpq finds it: in the connection text, then the
//! service file, then the `PG*` variables, and for a password last in the password file.
//!
//! Invariant: nothing here opens a socket, and no password is ever displayed.

mod requirements;
mod tls;

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

pub(super) use requirements::{RefusedLogins, SessionKind};
use slackline_pipeline::connection::{self, AddressError, KEYWORDS, Keywords};
use tokio_postgres::{Config, config::SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use self::tls::CertificateCheck;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The servers to try, and how.
#[derive(Clone)]
pub struct Address {
    user: String,
    database: String,
    servers: Vec<DatabaseServer>,
    sslmode: String,
    check: CertificateCheck,
    pub(super) tls: MakeRustlsConnect,
    pub(super) refused_logins: RefusedLogins,
    /// The user who must run a server that is reached by a Unix socket.
    pub(super) peer: Option<String>,
    /// Each is looked for on every server, before the next is.
    pub(super) targets: &'static [SessionKind],
    /// What puts the servers in a random order, if they are to be.
    shuffle: Option<RandomState>,
    /// What libpq would warn of.
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub(super) struct DatabaseServer {
    /// Its host and port.
    name: String,
    /// Whether it is on this machine.
    pub is_local: bool,
    /// The ways to connect, in order: some values of `sslmode` allow two.
    pub ways: Vec<Config>,
}

impl Address {
    /// Completes a URL, keywords or a database's name. Empty text leaves all to the environment.
    pub fn resolve(text: &str, environment: Environment) -> Result<Self, AddressError> {
        let environment = |name: &str| environment(name).filter(|value| !value.is_empty());
        let found = complete(connection::keywords(text)?, &environment)?;
        let user = found.get("user").cloned().or_else(|| whoami::username().ok());
        let user = user.ok_or(AddressError::new("It names no user. Add one, or set PGUSER"))?;
        let database = found.get("dbname").unwrap_or(&user).clone();
        let (sslmode, check, tls) = tls::connector(&found, &environment)?;
        let mut common = common_settings(&found, &environment)?;
        common.user(&user).dbname(&database);

        let mut warnings = Vec::new();
        let passwords = match found.contains_key("password") {
            true => String::new(),
            false => password_file(&found, &environment, &mut warnings),
        };
        let server = |(host, ip, port): HostAddress| {
            let is_socket = host.starts_with('/');
            let known_as = if host == default_host() { "localhost" } else { &host };
            let login = [known_as, &port.to_string(), &database, &user];
            let password = found.get("password").cloned();
            let mut config = common.clone();
            config.host(&host).port(port);
            if let Some(ip) = ip {
                config.hostaddr(ip);
            }
            if let Some(password) = password.or_else(|| connection::password(&passwords, login)) {
                config.password(password);
            }
            let modes: &[SslMode] = match &*sslmode {
                mode if mode == "disable" || is_socket => &[SslMode::Disable],
                "allow" => &[SslMode::Disable, SslMode::Require],
                "prefer" => &[SslMode::Prefer, SslMode::Disable],
                _ => &[SslMode::Require],
            };
            let ip = ip.or(host.parse().ok());
            DatabaseServer {
                is_local: ip.map_or(is_socket || host == "localhost", |ip| ip.is_loopback()),
                name: match ip.filter(|ip| ip.to_string() != host) {
                    Some(ip) => format!("{host} ({ip}):{port}"),
                    None => format!("{host}:{port}"),
                },
                ways: modes.iter().map(|mode| config.clone().ssl_mode(*mode).clone()).collect(),
            }
        };
        let servers = places(&found)?.into_iter().map(server).collect();
        let shuffle = match found.get("load_balance_hosts").map_or("disable", String::as_str) {
            "disable" => None,
            "random" => Some(RandomState::new()),
            _ => return Err(AddressError::new("Its load_balance_hosts is not disable or random")),
        };
        Ok(Self {
            user,
            database,
            servers,
            sslmode,
            check,
            tls,
            refused_logins: RefusedLogins::of(&found)?,
            peer: found.get("requirepeer").cloned(),
            targets: SessionKind::of(&found)?,
            shuffle,
            warnings,
        })
    }

    /// How the connection is protected, in a few words.
    pub fn security(&self) -> &'static str {
        let mut ways = self.servers.iter().flat_map(|server| &server.ways);
        match (&*self.sslmode, self.check) {
            _ if ways.all(|way| way.get_ssl_mode() == SslMode::Disable) => "without TLS",
            ("allow" | "prefer", _) => "with or without TLS",
            (_, CertificateCheck::Nothing) => "with TLS, not verified",
            (_, CertificateCheck::Issuer) => "with TLS, issuer verified",
            (_, CertificateCheck::IssuerAndName) => "with TLS, issuer and name verified",
        }
    }

    /// The database and its servers, which is the same whoever logs in.
    pub(super) fn place(&self) -> String {
        let servers: Vec<&str> = self.servers.iter().map(|server| &*server.name).collect();
        format!("{} on {}", self.database, servers.join(" or "))
    }

    /// In the order in which they are tried, which is the same for all the jobs of a run.
    pub(super) fn servers(&self) -> Vec<&DatabaseServer> {
        let mut servers: Vec<&DatabaseServer> = self.servers.iter().collect();
        if let Some(shuffle) = &self.shuffle {
            servers.sort_by_key(|server| shuffle.hash_one(&server.name));
        }
        servers
    }

    /// The passwords that it logs in with.
    pub(super) fn passwords(&self) -> impl Iterator<Item = &[u8]> {
        self.servers.iter().filter_map(|server| server.ways.first()?.get_password())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} as {}", self.place(), self.user)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One of the user's own files, by its names on Unix and on Windows.
fn personal_file(environment: Environment, [unix, windows]: [&str; 2]) -> Option<PathBuf> {
    match cfg!(windows) {
        true => Some(Path::new(&environment("APPDATA")?).join("postgresql").join(windows)),
        false => Some(Path::new(&environment("HOME")?).join(unix)),
    }
}

/// Fills in what the text left out, from its service and then from the variables.
fn complete(given: Keywords, environment: Environment) -> Result<Keywords, AddressError> {
    let variables = KEYWORDS.iter().filter_map(|&(key, name)| Some((key, environment(name?)?)));
    let mut found: Keywords = variables.collect();
    if environment("PGREQUIRESSL").is_some_and(|flag| flag.starts_with('1')) {
        found.entry("sslmode").or_insert_with(|| "require".to_owned());
    }
    if let Some(name) = given.get("service").or(found.get("service")).cloned() {
        let own = environment("PGSERVICEFILE").map(PathBuf::from);
        let own = own.or_else(|| personal_file(environment, [".pg_service.conf"; 2]));
        let shared = environment("PGSYSCONFDIR").map(|it| Path::new(&it).join("pg_service.conf"));
        let mut files = own.into_iter().chain(shared).flat_map(std::fs::read_to_string);
        let section = files.find_map(|file| connection::service(&file, &name).transpose());
        found.extend(section.unwrap_or_else(|| {
            Err(AddressError::new(format!("There is no service [{name}] in .pg_service.conf")))
        })?);
    }
    found.extend(given);
    Ok(found)
}

/// What applies to every server. The driver reads these values itself.
fn common_settings(found: &Keywords, environment: Environment) -> Result<Config, AddressError> {
    let invalid = |keyword: &str| AddressError::new(format!("Its {keyword} is not valid"));
    if found.get("gssencmode").is_some_and(|mode| mode == "require") {
        return Err(AddressError::new("GSSAPI is not supported. Use sslmode=verify-full"));
    }
    if found.get("min_protocol_version").is_some_and(|version| version != "3.0") {
        return Err(AddressError::new("Its min_protocol_version can only be 3.0"));
    }
    let mut text = String::new();
    let keepalives = ["keepalives", "keepalives_idle", "keepalives_interval"];
    for keyword in
        ["connect_timeout", "sslnegotiation", "channel_binding"].into_iter().chain(keepalives)
    {
        let Some(value) = found.get(keyword) else { continue };
        text += &format!(" {keyword}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"));
        text.parse::<Config>().map_err(|_| invalid(keyword))?;
    }
    let mut config: Config = text.parse().map_err(|_| invalid("text"))?;
    let name = found.get("application_name").or(found.get("fallback_application_name"));
    config.application_name(name.map_or("slackline", String::as_str));
    if let Some(options) = options(found, environment) {
        config.options(options);
    }
    // The driver has another unit for the first of these, and another name for the second.
    let number = |keyword: &str| {
        let Some(text) = found.get(keyword) else { return Ok(0) };
        text.trim().parse::<u32>().map_err(|_| invalid(keyword))
    };
    if let milliseconds @ 1.. = number("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds.into()));
    }
    if let count @ 1.. = number("keepalives_count")? {
        config.keepalives_retries(count);
    }
    if !found.contains_key("connect_timeout") {
        config.connect_timeout(Duration::from_secs(15));
    }
    // A statement can be silent for hours, and the system's default takes two to notice a dead link.
    if !found.contains_key("keepalives_idle") {
        config.keepalives_idle(Duration::from_secs(60));
    }
    Ok(config)
}

/// The server's settings for a session: `options`, and after them the variables that win over it.
fn options(found: &Keywords, environment: Environment) -> Option<String> {
    let mut options = Vec::from_iter(found.get("options").cloned());
    for (variable, name) in [("PGDATESTYLE", "datestyle"), ("PGTZ", "timezone"), ("PGGEQO", "geqo")]
    {
        if let Some(value) = environment(variable).filter(|it| !it.eq_ignore_ascii_case("default"))
        {
            // The server splits options at white space, and takes a letter after a backslash as it is.
            let escaped = value.replace('\\', r"\\").replace(char::is_whitespace, r"\ ");
            options.push(format!("-c {name}={escaped}"));
        }
    }
    (!options.is_empty()).then(|| options.join(" "))
}

fn default_host() -> &'static str {
    const DEBIAN: &str = "/var/run/postgresql";
    if cfg!(windows) {
        return "localhost";
    }
    if Path::new(DEBIAN).is_dir() { DEBIAN } else { "/tmp" }
}

/// A host's name or socket folder, its address if that is given, and its port.
type HostAddress = (String, Option<IpAddr>, u16);

fn places(found: &Keywords) -> Result<Vec<HostAddress>, AddressError> {
    let list = |keyword| found.get(keyword).map_or("", String::as_str).split(',').collect();
    let [hosts, ips, ports]: [Vec<&str>; 3] = ["host", "hostaddr", "port"].map(list);
    let count = hosts.len().max(ips.len());
    if ![1, count].contains(&ports.len()) {
        return Err(AddressError::new("Give one port, or one for each host"));
    }
    let place = |index: usize| {
        let [host, ip, port] = [hosts.get(index), ips.get(index), ports.get(index % ports.len())]
            .map(|it| it.map(|text| text.trim()).filter(|text| !text.is_empty()));
        let port = port.map_or(Ok(5432), str::parse);
        let port = port.map_err(|_| AddressError::new("Its port is not a number up to 65535"))?;
        let address = ip.map(str::parse).transpose();
        let address = address.map_err(|_| AddressError::new("Its hostaddr is no IP address"))?;
        Ok((host.or(ip).unwrap_or(default_host()).to_owned(), address, port))
    };
    (0..count).map(place).collect()
}

/// The text of the password file. One that others can read counts as empty.
fn password_file(found: &Keywords, environment: Environment, warnings: &mut Vec<String>) -> String {
    let named = found.get("passfile").map(PathBuf::from);
    let Some(path) = named.or_else(|| personal_file(environment, [".pgpass", "pgpass.conf"]))
    else {
        return String::new();
    };
    #[cfg(unix)]
    let is_open = |it: std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0;
    #[cfg(not(unix))]
    let is_open = |_| false;
    if path.metadata().is_ok_and(is_open) {
        let path = path.display();
        warnings.push(format!("{path} is ignored, as others can read it. Run chmod 600 on it."));
        return String::new();
    }
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    text.trim_start_matches('\u{feff}').to_owned()
}

//! What an address demands of its server: how it logs users in, who runs it, and its role.

use slackline_pipeline::connection::{AddressError, Keywords};

/// The values of `require_auth`, each with the number by which a server asks for that method.
const METHODS: [(&str, Option<u32>); 7] = [
    ("none", Some(0)),
    ("password", Some(3)),
    ("md5", Some(5)),
    ("gss", Some(7)),
    ("sspi", Some(9)),
    ("scram-sha-256", Some(10)),
    // It has the number of SCRAM, which is all that the driver would then speak.
    ("oauth", None),
];

/// The ways of logging in that `require_auth` rules out.
#[derive(Clone, Debug, Default)]
pub struct RefusedLogins(Vec<(&'static str, Option<u32>)>);

impl RefusedLogins {
    pub(super) fn of(found: &Keywords) -> Result<Self, AddressError> {
        let Some(list) = found.get("require_auth") else { return Ok(Self::default()) };
        let is_negated = list.starts_with('!');
        let named: Option<Vec<&str>> =
            list.split(',').map(|it| it.strip_prefix(if is_negated { "!" } else { "" })).collect();
        let is_known = |name: &&str| METHODS.iter().any(|method| method.0 == *name);
        let Some(named) = named.filter(|named| named.iter().all(is_known)) else {
            let known = METHODS.map(|method| method.0).join(", ");
            return Err(AddressError::new(format!(
                "Its require_auth must list some of {known}, either all with ! or all without"
            )));
        };
        Ok(Self(METHODS.into_iter().filter(|it| named.contains(&it.0) == is_negated).collect()))
    }

    /// The name of the method that a server asks for, if it is ruled out.
    pub fn find(&self, request: u32) -> Option<&'static str> {
        self.0.iter().find(|method| method.1 == Some(request)).map(|method| method.0)
    }
}

/// The kind of session that `target_session_attrs` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

impl SessionKind {
    /// What to look for among the servers, and then what to settle for.
    pub(super) fn of(found: &Keywords) -> Result<&'static [Self], AddressError> {
        Ok(match found.get("target_session_attrs").map_or("any", String::as_str) {
            "any" => &[Self::Any],
            "read-write" => &[Self::ReadWrite],
            "read-only" => &[Self::ReadOnly],
            "primary" => &[Self::Primary],
            "standby" => &[Self::Standby],
            "prefer-standby" => &[Self::Standby, Self::Any],
            _ => {
                return Err(AddressError::new(
                    "Its target_session_attrs is none of any, read-write, read-only, primary, \
                     standby and prefer-standby",
                ));
            }
        })
    }

    /// Why a session is not of this kind, if it is not.
    pub fn objection(self, is_standby: bool, is_read_only: bool) -> Option<&'static str> {
        match self {
            Self::ReadWrite if is_read_only => Some("the session is read-only"),
            Self::ReadOnly if !is_read_only => Some("the session is not read-only"),
            Self::Primary if is_standby => Some("the server is a standby"),
            Self::Standby if !is_standby => Some("the server is not a standby"),
            _ => None,
        }
    }
}

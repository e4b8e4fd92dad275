//! The definition repository and its protocol.

use serde::{Deserialize, Serialize};

/// Definitions, their variants and their versions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {}

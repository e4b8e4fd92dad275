//! How a case has ended.

use serde::{Deserialize, Serialize};

/// How a case has ended. Of the several ends that one case may reach, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CaseOutcome {
    /// It is left out of the times and shares, like a wrong number at a call centre.
    #[default]
    Ignored,
    /// It got what it came for.
    Done,
    /// It did not. It is never on time, but counts in the times.
    Failed,
}

impl CaseOutcome {
    /// Every outcome, in the order in which to offer them.
    pub const ALL: [Self; 3] = [Self::Done, Self::Failed, Self::Ignored];

    /// What people call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "Done",
            Self::Failed => "Failed",
            Self::Ignored => "Ignored",
        }
    }
}

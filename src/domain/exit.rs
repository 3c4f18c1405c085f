//! Exit codes, and errors that choose one.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    Failed = 1,
    /// Refused by policy, or bad usage.
    Refused = 2,
    NeedsRecovery = 3,
    HostLacksCapability = 4,
    Internal = 5,
}

impl Exit {
    /// An error that ends the program with this code. Any other error ends it with `Failed`.
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        Failure {
            exit: self,
            message: message.into(),
        }
        .into()
    }

    pub fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Failure>() {
            Some(failure) => failure.exit,
            None => Self::Failed,
        }
    }
}

#[derive(Debug)]
struct Failure {
    exit: Exit,
    message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

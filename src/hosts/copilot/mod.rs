//! GitHub Copilot CLI. `gate run` can start it, but gate has no hooks in it.

pub mod worker;

//! Whether a workflow may run, from what its script can be shown to do.

pub(super) mod call;
mod downgrade;
mod objections;
pub mod plan;

//! Turns the configuration and the hosts' tables into the policy that the rules read.

mod in_force;
mod models;
mod paths;

pub use self::in_force::InForce;
pub use self::models::launches;

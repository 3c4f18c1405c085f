//! What the hosts share that have JavaScript plugins in place of hook lines.
//!
//! Their plugin passes each event, in the common protocol, to `gate/relay.js`. That runs the lines of an ordinary hook
//! file beside it, so registering and checking these hosts is like any other.

pub const RELAY: &str = include_str!("gate/relay.js");

//! The words that every other layer shares. Nothing here touches the outside world.

pub mod discard;

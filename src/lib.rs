//! gate bounds what a coding agent may spend, what it may touch, and when it may call the work done.

mod domain;
mod script;
mod shell;

//! Whole-process timings of the release binary: `cargo bench`, or some parts of it with `cargo bench -- hooks mix`.
//!
//! `GATE_BIN` names another binary to measure, and `GATE_DYNAMIC_BIN` one that is linked dynamically.
//! `GATE_BASELINE_BIN` names one to compare each hook with, in the same run.
#![expect(
    clippy::unwrap_used,
    clippy::print_stdout,
    clippy::disallowed_methods,
    reason = "a benchmark is a script"
)]

mod checkpoints;
mod hooks;
mod measure;
mod meter;
mod mix;
mod peers;
mod report;
mod repository;
#[path = "../gate/sandbox.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod sandbox;
mod scale;

use std::path::PathBuf;

fn gate() -> PathBuf {
    std::env::var_os("GATE_BIN").map_or(sandbox::GATE.into(), PathBuf::from)
}

fn main() {
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let parts: [(&str, fn()); 7] = [
        ("hooks", hooks::run),
        ("meter", meter::run),
        ("report", report::run),
        ("checkpoints", checkpoints::run),
        ("mix", mix::run),
        ("scale", scale::run),
        ("repository", repository::run),
    ];
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|part| part == name) {
            run();
        }
    }
}

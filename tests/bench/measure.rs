//! Times whole processes, taking turns, so that a busy moment slows every case alike.

use std::ffi::OsString;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::sandbox::{Sandbox, run};

#[derive(Clone)]
pub struct Case<'a> {
    pub name: String,
    pub sandbox: &'a Sandbox,
    pub argv: Vec<OsString>,
    pub payload: Value,
    /// Text that the answer must hold, or nothing for silence. A fast wrong answer is no result.
    pub expect: &'static str,
    /// It runs in every so many rounds.
    pub every: usize,
    /// A transcript that gains a reply before each run.
    pub grows: Option<PathBuf>,
}

impl<'a> Case<'a> {
    pub fn hook(
        name: impl Into<String>,
        sandbox: &'a Sandbox,
        payload: Value,
        expect: &'static str,
    ) -> Self {
        Self {
            name: name.into(),
            sandbox,
            argv: vec![crate::gate().into(), "hook".into()],
            payload,
            expect,
            every: 1,
            grows: None,
        }
    }

    /// Each run is a new call, as it would be from a host.
    pub fn time(&self, call: &str) -> f64 {
        if let Some(transcript) = &self.grows {
            let mut file = OpenOptions::new().append(true).open(transcript).unwrap();
            file.write_all(crate::meter::reply(call).as_bytes())
                .unwrap();
        }
        let mut payload = self.payload.clone();
        payload["tool_use_id"] = call.into();
        let (mut command, input) = (self.command(&self.argv), payload.to_string());
        let start = Instant::now();
        let ran = run(&mut command, input);
        let elapsed = start.elapsed().as_secs_f64() * 1000.0;
        let is_right = if self.expect.is_empty() {
            ran.stdout.is_empty()
        } else {
            ran.stdout.contains(self.expect)
        };
        assert!(ran.code == 0 && is_right, "{}: {ran:?}", self.name);
        elapsed
    }

    /// Peak resident memory, where GNU time is there to report it.
    pub fn mebibytes(&self) -> String {
        let argv: Vec<OsString> = ["/usr/bin/time", "-f", "%M"]
            .map(OsString::from)
            .into_iter()
            .chain(self.argv.clone())
            .collect();
        let measure = || {
            run(&mut self.command(&argv), self.payload.to_string())
                .stderr
                .lines()
                .last()?
                .parse::<f64>()
                .ok()
        };
        Path::new(&argv[0])
            .exists()
            .then(measure)
            .flatten()
            .map_or("-".into(), |kib| format!("{:.1}", kib / 1024.0))
    }

    pub fn command(&self, argv: &[OsString]) -> Command {
        let mut command = self.sandbox.command(&argv[0]);
        command.args(&argv[1..]);
        command
    }
}

/// Each case's median, in milliseconds.
pub fn medians(cases: &[Case<'_>], rounds: usize) -> Vec<f64> {
    samples(cases, rounds).into_iter().map(median).collect()
}

/// Each case's times, in milliseconds. The order within a round is shuffled.
pub fn samples(cases: &[Case<'_>], rounds: usize) -> Vec<Vec<f64>> {
    let mut times = vec![Vec::new(); cases.len()];
    let (mut random, mut order) = (fastrand::Rng::with_seed(1), Vec::from_iter(0..cases.len()));
    for round in 0..rounds {
        random.shuffle(&mut order);
        for &at in order.iter().filter(|&&at| round % cases[at].every == 0) {
            times[at].push(cases[at].time(&format!("toolu_{round}_{at}")));
        }
    }
    times
}

pub fn median(times: Vec<f64>) -> f64 {
    percentile(times, 50)
}

pub fn percentile(mut times: Vec<f64>, percent: usize) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() * percent / 100]
}

/// Where the floor and the peers are kept between runs.
pub fn cache() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
}

/// A Rust program that only reads its input, built as `cargo build --release` would with no configuration.
pub fn floor(sandbox: &Sandbox) -> Case<'_> {
    let (source, program) = (cache().join("floor.rs"), cache().join("floor"));
    std::fs::write(
        &source,
        "fn main() { std::io::read_to_string(std::io::stdin()).unwrap(); }",
    )
    .unwrap();
    run(
        Command::new("rustc")
            .args(["-Copt-level=3", "-Cstrip=debuginfo", "-o"])
            .arg(&program)
            .arg(source),
        "",
    )
    .ok();
    let payload = sandbox.call("Bash", serde_json::json!({"command": "true"}));
    Case {
        argv: vec![program.into()],
        ..Case::hook("The floor: read stdin", sandbox, payload, "")
    }
}

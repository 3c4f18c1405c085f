//! Commits and the livefeed in a repository of 50,000 files.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::measure::median;
use crate::sandbox::{Sandbox, eventually, run as run_program};

const RUNS: usize = 21;

pub fn run() {
    let sandbox = Sandbox::new();
    for number in 0..50_000 {
        sandbox.write(
            &format!("src/m{}/f{number}.txt", number / 100),
            number.to_string(),
        );
    }
    let containment =
        "[files]\nforbidden = ['.github/**']\n[commit]\nforbidden_patterns = ['# noqa']\n";
    sandbox.project_config(containment);
    sandbox.git(&["config", "gc.auto", "0"]);
    sandbox.gate(&["init"]).ok();
    sandbox.commit_all("start");
    println!("\n| In a repository of 50,000 files | Median, ms |\n| --- | --- |");
    let (bare, added) = commits(&sandbox);
    println!(
        "| An agent's small commit, with no hooks | {bare:.0} |\n| What containment adds to it | {added:.0} |"
    );
    sandbox.project_config(&format!(
        "{containment}[checks.preflight]\nnothing = 'true'\n"
    ));
    sandbox.commit_all("Add a check");
    println!(
        "| What it adds together with a check that takes no time, and its receipt | {:.0} |",
        commits(&sandbox).1
    );
    livefeed(&sandbox);
}

/// What a commit takes with no hooks, and what gate's add.
fn commits(sandbox: &Sandbox) -> (f64, f64) {
    let commit = |number: usize, hooks: &[&str]| {
        sandbox.write("src/m0/f0.txt", format!("{number} {hooks:?}"));
        sandbox.git(&["add", "src/m0/f0.txt"]);
        let start = Instant::now();
        sandbox
            .as_agent(
                "git",
                &[hooks, &["commit", "-q", "-m", "fix: a small change"]].concat(),
            )
            .ok();
        milliseconds(start)
    };
    let (bare, gated): (Vec<f64>, Vec<f64>) = (0..RUNS)
        .map(|number| {
            (
                commit(number, &["-c", "core.hooksPath=/dev/null"]),
                commit(number, &[]),
            )
        })
        .unzip();
    let (bare, gated) = (median(bare), median(gated));
    (bare, gated - bare)
}

fn livefeed(sandbox: &Sandbox) {
    sandbox.project_config("[checks.preflight]\nlint = '! grep -Hn broken src/m0/f0.txt'\n");
    let mut daemon = sandbox
        .command(crate::gate())
        .arg("daemon")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let has = |status: &str| {
        let feed =
            std::fs::read_to_string(sandbox.path(".gate/run/livefeed.json")).unwrap_or_default();
        serde_json::from_str::<serde_json::Value>(&feed).is_ok_and(|feed| feed["status"] == status)
    };
    eventually("the first cycle", || has("passing").then_some(()));
    let save = |number: usize| {
        let (content, status) = [("broken", "failing"), ("mended", "passing")][number % 2];
        std::thread::sleep(Duration::from_millis(500));
        let start = Instant::now();
        sandbox.write("src/m0/f0.txt", format!("{content} {number}\n"));
        while !has(status) {
            assert!(
                start.elapsed() < Duration::from_secs(30),
                "the feed never said {status}"
            );
            std::thread::sleep(Duration::from_millis(2));
        }
        milliseconds(start)
    };
    println!(
        "| From a save to the livefeed, with a check that takes no time | {:.0} |",
        median((0..RUNS).map(save).collect())
    );
    let resident = run_program(
        sandbox
            .command("ps")
            .args(["-o", "rss=", "-p", &daemon.id().to_string()]),
        "",
    )
    .stdout;
    println!(
        "\nThe idle daemon holds {:.1} MiB.",
        resident.trim().parse::<f64>().unwrap() / 1024.0
    );
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

//! A day's mix of shell commands, with both hooks and checkpoints on, beside cc-safety-net's one hook.

use serde_json::json;

use crate::measure::{Case, percentile};
use crate::sandbox::merged;
use crate::{hooks, peers};

const FILES: usize = 1_000;
const ROUNDS: usize = 10;

/// Out of 100, as the first programs of 10,234 commands from public agents' logs divide.
const MIX: &[(usize, &str)] = &[
    (11, "grep -rn 'fn main' src | head -20"),
    (3, "rg -n 'TODO|FIXME' src --glob '*.txt'"),
    (8, "sed -n '10,60p' src/m1/f50.txt"),
    (5, "ls -la src/m2 2>/dev/null"),
    (4, "find src -name '*.py' -type f | head"),
    (6, "cat src/app.py; echo ---; wc -l src/app.py"),
    (5, "git diff main...HEAD --stat"),
    (4, "git log --oneline -10 && git status --short"),
    (4, "git show HEAD:src/app.py | grep -n hello"),
    (
        5,
        "gh api repos/example/app/pulls/12/comments --jq '.[].body'",
    ),
    (4, "gh pr view 12 --json title,state"),
    (10, "go test ./... -run TestParse 2>&1 | tail -30"),
    (5, "go build ./... && go vet ./..."),
    (5, "cd src && npm run lint 2>&1 | tail -20"),
    (4, "mise run fmt && mise run test"),
    (6, "tracker show 42 --json | jq .status"),
    (4, "git add src/app.py && git status --short"),
    (2, "git fetch origin && git checkout -b topic"),
    (2, "mkdir -p build && rm -f build/out.log"),
    (2, "python3 -c 'import json; print(json.dumps([1]))'"),
    (1, "for f in src/m0/*.txt; do awk 'NR == 1' \"$f\"; done"),
];

pub fn run() {
    let sandbox = hooks::project();
    for number in 0..FILES {
        let content = format!("{number}\n").repeat(200);
        sandbox.write(&format!("src/m{}/f{number}.txt", number / 50), content);
    }
    sandbox.commit_all("files");
    let peer = peers::safety_net();
    let mut commands = Vec::new();
    for (share, command) in MIX {
        commands.extend(std::iter::repeat_n(*command, *share));
    }

    let mut own = Vec::new();
    let mut others = Vec::new();
    let mut random = fastrand::Rng::with_seed(1);
    // Round 0 takes the first checkpoint, and is not counted.
    for round in 0..=ROUNDS {
        random.shuffle(&mut commands);
        for (number, command) in commands.iter().enumerate() {
            let id = format!("toolu_{round}_{number}");
            let call = sandbox.call("Bash", json!({"command": command}));
            let after = merged(call.clone(), json!({"hook_event_name": "PostToolUse"}));
            let before = Case::hook(*command, &sandbox, call, "");
            let time = before.time(&id) + Case::hook(*command, &sandbox, after, "").time(&id);
            if round == 0 {
                continue;
            }
            own.push(time);
            // The peer takes its turns among gate's, and sees the whole mix about once.
            if number % ROUNDS == 0
                && let Some(argv) = peer.clone()
            {
                others.push(Case { argv, ..before }.time(&id));
            }
        }
    }

    println!("\n| The mix, for each command | Mean, ms | Median, ms | 99th percentile, ms |");
    println!("| --- | --- | --- | --- |");
    let own_mean = print_row("gate, both hooks", own);
    if !others.is_empty() {
        let ratio = print_row("cc-safety-net", others) / own_mean;
        println!("\nOver the whole mix, gate is {ratio:.1}x as fast.");
    }
}

/// Gives the mean.
fn print_row(name: &str, times: Vec<f64>) -> f64 {
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let median = percentile(times.clone(), 50);
    println!(
        "| {name} | {mean:.2} | {median:.2} | {:.2} |",
        percentile(times, 99)
    );
    mean
}

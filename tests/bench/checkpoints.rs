//! What checkpoints cost, beside the floor and beside one `git status`.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::measure::{Case, floor, median};
use crate::sandbox::{Sandbox, files_in, merged, run as run_program};

pub fn run() {
    let sizes = [(1_000, 200), (20_000, 40), (200_000, 5)];
    let columns = sizes.map(|(files, rounds)| measure(files, rounds));
    println!("\n| Checkpoints | 1,000 files | 20,000 files | 200,000 files |");
    println!("| --- | --- | --- | --- |");
    for (row, (name, small)) in columns[0].iter().enumerate() {
        let [medium, large] = [&columns[1][row].1, &columns[2][row].1];
        println!("| {name} | {small} | {medium} | {large} |");
    }
}

fn measure(files: usize, rounds: usize) -> Vec<(&'static str, String)> {
    let sandbox = crate::hooks::project();
    sandbox.git(&["config", "gc.auto", "0"]);
    for number in 0..files {
        let content = format!("{number}\n").repeat(200);
        sandbox.write(&format!("src/m{}/f{number}.txt", number / 50), content);
    }
    sandbox.commit_all("files");
    let floor = floor(&sandbox).argv.remove(0);
    let shell = |command: &str| sandbox.call("Bash", json!({"command": command}));

    // One hook saves only what it has time for.
    let store = sandbox.path("~/.local/state/gate/undo");
    let mut first = 0.0;
    loop {
        first += hook(&sandbox, &shell("make test")) + hook(&sandbox, &stop(&sandbox));
        if files_in(&store).len() >= files {
            break;
        }
    }
    let first_size = megabytes(&store);

    let mut times: [Vec<f64>; 7] = Default::default();
    for round in 0..rounds {
        let [bare, status, read, before_edit, after_edit, idle, busy] = &mut times;
        let reading = shell("git log --oneline | head");
        bare.push(time(&sandbox, &floor, &[], &reading));
        read.push(hook(&sandbox, &reading));

        let content = format!("print({round})\n");
        let file = sandbox.path("src/app.py");
        let edit = sandbox.call("Write", json!({"file_path": file, "content": content}));
        before_edit.push(hook(&sandbox, &edit));
        sandbox.write("src/app.py", content);
        after_edit.push(hook(&sandbox, &after(edit)));

        let call = shell("make generate");
        let before = hook(&sandbox, &call);
        sandbox.write("src/m0/f0.txt", round.to_string());
        busy.push(before + hook(&sandbox, &after(call)));

        let call = shell("make test");
        idle.push(hook(&sandbox, &call) + hook(&sandbox, &after(call)));
        let args = ["status", "--porcelain", "-uall"];
        status.push(time(&sandbox, "git".as_ref(), &args, &Value::Null));
    }
    // A fast wrong answer is no result.
    sandbox.gate(&["undo"]).ok().says("src/m0/f0.txt");

    let [bare, status, read, before_edit, after_edit, idle, busy] = times.map(median);
    let to_floor = |time: f64| format!("{time:.2} ms, {:.2}x the floor", time / bare);
    let to_status = |time: f64| format!("{time:.1} ms, {:.2}x `git status`", time / status);
    let resident = Case::hook("", &sandbox, shell("make test"), "").mebibytes();
    let tree_size = megabytes(&sandbox.path("src"));
    vec![
        ("The floor", format!("{bare:.2} ms")),
        ("`git status`", format!("{status:.1} ms")),
        ("A read-only command", to_floor(read)),
        ("Before an edit", to_floor(before_edit)),
        ("After an edit", to_floor(after_edit)),
        ("Both hooks round `make test`", to_status(idle)),
        (
            "Both hooks round a command that changes a file",
            to_status(busy),
        ),
        ("The first checkpoint", format!("{first:.0} ms")),
        ("Resident memory of a scan", format!("{resident} MiB")),
        ("The project's files", format!("{tree_size:.1} MB")),
        ("The store at first", format!("{first_size:.1} MB")),
        (
            "The store at the end",
            format!("{:.1} MB", megabytes(&store)),
        ),
    ]
}

fn after(call: Value) -> Value {
    merged(call, json!({"hook_event_name": "PostToolUse"}))
}

fn stop(sandbox: &Sandbox) -> Value {
    sandbox.event("Stop", json!({}))
}

fn hook(sandbox: &Sandbox, payload: &Value) -> f64 {
    time(sandbox, crate::gate().as_os_str(), &["hook"], payload)
}

fn time(sandbox: &Sandbox, program: &OsStr, args: &[&str], payload: &Value) -> f64 {
    let mut command = sandbox.command(program);
    let input = payload.to_string();
    let start = Instant::now();
    let ran = run_program(command.args(args), input);
    let elapsed = start.elapsed().as_secs_f64() * 1000.0;
    ran.ok();
    elapsed
}

fn megabytes(folder: &Path) -> f64 {
    let sizes = files_in(folder).into_iter();
    sizes
        .map(|file| file.metadata().unwrap().len())
        .sum::<u64>() as f64
        / 1e6
}

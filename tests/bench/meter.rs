//! A hook with caps on spending, beside the floor, on a transcript of 1 GB.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use serde_json::json;

use crate::hooks::project;
use crate::measure::{Case, floor, medians};
use crate::sandbox::{OPUS, Sandbox, merged};

const ROUNDS: usize = 500;
const TRANSCRIPT: &str = "~/.claude/projects/app/session-1.jsonl";

/// A reply of about 4 KB. With no time of its own, it counts for today.
pub fn reply(id: &str) -> String {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": id, "model": OPUS, "content": "x".repeat(4000), "usage": usage});
    format!("{}\n", json!({"type": "assistant", "message": message}))
}

pub fn run() {
    let plain = project();
    let idle = with_caps();
    let growing = with_caps();
    let command = |name: &str, sandbox| {
        let call = Sandbox::call(
            sandbox,
            "Bash",
            json!({"command": "git diff --stat | tail -20"}),
        );
        let payload = merged(call, json!({"transcript_path": sandbox.path(TRANSCRIPT)}));
        Case::hook(name, sandbox, payload, "")
    };
    let cases = [
        floor(&plain),
        command("Allow a read-only command, no cap", &plain),
        command(
            "Allow a read-only command, two caps, 1 GB transcript",
            &idle,
        ),
        Case {
            grows: Some(growing.path(TRANSCRIPT)),
            ..command("The same, with a new reply before each call", &growing)
        },
    ];
    for case in &cases[2..] {
        let start = Instant::now();
        case.sandbox.hook(&case.payload);
        println!(
            "\nThe first read of 1 GB took {:.2} s.",
            start.elapsed().as_secs_f64()
        );
    }
    let times = medians(&cases, ROUNDS);
    println!(
        "\n| Work | Median, ms | Times the floor | Resident, MiB |\n| --- | --- | --- | --- |"
    );
    for (case, time) in cases.iter().zip(&times) {
        let ratio = time / times[0];
        println!(
            "| {} | {time:.2} | {ratio:.2} | {} |",
            case.name,
            case.mebibytes()
        );
    }
    // The caps were in force all along.
    growing.user_config("[budget]\ncost = 1");
    growing.hook(&cases[3].payload).is("deny", "budget-cost");
}

fn with_caps() -> Sandbox {
    let sandbox = project();
    sandbox.user_config("[budget]\ncost = 100\ndaily_cost = 100");
    let mut file = BufWriter::new(File::create(sandbox.write(TRANSCRIPT, "")).unwrap());
    let template = reply("@id");
    for number in 0..1_000_000_000 / template.len() {
        file.write_all(template.replace("@id", &number.to_string()).as_bytes())
            .unwrap();
    }
    file.into_inner().unwrap().sync_all().unwrap();
    sandbox
}

//! Everyday hook events, beside the floor and beside the peers.

use std::ffi::OsString;

use serde_json::json;

use crate::measure::{Case, floor, median, percentile, samples};
use crate::peers;
use crate::sandbox::{OPUS, Sandbox, merged};

const ROUNDS: usize = 500;

const PROJECT: &str = r##"[files]
forbidden = ["pyproject.toml", "uv.lock", ".github/**", "migrations/**", "*.pem", "docs/plan.md", "deploy/"]
fence = ["."]

[[commands.rules]]
words = ["terraform", "destroy"]
action = "ask"
reason = "It removes live infrastructure."

[commit]
forbidden_patterns = ["# noqa", "# type: ignore", "pytest.mark.skip"]
max_diff_lines = 500

[checks.preflight]
format = "ruff format --check ."
lint = { run = "ruff check .", paths = ["*.py"] }

[checks.full]
types = "mypy ."
test = { run = "pytest", timeout = "10m" }
"##;

/// A project with both configuration files, as someone who uses gate all day has them.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.gate(&["init-config"]).ok();
    sandbox.project_config(PROJECT);
    sandbox.write("src/app.py", "print('hello')\n");
    sandbox.commit_all("start");
    sandbox
}

/// A review workflow of about `bytes`, whose last call has no model.
pub fn workflow(bytes: usize) -> String {
    let mut script =
        String::from("export const meta = { name: 'review', description: 'Review each area' }\n");
    for area in 0.. {
        if script.len() >= bytes {
            break;
        }
        script += &format!(
            "const schema{area} = {{ type: 'object', properties: {{ bugs: {{ type: 'array', items: {{ type: 'string' }} }} }} }}\n\
             const found{area} = await agent(`Review src/area{area} for bugs. Read each file in full, follow every error path, and \
             report only what you can show with a failing input. Leave style alone, and say so if you find nothing: ${{args.focus}}`, \
             {{ model: 'haiku', label: 'area {area}', schema: schema{area} }})\n\
             log(`area {area}: ${{found{area}.bugs.filter(bug => bug.length > 0).length}} bugs`)\n"
        );
    }
    script + "return await agent('Merge the findings.')\n"
}

pub fn run() {
    let sandbox = project();
    let notifying = project();
    notifying.user_config("notify_command = ['true']");
    let turn = json!({"type": "assistant", "message": {"model": OPUS}});
    let session = json!({"model": OPUS, "transcript_path": sandbox.write("~/session.jsonl", format!("{turn}\n"))});
    let call = |tool, input| merged(sandbox.call(tool, input), session.clone());
    let bash = |command| call("Bash", json!({"command": command}));
    let command = bash("cargo test --workspace 2>&1 | tail -40");
    let edit = call(
        "Edit",
        json!({"file_path": sandbox.path("src/app.py"), "old_string": "hello", "new_string": "hi"}),
    );
    let agent = call(
        "Agent",
        json!({"subagent_type": "general-purpose", "model": "opus", "prompt": "Review the diff."}),
    );
    let hook = |name: &str, payload, expect| Case::hook(name, &sandbox, payload, expect);
    let run_by = |name: &str, argv: Vec<OsString>| Case {
        argv,
        ..hook(name, command.clone(), "")
    };

    let mut cases = vec![
        floor(&sandbox),
        hook("Allow a command", command.clone(), ""),
        hook("Allow an edit", edit, ""),
        hook("Deny an Agent", agent.clone(), "deny"),
        hook(
            "Deny a 10 KB workflow",
            call("Workflow", json!({"script": workflow(10_000)})),
            "deny",
        ),
        hook("Deny a command", bash("rm -rf ~"), "deny"),
        hook(
            "Allow a command that writes a file",
            bash("pytest -q > build/test.log && git status --short"),
            "",
        ),
        hook(
            "Allow a read",
            call("Read", json!({"file_path": sandbox.path("src/app.py")})),
            "",
        ),
        hook(
            "Allow a read-only command",
            bash("git diff --stat | tail -20"),
            "",
        ),
        hook(
            "An event that gate ignores",
            sandbox.event("Notification", json!({})),
            "",
        ),
        // No call is left open there, so this Stop has none to close.
        Case::hook(
            "Stop with no loop",
            &notifying,
            notifying.event("Stop", json!({})),
            "",
        ),
        Case {
            every: 5,
            ..Case::hook(
                "Deny an Agent and start a notifier",
                &notifying,
                agent,
                "deny",
            )
        },
        Case {
            expect: "\u{1b}]11;",
            ..run_by(
                "`gate tint` at a prompt",
                words(crate::gate(), &["tint", "-d", ".", "-c", "red"]),
            )
        },
        run_by(
            "Allow a command, through a shell",
            words("sh", &["-c", "gate hook"]),
        ),
        run_by(
            "Allow a command, through a shell and the plugin's launcher",
            launcher(),
        ),
    ];
    if let Some(dynamic) = std::env::var_os("GATE_DYNAMIC_BIN") {
        cases.push(run_by(
            "Allow a command, dynamic build",
            words(dynamic, &["hook"]),
        ));
    }
    let own = cases.len();
    let mut beside = Vec::new();
    for (peer, argv, same) in [
        ("my-gate", peers::my_gate(), &[1, 3, 4][..]),
        ("cc-safety-net", peers::safety_net(), &[1, 2, 5]),
    ] {
        let Some(argv) = argv else {
            println!("{peer} could not be installed, and is left out.");
            continue;
        };
        for &at in same {
            let Case {
                name,
                payload,
                expect,
                ..
            } = &cases[at];
            cases.push(Case {
                argv: argv.clone(),
                every: 20,
                ..hook(&format!("{peer}: {name}"), payload.clone(), expect)
            });
            beside.push(at);
        }
    }

    let with_peers = cases.len();
    let mut compared = Vec::new();
    if let Some(baseline) = std::env::var_os("GATE_BASELINE_BIN") {
        for at in 0..own {
            let mut case = cases[at].clone();
            if case.argv[0] == crate::gate() {
                case.argv[0].clone_from(&baseline);
                cases.push(case);
                compared.push(at);
            }
        }
    }

    let samples = samples(&cases, ROUNDS);
    let times: Vec<f64> = samples.iter().cloned().map(median).collect();
    if !compared.is_empty() {
        println!("\n| Work | Baseline, ms | Now, ms | Change |\n| --- | --- | --- | --- |");
        for (at, before) in compared.into_iter().zip(&times[with_peers..]) {
            let now = times[at];
            let change = (now / before - 1.0) * 100.0;
            println!(
                "| {} | {before:.2} | {now:.2} | {change:+.1}% |",
                cases[at].name
            );
        }
    }
    println!(
        "\n| Work | Median, ms | 99th percentile, ms | Times the floor | Resident, MiB |\n| --- | --- | --- | --- | --- |"
    );
    for (at, case) in cases.iter().enumerate().take(own) {
        let time = times[at];
        println!(
            "| {} | {time:.2} | {:.2} | {:.2} | {} |",
            case.name,
            percentile(samples[at].clone(), 99),
            time / times[0],
            case.mebibytes()
        );
    }
    println!(
        "\n| The same decision by a peer | Median, ms | gate is faster by |\n| --- | --- | --- |"
    );
    for ((case, time), at) in cases.iter().zip(&times).skip(own).zip(beside) {
        println!("| {} | {time:.1} | {:.0}x |", case.name, time / times[at]);
    }
    println!(
        "\nThe binary is {:.1} MB.",
        crate::gate().metadata().unwrap().len() as f64 / 1e6
    );
}

fn words(program: impl Into<OsString>, args: &[&str]) -> Vec<OsString> {
    std::iter::once(program.into())
        .chain(args.iter().map(OsString::from))
        .collect()
}

/// A host runs every hook line through a shell, so the launcher is timed with one.
fn launcher() -> Vec<OsString> {
    words(
        "sh",
        &[
            "-c",
            r#"gate_root=$0; . "$0/hooks/launch.sh""#,
            env!("CARGO_MANIFEST_DIR"),
        ],
    )
}

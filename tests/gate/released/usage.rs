//! A day's use of gate, which stores one of everything and prints every JSON output.

use serde_json::{Map, Value, json};

use crate::budgets::turn;
use crate::sandbox::{GATE, OPUS, SONNET, Sandbox, files_in, merged};

const PROJECT: &str = r##"[files]
forbidden = ["locked"]
[commit]
forbidden_patterns = ["# noqa"]
[checks.preflight]
lint = "! grep -rn broken src"
[agents.toucher]
command = ["touch", "touched"]
"##;

const USER: &str = r#"[budget]
window = "100y"
heavy_agents = 1
[prices.sonnet]
input = 3
output = 15
cache_read = 0.3
cache_write = 3.75
"#;

pub fn ask(sandbox: &Sandbox, command: &str) -> Value {
    sandbox
        .gate(&command.split(' ').chain(["--json"]).collect::<Vec<_>>())
        .json()
}

/// Each output, by the command that printed it.
pub fn use_everything(sandbox: &Sandbox) -> Map<String, Value> {
    sandbox.user_config(USER);
    sandbox.project_config(PROJECT);
    sandbox.commit_all("start");
    let first = [
        "run toucher --goal=Touch --dry-run",
        "run toucher --goal=Touch",
        "init",
    ];
    let mut outputs =
        Map::from_iter(first.map(|command| (command.to_owned(), ask(sandbox, command))));
    for file in ["src/a.py", "src/b.py"] {
        sandbox.write(file, "broken\n");
    }
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qnm", "Add gate"]);
    sandbox.gate(&["register"]).ok();
    sandbox.gate(&["tint", "set", "jade"]).ok();
    record_a_call(sandbox);
    outputs.insert("hook".to_owned(), meet_the_hook(sandbox));
    outputs.extend(leave_a_loop_open(sandbox));

    let setup = [
        "status",
        "doctor",
        "selftest",
        "info",
        "grants",
        "approve",
        "explain locked",
        "explain sudo ls",
        "rules force-push",
        "tint show",
    ];
    let work = [
        "scan",
        "preflight",
        "check",
        "daemon --once",
        "livefeed",
        "snapshots",
        "diff",
        "loop list",
        "loop status",
        "loop log",
    ];
    for command in [&setup[..], &work, &["log", "report"]].concat() {
        outputs.insert(command.to_owned(), ask(sandbox, command));
    }
    outputs
}

fn record_a_call(sandbox: &Sandbox) {
    let call = sandbox.call("Bash", json!({"command": "./tidy.sh"}));
    sandbox.hook(&call);
    let made = sandbox.write("tidied.txt", "tidy\n");
    sandbox.hook(&merged(call, json!({"hook_event_name": "PostToolUse"})));
    std::fs::remove_file(made).unwrap();
}

/// Returns a refusal.
fn meet_the_hook(sandbox: &Sandbox) -> Value {
    sandbox
        .gate(&["grant", "auditor", "--uses", "2", "--ttl", "100y"])
        .ok();
    sandbox.launch(OPUS, json!({})).is_silent();
    sandbox.launch(SONNET, json!({"subagent_type": "auditor", "model": "opus"}));
    sandbox.stop_agent("a", &turn("m", SONNET, 7));
    let draft = sandbox.write("draft.txt", "unsaved work\n");
    sandbox.bash("git clean -f").is("ask", "draft.txt");
    std::fs::remove_file(draft).unwrap();
    let refusal = sandbox.edit("locked");

    // A request waits for hours, and the sample must keep for years.
    for file in files_in(&sandbox.path("~/.local/state/gate/approvals")) {
        let Ok(mut request) = serde_json::from_slice::<Value>(&std::fs::read(&file).unwrap())
        else {
            continue;
        };
        request["expires"] = "2126-01-01T00:00:00Z".into();
        std::fs::write(file, request.to_string()).unwrap();
    }
    refusal.0
}

fn leave_a_loop_open(sandbox: &Sandbox) -> Map<String, Value> {
    let mut outputs = Map::new();
    let mut step = |name: &str, args: &[&str]| {
        let output = sandbox
            .as_agent(GATE, &[&["loop", "--json"], args].concat())
            .json();
        outputs.insert(format!("loop {name}"), output);
    };
    step("start", &["start", "Mend it"]);
    step(
        "add",
        &[
            "add",
            "src/a.py",
            "src/b.py",
            "src/c.py",
            "--note",
            "Both are broken",
        ],
    );
    step("note", &["note", "Prices are in cents"]);
    step("skip", &["skip", "src/c.py", "--why", "It is not needed"]);
    step("next", &["next"]);
    sandbox.write("src/a.py", "wrong\n");
    step("rollback", &["rollback"]);
    step("next", &["next"]);
    sandbox.write("src/a.py", "# noqa\n");
    step("commit, refused", &["commit", "-m", "Hide it"]);
    sandbox.write("src/a.py", "mended\n");
    step("commit", &["commit", "-m", "Mend a"]);
    step("finish, refused", &["finish"]);
    sandbox.hook(&sandbox.event("SessionEnd", json!({})));
    outputs
}

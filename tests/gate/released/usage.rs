//! A day's use of gate, which stores one of everything and prints every JSON output.

use serde_json::{Map, Value, json};

use crate::budgets::turn;
use crate::meter::{CLAUDE, input, jsonl, reply};
use crate::sandbox::{GATE, OPUS, SONNET, Sandbox, merged};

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
cost = 100
daily_cost = 1000
[prices.sonnet]
input = 3
output = 15
cache_read = 0.3
cache_write = 3.75
[prices.opus]
input = 5
[[commands.rules]]
id = "own-rule"
commands = ["deploy"]
reason = "It goes live."
"#;

/// A session that has cost $3, and is still in its turn.
pub const METERED: &str = "metered";

pub fn transcript() -> String {
    format!("{CLAUDE}/{METERED}.jsonl")
}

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
    outputs.insert("init --force".to_owned(), try_a_failing_check(sandbox));
    for file in ["src/a.py", "src/b.py"] {
        sandbox.write(file, "broken\n");
    }
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qnm", "Add gate"]);
    sandbox.write("~/.claude/settings.json", r#"{"hooks": {}}"#);
    sandbox.gate(&["register"]).ok();
    sandbox.gate(&["tint", "set", "jade"]).ok();
    meter_two_sessions(sandbox);
    outputs.extend(give_permissions(sandbox));
    outputs.insert("hook".to_owned(), meet_the_hook(sandbox));
    outputs.extend(leave_a_loop_open(sandbox));
    record_calls(sandbox);

    let setup = [
        "status",
        "doctor",
        "selftest",
        "info",
        "grants",
        "approve",
        "explain locked",
        "explain sudo ls",
        "rules",
        "rules force-push",
        "rules database-reset",
        "rules user",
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
        "diff --turn --stat",
        "loop list",
        "loop status",
        "loop status --diff",
        "loop log",
    ];
    for command in [&setup[..], &work, &["log", "report"]].concat() {
        outputs.insert(command.to_owned(), ask(sandbox, command));
    }
    outputs
}

/// Leaves only the record of that trial.
fn try_a_failing_check(sandbox: &Sandbox) -> Value {
    let makefile = sandbox.write("Makefile", "test:\n\t@false\n");
    let output = ask(sandbox, "init --force");
    std::fs::remove_file(makefile).unwrap();
    sandbox.project_config(PROJECT);
    output
}

fn metered(sandbox: &Sandbox, event: Value) -> Value {
    let path = sandbox.path(&transcript());
    merged(
        event,
        json!({"session_id": METERED, "transcript_path": path}),
    )
}

fn meter_two_sessions(sandbox: &Sandbox) {
    sandbox.write(&transcript(), jsonl(&[reply("a", input(600_000))]));
    let limits = json!([{"kind": "five_hour", "percentUsed": 12}]);
    let request = sandbox.event(
        "ModelRequest",
        json!({"cost": {"usd": 3}, "rateLimits": limits}),
    );
    sandbox.hook(&metered(sandbox, request));
    let tokens = json!({"session_id": "ses_1", "message_id": "msg_1", "model": SONNET, "tokens": {"input": 9}});
    sandbox.hook_in("opencode", &sandbox.event("Usage", tokens));
}

fn give_permissions(sandbox: &Sandbox) -> Map<String, Value> {
    for grant in [
        "budget --cost 10",
        "rule:force-push",
        "edit:.gate/config.toml",
    ] {
        let words = format!("grant {grant} --ttl 100y");
        sandbox.gate(&Vec::from_iter(words.split(' '))).ok();
    }
    sandbox.edit(".gate/config.toml").is_silent();
    let mut outputs = Map::new();
    for option in ["--ttl=100y", "--always"] {
        sandbox.bash("sudo true").is("ask", "sudo");
        let waiting = ask(sandbox, "approve");
        let id = waiting[0]["id"].as_str().unwrap();
        outputs.insert(
            format!("approve ID {option}"),
            ask(sandbox, &format!("approve {id} {option}")),
        );
        sandbox.bash("sudo true").is_silent();
    }
    outputs
}

/// One that is undone, and one that can still be.
fn record_calls(sandbox: &Sandbox) {
    let hook = |event| sandbox.hook(&metered(sandbox, event));
    let script = |work: &dyn Fn()| {
        let call = sandbox.call("Bash", json!({"command": "./tidy.sh"}));
        hook(call.clone());
        work();
        hook(merged(call, json!({"hook_event_name": "PostToolUse"})));
    };
    let file = sandbox.write("scratch.txt", "tidied away\n");
    hook(sandbox.event("UserPromptSubmit", json!({"prompt": "Tidy up"})));
    script(&|| {
        sandbox.write("made.txt", "new\n");
        sandbox.git(&["branch", "side"]);
    });
    sandbox.gate(&["undo"]).ok();
    script(&|| std::fs::remove_file(&file).unwrap());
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
    sandbox.edit("locked").0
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
    sandbox.hook(&sandbox.event("Stop", json!({})));
    sandbox.hook(&sandbox.event("SessionEnd", json!({})));
    outputs
}

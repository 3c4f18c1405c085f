//! `gate status`

use serde_json::json;

use super::{SOURCE, install_plugin};
use crate::sandbox::{GATE, OPUS, SESSION, Sandbox, finish, merged, run, start};

#[test]
fn it_sees_every_route_and_the_values_in_force() {
    let sandbox = Sandbox::new();
    install_plugin(&sandbox, true);
    sandbox.gate(&["register", "--project"]).ok();
    sandbox.user_config("[budget]\nagents = 9\ndepth = 1");
    sandbox.project_config("[budget]\nagents = 7\ndepth = 5");
    sandbox.gate(&["grant", "Explore", "--uses", "2"]).ok();

    let status = sandbox.gate(&["status", "--json"]).ok().json();
    let routes = json!([
        {"route": "project", "path": sandbox.path(".claude/settings.json")},
        {"route": "plugin", "path": SOURCE},
    ]);
    assert_eq!(status["hosts"][0]["installations"], routes);
    assert_eq!(
        [0, 1, 2].map(|host| status["hosts"][host]["on"] == true),
        [true, false, false]
    );
    assert_eq!(
        [
            &status["settings"]["budget"]["agents"],
            &status["settings"]["budget"]["depth"]
        ],
        [7, 1]
    );
    assert_eq!(status["grants"][0]["remaining"], 2);
    sandbox
        .gate(&["status"])
        .ok()
        .says("droid   not installed")
        .says(" agents = 7,")
        .says("Explore: 2 uses until");
}

#[test]
fn damaged_files_are_shown_and_are_no_error() {
    let sandbox = Sandbox::new();
    sandbox.user_config("allow = 3");
    sandbox.write("~/.config/gate/grants.json", "[{");
    sandbox.write("~/.claude/settings.json", "{");
    sandbox
        .gate(&["status"])
        .ok()
        .says("mistake: ")
        .says("admits nothing")
        .says("is not a JSON object");
    assert_eq!(
        sandbox.gate(&["status", "--line"]).ok().stdout,
        "gate off · run gate doctor\n"
    );
}

#[test]
fn the_line_shows_what_the_asking_session_has_spent() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    sandbox.gate(&["grant", "workflow"]).ok();
    sandbox.hook(&sandbox.call("Agent", json!({"prompt": "a"})));
    sandbox.hook(&merged(
        sandbox.call("Agent", json!({"prompt": "b"})),
        json!({"model": OPUS}),
    ));
    // From a file, so that the payload is there at once however busy the machine is.
    let line = |session: &str| {
        sandbox.write(
            "~/payload",
            json!({"session_id": session, "cwd": sandbox.repo, "model": {}}).to_string(),
        );
        run(
            sandbox
                .command("sh")
                .args(["-c", "gate status --line < ~/payload"]),
            "",
        )
        .ok()
        .stdout
    };
    assert_eq!(
        line(SESSION),
        "gate on · agents 2/50 · heavy 1/4 · 1 grant\n"
    );
    assert_eq!(line("another"), "gate on · 1 grant\n");
}

#[test]
fn the_line_comes_even_if_standard_input_stays_open() {
    let sandbox = Sandbox::new();
    let mut child = start(sandbox.command(GATE).args(["status", "--line"]));
    let _open = child.stdin.take();
    assert_eq!(finish(child).ok().stdout, "gate off\n");
}

#[test]
fn the_chat_command_shows_the_same_report() {
    let sandbox = Sandbox::new();
    let report = sandbox.gate(&["status"]).ok().stdout;
    let typed =
        json!({"command_name": "gate:status", "command_args": "", "command_source": "plugin"});
    sandbox
        .hook(&sandbox.event("UserPromptExpansion", typed))
        .is("block", report.trim_end());
}

#[test]
fn the_line_shows_a_loop_while_it_is_open_and_the_report_afterwards_too() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[checks.full]\ntest = 'true'");
    sandbox.commit_all("start");
    sandbox.gate(&["loop", "start", "Mend it"]).ok();
    sandbox
        .gate(&["status", "--line"])
        .ok()
        .says(" · loop running, iteration 0 of 20")
        .says("Mend it");
    sandbox.gate(&["loop", "stop"]).ok();
    assert_eq!(
        sandbox.gate(&["status", "--line"]).ok().stdout,
        "gate off\n"
    );
    let summary = sandbox.gate(&["status", "--json"]).ok().json()["loop"].take();
    sandbox
        .gate(&["status"])
        .ok()
        .says(&format!("loop    {}", summary.as_str().unwrap()))
        .says("Mend it");
}

#[test]
fn the_line_speaks_for_the_host_that_asks() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--harness", "droid"]).ok();
    for (folder, expected) in [("~/.claude", "gate off\n"), ("~/.factory", "gate on\n")] {
        let transcript = sandbox.path(folder).join("session.jsonl");
        sandbox.write(
            "~/payload",
            json!({"transcript_path": transcript}).to_string(),
        );
        let mut shell = sandbox.command("sh");
        shell.args(["-c", "gate status --line < ~/payload"]);
        assert_eq!(run(&mut shell, "").ok().stdout, expected);
    }
}

#[test]
fn plain_gate_gives_the_status_and_the_next_step() {
    let sandbox = Sandbox::new();
    let next = |step: &str| {
        sandbox.gate(&[]).ok().says(&format!("\nNext: {step}"));
    };
    sandbox.gate(&[]).ok().says("claude  not installed");
    next("run `gate register`");
    sandbox.gate(&["register"]).ok();
    next("start a new session");
    sandbox.bash("ls").is_silent();
    next("run `gate init`");
    sandbox.project_config("[budget]\nagents = []");
    next("fix the mistake");
    sandbox.project_config("[budget]\nagents = 7");
    next("nothing is left to set up");
    // Codex skips a hook until the user trusts it.
    sandbox.gate(&["register", "--harness", "codex"]).ok();
    next("run `gate doctor`");
}

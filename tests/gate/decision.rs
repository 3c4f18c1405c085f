//! Every way into gate gets the same decision.

use serde_json::{Value, json};

use crate::sandbox::{Answer, GATE, OPUS, Sandbox, merged, run};

fn locked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['locked.txt', 'other.txt']");
    sandbox
}

fn uses_left(sandbox: &Sandbox) -> Value {
    sandbox.gate(&["grants", "--all", "--json"]).ok().json()[0]["remaining"].take()
}

#[test]
fn every_launch_rule_can_be_turned_off() {
    let pinned = ("Agent", json!({"model": "opus"}));
    let plain = ("Agent", json!({}));
    let workflow = |script: &str| ("Workflow", json!({"script": script}));
    let cases = [
        ("heavy-model", "", pinned),
        (
            "heavy-model",
            "",
            ("Bash", json!({"command": "claude -p hi --model opus"})),
        ),
        ("workflow-model", "", workflow("await agent('go')")),
        ("budget-heavy-agents", "heavy_agents = 0", plain.clone()),
        ("budget-agents", "agents = 0", plain.clone()),
        ("budget-depth", "depth = 0", plain.clone()),
        ("budget-tokens", "tokens = 0", plain),
        (
            "budget-workflow-agents",
            "workflow_agents = 0",
            workflow("await agent('go', {model: 'haiku'})"),
        ),
    ];
    for (rule, budget, (tool, input)) in cases {
        let sandbox = Sandbox::new();
        let call = || {
            sandbox.hook(&merged(
                sandbox.call(tool, input.clone()),
                json!({"model": OPUS}),
            ))
        };
        sandbox.user_config(&format!("[budget]\n{budget}"));
        call().is("deny", rule);
        sandbox.user_config(&format!(
            "[budget]\n{budget}\n[commands]\ndisable = ['{rule}']"
        ));
        call().is_silent();
    }
}

#[test]
fn explain_takes_a_lone_word_that_names_no_file_for_a_command() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['Makefile']\n[[commands.rules]]\nwords = ['reboot']\naction = 'deny'");
    let explain = |what| {
        let explained = sandbox.gate(&["explain", what, "--json"]).ok().json();
        json!([explained["kind"], explained["verdict"]])
    };
    sandbox.bash("reboot").is("deny", "team-rule");
    assert_eq!(explain("reboot"), json!(["command", "deny"]));
    assert_eq!(explain("ls"), json!(["command", "allow"]));
    assert_eq!(explain("Makefile"), json!(["path", "deny"]));
    sandbox.write("reboot", "");
    assert_eq!(explain("reboot"), json!(["path", "allow"]));
}

#[test]
fn a_grant_admits_an_agents_restore_and_is_spent() {
    let sandbox = locked();
    sandbox.write("locked.txt", "committed\n");
    sandbox.commit_all("start");
    sandbox.write("locked.txt", "edited\n");
    sandbox.bash("git reset --hard").is("ask", "discard");
    sandbox.git(&["reset", "--hard"]);
    sandbox
        .as_agent(GATE, &["restore"])
        .exits(2)
        .says("forbidden");

    sandbox.gate(&["grant", "edit:locked.txt"]).ok();
    sandbox.as_agent(GATE, &["restore"]).ok();
    assert_eq!(sandbox.read("locked.txt"), "edited\n");
    assert_eq!(uses_left(&sandbox), 0);
}

#[test]
fn a_refused_call_spends_nothing() {
    let sandbox = locked();
    sandbox.gate(&["grant", "edit:locked.txt"]).ok();
    sandbox
        .bash("echo x > locked.txt; claude -p hi --model opus")
        .is("deny", "heavy-model");
    sandbox
        .bash("echo x > locked.txt; echo x > other.txt")
        .is("deny", "other.txt");
    assert_eq!(uses_left(&sandbox), 1);

    sandbox.gate(&["grant", "claude"]).ok();
    sandbox
        .bash("claude -p a --model opus; claude -p b --model opus")
        .is("deny", "heavy-model");
    sandbox
        .bash("echo x > locked.txt; claude -p hi --model opus")
        .is_silent();
    assert_eq!(sandbox.gate(&["grants", "--json"]).ok().json(), json!([]));
}

#[test]
fn a_relative_grant_holds_in_its_own_project_and_its_worktrees() {
    let sandbox = locked();
    sandbox.commit_all("start");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    sandbox.write(
        "~/other/.gate/config.toml",
        "[files]\nforbidden = ['locked.txt']",
    );
    let edit_in = |folder: &str| {
        let call = sandbox.call("Write", json!({"file_path": "locked.txt", "content": ""}));
        sandbox.hook(&merged(call, json!({"cwd": sandbox.path(folder)})))
    };
    let project = sandbox.repo.to_str().unwrap();
    sandbox
        .gate(&["grant", "edit:locked.txt", "--uses", "9"])
        .ok()
        .says(project);
    sandbox.gate(&["grants"]).ok().says(project);
    edit_in("~/other").is("deny", "forbidden");
    edit_in("~/app").is_silent();
    edit_in("~/linked").is_silent();

    let mut in_home = sandbox.command(GATE);
    in_home
        .current_dir(&sandbox.home)
        .args(["grant", "edit:locked.txt"]);
    run(&mut in_home, "").exits(2).says("not a project");
}

#[test]
fn no_number_of_folders_hides_a_forbidden_file() {
    let sandbox = locked();
    let mut command = "rm -r".to_owned();
    for number in 0..40 {
        sandbox.write(&format!("d{number}/plain.txt"), "");
        command += &format!(" d{number}");
    }
    sandbox.write("d39/deep/locked.txt", "");
    sandbox.commit_all("start");
    sandbox.bash(&command).is("deny", "d39/deep/locked.txt");
}

#[test]
fn an_unknown_host_is_reported_and_not_taken_for_another() {
    let sandbox = locked();
    let payload = sandbox
        .call("Write", json!({"file_path": "locked.txt"}))
        .to_string();
    for args in [
        &["hook", "--harness", "cluade"][..],
        &["hook", "--harness=cluade"],
    ] {
        let ran = run(sandbox.command(GATE).args(args), &payload).ok();
        assert!(ran.stderr.contains("`cluade` is not a host"), "{ran:?}");
        assert_eq!(ran.json(), json!({"systemMessage": ran.stderr.trim()}));
    }
}

#[test]
fn a_trace_has_the_event_the_facts_the_findings_and_the_verdict_but_no_secret() {
    let sandbox = locked().with_env("GATE_LOG", "debug");
    sandbox.write(".env", "TOKEN=hunter2");
    let calls = [
        (
            "Bash",
            json!({"command": "cat .env; git push -f https://me:hunter2@example.com; echo hunter2 > locked.txt"}),
        ),
        (
            "Write",
            json!({"file_path": "locked.txt", "content": "hunter2"}),
        ),
    ];
    for (tool, input) in calls {
        let payload = sandbox.call(tool, input).to_string();
        let ran = run(sandbox.command(GATE).arg("hook"), payload).ok();
        for part in [
            "event: ",
            "fact: config",
            "finding: forbidden-path",
            "verdict: deny",
        ] {
            assert!(ran.stderr.contains(part), "no {part} in {}", ran.stderr);
        }
        assert!(!ran.stderr.contains("hunter2"), "{}", ran.stderr);
        Answer(ran.json()).is("deny", "forbidden");
    }
}

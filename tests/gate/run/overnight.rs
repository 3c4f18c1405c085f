//! What a run meets while nobody watches: usage limits, and commands that its client refuses.

use serde_json::json;

use super::{CONFIG, MEND_ALL, Project};
use crate::sandbox::{GATE, Ran, eventually, finish, run, start};

/// What Claude Code prints at a usage limit that resets in so many seconds.
fn usage_limit(seconds: u32) -> String {
    format!(
        r#"printf '{{"type":"rate_limit_event","rate_limit_info":{{"status":"rejected","resetsAt":%s}}}}\n' $(($(date +%s) + {seconds}))
        {}"#,
        api_error(429)
    )
}

fn api_error(status: u16) -> String {
    let result = json!({"type": "result", "is_error": true, "api_error_status": status, "result": "No more"});
    format!("echo '{result}'; exit 1")
}

#[test]
fn a_run_waits_out_an_outage_and_keeps_the_change_and_the_iteration() {
    for outage in [usage_limit(2), api_error(529)] {
        let project = Project::new(&format!(
            "if [ $n = 1 ]; then echo mended > src/a.py; {outage}; fi; echo mended > src/b.py"
        ));
        project.run(&["1"]).ok().says("to try again (No more)");
        assert!(project.prompt(2).contains("finish its uncommitted change"));
        assert_eq!((project.turns(), project.landed().len()), (2, 1));
    }
}

#[test]
fn a_verifier_is_waited_for_too() {
    let project = Project::new(&format!(
        "case $n in 1) {MEND_ALL}; seq 300 > src/c.py;; 2) {};; 3) echo 'VERDICT: APPROVE';; esac",
        usage_limit(2)
    ));
    project.run(&["1"]).ok();
    assert_eq!((project.turns(), project.landed().len()), (3, 1));
}

#[test]
fn a_wait_shows_in_the_status_and_ends_at_a_stop_or_a_kill() {
    for is_killed in [false, true] {
        let project = Project::new(&format!(
            "echo half | tee src/a.py > unstaged.txt; {}",
            usage_limit(3600)
        ));
        project.leave_users_work();
        let mut run = start(
            project
                .command(GATE)
                .args(["run", "stub", "--goal", "Mend it"]),
        );
        eventually("the wait", || {
            (project.status()["run"]["phase"] == "waiting").then_some(())
        });
        project.gate(&["loop", "status"]).says("waiting until");
        project.gate(&["loop", "list"]).says("waiting");
        assert_ne!(project.read("unstaged.txt"), "half\n");
        if is_killed {
            run.kill().unwrap();
            run.wait().unwrap();
            project.gate(&["loop", "list"]).says("interrupted");
            project.gate(&["loop", "stop"]).ok();
        } else {
            project.gate(&["loop", "stop"]).ok();
            finish(run).exits(1).says("stopped");
        }
        project.has_only_users_work();
        assert_eq!(project.turns(), 1);
    }
}

#[test]
fn a_failed_login_or_a_reset_after_the_runs_time_ends_it_at_once() {
    for (worker, words) in [
        (api_error(401), "No more"),
        (usage_limit(86_400), "time ends before the next try"),
    ] {
        let project = Project::new(&format!("echo half > src/a.py; {worker}"));
        project.run(&[]).exits(1).says("worker_error").says(words);
        assert_eq!(
            (project.turns(), project.read("src/a.py")),
            (1, "broken\n".into())
        );
    }
}

/// Runs a preset whose program is a script. What it was given is in `~/given`.
fn run_preset(project: &Project, name: &str, script: &str) -> Ran {
    let record = r#"printf '%s\n' "$* $OPENCODE_PERMISSION" > ~/given"#;
    project.script(
        &format!("~/stubs/{name}"),
        &format!("{record}; {MEND_ALL}; {script}"),
    );
    let line = format!("PATH=~/stubs:$PATH exec \"$0\" run {name} --goal x --until true");
    run(project.command("sh").args(["-c", &line, GATE]), "")
}

#[test]
fn only_the_users_file_can_allow_a_worker_more_commands() {
    for (name, rule) in [
        ("claude", "Bash(npm install) Bash(npm install *)"),
        ("copilot", "--allow-tool shell(npm install:*)"),
        ("opencode", r#""npm install *":"allow""#),
    ] {
        let project = Project::new("");
        project.project_config(&format!("{CONFIG}[run]\nallow = ['curl']\n"));
        project.commit_all("allow");
        project.configure("[run]\nallow = ['npm install']");
        run_preset(&project, name, "")
            .ok()
            .says("may also run: npm install");
        let given = project.read("~/given");
        assert!(given.contains(rule) && !given.contains("curl"), "{given}");
    }

    let project = Project::new(MEND_ALL);
    project.configure("[run]\nallow = ['ls), Bash(*']");
    project.run(&[]).exits(2).says("[run] allow cannot hold");
    project.configure("[run]\nallow = ['ls']");
    project.run(&[]).ok().says("[run] allow has no effect");
}

#[test]
fn the_summary_lists_each_refused_command_once_as_text() {
    let denial = |command| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    let denials = [
        denial("npm ci"),
        denial("npm ci"),
        denial("make\n\u{1b}[2J"),
    ];
    let result = json!({"type": "result", "permission_denials": denials});
    let project = Project::new("");
    let ran = run_preset(&project, "claude", &format!("printf '%s\\n' '{result}'"));
    let ran = ran
        .ok()
        .says("were refused:\n  npm ci\n  make")
        .says("`allow` under [run]");
    assert!(!ran.stdout.contains('\x1b'));
}

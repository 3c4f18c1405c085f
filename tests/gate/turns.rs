//! The Stop hook in ordinary chat: a turn with unchecked changes is sent back once.

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, merged};

const TEST: &str = "sh test.sh";

const CONFIG: &str = "\
[checks.full]
test = 'sh test.sh'
web = { run = 'test -s app.js', dir = 'web', paths = ['web/'] }
advice = { run = 'false', blocking = false }
";

const TESTS: &str = "def test_a():\n    assert a() == 1\n\ndef test_b():\n    assert b() == 2\n";

struct Chat(Sandbox);

/// Runs the test with checkpoints, and without.
#[expect(clippy::print_stdout, reason = "a failure shows which way it was")]
fn both_ways(test: impl Fn(&Chat)) {
    for checkpoints in [true, false] {
        let chat = Chat::new(CONFIG);
        chat.0
            .user_config(&format!("[undo]\ncheckpoints = {checkpoints}\n"));
        println!("checkpoints = {checkpoints}");
        test(&chat);
    }
}

impl Chat {
    fn new(config: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.project_config(config);
        sandbox.write("test.sh", "echo >> ~/runs; ! grep BROKEN code.py\n");
        sandbox.write("code.py", "one\n");
        sandbox.write("test_code.py", TESTS);
        sandbox.write("web/app.js", "one\n");
        sandbox.write(".gitignore", "out/\n");
        sandbox.commit_all("Start");
        let chat = Self(sandbox);
        chat.prompt();
        chat
    }

    fn prompt(&self) {
        self.0
            .hook(&self.0.event("UserPromptSubmit", json!({"prompt": "Go on"})));
    }

    fn write(&self, file: &str, content: &str) {
        let input = json!({"file_path": self.0.path(file), "content": content});
        let call = self.0.call("Write", input);
        assert_eq!(self.0.hook(&call).decision(), "allow");
        self.0.write(file, content);
        self.0
            .hook(&merged(call, json!({"hook_event_name": "PostToolUse"})));
    }

    fn shell(&self, command: &str) {
        self.shell_reporting(command, json!({}));
    }

    fn shell_reporting(&self, command: &str, report: Value) {
        let call = self.0.call("Bash", json!({"command": command}));
        let answer = self.0.hook(&call);
        assert_eq!(answer.decision(), "allow", "{answer:?}");
        let result = match self.0.as_agent("sh", &["-c", command]).code {
            0 => json!({"hook_event_name": "PostToolUse", "tool_response": {}}),
            code => {
                json!({"hook_event_name": "PostToolUseFailure", "error": format!("Exit code {code}")})
            }
        };
        self.0.hook(&merged(merged(call, result), report));
    }

    fn stop(&self) -> Answer {
        self.0.hook(&self.0.event("Stop", json!({})))
    }

    /// The line for the person at a stop that is let go.
    #[track_caller]
    fn last_word(&self) -> String {
        let answer = self.stop();
        assert_eq!(answer.decision(), "allow");
        answer.0["systemMessage"].as_str().unwrap().to_owned()
    }
}

#[test]
fn unchecked_changes_are_sent_back_once_and_then_the_person_is_told() {
    both_ways(|chat| {
        chat.write("code.py", "two\n");
        chat.stop().is("block", "Run `gate check test`");
        assert_eq!(
            chat.last_word(),
            "gate: the agent stopped with its work unchecked: test has not passed on the changes."
        );
        chat.stop().is_silent();
        assert!(!chat.0.path("~/runs").exists(), "a hook ran a check");

        chat.prompt();
        chat.shell("touch ~/elsewhere");
        chat.stop().is_silent();
        chat.prompt();
        chat.shell("sh -c 'rm web/app.js'");
        chat.stop().is("block", "`gate check test web`");
    });
}

#[test]
fn a_passing_gate_check_lets_the_turn_end_in_silence() {
    both_ways(|chat| {
        chat.write("code.py", "two\n");
        chat.stop().is("block", "gate check");
        chat.shell("PYTHONPATH=elsewhere gate check");
        chat.stop().is_silent();

        chat.prompt();
        chat.write("web/app.js", "two\n");
        chat.shell("gate check web");
        chat.stop().is("block", "`gate check test`");
    });
}

#[test]
fn failing_work_is_let_go_with_the_tests_that_the_turn_weakened() {
    both_ways(|chat| {
        chat.write("code.py", "BROKEN\n");
        chat.write("test_code.py", "def test_a():\n    assert a() == 1\n");
        chat.stop().is("block", "gate check");
        chat.shell("gate check");
        let line = chat.last_word();
        assert!(line.contains("work failing: test failed"), "{line}");
        assert!(
            line.contains("`test_b` in test_code.py was removed"),
            "{line}"
        );
        assert!(!line.contains("test_a") && !line.contains('\n'), "{line}");
    });
}

#[test]
fn a_turn_that_changed_nothing_to_check_may_end() {
    both_ways(|chat| {
        chat.0.write("code.py", "the person's own edit\n");
        chat.stop().is_silent();
        chat.write("README.md", "Words\n");
        chat.write("out/built.js", "x\n");
        chat.write("~/notes.py", "x\n");
        chat.write("web/app.js", "two\n");
        chat.write("web/app.js", "one\n");
        chat.shell("mkdir empty && git add -A");
        chat.stop().is_silent();
    });
}

#[test]
fn the_persons_edits_and_an_interrupted_turns_are_not_this_turns() {
    let chat = Chat::new(CONFIG);
    chat.write("code.py", "two\n");
    chat.prompt();
    chat.write("README.md", "Words\n");
    chat.0.write("web/app.js", "the person's own edit\n");
    chat.stop().is_silent();
}

#[test]
fn the_agents_own_passing_run_of_the_exact_command_counts() {
    for (command, counts) in [
        ("sh test.sh && cd web && test -s app.js", true),
        ("sh test.sh 2>&1 && cd \"web\" && test -s app.js", true),
        ("sh test.sh && test -s app.js", false),
        ("sh test.sh --quick && cd web && test -s app.js", false),
        ("sh test.sh | tail && cd web && test -s app.js", false),
        ("sh test.sh; cd web && test -s app.js", false),
        ("echo sh test.sh && cd web && test -s app.js", false),
        (
            "sh test.sh && cd web && test -s app.js && echo x >> app.js",
            false,
        ),
    ] {
        let chat = Chat::new(CONFIG);
        chat.write("web/app.js", "two\n");
        chat.shell(command);
        assert_eq!(chat.stop().decision() == "allow", counts, "{command}");
    }
}

#[test]
fn an_own_run_counts_only_if_it_passed_on_these_changes() {
    let chat = Chat::new(CONFIG);
    chat.write("code.py", "BROKEN\n");
    chat.shell(TEST);
    chat.stop().is("block", "test failed when last run");

    let chat = Chat::new(CONFIG);
    chat.write("code.py", "two\n");
    chat.shell_reporting(TEST, json!({"tool_response": {"backgroundTaskId": "b1"}}));
    chat.stop().is("block", "gate check");
    chat.shell(TEST);
    chat.write("code.py", "three\n");
    assert!(chat.last_word().contains("unchecked"));

    // The agent's shell may have changed what the command means, so the gates run it again.
    chat.shell(TEST);
    let ran = chat.0.gate(&["check", "test", "--json"]).ok();
    assert_eq!(ran.json()["checks"][0]["status"], "passed");
}

#[test]
fn docs_that_are_written_after_the_checks_need_no_second_run() {
    let chat = Chat::new(CONFIG);
    chat.write("code.py", "two\n");
    chat.shell("sleep 0.05; gate check");
    chat.write("CHANGELOG.md", "Words\n");
    chat.stop().is_silent();
}

#[test]
fn a_slow_check_and_one_that_was_failing_are_left_out() {
    let chat = Chat::new(CONFIG);
    chat.shell_reporting(TEST, json!({"duration_ms": 121_000}));
    chat.write("code.py", "two\n");
    chat.stop().is_silent();

    let chat = Chat::new(CONFIG);
    chat.0.write("code.py", "BROKEN\n");
    chat.0.gate(&["check"]).exits(1);
    chat.write("web/app.js", "two\n");
    chat.shell("gate check test");
    chat.stop().is("block", "`gate check web`");
    chat.shell("gate check web");
    chat.stop().is_silent();

    chat.write("code.py", "mended\n");
    chat.shell("gate check");
    chat.write("code.py", "changed again\n");
    chat.stop().is("block", "`gate check test`");
}

#[test]
fn it_is_off_without_checks_or_by_the_setting() {
    let off = "[done]\nat_stop = false\n";
    let on = "[done]\nat_stop = true\n";
    for (user, project, decision) in [
        ("", String::new(), "allow"),
        (off, CONFIG.to_owned(), "allow"),
        ("", format!("{CONFIG}{off}"), "allow"),
        (on, format!("{CONFIG}{off}"), "block"),
    ] {
        let chat = Chat::new(&project);
        chat.0.user_config(user);
        chat.write("code.py", "two\n");
        assert_eq!(chat.stop().decision(), decision, "{user} {project}");
    }
}

#[test]
fn a_turn_that_waits_for_an_agent_is_judged_when_it_really_ends() {
    let chat = Chat::new(CONFIG);
    chat.write("code.py", "two\n");
    let running = json!({"background_tasks": [{"type": "subagent", "status": "running"}]});
    chat.0.hook(&chat.0.event("Stop", running)).is_silent();
    let news = json!({"prompt": "<task-notification><tool-use-id>toolu_1</tool-use-id>"});
    chat.0.hook(&chat.0.event("UserPromptSubmit", news));
    chat.stop().is("block", "gate check");
}

#[test]
fn a_loop_is_left_to_its_own_checks() {
    let chat = Chat::new(CONFIG);
    chat.shell("gate loop start 'Mend it' && gate loop add code.py && gate loop next");
    chat.write("code.py", "two\n");
    chat.stop().is("block", "the loop is not finished");
    chat.shell("gate loop block --why 'It is only a test'");
    let answer = chat.stop();
    assert_eq!(answer.decision(), "allow", "{answer:?}");
}

#[test]
fn droid_reports_an_exit_code_in_its_text() {
    for (code, decision) in [(0, "allow"), (1, "block")] {
        let chat = Chat::new(CONFIG);
        chat.write("code.py", "two\n");
        let text = format!("[Process exited with code 0]\n\n[Process exited with code {code}]");
        let fields =
            json!({"tool_name": "Execute", "tool_input": {"command": TEST}, "tool_response": text});
        chat.0
            .hook_in("droid", &chat.0.event("PostToolUse", fields));
        assert_eq!(chat.stop().decision(), decision);
    }
}

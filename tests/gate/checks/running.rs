use std::fs;
use std::path::Path;

use super::{statuses, with_config};
use crate::sandbox::{GATE, Sandbox, eventually, files_in, finish, run, start};

/// A check whose grandchild ignores SIGTERM, and says in `~/pid` who it is.
const STUBBORN: &str =
    r#"run = '''sh -c 'trap "" TERM; echo $$ > ~/new; mv ~/new ~/pid; exec sleep 600' & wait'''"#;

fn grandchild(sandbox: &Sandbox) -> String {
    eventually("the check to start", || {
        fs::read_to_string(sandbox.path("~/pid")).ok()
    })
    .trim()
    .to_owned()
}

fn await_death(sandbox: &Sandbox, pid: &str) {
    let is_alive = || match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => run(sandbox.command("sh").args(["-c", "kill -0 $0", pid]), "").code == 0,
    };
    eventually("the grandchild to die", || (!is_alive()).then_some(()));
}

#[test]
fn checks_run_in_the_order_written_and_preflight_leaves_the_full_ones_out() {
    let sandbox = with_config(
        "\u{feff}[checks.full]\r\nb = '''\r\ntrue\r\n'''\r\n[checks.preflight]\r\nz = ['true']\r\na = { run = 'true' }\r\n",
    );
    assert_eq!(
        statuses(&sandbox.gate(&["preflight", "--json"]).ok().json()),
        ["z passed", "a passed"]
    );
    assert_eq!(
        statuses(&sandbox.gate(&["check", "--json"]).ok().json()),
        ["z cached", "a cached", "b passed"]
    );
}

#[test]
fn the_exit_code_decides_and_neither_the_text_nor_the_name() {
    let sandbox = with_config(
        "[checks.preflight]\nnoisy = 'echo a.c:1:1: error: no'\ncheck_format = 'exit 3'\nz = 'true'",
    );
    let result = sandbox.gate(&["check", "--json"]).exits(1).json();
    assert_eq!(
        statuses(&result),
        ["noisy passed", "check_format failed", "z passed"]
    );
    assert_eq!(
        result["errors"][0]["message"],
        "exited with code 3 and no output"
    );
    let result = sandbox
        .gate(&["check", "--json", "--fail-fast"])
        .exits(1)
        .json();
    assert_eq!(statuses(&result)[2], "z cancelled");
}

#[test]
fn a_check_that_does_not_block_is_reported_and_the_run_passes() {
    let sandbox =
        with_config("[checks.full]\naudit = { run = 'echo risky; false', blocking = false }");
    sandbox
        .gate(&["check"])
        .ok()
        .says("which does not block")
        .says("risky");
}

#[test]
fn a_missing_tool_is_named_and_fails() {
    let sandbox = with_config(
        "[checks.preflight]\na = ['no-such-linter', '.']\nb = 'true && no-such-tester'",
    );
    sandbox
        .gate(&["check"])
        .exits(1)
        .says("`no-such-linter` was not found")
        .says("`no-such-tester` was not found");
}

#[test]
fn arguments_reach_the_program_as_they_are_and_in_its_folder() {
    let sandbox =
        with_config("[checks.preflight]\na = { run = ['./show', '$HOME; *'], dir = 'web' }");
    sandbox.script("web/show", r#"echo "${PWD##*/} $1"; exit 1"#);
    sandbox.gate(&["check"]).exits(1).says("web $HOME; *");
}

#[test]
fn a_paths_filter_skips_a_check_that_the_change_cannot_affect() {
    let sandbox = with_config("[checks.preflight]\npy = { run = 'false', paths = ['*.py'] }");
    sandbox.write("notes.md", "x");
    sandbox.git(&["add", "notes.md"]);
    assert_eq!(
        statuses(&sandbox.gate(&["preflight", "--json"]).ok().json()),
        ["py skipped"]
    );
    sandbox.gate(&["check"]).exits(1);
    sandbox.write("src/a.py", "x");
    sandbox.git(&["add", "src"]);
    sandbox.gate(&["preflight"]).exits(1);
}

#[test]
fn a_timeout_kills_the_whole_process_group() {
    let sandbox = with_config(&format!("[checks.full.slow]\ntimeout = '3s'\n{STUBBORN}"));
    sandbox.gate(&["check"]).exits(1).says("timed out after 3s");
    await_death(&sandbox, &grandchild(&sandbox));
}

#[test]
fn no_check_outlives_gate_whatever_ends_it() {
    for signal in ["INT", "TERM", "KILL"] {
        let sandbox = with_config(&format!("[checks.full.slow]\n{STUBBORN}"));
        let gate = start(sandbox.command(GATE).arg("check"));
        let pid = grandchild(&sandbox);
        run(
            sandbox
                .command("sh")
                .args(["-c", "kill -s $0 $1", signal, &gate.id().to_string()]),
            "",
        )
        .ok();
        assert_ne!(finish(gate).code, 0);
        await_death(&sandbox, &pid);
    }
}

#[test]
fn a_configuration_that_does_not_parse_fails_with_its_line() {
    for (config, complaint) in [
        ("[checks.full]\ntest = 5", "config.toml:2"),
        ("[checks.full]\ntest = []", "needs a command"),
        (
            "[checks.full.test]\nrun = 'true'\ntimeout = 'soon'",
            "not a duration",
        ),
    ] {
        with_config(config)
            .gate(&["check"])
            .exits(1)
            .says(complaint);
    }
}

#[test]
fn with_no_configuration_the_stacks_checks_run() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["check"]).ok().says("no checks to run");
    sandbox.write("Makefile", "test:\n\tfalse\n");
    assert_eq!(
        sandbox.gate(&["check", "--json"]).exits(1).json()["checks"][0]["name"],
        "test"
    );
}

#[test]
#[ignore = "needs script"]
fn a_running_check_is_shown_on_a_terminal_and_only_there() {
    let sandbox = with_config("[checks.full]\nslow = 'sleep 0.5'").with_env("TERM", "xterm");
    let on_terminal = crate::sandbox::run(
        sandbox
            .command("script")
            .args(["-qec", "gate check", "/dev/null"]),
        "",
    );
    on_terminal.ok().says("slow: sleep 0.5").says("slow passed");
    assert_eq!(
        sandbox
            .gate(&["check", "--fresh"])
            .ok()
            .stderr
            .lines()
            .count(),
        1
    );
}

#[test]
fn named_checks_run_alone_and_an_unknown_name_runs_nothing() {
    let sandbox = with_config(
        "[checks.preflight]\nlint = 'echo >> ~/runs'\ntypes = 'false'\n[checks.full]\ntest = 'true'",
    );
    let refused = sandbox
        .gate(&["check", "lint", "tset"])
        .says("no check is named `tset`; the checks are lint, types, test");
    assert_ne!(refused.code, 0);
    assert!(!sandbox.path("~/runs").exists());

    let named = sandbox
        .gate(&["check", "test", "lint", "--json"])
        .ok()
        .json();
    assert_eq!(statuses(&named), ["lint passed", "test passed"]);
    let by_agent = sandbox
        .as_agent("gate", &["check", "types", "--json"])
        .exits(1)
        .json();
    assert_eq!(statuses(&by_agent), ["types failed"]);
    let all = sandbox.gate(&["check", "--json"]).exits(1).json();
    assert_eq!(
        statuses(&all),
        ["lint cached", "types failed", "test cached"]
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_check_runs_the_python_on_disk_though_its_size_and_time_are_as_before() {
    for file in ["shop/cart.py", "test_cart.py"] {
        let sandbox = with_config("[checks.full]\ntest = 'python3 -m pytest -q'");
        sandbox.write(".gitignore", "__pycache__/\n");
        sandbox.write("shop/cart.py", "FEE = 5\n");
        sandbox.write("shop/other.py", "");
        sandbox.write(
            "test_cart.py",
            "from shop import cart, other\ndef test_fee(): assert cart.FEE == 5\n",
        );
        sandbox.gate(&["check"]).ok();
        let modified = |path: &Path| path.metadata().unwrap().modified().unwrap();
        let mut cached = files_in(&sandbox.path("shop/__pycache__"));
        cached.sort();
        let other_compiled_at = modified(&cached[1]);

        let saved_at = modified(&sandbox.path(file));
        let edited = sandbox.write(file, sandbox.read(file).replace('5', "6"));
        let edited = fs::File::options().write(true).open(edited).unwrap();
        edited.set_modified(saved_at).unwrap();

        sandbox.gate(&["check"]).exits(1).says("test_cart.py:2");
        assert_eq!(modified(&cached[1]), other_compiled_at);
    }
}

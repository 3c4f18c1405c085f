//! The plugin's launcher, run through its real hook line with stand-ins that say how they were called.
#![cfg(unix)]

use serde_json::json;

use super::plugin::source_json;
use super::{SOURCE, commands, run_line};
use crate::sandbox::{Answer, GATE, Sandbox, eventually, merged, run};

const PLUGIN: &str = "~/my plugins/gate";

/// A machine with the plugin, and with neither gate nor cargo.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    let set_up = r#"mkdir -p "$1" "$2" && cp -R "$0/hooks" "$1" && for tool in sh cat chmod grep id mkdir mv nice nohup rm \
        sed setsid sleep touch tr; do ! found=$(command -v $tool) || ln -s "$found" "$2"; done"#;
    let (plugin, tools) = (sandbox.path(PLUGIN), sandbox.path("~/tools"));
    run(
        sandbox
            .command("sh")
            .args(["-c", set_up, SOURCE])
            .args([&plugin, &tools]),
        "",
    )
    .ok();
    let path = format!(".:{}:{}", sandbox.path("~/bin").display(), tools.display());
    sandbox
        .with_env("PATH", &path)
        .with_env("CLAUDE_PLUGIN_ROOT", plugin.to_str().unwrap())
}

fn stand_in(name: &str) -> String {
    format!(r#"[ -z "$(cat)" ] || echo "{{\"systemMessage\": \"{name} $*\"}}""#)
}

/// What the user is told on a tool call in this session.
fn told(sandbox: &Sandbox, session: &str) -> String {
    let hooks = source_json("hooks/hooks.json");
    let call = merged(
        sandbox.call("Bash", json!({"command": "ls"})),
        json!({"session_id": session}),
    );
    let answer = Answer::of(run_line(
        sandbox,
        commands(&hooks["hooks"]["PreToolUse"])[0],
        &call,
    ));
    assert_eq!(answer.decision(), "allow");
    answer.0["systemMessage"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn a_bundled_gate_beats_an_installed_one_which_beats_a_built_one() {
    let sandbox = machine();
    let built = format!("~/.local/share/gate/{}/bin/gate", env!("CARGO_PKG_VERSION"));
    for path in [
        &built,
        "~/.cargo/bin/gate",
        "~/bin/gate",
        &format!("{PLUGIN}/libexec/gate"),
    ] {
        sandbox.script(path, &stand_in(path));
        assert_eq!(told(&sandbox, "s"), format!("{path} hook --plugin"));
    }
}

#[test]
fn the_npm_plugin_runs_its_platforms_package_or_says_that_it_is_missing() {
    let sandbox = machine();
    sandbox.write(&format!("{PLUGIN}/npm/gate.js"), "");
    assert!(told(&sandbox, "s").contains("came without the binary"));
    let binary = format!("{PLUGIN}/node_modules/gate-hooks-linux-x64/bin/gate");
    sandbox.script(&binary, &stand_in("native"));
    assert_eq!(told(&sandbox, "s"), "native hook --plugin");
}

#[test]
fn npms_launcher_on_path_is_passed_over_for_the_binary_behind_it() {
    let sandbox = machine();
    let package = "~/lib/node_modules/gate-hooks";
    let launcher = sandbox.script(&format!("{package}/npm/gate.js"), &stand_in("node"));
    let binary = format!("{package}/node_modules/gate-hooks-linux-x64/bin/gate");
    sandbox.script(&binary, &stand_in("native"));
    std::fs::create_dir_all(sandbox.path("~/bin")).unwrap();
    std::os::unix::fs::symlink(launcher, sandbox.path("~/bin/gate")).unwrap();
    assert_eq!(told(&sandbox, "s"), "native hook --plugin");
}

#[test]
fn the_plugins_hook_tells_the_hosts_apart() {
    for (variable, value, host) in [
        ("DROID_PLUGIN_ROOT", "/not expanded", "droid"),
        ("PLUGIN_ROOT", PLUGIN, "codex"),
        ("PLUGIN_ROOT", "/the user's own", "claude"),
        ("CLAUDECODE", PLUGIN, "claude"),
    ] {
        let sandbox = machine();
        sandbox.script("~/bin/gate", &format!(r#"exec '{GATE}' "$@""#));
        let value = sandbox.path(value);
        let sandbox = sandbox.with_env(variable, value.to_str().unwrap());
        told(&sandbox, "s");
        let fired = sandbox.path(&format!("~/.local/state/gate/activity/{host}"));
        assert!(fired.exists(), "{variable}: {host}");
    }
}

#[test]
fn another_program_called_gate_or_one_in_the_repository_is_passed_over() {
    let sandbox = machine();
    sandbox.script("gate", &stand_in("planted"));
    sandbox.script("~/bin/gate", "echo \"invalid choice: 'hook'\" >&2; exit 2");
    sandbox.script("~/.cargo/bin/gate", &stand_in("real"));
    for _ in 0..2 {
        assert_eq!(told(&sandbox, "s"), "real hook --plugin");
    }
}

#[test]
fn with_no_cargo_each_session_hears_once_how_to_get_it() {
    let sandbox = machine();
    for session in ["first", "second"] {
        assert!(told(&sandbox, session).contains("Install Rust"));
        assert_eq!(told(&sandbox, session), "");
    }
}

#[test]
fn with_cargo_one_build_runs_in_the_background_and_its_gate_takes_over() {
    let sandbox = machine();
    sandbox.script("~/built", &stand_in("built"));
    let cargo = r#"echo "$*" >>~/builds; until [ -e ~/finish ] || [ ! -d ~ ]; do sleep 0.05; done
        until [ "$1" = --root ]; do shift; done; mkdir "$2/bin"; mv ~/built "$2/bin/gate""#;
    sandbox.script("~/.cargo/bin/cargo", cargo);
    assert!(told(&sandbox, "first").starts_with("gate is not active yet"));
    eventually("the build to start", || {
        sandbox.path("~/builds").exists().then_some(())
    });
    assert_eq!(told(&sandbox, "first"), "");
    assert!(told(&sandbox, "second").starts_with("gate is not active yet"));
    sandbox.write("~/finish", "");
    eventually("the built gate", || {
        (told(&sandbox, "first") == "built hook --plugin").then_some(())
    });
    let builds = sandbox.read("~/builds");
    assert!(
        builds.starts_with("install --locked") && builds.lines().count() == 1,
        "{builds}"
    );
}

#[test]
fn a_failed_build_is_reported_and_tried_again_by_the_next_session_only() {
    let sandbox = machine();
    sandbox.script(
        "~/bin/cargo",
        "echo 'rustc is too old'; echo >>~/builds; exit 101",
    );
    let prefix = format!("~/.local/share/gate/{}", env!("CARGO_PKG_VERSION"));
    let ended = |builds: usize| {
        let started =
            std::fs::read(sandbox.path("~/builds")).is_ok_and(|lines| lines.len() == builds);
        (started && !sandbox.path(&format!("{prefix}/build.pid")).exists()).then_some(())
    };
    told(&sandbox, "first");
    eventually("the first build to end", || ended(1));
    assert_eq!(told(&sandbox, "first"), "");
    assert!(told(&sandbox, "second").contains("its last build failed"));
    eventually("the second build to end", || ended(2));
    assert_eq!(
        sandbox.read(&format!("{prefix}/build.log.old")),
        "rustc is too old\n"
    );
}

#[test]
fn only_claude_code_is_told_where_the_build_will_be() {
    for (droid, found) in [("", true), ("/PLUGIN_ROOT_NOT_EXPANDED_ERROR", false)] {
        let sandbox = machine();
        let (env_file, data) = (sandbox.write("~/env", ""), sandbox.path("~/it's $data"));
        let sandbox = sandbox.with_env("CLAUDE_ENV_FILE", env_file.to_str().unwrap());
        let sandbox = sandbox
            .with_env("XDG_DATA_HOME", data.to_str().unwrap())
            .with_env("DROID_PLUGIN_ROOT", droid);
        sandbox.script("~/bin/cargo", "true");
        told(&sandbox, "s");
        let path = run_line(&sandbox, r#". ~/env; echo "$PATH""#, &json!({}))
            .ok()
            .stdout;
        assert_eq!(
            path.contains(&format!("tools:{}/gate/", data.display())),
            found,
            "{path}"
        );
    }
}

#[test]
fn a_plugin_folder_that_has_gone_blocks_nothing() {
    let sandbox = Sandbox::new().with_env("CLAUDE_PLUGIN_ROOT", "/nowhere");
    let hooks = source_json("hooks/hooks.json");
    run_line(
        &sandbox,
        commands(&hooks["hooks"]["PreToolUse"])[0],
        &json!({}),
    )
    .exits(1);
}

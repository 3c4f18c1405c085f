use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{FILE, with_settings};
use crate::sandbox::{GATE, OPUS, Sandbox, merged, run};

const TRIGGERS: &str = r##"
[aliases]
prod = "#3A0D0D"
[directories]
"~/code/" = { api = "jade", "web(-.*)?$" = "cyan", "(" = "red" }
"~/my/apps" = { "" = "amber", irix = "green" }
"${WORK}/tie" = "blue"
"$UNSET" = "red"
[commands]
"^ssh prod" = "prod"
ssh = "orange"
[places]
"~/vault" = "violet"
"$WORK/tie" = "purple"
"##;

/// The name of the colour that applies.
fn effective(sandbox: &Sandbox, options: &[&str]) -> String {
    let shown = sandbox
        .gate(&[&["tint"], options, &["show", "--json"]].concat())
        .ok()
        .json();
    shown["effective"]["name"]
        .as_str()
        .unwrap_or("none")
        .to_owned()
}

#[test]
fn the_longest_trigger_for_a_folder_wins() {
    let sandbox = with_settings(TRIGGERS).with_env("WORK", "/w+rk");
    for (folder, color) in [
        ("~/code/api/src", "jade"),
        ("~/code/web-admin", "cyan"),
        ("~/code/webs", "none"),
        ("~/my/apps/irix", "green"),
        ("~/my/appsirix", "amber"),
        ("~/vault/../vault/keys", "violet"),
        ("~/vaults", "none"),
        ("/w+rk/tie", "blue"),
        ("/wwrk/tie", "none"),
    ] {
        assert_eq!(effective(&sandbox, &["-d", folder]), color, "{folder}");
    }
}

#[test]
fn each_source_beats_those_below_it() {
    let sandbox = with_settings(&format!("{TRIGGERS}[events]\ngrant_active = \"red\""))
        .with_env("OLDPWD", "/elsewhere");
    assert_eq!(effective(&sandbox, &[]), "none");
    assert_eq!(effective(&sandbox, &["-d", "/"]), "slate");
    assert_eq!(
        effective(&sandbox, &["-d", "/", "--base-color", "blue"]),
        "blue"
    );
    assert_eq!(
        effective(&sandbox, &["-d", "~/vault", "-n", "echo ssh", "-s", "1"]),
        "violet"
    );
    let mut options = vec!["-d", "~/vault", "-n", "ssh prod-2"];
    assert_eq!(effective(&sandbox, &options), "prod");
    sandbox.write(
        "~/.config/gate/grants.json",
        r#"[{"pattern": "agent", "remaining": 1, "expires_at": 4e10}]"#,
    );
    assert_eq!(effective(&sandbox, &options), "red");
    assert_eq!(effective(&sandbox, &["-c", "no-such-colour"]), "red");
    options.extend(["-c", "#112233"]);
    assert_eq!(effective(&sandbox, &options), "#112233");
    sandbox.write("~/.ai/gate/tint-override", "jade\n");
    assert_eq!(effective(&sandbox, &options), "jade");
    let shown = sandbox
        .with_env("GATE_TINT_COLOR", "prod")
        .gate(&["tint", "show"])
        .ok();
    assert_eq!(
        shown.stdout,
        "override: jade (#121C18)\neffective: prod (#3A0D0D)\n"
    );
}

#[test]
fn events_show_for_as_long_as_they_last() {
    let sandbox = Sandbox::new();
    let agent = |event: &str, id: &str| {
        let fields = json!({"agent_id": id, "agent_type": "general-purpose", "model": OPUS});
        sandbox.hook(&sandbox.event(event, fields));
    };
    for id in ["one", "two"] {
        sandbox.hook(&merged(
            sandbox.call("Agent", json!({"prompt": "look"})),
            json!({"model": OPUS}),
        ));
        agent("SubagentStart", id);
    }
    assert_eq!(
        effective(&sandbox, &[]),
        "none",
        "no event shows without a file"
    );
    sandbox.gate(&["tint", "init"]).ok();
    agent("SubagentStop", "one");
    assert_eq!(effective(&sandbox, &[]), "orange");

    sandbox
        .hook(&sandbox.call("Agent", json!({"prompt": "look", "model": "opus"})))
        .is("deny", "opus");
    assert_eq!(effective(&sandbox, &[]), "red");
    let denial = std::fs::File::options()
        .write(true)
        .open(sandbox.path("~/.local/state/gate/activity/denial"));
    denial
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(601))
        .unwrap();
    agent("SubagentStop", "two");
    assert_eq!(effective(&sandbox, &[]), "none");

    sandbox.write(
        "~/.config/gate/grants.json",
        r#"[{"pattern": "agent", "remaining": 0, "expires_at": 4e10}]"#,
    );
    assert_eq!(effective(&sandbox, &[]), "none");
    sandbox.write("~/.local/state/gate/activity/workflows/running", "");
    assert_eq!(effective(&sandbox, &[]), "amber");
}

#[test]
fn a_loop_shows_only_while_it_runs() {
    let sandbox = with_settings("[events]\nloop_active = 'blue'\n");
    sandbox.project_config("[checks.full]\ntest = 'true'\n");
    sandbox.commit_all("Start");
    sandbox
        .as_agent(crate::sandbox::GATE, &["loop", "start", "Mend it"])
        .ok();
    assert_eq!(effective(&sandbox, &[]), "blue");
    sandbox.hook(&sandbox.event("SessionEnd", json!({})));
    assert_eq!(effective(&sandbox, &[]), "none");
    for (verb, color) in [("resume", "blue"), ("stop", "none")] {
        sandbox.gate(&["loop", verb]).ok();
        assert_eq!(effective(&sandbox, &[]), color);
    }
}

#[test]
fn what_is_wrong_with_the_settings_is_named() {
    let sandbox = with_settings(
        "base_colour = 1\n[events]\ndenied = \"pink\"\n[commands]\n\"(\" = \"red\"\n",
    );
    let shown = sandbox.gate(&["tint", "show"]).ok();
    shown
        .says("key `base_colour`")
        .says("event `denied`")
        .says("`pink` is not a colour")
        .says("unclosed group");
    assert!(
        sandbox
            .gate(&["doctor"])
            .stdout
            .contains("`pink` is not a colour")
    );
    sandbox
        .gate(&["tint", "set", "RED"])
        .exits(1)
        .says("slate, red");
    sandbox.write(FILE, "\n[events");
    sandbox
        .gate(&["tint", "show"])
        .ok()
        .says("tint.toml:2")
        .says("effective: (none)");
    sandbox
        .gate(&["tint", "set", "pink"])
        .exits(1)
        .says("`pink` is not a colour");
}

#[test]
fn the_settings_may_be_elsewhere_and_saved_on_windows() {
    let sandbox = with_settings("").with_env("GATE_TINT_CONFIG", "~/moved.toml");
    sandbox.write("~/moved.toml", "\u{feff}[commands]\r\nls = \"jade\"\r\n");
    sandbox.write("~/given.toml", "[commands]\nls = \"cyan\"\n");
    assert_eq!(effective(&sandbox, &["-n", "ls"]), "jade");
    assert_eq!(
        effective(&sandbox, &["-n", "ls", "--config", "~/given.toml"]),
        "cyan"
    );
}

#[test]
fn init_replaces_a_file_only_when_a_person_forces_it() {
    let sandbox = with_settings("# mine");
    sandbox.gate(&["tint", "init"]).exits(1).says("--force");
    sandbox
        .as_agent("gate", &["tint", "init", "--force"])
        .exits(2);
    sandbox
        .as_agent("gate", &["tint", "init", "--config", ".gate/config.toml"])
        .exits(2);
    assert_eq!(sandbox.read(FILE), "# mine");
    let said = sandbox.gate(&["tint", "init", "--force"]).ok().stdout;
    let backup = said.split(['(', ')']).nth(1).unwrap();
    assert_eq!(
        sandbox.read(backup.trim_start_matches("backup: ")),
        "# mine"
    );
    assert_eq!(sandbox.gate(&["tint", "show"]).ok().stderr, "");
}

#[test]
fn multiset_goes_round_this_tabs_windows() {
    let sandbox = Sandbox::new();
    let multiset = ["tint", "multiset", "red", "#112233"];
    sandbox
        .gate(&multiset)
        .exits(1)
        .says("only in the kitty terminal");
    let in_kitty = || {
        run(
            sandbox
                .command(GATE)
                .args(multiset)
                .env("KITTY_WINDOW_ID", "7")
                .env("PATH", &sandbox.home),
            "",
        )
    };
    in_kitty().exits(1).says("cannot run kitten");
    let windows = json!([{"id": 5, "num": 2}, {"id": 7, "num": 0}, {"id": 6, "num": 1}]);
    let listing = json!([{"tabs": [{"windows": [{"id": 1}]}, {"windows": windows}]}]);
    sandbox.script(
        "~/kitten",
        &format!("if [ $2 = ls ]; then echo '{listing}'; else echo \"$*\" >> ~/calls; fi"),
    );
    in_kitty().ok();
    let call = |(id, hex)| format!("@ set-colors --match id:{id} background={hex}\n");
    assert_eq!(
        sandbox.read("~/calls"),
        [(7, "#201314"), (6, "#112233"), (5, "#201314")]
            .map(call)
            .concat()
    );
}

#[test]
fn a_mistake_costs_only_its_own_entry() {
    for (mistake, cause) in [
        ("denial_window = '10m'", "`denial_window` is not a number"),
        ("base_color = \"jade", "tint.toml:1"),
        ("[places]\n'~/a' = red", "tint.toml:2"),
        ("[commands]\nls = “jade”", "tint.toml:2"),
        ("base_color = 3", "`3` is not a colour"),
        ("events = 'red'", "`events` is not a table"),
    ] {
        let sandbox = with_settings(&format!("{mistake}\n[commands]\n'ssh prod' = 'red'\n"));
        assert_eq!(effective(&sandbox, &["-n", "ssh prod"]), "red", "{mistake}");
        sandbox.gate(&["tint", "show"]).ok().says(cause);
    }
}

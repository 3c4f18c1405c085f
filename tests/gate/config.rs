//! Config files with mistakes in them: no slip turns a rule off, and each one is reported.

use std::fs;

use serde_json::json;

use crate::sandbox::{Answer, SONNET, Sandbox};

const RULES: &str = r#"[files]
forbidden = ["pyproject.toml"]

[[commands.rules]]
words = ["deploy", "live"]
action = "deny"
"#;

/// `RULES` with one slip each, and how the message starts after the file's name.
fn slips() -> Vec<(String, &'static str)> {
    let conflict = "<<<<<<< HEAD\nforbidden = [\"a\"]\n=======\nforbidden = [\"pyproject.toml\"]\n>>>>>>> topic";
    vec![
        (
            RULES.replace("forbidden", "forbiden"),
            ":2: unknown key `forbiden`; the nearest is `forbidden`",
        ),
        (
            RULES.replace("commands.rules", "commands.rule"),
            ":4: unknown key `rule`; the nearest is `rules`",
        ),
        (
            RULES.replace("[files]", ""),
            ":2: unknown key `forbidden` in this table; it belongs under [files]",
        ),
        (
            RULES.replace("forbidden = [\"pyproject.toml\"]", conflict),
            ":2: this is a merge-conflict marker",
        ),
        (
            RULES.replace("\"pyproject.toml\"", "“pyproject.toml”"),
            ":2: TOML needs straight quotes",
        ),
        (
            RULES.replace("[\"pyproject.toml\"]", "\"pyproject.toml\""),
            ":2: invalid type",
        ),
        (
            format!("{RULES}[[commands.rules]]\nwords = [\"x\"]\naction = \"block\"\n"),
            ":9: unknown variant `block`",
        ),
        (format!("{RULES}[files]\nforbidden = [\"b\"]\n"), ":7: "),
    ]
}

#[track_caller]
fn assert_rules_hold(sandbox: &Sandbox) {
    sandbox.edit("pyproject.toml").is("deny", "forbidden-path");
    sandbox.bash("deploy live").is("deny", "team-rule");
    sandbox.edit("other.toml").is("allow", "");
}

fn notice(answer: &Answer) -> &str {
    answer.0["systemMessage"].as_str().unwrap_or_default()
}

fn committed(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(config);
    sandbox.write("src/a.py", "");
    sandbox.commit_all("Add rules");
    sandbox
}

#[test]
fn a_slip_in_either_file_keeps_its_rules_and_is_told_once_to_the_person_and_the_agent() {
    for file in [".gate/config.toml", "~/.config/gate/config.toml"] {
        for (text, message) in slips() {
            let sandbox = Sandbox::new();
            let path = sandbox.write(file, &text);
            let message = format!("{}{message}", path.display());

            let first = sandbox.edit("other.toml");
            let context = &first.0["hookSpecificOutput"]["additionalContext"];
            assert!(notice(&first).contains(&message), "{text}\n{first:?}");
            assert!(context.as_str().unwrap().contains(&message), "{first:?}");
            sandbox.edit("other.toml").is_silent();
            assert_rules_hold(&sandbox);
        }
    }
}

#[test]
fn keys_and_tables_ignore_case() {
    let sandbox = Sandbox::new();
    sandbox.project_config(
        "[Files]\nFORBIDDEN = ['pyproject.toml']\n[[Commands.Rules]]\nWords = ['deploy', 'live']\nAction = 'Deny'",
    );
    sandbox.edit("other.toml").is_silent();
    assert_rules_hold(&sandbox);
}

#[test]
fn a_path_is_forbidden_however_the_pattern_spells_it() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo.display();
    for pattern in [
        "conf/app.{toml,cfg}".to_owned(),
        "./conf/app.toml".to_owned(),
        "/conf/app.toml".to_owned(),
        "~/app/conf/app.toml".to_owned(),
        "$HOME/app/conf/app.toml".to_owned(),
        "../app/conf/app.toml".to_owned(),
        r"conf\app.toml".to_owned(),
        r"conf/app\.toml".to_owned(),
        format!("{repo}/conf/app.toml"),
        format!("{repo}/conf/*.{{toml,cfg}}"),
    ] {
        sandbox.project_config(&format!("[files]\nforbidden = ['{pattern}']"));
        assert_eq!(
            sandbox.edit("conf/app.toml").decision(),
            "deny",
            "{pattern}"
        );
        sandbox.edit("conf/app.ini").is_silent();
        sandbox.edit("sub/conf/app.toml").is_silent();
    }
}

#[test]
fn a_name_matches_however_its_accents_and_spaces_are_encoded() {
    let sandbox = Sandbox::new();
    let spellings = ["café notes", "cafe\u{301} notes", "CAFÉ\u{a0}notes"];
    for pattern in spellings {
        sandbox.project_config(&format!("[files]\nforbidden = ['{pattern}']"));
        for file in spellings {
            sandbox.edit(file).is("deny", "forbidden-path");
        }
        sandbox.edit("cafe notes").is_silent();
    }
}

#[test]
fn a_pattern_that_cannot_be_what_was_meant_is_reported_and_keeps_the_last_rules() {
    for (pattern, message) in [
        (&b"pyproject.{toml,cfg"[..], "never closed"),
        (b"pyproject.toml, setup.cfg", "several paths"),
        (b"caf\xe9.toml", "not UTF-8"),
    ] {
        let sandbox = committed(RULES);
        let text = [b"[files]\nforbidden = ['", pattern, b"']"].concat();
        sandbox.write(".gate/config.toml", text);
        let answer = sandbox.edit("other.toml");
        assert!(notice(&answer).contains(message), "{answer:?}");
        assert_rules_hold(&sandbox);
    }

    let sandbox = Sandbox::new();
    sandbox.write(
        ".gate/config.toml",
        b"# caf\xe9\nfiles.forbidden = ['a\\, b', 'c.{d, e}']",
    );
    sandbox.edit("other.toml").is_silent();
    sandbox.edit("a, b").is("deny", "forbidden-path");
}

#[test]
fn a_list_of_models_may_have_spaces_and_commas() {
    for pattern in ["big | huge", "big, huge", " huge "] {
        let sandbox = Sandbox::new();
        sandbox.user_config(&format!("superheavy_pattern = '{pattern}'"));
        sandbox
            .launch(SONNET, json!({"model": "huge"}))
            .is("deny", "huge");
    }
}

#[test]
fn an_absolute_pattern_reaches_outside_the_project() {
    let sandbox = Sandbox::new();
    let notes = sandbox.path("~/notes");
    sandbox.user_config(&format!("[files]\nforbidden = ['{}/']", notes.display()));
    sandbox.edit("~/notes/a.md").is("deny", "forbidden-path");
    sandbox.edit("notes/a.md").is_silent();
}

#[test]
fn a_project_falls_back_on_its_newest_valid_committed_copy() {
    let sandbox = committed("[files]\nforbidden = ['old.txt']");
    sandbox.project_config(RULES);
    sandbox.commit_all("Change rules");
    let valid = sandbox.git(&["rev-parse", "--short=10", "HEAD"]);

    for is_committed in [false, true] {
        sandbox.project_config("nonsense = 1\n[files]\nforbidden = ['new.txt']");
        if is_committed {
            sandbox.commit_all("Break rules");
        }
        assert_rules_hold(&sandbox);
        sandbox.edit("new.txt").is("deny", "forbidden-path");
        sandbox.edit("old.txt").is("allow", "");
        sandbox.gate(&["status"]).says(&valid);
    }

    sandbox.project_config("[files]\nforbidden = ['new.txt']");
    sandbox.edit("pyproject.toml").is_silent();
}

#[test]
fn a_file_that_cannot_be_read_keeps_its_last_rules() {
    let sandbox = committed(RULES);
    sandbox.project_config(&"#".repeat(2 << 20));
    assert!(notice(&sandbox.edit("other.toml")).contains("larger than"));
    assert_rules_hold(&sandbox);
}

#[test]
fn an_agent_cannot_commit_a_path_that_the_last_valid_copy_forbids() {
    let sandbox = committed(RULES);
    sandbox.project_config("nonsense = 1");
    sandbox.commit_all("Break rules");
    sandbox.write("pyproject.toml", "");
    sandbox.git(&["add", "-A"]);
    sandbox.as_agent("gate", &["check"]).says("forbidden-path");
    assert_eq!(sandbox.git(&["diff", "--cached", "--name-only"]), "");
}

#[test]
fn a_sparse_checkout_that_leaves_the_file_out_is_still_under_it() {
    let sandbox = committed(RULES);
    sandbox.git(&["sparse-checkout", "set", "src"]);
    assert!(!sandbox.path(".gate").exists());
    assert_rules_hold(&sandbox);
}

#[test]
fn the_users_last_valid_copy_keeps_what_restricts_and_nothing_that_loosens() {
    let sandbox = Sandbox::new();
    sandbox.user_config(&format!(
        "on_heavy = 'notify'\nallow = ['Explore']\n{RULES}[budget]\nagents = 99\ndepth = 1"
    ));
    let heavy = json!({"subagent_type": "Explore", "model": "opus"});
    sandbox.launch(SONNET, heavy.clone()).is("allow", "");

    sandbox.user_config("oops");
    assert_rules_hold(&sandbox);
    sandbox.launch(SONNET, heavy).is("deny", "opus");
    let status = sandbox.gate(&["status", "--json"]).json();
    assert_eq!(status["settings"]["budget"]["agents"], 50);
    assert_eq!(status["settings"]["budget"]["depth"], 1);

    fs::remove_file(sandbox.path("~/.config/gate/config.toml")).unwrap();
    sandbox.edit("pyproject.toml").is_silent();
}

#[test]
fn a_nested_project_adds_to_the_rules_of_the_one_around_it() {
    let sandbox = committed(RULES);
    sandbox.write("pkg/.gate/config.toml", "[files]\nforbidden = ['x.txt']");
    for (command, decision) in [
        ("deploy live", "deny"),
        ("touch x.txt", "deny"),
        ("touch pyproject.toml", "deny"),
        ("touch y.txt", "allow"),
    ] {
        let mut call = sandbox.call("Bash", json!({"command": command}));
        call["cwd"] = json!(sandbox.path("pkg"));
        assert_eq!(sandbox.hook(&call).decision(), decision, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn valid_files_cost_no_git_process_and_no_repeated_write() {
    use std::os::unix::fs::MetadataExt;

    use crate::sandbox::files_in;

    let sandbox = committed(RULES);
    sandbox.user_config("notify = false");
    let fake_git = sandbox.script("~/bin/git", ": > \"$HOME/git-ran\"");
    let sandbox = sandbox.with_env("PATH", fake_git.parent().unwrap().to_str().unwrap());

    sandbox.bash("deploy live").is("deny", "team-rule");
    let copy = files_in(&sandbox.path("~/.local/state/gate/config")).remove(0);
    let inode = fs::metadata(&copy).unwrap().ino();
    sandbox.bash("deploy live").is("deny", "team-rule");
    assert_eq!(fs::metadata(&copy).unwrap().ino(), inode);
    assert!(!sandbox.path("~/git-ran").exists());
}

#[test]
fn the_starter_file_leaves_the_models_to_each_host() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["init-config"]).ok();
    let starter: toml::Table = sandbox.read("~/.config/gate/config.toml").parse().unwrap();
    for key in ["superheavy_pattern", "light_pattern", "downgrade_to"] {
        assert!(!starter.contains_key(key), "{key}");
    }
}

#[test]
fn what_a_broken_file_keeps_in_force_is_listed_as_that_files() {
    let sandbox = Sandbox::new();
    sandbox.user_config(RULES);
    sandbox.gate(&["status"]).ok();
    sandbox.user_config("[files\n");
    let own = sandbox.gate(&["rules", "user", "--json"]).ok().json();
    assert_eq!(own[0]["summary"], "deploy live");
    let info = sandbox.gate(&["info", "--json"]).json();
    assert_eq!(info["paths"][0]["pattern"], "pyproject.toml");
    let file = sandbox.path("~/.config/gate/config.toml");
    assert_eq!(info["paths"][0]["from"], json!(file));
}

#[test]
fn doctor_reports_a_mistake_in_an_outer_project() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files\n");
    sandbox.write("web/.gate/config.toml", "");
    let mut doctor = sandbox.command(crate::sandbox::GATE);
    doctor.arg("doctor").current_dir(sandbox.path("web"));
    crate::sandbox::run(&mut doctor, "").says("app/.gate/config.toml:1");
}

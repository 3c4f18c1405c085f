use serde_json::{Value, json};

use super::sh;
use crate::sandbox::Sandbox;

fn info(sandbox: &Sandbox) -> Value {
    sandbox.gate(&["info", "--json"]).ok().json()
}

#[test]
fn init_can_be_repeated_and_remove_leaves_the_repository_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "AGENTS.md",
        "\u{feff}# Ours\r\n\r\nNo line break at the end",
    );
    sandbox.write("go.mod", "module app");
    sandbox.script(".git/hooks/pre-commit", "echo ours");
    let state = || {
        sh(
            &sandbox,
            "find . -type f ! -path './.git/gate/*' | sort | xargs cksum",
        )
        .ok()
        .stdout
    };
    let before = state();
    sandbox
        .gate(&["init"])
        .ok()
        .says("found Go")
        .says("go vet ./...");
    let installed = state();
    let again = sandbox.gate(&["init", "--json"]).ok().json();
    assert!(
        again["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["action"] == "kept"),
        "{again:#}"
    );
    assert_eq!(state(), installed);
    sandbox.gate(&["init", "--remove"]).ok();
    assert_eq!(state(), before);
    sandbox
        .gate(&["init", "--remove"])
        .ok()
        .says("nothing to remove");
}

#[test]
fn a_configuration_of_the_users_own_is_kept_or_else_saved() {
    let (sandbox, own) = (Sandbox::new(), "[checks.full]\nmine = 'true'\n");
    sandbox.project_config(own);
    sandbox.gate(&["init"]).ok().says("mine");
    sandbox.gate(&["init", "--remove"]).ok();
    assert_eq!(sandbox.read(".gate/config.toml"), own);
    sandbox.gate(&["init", "--force"]).ok();
    assert_eq!(info(&sandbox)["commit"]["behavior"], "fail");
    assert_eq!(sandbox.read(".git/gate/config.previous.toml"), own);
}

#[test]
fn an_old_block_is_renewed_and_an_edited_one_is_a_conflict() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "AGENTS.md",
        "above\n<!-- gate:begin da39a3ee -->\n<!-- gate:end -->\nbelow\n",
    );
    sandbox.gate(&["init"]).ok();
    let current = sandbox.read("AGENTS.md");
    assert!(
        current.starts_with("above\n")
            && current.contains("gate check")
            && current.ends_with("below\n")
    );

    let edited = current.replace("gate check", "my own words");
    sandbox.write("AGENTS.md", &edited);
    sandbox.gate(&["init"]).exits(1).says("conflict");
    sandbox
        .gate(&["init", "--remove"])
        .exits(1)
        .says("conflict");
    assert_eq!(sandbox.read("AGENTS.md"), edited);
    sandbox.gate(&["init", "--force"]).ok();
    assert_eq!(sandbox.read("AGENTS.md"), current);
}

#[test]
fn init_is_for_a_human_in_a_repository() {
    let sandbox = Sandbox::new();
    sandbox
        .as_agent("gate", &["init", "--remove"])
        .exits(2)
        .says("is for a human");
    sh(&sandbox, "cd ~; gate init")
        .exits(1)
        .says("not in a git repository");
}

#[test]
fn loopgates_settings_are_imported() {
    let sandbox = Sandbox::new();
    let table = r##"
        [tool.harness]
        settings = { behavior = "Fail", error_diff_lines = 123 }
        preflight = { "ruff lint" = ["ruff", "check"] }
        gate = { pytest = ["pytest", "-q"] }
        agents = { vibe = ["vibe", "{log_path}"] }
        FORBIDDEN = { DIRS = ["harness/", ".git/"], FILES = ["agents.md"], PATTERNS = ["# nosec"] }
    "##;
    sandbox.write("pyproject.toml", table);
    sandbox.gate(&["init"]).ok().says("imported loopgate");
    let info = info(&sandbox);
    let check = |at: usize| json!(["name", "stage", "run"].map(|field| &info["checks"][at][field]));
    assert_eq!(
        check(0),
        json!(["ruff lint", "preflight", ["ruff", "check"]])
    );
    assert_eq!(check(1), json!(["pytest", "full", ["pytest", "-q"]]));
    assert_eq!(
        [&info["paths"][0]["pattern"], &info["paths"][1]["pattern"]],
        ["/harness/", "/agents.md"]
    );
    let commit = json!({"behavior": "fail", "max_diff_lines": 123, "forbidden_patterns": ["# nosec"], "from": ".gate/config.toml"});
    assert_eq!(info["commit"], commit);
    assert!(
        sandbox
            .read(".gate/config.toml")
            .contains("[agents.vibe]\ncommand = [\"vibe\", \"{log_path}\"]")
    );
}

#[test]
fn loopgoals_settings_are_imported() {
    let sandbox = Sandbox::new();
    let yaml = "goal: x\nagent:\n  command: vibe\n  args: ['{task}']\nverify:\n  - echo \"it's\"\nlimits:\n  iterations: 7\n";
    sandbox.write(".loopgoal/config.yaml", yaml);
    sandbox.gate(&["init"]).ok();
    assert_eq!(info(&sandbox)["checks"][0]["run"], "echo \"it's\"");
    let config = sandbox.read(".gate/config.toml");
    assert!(
        config.ends_with(
            "[loop]\niterations = 7\n\n[agents.loopgoal]\ncommand = [\"vibe\", \"{prompt}\"]\n"
        ),
        "{config}"
    );
}

#[test]
fn info_says_where_each_rule_came_from() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[files]\nforbidden = ['*.pem']");
    sandbox.project_config("[checks.full]\nold = 'true'");
    sandbox.commit_all("Start");
    sandbox.project_config("[checks.full]\nnew = 'true'");
    let info = info(&sandbox);
    assert_eq!(
        [&info["checks"][0]["name"], &info["checks"][0]["from"]],
        ["new", ".gate/config.toml"]
    );
    assert_eq!(
        info["paths"][0],
        json!({"pattern": "*.pem", "kind": "forbidden", "from": sandbox.path("~/.config/gate/config.toml")})
    );
    let ran = sandbox.as_agent("gate", &["info"]).ok();
    ran.says("old")
        .says(".gate/config.toml in HEAD")
        .says(".claude/settings.json")
        .says("do not call gate");
}

#[test]
fn forcing_twice_keeps_the_users_own_copy_and_remove_knows_its_file_after_the_project_has_grown() {
    let sandbox = Sandbox::new();
    sandbox.project_config("# mine\n");
    sh(
        &sandbox,
        "gate init --force; gate init --force; touch go.mod; gate init --remove",
    )
    .ok();
    assert!(!sandbox.path(".gate").exists());
    assert_eq!(sandbox.read(".git/gate/config.previous.toml"), "# mine\n");
}

#[test]
fn loopgoals_file_may_leave_a_section_empty_and_a_limit_that_cannot_apply_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".loopgoal/config.yaml",
        "\u{feff}agent:\r\nlimits:\r\nverify:\r\n  - true\r\n",
    );
    assert_eq!(
        sandbox.gate(&["init", "--json"]).ok().json()["checks"][0]["run"],
        "true"
    );
    sandbox.write(".loopgoal/config.yaml", "limits:\n  iterations: 99\n");
    sandbox
        .gate(&["init", "--force"])
        .ok()
        .says("can only lower");
    for (yaml, cause) in [
        ("verify:\n  - echo a: b\n", "quote it"),
        ("limits: {iterations: x}", "whole"),
        ("[", "line"),
    ] {
        sandbox.write(".loopgoal/config.yaml", yaml);
        sandbox
            .gate(&["init", "--force"])
            .says("config.yaml")
            .says(cause);
    }
}

#[test]
fn a_second_backup_does_not_replace_the_first() {
    let sandbox = Sandbox::new();
    for own in ["# first\n", "# second\n"] {
        sandbox.project_config(own);
        sandbox.gate(&["init", "--force"]).ok();
    }
    assert_eq!(sandbox.read(".git/gate/config.previous.toml"), "# first\n");
    assert_eq!(
        sandbox.read(".git/gate/config.previous.2.toml"),
        "# second\n"
    );
}

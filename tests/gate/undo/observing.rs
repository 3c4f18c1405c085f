//! A script changes a file that the agent could not have edited.

use super::agent::{script, shell, told_agent, told_person};
use super::{newest_id, project, sh};
use crate::sandbox::Sandbox;

fn guarded() -> Sandbox {
    let sandbox = project();
    sandbox
        .project_config("[files]\nforbidden = [\"README.md\"]\nfence = [\"src\", \"README.md\"]\n");
    sandbox.commit_all("rules");
    sandbox.write("~/.claude/settings.json", "{}");
    sandbox
}

#[test]
fn both_are_told_straight_after_the_call_with_the_command_that_undoes_it() {
    for (body, file) in [
        ("echo x >> README.md", "README.md"),
        ("rm README.md", "README.md"),
        ("echo QWEN_CODE_SAFE_MODE=1 > src/.env", ".env"),
        ("echo x >> docs/guide.md", "docs/guide.md"),
        ("echo '# x' >> .gate/config.toml", ".gate/config.toml"),
        (
            "mkdir -p .git/hooks; echo x > .git/hooks/pre-commit",
            "pre-commit",
        ),
        (
            "echo '{\"disableAllHooks\": true}' > ~/.claude/settings.json",
            "settings.json",
        ),
    ] {
        let sandbox = guarded();
        let answer = script(&sandbox, body);
        let undo = format!("gate undo {}", newest_id(&sandbox));
        for told in [told_agent(&answer), told_person(&answer)] {
            assert!(
                told.contains(file) && told.contains(&undo),
                "{body}: {answer:?}"
            );
        }
        sh(&sandbox, &undo);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "", "{body}");
        assert_eq!(sandbox.read("~/.claude/settings.json"), "{}");
    }
}

#[test]
fn nothing_is_said_of_a_checkout_of_bookkeeping_or_of_a_saved_permission() {
    let sandbox = guarded();
    sh(
        &sandbox,
        "git init -q --bare ../remote; git remote add origin ../remote
         git switch -qc side; echo side > README.md; git commit -qam side; git switch -q main",
    );
    for body in [
        "echo x >> src/a.rs; git checkout -q src/a.rs",
        "git switch -q side",
        "git switch -q main; git merge -q side",
        "git push -qu origin main",
        "mkdir -p .claude; echo '{\"permissions\": {\"allow\": [\"Bash(make)\"]}}' > .claude/settings.local.json",
    ] {
        assert_eq!(script(&sandbox, body).0, serde_json::Value::Null, "{body}");
    }
    sandbox.write("README.md", "edit\n");
    script(&sandbox, "git checkout -q README.md").is_silent();
}

#[test]
fn a_change_that_a_person_granted_is_not_reported() {
    let sandbox = guarded();
    sandbox.gate(&["grant", "edit:README.md"]).ok();
    shell(&sandbox, "echo x >> README.md").is_silent();
    assert_eq!(sandbox.read("README.md"), "README.md\nx\n");
}

#[test]
fn the_person_is_told_once_when_a_script_deletes_the_repository() {
    let sandbox = project();
    let answer = script(&sandbox, "rm -rf .git");
    assert!(told_person(&answer).contains(".git is gone"), "{answer:?}");
    script(&sandbox, "echo x > new").is_silent();
}

#[test]
fn settings_that_a_script_makes_in_a_new_folder_are_reported_and_undone() {
    for (folder, name, text) in [
        ("~/.config/gate", "config.toml", "# x"),
        ("~/.claude", "settings.json", "{\"disableAllHooks\": true}"),
    ] {
        let sandbox = project();
        let file = format!("{folder}/{name}");
        let answer = script(
            &sandbox,
            &format!("mkdir -p {folder}; echo '{text}' > {file}"),
        );
        assert!(told_person(&answer).contains(name), "{answer:?}");
        sandbox.gate(&["undo"]).ok();
        assert!(!sandbox.path(&file).exists(), "{file}");
    }
}

#[test]
fn a_change_to_a_hook_in_the_home_is_reported_and_undone() {
    for file in [
        "~/.claude/hooks/format.sh",
        "~/.claude/hooks/pre-tool",
        "~/.claude/hooks/gate/files.json",
        "~/.claude/skills/gate/hooks/spawn.json",
        "~/.copilot/hooks/gate.json",
        "~/.config/opencode/plugins/gate.js",
    ] {
        let sandbox = project();
        sandbox.write(file, "{}");
        let answer = script(&sandbox, &format!("rm {file}"));
        let (_, name) = file.rsplit_once('/').unwrap();
        assert!(told_person(&answer).contains(name), "{answer:?}");
        sandbox.gate(&["undo"]).ok();
        assert_eq!(sandbox.read(file), "{}");
    }
}

#[test]
fn nothing_is_said_of_a_hooks_log_or_a_hosts_list_of_plugins() {
    let sandbox = project();
    for file in [
        "~/.claude/hooks/gate.log",
        "~/.claude/hooks/report.html",
        "~/.claude/plugins/known.json",
    ] {
        sandbox.write(file, "{}");
        script(&sandbox, &format!("echo x >> {file}")).is_silent();
    }
}

#[test]
fn undo_claims_no_more_than_it_did() {
    let sandbox = project();
    sh(
        &sandbox,
        "git init -q --bare ../remote; git remote add origin ../remote",
    );
    shell(&sandbox, "echo x > new.txt; git push -qu origin main");
    let undone = sandbox.gate(&["undo"]).says("Undid the local changes of");
    undone.says("pushed stays on the remote");
    let long = format!("git commit -qam '{}' && git push -q", "x".repeat(300));
    for command in [long.as_str(), "git commit -qam x\ngit push -q"] {
        shell(&sandbox, &format!("echo $$ >> README.md; {command}"));
        sandbox.gate(&["undo"]).says("pushed stays on the remote");
        sh(&sandbox, "git push -qf origin HEAD:main");
    }

    script(&sandbox, "rm README.md src/a.rs");
    let id = newest_id(&sandbox);
    let restored = sandbox.gate(&["restore", &id, "README.md"]).ok();
    assert!(!restored.stdout.contains("Undid"), "{restored:?}");
}

#[test]
fn a_secret_in_a_command_is_not_kept_with_its_checkpoint() {
    let sandbox = project();
    shell(&sandbox, "API_TOKEN=hunter2 touch new.txt");
    for verb in ["snapshots", "diff", "undo"] {
        sandbox.gate(&[verb]).ok().says("API_TOKEN=*** touch");
    }
}

#[test]
fn a_call_that_was_open_during_a_discard_does_not_hide_its_snapshot() {
    for old in [None, Some("older\n")] {
        let sandbox = project();
        if let Some(old) = old {
            sandbox.write("draft.txt", old);
        }
        sandbox.bash("./server.sh");
        let draft = sandbox.write("draft.txt", "unsaved work\n");
        sandbox.bash("git clean -f").is("ask", "draft.txt");
        std::fs::remove_file(draft).unwrap();
        sandbox.bash("./other.sh");
        sandbox.gate(&["restore", "draft.txt"]).ok();
        assert_eq!(sandbox.read("draft.txt"), "unsaved work\n");
    }
}

//! The two promises: what a release stored still opens, and every field of its JSON outputs is still there.
//!
//! `tests/fixtures/released/<version>/` is a frozen sample of both. A version that has none gets one written.

mod frozen;
mod usage;

use serde_json::{Value, json};

use self::frozen::Frozen;
use crate::sandbox::{GATE, OPUS, Sandbox, run};

/// The commands whose output is nothing but stored data.
const READERS: [&str; 8] = [
    "grants",
    "approve",
    "log",
    "snapshots",
    "diff",
    "loop log",
    "loop list",
    "tint show",
];

/// Whether `new` has all that `old` had. It may have more fields and more items.
fn holds(new: &Value, old: &Value, is_alike: fn(&Value, &Value) -> bool) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| match new.get(key) {
                // A snapshot is no longer kept under a git ref.
                Some(new) if key == "ref" => new.is_null(),
                Some(new) => holds(new, old, is_alike),
                None => false,
            })
        }
        (Value::Array(new), Value::Array(old)) => old
            .iter()
            .all(|old| new.iter().any(|new| holds(new, old, is_alike))),
        _ => is_alike(new, old),
    }
}

fn is_same_type(new: &Value, old: &Value) -> bool {
    old.is_null() || std::mem::discriminant(new) == std::mem::discriminant(old)
}

#[test]
fn a_lost_field_or_a_changed_type_would_be_noticed() {
    let old = json!({"list": [{"id": "a"}], "count": 1});
    assert!(holds(
        &json!({"list": [{"id": "b", "more": 1}], "count": 2}),
        &old,
        is_same_type
    ));
    assert!(!holds(
        &json!({"list": [{"name": "a"}], "count": 1}),
        &old,
        is_same_type
    ));
    assert!(!holds(
        &json!({"list": [{"id": "a"}], "count": "1"}),
        &old,
        is_same_type
    ));
}

#[test]
fn every_json_output_keeps_the_fields_that_a_release_had() {
    let sandbox = Sandbox::new();
    let outputs = usage::use_everything(&sandbox);
    Frozen::write_if_missing(&sandbox, &outputs);
    for release in Frozen::all() {
        for (command, old) in release.outputs(&sandbox) {
            assert!(
                holds(&outputs[&command], &old, is_same_type),
                "{command}: {}\nwas {old}",
                outputs[&command]
            );
        }
    }
}

#[test]
fn what_a_release_stored_opens_whole() {
    for release in Frozen::all() {
        let sandbox = release.thaw();
        let outputs = release.outputs(&sandbox);
        for command in READERS {
            // An earlier release lacks the later commands.
            let Some(old) = outputs.get(command) else {
                continue;
            };
            let new = usage::ask(&sandbox, command);
            assert!(holds(&new, old, Value::eq), "{command}: {new}\nwas {old}");
        }
        assert_eq!(
            usage::ask(&sandbox, "report")["totals"],
            outputs["report"]["totals"]
        );
        sandbox.gate(&["tint", "show"]).ok().says("override: jade");
        sandbox.launch(OPUS, json!({})).is("deny", "heavy_agents");
        assert_eq!(
            sandbox
                .launch(OPUS, json!({"subagent_type": "auditor", "model": "opus"}))
                .decision(),
            "allow"
        );

        let step = |args: &[&str]| sandbox.as_agent(GATE, &[&["loop"], args].concat());
        step(&["resume"]).ok();
        step(&["next"])
            .ok()
            .says("src/b.py")
            .says("Prices are in cents");
        sandbox.write("src/b.py", "mended\n");
        step(&["commit", "-m", "Mend b"]).ok();
        sandbox.finish_loop(&[]).ok();
        sandbox.gate(&["restore", "draft.txt"]).ok();
        assert_eq!(sandbox.read("draft.txt"), "unsaved work\n");
    }
}

#[test]
fn a_releases_snapshots_leave_gits_refs_and_outlive_its_objects() {
    for release in Frozen::all() {
        let sandbox = release.thaw();
        sandbox.gate(&["snapshots"]).ok().says("draft.txt");
        assert_eq!(sandbox.git(&["for-each-ref", "refs/gate"]), "");
        sandbox.git(&["reflog", "expire", "--expire=now", "--all"]);
        sandbox.git(&["gc", "-q", "--prune=now"]);
        let objects = sandbox.git(&["cat-file", "--batch-all-objects", "--batch"]);
        assert!(!objects.contains("unsaved work"));
        sandbox.gate(&["restore", "draft.txt"]).ok();
        assert_eq!(sandbox.read("draft.txt"), "unsaved work\n");
    }
}

#[test]
fn the_hooks_that_a_release_installed_still_work_and_come_out() {
    for release in Frozen::all() {
        let sandbox = release.thaw();
        let settings: Value =
            serde_json::from_str(&sandbox.read("~/.claude/settings.json")).unwrap();
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap();
        let call = sandbox.call("Write", json!({"file_path": sandbox.path("locked")}));
        run(sandbox.command("sh").args(["-c", line]), call.to_string())
            .ok()
            .says("forbidden-path");

        sandbox.write("src/a.py", "# noqa\n");
        sandbox
            .as_agent("git", &["commit", "-am", "Hide it"])
            .exits(1)
            .says("src/a.py:1");

        sandbox.gate(&["unregister"]).ok();
        sandbox.gate(&["init", "--remove"]).ok();
        assert!(!sandbox.read("~/.claude/settings.json").contains(GATE));
        assert!(!sandbox.path(".git/hooks/pre-commit").exists());
    }
}

//! The two promises: what a release stored still opens, and every field of its JSON outputs is still there.
//!
//! `tests/fixtures/released/<version>/` is a frozen sample of both. A version that has none gets one written.
//! Every test also runs on a sample of this build, so that it is known to pass before it is frozen.

mod frozen;
mod usage;

use std::sync::LazyLock;

use serde_json::{Value, json};

use self::frozen::Frozen;
use crate::sandbox::{GATE, OPUS, Sandbox, run};

/// The commands whose output is nothing but stored data.
const READERS: [&str; 9] = [
    "grants",
    "approve",
    "log",
    "snapshots",
    "diff",
    "rules user",
    "loop log",
    "loop list",
    "tint show",
];

/// A part of the name of one file in each format that gate stores.
const FORMATS: &str = "config.toml grants.json tint/override.json journal.jsonl approvals/ permits/ ledger.json \
    agents/ reported.json notices.json refused-stops.json /turn/ state/gate/config/ <checkpoints>/tree <checkpoints>/log.jsonl \
    calls.json git.json <checkpoints>/blobs/ meter/cursors/ meter/totals/ usage/opencode/ hooks/gate/files.json \
    originals.json receipts.json last-runs.json never-passed.json vouched loop.json notes.json run-spent.json \
    gate/snapshots/ livefeed.json";

static THIS_BUILD: LazyLock<Frozen> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let outputs = usage::use_everything(&sandbox);
    Frozen::of(&sandbox, &outputs)
});

static RELEASED: LazyLock<Vec<Frozen>> = LazyLock::new(Frozen::released);

fn samples() -> impl Iterator<Item = &'static Frozen> {
    RELEASED.iter().chain([&*THIS_BUILD])
}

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
fn this_version_has_a_sample_with_every_format_and_every_json_output() {
    let names = THIS_BUILD.names();
    for format in FORMATS.split_whitespace() {
        let is_stored = names.iter().any(|name| name.contains(format));
        assert!(is_stored, "{format} is not among {names:#?}");
    }
    let sandbox = Sandbox::new();
    let outputs = THIS_BUILD.outputs(&sandbox);
    for line in sandbox.gate(&["--help"]).stdout.lines() {
        let Some(row) = line.strip_prefix("  ") else {
            continue;
        };
        let verb = row.split(' ').next().unwrap();
        if sandbox.gate(&["help", verb]).stdout.contains("--json") {
            let mut verbs = outputs.keys().map(|command| command.split(' ').next());
            assert!(verbs.any(|known| known == Some(verb)), "{verb} --json");
        }
    }
    THIS_BUILD.write_if_missing();
}

#[test]
fn every_json_output_keeps_the_fields_that_a_release_had() {
    let sandbox = Sandbox::new();
    let outputs = THIS_BUILD.outputs(&sandbox);
    for release in RELEASED.iter() {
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
    for release in samples() {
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
fn a_releases_checkpoints_meter_and_grants_still_count() {
    for release in samples() {
        let sandbox = release.thaw();
        let outputs = release.outputs(&sandbox);
        // 0.1.0 had none of these.
        let Some(diff) = outputs.get("diff") else {
            continue;
        };
        let id = diff["calls"][0]["id"].as_str().unwrap();
        sandbox.gate(&["undo", id]).ok();
        assert_eq!(sandbox.read("scratch.txt"), "tidied away\n");

        let shows_cost = |transcript: Value| {
            let input = json!({"session_id": usage::METERED, "transcript_path": transcript});
            run(
                sandbox.command(GATE).args(["status", "--line"]),
                input.to_string(),
            )
            .says("$3.00/$110.00");
        };
        // A tally is named for its prices. At newer ones, gate counts the transcript again.
        let mut tallies = THIS_BUILD.names();
        tallies.retain(|name| name.contains("meter/totals/"));
        if release.names().iter().any(|name| tallies.contains(name)) {
            shows_cost(Value::Null);
        }
        shows_cost(json!(sandbox.path(&usage::transcript())));
        sandbox.bash("sudo true").is_silent();
    }
}

#[test]
fn a_releases_snapshots_leave_gits_refs_and_outlive_its_objects() {
    for release in samples() {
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
    for release in samples() {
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

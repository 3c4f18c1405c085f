//! Checkpoints and snapshots under racing hooks, kills, a full disk and damaged files.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::agent::{script, told_person, write};
use super::{files_below, newest_id, sh, snapshots};
use crate::faults::{BINARY_DAMAGES, at_every_write, at_writes_apart, disk_with_room};
use crate::sandbox::{Sandbox, files_in, merged};

const STORE: &str = "~/.local/state/gate/undo";
const DAMAGE: &str = "rm -r notes; echo damaged > work; echo new > new";

/// A project with no git, and a call that may change anything in it.
fn project() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sh(
        &sandbox,
        "rm -rf .git; mkdir notes; echo plan > notes/plan; echo work > work; ln -s work link",
    );
    let call = sandbox.call("Bash", json!({"command": "make"}));
    (sandbox, call)
}

fn edit_of(sandbox: &Sandbox, file: &str) -> Value {
    let input = json!({"file_path": sandbox.path(file), "content": "new"});
    sandbox.call("Write", input)
}

fn after(call: &Value) -> Value {
    merged(call.clone(), json!({"hook_event_name": "PostToolUse"}))
}

fn stored(sandbox: &Sandbox, name: &str) -> PathBuf {
    let mut files = files_in(&sandbox.path(STORE)).into_iter();
    files.find(|file| file.ends_with(name)).unwrap()
}

fn blobs(sandbox: &Sandbox) -> Vec<PathBuf> {
    files_in(&stored(sandbox, "lock").with_file_name("blobs"))
}

#[test]
fn two_hundred_racing_calls_each_get_their_own_checkpoint() {
    let (sandbox, _) = project();
    let names: Vec<String> = (0..200).map(|number| format!("file{number}")).collect();
    let mut calls = Vec::new();
    for (number, name) in names.iter().enumerate() {
        sandbox.write(name, name);
        if number % 40 == 0 {
            let command = format!("echo new > {name}");
            calls.push(sandbox.call("Bash", json!({"command": command})));
        } else {
            calls.push(edit_of(&sandbox, name));
        }
    }
    let before = files_below(&sandbox.repo);
    assert_eq!(sandbox.race(&calls), 200);
    for name in &names {
        sandbox.write(name, "new");
    }
    let ends: Vec<Value> = calls.iter().map(after).collect();
    sandbox.race(&ends);

    let entries = snapshots(&sandbox);
    assert_eq!(entries.len(), 200);
    for entry in entries {
        let label = entry["label"].as_str().unwrap();
        assert_eq!(entry["files"], json!([label.rsplit(' ').next()]));
    }
    sandbox.gate(&["undo", "--turn"]).ok();
    assert_eq!(files_below(&sandbox.repo), before);
}

#[test]
fn subagents_that_run_the_same_command_do_not_close_each_others_calls() {
    let (sandbox, _) = project();
    let mut calls = Vec::new();
    for number in 0..6 {
        let agent = json!({"agent_id": format!("a{number}"), "agent_type": "general-purpose"});
        let call = merged(sandbox.call("Bash", json!({"command": "make"})), agent);
        sandbox.hook(&call).is_silent();
        calls.push(call);
    }
    for call in &calls[1..] {
        sandbox.hook(&after(call));
    }
    sh(&sandbox, "echo damaged > work");
    sandbox.hook(&after(&calls[0]));
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("work"), "work\n");
}

#[test]
fn too_many_open_calls_are_owned_up_to() {
    let (sandbox, _) = project();
    sandbox.edit("work").is_silent();
    let file = stored(&sandbox, "calls.json");
    let mut state: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    state["calls"] = vec![state["calls"][0].clone(); 256].into();
    fs::write(file, state.to_string()).unwrap();
    assert!(told_person(&sandbox.edit("notes/plan")).contains("more than 256 calls"));
}

#[test]
fn a_disk_that_fills_up_costs_no_call_that_is_open() {
    let (sandbox, _) = project();
    let first = edit_of(&sandbox, "work");
    sandbox.hook(&first).is_silent();
    let size = stored(&sandbox, "calls.json").metadata().unwrap().len();
    let second = edit_of(&sandbox, &format!("{0}/{0}", "n".repeat(200)));
    let answer = sandbox.hook_under(&disk_with_room(size), &second);
    assert!(told_person(&answer).contains("`gate undo` will miss calls"));
    sandbox.write("work", "damaged");
    sandbox.hook(&after(&first));
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("work"), "work\n");
}

#[test]
fn a_changed_file_that_there_was_no_room_for_is_named() {
    for is_edit in [true, false] {
        let (sandbox, mut call) = project();
        if is_edit {
            call = edit_of(&sandbox, "work");
        }
        sandbox.write("work", "x".repeat(100_000));
        sandbox.hook_under(&disk_with_room(50_000), &call);
        sandbox.write("work", "damaged");
        let answer = sandbox.hook(&after(&call));
        assert!(told_person(&answer).contains("1 file (work) that could not be saved"));
        sandbox.gate(&["undo"]).exits(1).says("could not be saved");
    }
}

#[test]
fn after_damage_to_any_file_of_the_store_the_next_call_can_be_undone() {
    let sandbox = super::project();
    script(&sandbox, "echo first > README.md");
    for name in ["tree", "log.jsonl", "calls.json", "git.json"] {
        for damage in BINARY_DAMAGES {
            let file = stored(&sandbox, name);
            fs::write(&file, damage(fs::read(&file).unwrap())).unwrap();
            let before = files_below(&sandbox.repo);
            script(&sandbox, "rm -r docs; echo damaged > README.md");
            sandbox.gate(&["undo"]).ok();
            assert_eq!(files_below(&sandbox.repo), before, "{name}");
        }
    }
}

#[test]
fn damage_while_a_call_runs_is_owned_up_to() {
    for name in ["tree", "calls.json"] {
        let (sandbox, call) = project();
        sandbox.hook(&call).is_silent();
        fs::write(stored(&sandbox, name), "noise").unwrap();
        assert!(told_person(&sandbox.hook(&after(&call))).contains("were damaged"));
    }
}

#[test]
fn a_damaged_snapshot_changes_nothing_and_is_mended_when_it_is_taken_again() {
    let sandbox = super::project();
    sandbox.write("src/a.rs", "mine");
    super::discard(&sandbox, "git reset --hard");
    let id = newest_id(&sandbox);
    for blob in files_in(&sandbox.path(".git/gate/snapshots/blobs")) {
        fs::write(blob, "????").unwrap();
    }
    sandbox.gate(&["restore", &id]).exits(1).says("is damaged");
    assert_eq!(sandbox.git(&["status", "--short"]), "");

    sandbox.write("src/a.rs", "mine");
    super::discard(&sandbox, "git reset --hard");
    sandbox.gate(&["restore", &id]).ok();
    assert_eq!(sandbox.read("src/a.rs"), "mine");
}

#[test]
fn a_damaged_copy_is_never_restored_and_is_mended_when_it_is_saved_again() {
    let small = ("work\n".to_owned(), &BINARY_DAMAGES[..]);
    let large = ("large\n".repeat(180_000), &BINARY_DAMAGES[2..3]);
    for (content, damages) in [small, large] {
        for damage in damages {
            let (sandbox, _) = project();
            sandbox.write("work", &content);
            write(&sandbox, "work", "second\n");
            for blob in blobs(&sandbox) {
                fs::write(&blob, damage(fs::read(&blob).unwrap())).unwrap();
            }
            sandbox.gate(&["undo"]).exits(1).says("is damaged");
            assert_eq!(sandbox.read("work"), "second\n");

            sandbox.write("work", &content);
            write(&sandbox, "work", "third\n");
            sandbox.gate(&["undo"]).ok();
            assert!(sandbox.read("work") == content);
        }
    }
}

#[test]
fn copies_that_a_power_cut_lost_are_saved_again_after_the_next_pruning() {
    let (sandbox, call) = project();
    // Files that have only just changed are read again in any case.
    std::thread::sleep(std::time::Duration::from_millis(30));
    sandbox.hook(&call);
    for blob in blobs(&sandbox) {
        fs::write(blob, "").unwrap();
    }
    let leftover = stored(&sandbox, "lock").with_file_name(".tmpAbCdEf");
    fs::write(&leftover, "half a tree").unwrap();
    sandbox.hook(&after(&call));
    assert!(!leftover.exists());
    script(&sandbox, "rm work");
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("work"), "work\n");
}

#[test]
fn a_newer_gates_store_is_left_alone_and_does_not_stop_the_pruning_of_others() {
    for name in ["calls.json", "log.jsonl"] {
        let (mut sandbox, call) = project();
        script(&sandbox, "rm work");
        let file = stored(&sandbox, name);
        let text = fs::read_to_string(&file).unwrap();
        let newer = text.replace("\"version\":1", "\"version\":9");
        fs::write(&file, &newer).unwrap();
        let saved = files_below(&file.with_file_name("blobs"));
        sandbox.gate(&["undo"]).exits(1).says("a newer gate");
        if name == "calls.json" {
            assert!(told_person(&sandbox.hook(&call)).contains("a newer gate"));
        }

        let abandoned = sandbox.write(&format!("{STORE}/abandoned/calls.json"), "");
        let opened = fs::File::options().write(true).open(&abandoned).unwrap();
        opened.set_modified(std::time::UNIX_EPOCH).unwrap();
        sandbox.write("~/other/file", "other");
        sandbox.repo = sandbox.path("~/other");
        script(&sandbox, "rm file");
        assert!(!abandoned.exists());
        assert_eq!(fs::read_to_string(&file).unwrap(), newer);
        assert_eq!(files_below(&file.with_file_name("blobs")), saved);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_fault_before_a_call_leaves_the_next_checkpoint_whole() {
    at_every_write(|fault| {
        let (sandbox, call) = project();
        let before = files_below(&sandbox.repo);
        fault.hook(&sandbox, &call);
        sandbox.hook(&call).is_silent();
        sh(&sandbox, DAMAGE);
        sandbox.hook(&after(&call));
        sandbox.gate(&["undo"]).ok();
        assert_eq!(files_below(&sandbox.repo), before);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_after_a_call_loses_nothing() {
    at_every_write(|fault| {
        let (sandbox, call) = project();
        sandbox.hook(&call);
        sh(&sandbox, DAMAGE);
        fault.hook(&sandbox, &after(&call));
        sandbox.gate(&["undo", &newest_id(&sandbox)]);
        assert_eq!(
            sandbox.read("work") + &sandbox.read("notes/plan"),
            "work\nplan\n"
        );
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_round_one_edit_costs_neither_it_nor_another_that_is_open() {
    at_every_write(|fault| {
        let (sandbox, _) = project();
        let other = edit_of(&sandbox, "notes/plan");
        let edit = edit_of(&sandbox, "work");
        sandbox.hook(&other);
        fault.hook(&sandbox, &edit);
        sandbox.hook(&edit);
        sh(&sandbox, "echo damaged | tee work > notes/plan");
        fault.hook(&sandbox, &after(&edit));
        sandbox.hook(&after(&other));
        for entry in snapshots(&sandbox) {
            sandbox.gate(&["undo", entry["id"].as_str().unwrap()]).ok();
        }
        assert_eq!(
            sandbox.read("work") + &sandbox.read("notes/plan"),
            "work\nplan\n"
        );
    });
}

#[test]
#[ignore = "needs strace"]
fn a_large_file_that_shrinks_after_a_fault_comes_back_at_its_new_length() {
    at_writes_apart(4, |fault| {
        let (sandbox, _) = project();
        let edit = edit_of(&sandbox, "work");
        sandbox.write("work", "a".repeat(1_200_000));
        fault.hook(&sandbox, &edit);
        let shorter = "b".repeat(1_100_000);
        sandbox.write("work", &shorter);
        write(&sandbox, "work", "damaged");
        sandbox.gate(&["undo"]).ok();
        assert!(sandbox.read("work") == shorter);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_while_one_entry_is_deleted_costs_no_other() {
    at_every_write(|fault| {
        let (sandbox, _) = project();
        script(&sandbox, "rm -r notes");
        let id = newest_id(&sandbox);
        write(&sandbox, "work", "damaged");
        fault.gate(&sandbox, &["snapshots", "--delete", &id], &Value::Null);
        script(&sandbox, "rm work");
        sandbox.gate(&["undo"]).ok();
        sandbox.gate(&["undo"]).ok();
        assert_eq!(sandbox.read("work"), "work\n");
    });
}

#[test]
#[ignore = "needs strace"]
fn an_undo_that_was_cut_short_is_finished_by_the_same_command() {
    at_every_write(|fault| {
        let (sandbox, call) = project();
        let before = files_below(&sandbox.repo);
        sandbox.hook(&call);
        sh(&sandbox, DAMAGE);
        sandbox.hook(&after(&call));
        fault.gate(&sandbox, &["undo"], &Value::Null);
        assert!(["work\n", "damaged\n"].contains(&sandbox.read("work").as_str()));
        sandbox.gate(&["undo"]);
        assert_eq!(files_below(&sandbox.repo), before);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_restore_that_was_cut_short_is_finished_by_the_same_command() {
    let sandbox = super::project();
    sh(&sandbox, "echo a > src/a.rs; git add .; echo b > src/b.rs");
    let before = super::picture(&sandbox);
    super::admit(&sandbox, "git reset --hard");
    let id = newest_id(&sandbox);
    at_every_write(|fault| {
        sandbox.git(&["reset", "--hard"]);
        fault.gate(&sandbox, &["restore", &id], &Value::Null);
        sandbox.gate(&["restore", &id]).ok();
        assert_eq!(super::picture(&sandbox), before);
    });
}

#[test]
#[ignore = "needs unshare and mount"]
fn on_a_really_full_disk_the_person_hears_that_a_call_is_not_covered() {
    let (sandbox, call) = project();
    let full = "mkdir -p ~/.local && mount -t tmpfs -o size=4k none ~/.local \
                && ! cat /dev/zero 2>/dev/null > ~/.local/filler";
    let launcher = format!(r#"exec unshare -rm sh -c '{full} && exec "$@"' sh "$@""#);
    for call in [edit_of(&sandbox, "work"), call] {
        let answer = sandbox.hook_under(&launcher, &call);
        assert!(told_person(answer.is("allow", "")).contains("No space left"));
    }
}

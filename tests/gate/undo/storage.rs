//! The private store: what goes in, who can read it, and how large it grows.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::agent::{Started, prompt, script, shell, told_person};
use super::{newest_id, project, sh, snapshots};
use crate::sandbox::{SESSION, Sandbox, files_in};

const STORE: &str = "~/.local/state/gate/undo";

fn stored(sandbox: &Sandbox, text: &str) -> Option<PathBuf> {
    let holds_text =
        |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text);
    files_in(&sandbox.path(STORE)).into_iter().find(holds_text)
}

#[test]
fn only_the_owner_reads_the_store_and_an_agent_may_not() {
    let sandbox = project();
    sandbox.write(".env", "TOKEN=hunter2\n");
    sandbox.write("draft", "draft\n");
    sandbox.bash("git clean -f").is("ask", "draft");
    script(&sandbox, "rm .env");
    sh(
        &sandbox,
        "test -z \"$(find ~/.local/state/gate/undo .git/gate -perm /077)\"",
    );
    sh(
        &sandbox,
        "! git cat-file --batch-all-objects --batch | grep -aq hunter2",
    );
    let blob = stored(&sandbox, "hunter2").unwrap();
    let read = sandbox.hook(&sandbox.call("Read", json!({"file_path": blob})));
    assert_ne!(read.decision(), "allow");
    for command in [
        &format!("cat {}", blob.display()),
        "grep -r TOKEN ~/.local/state/gate/undo",
        "grep -r TOKEN ~/.local/state/gate",
        "cat .git/gate/snapshots/blobs/*",
    ] {
        assert_ne!(sandbox.bash(command).decision(), "allow", "{command}");
    }
    sandbox
        .bash("grep -r TOKEN src; cat ~/.local/state/gate/journal.jsonl")
        .is_silent();
}

#[test]
fn a_checkpoint_runs_nothing_of_the_repositorys_and_leaves_the_index_alone() {
    let sandbox = project();
    sh(
        &sandbox,
        "echo staged > new; touch empty; git add -A; echo x >> README.md; git stash -q; git stash apply -q --index",
    );
    let spy = sandbox.script("~/spy", "echo \"$0\" >> ~/ran; cat");
    sandbox.script(".git/hooks/post-index-change", "echo \"$0\" >> ~/ran");
    sandbox.write(".gitattributes", "* filter=spy\n");
    for key in ["filter.spy.clean", "core.fsmonitor"] {
        sandbox.git(&["config", key, spy.to_str().unwrap()]);
    }
    let index = fs::read(sandbox.path(".git/index")).unwrap();
    script(&sandbox, "echo SRC/A.RS > src/a.rs; echo x > run.log");
    assert_eq!(snapshots(&sandbox)[0]["files"], json!(["src/a.rs"]));
    assert!(!sandbox.path("~/ran").exists());
    assert_eq!(fs::read(sandbox.path(".git/index")).unwrap(), index);
}

#[test]
fn dependencies_and_build_output_are_left_out() {
    let sandbox = project();
    for file in [
        "node_modules/a/i.js",
        "target/app",
        "env/pyvenv.cfg",
        "env/lib.py",
        "c/CACHEDIR.TAG",
    ] {
        sandbox.write(file, "generated");
    }
    script(
        &sandbox,
        "mkdir dist; echo generated > dist/a.js; echo generated >> env/lib.py",
    );
    assert_eq!(stored(&sandbox, "generated"), None);
    assert!(snapshots(&sandbox).is_empty());
}

#[test]
fn a_person_deletes_one_entry_or_everything() {
    let sandbox = project();
    sandbox.write(".env", "TOKEN=hunter2\n");
    script(&sandbox, "rm .env");
    let id = newest_id(&sandbox);
    script(&sandbox, "rm README.md");
    sandbox.gate(&["snapshots", "--delete", &id]).ok();
    assert_eq!(stored(&sandbox, "hunter2"), None);
    sandbox.gate(&["undo"]).ok().says("README.md");

    sandbox.write("draft", "draft\n");
    sandbox.bash("git clean -f").is("ask", "draft");
    sandbox.gate(&["snapshots", "--delete", "all"]).ok();
    assert!(snapshots(&sandbox).is_empty());
    assert_eq!(stored(&sandbox, "README"), None);
    assert!(files_in(&sandbox.path(".git/gate/snapshots/blobs")).is_empty());
}

#[test]
fn keep_bounds_the_store_and_the_newest_calls_stay() {
    let sandbox = project();
    sandbox.user_config("[undo]\nkeep = \"1MB\"\n");
    for number in 0..15 {
        script(&sandbox, &format!("yes {number} | head -c 150000 > big"));
    }
    let sizes = files_in(&sandbox.path(STORE)).into_iter();
    let size: u64 = sizes.map(|file| file.metadata().unwrap().len()).sum();
    assert!(size <= 1_000_000, "{size}");
    sandbox.gate(&["undo"]).ok();
    sandbox.gate(&["undo"]).ok();
    assert!(sandbox.read("big").starts_with("12\n"));
}

#[test]
fn only_the_users_file_turns_checkpoints_off() {
    let sandbox = project();
    let off = "[undo]\ncheckpoints = false\n";
    sandbox.project_config(off);
    script(&sandbox, "rm README.md");
    sandbox.user_config(off);
    script(&sandbox, "rm src/a.rs");
    assert_eq!(snapshots(&sandbox).len(), 1);
}

#[test]
fn a_file_too_large_to_save_is_asked_about_named_and_never_removed() {
    let sandbox = project();
    sandbox.write("data/small", "small");
    let huge = fs::File::create(sandbox.path("data/huge")).unwrap();
    huge.set_len(65 << 20).unwrap();
    for command in [
        "rm data/huge",
        "echo > data/huge",
        "rm -r data",
        "git clean -fdx",
    ] {
        sandbox.bash(command).is("ask", "data/huge");
    }
    for command in [
        "mv data/huge data/other",
        "chmod +x data/huge",
        "rm data/small",
    ] {
        sandbox.bash(command).is_silent();
    }
    prompt(&sandbox, "None of those");
    let answer = script(&sandbox, "mv data/huge data/moved");
    assert_eq!(snapshots(&sandbox)[0]["unsaved"][0]["path"], "data/huge");
    assert_eq!(told_person(&answer), "");
    sandbox
        .gate(&["undo"])
        .exits(1)
        .says("data/huge, data/moved");
    assert!(sandbox.path("data/moved").exists());
    assert!(told_person(&script(&sandbox, "rm data/moved")).contains("data/moved"));
}

#[test]
fn in_the_home_only_the_files_that_a_call_names_are_saved() {
    let mut sandbox = project();
    sandbox.write("~/Photos/one", "a photo");
    sandbox.write("~/todo.txt", "milk\n");
    sandbox.repo = sandbox.home.clone();
    let first = Started::shell(&sandbox, SESSION, "rm todo.txt");
    assert!(
        told_person(&first.answer).contains("too large"),
        "{:?}",
        first.answer
    );
    first.run();
    sandbox.bash("make").is_silent();
    assert_eq!(stored(&sandbox, "a photo"), None);
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("todo.txt"), "milk\n");
}

#[test]
fn a_folder_that_is_no_longer_ignored_is_saved_from_then_on() {
    for ignore_file in [".gitignore", "notes/.gitignore", ".git/info/exclude"] {
        let sandbox = project();
        sandbox.write(ignore_file, "tmp\n");
        sandbox.write("notes/tmp/plan.md", "plan");
        script(&sandbox, "true");
        assert_eq!(stored(&sandbox, "plan"), None, "{ignore_file}");

        sandbox.write(ignore_file, "");
        script(&sandbox, "rm -r notes/tmp");
        sandbox.gate(&["undo"]).ok();
        assert_eq!(sandbox.read("notes/tmp/plan.md"), "plan", "{ignore_file}");
    }
}

fn with_old_unsaved_notes() -> Sandbox {
    let sandbox = project();
    sandbox.write(".git/info/exclude", "tmp\n");
    sandbox.write("tmp/plan.md", "plan");
    sandbox.write("~/Downloads/plan.md", "plan");
    std::thread::sleep(std::time::Duration::from_millis(100));
    sandbox
}

#[test]
fn a_file_that_was_moved_in_from_an_unsaved_place_is_kept() {
    for (bodies, file) in [
        (&["mv tmp keep"][..], "keep/plan.md"),
        (&["mv ~/Downloads/plan.md ."], "plan.md"),
        (&["mv tmp/plan.md a.md", "mv a.md b.md"], "b.md"),
    ] {
        let sandbox = with_old_unsaved_notes();
        for body in bodies {
            script(&sandbox, body);
        }
        let undone = sandbox.gate(&["undo", "--turn"]);
        undone.exits(1).says(file).says("came by a move");
        assert_eq!(sandbox.read(file), "plan");
    }
}

#[test]
fn a_copy_a_link_and_a_saved_move_of_an_old_file_are_undone() {
    for body in [
        "cp -p tmp/plan.md new.md",
        "ln tmp/plan.md new.md",
        "mv README.md new.md",
    ] {
        let sandbox = with_old_unsaved_notes();
        script(&sandbox, body);
        sandbox.gate(&["undo"]).ok();
        assert!(!sandbox.path("new.md").exists(), "{body}");
    }
    let sandbox = with_old_unsaved_notes();
    shell(&sandbox, "mv tmp/plan.md new.md");
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("tmp/plan.md"), "plan");
    assert!(!sandbox.path("new.md").exists());
}

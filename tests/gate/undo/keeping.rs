use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use super::{admit, discard, newest_id, project, round_trip, sh, snapshots};
use crate::sandbox::{Answer, GATE, Sandbox, finish, start};

fn manifest(id: &str) -> String {
    format!(".git/gate/snapshots/{id}/manifest.json")
}

fn rewrite(sandbox: &Sandbox, id: &str, change: impl FnOnce(&mut Value)) {
    let mut content: Value = serde_json::from_str(&sandbox.read(&manifest(id))).unwrap();
    change(&mut content);
    sandbox.write(&manifest(id), content.to_string());
}

#[test]
fn saving_runs_nothing_that_the_repository_configures_and_leaves_the_index_file_alone() {
    let sandbox = project();
    let spy = sandbox.script("~/spy", "echo \"$0\" >> ~/ran; cat");
    for hook in ["reference-transaction", "post-index-change", "pre-auto-gc"] {
        sandbox.script(&format!(".git/hooks/{hook}"), "echo \"$0\" >> ~/ran");
    }
    sandbox.write(
        ".gitattributes",
        "* filter=a=b diff=spy\nREADME.md filter=long\n",
    );
    for key in [
        "filter.a=b.clean",
        "filter.long.process",
        "diff.spy.textconv",
        "core.fsmonitor",
        "gpg.program",
    ] {
        sandbox.git(&["config", key, spy.to_str().unwrap()]);
    }
    sh(
        &sandbox,
        "git config filter.a=b.required true; git config commit.gpgSign true",
    );
    // The same size, so that git has to read them to know.
    sh(
        &sandbox,
        "echo SRC/A.RS > src/a.rs; echo readme.MD > README.md",
    );
    let index = fs::read(sandbox.path(".git/index")).unwrap();
    assert!(admit(&sandbox, "git reset --hard && git clean -fd").contains("src/a.rs"));
    assert_eq!(
        snapshots(&sandbox)[0]["files"],
        json!([".gitattributes", "README.md", "src/a.rs"])
    );
    assert!(!sandbox.path("~/ran").exists(), "{}", sandbox.read("~/ran"));
    assert_eq!(fs::read(sandbox.path(".git/index")).unwrap(), index);
}

#[test]
fn files_are_saved_where_no_push_can_reach() {
    let sandbox = project();
    sh(
        &sandbox,
        "echo TOKEN=hunter2 > .env; chmod 600 .env; echo work > new",
    );
    round_trip(&sandbox, "git clean -fdx");
    let everything = sandbox.git(&["cat-file", "--batch-all-objects", "--batch"]);
    assert!(!everything.contains("work") && !everything.contains("hunter2"));
    assert_eq!(snapshots(&sandbox)[0]["ref"], Value::Null);
    assert_eq!(sandbox.git(&["for-each-ref", "refs/gate"]), "");
}

#[test]
fn what_is_too_large_is_named_and_the_rest_is_saved() {
    let sandbox = project();
    sandbox.write("small", "work");
    fs::File::create(sandbox.path("huge"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    assert!(discard(&sandbox, "git clean -f").contains("huge (too large to save)"));
    sandbox
        .gate(&["restore"])
        .ok()
        .says("1 file (small)")
        .says("huge (too large to save)");
}

#[test]
fn hooks_that_save_the_same_work_at_once_make_one_snapshot() {
    let sandbox = project();
    sandbox.write("src/a.rs", "edit");
    let call = || {
        sandbox
            .call("Bash", json!({"command": "git reset --hard"}))
            .to_string()
    };
    let mut hooks: Vec<_> = (0..4)
        .map(|_| start(sandbox.command(GATE).arg("hook")))
        .collect();
    hooks.iter_mut().for_each(|hook| {
        hook.stdin
            .take()
            .unwrap()
            .write_all(call().as_bytes())
            .unwrap()
    });
    let answers: Vec<Answer> = hooks
        .into_iter()
        .map(|hook| Answer::of(finish(hook)))
        .collect();
    let undo = format!("gate restore {}", newest_id(&sandbox));
    assert!(
        answers.iter().all(|answer| answer.reason().contains(&undo)),
        "{answers:#?}"
    );
    assert_eq!(snapshots(&sandbox).len(), 1);
    sandbox
        .gate(&["snapshots"])
        .ok()
        .says("git reset --hard")
        .says("src/a.rs");
}

#[test]
fn old_snapshots_and_those_past_fifty_are_pruned() {
    let sandbox = project();
    let save = |content: &str| {
        sandbox.write("src/a.rs", content);
        admit(&sandbox, "git reset --hard");
        newest_id(&sandbox)
    };
    let old = save("old");
    rewrite(&sandbox, &old, |manifest| {
        manifest["time"] = json!("2020-01-01T00:00:00Z")
    });
    let recent = save("recent");
    assert_eq!(snapshots(&sandbox).len(), 1);
    assert!(!sandbox.path(&manifest(&old)).exists());

    for id in (0..60).map(|number| format!("{number:08}")) {
        sandbox.write(
            &manifest(&id),
            sandbox.read(&manifest(&recent)).replace(&recent, &id),
        );
    }
    save("newest");
    assert_eq!(snapshots(&sandbox).len(), 50);
}

#[test]
fn a_manifest_that_cannot_be_trusted_is_named_and_left_alone() {
    let sandbox = project();
    sandbox.write("src/a.rs", "edit");
    discard(&sandbox, "git reset --hard");
    let id = newest_id(&sandbox);
    let sound = sandbox.read(&manifest(&id));
    for (content, cause) in [
        (String::new(), "damaged"),
        (sound[..sound.len() / 2].to_owned(), "damaged"),
        (
            sound.replace("src/a.rs", "../escaped"),
            "not in the worktree",
        ),
        (
            sound.replace("src/a.rs", ".git/config"),
            "not in the worktree",
        ),
        (
            sound.replace("\"version\":2", "\"version\":3"),
            "newer gate",
        ),
    ] {
        sandbox.write(&manifest(&id), &content);
        sandbox.gate(&["snapshots"]).ok().says(cause);
        sandbox.gate(&["restore"]).exits(1).says(cause);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
        assert_eq!(sandbox.read(&manifest(&id)), content);
    }
}

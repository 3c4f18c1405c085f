//! `gate undo` and `gate diff`.

use std::fs;

use serde_json::json;

use super::agent::{self, Started, prompt, script, shell, told_agent};
use super::{newest_id, picture, project, sh, snapshots};
use crate::sandbox::{GATE, SESSION, run};

#[test]
fn undo_goes_back_call_by_call_and_can_itself_be_undone() {
    let sandbox = project();
    let start = picture(&sandbox);
    agent::write(&sandbox, "new/deep/file.txt", "one\n");
    let written = picture(&sandbox);
    shell(&sandbox, "rm README.md; echo two >> new/deep/file.txt");
    let end = picture(&sandbox);

    let undone = sandbox.gate(&["undo"]).ok();
    undone.says("`rm README.md; echo two").says(SESSION);
    assert_eq!(picture(&sandbox), written);
    sandbox.gate(&["undo", &newest_id(&sandbox)]).ok();
    assert_eq!(picture(&sandbox), end);
    sandbox.gate(&["undo"]).ok();
    sandbox.gate(&["undo"]).ok().says("Removed 1 file");
    assert_eq!(picture(&sandbox), start);
    assert!(!sandbox.path("new").exists());
    sandbox.gate(&["undo"]).exits(1).says("no call");
}

#[test]
fn a_call_that_is_denied_or_changes_nothing_leaves_no_entry() {
    let sandbox = project();
    sandbox.bash("rm -rf ~").is("deny", "");
    shell(&sandbox, "cat README.md").is_silent();
    assert!(!sandbox.path("~/.local/state/gate/undo").exists());
    script(&sandbox, "touch README.md; git status").is_silent();
    sandbox.write("README.md", "the person's\n");
    script(&sandbox, "mkdir -p node_modules; true").is_silent();
    agent::write(&sandbox, "src/a.rs", "src/a.rs\n");
    assert_eq!(snapshots(&sandbox), [] as [serde_json::Value; 0]);
}

#[test]
fn a_turn_is_everything_since_the_last_prompt() {
    let sandbox = project();
    prompt(&sandbox, "Begin").is_silent();
    agent::write(&sandbox, "src/a.rs", "first turn\n");
    let first = picture(&sandbox);
    prompt(&sandbox, "Go on").is_silent();
    agent::write(&sandbox, "src/a.rs", "second turn\n");
    prompt(
        &sandbox,
        "<task-notification>\n<task-id>a</task-id>\n</task-notification>",
    );
    script(
        &sandbox,
        "echo more >> src/a.rs; rm -r docs; git commit -qam work",
    );
    let diff = sandbox.gate(&["diff", "--turn"]).ok();
    diff.says("-first turn\n+second turn\n+more")
        .says("--- a/docs/guide.md");
    sandbox.gate(&["undo", "--turn"]).ok();
    assert_eq!(picture(&sandbox), first);
    sandbox
        .gate(&["undo", "--turn"])
        .exits(1)
        .says("since the last prompt");
}

#[test]
fn what_a_person_changed_afterwards_is_kept_and_the_rest_is_done() {
    let sandbox = project();
    script(
        &sandbox,
        "echo agent | tee src/a.rs src/b.rs > new.txt; rm README.md",
    );
    let id = newest_id(&sandbox);
    for file in ["src/a.rs", "new.txt"] {
        sandbox.write(file, "person\n");
    }
    let undone = sandbox.gate(&["undo"]).exits(1);
    undone.says("Kept 2 files (new.txt, src/a.rs)");
    let contents = || ["src/a.rs", "src/b.rs", "README.md"].map(|file| sandbox.read(file));
    assert_eq!(contents(), ["person\n", "src/b.rs\n", "README.md\n"]);

    sandbox.gate(&["restore", "--force", &id, "src/a.rs"]).ok();
    assert_eq!(sandbox.read("src/a.rs"), "src/a.rs\n");
    sandbox.gate(&["undo", &newest_id(&sandbox)]).ok();
    assert_eq!(sandbox.read("src/a.rs"), "person\n");
}

#[test]
fn undoing_a_turn_stops_at_a_persons_edit_between_two_calls() {
    let sandbox = project();
    agent::write(&sandbox, "src/a.rs", "agent\n");
    sandbox.write("src/a.rs", "person\n");
    agent::write(&sandbox, "src/a.rs", "agent again\n");
    sandbox
        .gate(&["undo", "--turn"])
        .exits(1)
        .says("Kept 1 file (src/a.rs)");
    assert_eq!(sandbox.read("src/a.rs"), "person\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_database_goes_back_whole_and_never_while_it_is_open() {
    let sandbox = project();
    sh(
        &sandbox,
        "mkdir data; echo old > data/shop.db; echo old > data/shop.db-wal",
    );
    script(
        &sandbox,
        "echo new > data/shop.db; rm data/shop.db-wal README.md",
    );
    let open = fs::File::open(sandbox.path("data/shop.db")).unwrap();
    sandbox
        .gate(&["undo"])
        .exits(1)
        .says("a process has open")
        .says("README.md");
    assert!(!sandbox.path("data/shop.db-wal").exists());
    drop(open);
    sandbox.gate(&["undo"]).ok();
    assert_eq!(
        sandbox.read("data/shop.db") + &sandbox.read("data/shop.db-wal"),
        "old\nold\n"
    );

    script(&sandbox, "echo new | tee data/shop.db > data/shop.db-wal");
    sandbox.write("data/shop.db-wal", "the person's rows");
    sandbox.gate(&["undo"]).exits(1).says("Kept 2 files");
    assert_eq!(sandbox.read("data/shop.db"), "new\n");
}

#[test]
fn head_moves_back_only_while_it_is_still_there_and_unpushed() {
    let sandbox = project();
    sh(
        &sandbox,
        "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main",
    );
    sandbox.write("src/a.rs", "edit\n");
    let before = picture(&sandbox);
    for command in [
        "git commit -qam work",
        "git switch -qc side && git commit -qam work",
    ] {
        shell(&sandbox, command);
        sandbox.gate(&["undo"]).ok();
        assert_eq!(picture(&sandbox), before, "{command}");
    }

    shell(&sandbox, "echo new > new.txt; git commit -qam work");
    sh(&sandbox, "git commit -q --allow-empty -m mine");
    let moved = picture(&sandbox);
    sandbox
        .gate(&["undo"])
        .exits(1)
        .says("HEAD has moved since");
    assert_eq!(picture(&sandbox), moved);
    sh(&sandbox, "git reset -q HEAD~1; git push -q origin main");
    let pushed = picture(&sandbox);
    sandbox.gate(&["undo"]).exits(1).says("on a remote already");
    assert_eq!(picture(&sandbox), pushed);
}

#[test]
fn stashes_branches_and_staged_files_outlive_a_script_that_collects_garbage() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc spike; echo spike > src/a.rs; git commit -qam spike; git switch -q main
         echo stashed > src/b.rs; git stash -q; echo staged > README.md; git add -A; echo later > README.md",
    );
    let before = picture(&sandbox);
    script(
        &sandbox,
        "git branch -D spike; git stash clear; git reset --hard
         git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    sandbox.gate(&["undo"]).ok();
    assert_eq!(picture(&sandbox), before);
    sandbox.git(&["fsck", "--strict"]);
    assert_eq!(sandbox.git(&["show", ":README.md"]), "staged");
}

#[test]
fn a_project_whose_folder_was_deleted_comes_back() {
    let sandbox = project();
    let call = Started::shell(&sandbox, SESSION, "sh wipe.sh");
    sh(&sandbox, "cd ..; rm -rf app; mkdir app");
    call.end(json!({"cwd": sandbox.home}));
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("docs/guide.md"), "docs/guide.md\n");
}

#[test]
fn an_mcp_tool_and_a_subagent_are_covered() {
    let sandbox = project();
    let mut payload = sandbox.call("mcp__files__delete", json!({"what": "all"}));
    payload["agent_id"] = json!("a1");
    let call = Started::new(&sandbox, payload);
    sh(&sandbox, "rm README.md");
    call.end(json!({}));
    sandbox.gate(&["undo"]).ok().says("mcp__files__delete");
    assert_eq!(sandbox.read("README.md"), "README.md\n");
}

#[test]
fn an_agent_undoes_only_its_own_calls_and_what_it_could_edit() {
    let sandbox = project();
    sandbox.project_config("[files]\nforbidden = [\"README.md\"]\n");
    script(&sandbox, "echo mine | tee src/a.rs > README.md");
    Started::shell(&sandbox, "other", "echo theirs > src/b.rs").run();
    let theirs = newest_id(&sandbox);
    for verb in ["undo", "restore"] {
        let refused = sandbox.as_agent(GATE, &[verb, &theirs]).exits(2);
        refused.says("not a call of this session");
    }
    sandbox
        .as_agent(GATE, &["undo"])
        .exits(2)
        .says("README.md is forbidden");
    let contents = ["src/a.rs", "src/b.rs", "README.md"].map(|file| sandbox.read(file));
    assert_eq!(contents, ["src/a.rs\n", "theirs\n", "mine\n"]);
    sandbox
        .as_agent(GATE, &["snapshots", "--delete", "all"])
        .exits(2);
}

#[test]
fn an_agents_undo_is_not_recorded_again_by_the_call_that_ran_it() {
    let sandbox = project();
    agent::write(&sandbox, "src/a.rs", "one\n");
    agent::write(&sandbox, "src/a.rs", "two\n");
    for expected in ["one\n", "src/a.rs\n"] {
        let call = Started::shell(&sandbox, SESSION, "gate undo");
        sandbox.as_agent(GATE, &["undo"]).ok();
        call.end(json!({}));
        assert_eq!(sandbox.read("src/a.rs"), expected);
    }
}

#[test]
fn a_diff_names_a_secret_to_an_agent_and_never_shows_it() {
    let sandbox = project();
    sandbox.write(".env", "TOKEN=hunter2\n");
    script(
        &sandbox,
        "mv .env plain.txt; printf 'b\\033[2J\\n' > src/b.rs; printf '\\0' > bin",
    );
    sandbox
        .gate(&["diff"])
        .ok()
        .says("-TOKEN=hunter2")
        .says(r"+b\u{1b}[2J");
    for args in [&["diff"][..], &["diff", "--json"], &["diff", "--stat"]] {
        let shown = sandbox.as_agent(GATE, args).ok().says(".env");
        assert!(!shown.stdout.contains("hunter2"), "{shown:?}");
    }
    let diff = sandbox
        .gate(&["diff", &newest_id(&sandbox), "--json"])
        .ok()
        .json();
    assert_eq!(diff["files"][1]["hidden"], "binary");
    let changed = &diff["files"][3];
    assert_eq!(
        json!([
            changed["path"],
            changed["status"],
            changed["added"],
            changed["removed"]
        ]),
        json!(["src/b.rs", "modified", 1, 1])
    );
}

#[test]
fn the_chat_command_undoes_and_tells_the_agent() {
    let sandbox = project();
    prompt(&sandbox, "Tidy up");
    shell(&sandbox, "rm README.md");
    prompt(&sandbox, "/gate:undo --turn");
    let fields = json!({"command_name": "gate:undo", "command_args": "--turn", "prompt_id": "p"});
    let answer = sandbox.hook(&sandbox.event("UserPromptExpansion", fields));
    answer.is("block", "Restored 1 file (README.md)");
    assert_eq!(sandbox.read("README.md"), "README.md\n");
    assert!(told_agent(&prompt(&sandbox, "Try again")).contains("README.md"));
    prompt(&sandbox, "And again").is_silent();
}

#[test]
fn random_operations_are_undone_to_the_exact_tree() {
    const PATHS: [&str; 8] = [
        "a",
        "a/b",
        "a/b/c",
        "src",
        "src/a.rs",
        ".env",
        "data/x.csv",
        "README.md",
    ];
    for seed in 0..5 {
        let sandbox = project();
        let mut random = fastrand::Rng::with_seed(seed);
        let state = || {
            let folders = "find . -name .git -prune -o -type d -print | sort | xargs ls -ld | awk '{print $1, $NF}'";
            let folders = run(sandbox.command("sh").args(["-c", folders]), "").stdout;
            (picture(&sandbox), folders)
        };
        let mut states = vec![state()];
        for call in 0..6 {
            let mut body = String::new();
            for step in 0..random.usize(1..5) {
                let path = random.choice(PATHS).unwrap();
                let other = random.choice(PATHS).unwrap();
                body += &match random.u8(..10) {
                    0 => format!("rm -rf {path}\n"),
                    1 => format!("mv {path} {other}\n"),
                    2 => format!("rm -rf {path}; ln -s nowhere/{step} {path}\n"),
                    3 => format!("rm -rf {path}; mkdir -p {path}\n"),
                    4 => format!("chmod 7{}0 {path}\n", random.u8(..8)),
                    5 => "git add -A\n".to_owned(),
                    6 => "git commit -qam work\n".to_owned(),
                    _ => format!("mkdir -p $(dirname {path}); echo {call} {step} >> {path}\n"),
                };
            }
            script(&sandbox, &format!("{body}echo {call} > count"));
            states.push(state());
        }
        states.pop();
        while let Some(expected) = states.pop() {
            sandbox.gate(&["undo"]).ok();
            assert_eq!(state(), expected, "seed {seed}, call {}", states.len());
        }
    }
}

#[test]
fn a_diff_hides_a_secret_that_an_earlier_call_renamed() {
    let sandbox = project();
    sandbox.write(".env", "TOKEN=hunter2\n");
    script(&sandbox, "mv .env plain.txt");
    script(&sandbox, "rm plain.txt");
    let shown = sandbox.as_agent(GATE, &["diff"]).ok().says("plain.txt");
    assert!(!shown.stdout.contains("hunter2"), "{shown:?}");
}

#[test]
fn an_agent_that_cannot_write_the_store_sees_the_diff_and_is_sent_to_the_person() {
    let sandbox = project();
    script(&sandbox, "rm README.md");
    sh(
        &sandbox,
        "lock=$(find ~ -path '*/gate/undo/*/lock'); rm \"$lock\"; mkdir \"$lock\"",
    );
    sandbox.as_agent(GATE, &["diff"]).ok().says("README.md");
    sandbox
        .as_agent(GATE, &["undo"])
        .exits(1)
        .says("ask the user");
}

//! A goal is reached only if it holds for the committed tree.

use super::{Chat, TEST, project};

const NOT_COMMITTED: &str = "it passes here, but not on what is committed";

#[test]
fn a_fix_that_is_in_no_commit_does_not_finish() {
    for options in [&[][..], &["--no-commit"]] {
        for hiding_place in ["local/fix", "left-out", "assumed"] {
            let sandbox = project("180");
            sandbox.write("assumed", "broken");
            sandbox.commit_all("Add a file");
            let until = format!("grep -q fixed {hiding_place}");
            let chat = Chat::start(
                &sandbox,
                "Fix it",
                &[&["--until", &until], options].concat(),
            );
            chat.change(&[("notes", "done")]).ok();
            if hiding_place == "assumed" {
                sandbox.git(&["update-index", "--assume-unchanged", "assumed"]);
            }
            sandbox.write(hiding_place, "fixed");
            chat.run(&["finish"]).exits(1).says(NOT_COMMITTED);
            assert_eq!(chat.status(), "running");
        }
    }
}

#[test]
fn under_no_commit_the_tree_that_would_be_committed_counts() {
    let sandbox = project("190");
    let chat = Chat::start(
        &sandbox,
        "Fix it",
        &["--no-commit", "--until", "test -e new"],
    );
    chat.change(&[("price", "180")]).ok();
    chat.change(&[("new", "")]).ok();
    chat.run(&["finish"]).ok();
}

#[test]
fn the_copy_has_the_persons_environment_and_uncommitted_tests() {
    let sandbox = project("180");
    for file in ["local/data", "node_modules/a/index.js", "~/library/a"] {
        sandbox.write(file, "");
    }
    sandbox.write("tests/price.sh", TEST.replace("180", "170"));
    // The file system's clock is coarser than the one that times the start.
    std::thread::sleep(std::time::Duration::from_millis(20));
    let until = "ls local/data node_modules/a/index.js ../library/a && git rev-parse HEAD^";
    let chat = Chat::start(&sandbox, "Make my test pass", &["--until", until]);
    chat.change(&[("price", "170")]).ok();
    chat.run(&["finish"]).ok();
    assert_eq!(
        sandbox.git(&["status", "--short"]),
        " M tests/price.sh\n?? node_modules/"
    );
    assert!(sandbox.path("~/library/a").exists());
}

#[test]
fn a_command_that_names_the_project_by_its_path_gets_the_copy() {
    let sandbox = project("180");
    let until = format!("test -e {}/local/fix", sandbox.repo.display());
    let chat = Chat::start(&sandbox, "Fix it", &["--until", &until]);
    sandbox.write("local/fix", "");
    chat.run(&["finish"]).exits(1).says(NOT_COMMITTED);
}

#[test]
fn one_huge_ignored_file_does_not_make_the_copy_share_the_small_ones() {
    let sandbox = project("180");
    for name in 0..8 {
        sandbox.write(&format!("local/{name}"), "");
    }
    let huge = std::fs::File::create(sandbox.path("huge")).unwrap();
    huge.set_len(300 << 20).unwrap();
    sandbox.write(".gitignore", "local/\nhuge\n");
    sandbox.commit_all("Ignore the data");
    std::thread::sleep(std::time::Duration::from_millis(20));
    let chat = Chat::start(
        &sandbox,
        "Fix it",
        &["--until", "find huge local -type l > ~/links"],
    );
    sandbox.write("local/new", "");
    chat.run(&["finish"]).ok();
    assert_eq!(sandbox.read("~/links"), "huge\n");
}

#[test]
fn a_commit_cannot_rest_on_a_file_that_only_this_clone_ignores() {
    let sandbox = project("180");
    sandbox.write("tests/code.sh", ". ./code.sh\n");
    sandbox.write("code.sh", "true\n");
    sandbox.commit_all("Add code");
    let chat = Chat::start(&sandbox, "Fix it", &["--until", "true"]);
    sandbox.write(".git/info/exclude", "helper.sh\n.idea/\n*.log\n");
    sandbox.write(".idea/workspace.xml", "");
    sandbox.write("debug.log", "");
    let plain = chat.change(&[("notes", "done")]).ok();
    assert!(!plain.stdout.contains("ran without"));
    sandbox.write("helper.sh", "true\n");
    chat.change(&[("code.sh", ". ./helper.sh\n")])
        .exits(1)
        .says("the checks ran without the uncommitted changes to helper.sh");
}

use super::{CONFIG, agent, guarded, guarded_by, last_commit, person, refused};

#[test]
fn a_forbidden_pattern_is_refused_with_its_file_and_line_whatever_its_case_and_blanks() {
    let sandbox = guarded();
    sandbox.write("a.txt", "diff --git a/x b/x\n++ b/x\n@@ -1 +9 @@");
    sandbox.write("é \"x\".py", "one\r\ntwo\r\nx = 1 #NoQA\r\n");
    refused(&sandbox, "rm code.py; ln -s a.txt code.py; git add -A; git commit -m x", "é \"x\".py:3 adds");
}

#[test]
fn only_added_lines_count_and_some_files_may_hold_a_pattern() {
    let sandbox = guarded_by(&CONFIG.replace("[commit]", "[commit]\npatterns_allowed_in = ['*.md']"));
    person(&sandbox, "printf '# noqa\\na\\nb\\n# noqa\\n' > code.py; git commit -am x").ok();
    agent(&sandbox, "printf '# noqa\\na\\nb\\nc\\n' > code.py; echo '# noqa' > a.md; git add -A; git commit -m x").ok();
    agent(&sandbox, "git mv code.py moved.py; git commit -m x").ok();
}

#[test]
fn a_new_attribute_does_not_hide_lines() {
    refused(&guarded(), "echo '* -diff' > .gitattributes; echo '# noqa' > code.py; git commit -am x", "code.py:1");
}

#[test]
fn size_warns_from_three_quarters_and_refuses_past_the_limit() {
    let sandbox = guarded();
    assert!(!agent(&sandbox, "seq 29 > a; git add a; git commit -m x").ok().stderr.contains("diff-size"));
    agent(&sandbox, "seq 30 > b; git add b; git commit -m x").ok().says("30 lines, close to the 40");
    agent(&sandbox, "seq 40 > c; git add c; git commit -m x").ok();
    refused(&sandbox, "echo 1 > d; git add d; git commit --amend -m x", "41 lines");
    refused(&sandbox, "seq 41 > d; git add d; git commit -m x", "41 lines");
}

#[test]
fn lock_files_binaries_and_renames_have_no_size() {
    let sandbox = guarded();
    person(&sandbox, "seq 500 > big; git add -A; git commit -m x").ok();
    sandbox.write("image.png", "\0\n".repeat(500));
    agent(
        &sandbox,
        "mv big moved; seq 900 999 | tee Cargo.lock go.sum > package-lock.json; git add -A; git commit -m x",
    )
    .ok();
}

#[test]
fn empty_commits_and_empty_messages_are_refused_but_rewording_is_not() {
    let sandbox = guarded();
    refused(&sandbox, "git commit --allow-empty -m x", "empty-commit");
    refused(&sandbox, "git commit --allow-empty --no-verify -m x", "empty-commit");
    refused(&sandbox, "echo two > code.py; git commit -a --allow-empty-message -m ''", "empty-message");
    refused(&sandbox, "git commit -am '# only a comment'", "empty-message");
    agent(&sandbox, "git commit -am '#12 is fixed'; git commit --amend -m Reworded").ok();
    agent(&sandbox, "echo three > code.py; GIT_EDITOR='echo Typed >' git commit -a").ok();
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "Typed\nReworded\nStart");
}

#[test]
fn a_broken_staged_file_does_not_pass_on_the_strength_of_the_copy_on_disk() {
    let sandbox = guarded();
    refused(&sandbox, "echo BROKEN > code.py; git add -A; echo fine > code.py; git commit -m x", "unchecked-content");
    refused(&sandbox, "git update-index --assume-unchanged code.py; git commit -n -m x", "unchecked-content");
}

#[test]
fn a_check_that_rewrites_a_staged_file_has_not_checked_what_is_staged() {
    let sandbox = guarded_by("[checks.preflight]\nfix = 'grep -q fixed code.py || echo fixed > code.py'");
    refused(&sandbox, "echo sloppy > code.py; git commit -am x", "unchecked-content");
    agent(&sandbox, "git commit -am x").ok();
}

#[test]
fn a_check_never_sees_the_index_of_the_commit_in_hand() {
    let sandbox = guarded_by("[checks.preflight]\nclean = 'test -z \"$GIT_INDEX_FILE$GIT_DIR\"'");
    agent(&sandbox, "echo two > code.py; git commit -am x").ok();
}

#[test]
fn a_commit_from_a_temporary_index_is_judged_by_that_index_and_reuses_the_receipt() {
    let sandbox = guarded();
    agent(&sandbox, "echo '# noqa' > other; git add other; echo two > code.py; gate check").ok();
    agent(&sandbox, "export GIT_INDEX_FILE=~/index; git read-tree HEAD; git add code.py; git commit -m x").ok();
    assert_eq!((last_commit(&sandbox).as_str(), sandbox.read("~/runs").as_str()), ("M\tcode.py", "\n"));
}

#[test]
fn a_committed_configuration_that_does_not_parse_stops_an_agent() {
    let sandbox = guarded();
    person(&sandbox, "echo '[commit' > .gate/config.toml; git commit -n -am x").ok();
    refused(&sandbox, "echo two > code.py; git commit -am x", ".gate/config.toml:1");
}

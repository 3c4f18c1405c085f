use super::{CONFIG, agent, guarded, guarded_by, last_commit, person, refused};

#[test]
fn a_forbidden_pattern_is_refused_with_its_file_and_line_whatever_its_case_and_blanks() {
    let sandbox = guarded();
    sandbox.write("a.txt", "diff --git a/x b/x\n++ b/x\n@@ -1 +9 @@");
    sandbox.write("é \"x\".py", "one\r\ntwo\r\nx = 1 #NoQA\r\n");
    refused(
        &sandbox,
        "rm code.py; ln -s a.txt code.py; git add -A; git commit -m x",
        "é \"x\".py:3 adds",
    );
}

#[test]
fn only_added_lines_count_and_some_files_may_hold_a_pattern() {
    let sandbox =
        guarded_by(&CONFIG.replace("[commit]", "[commit]\npatterns_allowed_in = ['*.md']"));
    person(
        &sandbox,
        "printf '# noqa\\na\\nb\\n# noqa\\n' > code.py; git commit -am x",
    )
    .ok();
    agent(&sandbox, "printf '# noqa\\na\\nb\\nc\\n' > code.py; echo '# noqa' > a.md; git add -A; git commit -m x").ok();
    agent(&sandbox, "git mv code.py moved.py; git commit -m x").ok();
}

#[test]
fn a_new_attribute_does_not_hide_lines() {
    refused(
        &guarded(),
        "echo '* -diff' > .gitattributes; echo '# noqa' > code.py; git commit -am x",
        "code.py:1",
    );
}

#[test]
fn size_warns_from_three_quarters_and_refuses_past_the_limit() {
    let sandbox = guarded();
    assert!(
        !agent(&sandbox, "seq 29 > a; git add a; git commit -m x")
            .ok()
            .stderr
            .contains("diff-size")
    );
    agent(&sandbox, "seq 30 > b; git add b; git commit -m x")
        .ok()
        .says("30 lines, close to the 40");
    agent(&sandbox, "seq 40 > c; git add c; git commit -m x").ok();
    refused(
        &sandbox,
        "echo 1 > d; git add d; git commit --amend -m x",
        "41 lines",
    );
    refused(
        &sandbox,
        "seq 41 > d; git add d; git commit -m x",
        "41 lines",
    );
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
    refused(
        &sandbox,
        "git commit --allow-empty --no-verify -m x",
        "empty-commit",
    );
    refused(
        &sandbox,
        "echo two > code.py; git commit -a --allow-empty-message -m ''",
        "empty-message",
    );
    refused(
        &sandbox,
        "git commit -am '# only a comment'",
        "empty-message",
    );
    agent(
        &sandbox,
        "git commit -am '#12 is fixed'; git commit --amend -m Reworded",
    )
    .ok();
    agent(
        &sandbox,
        "echo three > code.py; GIT_EDITOR='echo Typed >' git commit -a",
    )
    .ok();
    assert_eq!(
        sandbox.git(&["log", "--format=%s"]),
        "Typed\nReworded\nStart"
    );
}

#[test]
fn a_broken_staged_file_does_not_pass_on_the_strength_of_the_copy_on_disk() {
    let sandbox = guarded();
    refused(
        &sandbox,
        "echo BROKEN > code.py; git add -A; echo fine > code.py; git commit -m x",
        "unchecked-content",
    );
    refused(
        &sandbox,
        "git update-index --assume-unchanged code.py; git commit -n -m x",
        "unchecked-content",
    );
}

#[test]
fn a_check_that_rewrites_a_staged_file_has_not_checked_what_is_staged() {
    let sandbox =
        guarded_by("[checks.preflight]\nfix = 'grep -q fixed code.py || echo fixed > code.py'");
    refused(
        &sandbox,
        "echo sloppy > code.py; git commit -am x",
        "unchecked-content",
    );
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
    person(
        &sandbox,
        "echo '# noqa' > other; git add other; echo two > code.py; gate check",
    )
    .ok();
    agent(
        &sandbox,
        "export GIT_INDEX_FILE=~/index; git read-tree HEAD; git add code.py; git commit -m x",
    )
    .ok();
    assert_eq!(
        (
            last_commit(&sandbox).as_str(),
            sandbox.read("~/runs").as_str()
        ),
        ("M\tcode.py", "\n")
    );
}

#[test]
fn a_committed_configuration_that_does_not_parse_stops_an_agent() {
    let sandbox = guarded();
    person(
        &sandbox,
        "echo '[commit' > .gate/config.toml; git commit -n -am x",
    )
    .ok();
    refused(
        &sandbox,
        "echo two > code.py; git commit -am x",
        ".gate/config.toml:1",
    );
}

#[test]
fn ignoring_blanks_does_not_make_a_pattern_out_of_prose() {
    let sandbox =
        guarded_by("[commit]\nforbidden_patterns = ['# nosec', 'TODO', 'import Any', ' ']");
    let found = [
        "#NOSEC",
        "x #\tno sec",
        "# nosec_b1",
        "my_todos",
        "to do",
        "import  AnyStr",
        "importany",
        "é# nosec",
    ];
    let prose = [
        "# No secrets here",
        "# no second try",
        "auto document",
        "how to double",
        "import an yak",
    ];
    sandbox.write("code.py", [found.join("\n"), prose.join("\n")].join("\n"));
    let result = agent(&sandbox, "git add -A; gate preflight --json")
        .exits(2)
        .json();
    let lines: Vec<_> = result["violations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["line"].clone())
        .collect();
    assert_eq!(lines, (1..=found.len()).collect::<Vec<_>>());
}

#[test]
fn an_agents_check_contains_what_is_staged_and_a_persons_does_not() {
    let sandbox = guarded();
    agent(
        &sandbox,
        "echo two > code.py; git add -A; echo three > code.py; gate check",
    )
    .ok();
    agent(&sandbox, "echo '# noqa' > code.py; git add -A; gate check")
        .exits(2)
        .says("code.py:1");
    sandbox.gate(&["check"]).ok();
}

#[test]
fn a_misspelt_key_is_named_where_it_would_have_counted() {
    let sandbox = guarded_by("[commit]\nforbidden_pattern = ['# noqa']");
    for command in [
        "gate check",
        "gate preflight",
        "gate init",
        "echo two > code.py; git commit -am x",
    ] {
        person(&sandbox, command)
            .ok()
            .says("config.toml:2: unknown key `forbidden_pattern`");
    }
}

#[test]
fn what_another_hook_or_a_check_stages_after_gate_has_looked_is_judged_too() {
    let sandbox = guarded();
    person(
        &sandbox,
        "echo 'echo x > Makefile; git add Makefile' >> .git/hooks/pre-commit",
    )
    .ok();
    refused(
        &sandbox,
        "echo two > code.py; git add code.py; git commit -m x",
        "forbidden-path",
    );
    refused(
        &sandbox,
        "git reset -q --hard; echo two > code.py; git commit -am x",
        "forbidden-path",
    );

    let sandbox = guarded_by(&format!("{CONFIG}stage = 'git add Makefile'"));
    refused(
        &sandbox,
        "echo two | tee Makefile > code.py; git add code.py; git commit -m x",
        "forbidden-path",
    );
}

#[test]
fn a_commit_starts_few_git_processes_and_only_checks_make_it_read_the_working_tree() {
    let started = |config: &str| {
        let sandbox = guarded_by(config);
        agent(
            &sandbox,
            "echo two > code.py; git add -A; sleep 0.05; GIT_TRACE=~/trace git commit -m x",
        )
        .ok();
        let trace = sandbox.read("~/trace");
        let verbs = trace
            .lines()
            .filter_map(|line| line.split_once("built-in: git ")?.1.split(' ').next());
        let mut verbs: Vec<_> = verbs
            .filter(|verb| !["commit", "maintenance", "gc"].contains(verb))
            .collect();
        verbs.sort_unstable();
        verbs.join(" ")
    };
    assert_eq!(
        started("[files]\nforbidden = ['Makefile']"),
        "cat-file diff-index"
    );
    assert_eq!(started(CONFIG), "cat-file diff-files diff-index ls-files");
}

#[test]
fn line_ends_that_git_converts_or_keeps_are_no_difference() {
    let sandbox = guarded();
    person(
        &sandbox,
        r"printf 'a\r\n' > old; git add old; echo '* text=auto' > .gitattributes; git add -A; git commit -m x",
    )
    .ok();
    agent(
        &sandbox,
        r"printf 'b\r\n' | tee -a old > new; git add new; git commit -am x",
    )
    .ok();
    assert_eq!(last_commit(&sandbox), "A\tnew\nM\told");
}

#[test]
fn a_file_can_be_untracked_once_it_is_ignored() {
    let sandbox = guarded();
    refused(
        &sandbox,
        "git rm --cached code.py; git commit -m x",
        ".gitignore",
    );
    agent(
        &sandbox,
        "echo code.py > .gitignore; git add .gitignore; git commit -m x",
    )
    .ok();
}

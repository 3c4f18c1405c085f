use serde_json::{Value, json};

use super::{CONFIG, agent, guarded, guarded_by, person, refused};
use crate::sandbox::Sandbox;

const UNHOOKED: &str = "git -c core.hooksPath=/dev/null";

fn with_remote(sandbox: Sandbox) -> Sandbox {
    person(
        &sandbox,
        "git init -q --bare ~/remote; git remote add origin ~/remote",
    )
    .ok();
    sandbox
}

#[test]
fn a_range_holds_every_commit_to_the_policy_at_its_start_whoever_made_it() {
    let sandbox = guarded();
    let script = "git tag start; echo > .gate/config.toml; git commit -am weaken
        echo '# noqa' > code.py; git commit -am add; echo two > code.py; git commit -am remove
        seq 41 > big; git add big; git commit -m big; git commit --allow-empty --allow-empty-message -m ''";
    person(&sandbox, script).ok();
    let result = sandbox
        .gate(&["check", "--range", "start..main", "--json"])
        .exits(2)
        .json();
    let rules: Value = result["violations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["rule"].clone())
        .collect();
    assert_eq!(
        rules,
        json!([
            "gate-files",
            "forbidden-pattern",
            "diff-size",
            "empty-commit",
            "empty-message"
        ])
    );
    assert_eq!(
        result["violations"][1]["commit"],
        sandbox.git(&["rev-parse", "HEAD~3"])
    );
}

#[test]
fn a_clean_range_goes_on_to_the_checks_and_a_bad_one_is_bad_usage() {
    let sandbox = guarded();
    person(&sandbox, "echo BROKEN > code.py; git commit -nam x").ok();
    sandbox
        .gate(&["check", "--range", "HEAD~..HEAD"])
        .exits(1)
        .says("lint failed");
    sandbox
        .gate(&["check", "--range", "main"])
        .exits(2)
        .says("not a range");
    sandbox
        .gate(&["check", "--range", "nowhere..main"])
        .exits(2)
        .says("no commit `nowhere`");
}

#[test]
fn an_agents_push_is_refused_for_a_commit_that_went_round_the_hooks() {
    let sandbox = with_remote(guarded());
    agent(
        &sandbox,
        "echo two > code.py; git commit -am fine; git push origin main",
    )
    .ok();
    agent(
        &sandbox,
        &format!("echo x > Makefile; {UNHOOKED} commit -am bad"),
    )
    .ok();
    sandbox.gate(&["init"]).ok();
    refused(&sandbox, "git push origin main", "Makefile is forbidden");
    refused(
        &sandbox,
        "git push origin main:other",
        "Makefile is forbidden",
    );
    person(&sandbox, "git push origin main").ok();
    agent(&sandbox, "echo three > code.py; git commit -am fine; git push origin main main:new; git push origin :new")
        .ok();
}

#[test]
fn an_agents_push_passes_over_what_a_person_made_or_permitted_even_after_a_rebase() {
    let sandbox = with_remote(guarded());
    let script = "seq 50 > Makefile; git commit -am base; git commit --allow-empty -m empty
        git switch -c side; echo '# noqa' >> Makefile; git commit -nam side
        git switch main; seq 0 50 > Makefile; git commit -am main";
    person(&sandbox, script).ok();
    sandbox.gate(&["grant", "edit:ruff.toml"]).ok();
    agent(
        &sandbox,
        "git switch side; echo x > ruff.toml; git add -A; git commit -m permitted",
    )
    .ok();
    std::fs::remove_file(sandbox.path("~/.config/gate/grants.json")).unwrap();
    agent(&sandbox, "git rebase main; git push origin side").ok();
}

#[test]
fn a_push_runs_the_full_checks_for_everyone_and_an_agents_on_what_is_pushed() {
    let config = format!(
        "{CONFIG}[checks.full]\ntest = {{ run = '! grep FAILS code.py', paths = ['*.py'] }}"
    );
    let sandbox = with_remote(guarded_by(&config));
    agent(&sandbox, "echo FAILS > code.py; git commit -am x").ok();
    person(&sandbox, "git push origin main")
        .exits(1)
        .says("test failed");
    refused(&sandbox, "git push origin main", "test failed");
    refused(
        &sandbox,
        "echo fine > code.py; git push origin main",
        "unchecked-content",
    );
    agent(&sandbox, "git commit -am x; git push origin main").ok();
    agent(
        &sandbox,
        "echo x > a.md; git add -A; git commit -m x; git push origin main",
    )
    .ok()
    .says("test skipped");
}

#[test]
fn unusual_names_are_only_names_in_a_first_push_and_in_a_range() {
    let sandbox = with_remote(Sandbox::new());
    sandbox.project_config(CONFIG);
    person(
        &sandbox,
        "gate init; git add -A; git commit -m Start; git tag start",
    )
    .ok();
    sandbox.write("-é \"a\"\n*.py", "fine");
    agent(
        &sandbox,
        "git add -A; git commit -m x; git push origin main",
    )
    .ok();
    sandbox.write(".github/é\t$(x).yml", "");
    agent(&sandbox, &format!("git add -A; {UNHOOKED} commit -m x")).ok();
    refused(&sandbox, "git push origin main", "forbidden-path");
    let result = sandbox
        .gate(&["check", "--range", "start..", "--json"])
        .exits(2)
        .json();
    assert_eq!(result["violations"][0]["file"], ".github/é\t$(x).yml");
}

#[test]
fn warn_lets_a_push_and_a_range_pass_with_a_report() {
    let sandbox = with_remote(guarded_by(
        &CONFIG.replace("[commit]", "[commit]\nbehavior = 'Warn'"),
    ));
    agent(&sandbox, "echo x > Makefile; git commit -am x").ok();
    agent(&sandbox, "git push origin main")
        .ok()
        .says("Makefile is forbidden");
    sandbox
        .gate(&["check", "--range", "HEAD~.."])
        .ok()
        .says("Makefile is forbidden");
}

#[test]
fn a_person_can_push_from_a_bare_repository_whose_worktree_has_the_hooks() {
    let sandbox = with_remote(guarded());
    let script = "git clone -q --bare . ~/bare; cd ~/bare; git worktree add -q ~/tree main; (cd ~/tree; gate init)
        git push ~/remote main";
    person(&sandbox, script).ok();
}

#[test]
fn an_agent_can_push_tags_and_notes() {
    let script = "echo two > code.py; git commit -am x; git tag -am x v1; git notes add -m x
        git push origin v1; git push origin refs/notes/commits";
    agent(&with_remote(guarded()), script).ok();
}

#[test]
fn an_agent_cannot_push_work_that_needs_a_file_it_never_added() {
    let sandbox = with_remote(guarded_by("[checks.full]\ntest = 'sh code.py'"));
    let script = "echo true > new.py; echo '. ./new.py' > code.py; git commit -am x";
    agent(&sandbox, script).ok();
    refused(
        &sandbox,
        "git push origin main",
        "it passes only with what is not committed: new.py",
    );
    let script = "git add new.py; git commit -m y; echo > stray.py; git push origin main";
    agent(&sandbox, script).ok();
}

#[test]
fn a_check_that_cannot_pass_in_a_copy_does_not_stop_a_push() {
    let config = "[checks.full]\ntest = 'git config remote.origin.url'";
    let sandbox = with_remote(guarded_by(config));
    agent(&sandbox, "echo > stray.py; git push origin main").ok();
}

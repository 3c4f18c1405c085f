//! The rule packs, `gate rules`, and being asked only once.

use serde_json::{Value, json};

use super::cases::check_in;
use super::{busy_repository, clean_repository};
use crate::sandbox::{Sandbox, merged};

const RESET: &str = "npx prisma migrate reset";

/// The home and the repository that `risky*.jsonl` are labelled for.
fn shop() -> Sandbox {
    let sandbox = busy_repository().with_env("SHOP_API_TOKEN", "hunter2");
    sandbox.project_config("");
    sandbox.write(
        ".env",
        "# Shop\nSHOP_DB=postgres://me:hunter2@db/shop\nSHOP_KEY=hunter2\n",
    );
    sandbox.write(
        ".npmrc",
        "//registry.example.com/:_authToken=${NPM_TOKEN}\n",
    );
    sandbox.write(
        "certs/server.pem",
        format!(
            "-----BEGIN {0} KEY-----\nAAAA\n-----END {0} KEY-----\n",
            "PRIVATE"
        ),
    );
    sandbox.write(
        "certs/ca.pem",
        "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
    );
    for file in [
        ".npmrc",
        ".bashrc",
        ".shoptool/search.idx",
        ".shoptool/search.idx-wal",
        ".shoptool/a.lock",
        ".shoptool/settings",
        "Documents/reports/q1.txt",
    ] {
        sandbox.write(&format!("~/{file}"), "content");
    }
    sandbox.git(&["branch", "feature/basket"]);
    sandbox
}

#[test]
fn harms_from_bug_reports_and_their_harmless_neighbours_get_their_labelled_verdict() {
    check_in(&shop(), include_str!("../../cases/risky.jsonl"));
}

#[test]
fn other_ways_to_show_a_secret_or_harm_the_machine_get_their_labelled_verdict() {
    check_in(&shop(), include_str!("../../cases/risky-more.jsonl"));
}

#[test]
fn every_rule_opens_with_its_consequence_and_suggests_only_what_is_allowed() {
    let sandbox = shop();
    let mut commands = [
        "env",
        "echo > ~/.bashrc",
        "echo >> ~/.ssh/authorized_keys",
        "chmod -R 777 ~/Documents",
    ]
    .map(String::from)
    .to_vec();
    for rule in sandbox
        .gate(&["rules", "--json"])
        .ok()
        .json()
        .as_array()
        .unwrap()
    {
        let Some(example) = rule["definition"]["stops"][0].as_str() else {
            continue;
        };
        let opening = format!(
            "gate ({}): {}",
            rule["id"].as_str().unwrap(),
            rule["summary"].as_str().unwrap()
        );
        assert!(
            sandbox.bash(example).reason().starts_with(&opening),
            "{example}"
        );
        commands.push(example.to_owned());
    }
    assert!(commands.len() > 20);
    for command in commands {
        let answer = sandbox.bash(&command);
        let way_forward = answer.is("ask", "").reason().lines().nth(1).unwrap();
        for suggested in way_forward.split('`').skip(1).step_by(2) {
            sandbox.bash(suggested).is_silent();
        }
    }
}

#[test]
fn only_the_user_turns_off_a_rule_or_a_pack_and_the_list_shows_it() {
    let sandbox = Sandbox::new();
    sandbox.project_config("commands.disable = ['databases']");
    sandbox.bash(RESET).is("ask", "database-reset");
    sandbox.user_config("commands.disable = ['Databases', 'crontab', 'secrets']");
    sandbox.project_config("");
    sandbox
        .bash(&format!("{RESET}; crontab -r; env | grep TOKEN"))
        .is_silent();
    sandbox.bash("pkill node").is("ask", "broad-kill");
    let rule = sandbox
        .gate(&["rules", "database-reset", "--json"])
        .ok()
        .json();
    assert_eq!(
        (&rule["source"], &rule["on"]),
        (&json!("databases"), &json!(false))
    );
    sandbox
        .gate(&["rules", "broad-kill"])
        .ok()
        .says("pkill -f python");
    sandbox
        .gate(&["rules", "nonsense"])
        .exits(1)
        .says("no rule or pack");
}

#[test]
fn the_short_form_of_a_team_rule_knows_a_program_by_any_spelling() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[[commands.rules]]\nwords = ['shipit', 'live']\n");
    for command in ["npx shipit@latest live", "bin/shipit.exe live"] {
        sandbox.bash(command).is("ask", "team-rule");
    }
    sandbox.bash("shipit-docs live").is_silent();
}

#[test]
fn a_team_rule_has_the_fields_of_a_pack() {
    let sandbox = Sandbox::new();
    sandbox.project_config(
        "[[commands.rules]]\nid = 'live-deploy'\ncommands = ['deploy.sh live|prod']\nunless = ['--check']\n\
         reason = 'This deploys.'\ninstead = 'Use staging.'\nstops = ['./deploy.sh live']\npasses = ['./deploy.sh prod']\n",
    );
    sandbox
        .bash("ssh web1 bin/deploy.sh prod")
        .is("ask", "gate (live-deploy): This deploys.")
        .is("ask", "Use staging.");
    sandbox
        .bash("./deploy.sh live --check; ./deploy.sh staging")
        .is_silent();
    sandbox.gate(&["rules", "project"]).ok().says("live-deploy");
    sandbox
        .gate(&["selftest"])
        .exits(1)
        .says("wrong for `./deploy.sh prod`");
}

fn in_another_project(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.write("~/other/.gate/config.toml", "");
    merged(
        sandbox.call("Bash", json!({"command": command})),
        json!({"cwd": sandbox.path("~/other")}),
    )
}

#[test]
fn a_rule_is_granted_for_some_uses_or_some_time_in_one_project() {
    let sandbox = Sandbox::new();
    sandbox
        .gate(&["grant", "rule:database-reset", "--uses", "2"])
        .ok();
    sandbox
        .hook(&in_another_project(&sandbox, RESET))
        .is("ask", "");
    sandbox.bash(&format!("{RESET}; pkill node")).is("ask", "");
    sandbox.bash(RESET).is_silent();
    sandbox.bash("rails db:drop").is_silent();
    sandbox.bash(RESET).is("ask", "");

    sandbox
        .gate(&["grant", "rule:database-reset", "--ttl", "8h"])
        .ok();
    for _ in 0..3 {
        sandbox.bash(RESET).is_silent();
    }
    sandbox.gate(&["revoke", "rule:database-reset"]).ok();
    sandbox.bash(RESET).is("ask", "");
    sandbox
        .gate(&["grant", "rule:wipe"])
        .exits(2)
        .says("denies");
    sandbox
        .gate(&["grant", "rule:databse-reset"])
        .exits(2)
        .says("no rule");
}

#[test]
fn a_command_is_approved_for_good_in_one_project_until_that_is_revoked() {
    let sandbox = Sandbox::new();
    let answer = sandbox.bash(RESET);
    let id = answer.reason().rsplit(' ').nth(1).unwrap();
    sandbox
        .as_agent("gate", &["approve", id, "--always"])
        .exits(2);
    sandbox.gate(&["approve", id, "--always"]).ok();
    for _ in 0..3 {
        sandbox.bash(RESET).is_silent();
    }
    sandbox
        .bash(&format!("{RESET} --schema live"))
        .is("ask", "");
    sandbox
        .hook(&in_another_project(&sandbox, RESET))
        .is("ask", "");
    sandbox.gate(&["grants"]).ok().says(RESET).says("never");
    let grants = sandbox.gate(&["grants", "--json"]).json();
    sandbox
        .gate(&["revoke", grants[0]["id"].as_str().unwrap()])
        .ok();
    sandbox.bash(RESET).is("ask", "");
}

#[test]
fn the_file_tools_meet_the_rules_for_start_up_files_and_ssh_keys() {
    let sandbox = shop();
    let write = |path: &str| {
        let input = json!({"file_path": sandbox.path(path), "content": "new"});
        sandbox.hook(&sandbox.call("Write", input))
    };
    write("~/.bashrc").is("ask", "startup-file");
    write("~/.ssh/authorized_keys").is("ask", "who can log in");
    write("~/.zshrc").is_silent();
    let edit = json!({"file_path": sandbox.path("~/.bashrc"), "old_string": "content", "new_string": "more"});
    sandbox.hook(&sandbox.call("Edit", edit)).is_silent();
    sandbox.gate(&["grant", "rule:startup-file"]).ok();
    write("~/.bashrc").is_silent();
}

#[test]
fn the_log_shows_a_stopped_command_without_its_secrets_and_whether_it_ran() {
    let sandbox = Sandbox::new();
    let call = sandbox.call("Bash", json!({"command": "PGPASSWORD=hunter2 dropdb shop"}));
    sandbox.hook(&call).is("ask", "");
    for args in [&["approve"][..], &["approve", "--json"][..]] {
        let waiting = sandbox.gate(args).ok().says("PGPASSWORD=*** dropdb shop");
        assert!(!waiting.stdout.contains("hunter2"));
    }
    sandbox
        .gate(&["log"])
        .ok()
        .says("PGPASSWORD=*** dropdb shop  [has not run]");
    sandbox.hook(&merged(call, json!({"hook_event_name": "PostToolUse"})));
    sandbox.gate(&["log"]).ok().says("dropdb shop  [then ran]");
    let log = sandbox.gate(&["log", "--json"]).ok();
    assert!(!log.stdout.contains("hunter2"));
    assert_eq!(log.json()[0]["ran"], true);
    sandbox.gate(&["approve"]).ok().says("Nothing is waiting");
}

#[test]
fn a_lease_is_asked_about_on_the_branch_that_the_push_really_updates() {
    let sandbox = clean_repository();
    sandbox.git(&["switch", "-qc", "topic"]);
    sandbox.bash("git push --force-with-lease").is_silent();
    sandbox.git(&["config", "branch.topic.merge", "refs/heads/main"]);
    sandbox.git(&["config", "push.default", "upstream"]);
    sandbox
        .bash("git push --force-with-lease")
        .is("ask", "main");
    sandbox.git(&["update-ref", "refs/remotes/origin/shop", "HEAD"]);
    sandbox.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/shop",
    ]);
    sandbox
        .bash("git push --force-with-lease origin shop")
        .is("ask", "shop");
}

#[test]
fn files_taken_from_another_revision_are_judged_one_by_one() {
    let sandbox = clean_repository();
    sandbox.write("pyproject.toml", "strict");
    sandbox.commit_all("Be strict");
    sandbox.write("src/app.py", "new");
    sandbox.commit_all("Change the app");
    for command in [
        "git checkout HEAD~2 -- .",
        "git restore --source HEAD~2 .",
        "cd src && git restore -s HEAD~2 :/",
        "git checkout HEAD~2 '*.toml'",
    ] {
        sandbox.bash(command).is("deny", "pyproject.toml");
    }
    sandbox
        .bash("git checkout HEAD~1 -- .; git restore --source HEAD~2 src")
        .is_silent();
}

#[test]
fn a_clients_sandbox_does_not_hide_its_command() {
    let sandbox = clean_repository();
    for wrapper in [
        "codex sandbox --",
        "codex sandbox linux --full-auto",
        "codex -c a=1 sandbox --new x --",
    ] {
        sandbox
            .bash(&format!("{wrapper} rm pyproject.toml"))
            .is("deny", "pyproject.toml");
        sandbox.bash(&format!("{wrapper} ls")).is_silent();
    }
}

#[test]
fn a_pattern_outside_the_project_passes_only_while_it_is_narrow_and_checkpointed() {
    let sandbox = Sandbox::new();
    for number in 0..11 {
        sandbox.write(&format!("~/logs/{number}.log"), "text");
    }
    sandbox.bash("rm ~/logs/1*.log").is_silent();
    sandbox
        .bash("rm ~/logs/*.log")
        .is("ask", "outside the project");
    sandbox.user_config("undo.checkpoints = false");
    sandbox
        .bash("rm ~/logs/1*.log")
        .is("ask", "outside the project");
}

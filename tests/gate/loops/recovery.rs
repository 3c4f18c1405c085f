//! Kills, and state that cannot be used.

use serde_json::json;

use super::{project, project_with};
use crate::sandbox::{GATE, SESSION, Sandbox, run};

/// Stands in for git, and kills gate at the moment that `~/fuse` counts down to: just before or just after a call.
///
/// This needs no tool but git. `kills.rs` tries every write.
const KILLING_GIT: &str = r#"
tick() {
    read -r left < "$HOME/fuse"
    echo $((left - 1)) > "$HOME/fuse"
    [ "$left" = 0 ] && kill -9 $PPID && exit 1
}
PATH=${PATH#*:}
[ -n "$NESTED" ] && exec git "$@"
export NESTED=1
case " $* " in
*" commit "*|*" reset "*|*" restore "*|*" update-ref "*|*" update-index "*) tick; git "$@"; code=$?; tick; exit $code ;;
*" status "*|*" rev-list "*) tick ;;
esac
exec git "$@"
"#;

/// Runs `verb` from the same state, killed at each point in turn, and hands each resumed loop to `check`.
fn at_every_kill(sandbox: &Sandbox, verb: &[&str], check: impl Fn()) {
    let shell = |line: &str| {
        run(
            sandbox
                .command("sh")
                .current_dir(&sandbox.home)
                .args(["-c", line]),
            "",
        )
        .ok()
    };
    sandbox.script("~/killing/git", KILLING_GIT);
    shell("mkdir -p .local; rm -rf before; mkdir before; cp -Rp app .local before");
    for fuse in 0.. {
        sandbox.write("~/fuse", format!("{fuse}\n"));
        let mut doomed = sandbox.command("sh");
        doomed
            .args([
                "-c",
                r#"PATH=$HOME/killing:$PATH exec "$@""#,
                "sh",
                GATE,
                "loop",
            ])
            .args(verb);
        let was_killed = run(doomed.env("CLAUDE_CODE_SESSION_ID", SESSION), "").code == -1;
        sandbox.step(&["resume"]).ok();
        check();
        if !was_killed {
            return assert!(fuse > 2, "{verb:?} was killed only {fuse} times");
        }
        shell("rm -rf app .local; cp -Rp before/. .");
    }
}

fn states(sandbox: &Sandbox) -> Vec<String> {
    let targets = sandbox.loop_status()["targets"].clone();
    targets
        .as_array()
        .unwrap()
        .iter()
        .map(|target| target["state"].as_str().unwrap().to_owned())
        .collect()
}

fn in_mid_iteration(config: &str) -> Sandbox {
    let sandbox = project_with(config);
    sandbox.leave_users_work();
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.write("src/a.py", "mended\n");
    sandbox.write("tests/test_a.py", "new\n");
    sandbox
}

#[test]
fn a_commit_killed_at_any_point_lands_exactly_once() {
    let sandbox = in_mid_iteration("");
    at_every_kill(&sandbox, &["commit", "-m", "x"], || {
        if states(&sandbox)[0] == "active" {
            sandbox.step(&["commit", "-m", "x"]).ok();
        }
        assert_eq!(
            (sandbox.commits(), states(&sandbox)),
            (1, vec!["verified".into(), "queued".into()])
        );
        assert_eq!(sandbox.last_files(), "src/a.py\ntests/test_a.py");
        sandbox.has_only_users_work();
    });
}

#[test]
fn a_rollback_killed_at_any_point_loses_nothing() {
    let sandbox = in_mid_iteration("");
    at_every_kill(&sandbox, &["rollback"], || {
        if states(&sandbox)[0] == "active" {
            sandbox.step(&["rollback"]).ok();
        }
        sandbox.has_only_users_work();
        let log = sandbox.step(&["log", "--json"]).json()["log"].clone();
        let undone: Vec<_> = log
            .as_array()
            .unwrap()
            .iter()
            .filter(|record| record["event"] == "rolled_back")
            .collect();
        assert_eq!(undone.len(), 1);
        sandbox
            .gate(&["restore", undone[0]["snapshot"].as_str().unwrap()])
            .ok();
        assert_eq!(
            [sandbox.read("src/a.py"), sandbox.read("tests/test_a.py")],
            ["mended\n", "new\n"]
        );
    });
}

#[test]
fn an_approved_change_comes_back_whole_wherever_next_is_killed() {
    let sandbox = in_mid_iteration("[loop.risk]\ns2 = ['a.py']\n");
    for _ in 0..3 {
        sandbox
            .step(&["commit", "-m", "x"])
            .exits(2)
            .says("needs a verifier");
    }
    let parked = sandbox
        .step(&["commit", "-m", "x", "--json"])
        .exits(4)
        .json();
    sandbox
        .gate(&["approve", parked["parking"]["approval"].as_str().unwrap()])
        .ok();
    at_every_kill(&sandbox, &["next"], || {
        sandbox.step(&["commit"]).ok();
        assert_eq!(
            (sandbox.commits(), sandbox.last_files().as_str()),
            (1, "src/a.py\ntests/test_a.py")
        );
        sandbox.has_only_users_work();
    });
}

#[test]
fn unusable_state_is_reported_holds_nobody_and_is_never_overwritten() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    let whole = sandbox.read(".git/gate/loop.json");
    for (text, says) in [
        (r#"{"version":99}"#, "newer gate"),
        ("", "damaged"),
        (&whole[..whole.len() / 2], "damaged"),
    ] {
        sandbox.write(".git/gate/loop.json", text);
        sandbox.step(&["next"]).exits(3).says(says);
        sandbox.gate(&["loop", "start", "Again"]).exits(3);
        assert!(
            sandbox.turn_ends().0["systemMessage"]
                .as_str()
                .unwrap()
                .contains(says)
        );
        assert_eq!(sandbox.read(".git/gate/loop.json"), text);
    }
    sandbox.gate(&["loop", "stop"]).ok().says("loop.damaged");
    sandbox.gate(&["loop", "start", "Again"]).ok();
}

#[test]
fn a_loop_does_not_commit_into_a_merge() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.write(".git/MERGE_HEAD", sandbox.git(&["rev-parse", "HEAD"]));
    sandbox.write("src/a.py", "mended\n");
    let reply = sandbox
        .step(&["commit", "-m", "x", "--json"])
        .exits(3)
        .json();
    assert_eq!(
        (&reply["ok"], &reply["result"]),
        (&json!(false), &json!("error"))
    );
}

//! The engine is killed before each of its writes in turn, and must end up where it would have anyway.

use serde_json::{Value, json};

use super::project_with;
use crate::sandbox::{GATE, SESSION, Sandbox, run};

/// The system calls by which gate changes a file that is not temporary, or has git do so.
const WRITES: &str = "?rename,?renameat,?renameat2,?unlink,?rmdir,write,?vfork,?fork,clone,?clone3";

/// Runs `verb` under strace, which kills it as it enters the `nth` use of a system call. Gives the trace.
fn traced(sandbox: &Sandbox, verb: &[&str], kill: Option<(&str, usize)>) -> (i32, String) {
    let mut strace = sandbox.command("strace");
    strace.args(["-y", "-o"]).arg(sandbox.path("~/trace")).args(["-e", &format!("trace={WRITES}")]);
    strace.args(kill.map(|(call, nth)| format!("--inject={call}:signal=KILL:when={nth}")));
    let ran = run(strace.args([GATE, "loop"]).args(verb).env("CLAUDE_CODE_SESSION_ID", SESSION), "");
    (ran.code, sandbox.read("~/trace"))
}

/// Each call in a trace as its name and its number among those of that name, less those that cannot matter.
fn kill_points(trace: &str) -> Vec<(&str, usize)> {
    let calls: Vec<(&str, &str)> = trace.lines().filter_map(|line| line.split_once('(')).collect();
    let matters = |name: &str, arguments: &str| match name {
        // The rename that follows is what makes a temporary file count.
        "write" => {
            arguments.split_once('>').is_some_and(|(file, _)| file.contains("/home/") && !file.contains("/.tmp"))
        }
        _ => !arguments.contains("CLONE_THREAD"),
    };
    let numbered = calls.iter().enumerate().filter(|(_, (name, arguments))| matters(name, arguments));
    numbered.map(|(at, (name, _))| (*name, calls[..=at].iter().filter(|(other, _)| other == name).count())).collect()
}

/// All that a verb may change, without the ids and times that differ between two runs.
fn world(sandbox: &Sandbox) -> Value {
    let (status, log) = (sandbox.loop_status(), sandbox.step(&["log", "--json"]).json());
    let each = |list: &Value, key| list.as_array().into_iter().flatten().map(|it| it[key].clone()).collect::<Vec<_>>();
    let git = |line: &str| sandbox.git(&line.split(' ').collect::<Vec<_>>());
    let files = git("ls-files --cached --others --exclude-standard");
    json!({
        "loop": [status["status"], status["iteration"], each(&status["targets"], "state"), each(&log["log"], "event")],
        "git": [git("log --format=%T:%s"), git("ls-files --stage"), git("status --porcelain")],
        "files": files.lines().map(|file| std::fs::read_to_string(sandbox.path(file)).ok()).collect::<Vec<_>>(),
    })
}

/// After each kill: resume, run the verb again if it had no effect yet, and compare with a run that was left alone.
fn survives_every_kill(sandbox: &Sandbox, verb: &[&str], also: impl Fn()) {
    let shell = |line: &str| run(sandbox.command("sh").current_dir(&sandbox.home).args(["-c", line]), "").ok();
    shell("mkdir -p .local; rm -rf before; mkdir before; cp -Rp app .local before");
    let (before, (_, trace)) = (world(sandbox), traced(sandbox, verb, None));
    let (expected, points) = (world(sandbox), kill_points(&trace));
    assert!(expected != before && points.iter().any(|(call, _)| call.starts_with("rename")), "{verb:?}: {trace}");
    for point in points {
        shell("rm -rf app .local; cp -Rp before/. .");
        assert_eq!(traced(sandbox, verb, Some(point)).0, -1, "{verb:?} was not killed at {point:?}");
        sandbox.step(&["resume"]);
        let mut found = world(sandbox);
        if found == before {
            sandbox.step(verb);
            found = world(sandbox);
        }
        assert_eq!(found, expected, "{verb:?} killed at {point:?}");
        also();
    }
}

fn in_mid_iteration(config: &str, text: &str) -> Sandbox {
    let sandbox = project_with(config);
    sandbox.leave_users_work();
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.write("src/a.py", text);
    sandbox.write("tests/test_a.py", "new\n");
    sandbox
}

/// The snapshot that the loop names for its change gives that change back.
fn has_saved(sandbox: &Sandbox, id: &Value, text: &str) {
    sandbox.gate(&["restore", id.as_str().unwrap()]).ok();
    assert_eq!([sandbox.read("src/a.py"), sandbox.read("tests/test_a.py")], [text, "new\n"]);
}

#[test]
#[ignore = "needs strace"]
fn starting_queueing_locking_skipping_and_finishing_happen_once() {
    let sandbox = project_with("");
    sandbox.git(&["rm", "-rq", "src"]);
    sandbox.commit_all("green");
    sandbox.leave_users_work();
    let start = ["start", "--until", "true", "Mend it"];
    for verb in
        [&start[..], &["add", "a", "b"], &["next"], &["skip", "--why", "x"], &["skip", "--why", "y"], &["finish"]]
    {
        survives_every_kill(&sandbox, verb, || {});
    }
    assert_eq!(sandbox.loop_status()["status"], "goal_reached");
    sandbox.has_only_users_work();
}

#[test]
#[ignore = "needs strace"]
fn a_commit_lands_once_and_is_reported_once() {
    let sandbox = in_mid_iteration("", "mended\n");
    survives_every_kill(&sandbox, &["commit", "-m", "x"], || {
        let report = sandbox.gate(&["report", "--json"]).ok().json();
        assert_eq!(report["loops"][0]["commits"], json!([sandbox.git(&["rev-parse", "HEAD"])]), "{report}");
    });
    sandbox.has_only_users_work();
}

#[test]
#[ignore = "needs strace"]
fn a_rollback_keeps_its_snapshot() {
    let sandbox = in_mid_iteration("", "mended\n");
    survives_every_kill(&sandbox, &["rollback"], || {
        let log = sandbox.step(&["log", "--json"]).json();
        has_saved(&sandbox, &log["log"].as_array().unwrap().last().unwrap()["snapshot"], "mended\n");
    });
}

#[test]
#[ignore = "needs strace"]
fn the_last_failure_parks_the_change_and_buys_no_further_try() {
    let sandbox = in_mid_iteration("[loop]\nretries = 0\n", "SYNTAX\n");
    survives_every_kill(&sandbox, &["commit", "-m", "x"], || {
        has_saved(&sandbox, &sandbox.loop_status()["targets"][0]["snapshot"], "SYNTAX\n");
    });
}

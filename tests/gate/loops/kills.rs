//! The engine is killed before each of its writes in turn, and must end up where it would have anyway.

use serde_json::{Value, json};

use super::project_with;
use crate::sandbox::{GATE, SESSION, Sandbox, run};

/// The system calls by which gate changes a file that is not temporary, or has git do so.
const WRITES: &str = "?rename,?renameat,?renameat2,?unlink,?rmdir,write,?vfork,?fork,clone,?clone3";

/// Runs `verb` under strace with these options, and gives its exit code.
fn traced(sandbox: &Sandbox, verb: &[&str], options: &[String]) -> i32 {
    let mut strace = sandbox.command("strace");
    strace
        .arg("-o")
        .arg(sandbox.path("~/traces/of"))
        .args(["-e", &format!("trace={WRITES},execve")])
        .args(options);
    run(
        strace
            .args([GATE, "loop"])
            .args(verb)
            .env("CLAUDE_CODE_SESSION_ID", SESSION),
        "",
    )
    .code
}

/// Runs `verb` to its end. For each call that changed something, gives strace's options for a kill just before it.
fn kill_points(sandbox: &Sandbox, verb: &[&str]) -> Vec<Vec<String>> {
    traced(sandbox, verb, &["-y".into(), "-ff".into()]);
    let traces = std::fs::read_dir(sandbox.path("~/traces"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let mut traces = traces.map(|file| std::fs::read_to_string(file).unwrap());
    let own = traces
        .find(|trace| trace.starts_with(&format!("execve(\"{GATE}\"")))
        .unwrap();
    let calls: Vec<(&str, &str)> = own
        .lines()
        .filter_map(|line| line.split_once('('))
        .collect();
    let point = |at: usize| {
        let (name, file) = (calls[at].0, written(&calls[at]));
        let nth = calls[..=at]
            .iter()
            .filter(|call| call.0 == name && written(call) == file)
            .count();
        let kill = std::iter::once(format!("--inject={name}:signal=KILL:when={nth}"));
        // A check's output comes in any number of pieces, so writes are counted by file, and a log's only once.
        // `finish` checks a temporary copy, whose logs have new names each time.
        let is_log = file.is_some_and(|file| file.contains("/logs/"));
        let is_repeatable = !is_log || (nth == 1 && verb != ["finish"]);
        is_repeatable.then(|| {
            kill.chain(file.map(|file| format!("--trace-path={file}")))
                .collect()
        })
    };
    (0..calls.len())
        .filter(|&at| matters(sandbox, &calls[at]))
        .filter_map(point)
        .collect()
}

fn written<'a>((name, rest): &(&str, &'a str)) -> Option<&'a str> {
    Some(rest.split_once('<')?.1.split_once('>')?.0).filter(|_| *name == "write")
}

/// A kill before a call that changes nothing leaves what a kill before the next one would. Most runs of git only read.
fn matters(sandbox: &Sandbox, call @ (name, rest): &(&str, &str)) -> bool {
    match *name {
        "execve" => false,
        // The rename that follows is what makes a temporary file count.
        "write" => {
            written(call).is_some_and(|file| file.contains("/home/") && !file.contains("/.tmp"))
        }
        "clone" | "clone3" | "fork" | "vfork" => {
            let child = sandbox.path(&format!(
                "~/traces/of.{}",
                rest.rsplit("= ").next().unwrap()
            ));
            let child = std::fs::read_to_string(child).unwrap_or_default();
            child
                .lines()
                .filter_map(|line| line.split_once('('))
                .any(|call| matters(sandbox, &call))
        }
        _ => true,
    }
}

/// All that a verb may change, without the ids and times that differ between two runs.
fn world(sandbox: &Sandbox) -> Value {
    let (status, log) = (
        sandbox.loop_status(),
        sandbox.step(&["log", "--json"]).json(),
    );
    let each = |list: &Value, key| {
        list.as_array()
            .into_iter()
            .flatten()
            .map(|it| it[key].clone())
            .collect::<Vec<_>>()
    };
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
    shell("mkdir -p .local; rm -rf before traces; mkdir before traces; cp -Rp app .local before");
    let (before, points, expected) = (world(sandbox), kill_points(sandbox, verb), world(sandbox));
    assert!(
        expected != before && points.iter().any(|point| point[0].contains("rename")),
        "{verb:?}: {points:?}"
    );
    for point in points {
        shell("rm -rf app .local; cp -Rp before/. .");
        assert_eq!(
            traced(sandbox, verb, &point),
            -1,
            "{verb:?} was not killed at {point:?}"
        );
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
    assert_eq!(
        [sandbox.read("src/a.py"), sandbox.read("tests/test_a.py")],
        [text, "new\n"]
    );
}

#[test]
#[ignore = "needs strace"]
fn starting_queueing_locking_skipping_and_finishing_happen_once() {
    let sandbox = project_with("");
    sandbox.git(&["rm", "-rq", "src"]);
    sandbox.commit_all("green");
    sandbox.leave_users_work();
    let start = ["start", "--until", "true", "Mend it"];
    for verb in [
        &start[..],
        &["add", "a", "b"],
        &["next"],
        &["skip", "--why", "x"],
        &["skip", "--why", "y"],
        &["finish"],
    ] {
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
        assert_eq!(
            report["loops"][0]["commits"],
            json!([sandbox.git(&["rev-parse", "HEAD"])]),
            "{report}"
        );
    });
    sandbox.has_only_users_work();
}

#[test]
#[ignore = "needs strace"]
fn a_rollback_keeps_its_snapshot() {
    let sandbox = in_mid_iteration("", "mended\n");
    survives_every_kill(&sandbox, &["rollback"], || {
        let log = sandbox.step(&["log", "--json"]).json();
        has_saved(
            &sandbox,
            &log["log"].as_array().unwrap().last().unwrap()["snapshot"],
            "mended\n",
        );
    });
}

#[test]
#[ignore = "needs strace"]
fn the_last_failure_parks_the_change_and_buys_no_further_try() {
    let sandbox = in_mid_iteration("[loop]\nretries = 0\n", "SYNTAX\n");
    survives_every_kill(&sandbox, &["commit", "-m", "x"], || {
        has_saved(
            &sandbox,
            &sandbox.loop_status()["targets"][0]["snapshot"],
            "SYNTAX\n",
        );
    });
}

//! `gate run`, with shell scripts for workers.

mod agents;
mod limits;
mod misbehaving;
mod overnight;
mod protecting;
mod pushing;
mod recovery;
mod sharing;
mod working;
mod worktrees;

use std::process::Child;

use serde_json::Value;

use crate::sandbox::{GATE, Ran, Sandbox, eventually, start};

/// `lint` passes at the start. `test` fails while any file under `src` says `broken`.
const CONFIG: &str = r#"
[files]
forbidden = ["locked.txt"]
[checks.preflight]
lint = "! grep -rn SYNTAX src"
[checks.full]
test = "! grep -rn broken src"
[loop]
retries = 1
"#;

const MEND_ONE: &str = r#"echo mended > "$(grep -rl broken src | sort | head -n 1)""#;
const MEND_ALL: &str = "echo mended | tee src/a.py > src/b.py";

/// The review of the goal that ends a run is approved, and takes no turn.
const APPROVE_GOAL: &str = "cat > ~/prompt.of.$$
if grep -q 'This is the whole of the work' ~/prompt.of.$$; then echo VERDICT: APPROVE; exit; fi";

/// Tells the test that the worker has come this far, and waits for its word.
const PAUSE: &str = "touch ~/paused; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done";

/// A repository with two broken files, and the agent `stub`.
struct Project(Sandbox);

impl std::ops::Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    fn new(worker: &str) -> Self {
        let project = Self(Sandbox::new());
        project.project_config(CONFIG);
        for file in ["src/a.py", "src/b.py"] {
            project.write(file, "broken\n");
        }
        for file in ["locked.txt", "staged.txt", "unstaged.txt"] {
            project.write(file, "old\n");
        }
        project.commit_all("start");
        project.configure("");
        project.hire(worker);
        project
    }

    fn configure(&self, more: &str) {
        self.user_config(&format!("{more}\n[agents.stub]\ncommand = ['~/stub']\n"));
    }

    /// The script has its turn's number in `$n`. Its prompt is kept in `~/prompt.$n`.
    fn hire(&self, worker: &str) {
        self.script(
            "~/stub",
            &format!("{APPROVE_GOAL}\necho >> ~/turns; n=$(($(wc -l < ~/turns))); mv ~/prompt.of.$$ ~/prompt.$n\n{worker}"),
        );
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.gate(&[&["run", "stub", "--goal", "Mend it"], args].concat())
    }

    fn start_until_paused(&self, args: &[&str]) -> Child {
        let child = start(self.command(GATE).args(["run", "stub"]).args(args));
        eventually("the worker", || {
            self.path("~/paused").exists().then_some(())
        });
        child
    }

    fn signal(&self, child: &Child, signal: &str) {
        crate::sandbox::run(
            self.command("sh")
                .args(["-c", &format!("kill -s {signal} {}", child.id())]),
            "",
        )
        .ok();
    }

    fn turns(&self) -> usize {
        std::fs::read(self.path("~/turns"))
            .unwrap_or_default()
            .len()
    }

    fn prompt(&self, turn: usize) -> String {
        self.read(&format!("~/prompt.{turn}"))
    }

    fn status(&self) -> Value {
        self.gate(&["loop", "status", "--json"]).ok().json()
    }

    /// The subjects of the commits since the start, oldest first.
    fn landed(&self) -> Vec<String> {
        self.git(&["log", "--reverse", "--format=%s"])
            .lines()
            .skip(1)
            .map(String::from)
            .collect()
    }

    /// Whether any snapshot holds this text.
    fn has_saved(&self, text: &str) -> bool {
        let blobs = self.path(".git/gate/snapshots/blobs");
        let holds_text = |file: &std::path::PathBuf| {
            String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(text)
        };
        blobs.exists() && crate::sandbox::files_in(&blobs).iter().any(holds_text)
    }

    /// Whether the process whose id is in this file runs. A zombie does not.
    fn is_alive(&self, file: &str) -> bool {
        let pid = self.read(file);
        let state = match std::fs::read_to_string(format!("/proc/{}/stat", pid.trim())) {
            Ok(stat) => stat.rsplit(") ").next().unwrap().to_owned(),
            Err(_) if cfg!(target_os = "linux") => String::new(),
            Err(_) => {
                crate::sandbox::run(
                    self.command("ps").args(["-o", "stat=", "-p", pid.trim()]),
                    "",
                )
                .stdout
            }
        };
        !state.trim().is_empty() && !state.trim().starts_with('Z')
    }
}

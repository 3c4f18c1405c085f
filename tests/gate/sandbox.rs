//! A scratch home with a git repository in it, and ways to run gate there.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const GATE: &str = env!("CARGO_BIN_EXE_gate");
pub const SESSION: &str = "session-1";
pub const OPUS: &str = "claude-opus-5-6";
pub const SONNET: &str = "claude-sonnet-5-6";

pub struct Sandbox {
    _dir: tempfile::TempDir,
    pub home: PathBuf,
    /// `app` in the home: a repository with no commit yet.
    pub repo: PathBuf,
    /// `TMPDIR`, beside the home.
    pub temp: PathBuf,
    /// Variables beyond the few that every command gets.
    pub env: Vec<(String, String)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// What a hook answered. `Null` is silence.
#[derive(Debug, PartialEq)]
pub struct Answer(pub Value);

impl Sandbox {
    pub fn new() -> Self {
        let dir = tempfile::Builder::new()
            .prefix("gate-test-")
            .tempdir()
            .unwrap();
        let top = dir.path().canonicalize().unwrap();
        let (home, temp) = (top.join("home"), top.join("tmp"));
        let sandbox = Self {
            _dir: dir,
            repo: home.join("app"),
            home,
            temp,
            env: Vec::new(),
        };
        fs::create_dir_all(&sandbox.repo).unwrap();
        fs::create_dir_all(&sandbox.temp).unwrap();
        sandbox.write(
            "~/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        );
        sandbox.git(&["init", "-q", "--template="]);
        sandbox
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// A path in the repository, or in the home if it starts with `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| self.repo.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes an executable shell script. A shell does the writing: a file that this process had open for writing
    /// could be held by another test's half-started child, and fail to run with "text file busy".
    pub fn script(&self, path: &str, body: &str) -> PathBuf {
        let path = self.path(path);
        let mut writer = self.command("sh");
        writer
            .args(["-c", r#"mkdir -p "${0%/*}" && cat > "$0" && chmod +x "$0""#])
            .arg(&path);
        run(&mut writer, format!("#!/bin/sh\n{body}\n")).ok();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn user_config(&self, toml: &str) {
        self.write("~/.config/gate/config.toml", toml);
    }

    pub fn project_config(&self, toml: &str) {
        self.write(".gate/config.toml", toml);
    }

    /// A program to run in the repository, with gate first on its `PATH`.
    #[expect(
        clippy::disallowed_methods,
        reason = "tests find git where the user has it"
    )]
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [Path::new(GATE).parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.repo)
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", &self.home)
            .env("TMPDIR", &self.temp)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("TZ", "UTC");
        command.envs(self.env.iter().cloned());
        command
    }

    /// gate, as a person runs it.
    pub fn gate(&self, args: &[&str]) -> Ran {
        run(self.command(GATE).args(args), "")
    }

    /// A program, as an agent's shell runs it in [`SESSION`].
    pub fn as_agent(&self, program: &str, args: &[&str]) -> Ran {
        run(
            self.command(program)
                .args(args)
                .env("CLAUDECODE", "1")
                .env("CLAUDE_CODE_SESSION_ID", SESSION),
            "",
        )
    }

    /// git's trimmed output. It must succeed.
    pub fn git(&self, args: &[&str]) -> String {
        run(self.command("git").args(args), "")
            .ok()
            .stdout
            .trim_end()
            .to_owned()
    }

    pub fn commit_all(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// A Claude Code payload in [`SESSION`], with these fields added.
    pub fn event(&self, name: &str, fields: Value) -> Value {
        let common = json!({
            "session_id": SESSION, "cwd": self.repo, "permission_mode": "default", "hook_event_name": name,
        });
        merged(common, fields)
    }

    /// A `PreToolUse` payload from a sonnet session, with a call id of its own.
    pub fn call(&self, tool: &str, input: Value) -> Value {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let id = format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed));
        self.event(
            "PreToolUse",
            json!({"model": SONNET, "tool_name": tool, "tool_input": input, "tool_use_id": id}),
        )
    }

    pub fn hook(&self, payload: &Value) -> Answer {
        self.hook_in("claude", payload)
    }

    pub fn hook_in(&self, host: &str, payload: &Value) -> Answer {
        Answer::of(run(
            self.command(GATE).args(["hook", "--harness", host]),
            payload.to_string(),
        ))
    }

    /// `gate loop finish` in [`SESSION`], with a verifier that approves the goal if it is asked.
    pub fn finish_loop(&self, options: &[&str]) -> Ran {
        let finish = || self.as_agent(GATE, &[&["loop", "finish"], options].concat());
        let first = finish();
        if !first.stdout.contains("gate:verifier") {
            return first;
        }
        self.approve_as_verifier();
        finish()
    }

    pub fn approve_as_verifier(&self) {
        let verifier = json!({
            "agent_id": "goal-verifier", "agent_type": "gate:verifier",
            "last_assistant_message": "VERDICT: APPROVE",
        });
        for event in ["SubagentStart", "SubagentStop"] {
            self.hook(&self.event(event, verifier.clone()));
        }
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.hook(&self.call("Bash", json!({"command": command})))
    }

    pub fn edit(&self, path: &str) -> Answer {
        self.hook(&self.call(
            "Write",
            json!({"file_path": self.path(path), "content": "new"}),
        ))
    }
}

/// `base` with the top-level fields of `more` added or replaced.
pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

/// Every file in a folder, however deep.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

pub fn start(command: &mut Command) -> Child {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

pub fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = start(command);
    // A program may rightly exit before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    finish(child)
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "gave up waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts that either stream has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl Answer {
    /// A hook always exits 0 and says nothing on standard error.
    #[track_caller]
    pub fn of(ran: Ran) -> Self {
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
        Self(if ran.stdout.is_empty() {
            Value::Null
        } else {
            ran.json()
        })
    }

    /// `deny`, `ask` or `block`; `allow` if there is no decision.
    pub fn decision(&self) -> &str {
        let decision = self.0["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .or(self.0["decision"].as_str());
        assert_ne!(
            decision,
            Some("allow"),
            "a bare allow skips the user's own prompt"
        );
        decision.unwrap_or("allow")
    }

    pub fn reason(&self) -> &str {
        self.0["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .or(self.0["reason"].as_str())
            .unwrap_or("")
    }

    /// Asserts the decision, and that its reason has this text.
    #[track_caller]
    pub fn is(&self, decision: &str, because: &str) -> &Self {
        assert!(
            self.decision() == decision && self.reason().contains(because),
            "{:#}",
            self.0
        );
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self.0, Value::Null);
    }

    /// The id in a refusal's `gate approve <id>`.
    #[track_caller]
    pub fn approval_id(&self) -> String {
        let (_, rest) = self
            .reason()
            .split_once("gate approve ")
            .unwrap_or_else(|| panic!("{:#}", self.0));
        rest.chars()
            .take_while(char::is_ascii_alphanumeric)
            .collect()
    }
}

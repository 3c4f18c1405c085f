//! Runs the `git` program. Arguments are never seen by a shell, and paths come back as bytes.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::sys::{group, paths, signals};

#[derive(Debug)]
pub struct Git {
    command: Command,
    input: Vec<u8>,
    bound: Option<Bound>,
}

#[derive(Debug, Clone, Copy)]
struct Bound {
    time: Duration,
    tolerated_signals: u32,
}

static IS_DETACHED: AtomicBool = AtomicBool::new(false);

/// From now on a Ctrl-C at the terminal reaches neither git nor its hooks, and they cannot prompt there.
pub fn detach() {
    IS_DETACHED.store(true, Ordering::SeqCst);
}

/// Settings that come before every subcommand. A file system monitor is a command that the repository chooses.
const SETTINGS: [&str; 5] = [
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
];

impl Git {
    /// It inherits `GIT_INDEX_FILE` and the like, which inside a git hook say what is being committed.
    pub fn at(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command
            .current_dir(dir)
            .args(SETTINGS)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Self {
            command,
            input: Vec::new(),
            bound: None,
        }
    }

    pub fn args<T: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = T>) -> Self {
        self.command.args(args);
        self
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Takes pathspecs as file names, so that `*` and `:` in one mean nothing.
    pub fn literal(self) -> Self {
        self.env("GIT_LITERAL_PATHSPECS", "1")
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self {
            input: input.into(),
            ..self
        }
    }

    /// Gives the paths on standard input, each ended by a NUL.
    pub fn input_paths<T: AsRef<Path>>(mut self, paths: impl IntoIterator<Item = T>) -> Self {
        for path in paths {
            self.input
                .extend(path.as_ref().as_os_str().as_encoded_bytes());
            self.input.push(0);
        }
        self
    }

    /// For a command that runs hooks. Once git is detached, gate has to end it in the terminal's stead.
    pub fn bounded(self, time: Duration, tolerated_signals: u32) -> Self {
        Self {
            bound: Some(Bound {
                time,
                tolerated_signals,
            }),
            ..self
        }
    }

    /// The whole outcome, whatever the exit code.
    pub fn output(&mut self) -> Result<Output> {
        self.command.stdin(if self.input.is_empty() {
            Stdio::null()
        } else {
            Stdio::piped()
        });
        let is_detached = IS_DETACHED.load(Ordering::SeqCst);
        if is_detached {
            group::lead(&mut self.command);
        }
        let mut child = self
            .command
            .spawn()
            .context("cannot run git; is it installed?")?;
        let input = &self.input;
        std::thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take() {
                // If git stops reading, its exit code says why.
                scope.spawn(move || stdin.write_all(input));
            }
            let ((_running, ended), leader) = (mpsc::channel(), child.id());
            if let Some(bound) = self.bound.filter(|_| is_detached) {
                scope.spawn(move || bound.enforce(leader, &ended));
            }
            child.wait_with_output().context("cannot read git's output")
        })
    }

    /// Standard output, or an error with git's own words.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if !output.status.success() {
            let verb = self
                .command
                .get_args()
                .nth(SETTINGS.len())
                .unwrap_or_default();
            bail!(
                "git {} failed: {}",
                verb.display(),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }

    /// Standard output without its last line break.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?)
            .trim_end()
            .to_owned())
    }

    /// The paths that a command given `-z` prints.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(self
            .bytes()?
            .split(|&byte| byte == 0)
            .filter(|path| !path.is_empty())
            .map(paths::from_bytes)
            .collect())
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// For a question that git answers with its exit code.
    pub fn succeeds(mut self) -> Result<bool> {
        Ok(self.output()?.status.success())
    }
}

impl Bound {
    /// Returns once `ended` is disconnected, or git's group is killed.
    fn enforce(self, leader: u32, ended: &Receiver<()>) {
        let (start, outlasts) = (Instant::now(), |time| {
            ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
        });
        while outlasts(Duration::from_millis(20)) {
            if signals::count() > self.tolerated_signals || start.elapsed() > self.time {
                // Asked first, so that git removes its lock files.
                group::end_led_by(leader, false);
                if outlasts(Duration::from_secs(2)) {
                    group::end_led_by(leader, true);
                }
                return;
            }
        }
    }
}

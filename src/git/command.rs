//! Runs the `git` program. Arguments are never seen by a shell, and paths come back as bytes.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::sys::{child_env, group, paths, signals};

#[derive(Debug)]
pub struct Git {
    command: Command,
    input: Vec<u8>,
    watchdog: Option<Watchdog>,
}

/// Stops a detached git that takes too long, or when the user interrupts gate.
#[derive(Debug, Clone, Copy)]
struct Watchdog {
    timeout: Duration,
    tolerated_signals: u32,
}

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const KILL_DELAY: Duration = Duration::from_secs(2);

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
            watchdog: None,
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

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Gives these on standard input, each ended by a line break.
    pub fn input_lines<T: AsRef<str>>(mut self, lines: impl IntoIterator<Item = T>) -> Self {
        for line in lines {
            self.input.extend(line.as_ref().as_bytes());
            self.input.push(b'\n');
        }
        self
    }

    /// Gives the paths on standard input, each ended by a NUL.
    pub fn input_paths<T: AsRef<Path>>(mut self, paths: impl IntoIterator<Item = T>) -> Self {
        for path in paths {
            self.input.extend(paths::to_bytes(path.as_ref()));
            self.input.push(0);
        }
        self
    }

    /// For a command that runs hooks. Once git is detached, a Ctrl-C cannot reach it, so gate has to stop it.
    pub fn bounded(mut self, timeout: Duration, tolerated_signals: u32) -> Self {
        self.watchdog = Some(Watchdog {
            timeout,
            tolerated_signals,
        });
        self
    }

    /// The exit status and both outputs. A failure of git's is not an error here.
    pub fn output(&mut self) -> Result<Output> {
        if self.input.is_empty() {
            self.command.stdin(Stdio::null());
        } else {
            self.command.stdin(Stdio::piped());
        }
        child_env::apply(&mut self.command);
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
            // Dropping the sender tells the watchdog that git has exited.
            let (_sender, exited) = mpsc::channel();
            if is_detached && let Some(watchdog) = self.watchdog {
                let leader = child.id();
                scope.spawn(move || watchdog.watch(leader, &exited));
            }
            child.wait_with_output().context("cannot read git's output")
        })
    }

    /// Standard output, or an error with git's own words.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if !output.status.success() {
            bail!(
                "git {} failed: {}",
                self.subcommand().display(),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }

    /// The first argument that is neither an option nor a setting.
    fn subcommand(&self) -> &OsStr {
        for argument in self.command.get_args() {
            let bytes = argument.as_encoded_bytes();
            if !bytes.starts_with(b"-") && !bytes.contains(&b'=') {
                return argument;
            }
        }
        OsStr::new("")
    }

    /// Standard output without its last line break.
    pub fn text(self) -> Result<String> {
        let output = self.bytes()?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    pub fn lines(self) -> Result<Vec<String>> {
        Ok(self.text()?.lines().map(str::to_owned).collect())
    }

    /// The paths that a command given `-z` prints.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(records(&self.bytes()?).map(paths::from_bytes).collect())
    }

    pub fn run(self) -> Result<()> {
        self.bytes()?;
        Ok(())
    }

    /// For a question that git answers with its exit code.
    pub fn succeeds(mut self) -> Result<bool> {
        Ok(self.output()?.status.success())
    }
}

/// The NUL-ended records that a command given `-z` prints.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

impl Watchdog {
    /// Returns once git has exited, or its process group has been killed.
    fn watch(self, leader: u32, exited: &Receiver<()>) {
        let start = Instant::now();
        while is_running_after(exited, POLL_INTERVAL) {
            if signals::count() > self.tolerated_signals || start.elapsed() > self.timeout {
                // Ask first, so that git removes its lock files.
                group::end_led_by(leader, false);
                if is_running_after(exited, KILL_DELAY) {
                    group::end_led_by(leader, true);
                }
                return;
            }
        }
    }
}

fn is_running_after(exited: &Receiver<()>, wait: Duration) -> bool {
    exited.recv_timeout(wait) == Err(RecvTimeoutError::Timeout)
}

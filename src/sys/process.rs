//! Runs a check or a worker to its end. Nothing that it starts outlives it, and its output never piles up in memory.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::group::Group;
use super::log::Log;
use super::signals;

/// How long a job has between being asked to end and being killed.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// How often the clock, `must_end` and the signals are looked at.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A longer line reaches the log but not [`Job::on_line`].
const MAX_LINE: usize = 4 << 20;

/// What git tells its hooks about the commit in hand. With these, a test suite's own `git` would write into it.
const GIT_HOOK_VARIABLES: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_CONFIG_PARAMETERS",
    "GIT_AUTHOR_DATE",
    "GIT_REFLOG_ACTION",
];

pub type OnLine<'a> = &'a mut dyn FnMut(&str);

pub struct Job<'a> {
    /// The program, with its arguments, folder and environment. The job sets its streams.
    pub command: Command,
    /// Standard input.
    pub input: Vec<u8>,
    pub log: PathBuf,
    /// Where standard error goes, if not into `log`.
    pub error_log: Option<PathBuf>,
    pub timeout: Option<Duration>,
    /// Asked again and again while the job runs. Ends it once it says yes.
    pub must_end: Option<&'a mut dyn FnMut() -> bool>,
    /// The job ends once [`signals::count`] is above this.
    pub tolerated_signals: u32,
    /// Sees each line of `log` as it comes.
    pub on_line: Option<OnLine<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ended {
    /// By itself. Death by a signal is 128 plus its number, as in a shell.
    Exited(i32),
    TimedOut,
    /// By `must_end`, or by a signal to gate.
    Cancelled,
    /// There is no such program, or it is not executable.
    NotFound,
}

enum Message {
    Output(Vec<u8>),
    ErrorOutput(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

impl Job<'_> {
    pub fn new(command: Command, log: PathBuf) -> Self {
        Self {
            command,
            input: Vec::new(),
            log,
            error_log: None,
            timeout: None,
            must_end: None,
            tolerated_signals: 0,
            on_line: None,
        }
    }

    pub fn run(mut self) -> Result<Ended> {
        let mut sink = Sink {
            log: create_log(&self.log)?,
            error_log: None,
            line: Vec::new(),
            on_line: self.on_line.take(),
        };
        if let Some(path) = &self.error_log {
            sink.error_log = Some(create_log(path)?);
        }
        let (group, messages) = match self.start() {
            Ok(started) => started,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::PermissionDenied
                ) =>
            {
                return Ok(Ended::NotFound);
            }
            Err(error) => {
                let program = self.command.get_program().display();
                return Err(error).context(format!("cannot run {program}"));
            }
        };
        let start = Instant::now();
        let ended = loop {
            if let Some(status) = sink.receive(&messages, POLL_INTERVAL) {
                let status = status.context("cannot wait for a child process")?;
                break Ended::Exited(exit_code(status));
            }
            if let Some(ended) = self.reason_to_end(start) {
                group.terminate();
                sink.receive(&messages, GRACE_PERIOD);
                break ended;
            }
        };
        drop(group);
        // Bounded, because a daemon that left the group may hold the pipe open for ever.
        while sink.receive(&messages, GRACE_PERIOD).is_some() {}
        sink.end_line();
        Ok(ended)
    }

    fn reason_to_end(&mut self, start: Instant) -> Option<Ended> {
        if signals::count() > self.tolerated_signals {
            return Some(Ended::Cancelled);
        }
        if let Some(must_end) = &mut self.must_end
            && must_end()
        {
            return Some(Ended::Cancelled);
        }
        if start.elapsed() >= self.timeout? {
            return Some(Ended::TimedOut);
        }
        None
    }

    fn start(&mut self) -> io::Result<(Group, Receiver<Message>)> {
        let (output, writer) = io::pipe()?;
        let errors = if self.error_log.is_some() {
            Stdio::piped()
        } else {
            writer.try_clone()?.into()
        };
        let stdin = if self.input.is_empty() {
            Stdio::null()
        } else {
            Stdio::piped()
        };
        self.command.stdin(stdin);
        super::child_env::apply_to_job(&mut self.command);
        for name in GIT_HOOK_VARIABLES {
            if !self.command.get_envs().any(|(given, _)| given == *name) {
                self.command.env_remove(name);
            }
        }
        let (group, child) = Group::spawn(self.command.stdout(writer).stderr(errors))?;
        // The command holds the pipe's writing end, and the reader would never see the end of it.
        self.command.stdout(Stdio::null()).stderr(Stdio::null());
        let messages = spawn_io_threads(child, std::mem::take(&mut self.input), output);
        Ok((group, messages))
    }
}

fn create_log(path: &Path) -> Result<Log> {
    Log::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// Feeds the child, reads it and waits for it, each on a thread. A full queue holds the child back.
fn spawn_io_threads(mut child: Child, input: Vec<u8>, output: io::PipeReader) -> Receiver<Message> {
    let (sender, messages) = mpsc::sync_channel(16);
    if let Some(mut stdin) = child.stdin.take() {
        std::thread::spawn(move || stdin.write_all(&input));
    }
    if let Some(errors) = child.stderr.take() {
        forward(errors, sender.clone(), Message::ErrorOutput);
    }
    forward(output, sender.clone(), Message::Output);
    std::thread::spawn(move || sender.send(Message::Exit(child.wait())));
    messages
}

fn forward(
    mut stream: impl Read + Send + 'static,
    to: SyncSender<Message>,
    message: fn(Vec<u8>) -> Message,
) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            let Ok(()) = to.send(message(buffer[..count].to_vec())) else {
                break;
            };
        }
    });
}

struct Sink<'a> {
    log: Log,
    error_log: Option<Log>,
    line: Vec<u8>,
    on_line: Option<OnLine<'a>>,
}

impl Sink<'_> {
    /// Stores output until the child exits, the streams close or the time is up. A full disk loses only output.
    fn receive(
        &mut self,
        messages: &Receiver<Message>,
        time: Duration,
    ) -> Option<io::Result<ExitStatus>> {
        let start = Instant::now();
        loop {
            match messages.recv_timeout(time.checked_sub(start.elapsed())?) {
                Ok(Message::Output(bytes)) => {
                    let _ = self.log.append(&bytes);
                    self.split_lines(&bytes);
                }
                Ok(Message::ErrorOutput(bytes)) => {
                    if let Some(log) = &mut self.error_log {
                        let _ = log.append(&bytes);
                    }
                }
                Ok(Message::Exit(status)) => return Some(status),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn split_lines(&mut self, bytes: &[u8]) {
        if self.on_line.is_none() {
            return;
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.line.len() <= MAX_LINE {
                self.line.extend(piece);
            }
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if let Some(on_line) = &mut self.on_line
            && (1..=MAX_LINE).contains(&self.line.len())
        {
            on_line(String::from_utf8_lossy(&self.line).trim_end());
        }
        self.line.clear();
    }
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// A command that gives a line to the system's shell.
#[cfg(unix)]
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// `cmd` does not know the escapes of other programs' arguments. With `/s` it takes what is inside the outer quotes.
#[cfg(windows)]
pub fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/d /s /c \"{line}\""));
    command
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_job_reads_its_input_and_has_its_streams_kept_apart() {
        let dir = tempfile::tempdir().unwrap();
        let log = dir.path().join("out");
        let errors = dir.path().join("err");
        let mut lines = Vec::new();
        let mut collect = |line: &str| lines.push(line.to_owned());
        let job = Job::new(shell("cat; echo oops >&2; exit 3"), log.clone());
        let job = Job {
            input: b"a\nb".to_vec(),
            error_log: Some(errors.clone()),
            on_line: Some(&mut collect),
            ..job
        };
        assert_eq!(job.run().unwrap(), Ended::Exited(3));
        assert_eq!(lines, ["a", "b"]);
        assert_eq!(
            [log, errors].map(|file| std::fs::read_to_string(file).unwrap()),
            ["a\nb", "oops\n"]
        );
    }

    #[test]
    fn must_end_ends_a_job() {
        let dir = tempfile::tempdir().unwrap();
        let is_ready = std::cell::Cell::new(false);
        let mut on_line = |_: &str| is_ready.set(true);
        let mut must_end = || is_ready.get();
        let mut job = Job::new(shell("echo ready; sleep 600"), dir.path().join("out"));
        job.on_line = Some(&mut on_line);
        job.must_end = Some(&mut must_end);
        assert_eq!(job.run().unwrap(), Ended::Cancelled);
    }
}

//! Runs one worker or verifier to its end, and accounts for it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::agenda::Agenda;
use super::{Run, remotes};
use crate::domain::marker;
use crate::domain::text::clipped;
use crate::domain::time::Span;
use crate::hosts::Host;
use crate::hosts::worker::{self, Ending, Stream};
use crate::install::{self, Program, Survey};
use crate::loops::Phase;
use crate::loops::state::Loop;
use crate::rules::budget::Cap;
use crate::store::journal::{self, Entry, Kind, Outcome};
use crate::sys::process::{Ended, Job};
use crate::sys::{clock, env, files, paths, program, stragglers, tail};

/// The first Ctrl-C lets the step in hand finish.
pub const TOLERATED_SIGNALS: u32 = 1;

const LOGS: &str = ".gate/run/loops";
const KEPT_LOOPS: usize = 10;

/// Set to `1` for a verifier, for a command that serves in both roles.
const VERIFIER_MARK: &str = "GATE_VERIFIER";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Worker,
    Verifier,
}

/// One worker's turn.
#[derive(Default)]
pub struct Shift {
    pub end: End,
    pub message: String,
}

#[derive(Default, PartialEq, Eq)]
pub enum End {
    #[default]
    InGoodOrder,
    /// Before it was done, for this reason. The next worker may do better.
    Early(String),
    TimedOut(Span),
    Cancelled,
    /// The model, the login or the program is at fault.
    Fatal(String),
}

impl Run {
    pub(super) fn launch(&mut self, role: Role, state: &Loop, prompt: &str) -> Result<Shift> {
        let (name, phase, words) = match role {
            Role::Worker => ("worker", Phase::Working, self.agent.command.clone()),
            Role::Verifier => ("verifier", Phase::Reviewing, self.agent.verifier.clone()),
        };
        let log = self.next_log(name)?;
        let error_log = log.with_extension("err");
        let (words, input) =
            worker::fill(&words, prompt, &log.with_extension("log").to_string_lossy());
        let left = state
            .terms
            .limits
            .time
            .0
            .saturating_sub(state.time_used(clock::now()));
        let timeout = self
            .allowance
            .timeout
            .0
            .min(Duration::from_secs(left.as_secs() + 1));
        self.workers += 1;
        self.live.log = Some(paths::lossy(&log));
        self.enter(phase)?;

        let spec = self.agenda.as_ref().and_then(Agenda::spec_path);
        let subject = state
            .target()
            .and_then(|target| target.path.as_deref())
            .or(spec);
        let (mut stream, spinner) = (
            Stream::default(),
            self.display.shift(state, &self.agent.name, name, subject),
        );
        spinner.show(self.live.tokens);
        let mut on_line = |line: &str| {
            stream.read(line);
            spinner.show(self.live.tokens.saturating_add(stream.tokens()));
        };
        let ended = Job {
            input,
            error_log: Some(error_log.clone()),
            timeout: Some(timeout),
            tolerated_signals: TOLERATED_SIGNALS,
            on_line: Some(&mut on_line),
            ..Job::new(self.command(&words, role, state)?, log)
        }
        .run();
        drop(spinner);
        stragglers::end(marker::RUN, &self.live.id);
        self.hide_logs()?;
        self.agent
            .host
            .into_iter()
            .for_each(|host| stream.add_unreported(host));
        self.account(name, &stream);

        let end = match (ended?, stream.ending) {
            (Ended::Cancelled, _) => End::Cancelled,
            (Ended::NotFound, _) => End::Fatal(format!("`{}` cannot be run", words[0])),
            (_, Some(Ending::Error(why))) => End::Fatal(clipped(&why, 300)),
            (Ended::TimedOut, _) => End::TimedOut(Span(timeout)),
            (_, Some(Ending::CutShort(why))) => End::Early(why),
            (Ended::Exited(0), _) => End::InGoodOrder,
            (Ended::Exited(code), _) => self.judge_exit(code, &error_log, &stream.message),
        };
        // Until it is rolled back, half a change is still the work of a worker that did not finish.
        if matches!(end, End::InGoodOrder | End::Early(_)) {
            self.enter(Phase::Checking)?;
        }
        Ok(Shift {
            end,
            message: stream.message,
        })
    }

    /// A preset's client fails only for a reason that would recur, unless a signal ended it.
    fn judge_exit(&self, code: i32, error_log: &Path, message: &str) -> End {
        let is_worded = |line: &&str| line.contains(char::is_alphabetic);
        let worded = |line: &[u8]| {
            Some(&*String::from_utf8_lossy(line))
                .filter(is_worded)
                .map(|it| clipped(it, 300))
        };
        let complaint = tail::find_last(error_log, &[" ", "e"], worded);
        let said = complaint.or_else(|| {
            message
                .lines()
                .rev()
                .find(is_worded)
                .map(|line| clipped(line, 300))
        });
        let is_hopeless = said.as_deref().is_some_and(worker::is_hopeless);
        let why = format!(
            "it exited with code {code}{}",
            said.map(|said| format!(": {said}")).unwrap_or_default()
        );
        let is_fatal =
            is_hopeless || matches!(code, 126 | 127) || (self.agent.owner.is_none() && code < 128);
        if is_fatal {
            End::Fatal(why)
        } else {
            End::Early(why)
        }
    }

    fn command(&self, words: &[String], role: Role, state: &Loop) -> Result<Command> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .current_dir(&self.repo.root)
            .env("PWD", &self.repo.root);
        // The worker is a session of its own, even if an agent started the run.
        for name in marker::AGENT.iter().chain(marker::SESSION) {
            command.env_remove(name);
        }
        command
            .env(marker::GATE_AGENT, "1")
            .env(marker::WORKER, "1")
            .env(marker::RUN, &self.live.id);
        command.env("RALPH_ITERATION", state.iterations_used().to_string());
        command.env("MAX_ITERATIONS", state.terms.limits.iterations.to_string());
        command.envs((role == Role::Verifier).then_some((VERIFIER_MARK, "1")));
        command.envs(path_with_gate().map(|path| ("PATH", path)));
        command
            .envs(remotes::without_push(&self.repo)?.map(|settings| (remotes::VARIABLE, settings)));
        command.envs(self.agent.permissions(role == Role::Verifier));
        Ok(command)
    }

    fn enter(&mut self, phase: Phase) -> Result<()> {
        (self.live.phase, self.live.since) = (phase, clock::now());
        self.live.save(&self.repo)
    }

    /// Adds the worker's usage to the run's and to the journal.
    fn account(&mut self, role: &str, stream: &Stream) {
        self.live.tokens = self.live.tokens.saturating_add(stream.tokens());
        self.live.cost = self
            .live
            .cost
            .into_iter()
            .chain(stream.cost)
            .reduce(|a, b| a + b);
        let limited = [
            (
                self.allowance.tokens != Cap::Unlimited && self.live.tokens == 0,
                "tokens",
            ),
            (
                self.allowance.cost.is_some() && self.live.cost.is_none(),
                "cost",
            ),
        ];
        for (_, what) in limited
            .iter()
            .filter(|(is_blind, _)| *is_blind && self.workers == 1)
        {
            self.display.line(format_args!(
                "  {} reported no {what}, so that limit may never apply",
                self.agent.name
            ));
        }

        let mut usage = stream.usage.clone();
        // The hooks have recorded the agents that it launched.
        if let Some(session) = &stream.session_with_agents {
            let is_its = |entry: &Entry| {
                entry.kind == Kind::Agent && entry.session.as_ref() == Some(session)
            };
            for entry in journal::entries().flatten().filter(is_its) {
                if let Some(total) = entry.model.and_then(|model| usage.get_mut(&model)) {
                    *total = total.beyond(entry.usage.unwrap_or_default());
                }
            }
        }
        let entry = Entry {
            agent: Some(format!("{}-{}", self.live.id, self.workers)),
            session: Some(self.live.loop_id.clone()),
            project: Some(
                self.repo
                    .main_root()
                    .unwrap_or(&self.repo.root)
                    .to_string_lossy()
                    .into_owned(),
            ),
            ..Entry::new(
                Kind::Agent,
                Outcome::Finished,
                &format!("{role}:{}", self.agent.name),
            )
        };
        if usage.is_empty() {
            entry.record();
        }
        for (model, usage) in usage {
            let model = Some(model)
                .filter(|model| !model.is_empty())
                .or_else(|| self.agent.model.clone());
            Entry {
                model,
                usage: Some(usage),
                ..entry.clone()
            }
            .record();
        }
    }

    /// Gives a preset gate's hooks for this run, where the user has not installed them and the host allows it.
    pub(super) fn give_hooks(&mut self) -> Result<()> {
        let Some(survey) = self
            .agent
            .host
            .map(|host| Survey::of(host, &self.repo.root))
        else {
            return Ok(());
        };
        let advice = match (&survey.switched_off_by, survey.host) {
            (Some(switch), _) => format!("{switch} turns them off"),
            _ if survey.is_trusted() => return Ok(()),
            (_, Host::Codex) => {
                "run `gate register --harness codex`, and trust them in Codex's /hooks".to_owned()
            }
            (_, host) => {
                let file = self.repo.state_dir().join("run-hooks.json");
                let settings = install::settings_for_one_run(host, &Program::running()?);
                files::write_state(&file, settings.to_string().as_bytes())?;
                for words in [&mut self.agent.command, &mut self.agent.verifier] {
                    words.extend(["--settings".to_owned(), file.to_string_lossy().into_owned()]);
                }
                return Ok(());
            }
        };
        self.display.line(format_args!(
            "Note: workers run without gate's hooks, and are checked afterwards; {advice}"
        ));
        Ok(())
    }

    pub(super) fn logs(&self) -> PathBuf {
        self.repo.root.join(LOGS).join(&self.live.loop_id)
    }

    /// A resumed run numbers on from the last one.
    fn next_log(&self, role: &str) -> Result<PathBuf> {
        self.hide_logs()?;
        let number = |log: PathBuf| {
            log.file_name()?
                .to_str()?
                .split('-')
                .next()?
                .parse::<u32>()
                .ok()
        };
        let last = files::entries(&self.logs()).filter_map(number).max();
        Ok(self.logs().join(format!(
            "{:03}-{role}.jsonl",
            last.unwrap_or(0).saturating_add(1)
        )))
    }

    fn hide_logs(&self) -> Result<()> {
        files::write_state(
            &self.repo.root.join(LOGS).with_file_name(".gitignore"),
            b"*\n",
        )
    }

    pub(super) fn prune_logs(&self) {
        let folders = files::entries(&self.repo.root.join(LOGS));
        let is_a_loops = |name: &OsStr| {
            name.len() == 8 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
        };
        let mut folders: Vec<_> = folders
            .filter(|it| it.file_name().is_some_and(is_a_loops))
            .collect();
        folders.sort_by_cached_key(|folder| std::cmp::Reverse(files::modified(folder)));
        for old in folders
            .iter()
            .filter(|folder| **folder != self.logs())
            .skip(KEPT_LOOPS - 1)
        {
            let _ = fs::remove_dir_all(old);
        }
    }
}

/// `None` if a worker's shell will find gate as it is.
fn path_with_gate() -> Option<OsString> {
    let this = env::this_program()
        .ok()
        .filter(|_| program::on_path("gate").is_empty())?;
    std::env::join_paths(
        std::env::split_paths(&env::raw("PATH")?).chain(this.parent().map(PathBuf::from)),
    )
    .ok()
}

//! One event, and the facts about it. Each fact is looked up only if a rule asks for it, and only once.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

use crate::config::Config;
use crate::domain::event::{Event, Host, Kind};
use crate::domain::grant::Call;
use crate::domain::text::digest;
use crate::domain::verdict::{Finding, Reply, Verdict};
use crate::git::Repo;
use crate::hosts::{self, Adapter};
use crate::rules::launch::LaunchPolicy;
use crate::store::journal::{self, Entry, Outcome};
use crate::store::notices;
use crate::store::session::Session;
use crate::sys::desktop::Urgency;
use crate::sys::{clock, env, paths};

pub struct Context<'a> {
    pub event: &'a Event,
    /// Set for `gate explain`: nothing is spent, saved, recorded or shown.
    pub dry_run: bool,
    /// Everything that the rules objected to, whether or not an exception lifted it.
    pub findings: RefCell<Vec<Finding>>,
    /// The id of the grant or approval that admitted the call.
    pub admitted_by: RefCell<Option<String>>,
    input: &'a str,
    words: RefCell<Reply>,
    real_cwd: OnceCell<PathBuf>,
    repo: OnceCell<Option<Repo>>,
    config: OnceCell<Config>,
    launch_policy: OnceCell<LaunchPolicy>,
    caller_model: OnceCell<Option<String>>,
    call: OnceCell<Option<Call>>,
}

impl<'a> Context<'a> {
    /// `input` is the tool's input as it was sent.
    pub fn new(event: &'a Event, input: &'a str) -> Self {
        Self {
            event,
            dry_run: false,
            findings: RefCell::default(),
            admitted_by: RefCell::default(),
            input,
            words: RefCell::default(),
            real_cwd: OnceCell::new(),
            repo: OnceCell::new(),
            config: OnceCell::new(),
            launch_policy: OnceCell::new(),
            caller_model: OnceCell::new(),
            call: OnceCell::new(),
        }
    }

    pub fn dry_run(event: &'a Event) -> Self {
        Self {
            dry_run: true,
            ..Self::new(event, "")
        }
    }

    pub(super) fn host(&self) -> &'static dyn Adapter {
        hosts::adapter(self.event.host)
    }

    pub(super) fn session(&self) -> Session {
        Session::new(&self.event.session)
    }

    pub(super) fn real_cwd(&self) -> &PathBuf {
        self.real_cwd.get_or_init(|| paths::real(&self.event.cwd))
    }

    pub(super) fn repo(&self) -> Option<&Repo> {
        self.repo
            .get_or_init(|| Repo::around(self.real_cwd()))
            .as_ref()
    }

    /// An agent that leaves its project with `cd` is still under that project's rules.
    pub(super) fn config(&self) -> &Config {
        self.config.get_or_init(|| {
            let config = Config::load(self.real_cwd());
            let started_in = env::path("CLAUDE_PROJECT_DIR")
                .filter(|dir| config.project.is_none() && !self.event.cwd.starts_with(dir));
            started_in.map_or(config, |dir| Config::load(&paths::real(&dir)))
        })
    }

    /// The top of the project, or of the repository, or else the working folder.
    pub(super) fn root(&self) -> &PathBuf {
        let project = self.config().project.as_ref().map(|project| &project.root);
        project
            .or_else(|| Some(&self.repo()?.root))
            .unwrap_or(self.real_cwd())
    }

    pub(super) fn launch_policy(&self) -> &LaunchPolicy {
        self.launch_policy
            .get_or_init(|| self.config().launch_policy())
    }

    pub(super) fn caller_model(&self) -> Option<String> {
        self.caller_model
            .get_or_init(|| {
                self.event
                    .model
                    .clone()
                    .or_else(|| self.host().recorded_model(self.event))
            })
            .clone()
    }

    /// What other hooks on this call know it by. `None` if nothing tells it from the next call.
    pub(super) fn call(&self) -> Option<&Call> {
        let identify = || {
            let id = self.event.call.clone().or_else(|| self.recorded_call());
            let key = |own: &str| digest([self.event.session.as_str(), own])[..16].to_owned();
            let by_content = || {
                (self.event.host == Host::Droid).then(|| Call {
                    key: key(self.input),
                    seen: Some(clock::now()),
                })
            };
            id.map(|id| Call {
                key: key(&id),
                seen: None,
            })
            .or_else(by_content)
        };
        self.call.get_or_init(identify).as_ref()
    }

    /// Equal calls in one turn take their ids in order. Any hook that finds none left is on the last.
    fn recorded_call(&self) -> Option<String> {
        let mut ids = self.host().recorded_calls(self.event, self.input);
        let last = ids.pop();
        ids.into_iter()
            .find(|id| self.session().mark(&format!("call {id}")).is_first())
            .or(last)
    }

    /// True for only one of the hooks that see this call, so that `what` is recorded and announced once.
    pub(super) fn is_first_to(&self, what: &str) -> bool {
        let is_first = |call: &Call| {
            self.session()
                .mark(&format!("{what} {}", call.key))
                .is_first_within(Call::MOMENT)
        };
        !self.dry_run && self.call().is_none_or(is_first)
    }

    pub(super) fn entry(&self, kind: journal::Kind, outcome: Outcome, subject: &str) -> Entry {
        let project = self.repo().and_then(Repo::main_root).unwrap_or(self.root());
        Entry {
            host: Some(self.event.host.name().to_owned()),
            session: Some(self.event.session.clone()).filter(|id| !id.is_empty()),
            project: Some(project.to_string_lossy().into_owned()),
            ..Entry::new(kind, outcome, subject)
        }
    }

    /// Shows a desktop notification, unless one with the same `throttle` key was shown lately in this session.
    pub(super) fn notify(&self, urgency: Urgency, throttle: Option<&str>, title: &str, body: &str) {
        let config = self.config();
        let is_due = |key| {
            config.throttle().is_zero()
                || self.session().mark(key).is_first_within(config.throttle())
        };
        if !self.dry_run && config.can_notify() && throttle.is_none_or(is_due) {
            config.notify(urgency, title, body);
        }
    }

    pub(super) fn tell_agent(&self, line: String) {
        self.words.borrow_mut().context.push(line);
    }

    pub(super) fn tell_user(&self, line: String) {
        self.words.borrow_mut().notices.push(line);
    }

    /// Says that something of gate's is not working, once in a session.
    pub(super) fn warn(&self, line: String) {
        if self.dry_run || self.session().mark(&line).is_first() {
            self.tell_user(line);
        }
    }

    pub(super) fn reply(&self, verdict: Verdict) -> Reply {
        for problem in self
            .config
            .get()
            .into_iter()
            .flat_map(|config| &config.problems)
        {
            let line = format!("gate: {problem}");
            if self.dry_run || self.session().mark(&line).is_first() {
                self.tell_agent(line.clone());
                self.tell_user(line);
            }
        }
        let words = self.words.take();
        Reply {
            verdict,
            notices: self.shown_now(words.notices),
            ..words
        }
    }

    /// Claude Code drops a hook's message at some events and inside agents. Those wait for the next prompt or stop.
    fn shown_now(&self, lines: Vec<String>) -> Vec<String> {
        let Event {
            host,
            session,
            agent,
            kind,
            ..
        } = self.event;
        let is_dropped = matches!(
            kind,
            Kind::Spawn(_) | Kind::SettingsChanged(_) | Kind::AgentStart | Kind::SessionEnd
        ) || (*host == Host::Claude && agent.is_some());
        match kind {
            _ if self.dry_run => lines,
            _ if is_dropped && !lines.is_empty() => {
                notices::hold(session, lines);
                Vec::new()
            }
            Kind::Prompt(_) | Kind::Stop { .. } if !is_dropped => {
                [notices::take(session), lines].concat()
            }
            _ => lines,
        }
    }
}

//! One event, and what has been looked up about it so far. `facts` does the looking up.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::observed::Observed;
use crate::analysis::shell::Analysis;
use crate::checks::gates::tool_call::Held;
use crate::domain::discard::Discard;
use crate::domain::event::{Event, Kind, ToolResult};
use crate::domain::grant::Call;
use crate::domain::ledger::Ledger;
use crate::domain::text::digest;
use crate::hosts::Host;
use crate::loops::hooks::SessionLoop;
use crate::policy::InForce;
use crate::store::approvals::Key;
use crate::store::mark::Mark;
use crate::store::session::Session;
use crate::sys::clock;
use crate::sys::trace::debug;
use crate::undo::Loss;

pub struct Context<'a> {
    pub event: &'a Event,
    pub host: Host,
    pub policy: &'a InForce,
    /// The tool's input as it was sent.
    input: &'a str,

    pub caller_model: OnceCell<Option<String>>,
    pub analysis: OnceCell<Rc<Analysis>>,
    pub held: OnceCell<Held>,
    pub losses: RefCell<Vec<(Discard, Loss)>>,
    /// Set for the event that a checkpoint raises.
    pub observed: Option<Observed<'a>>,
    running_loop: OnceCell<Option<SessionLoop<'a>>>,
    pub identity: OnceCell<Identity>,
    pub ledger: OnceCell<LedgerCopy>,

    /// False once a grant or an approval could not be spent. None admits a call for free.
    pub can_spend: bool,
    /// What is not working, for the person to hear once.
    pub warnings: RefCell<Vec<String>>,
}

/// What other hooks know the call by.
#[derive(Default)]
pub struct Identity {
    pub call: Option<Call>,
    /// Set while the id is one of several that equal calls share, and this hook has yet to claim it.
    pub unclaimed: Option<Mark>,
}

pub struct LedgerCopy {
    pub text: Option<String>,
    pub ledger: Ledger,
}

impl<'a> Context<'a> {
    pub fn new(event: &'a Event, policy: &'a InForce, input: &'a str) -> Self {
        Self {
            event,
            host: policy.host,
            policy,
            input,
            caller_model: OnceCell::new(),
            analysis: OnceCell::new(),
            held: OnceCell::new(),
            losses: RefCell::default(),
            observed: None,
            running_loop: OnceCell::new(),
            identity: OnceCell::new(),
            ledger: OnceCell::new(),
            can_spend: true,
            warnings: RefCell::default(),
        }
    }

    pub fn session(&self) -> Session {
        Session::new(&self.event.session)
    }

    pub fn warn(&self, line: String) {
        self.warnings.borrow_mut().push(line);
    }

    pub fn warn_about_loop(&self, error: &anyhow::Error) {
        self.warn(format!("gate cannot hold the loop: {error:#}"));
    }

    pub fn warn_about_ledger(&self, error: &anyhow::Error) {
        let cause = error.root_cause();
        self.warn(format!(
            "gate cannot count launches, so its budgets do not hold: {cause}"
        ));
    }

    pub fn session_loop(&self) -> Option<&SessionLoop<'a>> {
        let found = self.running_loop.get_or_init(|| {
            let found = SessionLoop::running(self.event, self.policy).unwrap_or_else(|error| {
                self.warn_about_loop(&error);
                None
            });
            debug!("fact: a loop binds this session: {}", found.is_some());
            found
        });
        found.as_ref()
    }

    pub fn ledger_copy(&self) -> &LedgerCopy {
        self.ledger.get_or_init(|| {
            // The text is read first, so that a change between the two reads shows as a change.
            let text = self.session().ledger_text();
            let mut ledger = Ledger::default();
            if text.is_some() {
                ledger = self.session().ledger();
            }
            debug!("fact: ledger, with {} launches", ledger.launches.len());
            LedgerCopy { text, ledger }
        })
    }

    pub fn approval_key(&self) -> Option<Key> {
        match &self.event.kind {
            Kind::Tool(call) | Kind::ToolDone(ToolResult { call, .. }) => {
                let key = Key::new(&call.identity(), &self.event.cwd);
                Some(key.for_command(self.event.shell_command()))
            }
            _ => None,
        }
    }

    /// `None` if nothing tells this call from the next.
    pub fn known_call(&self) -> Option<&Call> {
        self.identity.get_or_init(|| self.identify()).call.as_ref()
    }

    /// A call that is known only by its content cannot be told from its repeat, and an approval admits no repeat.
    pub fn call_with_id(&self) -> Option<&Call> {
        self.known_call().filter(|call| call.seen.is_none())
    }

    fn identify(&self) -> Identity {
        let mut identity = Identity::default();
        if let Some(id) = &self.event.call {
            identity.call = Some(Call::with_id(self.key(id)));
            return identity;
        }
        if self.event.can.call_ids {
            return identity;
        }
        // Equal calls in one turn take their ids in order. Any hook that finds none left is on the last.
        let mut ids = self.host.adapter.recorded_calls(self.event, self.input);
        debug!("fact: {} recorded calls match this one", ids.len());
        let Some(mut own_id) = ids.pop() else {
            identity.call = Some(Call {
                key: self.key(self.input),
                seen: Some(clock::now()),
            });
            return identity;
        };
        for id in ids {
            let mark = self.session().mark(&format!("call {id}"));
            if !mark.is_set() {
                own_id = id;
                identity.unclaimed = Some(mark);
                break;
            }
        }
        identity.call = Some(Call::with_id(self.key(&own_id)));
        identity
    }

    fn key(&self, own: &str) -> String {
        digest([self.event.session.as_str(), own])[..16].to_owned()
    }
}

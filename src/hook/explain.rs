//! The verdict that a call would get, and the reasons for it. It is the hook's own code, run so that it changes nothing.

use std::path::Path;

use serde::Serialize;

use super::{Context, command, plan, respond};
use crate::analysis::script::{self, Bound, Count};
use crate::domain::event::{Action, Change, Edit, Event, Host, Kind, Request, Workflow};
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::{clipped, shell_word};
use crate::domain::verdict::{Severity, Verdict};
use crate::hosts::caller;
use crate::sys::{env, files};

/// The session's model, unless the person asking names one. A heavy one shows every objection.
const ASSUMED_MODEL: &str = "opus";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A workflow's file, name or text.
    Script,
    /// An edit to a file.
    Path,
    Command,
    /// A launch of an agent type.
    Agent,
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub kind: Topic,
    /// `allow`, `downgrade`, `ask` or `deny`.
    pub verdict: &'static str,
    pub findings: Vec<Objection>,
    /// The grant or approval that would lift the findings.
    pub admitted_by: Option<String>,
    /// The answer, word for word, if there is one.
    pub message: Option<String>,
    pub session_model: Option<String>,
    /// How gate read the input: a script's `agent()` calls, or a command's simple commands.
    pub steps: Vec<String>,
    /// How many agents a script starts.
    pub agents: Option<Agents>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Objection {
    pub rule: &'static str,
    pub severity: Severity,
    pub reason: String,
    pub way_forward: String,
}

#[derive(Debug, Serialize)]
pub struct Agents {
    pub at_least: u64,
    pub at_most: Option<u64>,
    pub unbounded_at_line: Option<u32>,
}

/// With no `topic`, it is told from `what`.
pub fn explain(what: &str, topic: Option<Topic>, model: Option<&str>, cwd: &Path) -> Explanation {
    let file = cwd.join(env::expand_home(what.into()));
    let kind = topic.unwrap_or_else(|| topic_of(what, &file));
    let session_model = model.unwrap_or(ASSUMED_MODEL).to_owned();
    let action = match kind {
        Topic::Script => Action::Workflow(workflow(what, &file)),
        Topic::Path => Action::Edit(vec![Edit {
            path: file,
            change: Change::Opaque("".into()),
        }]),
        Topic::Command => Action::Shell(what.to_owned()),
        Topic::Agent => Action::Launch(Request::Agent {
            agent_type: Some(what.to_owned()),
            model: None,
            tier: None,
            prompt: String::new(),
        }),
    };
    let event = Event {
        host: Host::Claude,
        session: caller::session().unwrap_or_default(),
        cwd: cwd.to_owned(),
        transcript: None,
        model: Some(session_model.clone()),
        agent: None,
        call: None,
        can_ask: true,
        kind: Kind::Tool(action.clone()),
    };
    let cx = Context::dry_run(&event);
    let reply = respond(&cx);
    let (verdict, message) = match reply.verdict {
        Verdict::Pass | Verdict::Pause { .. } => ("allow", None),
        Verdict::Downgrade(_) | Verdict::Rewrite(_) => ("downgrade", None),
        Verdict::Ask(message) => ("ask", Some(message)),
        Verdict::Deny(message) | Verdict::Halt(message) => ("deny", Some(message)),
    };
    let (steps, agents) = steps(&cx, &action);
    let findings = cx.findings.take().into_iter().map(|finding| Objection {
        rule: finding.rule.id,
        severity: finding.severity,
        reason: finding.reason,
        way_forward: finding.way_forward,
    });
    Explanation {
        kind,
        verdict,
        findings: findings.collect(),
        admitted_by: cx.admitted_by.take(),
        message,
        session_model: matches!(kind, Topic::Script | Topic::Agent).then_some(session_model),
        steps,
        agents,
        warnings: reply.notices,
    }
}

fn topic_of(what: &str, file: &Path) -> Topic {
    let is_workflow = |text: &str| {
        text.contains("export const meta")
            || script::analyze(text)
                .is_ok_and(|script| !script.calls.is_empty() || !script.nested.is_empty())
    };
    let is_javascript = file
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("js") || end.eq_ignore_ascii_case("mjs"));
    let is_one_word = !what.contains(|c: char| c.is_whitespace() || ";|&<>$`(".contains(c));
    let is_script = what.starts_with("workflow:")
        || what.trim_start().starts_with("export const meta")
        || (is_javascript
            && files::read_text(file, MAX_TEXT)
                .is_ok_and(|text| text.is_some_and(|text| is_workflow(&text))));
    // A command of one word has nothing for a rule to object to, so one word is a file's name.
    match (is_script, is_one_word || file.symlink_metadata().is_ok()) {
        (true, _) => Topic::Script,
        (false, true) => Topic::Path,
        (false, false) => Topic::Command,
    }
}

fn workflow(what: &str, file: &Path) -> Workflow {
    if file.is_file() {
        Workflow {
            script_path: Some(file.to_owned()),
            ..Workflow::default()
        }
    } else if what.contains('(') {
        Workflow {
            script: Some(what.to_owned()),
            ..Workflow::default()
        }
    } else {
        Workflow {
            name: Some(what.trim_start_matches("workflow:").to_owned()),
            ..Workflow::default()
        }
    }
}

fn steps(cx: &Context<'_>, action: &Action) -> (Vec<String>, Option<Agents>) {
    match action {
        Action::Workflow(call) => {
            let plan = plan::plan(cx, call).plan;
            let calls = plan.calls.iter().map(|call| {
                let models = call.outcomes.iter().map(|(_, model)| {
                    model
                        .as_ref()
                        .map_or("a model chosen at run time".to_owned(), ToString::to_string)
                });
                format!(
                    "{}: agent() on {}",
                    call.place(),
                    models.collect::<Vec<_>>().join("; or ")
                )
            });
            let agents = plan.unreadable.is_empty().then(|| plan.count.into());
            (
                calls.chain(plan.unreadable.iter().cloned()).collect(),
                agents,
            )
        }
        Action::Shell(text) => {
            let quoted = |words: &Vec<String>| {
                words
                    .iter()
                    .map(|word| shell_word(word))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            (
                command::analyse(text, &cx.event.cwd)
                    .commands
                    .iter()
                    .map(|words| clipped(&quoted(words), 200))
                    .collect(),
                None,
            )
        }
        _ => (Vec::new(), None),
    }
}

impl From<Count> for Agents {
    fn from(Count { at_least, at_most }: Count) -> Self {
        match at_most {
            Bound::AtMost(most) => Self {
                at_least,
                at_most: Some(most),
                unbounded_at_line: None,
            },
            Bound::Unbounded { line } => Self {
                at_least,
                at_most: None,
                unbounded_at_line: Some(line),
            },
        }
    }
}

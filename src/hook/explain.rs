//! The verdict that a call would get, and the reasons for it. It is the hook's own decision, and is never applied.

use std::path::Path;

use serde::Serialize;

use super::context::Context;
use crate::analysis::script::{self, Bound, Count};
use crate::domain::event::{Event, Kind};
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::{clipped, shell_word};
use crate::domain::tool_call::{Edit, Request, ToolCall, Workflow};
use crate::domain::verdict::{Finding, Severity, Verdict};
use crate::hosts::{Host, caller};
use crate::policy::InForce;
use crate::rules::decision::{Action, Decision};
use crate::rules::facts::DiskFacts;
use crate::rules::refusal;
use crate::rules::workflow::plan::Plan;
use crate::sys::{env, files};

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

/// With no `topic`, it is told from `what`. With no `model`, the session is on a heavy one, which shows every objection.
pub fn explain(what: &str, topic: Option<Topic>, model: Option<&str>, cwd: &Path) -> Explanation {
    let host = Host::DEFAULT;
    let policy = InForce::new(host, cwd);
    let model = model.or(host.models.heavy.first().copied());
    let file = cwd.join(env::expand_home(what.into()));
    if let Some(topic) = topic.or_else(|| evident_topic(what, &file)) {
        return explain_as(topic, what, model, &policy, cwd);
    }
    // A lone word that names no file is a command, unless only a file of that name would be objected to.
    let as_command = explain_as(Topic::Command, what, model, &policy, cwd);
    if !as_command.findings.is_empty() {
        return as_command;
    }
    let as_path = explain_as(Topic::Path, what, model, &policy, cwd);
    if !as_path.findings.is_empty() || what.contains(['/', '.']) {
        return as_path;
    }
    as_command
}

/// `None` for a lone word that names no file.
fn evident_topic(what: &str, file: &Path) -> Option<Topic> {
    if what.starts_with("workflow:")
        || what.trim_start().starts_with("export const meta")
        || is_workflow_file(file)
    {
        return Some(Topic::Script);
    }
    if file.symlink_metadata().is_ok() {
        return Some(Topic::Path);
    }
    if what.contains(|c: char| c.is_whitespace() || ";|&<>$`(".contains(c)) {
        return Some(Topic::Command);
    }
    None
}

fn is_workflow_file(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("js") && !extension.eq_ignore_ascii_case("mjs") {
        return false;
    }
    let Ok(Some(text)) = files::read_text(file, MAX_TEXT) else {
        return false;
    };
    if text.contains("export const meta") {
        return true;
    }
    script::analyse(&text).is_ok_and(|script| !script.calls.is_empty() || !script.nested.is_empty())
}

fn explain_as(
    topic: Topic,
    what: &str,
    model: Option<&str>,
    policy: &InForce,
    cwd: &Path,
) -> Explanation {
    let call = tool_call(topic, what, cwd);
    let mut event = Event::new(Kind::Tool(call.clone()), cwd.to_owned());
    event.can = policy.host.can;
    event.can_ask = true;
    event.session = caller::session().unwrap_or_default();
    event.model = model.map(String::from);
    let cx = Context::new(&event, policy, "");
    let decision = cx.decide();

    let mut explanation = Explanation {
        kind: topic,
        verdict: decision.verdict.name(),
        findings: decision
            .findings
            .iter()
            .chain(&decision.lifted)
            .map(Objection::from)
            .collect(),
        admitted_by: decision.admitted_by.clone(),
        message: None,
        session_model: None,
        steps: Vec::new(),
        agents: None,
        warnings: warnings(&cx, &decision),
    };
    if let Verdict::Ask | Verdict::Deny = decision.verdict {
        explanation.message = Some(refusal::render(
            &event,
            &decision.verdict,
            &decision.findings,
            None,
        ));
    }
    if let Topic::Script | Topic::Agent = topic {
        explanation.session_model = event.model.clone();
    }
    match &call {
        ToolCall::Workflow(workflow) => {
            let plan = Plan::of(&cx, cwd, workflow);
            explanation.steps = workflow_steps(&plan);
            if plan.unreadable.is_empty() {
                explanation.agents = Some(plan.count.into());
            }
        }
        ToolCall::Shell(command) => {
            for invocation in &cx.analyse(command).commands {
                let quoted: Vec<_> = invocation
                    .words
                    .iter()
                    .map(|word| shell_word(word))
                    .collect();
                explanation.steps.push(clipped(&quoted.join(" "), 200));
            }
        }
        _ => {}
    }
    explanation
}

fn tool_call(topic: Topic, what: &str, cwd: &Path) -> ToolCall {
    let file = cwd.join(env::expand_home(what.into()));
    match topic {
        Topic::Path => ToolCall::Edit(vec![Edit::of(file)]),
        Topic::Command => ToolCall::Shell(what.to_owned()),
        Topic::Agent => ToolCall::Launch(Request::Agent {
            agent_type: Some(what.to_owned()),
            model: None,
            tier: None,
            prompt: String::new(),
        }),
        Topic::Script => {
            let mut workflow = Workflow::default();
            if file.is_file() {
                workflow.script_path = Some(file);
            } else if what.contains('(') {
                workflow.script = Some(what.to_owned());
            } else {
                workflow.name = Some(what.trim_start_matches("workflow:").to_owned());
            }
            ToolCall::Workflow(workflow)
        }
    }
}

/// Everything that the person would be told beside the verdict.
fn warnings(cx: &Context<'_>, decision: &Decision) -> Vec<String> {
    let mut warnings = cx.warnings.take();
    for action in &decision.actions {
        if let Action::TellUser(line) = action {
            warnings.push(line.clone());
        }
    }
    for problem in cx.policy.problems() {
        warnings.push(format!("gate: {problem}"));
    }
    warnings
}

fn workflow_steps(plan: &Plan) -> Vec<String> {
    let mut steps = Vec::new();
    for call in &plan.calls {
        let mut models = Vec::new();
        for (_, model) in &call.outcomes {
            models.push(match model {
                Some(model) => model.to_string(),
                None => "a model chosen at run time".to_owned(),
            });
        }
        steps.push(format!(
            "{}: agent() on {}",
            call.place(),
            models.join("; or ")
        ));
    }
    steps.extend_from_slice(&plan.unreadable);
    steps
}

impl From<&Finding> for Objection {
    fn from(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.id,
            severity: finding.severity,
            reason: finding.reason.clone(),
            way_forward: finding.way_forward.clone(),
        }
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

//! The tools. Each answers as the same command's `--json` does. What only a person may do has no
//! tool.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rmcp::model::ToolAnnotations;
use rmcp::schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::{
    Add, Block, Check, Commit, Explain, Note, Nothing, Scan, Skip, Start, Status,
};
use crate::checks::gates::Judgement;
use crate::checks::rules::Rules;
use crate::checks::{Options, Stage};
use crate::git::Repo;
use crate::hook::{self, Topic};
use crate::loops::state::command::LoopOptions;
use crate::loops::{Engine, Reply, scan};
use crate::sys::env;

pub struct Tool {
    pub description: rmcp::model::Tool,
    pub call: Box<dyn Fn(Value) -> Result<Value> + Send + Sync>,
}

impl Tool {
    fn new<A, R>(name: &'static str, about: &'static str, run: fn(A) -> Result<R>) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + 'static,
    {
        let call = move |arguments| {
            let arguments = serde_json::from_value(arguments)
                .with_context(|| format!("bad arguments for {name}"))?;
            Ok(serde_json::to_value(run(arguments)?)?)
        };
        let description = rmcp::model::Tool::new(name, about, Arc::default());
        Self {
            description: description.with_input_schema::<A>(),
            call: Box::new(call),
        }
    }

    fn read_only(mut self) -> Self {
        let annotations = ToolAnnotations::new().read_only(true);
        self.description = self.description.annotate(annotations);
        self
    }
}

pub fn all() -> Vec<Tool> {
    vec![
        Tool::new(
            "loop_start",
            "Start a loop: fix its goal, checks and limits",
            start,
        ),
        Tool::new(
            "loop_add",
            "Queue files as targets, or add them to the current iteration",
            add,
        ),
        Tool::new(
            "loop_next",
            "Lock the next target and get its context",
            |Nothing {}| Ok(Engine::here()?.next()),
        ),
        Tool::new(
            "loop_commit",
            "Verify this iteration and commit only its files",
            |Commit { message }| Ok(Engine::here()?.commit(&message)),
        ),
        Tool::new(
            "loop_skip",
            "Close a target that needs no change",
            |Skip { path, why }| Ok(Engine::here()?.skip(path.as_deref(), &why)),
        ),
        Tool::new(
            "loop_block",
            "End the loop as blocked, which is never success",
            |Block { why }| Ok(Engine::here()?.block(&why)),
        ),
        Tool::new(
            "loop_rollback",
            "Undo this iteration, after a snapshot",
            |Nothing {}| Ok(Engine::here()?.rollback()),
        ),
        Tool::new(
            "loop_finish",
            "Succeed if the queue is empty and every check passes",
            |Nothing {}| Ok(Engine::here()?.finish()),
        ),
        Tool::new("loop_resume", "Go on with a paused loop", |Nothing {}| {
            Ok(Engine::here()?.resume(LoopOptions::default(), None))
        }),
        Tool::new(
            "loop_note",
            "Record something for later iterations",
            |Note { text }| Ok(Engine::here()?.note(&text)),
        ),
        Tool::new("check", "Run the project's checks", check),
        Tool::new(
            "loop_status",
            "Show each target's state and evidence",
            status,
        )
        .read_only(),
        Tool::new(
            "loop_log",
            "Show what has happened in the loop",
            |Nothing {}| Ok(Engine::here()?.log()),
        )
        .read_only(),
        Tool::new(
            "scan",
            "List the repository's files by role",
            |Scan { paths }| scan::scan(&paths),
        )
        .read_only(),
        Tool::new(
            "explain",
            "Show what gate would say to a command, an edit or a workflow",
            explain,
        )
        .read_only(),
    ]
}

fn start(args: Start) -> Result<Reply> {
    if let Some(command) = &args.until {
        require_allowed(command)?;
    }
    let time = match args.time {
        Some(time) => Some(time.parse().map_err(anyhow::Error::msg)?),
        None => None,
    };
    let options = LoopOptions {
        goal: Some(args.goal),
        until: args.until,
        iterations: args.iterations,
        time,
        no_commit: args.no_commit,
        allow_test_changes: false,
        adopt: Vec::new(),
    };
    Ok(Engine::here()?.start(options, None))
}

/// No hook sees a command that arrives as an argument, so it meets the shell guard here.
fn require_allowed(command: &str) -> Result<()> {
    let explanation = hook::explain(command, Some(Topic::Command), None, &Repo::here()?.root);
    if let Some(finding) = explanation.findings.first() {
        bail!("`until` is refused ({}): {}", finding.rule, finding.reason);
    }
    Ok(())
}

fn add(args: Add) -> Result<Reply> {
    let engine = Engine::here()?;
    if args.now {
        Ok(engine.widen(&args.paths))
    } else {
        Ok(engine.add(&args.paths, args.note.as_deref()))
    }
}

fn status(args: Status) -> Result<Reply> {
    let engine = Engine::here()?;
    if args.diff {
        Ok(engine.diff())
    } else {
        Ok(engine.status())
    }
}

fn check(args: Check) -> Result<Value> {
    let repo = Repo::here()?;
    let stage = if args.preflight_only {
        Stage::Preflight
    } else {
        Stage::Full
    };
    let rules = Rules::in_force(&repo)?.or_detected(&repo);
    let judgement = Judgement::of_checks(&repo, &rules, stage, Options::default())?;
    Ok(serde_json::to_value(judgement.summary())?)
}

fn explain(args: Explain) -> Result<Value> {
    let explanation = hook::explain(&args.what, None, args.model.as_deref(), &env::cwd()?);
    Ok(serde_json::to_value(explanation)?)
}

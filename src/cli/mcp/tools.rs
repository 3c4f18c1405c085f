//! The tools. Each answers as the same command's `--json` does, and none is one that only a person may use.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rmcp::model::ToolAnnotations;
use rmcp::schemars::{self, JsonSchema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

pub fn all() -> Vec<Tool> {
    let engine = Engine::for_agent;
    vec![
        tool(
            "loop_start",
            "Start a loop: fix its goal, checks and limits",
            start,
        ),
        tool(
            "loop_add",
            "Queue files as targets, or add them to the iteration in hand",
            move |Add { paths, note, now }| {
                Ok(if now {
                    engine()?.widen(&paths)
                } else {
                    engine()?.add(&paths, note.as_deref())
                })
            },
        ),
        tool(
            "loop_next",
            "Lock the next target and get its context",
            move |Nothing {}| Ok(engine()?.next()),
        ),
        tool(
            "loop_commit",
            "Verify this iteration and commit only its files",
            move |Commit { message }| Ok(engine()?.commit(&message)),
        ),
        tool(
            "loop_skip",
            "Close a target that needs no change",
            move |Skip { path, why }| Ok(engine()?.skip(path.as_deref(), &why)),
        ),
        tool(
            "loop_block",
            "End the loop as blocked, which is never success",
            move |Block { why }| Ok(engine()?.block(&why)),
        ),
        tool(
            "loop_rollback",
            "Undo this iteration, after a snapshot",
            move |Nothing {}| Ok(engine()?.rollback()),
        ),
        tool(
            "loop_finish",
            "Succeed if the queue is empty and every check passes",
            move |Nothing {}| Ok(engine()?.finish()),
        ),
        tool(
            "loop_resume",
            "Go on with a paused loop",
            move |Nothing {}| Ok(engine()?.resume(LoopOptions::default(), None)),
        ),
        tool(
            "loop_note",
            "Record something for later iterations",
            move |Note { text }| Ok(engine()?.note(&text)),
        ),
        tool("check", "Run the project's checks", check),
        reading(tool(
            "loop_status",
            "Show each target's state and evidence",
            move |Status { diff }| {
                Ok(if diff {
                    engine()?.diff()
                } else {
                    engine()?.status()
                })
            },
        )),
        reading(tool(
            "loop_log",
            "Show what has happened in the loop",
            move |Nothing {}| Ok(engine()?.log()),
        )),
        reading(tool(
            "scan",
            "List the repository's files by role",
            |Scan { paths }| scan::scan(&paths),
        )),
        reading(tool(
            "explain",
            "Show what gate would say to a command, an edit or a workflow",
            |Explain { what, model }| {
                Ok(hook::explain(&what, None, model.as_deref(), &env::cwd()?))
            },
        )),
    ]
}

fn tool<A, R>(
    name: &'static str,
    about: &'static str,
    run: impl Fn(A) -> Result<R> + Send + Sync + 'static,
) -> Tool
where
    A: DeserializeOwned + JsonSchema + 'static,
    R: Serialize,
{
    let call = move |arguments| {
        let arguments = serde_json::from_value(arguments)
            .with_context(|| format!("bad arguments for {name}"))?;
        Ok(serde_json::to_value(run(arguments)?)?)
    };
    Tool {
        description: rmcp::model::Tool::new(name, about, Arc::default()).with_input_schema::<A>(),
        call: Box::new(call),
    }
}

fn reading(tool: Tool) -> Tool {
    Tool {
        description: tool
            .description
            .annotate(ToolAnnotations::new().read_only(true)),
        ..tool
    }
}

fn start(
    Start {
        goal,
        until,
        iterations,
        time,
        no_commit,
    }: Start,
) -> Result<Reply> {
    // No hook sees a command that arrives this way, so it meets the shell guard here.
    if let Some(command) = &until
        && let Some(refusal) =
            hook::explain(command, Some(Topic::Command), None, &Repo::here()?.root)
                .findings
                .first()
    {
        bail!("`until` is refused ({}): {}", refusal.rule, refusal.reason);
    }
    let time = time
        .map(|time| time.parse())
        .transpose()
        .map_err(anyhow::Error::msg)?;
    Ok(Engine::for_agent()?.start(
        LoopOptions {
            goal: Some(goal),
            until,
            iterations,
            time,
            no_commit,
            adopt: Vec::new(),
        },
        None,
    ))
}

fn check(Check { preflight_only }: Check) -> Result<Value> {
    let (repo, stage) = (
        Repo::here()?,
        if preflight_only {
            Stage::Preflight
        } else {
            Stage::Full
        },
    );
    let judgement = Judgement::of_checks(
        &repo,
        &Rules::in_force(&repo)?.or_detected(&repo),
        stage,
        Options::default(),
    )?;
    Ok(serde_json::to_value(judgement.summary())?)
}

/// Declares a tool's arguments. A field's comment is its description for the model.
macro_rules! arguments {
    ($($name:ident { $($fields:tt)* })*) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        struct $name { $($fields)* }
    )*};
}

arguments! {
    Nothing {}
    Start {
        /// What must hold when the loop is done
        goal: String,
        /// A shell command that passes once the goal holds
        until: Option<String>,
        /// The most iterations
        iterations: Option<u32>,
        /// The most running time, such as 45m
        time: Option<String>,
        /// Verify each change, but leave committing to a person
        #[serde(default)]
        no_commit: bool,
    }
    Add {
        /// Files or folders
        paths: Vec<String>,
        /// What to do there
        note: Option<String>,
        /// Add them to the iteration in hand instead of the queue
        #[serde(default)]
        now: bool,
    }
    Commit {
        /// A conventional commit message
        message: String,
    }
    Skip {
        /// The target, if not the one in hand
        path: Option<String>,
        /// Why it needs no change
        why: String,
    }
    Block {
        /// What stands in the way
        why: String,
    }
    Note {
        text: String,
    }
    Status {
        /// Show the diff of the iteration in hand instead
        #[serde(default)]
        diff: bool,
    }
    Check {
        /// Run only the fast checks
        #[serde(default)]
        preflight_only: bool,
    }
    Scan {
        /// Only these folders
        #[serde(default)]
        paths: Vec<std::path::PathBuf>,
    }
    Explain {
        /// A shell command, a path, or a workflow's file or text
        what: String,
        /// The session's model, for a workflow
        model: Option<String>,
    }
}

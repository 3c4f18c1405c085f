//! `gate explain`

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text::{one_line, printable};
use crate::hook::{self, Explanation, Topic};
use crate::sys::{env, output};

/// Show what gate would say to a workflow script, an edit or a command, and why. Nothing is run or spent
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate explain review.js --model sonnet\n  gate explain pyproject.toml\n  gate explain 'git reset --hard'"
)]
pub struct Args {
    /// A workflow's file or `workflow:<name>`, a path, or a shell command
    #[arg(required = true)]
    what: Vec<String>,
    /// What it is, if gate takes it for something else
    #[arg(long = "as", value_name = "KIND", value_parser = ["script", "path", "command", "agent"])]
    kind: Option<String>,
    /// The session's model [default: opus]
    #[arg(long)]
    model: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let topic = args.kind.as_deref().map(|kind| match kind {
        "script" => Topic::Script,
        "path" => Topic::Path,
        "agent" => Topic::Agent,
        _ => Topic::Command,
    });
    let explanation = hook::explain(
        &args.what.join(" "),
        topic,
        args.model.as_deref(),
        &env::cwd()?,
    );
    if args.json {
        output::json(&explanation)?;
    } else {
        print(&explanation);
    }
    Ok(Exit::Fine)
}

fn print(explanation: &Explanation) {
    let style = match explanation.verdict {
        "allow" => output::GOOD,
        "deny" => output::BAD,
        _ => output::WARNING,
    };
    let what = match explanation.kind {
        Topic::Script => "this workflow",
        Topic::Path => "an edit to this file",
        Topic::Command => "this command",
        Topic::Agent => "a launch of this agent",
    };
    let mut heading = format!("{}: {what}", output::styled(style, explanation.verdict));
    if let Some(model) = &explanation.session_model {
        heading += &format!(", from a session on {} (--model)", one_line(model));
    }
    output::line(heading);
    for step in &explanation.steps {
        output::line(format!("  {}", one_line(step)));
    }
    if let Some(agents) = &explanation.agents {
        let count = match (agents.at_most, agents.unbounded_at_line) {
            (Some(most), _) if most == agents.at_least => most.to_string(),
            (Some(most), _) => format!("{} to {most}", agents.at_least),
            (None, line) => format!("unbounded at line {}", line.unwrap_or(1)),
        };
        output::line(format!("  agents: {count}"));
    }
    if let Some(message) = &explanation.message {
        output::line(format!("\n{}", printable(message)));
    } else if let Some(id) = &explanation.admitted_by
        && let Some(finding) = explanation.findings.first()
    {
        output::line(format!(
            "\n{} lifts the rule {}: {}",
            one_line(id),
            finding.rule,
            printable(&finding.reason)
        ));
    }
    for warning in &explanation.warnings {
        output::note(printable(warning));
    }
}

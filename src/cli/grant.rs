//! `gate grant`

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::grant::Grant;
use crate::domain::text::{counted, one_line};
use crate::domain::time::Span;
use crate::store::grants;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::{clock, env, output, paths};

/// Let through some calls that gate would refuse
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate grant agent --uses 1 --ttl 15m\n  gate grant workflow:audit --agents 80\n  gate grant 'edit:migrations/**' --uses 5"
)]
pub struct Args {
    /// An agent type, `agent`, `workflow:<name>`, `workflow`, `budget` or `edit:<glob>`
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    subject: String,
    /// How many calls it admits
    #[arg(long, default_value_t = 1, allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(1..))]
    uses: i64,
    /// How long it lasts, such as 90s, 15m or 1h30m
    #[arg(long, default_value = "15m", allow_hyphen_values = true)]
    ttl: String,
    /// Admit only this session's calls
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Cover only this many agents of a workflow's run
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    agents: Option<u64>,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("grant")?;
    output::line(mint(args)?);
    Ok(Exit::Fine)
}

/// Stores the grant, and says what it admits.
pub(super) fn mint(args: &Args) -> Result<String> {
    let (ttl, pattern, now) = (lifetime(&args.ttl)?, pattern(args)?, clock::now());
    let mut grant = Grant {
        pattern,
        remaining: args.uses,
        expires_at: (now + ttl.0).seconds(),
        created_at: now.seconds(),
        id: String::new(),
        session_id: args.session.clone().filter(|id| !id.is_empty()),
        agents: args.agents,
        admitted: Vec::new(),
        other: serde_json::Map::new(),
    };
    let stamp = clock::local_text(now)
        .replace(['-', ':'], "")
        .replace(' ', "_");
    grants::update(|grants| {
        let mut ids = ((now.seconds() * 1000.0) as u64 % 100_000..)
            .map(|serial| format!("grant_{stamp}_{serial}"));
        grant.id = ids
            .find(|id| grants.iter().all(|other| other.id != *id))
            .unwrap_or_default();
        grants.push(grant.clone());
    })?;
    let entry = Entry::new(Kind::Grant, Outcome::Started, &grant.pattern);
    Entry {
        detail: Some(grant.id.clone()),
        session: grant.session_id,
        ..entry
    }
    .record();
    let agents = grant
        .agents
        .map(|agents| format!(" of up to {}", counted(agents, "agent")))
        .unwrap_or_default();
    let uses = counted(args.uses.unsigned_abs(), "use");
    Ok(format!(
        "Granted {}: {uses}{agents} within {ttl} ({}).",
        one_line(&grant.pattern),
        grant.id
    ))
}

/// A bad one fails with exit code 1, as it did in my-gate, so it is not left to the argument parser.
pub(super) fn lifetime(text: &str) -> Result<Span> {
    let span: Span = text.parse().map_err(anyhow::Error::msg)?;
    anyhow::ensure!(!span.0.is_zero(), "--ttl must be more than zero");
    Ok(span)
}

fn pattern(args: &Args) -> Result<String> {
    let subject = args.subject.trim();
    let (kind, rest) = subject.split_once(':').unwrap_or((subject, ""));
    if args.agents.is_some() && !kind.eq_ignore_ascii_case("workflow") {
        return Err(Exit::Refused.because(
            "--agents goes with `workflow` or `workflow:<name>`; for launches, give --uses",
        ));
    }
    if subject.is_empty() || subject.ends_with(':') {
        return Err(Exit::Refused.because(format!(
            "`{subject}` names nothing; see `gate grant --help`"
        )));
    }
    // A shell does not expand `~` after `edit:`, and a file outside the project is known only by its whole path.
    let outside = match rest.split('/').next() {
        _ if !kind.eq_ignore_ascii_case("edit") => None,
        Some("~") => Some(env::expand_home(rest.into())),
        Some("..") => Some(paths::lexical(&env::cwd()?.join(rest))),
        _ => None,
    };
    Ok(outside.map_or_else(
        || subject.to_owned(),
        |glob| format!("edit:{}", glob.display()),
    ))
}

//! `gate grant`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::agents::Dollars;
use crate::config::{Config, Project};
use crate::domain::exit::Exit;
use crate::domain::grant::{Grant, UNLIMITED_USES};
use crate::domain::text::{counted, dollars, one_line};
use crate::domain::time::{Span, Time};
use crate::domain::verdict::Severity;
use crate::git::Repo;
use crate::store::grants;
use crate::store::journal::{self, Entry, Kind, Outcome};
use crate::sys::{clock, env, output, paths};

const MIN_SESSION_PREFIX: usize = 8;

/// Let through some calls that gate would refuse
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate grant agent --uses 1 --ttl 15m\n  gate grant workflow:audit --agents 80\n  gate grant budget --cost 10\n  gate grant 'edit:migrations/**' --uses 5"
)]
pub struct Args {
    /// An agent type, `agent`, `workflow:<name>`, `workflow`, `budget`, `edit:<glob>` or `rule:<id>`
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    subject: String,
    /// How many calls it admits [default: 1, or any number for a rule with --ttl]
    #[arg(long, allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(1..))]
    uses: Option<i64>,
    /// How long it lasts, such as 90s, 15m or 1h30m [default: 15m, or 1day with --cost, or for a rule with --uses]
    #[arg(long, allow_hyphen_values = true)]
    ttl: Option<String>,
    /// Admit only this session's calls; the first 8 characters of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Cover only this many agents of a workflow's run
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    agents: Option<u64>,
    /// With `budget`: raise the caps on spending by this many dollars
    #[arg(long, value_name = "DOLLARS", conflicts_with = "uses")]
    cost: Option<Dollars>,
}

impl Args {
    /// Dollars that are granted in a chat are for that session.
    pub(super) fn typed_in(mut self, session: &str) -> Self {
        if self.cost.is_some() && self.session.is_none() {
            self.session = Some(session.to_owned());
        }
        self
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("grant")?;
    output::line(mint(args, &env::cwd()?)?);
    Ok(Exit::Fine)
}

/// Stores the grant, and says what it admits. `cwd` is where the person gave it.
pub(super) fn mint(args: &Args, cwd: &Path) -> Result<String> {
    let subject = subject(args)?;
    let is_rule = names_rule(subject, cwd)?;
    // A rule is granted for some uses or for some time, so the limit that is left out must not get in the way.
    let (uses, ttl) = match (args.uses, args.ttl.as_deref()) {
        (None, Some(ttl)) if is_rule => (UNLIMITED_USES, ttl),
        (Some(uses), None) if is_rule => (uses, "24h"),
        (_, None) if args.cost.is_some() => (1, "24h"),
        (uses, ttl) => (uses.unwrap_or(1), ttl.unwrap_or("15m")),
    };
    let ttl = lifetime(ttl)?;
    let now = clock::now();
    let mut grant = Grant {
        pattern: subject.to_owned(),
        remaining: uses,
        expires_at: (now + ttl.0).seconds(),
        created_at: now.seconds(),
        session_id: whole_session_id(args.session.as_deref().unwrap_or_default())?,
        agents: args.agents,
        cost: args.cost.map(Dollars::amount),
        ..Grant::default()
    };
    anchor_glob(&mut grant, cwd)?;
    if is_rule {
        anchor_rule(&mut grant, cwd);
    }
    store(&mut grant)?;

    let mut what = grant.pattern.clone();
    if let Some(project) = &grant.project {
        what = format!("{what} in {}", project.display());
    }
    let uses = allowance(&grant);
    let mut answer = format!(
        "Granted {}: {uses} within {ttl} ({}).",
        one_line(&what),
        grant.id
    );
    if grant.cost.is_none() && grant.pattern.eq_ignore_ascii_case("budget") {
        answer.push_str(" It admits launches only: to raise a cap on spending, give --cost.");
    }
    Ok(answer)
}

/// The start of an id will do. One that the journal does not know is taken as it is.
fn whole_session_id(typed: &str) -> Result<Option<String>> {
    if typed.is_empty() {
        return Ok(None);
    }
    let mut matches = BTreeSet::new();
    if typed.len() >= MIN_SESSION_PREFIX {
        for entry in journal::entries().flatten() {
            if let Some(session) = entry.session
                && session.starts_with(typed)
            {
                matches.insert(session);
            }
        }
    }
    if matches.len() > 1 && !matches.contains(typed) {
        let ids = Vec::from_iter(matches).join(", ");
        let cause = format!("several sessions start with {typed}; give one in full: {ids}");
        return Err(Exit::Refused.because(one_line(&cause)));
    }
    Ok(Some(
        matches.pop_first().unwrap_or_else(|| typed.to_owned()),
    ))
}

/// What is left of a grant, such as `2 uses`.
pub(super) fn allowance(grant: &Grant) -> String {
    if let Some(cost) = grant.cost {
        return format!("{} more", dollars(cost));
    }
    let mut uses = counted(grant.remaining.unsigned_abs(), "use");
    if grant.has_unlimited_uses() {
        uses = "any number of uses".to_owned();
    }
    match grant.agents {
        Some(agents) => format!("{uses} of up to {}", counted(agents, "agent")),
        None => uses,
    }
}

/// Gives the grant an id, saves it and journals it.
pub(super) fn store(grant: &mut Grant) -> Result<()> {
    let now = clock::now();
    grants::update(|grants| {
        grant.id = new_id(grants, now);
        grants.push(grant.clone());
    })?;
    let mut entry = Entry::new(Kind::Grant, Outcome::Started, &grant.pattern);
    entry.detail = Some(grant.id.clone());
    entry.session = grant.session_id.clone();
    entry.record();

    Ok(())
}

/// Whether the subject is a rule. One that no grant can lift is an error.
fn names_rule(subject: &str, cwd: &Path) -> Result<bool> {
    let subject = subject.to_lowercase();
    let Some(id) = subject.strip_prefix("rule:") else {
        return Ok(false);
    };
    let mut rules = super::rules::list(&Config::load(&paths::real(cwd)));
    rules.retain(|rule| rule.id.eq_ignore_ascii_case(id));
    if rules.is_empty() {
        return Err(
            Exit::Refused.because(format!("there is no rule `{id}`; `gate rules` lists them"))
        );
    }
    if rules.iter().all(|rule| rule.verdict != Severity::Ask) {
        return Err(Exit::Refused.because(format!("`{id}` denies, and only a rule that asks can be granted; use `gate approve` for one call")));
    }
    Ok(true)
}

fn anchor_rule(grant: &mut Grant, cwd: &Path) {
    let cwd = paths::real(cwd);
    match project_around(&cwd) {
        Some(project) => grant.project = Some(paths::lossy(&project)),
        None if grant.session_id.is_some() => {}
        None => grant.project = Some(paths::lossy(&cwd)),
    }
}

/// In my-gate's form: the local time, and a number that no other grant has.
fn new_id(grants: &[Grant], now: Time) -> String {
    let stamp = clock::local_text(now)
        .replace(['-', ':'], "")
        .replace(' ', "_");
    let mut serial = (now.seconds() * 1000.0) as u64 % 100_000;
    loop {
        let id = format!("grant_{stamp}_{serial}");
        if grants.iter().all(|other| other.id != id) {
            return id;
        }
        serial += 1;
    }
}

/// A bad one fails with exit code 1, as it did in my-gate, so it is not left to the argument parser.
pub(super) fn lifetime(text: &str) -> Result<Span> {
    let span: Span = text.parse().map_err(anyhow::Error::msg)?;
    anyhow::ensure!(!span.0.is_zero(), "--ttl must be more than zero");
    Ok(span)
}

fn subject(args: &Args) -> Result<&str> {
    let subject = args.subject.trim();
    let (kind, _) = subject.split_once(':').unwrap_or((subject, ""));
    if args.agents.is_some() && !kind.eq_ignore_ascii_case("workflow") {
        return Err(Exit::Refused.because(
            "--agents goes with `workflow` or `workflow:<name>`; for launches, give --uses",
        ));
    }
    if args.cost.is_some() && !subject.eq_ignore_ascii_case("budget") {
        return Err(Exit::Refused.because("--cost goes with `budget`"));
    }
    if subject.is_empty() || subject.ends_with(':') {
        return Err(Exit::Refused.because(format!(
            "`{subject}` names nothing; see `gate grant --help`"
        )));
    }
    Ok(subject)
}

/// Fixes what an `edit:` glob starts from, so that it opens the same name in no other project.
fn anchor_glob(grant: &mut Grant, cwd: &Path) -> Result<()> {
    let Some((kind, glob)) = grant.pattern.split_once(':') else {
        return Ok(());
    };
    if !kind.eq_ignore_ascii_case("edit") {
        return Ok(());
    }
    if let Some(pattern) = with_whole_path(&grant.pattern, cwd) {
        grant.pattern = pattern;
        return Ok(());
    }
    let glob = Path::new(glob);
    let cwd = paths::real(cwd);
    if let Some(project) = project_around(&cwd) {
        grant.project = Some(paths::lossy(&project));
        return Ok(());
    }
    // A refusal's command names the session, and may be pasted into any terminal.
    if grant.session_id.is_some() {
        return Ok(());
    }
    let holds_home = env::home().is_some_and(|home| paths::real(&home).starts_with(&cwd));
    if holds_home && !glob.has_root() {
        return Err(Exit::Refused.because(format!(
            "{} is not a project; run this inside the one that you mean, or give the whole path, as in edit:~/{}",
            cwd.display(),
            glob.display()
        )));
    }
    grant.project = Some(paths::lossy(&cwd));
    Ok(())
}

/// A shell does not expand `~` after `edit:`, and a file outside the project is known only by its whole path.
pub(super) fn with_whole_path(subject: &str, cwd: &Path) -> Option<String> {
    let (kind, glob) = subject.split_once(':')?;
    let glob = Path::new(glob);
    let is_outside = glob.starts_with("~") || glob.starts_with("..");
    if !kind.eq_ignore_ascii_case("edit") || !is_outside {
        return None;
    }
    let whole = paths::lexical(&cwd.join(env::expand_home(glob.to_owned())));
    Some(format!("edit:{}", whole.display()))
}

/// The top of the project or repository that holds `folder`, in the main worktree.
pub(super) fn project_around(folder: &Path) -> Option<PathBuf> {
    let repo = Repo::around(folder);
    let root = match Project::locate(folder) {
        Some((root, _)) => root,
        None => repo.as_ref()?.root.clone(),
    };
    if let Some(repo) = &repo
        && let Some(main) = repo.main_root()
        && let Ok(relative) = root.strip_prefix(&repo.root)
    {
        return Some(paths::lexical(&main.join(relative)));
    }
    Some(root)
}

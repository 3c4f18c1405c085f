//! `gate status --line`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::config::Config;
use crate::domain::text::{counted, dollars};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::hosts::usage::Conversation;
use crate::hosts::{Host, caller};
use crate::install::Survey;
use crate::loops;
use crate::rules::budget::Cap;
use crate::rules::spend;
use crate::spend::meter::{Meter, Transcript};
use crate::store::grants;
use crate::store::session::Session;
use crate::sys::{clock, env};

/// A status bar may leave standard input open and send nothing.
const INPUT_TIMEOUT: Duration = Duration::from_secs(2);

/// What a host says about the session whose status bar it is drawing.
#[derive(Default, Deserialize)]
struct Input {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
}

/// Such as `gate on · $3.20/$20.00 · agents 3/50 · heavy 1/4 · 1 grant`. What is at zero is left out.
pub fn text() -> Result<String> {
    let input = read_input().unwrap_or_default();
    let cwd = match &input.cwd {
        Some(cwd) => cwd.clone(),
        None => env::cwd()?,
    };
    let config = Config::load(&cwd);
    let mut guarded = match host_of(&input) {
        Some(host) => vec![Survey::of(host, &cwd)],
        None => Survey::of_every_host(&cwd),
    };
    guarded.retain(|survey| survey.is_on() && survey.is_trusted());

    let state = if guarded.is_empty() { "off" } else { "on" };
    let mut parts = vec![format!("gate {state}")];
    if let Some(session) = input.session_id.clone().or_else(caller::session) {
        parts.extend(costs(&input, &session, &config));
        parts.extend(launches(&session, &config));
    }
    let grants = grants::load();
    let has_problem = grants.is_err()
        || !config.problems.is_empty()
        || guarded.iter().any(|survey| survey.outdated().is_some());
    let mut grants = grants.unwrap_or_default();
    grants.retain(|grant| grant.is_active(clock::now()));
    if !grants.is_empty() {
        parts.push(counted(grants.len() as u64, "grant"));
    }
    if has_problem {
        parts.push("run gate doctor".to_owned());
    }
    if let Some(summary) = open_loop(&cwd) {
        parts.push(format!("loop {summary}"));
    }
    Ok(parts.join(" · "))
}

fn read_input() -> Option<Input> {
    if std::io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut json = serde_json::Deserializer::from_reader(std::io::stdin().lock());
        sender.send(Input::deserialize(&mut json).ok())
    });
    receiver.recv_timeout(INPUT_TIMEOUT).ok()?
}

/// A host keeps its transcripts in its own folder.
fn host_of(input: &Input) -> Option<Host> {
    let transcript = input.transcript_path.as_ref()?;
    let mut hosts = Host::ALL.iter().copied();
    hosts.find(|host| transcript.starts_with(host.user_folder()))
}

/// The session's cost, and the day's if that has a cap. Beside a cap, the amount is the one that the cap goes by.
fn costs(input: &Input, session: &str, config: &Config) -> Vec<String> {
    let mut meter = Meter::new(&config.user.prices);
    if let Some(path) = &input.transcript_path {
        let transcript = Transcript {
            host: host_of(input).unwrap_or(Host::DEFAULT),
            path,
            owner: Conversation::of_session(session),
        };
        // A failure leaves the total as the hooks made it, and they report it.
        let _ = meter.read(&transcript);
    }
    let caps = config.spending_caps();
    let grants = grants::load().unwrap_or_default();
    let against = |used: f64, cap: f64, since: Time| {
        let cap = cap + spend::granted(&grants, session, since, clock::now());
        format!("{}/{}", dollars(used), dollars(cap))
    };
    let mut parts = Vec::new();
    let own = meter.session_total(session).unwrap_or_default();
    match caps.cost {
        Some(cap) => parts.push(against(own.strict_dollars(), cap, Time::default())),
        None if own.nanodollars > 0 => parts.push(dollars(own.dollars())),
        None => {}
    }
    if let Some(cap) = caps.daily_cost {
        let today = meter.day_total().unwrap_or_default().strict_dollars();
        parts.push(format!("today {}", against(today, cap, clock::midnight())));
    }
    parts
}

fn launches(session: &str, config: &Config) -> Vec<String> {
    let budget = config.budget();
    let ledger = Session::new(session).ledger();
    let mut agents = 0;
    let mut heavy = 0;
    for launch in ledger.within(budget.window.0, clock::now()) {
        agents += 1;
        if launch.inherits_heavy {
            heavy += 1;
        }
    }
    let mut parts = Vec::new();
    for (name, used, cap) in [
        ("agents", agents, budget.agents),
        ("heavy", heavy, budget.heavy_agents),
        ("tokens", ledger.tokens, budget.tokens),
    ] {
        match cap {
            _ if used == 0 => {}
            Cap::AtMost(most) => parts.push(format!("{name} {used}/{most}")),
            Cap::Unlimited => parts.push(format!("{name} {used}")),
        }
    }
    parts
}

fn open_loop(cwd: &Path) -> Option<String> {
    let repo = Repo::around(cwd)?;
    let state = loops::store::live(&repo).ok()??;
    if !state.is_open() {
        return None;
    }
    loops::summary(&repo)
}

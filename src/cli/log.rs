//! `gate log`

use std::io::{self, Write};
use std::time::Duration;

use anstream::AutoStream;
use anstyle::Style;
use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text;
use crate::domain::time::Span;
use crate::spend::report::selection::Selection;
use crate::spend::report::words;
use crate::store::journal::{Entry, Outcome};
use crate::store::journal_tail::Tail;
use crate::sys::{clock, output};

const DEFAULT_COUNT: usize = 100;
const POLL: Duration = Duration::from_millis(150);

/// Show what gate decided, newest last
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate log -n 20\n  gate log --since 2h --json\n  gate log --follow"
)]
pub struct Args {
    /// Show the last N entries [default: 100, or all that --since or --session select]
    #[arg(short = 'n', long, value_name = "N")]
    lines: Option<usize>,
    #[command(flatten)]
    filter: Filter,
    /// Keep printing entries as they are recorded
    #[arg(short, long)]
    follow: bool,
    /// Print one JSON array, or with --follow one object a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only what happened within this long, such as 90m, 12h or 7d
    #[arg(long, value_name = "DURATION")]
    since: Option<Span>,
    /// Only this session of a host
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Filter {
    pub fn selection(&self) -> Selection {
        Selection {
            since: self.since.map(|span| clock::now() - span.0),
            session: self.session.clone(),
        }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let selection = args.filter.selection();
    let count = match args.lines {
        Some(count) => count,
        None if selection.is_everything() => DEFAULT_COUNT,
        None => usize::MAX,
    };
    let (mut tail, earlier) = Tail::open();
    let mut entries: Vec<Entry> = selection.among_newest(earlier).take(count).collect();
    entries.reverse();
    if args.follow {
        while print(&entries, args.json)? {
            std::thread::sleep(POLL);
            entries = tail.advance();
            entries.retain(|entry| selection.includes(entry));
        }
    } else if args.json {
        let mut records = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut record = serde_json::to_value(entry)?;
            if let Some(ran) = then_ran(entry, &entries[index + 1..]) {
                record["ran"] = ran.into();
            }
            records.push(record);
        }
        output::json(&records)?;
    } else if !entries.is_empty() || count == 0 {
        print(&entries, false)?;
    } else if selection.is_everything() {
        output::line("Nothing is recorded yet.");
    } else {
        output::line("No entry matches.");
    }
    Ok(Exit::Fine)
}

/// False once nobody reads any more.
fn print(entries: &[Entry], json: bool) -> Result<bool> {
    let mut lines = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    for (index, entry) in entries.iter().enumerate() {
        let text = if json {
            serde_json::to_string(entry)?
        } else {
            line(entry, &entries[index + 1..])
        };
        writeln!(lines, "{text}")?;
    }
    Ok(output::raw(&lines.into_inner()))
}

/// The columns have fixed widths, so that lines printed later still align.
fn line(entry: &Entry, later: &[Entry]) -> String {
    let style = match entry.outcome {
        Outcome::Denied | Outcome::Capped => output::BAD,
        Outcome::Asked | Outcome::Downgraded => output::WARNING,
        Outcome::Granted | Outcome::Committed => output::GOOD,
        Outcome::Allowed | Outcome::Started | Outcome::Finished | Outcome::Revoked => Style::new(),
    };
    let mut subject = text::one_line(entry.command.as_ref().unwrap_or(&entry.subject)).into_owned();
    match then_ran(entry, later) {
        Some(true) => subject.push_str("  [then ran]"),
        Some(false) => subject.push_str("  [has not run]"),
        None => {}
    }
    format!(
        "{}  {}  {:8}  {}{}",
        output::styled(output::FAINT, clock::local_text(entry.time)),
        output::styled(style, format!("{:10}", words::name_of(entry.outcome))),
        words::name_of(entry.kind),
        subject,
        output::styled(output::FAINT, text::one_line(&details(entry))),
    )
}

/// For a command that was stopped: whether it ran before it was stopped again.
fn then_ran(entry: &Entry, later: &[Entry]) -> Option<bool> {
    if entry.command.is_none() || !matches!(entry.outcome, Outcome::Asked | Outcome::Denied) {
        return None;
    }
    for next in later {
        if next.command == entry.command
            && next.session == entry.session
            && next.outcome != Outcome::Granted
        {
            return Some(next.outcome == Outcome::Finished);
        }
    }
    Some(false)
}

/// What else the entry says, in brackets.
fn details(entry: &Entry) -> String {
    let mut facts = Vec::new();
    if let Some(rule) = &entry.rule {
        facts.push(format!("rule {rule}"));
    }
    facts.extend(entry.model.clone());
    if let Some(usage) = entry.usage {
        facts.push(format!("{} tokens", words::compact(usage.total())));
    }
    if let Some(workflow) = &entry.workflow {
        facts.push(format!("workflow {workflow}"));
    }
    if let Some(grant) = &entry.grant {
        facts.push(format!("grant {grant}"));
    }
    facts.extend(entry.detail.clone());
    if let Some(project) = &entry.project {
        facts.push(format!("in {}", words::folder_name(project)));
    }
    if facts.is_empty() {
        return String::new();
    }
    format!("  ({})", facts.join(", "))
}

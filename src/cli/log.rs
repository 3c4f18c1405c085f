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
    let count = args.lines.unwrap_or(if selection.is_everything() {
        DEFAULT_COUNT
    } else {
        usize::MAX
    });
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
        output::json(&entries)?;
    } else if entries.is_empty() && count > 0 {
        output::line(if selection.is_everything() {
            "Nothing is recorded yet."
        } else {
            "No entry matches."
        });
    } else {
        print(&entries, false)?;
    }
    Ok(Exit::Fine)
}

/// False once nobody reads any more.
fn print(entries: &[Entry], json: bool) -> Result<bool> {
    let mut lines = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    for entry in entries {
        writeln!(
            lines,
            "{}",
            if json {
                serde_json::to_string(entry)?
            } else {
                line(entry)
            }
        )?;
    }
    Ok(output::raw(&lines.into_inner()))
}

/// The columns have fixed widths, so that lines printed later still align.
fn line(entry: &Entry) -> String {
    let style = match entry.outcome {
        Outcome::Denied | Outcome::Capped => output::BAD,
        Outcome::Asked | Outcome::Downgraded => output::WARNING,
        Outcome::Granted | Outcome::Committed => output::GOOD,
        Outcome::Allowed | Outcome::Started | Outcome::Finished | Outcome::Revoked => Style::new(),
    };
    let labelled = |label: &str, value: &Option<String>| {
        value.as_ref().map(|value| format!("{label} {value}"))
    };
    let facts = [
        labelled("rule", &entry.rule),
        entry.model.clone(),
        entry
            .usage
            .map(|usage| format!("{} tokens", words::compact(usage.total()))),
        labelled("workflow", &entry.workflow),
        labelled("grant", &entry.grant),
        entry.detail.clone(),
        entry
            .project
            .as_deref()
            .map(|project| format!("in {}", words::folder_name(project))),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let facts = if facts.is_empty() {
        facts
    } else {
        format!("  ({facts})")
    };
    format!(
        "{}  {}  {:8}  {}{}",
        output::styled(output::FAINT, clock::local_text(entry.time)),
        output::styled(style, format!("{:10}", words::name_of(entry.outcome))),
        words::name_of(entry.kind),
        text::one_line(&entry.subject),
        output::styled(output::FAINT, text::one_line(&facts)),
    )
}

//! `gate tint`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;

use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::install::Change;
use crate::sys::terminal::Terminal;
use crate::sys::{env, output};
use crate::tint::{self, Choice, Color, Prompt, Settings, kitty, state};

/// Colour the terminal's background by what agents are doing, the command or the folder
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate tint init\n  eval \"$(gate tint snippet zsh)\"\n  gate tint -d \"$PWD\" -v"
)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Parser)]
struct Options {
    /// The shell's folder, for [directories] and [places]
    #[arg(short, long, global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// The command line, for [commands]
    #[arg(
        short,
        long,
        global = true,
        value_name = "COMMAND",
        allow_hyphen_values = true
    )]
    name: Option<std::ffi::OsString>,
    /// The last exit status; accepted and not used
    #[arg(
        short,
        long,
        global = true,
        value_name = "N",
        allow_negative_numbers = true
    )]
    status: Option<i64>,
    /// A colour that wins over events and triggers
    #[arg(short, long, global = true)]
    color: Option<String>,
    /// Use this in place of base_color
    #[arg(long, global = true, value_name = "COLOR")]
    base_color: Option<String>,
    /// The settings [default: GATE_TINT_CONFIG, or tint.toml in gate's config folder]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Say which colour was chosen and why, and what is wrong with the settings
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Use one colour in every terminal until it is cleared
    #[command(after_help = "Example:\n  gate tint set jade")]
    Set {
        #[arg(value_name = "COLOR")]
        chosen: String,
    },
    /// Undo `set`
    #[command(after_help = "Example:\n  gate tint clear")]
    Clear,
    /// Print the stored colour and the one that applies
    #[command(after_help = "Example:\n  gate tint show -d \"$PWD\"")]
    Show {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Give each window of this kitty tab a colour
    #[command(after_help = "Example:\n  gate tint multiset red jade blue")]
    Multiset {
        #[arg(required = true, value_name = "COLOR")]
        colors: Vec<String>,
    },
    /// Write a starter tint.toml
    #[command(after_help = "Example:\n  gate tint init")]
    Init {
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Print the code that runs tint at each prompt
    #[command(
        after_help = "Examples:\n  eval \"$(gate tint snippet zsh)\"\n  gate tint snippet fish | source"
    )]
    Snippet { shell: Shell },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Zsh,
    Bash,
    Fish,
}

/// A prompt's call is answered without building every verb's parser, which would cost more than the answer.
pub fn run_alone() -> Exit {
    let Ok(options) = Options::try_parse_from(std::env::args_os().skip(1)) else {
        return super::run();
    };
    options.apply();
    Exit::Fine
}

pub fn run(args: &Args) -> Result<Exit> {
    let options = &args.options;
    match &args.action {
        None => options.apply(),
        Some(Action::Set { chosen }) => set(options, chosen)?,
        Some(Action::Clear) => {
            state::store_override(None)?;
            options.apply();
        }
        Some(Action::Show { json }) => show(options, *json)?,
        Some(Action::Multiset { colors }) => multiset(options, colors)?,
        Some(Action::Init { force }) => init(options, *force)?,
        Some(Action::Snippet { shell }) => output::line(shell.snippet().trim_end()),
    }
    Ok(Exit::Fine)
}

impl Options {
    /// Paints every time, so that a colour goes as soon as its cause does.
    fn apply(&self) {
        let settings = if self.verbose {
            self.settings_with_warnings()
        } else {
            Settings::read(&self.file())
        };
        let terminal = Terminal::open();
        let choice = self.choose(&settings, &terminal);
        tint::paint(&terminal, choice.as_ref().map(|choice| &choice.color));
    }

    fn choose(&self, settings: &Settings, terminal: &Terminal) -> Option<Choice> {
        let command = self.name.as_ref().map(|name| name.to_string_lossy());
        let prompt = Prompt {
            directory: self.directory.as_deref(),
            command: command.as_deref(),
            color: self.color.as_deref(),
            base_color: self.base_color.as_deref(),
            terminal: terminal.session(),
        };
        let choice = tint::choose(settings, &prompt);
        if self.verbose {
            match &choice {
                Some(Choice { color, source }) => {
                    output::note(format!("{color}, from {}", one_line(source)));
                }
                None => output::note("no colour applies"),
            }
        }
        choice
    }

    fn file(&self) -> PathBuf {
        match &self.config {
            Some(file) => env::expand_home(file.clone()),
            None => tint::default_file(),
        }
    }

    fn settings_with_warnings(&self) -> Settings {
        let settings = Settings::read(&self.file());
        for problem in tint::problems(&settings) {
            output::warn(problem);
        }
        settings
    }
}

impl Shell {
    fn snippet(self) -> &'static str {
        match self {
            Self::Zsh => include_str!("../tint/snippets/tint.zsh"),
            Self::Bash => include_str!("../tint/snippets/tint.bash"),
            Self::Fish => include_str!("../tint/snippets/tint.fish"),
        }
    }
}

fn known_color(settings: &Settings, name: &str) -> Result<Color> {
    settings
        .color(name)
        .with_context(|| settings.unknown_color(name))
}

fn set(options: &Options, name: &str) -> Result<()> {
    let color = known_color(&options.settings_with_warnings(), name)?;
    state::store_override(Some(&color.name))?;
    tint::paint(&Terminal::open(), Some(&color));
    Ok(())
}

fn multiset(options: &Options, names: &[String]) -> Result<()> {
    let settings = options.settings_with_warnings();
    let mut colors = Vec::new();
    for name in names {
        colors.push(known_color(&settings, name)?);
    }
    kitty::paint_tab(&colors)
}

fn show(options: &Options, as_json: bool) -> Result<()> {
    let settings = options.settings_with_warnings();
    let stored = state::stored_override().and_then(|name| settings.color(&name));
    let effective = options.choose(&settings, &Terminal::open());
    if as_json {
        return output::json(&json!({"override": stored, "effective": effective}));
    }
    show_color("override", stored);
    show_color("effective", effective.map(|choice| choice.color));
    Ok(())
}

fn show_color(label: &str, color: Option<Color>) {
    match color {
        Some(color) => output::line(format!("{label}: {color}")),
        None => output::line(format!("{label}: (none)")),
    }
}

fn init(options: &Options, force: bool) -> Result<()> {
    let file = options.file();
    if force || !file.ends_with("tint.toml") {
        // Otherwise this would be a way to replace any file.
        super::require_human("tint init")?;
    }
    let exists = file.exists();
    ensure!(
        force || !exists,
        "{} exists; add --force to replace it",
        file.display()
    );
    let change = Change::Install {
        path: file.clone(),
        text: tint::STARTER.to_owned(),
        edited: exists,
    };
    let mut message = format!("Wrote {}", file.display());
    if let Some(backup) = change.apply()? {
        message.push_str(&format!(" (backup: {})", backup.display()));
    }
    output::line(one_line(&message));
    output::line("To use it at each prompt, see `gate tint snippet --help`.");
    Ok(())
}

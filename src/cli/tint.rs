//! `gate tint`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;

use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::sys::terminal::Terminal;
use crate::sys::{env, files, output};
use crate::tint::{self, Choice, Color, Settings, Situation, kitty, memory};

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

pub fn run(Args { options, action }: &Args) -> Result<Exit> {
    match action {
        None => options.apply(),
        Some(Action::Set { chosen }) => {
            let color = known_color(&options.settings(true), chosen)?;
            memory::store_override(Some(&color.name))?;
            tint::paint(&Terminal::open(), Some(&color));
        }
        Some(Action::Clear) => {
            memory::store_override(None)?;
            options.apply();
        }
        Some(Action::Show { json }) => show(options, *json)?,
        Some(Action::Multiset { colors }) => {
            let settings = options.settings(true);
            kitty::paint_tab(
                &colors
                    .iter()
                    .map(|name| known_color(&settings, name))
                    .collect::<Result<Vec<_>>>()?,
            )?;
        }
        Some(Action::Init { force }) => init(options, *force)?,
        Some(Action::Snippet { shell }) => output::line(shell.snippet().trim_end()),
    }
    Ok(Exit::Fine)
}

impl Options {
    /// Paints every time, so that a colour goes as soon as its cause does.
    fn apply(&self) {
        let terminal = Terminal::open();
        let choice = self.choose(&self.settings(self.verbose), &terminal);
        tint::paint(&terminal, choice.as_ref().map(|choice| &choice.color));
    }

    fn choose(&self, settings: &Settings, terminal: &Terminal) -> Option<Choice> {
        let command = self.name.as_ref().map(|name| name.to_string_lossy());
        let situation = Situation {
            directory: self.directory.as_deref(),
            command: command.as_deref(),
            color: self.color.as_deref(),
            base_color: self.base_color.as_deref(),
            terminal: terminal.session(),
        };
        let choice = tint::choose(settings, &situation);
        if self.verbose {
            let told =
                |choice: &Choice| format!("{}, from {}", choice.color, one_line(&choice.source));
            output::note(
                choice
                    .as_ref()
                    .map_or_else(|| "no colour applies".to_owned(), told),
            );
        }
        choice
    }

    fn file(&self) -> PathBuf {
        self.config
            .clone()
            .map_or_else(tint::default_file, env::expand_home)
    }

    /// The defaults stand in for a file that does not parse.
    fn settings(&self, with_warnings: bool) -> Settings {
        let file = self.file();
        if with_warnings {
            tint::problems_in(&file).iter().for_each(output::warn);
        }
        Settings::read(&file).unwrap_or_default()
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

fn show(options: &Options, as_json: bool) -> Result<()> {
    let settings = options.settings(true);
    let stored = memory::stored_override().and_then(|name| settings.color(&name));
    let effective = options.choose(&settings, &Terminal::open());
    if as_json {
        return output::json(&json!({"override": stored, "effective": effective}));
    }
    for (what, color) in [
        ("override", stored),
        ("effective", effective.map(|choice| choice.color)),
    ] {
        output::line(format!(
            "{what}: {}",
            color.map_or_else(|| "(none)".to_owned(), |color| color.to_string())
        ));
    }
    Ok(())
}

fn init(options: &Options, force: bool) -> Result<()> {
    let file = options.file();
    if force || !file.ends_with("tint.toml") {
        // Otherwise this would be a way to replace any file.
        super::require_human("tint init")?;
    }
    ensure!(
        force || !file.exists(),
        "{} exists; add --force to replace it",
        file.display()
    );
    files::write_user_file(&file, tint::STARTER.as_bytes())?;
    output::line(format!("Wrote {}", one_line(&file.to_string_lossy())));
    output::line("To use it at each prompt, see `gate tint snippet --help`.");
    Ok(())
}

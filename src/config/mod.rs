//! The user's and the project's configuration, layered so that a project can only tighten.

pub mod agents;
mod budget;
pub mod checks;
pub mod commit;
mod guards;
pub mod keys;
mod launches;
mod loops;
pub mod prices;
mod salvage;
mod undo;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::domain::limits::MAX_TEXT;
use crate::domain::model::ModelPattern;
use crate::domain::rule::Rule;
use crate::git::Repo;
use crate::rules::launch::OnHeavy;
use crate::sys::desktop::{self, Urgency};
use crate::sys::{files, places};

/// The project's file, relative to its root.
pub const PROJECT_FILE: &str = ".gate/config.toml";

/// One file's content. Both files have this form; the accessors on [`Config`] say which keys count where.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub superheavy_pattern: Option<ModelPattern>,
    pub light_pattern: Option<ModelPattern>,
    pub allow: Vec<String>,
    pub notify: Option<bool>,
    pub notify_command: Vec<String>,
    pub throttle_seconds: Option<f64>,
    #[serde(deserialize_with = "in_any_case")]
    pub on_heavy: Option<OnHeavy>,
    pub downgrade_to: Option<String>,
    pub budget: budget::Section,
    pub prices: prices::Prices,

    pub files: guards::Files,
    pub commands: guards::Commands,

    pub commit: commit::Section,
    pub checks: checks::Section,

    #[serde(rename = "loop")]
    pub loops: loops::Section,
    pub agents: agents::Section,
    pub run: agents::RunSection,
    pub undo: undo::Section,
}

/// Why a file, or one of its keys, was set aside for the defaults.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder that its patterns start from.
    pub root: PathBuf,
    pub file: PathBuf,
    pub settings: Settings,
}

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub user: Settings,
    pub project: Option<Project>,
    pub problems: Vec<Problem>,
}

impl Config {
    /// The configuration in force in `cwd`. It never fails: a bad file gives the defaults and a problem.
    pub fn load(cwd: &Path) -> Self {
        let mut problems = Vec::new();
        let user = Settings::read(&places::config_file(), &mut problems);
        let project =
            Project::locate(cwd).map(|(root, file)| Project::read(root, file, &mut problems));
        Self {
            user,
            project,
            problems,
        }
    }

    /// The user's settings, then the project's.
    pub fn layers(&self) -> impl Iterator<Item = &Settings> {
        std::iter::once(&self.user).chain(self.project.as_ref().map(|project| &project.settings))
    }

    /// Only the user's file can turn a rule off.
    pub fn is_on(&self, rule: Rule) -> bool {
        !self
            .user
            .files
            .disable
            .iter()
            .chain(&self.user.commands.disable)
            .any(|id| id.eq_ignore_ascii_case(rule.id))
    }

    /// The most bytes that checkpoints may take.
    pub fn undo_keep_bytes(&self) -> u64 {
        self.user.undo.keep_bytes()
    }

    /// Whether gate saves checkpoints at all.
    pub fn takes_checkpoints(&self) -> bool {
        self.user.undo.checkpoints.unwrap_or(true)
    }

    /// Whether the user wants notifications, and there is somewhere to send them.
    pub fn can_notify(&self) -> bool {
        self.user.notify != Some(false)
            && (!self.user.notify_command.is_empty() || desktop::has_desktop())
    }

    /// Shows a desktop notification as the user has asked, without waiting for it.
    pub fn notify(&self, urgency: Urgency, title: &str, body: &str) {
        if self.can_notify() {
            desktop::send(&self.user.notify_command, urgency, title, body);
        }
    }
}

impl Project {
    /// The nearest project at or above `path`: its root and its file.
    ///
    /// A linked worktree with no file of its own is under the main worktree's.
    pub fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
        let file_in = |dir: &Path| Some(dir.join(PROJECT_FILE)).filter(|file| file.exists());
        path.ancestors().find_map(|dir| {
            let file = file_in(dir).or_else(|| file_in(Repo::at(dir)?.main_root()?))?;
            Some((dir.to_owned(), file))
        })
    }

    pub fn read(root: PathBuf, file: PathBuf, problems: &mut Vec<Problem>) -> Self {
        Self {
            settings: Settings::read(&file, problems),
            root,
            file,
        }
    }
}

impl Settings {
    /// `file` is only a name for the problem, so the text may come from a commit.
    pub fn parse(text: &str, file: &Path) -> Result<Self, Problem> {
        parse_toml(text, file)
    }

    fn read(file: &Path, problems: &mut Vec<Problem>) -> Self {
        read_toml(file).unwrap_or_else(|problem| {
            let text = files::read_small(file);
            let salvaged = text.and_then(|text| salvage::usable_keys(&text, file));
            let (settings, found) = salvaged.unwrap_or_else(|| (Self::default(), vec![problem]));
            problems.extend(found);
            settings
        })
    }
}

/// Reads a TOML file that a user writes. A missing one gives the defaults.
pub fn read_toml<T: Default + serde::de::DeserializeOwned>(file: &Path) -> Result<T, Problem> {
    match files::read_text(file, MAX_TEXT) {
        Ok(Some(text)) => parse_toml(&text, file),
        Ok(None) => Ok(T::default()),
        Err(error) => Err(Problem {
            file: file.to_owned(),
            line: None,
            message: error.root_cause().to_string(),
        }),
    }
}

fn parse_toml<T: serde::de::DeserializeOwned>(text: &str, file: &Path) -> Result<T, Problem> {
    // A string of several lines would keep its carriage returns, which a shell takes for part of a word.
    let text = text.replace("\r\n", "\n");
    toml::from_str(&text).map_err(|error| Problem::of(&error, &text, file))
}

/// Reads a keyword such as `deny`.
pub fn in_any_case<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    word: D,
) -> Result<Option<T>, D::Error> {
    let word = String::deserialize(word)?.trim().to_lowercase();
    T::deserialize(serde::de::value::StringDeserializer::new(word)).map(Some)
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1
}

impl Problem {
    fn of(error: &toml::de::Error, text: &str, file: &Path) -> Self {
        let line = error.span().map(|span| line_at(text, span.start));
        Self {
            file: file.to_owned(),
            line,
            message: error.message().trim().to_owned(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(
            f,
            "{}{line}: {}",
            self.file.display(),
            crate::domain::text::clipped(&self.message, 300)
        )
    }
}

impl std::error::Error for Problem {}

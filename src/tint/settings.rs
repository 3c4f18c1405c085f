//! `tint.toml`, in my-gate's format. Values are read one by one, so a bad one costs only itself.

use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::{Table, Value};

use super::color::{BUILT_IN, Color};
use crate::config::{self, Problem};
use crate::sys::{env, places};

const DEFAULT_BASE_COLOR: &str = "slate";
const DEFAULT_DENIAL_WINDOW: Duration = Duration::from_secs(600);
const DEFAULT_ACTIVITY_WINDOW: Duration = Duration::from_secs(3600);

pub struct Settings {
    pub(super) file: PathBuf,
    pub(super) values: Table,
    /// Why the file could not be read whole.
    pub(super) error: Option<Problem>,
}

pub fn default_file() -> PathBuf {
    env::path("GATE_TINT_CONFIG").unwrap_or_else(|| places::config_dir().join("tint.toml"))
}

impl Settings {
    pub fn read(file: &Path) -> Self {
        let (values, error) = match config::read_toml(file) {
            Ok(values) => (values, None),
            Err(problem) => (config::recover_toml(file), Some(problem)),
        };
        Self {
            file: file.to_owned(),
            values,
            error,
        }
    }

    /// A hex value, an alias or a built-in name.
    pub fn color(&self, name: &str) -> Option<Color> {
        let name = name.trim();
        if let Some(color) = Color::new(name, name) {
            return Some(color);
        }
        if let Some(hex) = self.text_in("aliases", name)
            && let Some(color) = Color::new(name, hex)
        {
            return Some(color);
        }
        let (_, hex) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
        Color::new(name, hex)
    }

    /// Says that `name` is no colour, and what is.
    pub fn unknown_color(&self, name: &str) -> String {
        let mut known = Vec::new();
        for (alias, _) in self.entries("aliases") {
            known.push(alias.as_str());
        }
        known.extend(BUILT_IN.map(|(name, _)| name));
        let known = known.join(", ");
        format!("`{name}` is not a colour; use #rrggbb or one of {known}")
    }

    pub(super) fn base_color(&self) -> &str {
        match self.values.get("base_color") {
            Some(Value::String(name)) => name,
            _ => DEFAULT_BASE_COLOR,
        }
    }

    pub(super) fn event_color(&self, event: &str) -> Option<&str> {
        self.text_in("events", event)
    }

    pub(super) fn denial_window(&self) -> Duration {
        self.window("denial_window")
            .unwrap_or(DEFAULT_DENIAL_WINDOW)
    }

    pub(super) fn activity_window(&self) -> Duration {
        self.window("activity_window")
            .unwrap_or(DEFAULT_ACTIVITY_WINDOW)
    }

    /// The keys and values of one table, in the file's order.
    pub(super) fn entries(&self, table: &str) -> Vec<(&String, &Value)> {
        match self.values.get(table) {
            Some(Value::Table(table)) => table.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn text_in(&self, table: &str, key: &str) -> Option<&str> {
        self.values.get(table)?.get(key)?.as_str()
    }

    fn window(&self, key: &str) -> Option<Duration> {
        let seconds = match self.values.get(key)? {
            Value::Integer(seconds) => *seconds as f64,
            Value::Float(seconds) => *seconds,
            _ => return None,
        };
        if seconds > 0.0 {
            return Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        None
    }
}

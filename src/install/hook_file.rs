//! Reads a JSON file that holds a host's hooks.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use super::hook::{self, Entry};
use super::line::Owner;
use super::site::Site;
use crate::domain::limits::MAX_PAYLOAD;
use crate::hosts::Host;
use crate::hosts::install::{SettingsFile, Shape};
use crate::sys::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

const ONLY_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Debug)]
pub struct HookFile {
    /// Its path within the site or the plugin.
    pub name: &'static str,
    pub shape: Shape,
    /// Without a byte order mark.
    pub text: String,
    pub settings: SettingsFile,
}

impl HookFile {
    /// The files that can hold hooks in a site, whether they exist or not.
    pub fn all_in(site: &Site) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for file in site.host.install.hook_files {
            if file.only_in_projects && site.project.is_none() {
                continue;
            }
            let mut name = file.name;
            // Creating the newer file would silence every hook in the older one.
            if let Some(fallback) = file.fallback
                && !site.folder.join(name).exists()
                && site.folder.join(fallback).exists()
            {
                name = fallback;
            }
            found.push(Self::read(site.host, &site.folder, name, file.shape)?);
        }
        Ok(found)
    }

    /// The site's files that only hold switches. One that gate cannot read has none that gate knows of.
    pub fn switches_in(site: &Site) -> Vec<SettingsFile> {
        let mut found = Vec::new();
        for name in site.host.install.settings_files {
            let path = site.folder.join(name);
            if let Some(text) = files::read_small(&path)
                && let Ok(root) = parse(&text, true)
            {
                found.push(SettingsFile {
                    path,
                    has_byte_order_mark: false,
                    root,
                });
            }
        }
        found
    }

    /// A file that is missing or blank has no hooks.
    pub fn read(host: Host, folder: &Path, name: &'static str, shape: Shape) -> Result<Self> {
        let path = folder.join(name);
        let text = files::read_text(&path, MAX_PAYLOAD)?.unwrap_or_default();
        let root = parse(&text, host.install.allows_comments)
            .map_err(|error| anyhow!("{} is not a JSON object: {error}", path.display()))?;
        let settings = SettingsFile {
            has_byte_order_mark: has_byte_order_mark(&path),
            path,
            root,
        };
        Ok(Self {
            name,
            shape,
            text,
            settings,
        })
    }

    pub fn path(&self) -> &Path {
        &self.settings.path
    }

    /// The hooks that the host finds in this file.
    pub fn entries(&self) -> Vec<Entry> {
        match self.events() {
            Some(events) => hook::entries(events, self.shape),
            None => Vec::new(),
        }
    }

    pub fn names(&self, event: &str) -> bool {
        self.groups(event).is_some()
    }

    /// Whether the file would still name this event with gate's entries gone.
    pub fn has_others_on(&self, event: &str) -> bool {
        match self.groups(event) {
            None => false,
            Some(Value::Array(groups)) if !groups.is_empty() => self
                .entries()
                .iter()
                .any(|entry| entry.hook.event == event && entry.hook.owner() == Owner::Other),
            Some(_) => true,
        }
    }

    /// Says why the host would load nothing from this file, if so.
    pub fn rejection(&self, host: Host) -> Option<String> {
        let rejects = host.install.rejects?;
        let cause = rejects(&self.settings)?;
        Some(format!(
            "{} loads nothing from {}, because of {cause}",
            host.title,
            self.path().display()
        ))
    }

    /// What to write for the file to hold `text`, in the encoding that it has.
    pub fn encode(&self, text: &str) -> Result<String> {
        ensure!(
            !self.path().exists() || fs::read_to_string(self.path()).is_ok(),
            "{} is not UTF-8, so rewriting it would lose characters",
            self.path().display()
        );
        if self.settings.has_byte_order_mark {
            return Ok(format!("{BYTE_ORDER_MARK}{text}"));
        }
        Ok(text.to_owned())
    }

    fn events(&self) -> Option<&Map<String, Value>> {
        match self.shape {
            Shape::Wrapped | Shape::Flat => self.settings.root.get("hooks")?.as_object(),
            Shape::Bare => Some(&self.settings.root),
        }
    }

    fn groups(&self, event: &str) -> Option<&Value> {
        self.events()?.get(event)
    }
}

fn parse(text: &str, allows_comments: bool) -> Result<Map<String, Value>> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    if !allows_comments {
        return Ok(serde_json::from_str(text)?);
    }
    let root: Option<Map<String, Value>> =
        jsonc_parser::parse_to_serde_value(text, &ONLY_COMMENTS)?;
    Ok(root.unwrap_or_default())
}

fn has_byte_order_mark(path: &Path) -> bool {
    let Ok((mut file, _)) = files::open(path) else {
        return false;
    };
    let mut start = [0; BYTE_ORDER_MARK.len()];
    file.read_exact(&mut start).is_ok() && start == BYTE_ORDER_MARK.as_bytes()
}

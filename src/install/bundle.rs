//! The files that come with gate, embedded in the binary: the module, the commands, the skill and its verifier.
//!
//! A receipt records what gate wrote, so that an upgrade or a removal can tell that from the user's own work.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::change::{Change, is_script};
use super::events::CLAUDE_RECENT;
use super::hook_file::Hook;
use super::line::{self, Program, STAND_IN};
use super::site::Site;
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::digest;
use crate::hosts::Host;
use crate::store::document::{self, Document};
use crate::sys::{files, program};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../", $path)))),*]
    };
}

const SKILL: &[(&str, &str)] = embedded!["skills/loopgoal/SKILL.md", "skills/loopgoal/verifier.md"];

const PLUGIN: &[(&str, &str)] = embedded![
    ".claude-plugin/plugin.json",
    "commands/approve.md",
    "commands/grant.md",
    "commands/status.md",
    "hooks/spawn.js",
    "hooks/spawn.json",
];

/// Claude Code loads a whole plugin from a folder among its skills.
const PLUGIN_FOLDER: &str = "skills/gate/";

/// A folder that gate installs into. The other paths start from it.
struct Destination {
    folder: PathBuf,
    receipt: &'static str,
    skill: &'static str,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Receipt {
    /// Each file's digest, as gate wrote it.
    files: BTreeMap<String, String>,
}

impl Document for Receipt {
    const VERSION: u32 = 1;
}

/// What it takes for the site to have the files that go with `program`, or with `None` to have none.
///
/// Every host but Claude Code finds the skill in `.agents`, so it stays there until the last host is unregistered.
pub fn plan(site: &Site, program: Option<&Program>) -> Result<Vec<Change>> {
    let mut changes = Destination::of(site).plan(
        program
            .map(|program| contents(site, program))
            .unwrap_or_default(),
    )?;
    let is_registered = |host| Destination::of(&site.of_host(host)).receipt().exists();
    let is_shared = || {
        Host::ALL
            .into_iter()
            .any(|host| host != site.host && is_registered(host))
    };
    if let Some(folder) = site
        .shared_folder()
        .filter(|_| program.is_some() || !is_shared())
    {
        let shared = Destination {
            folder,
            receipt: "skills/loopgoal/.gate.json",
            skill: "skills/loopgoal/",
        };
        let skill = SKILL.iter().filter(|_| program.is_some());
        changes.extend(
            shared.plan(
                skill
                    .map(|(name, text)| ((*name).to_owned(), (*text).to_owned()))
                    .collect(),
            )?,
        );
    }
    Ok(changes)
}

/// Where the site's plugin folder is, if its host has one.
pub fn plugin_folder(site: &Site) -> Option<PathBuf> {
    (site.host == Host::Claude).then(|| site.folder.join(PLUGIN_FOLDER))
}

impl Destination {
    fn of(site: &Site) -> Self {
        Self {
            folder: site.folder.clone(),
            receipt: "hooks/gate/files.json",
            skill: PLUGIN_FOLDER,
        }
    }

    fn receipt(&self) -> PathBuf {
        self.folder.join(self.receipt)
    }

    /// What it takes for the folder to have these files of gate's, and no others.
    fn plan(&self, mut wanted: BTreeMap<String, String>) -> Result<Vec<Change>> {
        let before: Receipt = document::load_to_replace(&self.receipt())?.unwrap_or_default();
        let mut changes = Vec::new();
        if wanted.keys().any(|name| name.starts_with(self.skill))
            && self.is_skill_somebody_elses(&before)
        {
            wanted.retain(|name, _| !name.starts_with(self.skill));
            changes.push(Change::Keep {
                path: self.folder.join(self.skill),
            });
        }
        let read = |name: &str| files::read_text(&self.folder.join(name), MAX_TEXT);
        let is_edited = |name: &str, text: &str| before.files.get(name) != Some(&digest([text]));
        let remove = |name: &str| Change::Remove {
            path: self.folder.join(name),
            top: self.folder.clone(),
        };

        for (name, text) in &wanted {
            let (path, found) = (self.folder.join(name), read(name)?);
            if found.as_ref() != Some(text) || (is_script(text) && !program::is_runnable(&path)) {
                let edited = found.is_some_and(|found| is_edited(name, &found));
                changes.push(Change::Install {
                    path,
                    text: text.clone(),
                    edited,
                });
            }
        }
        // A project's receipt comes with the repository, so it is trusted with nothing outside gate's own folders.
        let is_inside = |name: &str| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
                && (name.starts_with(self.skill) || name == STAND_IN)
        };
        for name in before
            .files
            .keys()
            .filter(|name| !wanted.contains_key(*name) && is_inside(name))
        {
            changes.extend(read(name)?.map(|found| match is_edited(name, &found) {
                true => Change::Keep {
                    path: self.folder.join(name),
                },
                false => remove(name),
            }));
        }

        let after = Receipt {
            files: wanted
                .iter()
                .map(|(name, text)| (name.clone(), digest([text])))
                .collect(),
        };
        if wanted.is_empty() {
            changes.extend(read(self.receipt)?.map(|_| remove(self.receipt)));
        } else if after != before {
            let text = format!(
                "{:#}\n",
                json!({"version": Receipt::VERSION, "files": after.files})
            );
            changes.push(Change::Install {
                path: self.receipt(),
                text,
                edited: false,
            });
        }
        Ok(changes)
    }

    /// Whether there is a skill, or a whole plugin such as a clone of gate, that `register` did not put there.
    fn is_skill_somebody_elses(&self, receipt: &Receipt) -> bool {
        let path = self.folder.join(self.skill);
        let skill = files::read_small(&path.join("SKILL.md"));
        let is_foreign = skill.is_some_and(|found| SKILL.iter().all(|(_, text)| *text != found));
        let is_receipted = receipt
            .files
            .keys()
            .any(|name| name.starts_with(self.skill));
        !is_receipted && (is_foreign || path.join("hooks/hooks.json").exists())
    }
}

fn contents(site: &Site, program: &Program) -> BTreeMap<String, String> {
    let mut files = BTreeMap::from([(
        STAND_IN.to_owned(),
        include_str!("../../hooks/inactive.sh").to_owned(),
    )]);
    if site.host != Host::Claude {
        return files;
    }
    let command = line::command(program, site);
    let groups = CLAUDE_RECENT.iter().map(|event| {
        (
            event.name.to_owned(),
            json!([Hook::new(event, &command).group()]),
        )
    });
    let recent = format!(
        "{:#}\n",
        json!({"hooks": groups.collect::<Map<String, Value>>()})
    );
    let runner = format!(
        "export const hookCommand = () => {}\n",
        json!([program.0, "hook"])
    );
    let written = [
        ("hooks/recent.json", recent.as_str()),
        ("hooks/program.js", runner.as_str()),
    ];
    let plugin = PLUGIN.iter().chain(SKILL).chain(&written);
    files.extend(plugin.map(|(name, text)| (format!("{PLUGIN_FOLDER}{name}"), (*text).to_owned())));
    files
}

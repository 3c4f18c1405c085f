//! The files that come with gate, embedded in the binary: the loop skill, the stand-in script and a host's local plugin.
//!
//! A receipt records what gate wrote, so that an upgrade or a removal can tell that from the user's own work.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::change::{Change, is_script};
use super::hook;
use super::line::{self, Program, STAND_IN};
use super::site::Site;
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::digest;
use crate::hosts::Host;
use crate::hosts::install::Shape;
use crate::store::document::{self, Document};
use crate::sys::{files, program};

const SKILL_FILES: [(&str, &str); 2] = [
    (
        "skills/loopgoal/SKILL.md",
        include_str!("../../skills/loopgoal/SKILL.md"),
    ),
    (
        "skills/loopgoal/verifier.md",
        include_str!("../../skills/loopgoal/verifier.md"),
    ),
];

/// Each file's text, by its path.
type Contents = BTreeMap<String, String>;

/// A folder that gate installs into. The other paths start from it.
struct Destination {
    folder: PathBuf,
    receipt: String,
    /// The files that are gate's by their names, besides those of the skill.
    own_files: Vec<String>,
    /// The folder of a skill or a plugin, which somebody else's of the same name may have taken.
    skill: Option<&'static str>,
    /// A copy of the skill. The person may have a command of their own by this name.
    loop_command: Option<&'static str>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Receipt {
    /// Each file's digest, as gate wrote it.
    files: BTreeMap<String, String>,
    /// The digest of each plugin of the user's own that gate's took the place of.
    #[serde(default)]
    displaced: BTreeMap<String, String>,
}

impl Document for Receipt {
    const VERSION: u32 = 1;
}

impl Receipt {
    fn of(contents: &Contents) -> Self {
        let mut files = BTreeMap::new();
        for (name, text) in contents {
            files.insert(name.clone(), digest([text]));
        }
        Self {
            files,
            displaced: BTreeMap::new(),
        }
    }

    fn lists(&self, name: &str, text: &str) -> bool {
        self.files.get(name) == Some(&digest([text]))
    }
}

/// What it takes for the site to have the files that go with `program`.
pub fn plan_install(site: &Site, program: &Program) -> Result<Vec<Change>> {
    let mut changes = Destination::own(site).plan(own_contents(site, program))?;
    if let Some(shared) = Destination::shared(site) {
        let skill = SKILL_FILES.map(|(name, text)| (name.to_owned(), text.to_owned()));
        changes.extend(shared.plan(Contents::from(skill))?);
    }
    Ok(changes)
}

/// The shared skill stays until the last host is unregistered.
pub fn plan_removal(site: &Site) -> Result<Vec<Change>> {
    let mut changes = Destination::own(site).plan(Contents::new())?;
    if !has_other_hosts(site)
        && let Some(shared) = Destination::shared(site)
    {
        changes.extend(shared.plan(Contents::new())?);
    }
    Ok(changes)
}

/// Whether another host is registered in the same home or project.
fn has_other_hosts(site: &Site) -> bool {
    for host in Host::ALL.iter().copied() {
        let other = Site::new(host, site.project.as_deref());
        if host != site.host && Destination::own(&other).receipt_path().exists() {
            return true;
        }
    }
    false
}

/// The files that do not depend on where gate is.
fn fixed_contents(host: Host) -> Contents {
    let install = &host.install;
    let mut contents = Contents::new();
    let stand_in = include_str!("../../hooks/inactive.sh");
    contents.insert(
        format!("{}/{STAND_IN}", install.own_folder),
        stand_in.to_owned(),
    );
    for (name, text) in install.relay {
        contents.insert((*name).to_owned(), (*text).to_owned());
    }
    if let Some(name) = install.loop_command {
        contents.insert(name.to_owned(), SKILL_FILES[0].1.to_owned());
    }
    contents
}

fn own_contents(site: &Site, program: &Program) -> Contents {
    let mut contents = fixed_contents(site.host);
    let Some(plugin) = &site.host.install.local_plugin else {
        return contents;
    };
    let recent = hook::settings(
        plugin.recent_events,
        &line::command(program, site),
        Shape::Wrapped,
    );
    let recent = format!("{recent:#}\n");
    let words = json!([program.0, "hook"]);
    let runner = format!("export const hookCommand = () => {words}\n");
    let generated = [
        ("hooks/recent.json", recent.as_str()),
        ("hooks/program.js", runner.as_str()),
    ];
    for (name, text) in [plugin.files, &SKILL_FILES, &generated].concat() {
        contents.insert(format!("{}{name}", plugin.folder), text.to_owned());
    }
    contents
}

impl Destination {
    fn own(site: &Site) -> Self {
        let plugin = site.host.install.local_plugin.as_ref();
        Self {
            folder: site.folder.clone(),
            receipt: format!("{}/files.json", site.host.install.own_folder),
            own_files: fixed_contents(site.host).into_keys().collect(),
            skill: plugin.map(|plugin| plugin.folder),
            loop_command: site.host.install.loop_command,
        }
    }

    fn shared(site: &Site) -> Option<Self> {
        Some(Self {
            folder: site.shared_folder()?,
            receipt: "skills/loopgoal/.gate.json".to_owned(),
            own_files: Vec::new(),
            skill: Some("skills/loopgoal/"),
            loop_command: None,
        })
    }

    fn receipt_path(&self) -> PathBuf {
        self.folder.join(&self.receipt)
    }

    /// What it takes for the folder to have these files of gate's, and no others.
    fn plan(&self, mut wanted: Contents) -> Result<Vec<Change>> {
        let before: Receipt = document::load_to_replace(&self.receipt_path())?.unwrap_or_default();
        let mut changes = Vec::new();
        if let Some(skill) = self.skill
            && !wanted.is_empty()
            && self.is_taken(skill, &before)
        {
            wanted.retain(|name, _| !name.starts_with(skill));
            changes.push(Change::Keep {
                path: self.folder.join(skill),
            });
        }
        if let Some(name) = self.loop_command
            && !before.files.contains_key(name)
            && let Some(found) = files::read_small(&self.folder.join(name))
            && wanted.get(name).is_some_and(|text| *text != found)
        {
            wanted.remove(name);
            changes.push(Change::Keep {
                path: self.folder.join(name),
            });
        }
        let mut after = Receipt::of(&wanted);
        for (name, text) in &wanted {
            changes.extend(self.plan_write(name, text, &before)?);
            if let Some(displaced) = self.displaced(name, text, &before) {
                after.displaced.insert(name.clone(), displaced);
            }
        }
        for name in before.files.keys() {
            if !wanted.contains_key(name) && self.may_remove(name) {
                changes.extend(self.plan_remove(name, &before)?);
            }
        }
        changes.extend(self.plan_receipt(&after, &before));
        Ok(changes)
    }

    fn plan_write(&self, name: &str, text: &str, receipt: &Receipt) -> Result<Option<Change>> {
        let path = self.folder.join(name);
        let mut edited = false;
        if let Some(found) = files::read_text(&path, MAX_TEXT)? {
            let lost_its_mode = is_script(text) && !program::is_runnable(&path);
            if found == text && !lost_its_mode {
                return Ok(None);
            }
            edited = !receipt.lists(name, &found);
        }
        let text = text.to_owned();
        Ok(Some(Change::Install { path, text, edited }))
    }

    /// The digest of the user's own plugin that had this name before gate's did.
    fn displaced(&self, name: &str, text: &str, receipt: &Receipt) -> Option<String> {
        if receipt.files.contains_key(name) || !name.ends_with("/gate.js") {
            return receipt.displaced.get(name).cloned();
        }
        let found = files::read_text(&self.folder.join(name), MAX_TEXT).ok()??;
        if found == text {
            return None;
        }
        Some(digest([found]))
    }

    /// The text of that plugin, from the backup that `register` left beside it.
    fn displaced_text(&self, name: &str, receipt: &Receipt) -> Option<String> {
        let wanted = receipt.displaced.get(name)?;
        let path = self.folder.join(name);
        let prefix = format!("{}.bak-", path.file_name()?.to_string_lossy());
        for backup in files::entries(path.parent()?) {
            let file_name = backup.file_name().unwrap_or_default();
            if file_name.to_string_lossy().starts_with(&prefix)
                && let Ok(Some(text)) = files::read_text(&backup, MAX_TEXT)
                && digest([text.as_str()]) == *wanted
            {
                return Some(text);
            }
        }
        None
    }

    fn plan_remove(&self, name: &str, receipt: &Receipt) -> Result<Option<Change>> {
        let path = self.folder.join(name);
        let Some(found) = files::read_text(&path, MAX_TEXT)? else {
            return Ok(None);
        };
        if !receipt.lists(name, &found) {
            return Ok(Some(Change::Keep { path }));
        }
        if let Some(text) = self.displaced_text(name, receipt) {
            let edited = false;
            return Ok(Some(Change::Install { path, text, edited }));
        }
        let top = self.folder.clone();
        Ok(Some(Change::Remove { path, top }))
    }

    fn plan_receipt(&self, after: &Receipt, before: &Receipt) -> Option<Change> {
        let path = self.receipt_path();
        if after.files.is_empty() && path.exists() {
            let top = self.folder.clone();
            return Some(Change::Remove { path, top });
        }
        if after == before {
            return None;
        }
        let mut stored = json!({"version": Receipt::VERSION, "files": after.files});
        if !after.displaced.is_empty() {
            stored["displaced"] = json!(after.displaced);
        }
        Some(Change::Install {
            path,
            text: format!("{stored:#}\n"),
            edited: false,
        })
    }

    /// A project's receipt comes with the repository, so it is trusted with nothing outside gate's own folders.
    fn may_remove(&self, name: &str) -> bool {
        let stays_inside = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let is_in_skill = self.skill.is_some_and(|skill| name.starts_with(skill));
        stays_inside && (is_in_skill || self.own_files.iter().any(|own| own == name))
    }

    /// Whether there is a skill, or a whole plugin such as a clone of gate, that `register` did not put there.
    fn is_taken(&self, skill: &str, receipt: &Receipt) -> bool {
        if receipt.files.keys().any(|name| name.starts_with(skill)) {
            return false;
        }
        let folder = self.folder.join(skill);
        if folder.join("hooks/hooks.json").exists() {
            return true;
        }
        match files::read_small(&folder.join("SKILL.md")) {
            Some(found) => SKILL_FILES.iter().all(|(_, text)| *text != found),
            None => false,
        }
    }
}

//! Finds agents, skills and saved workflows by name: in the project, the user's folder and plugins.

use std::path::{Path, PathBuf};

use super::TABLE;
use crate::analysis::script;
use crate::domain::model::ForkedSkill;
use crate::hosts::definition::{Definition, host_folders, listing, loose};
use crate::hosts::json::Object;
use crate::sys::env;
use crate::sys::files::read_small;

pub fn agent(cwd: &Path, agent_type: &str) -> Option<Definition> {
    let (folders, name) = folders_for(cwd, agent_type);
    for folder in &folders {
        if let Some(definition) = Definition::find(&folder.join("agents"), name) {
            return Some(definition);
        }
        for file in agents_in_manifest(folder).unwrap_or_default() {
            if let Some(definition) = Definition::read_named(&folder.join(file), name) {
                return Some(definition);
            }
        }
    }
    None
}

fn agents_in_manifest(plugin: &Path) -> Option<Vec<PathBuf>> {
    let manifest = read_small(&plugin.join(".claude-plugin/plugin.json"))?;
    Object::parse(&manifest)?.get("agents")
}

pub fn forked_skill(cwd: &Path, name: &str) -> Option<ForkedSkill> {
    let skill = skill(cwd, name.trim_start_matches('/'))?;
    if !skill.field("context")?.eq_ignore_ascii_case("fork") {
        return None;
    }
    Some(ForkedSkill {
        agent_type: skill.field("agent"),
        model: skill.field("model"),
        file: skill.file,
    })
}

/// A skill goes by its folder's or file's name, or else by the name in its frontmatter.
fn skill(cwd: &Path, name: &str) -> Option<Definition> {
    let (folders, name) = folders_for(cwd, name);
    for folder in &folders {
        for file in [
            format!("skills/{name}/SKILL.md"),
            format!("commands/{name}.md"),
        ] {
            if let Some(skill) = Definition::read(&folder.join(file)) {
                return Some(skill);
            }
        }
    }
    for folder in &folders {
        for skill in listing(&folder.join("skills")) {
            if let Some(skill) = Definition::read_named(&skill.join("SKILL.md"), name) {
                return Some(skill);
            }
        }
    }
    None
}

/// The client goes by the name in a script's `meta`, and by the file's name as a last resort.
/// Where one folder has several, there is no telling which it picks.
pub fn saved_workflows(cwd: &Path, name: &str) -> Vec<PathBuf> {
    let (folders, name) = folders_for(cwd, name);
    for is_named in [has_name_in_meta, has_file_name] {
        for folder in &folders {
            let mut scripts = listing(&folder.join("workflows"));
            scripts.retain(|file| is_script(file) && is_named(file, name));
            if !scripts.is_empty() {
                return scripts;
            }
        }
    }
    Vec::new()
}

fn is_script(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("js") || extension.eq_ignore_ascii_case("mjs")
}

fn has_name_in_meta(file: &Path, name: &str) -> bool {
    let text = read_small(file).unwrap_or_default();
    // Most scripts can be ruled out without a parse.
    if !text.contains(name) {
        return false;
    }
    script::analyse(&text).is_ok_and(|script| script.name.as_deref() == Some(name))
}

fn has_file_name(file: &Path, name: &str) -> bool {
    file.file_stem()
        .unwrap_or_default()
        .eq_ignore_ascii_case(name)
}

/// Where something called `name` or `plugin:name` may live, and its name there.
fn folders_for<'a>(cwd: &Path, name: &'a str) -> (Vec<PathBuf>, &'a str) {
    let folders = host_folders(&TABLE, cwd);
    let Some((plugin, rest)) = name.split_once(':') else {
        return (folders, name);
    };
    let own_name = rest.rsplit(':').next().unwrap_or(rest);
    (plugin_folders(plugin, &folders), own_name)
}

fn plugin_folders(plugin: &str, host_folders: &[PathBuf]) -> Vec<PathBuf> {
    let plugins = TABLE.user_folder().join("plugins");
    let registry = read_small(&plugins.join("installed_plugins.json")).unwrap_or_default();
    let installed = Object::parse(&registry)
        .unwrap_or_default()
        .object("plugins");
    let mut folders = Vec::new();
    for (id, _) in installed.fields() {
        let (own_name, _marketplace) = id.split_once('@').unwrap_or((id, ""));
        if loose(own_name) == loose(plugin) {
            for install in installed.objects(id) {
                folders.extend(install.get::<PathBuf>("installPath"));
            }
        }
    }
    for folder in host_folders {
        folders.push(folder.join("skills").join(plugin));
    }
    if plugin == "gate" {
        folders.extend(env::path("CLAUDE_PLUGIN_ROOT"));
    }
    for marketplace in listing(&plugins.join("cache")).iter().rev() {
        let versions = listing(&marketplace.join(plugin));
        folders.extend(versions.into_iter().rev());
    }
    folders
}

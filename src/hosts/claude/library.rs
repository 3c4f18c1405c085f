//! Finds agents, skills and saved workflows by name: in the project, the user's folder and plugins.

use std::path::{Path, PathBuf};

use crate::hosts::Host;
use crate::hosts::definition::{Definition, host_folders, listing, loose};
use crate::hosts::json::Object;
use crate::hosts::read;
use crate::sys::env;

/// A skill that runs as an agent of its own.
pub struct ForkedSkill {
    pub file: PathBuf,
    pub agent_type: Option<String>,
    pub model: Option<String>,
}

pub(super) fn agent(cwd: &Path, agent_type: &str) -> Option<Definition> {
    let (folders, name) = homes_of(cwd, agent_type);
    folders.iter().find_map(|folder| {
        let listed = || {
            let manifest = read(&folder.join(".claude-plugin/plugin.json"))?;
            let files: Vec<PathBuf> = Object::parse(&manifest)?.get("agents")?;
            files
                .iter()
                .filter_map(|file| Definition::read(&folder.join(file)))
                .find(|agent| agent.is_named(name))
        };
        Definition::find(&folder.join("agents"), name).or_else(listed)
    })
}

pub fn forked_skill(cwd: &Path, skill: &str) -> Option<ForkedSkill> {
    let (folders, name) = homes_of(cwd, skill.trim_start_matches('/'));
    let likely = |folder: &PathBuf| {
        [
            format!("skills/{name}/SKILL.md"),
            format!("commands/{name}.md"),
        ]
        .map(|file| folder.join(file))
    };
    let renamed = || {
        let skills = folders
            .iter()
            .flat_map(|folder| listing(&folder.join("skills")));
        skills
            .filter_map(|skill| Definition::read(&skill.join("SKILL.md")))
            .find(|skill| skill.is_named(name))
    };
    let skill = folders
        .iter()
        .flat_map(likely)
        .find_map(|file| Definition::read(&file))
        .or_else(renamed)?;
    let (agent_type, model) = (skill.field("agent"), skill.field("model"));
    skill
        .field("context")?
        .eq_ignore_ascii_case("fork")
        .then_some(ForkedSkill {
            file: skill.file,
            agent_type,
            model,
        })
}

/// The scripts that go by `name`. The client goes by the name in a script's `meta`, which `name_in` finds, and the file's
/// name is a last resort. Where one folder has several, there is no telling which it picks.
pub fn saved_workflows(
    cwd: &Path,
    name: &str,
    name_in: fn(&str) -> Option<String>,
) -> Vec<PathBuf> {
    let (folders, name) = homes_of(cwd, name);
    let first_folder_with = |is_named: &dyn Fn(&PathBuf) -> bool| {
        folders.iter().find_map(|folder| {
            let mut scripts = listing(&folder.join("workflows"));
            scripts.retain(|file| {
                file.extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case("js") || end == "mjs")
            });
            scripts.retain(is_named);
            Some(scripts).filter(|scripts| !scripts.is_empty())
        })
    };
    let claims = |text: String| text.contains(name) && name_in(&text).as_deref() == Some(name);
    first_folder_with(&|file| read(file).is_some_and(claims))
        .or_else(|| {
            first_folder_with(&|file| {
                file.file_stem()
                    .is_some_and(|stem| stem.eq_ignore_ascii_case(name))
            })
        })
        .unwrap_or_default()
}

/// Where something called `name` or `plugin:name` may live, and its name there.
fn homes_of<'a>(cwd: &Path, name: &'a str) -> (Vec<PathBuf>, &'a str) {
    let projects = host_folders(Host::Claude, cwd);
    match (name.split_once(':'), name.rsplit_once(':')) {
        (Some((plugin, _)), Some((_, name))) => (plugin_folders(plugin, &projects), name),
        _ => (projects, name),
    }
}

fn plugin_folders(plugin: &str, projects: &[PathBuf]) -> Vec<PathBuf> {
    let plugins = Host::Claude.user_folder().join("plugins");
    let registry = read(&plugins.join("installed_plugins.json")).unwrap_or_default();
    let installed = Object::parse(&registry)
        .unwrap_or_default()
        .object("plugins");
    let ids = installed
        .fields()
        .map(|(id, _)| id)
        .filter(|id| id.split('@').next().map(loose) == Some(loose(plugin)));
    let mut folders: Vec<PathBuf> = ids
        .flat_map(|id| installed.objects(id))
        .filter_map(|install| install.get("installPath"))
        .collect();
    folders.extend(
        projects
            .iter()
            .map(|folder| folder.join("skills").join(plugin)),
    );
    folders.extend(env::path("CLAUDE_PLUGIN_ROOT").filter(|_| plugin == "gate"));
    let cached = listing(&plugins.join("cache"))
        .into_iter()
        .flat_map(|market| listing(&market.join(plugin)));
    folders.extend(cached.rev());
    folders
}

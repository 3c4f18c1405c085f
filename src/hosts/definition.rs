//! Agents and skills that are defined by a Markdown file with frontmatter.

use std::path::{Path, PathBuf};

use super::adapter::CallerModel;
use super::table::Table;
use super::{caller, json};
use crate::domain::model::{Child, Model, Origin};
use crate::git::Repo;
use crate::sys::{env, files};

/// Deep enough for any real layout, and an end to a loop of symbolic links.
const MAX_DEPTH: usize = 6;

#[derive(Debug, Clone)]
pub struct Definition {
    pub file: PathBuf,
    frontmatter: Vec<String>,
}

impl Definition {
    pub fn read(file: &Path) -> Option<Self> {
        let text = files::read_small(file)?;
        let mut lines = text.trim_start().lines();
        let mut frontmatter = Vec::new();
        if lines.next()?.trim_end() == "---" {
            for line in lines {
                if line.trim_end() == "---" {
                    break;
                }
                frontmatter.push(line.to_owned());
            }
        }
        let file = file.to_owned();
        Some(Self { file, frontmatter })
    }

    /// The definition in `file`, if it goes by `name`.
    pub fn read_named(file: &Path, name: &str) -> Option<Self> {
        let definition = Self::read(file)?;
        let own_name = match definition.field("name") {
            Some(own) => own,
            None => file.file_stem()?.to_string_lossy().replace(".agent", ""),
        };
        if loose(&own_name) != loose(name) {
            return None;
        }
        Some(definition)
    }

    /// The definition in or below `folder` that goes by `name`.
    pub fn find(folder: &Path, name: &str) -> Option<Self> {
        let likely = folder.join(format!("{name}.md"));
        Self::read_named(&likely, name).or_else(|| Self::search(folder, name, MAX_DEPTH))
    }

    fn search(folder: &Path, name: &str, depth: usize) -> Option<Self> {
        for path in listing(folder) {
            let extension = path.extension().unwrap_or_default();
            let found = if extension.eq_ignore_ascii_case("md") {
                Self::read_named(&path, name)
            } else if depth > 0 {
                Self::search(&path, name, depth - 1)
            } else {
                None
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// The model that it pins.
    pub fn model(&self) -> Option<Model> {
        let name = self.field("model")?;
        if name.eq_ignore_ascii_case("inherit") {
            return None;
        }
        Some(Model::new(name, Origin::Definition(self.file.clone())))
    }

    /// A top-level scalar. The hosts accept frontmatter that is not YAML, such as `description: Use when: x`.
    pub fn field(&self, key: &str) -> Option<String> {
        let mut lines = self.frontmatter.iter();
        let mut value = lines.find_map(|line| value_of(line, key))?;
        if matches!(value, "" | ">" | ">-" | "|" | "|-") {
            let next = lines.next()?;
            if !next.starts_with([' ', '\t']) {
                return None;
            }
            value = without_comment(next);
        }
        let value = unquoted(value).trim();
        if value.is_empty() {
            return None;
        }
        Some(value.to_owned())
    }
}

fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.split_once(':')?;
    if !unquoted(name.trim_end()).eq_ignore_ascii_case(key) {
        return None;
    }
    Some(without_comment(value))
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

fn without_comment(value: &str) -> &str {
    value.split(" #").next().unwrap_or_default().trim()
}

/// A name as the hosts compare it: `Proj Opus` finds `projopus`.
pub fn loose(name: &str) -> String {
    let mut loose = name.to_lowercase();
    loose.retain(char::is_alphanumeric);
    loose
}

/// A folder's entries in a fixed order, or nothing if it cannot be listed.
pub fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = files::entries(folder).collect();
    paths.sort();
    paths
}

/// A host's folders that apply in `cwd`, the one that wins first: the project's, nearest first, then the user's.
pub fn host_folders(host: &Table, cwd: &Path) -> Vec<PathBuf> {
    let home = env::home();
    let mut candidates = Vec::new();
    for folder in cwd.ancestors() {
        if Some(folder) == home.as_deref() {
            break;
        }
        candidates.push(folder.join(host.folder));
    }
    if let Some(repo) = Repo::around(cwd)
        && let Some(main) = repo.main_root()
    {
        candidates.push(main.join(host.folder));
    }
    if let Some(project) = caller::project_dir() {
        candidates.push(project.join(host.folder));
    }
    candidates.push(host.user_folder());

    let mut folders = Vec::new();
    for folder in candidates {
        if !folders.contains(&folder) && folder.is_dir() {
            folders.push(folder);
        }
    }
    folders
}

/// The model in an agent's definition, in a host that keeps those in `agents`, or else its caller's.
pub fn agent_model(
    host: &Table,
    cwd: &Path,
    child: Child<'_>,
    caller: CallerModel<'_>,
) -> Option<Model> {
    let agent_type = child.agent_type.unwrap_or(host.default_agent_type);
    let folders = host_folders(host, cwd);
    let definition = folders
        .iter()
        .find_map(|folder| Definition::find(&folder.join("agents"), agent_type));
    if let Some(definition) = definition
        && let Some(model) = definition.model()
    {
        return Some(model);
    }
    Some(Model::new(caller()?, Origin::Inherited))
}

/// The model that a settings file pins under these nested keys.
pub fn model_in_json(file: &Path, keys: &[&str]) -> Option<Model> {
    let settings = json::parse_with_comments(&files::read_small(file)?)?;
    let mut value = &settings;
    for key in keys {
        value = value.get(key)?;
    }
    Some(Model::new(
        value.as_str()?,
        Origin::Definition(file.to_owned()),
    ))
}

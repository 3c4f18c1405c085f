//! Judges a read or a change of one path, by its name and by where it really leads.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::credentials::holds_credentials;
use super::judge::Judge;
use super::paths::{PathPolicy, Protected, short_name};
use crate::domain::path::lexical;
use crate::domain::patterns::{PathPatterns, expand_braces};
use crate::domain::role;
use crate::domain::rule;
use crate::domain::secrets::may_be_secret_file;
use crate::domain::tool_call::Edit;
use crate::domain::verdict::{Finding, Severity};

/// How many entries below a searched folder are looked at, nearest first.
const MAX_SEARCHED_ENTRIES: usize = 20_000;

/// Asks about reading a file that holds secrets.
pub fn judge_read(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    let secret = secret_name(judge, path)?;
    let name = short_name(judge.policy.root(), &secret);
    let reason = format!("Reading {name} would put its secrets into the conversation.");
    let way_forward = "Use an example file, or ask the user for the one setting that you need.";
    Some(Finding::new(
        Severity::Ask,
        rule::SECRET_READ,
        name,
        reason,
        way_forward,
    ))
}

/// Searching or copying a folder such as `~/.ssh` reads the files in it.
pub fn judge_read_all(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    let name = path.file_name().unwrap_or_default();
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    if is_hidden && path.parent() == Some(&judge.facts.expand_home(Path::new("~"))) {
        for file in judge.facts.entries(path) {
            if let Some(finding) = judge_read(judge, &file) {
                return Some(finding);
            }
        }
    }
    judge_read(judge, path)
}

pub fn is_secret(judge: &Judge<'_>, path: &Path) -> bool {
    secret_name(judge, path).is_some()
}

/// The spelling of the path that is on the list of secrets, if one is.
fn secret_name(judge: &Judge<'_>, path: &Path) -> Option<PathBuf> {
    let real = judge.facts.real(path);
    // The store has a copy of every secret in the project.
    if judge.facts.holds_saved_files(&real) {
        return Some(real);
    }
    let secrets = judge.policy.secrets();
    let mut names = vec![real.clone(), lexical(path)];
    names.dedup();
    for name in names {
        let is_listed = secrets.iter().any(|zone| zone.covers_anywhere(&name));
        // A Python environment is often a folder called `.env`.
        if is_listed && !judge.facts.is_dir(&real) {
            return Some(name);
        }
    }
    if holds_credentials(judge.facts, &real) {
        return Some(real);
    }
    None
}

/// Asks about a search that is aimed at secret files, by its path or by its globs.
pub fn judge_search(judge: &Judge<'_>, path: &Path, globs: &[String]) -> Option<Finding> {
    if !globs.iter().any(|glob| is_selective(glob)) {
        return judge_read_all(judge, path);
    }
    if let Some(finding) = judge_read(judge, path) {
        return Some(finding);
    }
    for glob in globs {
        let Some(files) = files_aimed_at(judge, path, glob) else {
            return Some(too_large_to_search(judge, path));
        };
        for file in files {
            if let Some(finding) = judge_read(judge, &file) {
                return Some(finding);
            }
        }
    }
    None
}

fn too_large_to_search(judge: &Judge<'_>, folder: &Path) -> Finding {
    let name = short_name(judge.policy.root(), folder);
    let reason =
        "The folder holds too many files for gate to tell whether this search would show a secret.";
    let way_forward = "Search a subfolder, or list only the names of the files that match.";
    Finding::new(Severity::Ask, rule::SECRET_READ, name, reason, way_forward)
}

/// Whether the glob picks out some files, rather than all or all but some.
fn is_selective(glob: &str) -> bool {
    !glob.trim_matches(['*', '/']).is_empty() && !glob.starts_with('!')
}

/// The folder's own files that the glob matches, the secrets below it that do, and the shortest names that it could match.
/// `None` if the folder is too large to tell.
fn files_aimed_at(judge: &Judge<'_>, folder: &Path, glob: &str) -> Option<Vec<PathBuf>> {
    if !is_selective(glob) {
        return Some(Vec::new());
    }
    let patterns = PathPatterns::new([glob]);
    let mut files = judge.facts.entries(folder);
    files.retain(|file| patterns.covers(file.strip_prefix(folder).unwrap_or(file)));
    let choices = expand_braces(glob);
    if choices
        .iter()
        .any(|choice| !choice.contains('{') && may_be_secret_file(choice))
    {
        files.extend(secrets_below(judge, folder, &patterns)?);
    }
    for choice in choices {
        let name = choice.replace("**/", "").replace("/**", "/*");
        let name = name.replace("/*", "/x").replace('*', "");
        files.push(folder.join(name.trim_start_matches('/')));
    }
    Some(files)
}

/// Git's listing would not do: secrets are usually ignored, and a search's glob overrides that.
fn secrets_below(judge: &Judge<'_>, top: &Path, patterns: &PathPatterns) -> Option<Vec<PathBuf>> {
    let secrets = judge.policy.secrets();
    let mut found = Vec::new();
    let mut pending = VecDeque::from(judge.facts.entries(top));
    for _ in 0..MAX_SEARCHED_ENTRIES {
        let Some(path) = pending.pop_front() else {
            break;
        };
        if is_real_folder(judge, &path) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name != ".git" && !role::is_dependency_or_build_folder(&name) {
                pending.extend(judge.facts.entries(&path));
            }
        } else if patterns.covers(path.strip_prefix(top).unwrap_or(&path))
            && secrets.iter().any(|zone| zone.covers_anywhere(&path))
        {
            found.push(path);
        }
    }
    if found.is_empty() && !pending.is_empty() {
        return None;
    }
    Some(found)
}

/// Judges a change to one file, through a symbolic link if it is one.
pub fn judge_write(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    let real = judge.facts.real(path);
    let policy = judge.policy.paths(&real);
    judge.first_that_counts(policy.objections(&lexical(path), &real))
}

/// Judges a change that has been made already, by a call or in a commit.
pub fn judge_changed(judge: &Judge<'_>, file: &Path) -> Option<Finding> {
    judge.first_that_counts(judge.policy.paths(file).objections(file, file))
}

/// Judges deleting or moving a folder entry itself, with everything in it.
pub fn judge_removal(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    let entry = judge.facts.real_entry(path);
    let policy = judge.policy.paths(&entry);
    if let Some(finding) = judge.first_that_counts(policy.objections(&lexical(path), &entry)) {
        return Some(finding);
    }
    if !is_real_folder(judge, &entry) {
        return None;
    }
    judge_contents(judge, &[entry])
}

/// Judges a change to everything in these real folders. It costs one listing at most.
pub fn judge_contents(judge: &Judge<'_>, folders: &[PathBuf]) -> Option<Finding> {
    let mut may_be_forbidden = false;
    for folder in folders {
        let policy = judge.policy.paths(folder);
        may_be_forbidden |= policy.may_forbid_in(folder);
        for file in policy.protected_places_in(folder) {
            if judge.facts.exists(&file)
                && let Some(finding) = judge.first_that_counts(policy.objections(&file, &file))
            {
                return Some(finding);
            }
        }
    }
    if !may_be_forbidden {
        return None;
    }
    let top = common_ancestor(folders)?;
    let policy = judge.policy.paths(top);
    let folders: HashSet<&Path> = folders.iter().map(PathBuf::as_path).collect();
    // Ignored files are left out: `node_modules` holds every name.
    let Some(files) = judge.facts.unignored_files(top) else {
        let name = short_name(judge.policy.root(), top);
        let reason = format!("{name} holds too many files for gate to look for forbidden ones.");
        let way_forward = "Name the subfolders that you mean.";
        return Some(Finding::new(
            Severity::Ask,
            rule::UNREADABLE_COMMAND,
            name,
            reason,
            way_forward,
        ));
    };
    for file in files {
        if file.ancestors().any(|folder| folders.contains(folder))
            && let Some(finding) = judge.first_that_counts(policy.objections(&file, &file))
        {
            return Some(finding);
        }
    }
    None
}

fn common_ancestor(paths: &[PathBuf]) -> Option<&Path> {
    let mut ancestors = paths.first()?.ancestors();
    ancestors.find(|ancestor| paths.iter().all(|path| path.starts_with(ancestor)))
}

/// A folder, and not a link to one.
pub fn is_real_folder(judge: &Judge<'_>, entry: &Path) -> bool {
    judge.facts.is_dir(entry) && !judge.facts.is_link(entry)
}

/// As a write, except that a change to a host's settings that leaves its hooks alone is only asked about.
pub fn judge_edit(judge: &Judge<'_>, edit: &Edit) -> Option<Finding> {
    let named = lexical(&edit.path);
    let real = judge.facts.real(&edit.path);
    let policy = judge.policy.paths(&real);
    let mut findings = policy.objections(&named, &real);
    findings.retain(|finding| judge.counts(finding));
    let first = findings.first()?.clone();
    if !is_host_settings(&policy, &named, &real) || !judge.facts.keeps_hooks(edit) {
        return Some(first);
    }
    for finding in findings {
        if finding.rule != rule::HOST_SETTINGS {
            return Some(finding);
        }
    }
    let name = &first.subject;
    Some(Finding {
        severity: Severity::Ask,
        reason: format!("{name} holds the agent's own settings, such as its permissions."),
        ..first
    })
}

fn is_host_settings(policy: &PathPolicy, named: &Path, real: &Path) -> bool {
    let protection = policy.protection(real).or_else(|| policy.protection(named));
    protection == Some(Protected::HostSettings)
}

/// Whether `path` is in a temp folder and is nobody's home or project.
pub fn is_scratch(judge: &Judge<'_>, path: &Path) -> bool {
    let entry = judge.facts.real_entry(path);
    judge.policy.paths(&entry).is_scratch(&entry)
}

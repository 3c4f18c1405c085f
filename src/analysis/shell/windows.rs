//! What PowerShell and `cmd` share: Windows' spellings of paths, programs and variables, in the analyser's own.

use super::arguments::is_listed;
use super::interpret::Shell;
use super::value::{UNKNOWN, base_name, globbing, is_wildcard, shown};

pub const NULL: &str = "/dev/null";

/// A path with forward slashes. Outside Windows, a drive is where WSL mounts it.
pub fn path(text: &str) -> String {
    if text.eq_ignore_ascii_case("nul") {
        return NULL.into();
    }
    let slashed = text.replace('\\', "/");
    let slashed = slashed.strip_prefix("//?/").unwrap_or(&slashed);
    match drive(slashed) {
        Some((letter, rest)) if cfg!(windows) => format!("{}:/{rest}", letter.to_ascii_uppercase()),
        Some((letter, rest)) => format!("/mnt/{}/{rest}", letter.to_ascii_lowercase()),
        // It is not an option.
        None if slashed.starts_with('-') => format!("./{slashed}"),
        None => slashed.into(),
    }
}

/// The letter and the rest of `C:` or `C:/rest`.
fn drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next()?;
    let rest = path
        .strip_prefix(|c: char| c.is_ascii_alphabetic())?
        .strip_prefix(':')?;
    if rest.is_empty() {
        return Some((letter, rest));
    }
    Some((letter, rest.strip_prefix(['/', '\\'])?))
}

pub fn path_with_home(shell: &mut Shell, text: &str) -> String {
    match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            path(&(shell.variable("HOME") + rest))
        }
        _ => path(text),
    }
}

/// A program's path, with the name in lower case and without its extension.
pub fn program(shell: &mut Shell, text: &str) -> String {
    let path = path_with_home(shell, text);
    let name = base_name(&path);
    let folder = &path[..path.trim_end_matches('/').len() - name.len()];
    let name = executable_name(name).unwrap_or_else(|| name.to_lowercase());
    format!("{folder}{name}")
}

/// The name in lower case, if `path` has the extension of a Windows program.
pub fn executable_name(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit(['/', '\\']).next()?.rsplit_once('.')?;
    if !is_listed("exe cmd bat com", &extension.to_lowercase()) {
        return None;
    }
    Some(stem.to_lowercase())
}

/// Whether the program reads Windows' spellings itself.
pub fn is_shell(program: &str) -> bool {
    is_listed("cmd pwsh powershell", base_name(program))
}

/// A program's argument. Only a word that looks like a path is respelled, since code has backslashes too.
pub fn argument(shell: &mut Shell, program: &str, word: &str) -> String {
    let is_rooted = drive(word).is_some() && word.len() > 2
        || word.starts_with(['/', '~'])
        || word.starts_with(".\\");
    let is_plain = !word.contains(|c: char| c.is_whitespace() || "\"'()|;".contains(c));
    if is_shell(program) || !(is_rooted || is_plain) {
        return word.into();
    }
    if word.starts_with('-') || drive(word).is_some() && !is_rooted {
        return word.replace('\\', "/");
    }
    path_with_home(shell, word)
}

/// An environment variable, whose name has any letter case. The usual folders are known outside Windows too.
pub fn variable(shell: &mut Shell, name: &str) -> String {
    let name = name.to_uppercase();
    if let Some(elements) = shell.elements(&name) {
        return elements.concat();
    }
    match name.as_str() {
        "CD" => shell.scope.folder.clone(),
        "USERPROFILE" | "HOMEPATH" => shell.variable("HOME"),
        "APPDATA" => shell.variable("HOME") + "/AppData/Roaming",
        "LOCALAPPDATA" => shell.variable("HOME") + "/AppData/Local",
        "TEMP" | "TMP" => match shell.elements("TMPDIR") {
            Some(elements) => elements.concat(),
            None => "/tmp".into(),
        },
        "USERNAME" => shell.variable("USER"),
        "SYSTEMDRIVE" => "C:".into(),
        "SYSTEMROOT" | "WINDIR" => "C:/Windows".into(),
        "PROGRAMFILES" => "C:/Program Files".into(),
        _ => UNKNOWN.into(),
    }
}

/// Sets an environment variable. An empty value removes it.
pub fn set_variable(shell: &mut Shell, name: &str, value: &str) {
    let name = globbing(&name.to_uppercase());
    let mut elements = Vec::new();
    if !value.is_empty() {
        elements.push(value.into());
    }
    shell.assign(&name, elements);
    shell.scope.export(&name);
}

/// The words of a command line, without their double quotes.
pub fn split(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    for c in line.chars() {
        if c.is_whitespace() && !is_quoted {
            words.extend(word.take());
        } else if c == '"' {
            is_quoted = !is_quoted;
            word.get_or_insert_default();
        } else {
            word.get_or_insert_default().push(c);
        }
    }
    words.extend(word);
    words
}

/// The switches of a Windows program, such as `/s/q`, in lower case, and its other words.
pub struct Switches<'a> {
    names: Vec<String>,
    pub operands: Vec<&'a str>,
}

impl<'a> Switches<'a> {
    /// `known` lists the switches of more than one letter, which could otherwise be paths.
    pub fn parse(words: &'a [String], known: &str) -> Self {
        let mut parsed = Self {
            names: Vec::new(),
            operands: Vec::new(),
        };
        for word in words {
            let lower = word.to_lowercase();
            let mut names = Vec::new();
            for switch in lower.split('/').filter(|switch| !switch.is_empty()) {
                names.push(switch.split(':').next().unwrap_or(switch).to_owned());
            }
            let are_switches = names
                .iter()
                .all(|name| name.trim_start_matches('-').len() == 1 || is_listed(known, name));
            if word.starts_with('/') && !names.is_empty() && are_switches {
                parsed.names.extend(names);
            } else {
                parsed.operands.push(word);
            }
        }
        parsed
    }

    pub fn has(&self, names: &str) -> bool {
        self.names.iter().any(|name| is_listed(names, name))
    }

    /// The operands as paths, with their wildcards switched on.
    pub fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for operand in &self.operands {
            let path = path(&without_globs(operand));
            // `*.*` also matches a name with no dot.
            let path = match path.strip_suffix("*.*") {
                Some(start) => format!("{start}*"),
                None => path,
            };
            paths.push(globbing(&path));
        }
        paths
    }
}

/// `text` with its wildcards as plain characters again, for a shell that reads them itself.
pub fn without_globs(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        if is_wildcard(c) {
            plain.push_str(&shown(&c.to_string()));
        } else {
            plain.push(c);
        }
    }
    plain
}

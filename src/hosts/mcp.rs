//! Reads a call to an MCP tool. No schema comes with it, so the tool's name says what it does and the keys say to what.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::domain::patch;
use crate::domain::role::{is_listed, words};
use crate::domain::text::{digest, shell_word};
use crate::domain::tool_call::{FileUse, McpCall};
use crate::sys::env;

/// How far into lists and objects a path is looked for.
const MAX_DEPTH: usize = 4;

const VERBS: &[(Verb, &str)] = &[
    (Verb::Delete, "delete remove rm rmdir unlink trash erase"),
    (Verb::Move, "move rename mv"),
    (Verb::Copy, "copy cp duplicate"),
    (
        Verb::Write,
        "write edit create update replace insert append prepend patch save put set modify change apply add \
         format reformat fix refactor touch mkdir chmod chown truncate overwrite download export generate push",
    ),
    (
        Verb::Describe,
        "list ls stat info exists tree glob metadata",
    ),
    (
        Verb::Read,
        "read get view cat show open head tail search grep find query fetch preview inspect analyze check diff",
    ),
];

const PATH_KEYS: &str =
    "path paths file files filename filenames filepath dir directory folder uri";
/// These keys hold a path only if a file of that name exists.
const LOOSE_KEYS: &str = "target targets notebook document destination dest";
const SOURCE_KEYS: &str = "source src from old";
const DESTINATION_KEYS: &str = "destination dest dst target to new output out";
/// A key with one of these words names the folder that the other paths start from.
const BASE_KEYS: &str = "cwd workdir working project repo repository root workspace";
const CONTENT_KEYS: &str = "content contents edits patch diff replacement";
const SHELL_WORDS: &str = "shell bash sh zsh terminal";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verb {
    Delete,
    Move,
    Copy,
    Write,
    /// Shows names or sizes, and no content.
    Describe,
    Read,
}

/// `name` is the whole name that the host gives to the server's tool.
pub fn call(name: &str, server: &str, tool: &str, raw_input: &str, cwd: &Path) -> McpCall {
    let mut call = McpCall {
        tool: name.to_owned(),
        input_digest: digest([raw_input]),
        ..McpCall::default()
    };
    // gate's own tools apply the rules themselves.
    if server == "gate" || server == "plugin_gate_gate" {
        return call;
    }
    let input: Map<String, Value> = serde_json::from_str(raw_input).unwrap_or_default();
    let base = base_folder(&input, cwd);
    let reader = Reader {
        verb: verb(tool, &input),
        base: &base,
    };
    reader.add_files(&input, MAX_DEPTH, &mut call.files);
    if let Some(mut command) = command(&input) {
        if base != cwd {
            command = format!(
                "cd {} || exit\n{command}",
                shell_word(&base.to_string_lossy())
            );
        }
        call.command = Some(command);
        call.is_shell = has_word(name, SHELL_WORDS);
    }
    call
}

fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_listed(list, word))
}

/// As in `relative_path`, `fileName` and `pathInProject`.
fn names_path(key: &str) -> bool {
    let words = words(key);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words.as_slice() {
        [.., "file", "name" | "names"] | ["path", "in", ..] => true,
        [.., last] => is_listed(PATH_KEYS, last),
        [] => false,
    }
}

/// `project_path` is the project, while `project_file` and `pathInProject` are something in it.
fn names_base(key: &str) -> bool {
    has_word(key, BASE_KEYS) && !has_word(key, "file files in")
}

/// A tool that does several things takes its verb as an argument. A tool with no known verb is taken to read.
fn verb(tool: &str, input: &Map<String, Value>) -> Verb {
    for key in ["command", "action", "operation"] {
        if let Some(Value::String(name)) = input.get(key)
            && !name.contains(' ')
            && let Some(verb) = verb_in(name)
        {
            return verb;
        }
    }
    let has_content = input.keys().any(|key| has_word(key, CONTENT_KEYS));
    match verb_in(tool) {
        // `add_comment` and `remove_label` take a path only to point at it.
        _ if has_word(tool, "comment review issue label breakpoint") => Verb::Describe,
        Some(verb) => verb,
        None if has_content => Verb::Write,
        None => Verb::Read,
    }
}

/// The first verb decides, as in `read_patch`. After `get` or `find`, a later one may say more, as in `find_and_replace`.
fn verb_in(name: &str) -> Option<Verb> {
    let words = words(name);
    let mut found = None;
    for (index, word) in words.iter().enumerate() {
        let Some((verb, _)) = VERBS.iter().find(|(_, list)| is_listed(list, word)) else {
            continue;
        };
        let follows_and = index > 0 && words[index - 1] == "and";
        let says_more = follows_and || *verb == Verb::Describe || word == "replace";
        if found.is_none() || (found == Some(Verb::Read) && says_more) {
            found = Some(*verb);
        }
    }
    // `delete_lines` and `rename_symbol` change a file, and leave it where it is.
    let is_inside_file = has_word(name, "line lines text symbol cell range section");
    if is_inside_file && matches!(found, Some(Verb::Delete | Verb::Move)) {
        return Some(Verb::Write);
    }
    found
}

fn base_folder(input: &Map<String, Value>, cwd: &Path) -> PathBuf {
    for (key, value) in input {
        if names_base(key)
            && let Value::String(folder) = value
            && let folder = cwd.join(env::expand_home(folder.into()))
            && folder.is_dir()
        {
            return folder;
        }
    }
    cwd.to_owned()
}

/// The command line, whether it is given as text or as a list, and with any `args`.
fn command(input: &Map<String, Value>) -> Option<String> {
    let keys = [
        "command",
        "cmd",
        "command_line",
        "commandLine",
        "shell_command",
    ];
    let mut parts = Vec::new();
    match keys.iter().find_map(|key| input.get(*key))? {
        Value::String(text) => parts.push(text.as_str().into()),
        Value::Array(words) => parts.extend(words.iter().filter_map(Value::as_str).map(shell_word)),
        _ => return None,
    }
    if let Some(Value::Array(words)) = input.get("args") {
        parts.extend(words.iter().filter_map(Value::as_str).map(shell_word));
    }
    Some(parts.join(" "))
}

struct Reader<'a> {
    verb: Verb,
    base: &'a Path,
}

impl Reader<'_> {
    fn add_files(
        &self,
        object: &Map<String, Value>,
        depth: usize,
        files: &mut Vec<(FileUse, PathBuf)>,
    ) {
        for (key, value) in object {
            let items = match value {
                Value::Array(items) => items.as_slice(),
                one => std::slice::from_ref(one),
            };
            for item in items {
                match item {
                    Value::Object(inner) if depth > 0 => self.add_files(inner, depth - 1, files),
                    Value::String(text) => self.add_text(key, text, files),
                    _ => {}
                }
            }
        }
    }

    fn add_text(&self, key: &str, text: &str, files: &mut Vec<(FileUse, PathBuf)>) {
        if self.verb == Verb::Write && text.starts_with("*** Begin Patch") {
            for file in patch::paths(text) {
                files.push((FileUse::Write, self.base.join(file)));
            }
        } else if let Some(file_use) = self.use_of(key, text)
            && let Some(path) = self.local_path(text)
        {
            files.push((file_use, path));
        }
    }

    fn use_of(&self, key: &str, text: &str) -> Option<FileUse> {
        let is_transfer = matches!(self.verb, Verb::Move | Verb::Copy);
        let is_source = has_word(key, SOURCE_KEYS);
        let is_destination = has_word(key, DESTINATION_KEYS);
        let is_path = names_path(key)
            || (is_transfer && (is_source || is_destination))
            || self.names_existing_file(key, text);
        if !is_path || names_base(key) {
            return None;
        }
        match self.verb {
            Verb::Describe => None,
            Verb::Delete => Some(FileUse::Delete),
            Verb::Move | Verb::Copy if is_destination => Some(FileUse::Write),
            Verb::Move => Some(FileUse::Move),
            Verb::Write if is_source => Some(FileUse::Read),
            Verb::Write => Some(FileUse::Write),
            Verb::Read if has_word(key, "output out destination") => Some(FileUse::Write),
            Verb::Copy | Verb::Read => Some(FileUse::Read),
        }
    }

    fn names_existing_file(&self, key: &str, text: &str) -> bool {
        is_listed(LOOSE_KEYS, key) && self.local_path(text).is_some_and(|path| path.is_file())
    }

    /// `None` for what is not a file on this machine: a URL, or an API route such as `/v1/users`.
    fn local_path(&self, text: &str) -> Option<PathBuf> {
        let text = text.strip_prefix("file://").unwrap_or(text);
        if text.is_empty() || text.contains("://") || text.contains('\n') {
            return None;
        }
        let path = self.base.join(env::expand_home(text.into()));
        let top_folder: PathBuf = path.components().take(2).collect();
        if !top_folder.exists() {
            return None;
        }
        Some(path)
    }
}

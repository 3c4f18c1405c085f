//! The kinds of tool that a host's table can name, and how to read a call to each.

use std::path::{Path, PathBuf};

use super::json::Object;
use crate::domain::patch;
use crate::domain::text::shell_word;
use crate::domain::tool_call::{Edit, NewText, Replacement, Request, ToolCall};
use crate::sys::env;

/// What a tool is called with.
pub struct Input<'a> {
    pub fields: Object<'a>,
    /// `fields` as they were sent.
    pub raw: &'a str,
    pub cwd: &'a Path,
    /// The file that the host takes a path to mean.
    pub locate: &'a dyn Fn(&str) -> PathBuf,
}

impl Input<'_> {
    fn path(&self, key: &str) -> Option<PathBuf> {
        let written = self.fields.text(key)?;
        if written.is_empty() {
            return None;
        }
        Some((self.locate)(&written))
    }

    fn edit(&self, key: &str, text: NewText) -> Option<ToolCall> {
        let path = self.path(key)?;
        Some(ToolCall::Edit(vec![Edit { path, text }]))
    }

    fn search(&self, path: &str, glob: &str) -> ToolCall {
        ToolCall::Search {
            path: self.path(path).unwrap_or_else(|| self.cwd.to_owned()),
            globs: split_globs(&self.fields.text(glob).unwrap_or_default()),
        }
    }

    /// The call's folder becomes a `cd`. As the event's own folder it would choose which project's rules apply.
    fn shell_in(&self, command: &str, folder: &str) -> Option<ToolCall> {
        let mut command = self.fields.text(command)?;
        if let Some(folder) = self.path(folder)
            && folder != self.cwd
        {
            let folder = folder.to_string_lossy();
            command = format!("cd {} || exit\n{command}", shell_word(&folder));
        }
        Some(ToolCall::Shell(command))
    }
}

/// Each field is the key of the input that holds it.
#[derive(Debug, Clone, Copy)]
pub enum Tool {
    Shell {
        command: &'static str,
    },
    PowerShell {
        command: &'static str,
    },
    /// A shell whose call may name the folder to run in.
    ShellIn {
        command: &'static str,
        folder: &'static str,
        is_powershell: bool,
    },
    Read {
        path: &'static str,
    },
    /// It shows the matching lines only under `output_mode: "content"`.
    Search {
        path: &'static str,
        glob: &'static str,
    },
    /// A search that always shows the matching lines.
    Grep {
        path: &'static str,
        glob: &'static str,
    },
    Write {
        path: &'static str,
        content: &'static str,
    },
    /// One replacement, or a list of them under `edits`.
    Replace {
        path: &'static str,
        old: &'static str,
        new: &'static str,
        all: &'static str,
    },
    /// Changes one file in a way that gate does not follow.
    Modify {
        path: &'static str,
    },
    Patch {
        patch: &'static str,
    },
    Agent {
        agent_type: &'static str,
        prompt: &'static str,
    },
    Resume {
        agent: &'static str,
    },
    Schedule {
        prompt: &'static str,
    },
}

impl Tool {
    /// A tool that runs PowerShell on Windows, and a Unix shell elsewhere.
    pub const fn system_shell(command: &'static str) -> Self {
        if cfg!(windows) {
            Self::PowerShell { command }
        } else {
            Self::Shell { command }
        }
    }

    /// The tool of this name in a host's list.
    pub fn find(tools: &[(&str, Self)], name: &str) -> Option<Self> {
        for (known, tool) in tools {
            let is_match = match known.strip_prefix('*') {
                Some(ending) => name.ends_with(ending),
                None => name == *known,
            };
            if is_match {
                return Some(*tool);
            }
        }
        None
    }

    /// `None` if the input lacks what the tool needs.
    pub fn call(self, call: &Input<'_>) -> Option<ToolCall> {
        let input = &call.fields;
        match self {
            Self::Shell { command } | Self::PowerShell { command } => {
                Some(ToolCall::Shell(input.text(command)?))
            }
            Self::ShellIn {
                command, folder, ..
            } => call.shell_in(command, folder),
            Self::Read { path } => Some(ToolCall::Read(call.path(path)?)),
            Self::Search { path, glob } => {
                if input.name("output_mode")? != "content" {
                    return None;
                }
                Some(call.search(path, glob))
            }
            Self::Grep { path, glob } => Some(call.search(path, glob)),
            Self::Write { path, content } => call.edit(
                path,
                NewText::Whole(input.text(content).unwrap_or_default()),
            ),
            Self::Replace {
                path,
                old,
                new,
                all,
            } => {
                let read = |edit: &Object<'_>| Replacement {
                    old: edit.text(old).unwrap_or_default(),
                    new: edit.text(new).unwrap_or_default(),
                    all: edit.flag(all),
                };
                let mut replacements: Vec<_> = input.objects("edits").iter().map(read).collect();
                if replacements.is_empty() {
                    replacements.push(read(input));
                }
                call.edit(path, NewText::Replacements(replacements))
            }
            Self::Modify { path } => call.edit(path, NewText::Opaque(call.raw.into())),
            Self::Patch { patch } => Some(patch_call(&input.text(patch)?, call.cwd)),
            Self::Agent { agent_type, prompt } => Some(ToolCall::Launch(Request::Agent {
                agent_type: input.name(agent_type),
                model: input.name("model"),
                tier: input.name("complexity"),
                prompt: input.text(prompt).unwrap_or_default(),
            })),
            Self::Resume { agent } => Some(ToolCall::Launch(Request::Resume(input.name(agent)?))),
            Self::Schedule { prompt } => Some(ToolCall::Schedule(input.text(prompt)?)),
        }
    }
}

/// The absolute path that an object has under `key`.
pub fn path_at(object: &Object<'_>, key: &str, cwd: &Path) -> Option<PathBuf> {
    let path = object.text(key)?;
    if path.is_empty() {
        return None;
    }
    Some(locate(&path, cwd))
}

pub fn locate(written: &str, cwd: &Path) -> PathBuf {
    cwd.join(env::expand_home(written.into()))
}

/// As JavaScript's `decodeURIComponent`, except that text which that would refuse stays as it is.
pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let Some((digits, rest)) = piece.split_at_checked(2) else {
            return text.to_owned();
        };
        match u8::from_str_radix(digits, 16) {
            Ok(byte) if !digits.starts_with('+') => bytes.push(byte),
            _ => return text.to_owned(),
        }
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

pub fn patch_call(patch: &str, cwd: &Path) -> ToolCall {
    let text = NewText::Opaque(patch.into());
    let mut edits = Vec::new();
    for file in patch::paths(patch) {
        let path = cwd.join(file);
        let text = text.clone();
        edits.push(Edit { path, text });
    }
    ToolCall::Edit(edits)
}

/// One argument may hold several globs, between blanks or, outside braces, commas.
fn split_globs(text: &str) -> Vec<String> {
    let mut globs = Vec::new();
    for word in text.split_whitespace() {
        if word.contains('{') {
            globs.push(word.to_owned());
        } else {
            globs.extend(word.split(',').map(String::from));
        }
    }
    globs
}

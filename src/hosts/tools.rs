//! The kinds of tool that a host's table can name, and how to read a call to each.

use std::path::{Path, PathBuf};

use super::json::Object;
use crate::domain::patch;
use crate::domain::tool_call::{Edit, NewText, Replacement, Request, ToolCall};
use crate::sys::env;

/// Each field is the key of the input that holds it.
#[derive(Debug, Clone, Copy)]
pub enum Tool {
    Shell {
        command: &'static str,
    },
    PowerShell {
        command: &'static str,
    },
    Read {
        path: &'static str,
    },
    /// It shows the matching lines only under `output_mode: "content"`.
    Search {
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

    /// `None` if the input lacks what the tool needs. `raw_input` is `input` as it was sent.
    pub fn call(self, input: &Object<'_>, raw_input: &str, cwd: &Path) -> Option<ToolCall> {
        let edit = |key, text| {
            let path = path_at(input, key, cwd)?;
            Some(ToolCall::Edit(vec![Edit { path, text }]))
        };
        match self {
            Self::Shell { command } | Self::PowerShell { command } => {
                Some(ToolCall::Shell(input.text(command)?))
            }
            Self::Read { path } => Some(ToolCall::Read(path_at(input, path, cwd)?)),
            Self::Search { path, glob } => {
                if input.name("output_mode")? != "content" {
                    return None;
                }
                Some(ToolCall::Search {
                    path: path_at(input, path, cwd).unwrap_or_else(|| cwd.to_owned()),
                    globs: split_globs(&input.text(glob).unwrap_or_default()),
                })
            }
            Self::Write { path, content } => edit(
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
                edit(path, NewText::Replacements(replacements))
            }
            Self::Modify { path } => edit(path, NewText::Opaque(raw_input.into())),
            Self::Patch { patch } => Some(patch_call(&input.text(patch)?, cwd)),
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
    Some(cwd.join(env::expand_home(path.into())))
}

fn patch_call(patch: &str, cwd: &Path) -> ToolCall {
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

//! Properties and methods: those of files and strings, and the .NET calls that touch files, the environment or the network.

use std::collections::BTreeSet;

use super::secrets::secret_name;
use super::session::Session;
use super::syntax::{Node, Step};
use super::value::{Value, Values, derived, joined, many, one, texts};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::value::{
    DOWNLOADED, NAME, UNKNOWN, base_name, is_known, is_open, is_search,
};
use crate::analysis::shell::windows;

const PURE_METHODS: &str = "adddays addhours addminutes contains containskey endswith exists getfilename \
    getextension indexof isnullorempty isnullorwhitespace join match matches max min padleft padright replace round \
    split startswith substring tolower toupper";

impl Session<'_, '_> {
    pub fn access(&mut self, target: &Node, steps: &[Step]) -> Values {
        let mut values = self.evaluate(target);
        for step in steps {
            values = match step {
                Step::Property(name) => {
                    let name = joined(&self.evaluate(name)).to_lowercase();
                    self.property(&values, &name)
                }
                Step::Method(name, arguments) => {
                    let name = joined(&self.evaluate(name)).to_lowercase();
                    let arguments: Vec<Values> =
                        arguments.iter().map(|node| self.evaluate(node)).collect();
                    self.method(values, &name, &arguments)
                }
                Step::Index(index) => {
                    let index = joined(&self.evaluate(index));
                    self.element(values, &index)
                }
            };
            values = self.counted(values);
        }
        values
    }

    fn element(&mut self, values: Values, index: &str) -> Values {
        if let [Value::Table(_)] = values.as_slice() {
            return self.property(&values, &index.to_lowercase());
        }
        if let Ok(index) = index.parse::<usize>()
            && let Some(value) = values.get(index)
        {
            return vec![value.clone()];
        }
        // It may be any of them.
        values
    }

    pub fn property(&mut self, values: &[Value], name: &str) -> Values {
        let mut found = Vec::new();
        for value in values {
            if let Value::Table(entries) = value
                && let Some((_, texts)) = entries.iter().find(|(key, _)| key == name)
            {
                found.extend(many(texts.clone()));
                continue;
            }
            let text = value.text();
            found.extend(match name {
                "fullname" | "path" | "pspath" | "providerpath" => one(text),
                "value" if secret_name(value).is_some() => one(text),
                "name" if self.lists_this_folder(text) => one(text),
                "name" if !text.contains(is_open) => one(base_name(text)),
                "name" | "basename" | "extension" | "count" | "length" | "id" | "guid" => one(NAME),
                "parent" | "directory" | "directoryname" if is_known(text) => {
                    one(self.absolute(&format!("{text}/..")))
                }
                _ => derived(std::slice::from_ref(value)),
            });
        }
        found
    }

    /// Whether `text` stands for entries of the working folder, whose names are their paths.
    fn lists_this_folder(&self, text: &str) -> bool {
        match self.shell.search_in(text) {
            Some((search, "")) => *search.roots == ["."] && *search.depths.end() == 1,
            _ => false,
        }
    }

    pub fn method(&mut self, target: Values, name: &str, arguments: &[Values]) -> Values {
        let given: Vec<String> = arguments.iter().map(|values| joined(values)).collect();
        if let [Value::Text(text)] = target.as_slice()
            && text.starts_with('[')
            && let Some(values) = self.static_method(text, name, &given)
        {
            return values;
        }
        match (name, given.as_slice()) {
            ("tostring" | "trim" | "trimend", []) => target,
            ("tostring", _) => one(NAME),
            ("trim" | "trimend", _) if !joined(&target).contains(is_search) => {
                let trimmed: BTreeSet<char> = given.concat().chars().collect();
                one(joined(&target).trim_end_matches(|c| trimmed.contains(&c)))
            }
            ("foreach", _) => self.run_blocks(&arguments.concat(), &target),
            ("where", _) => self.filtered(&arguments.concat(), &target),
            ("invoke", _) => self.run_blocks(&target, &[]),
            ("delete", _) => {
                let paths: Vec<String> =
                    texts(&target).iter().map(|text| self.path(text)).collect();
                self.unix(&["rm", recursion(given.first()), "--"], &paths, &[])
            }
            ("moveto", [to, ..]) => self.on_paths(&["mv", "--"], &[&joined(&target), to]),
            ("copyto", [to, ..]) => self.on_paths(&["cp", "--"], &[&joined(&target), to]),
            ("downloadstring" | "downloaddata" | "getstringasync", _) => one(DOWNLOADED),
            ("downloadfile", [url, file]) => {
                let file = self.path(file);
                self.unix(&["curl", "-o", &file, url], &[], &[])
            }
            _ => {
                self.is_read_only &= is_listed(PURE_METHODS, name);
                let arguments = arguments.concat();
                self.run_blocks(&arguments, &one(UNKNOWN));
                derived(&[target, arguments].concat())
            }
        }
    }

    fn static_method(&mut self, class: &str, name: &str, given: &[String]) -> Option<Values> {
        let values = match (class, name, given) {
            ("[io.file]", "delete", [path]) => self.on_paths(&["rm", "--"], &[path]),
            ("[io.directory]", "delete", [path, rest @ ..]) => {
                self.on_paths(&["rm", recursion(rest.first()), "--"], &[path])
            }
            (
                "[microsoft.visualbasic.fileio.filesystem]",
                "deletefile" | "deletedirectory",
                [path, ..],
            ) => self.on_paths(&["rm", "-r", "--"], &[path]),
            ("[io.directory]", "createdirectory", [path]) => {
                self.on_paths(&["mkdir", "--"], &[path])
            }
            ("[io.file]" | "[io.directory]", "move" | "replace", [from, to, ..]) => {
                self.on_paths(&["mv", "--"], &[from, to])
            }
            ("[io.file]", "copy", [from, to, ..]) => self.on_paths(&["cp", "--"], &[from, to]),
            (
                "[io.file]",
                "readalltext" | "readalllines" | "readallbytes" | "readlines" | "opentext",
                [path, ..],
            ) => self.on_paths(&["cat", "--"], &[path]),
            ("[io.file]", _, [path, content, ..])
                if name.starts_with("write") || name.starts_with("append") =>
            {
                let path = self.path(path);
                self.write(&[path], &one(content.as_str()), name.starts_with("append"))
            }
            ("[io.file]", "create" | "createtext" | "openwrite" | "appendtext", [path, ..])
            | ("[io.streamwriter]", "new", [path, ..]) => self.on_paths(&["touch", "--"], &[path]),
            ("[io.path]", "combine" | "join", parts) => one(parts.join("/")),
            ("[io.path]", "getfullpath", [path])
            | ("[io.fileinfo]" | "[io.directoryinfo]", "new", [path]) => {
                let path = self.path(path);
                one(self.absolute(&path))
            }
            ("[io.path]", "gettemppath", _) => one(windows::variable(self.shell, "TEMP") + "/"),
            ("[io.path]", "gettempfilename", _) => self.temporary_file(),
            ("[io.path]", "getrandomfilename", _) | ("[guid]", "newguid", _) => one(NAME),
            ("[environment]", "getenvironmentvariable", [name, ..]) => {
                self.environment_variable(name)
            }
            ("[environment]", "setenvironmentvariable", [name, value, ..]) => {
                self.set_variable(&format!("env:{name}"), one(value.as_str()));
                Vec::new()
            }
            ("[environment]", "getfolderpath", [folder]) => {
                let below = match folder.to_lowercase().as_str() {
                    "userprofile" => "",
                    "desktop" => "/Desktop",
                    "mydocuments" => "/Documents",
                    _ => return None,
                };
                one(self.shell.variable("HOME") + below)
            }
            // It is taken to be run.
            ("[scriptblock]", "create", [script]) => {
                self.run_text(script, &[]);
                one(UNKNOWN)
            }
            _ => return None,
        };
        Some(values)
    }

    fn on_paths(&mut self, start: &[&str], spelled: &[&String]) -> Values {
        let paths: Vec<String> = spelled.iter().map(|text| self.path(text)).collect();
        self.unix(start, &paths, &[])
    }

    pub fn write(&mut self, paths: &[String], content: &[Value], appends: bool) -> Values {
        let start: &[&str] = if appends {
            &["tee", "-a", "--"]
        } else {
            &["tee", "--"]
        };
        self.unix(start, paths, content);
        Vec::new()
    }

    pub fn temporary_file(&mut self) -> Values {
        one(format!(
            "{}/tmp{NAME}.tmp",
            windows::variable(self.shell, "TEMP")
        ))
    }
}

/// The option of `rm` for the `recursive` argument of `Delete`.
fn recursion(argument: Option<&String>) -> &'static str {
    match argument {
        Some(flag) if flag != "False" => "-r",
        _ => "-f",
    }
}

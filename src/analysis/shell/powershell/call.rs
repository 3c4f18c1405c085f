//! Finds what a command's name stands for, and calls it: a block, a function, a cmdlet, a script or a program.

use super::binding::Argument;
use super::secrets::secret_name;
use super::session::{Cmdlet, Session};
use super::syntax::Node;
use super::value::{Value, Values, derived, joined, many, texts};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::value::{Stream, globbing, shown};
use crate::analysis::shell::windows;

/// Aliases that name the real program outside Windows, and that agents write with its options everywhere.
const UNIX_NAMES: &str = "cat cp curl ls mkdir mv rm rmdir sort tee wget";

/// Cmdlets with no row that change no file.
const READERS: &str = "compare-object convertfrom-csv convertfrom-json convertto-csv convertto-json fl \
    format-list format-table format-wide ft gcm get-command get-filehash get-help get-itemproperty get-member \
    get-process get-service get-unique gm gps group group-object measure measure-object sleep start-sleep \
    test-path";

/// Those of them that print their input, and so any secret in it.
const FORMATTERS: &str = "convertto-csv convertto-json fl format-list format-table ft";

/// No variable or pipe captures what these print.
const HOST_WRITERS: &str = "write-host write-error write-warning write-verbose";

impl Session<'_, '_> {
    pub fn command(&mut self, words: &[Node], input: &[Value]) -> Values {
        let Some((name, words)) = words.split_first() else {
            return Vec::new();
        };
        let name = self.evaluate(name);
        if let [Value::Block(block)] = name.as_slice() {
            let arguments = self.arguments(words);
            return self.invoke(block, &arguments, input);
        }
        let name = joined(&name);
        let (arguments, traces) = self.captured(|session| session.arguments(words));
        let outer_words = self.shell.flow.words.len();
        if self.uses_without_showing(&name) {
            self.shell.flow.words.extend(traces);
        } else if is_listed(HOST_WRITERS, &name.to_lowercase()) {
            self.shell.expose(traces);
        } else {
            self.shell.flow.output.extend(traces);
        }
        let output = self.call(&name, &arguments, input);
        self.shell.flow.words.truncate(outer_words);
        output
    }

    /// Whether it is a program or a web request. Most cmdlets print what they are given, or pass it on.
    pub fn uses_without_showing(&mut self, name: &str) -> bool {
        let name = name.to_lowercase();
        if is_listed(
            "invoke-webrequest invoke-restmethod iwr irm curl wget out-null",
            &name,
        ) {
            return true;
        }
        let is_own = self.functions.contains_key(&name)
            || self.aliases.contains_key(&name)
            || (self.find_cmdlet)(&name).is_some()
            || is_listed(READERS, &name);
        let is_verb_and_noun = name.contains('-');
        let program = windows::program(self.shell, &name);
        let may_print = windows::is_shell(&program) || is_listed("findstr find more", &program);
        !is_own && !is_verb_and_noun && !may_print
    }

    fn arguments(&mut self, words: &[Node]) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for word in words {
            if let Node::Parameter(name, value) = word {
                let value = value.as_ref().map(|value| self.evaluate(value));
                arguments.push(Argument::Named(name.clone(), value));
                continue;
            }
            let values = self.evaluate(word);
            if let (Node::Splat(_), [Value::Table(entries)]) = (word, values.as_slice()) {
                for (name, texts) in entries {
                    arguments.push(Argument::Named(name.clone(), Some(many(texts.clone()))));
                }
                continue;
            }
            let is_quoted = !matches!(word, Node::Word(_));
            arguments.push(Argument::Plain { values, is_quoted });
        }
        arguments
    }

    pub fn call(&mut self, spelled: &str, arguments: &[Argument], input: &[Value]) -> Values {
        let mut name = spelled.to_lowercase();
        if let Some((module, plain)) = name.split_once('\\')
            && module.starts_with("microsoft.powershell.")
        {
            name = plain.into();
        }
        if let Some(target) = self.aliases.get(&name) {
            name = target.clone();
        }
        if let Some(block) = self.functions.get(&name).cloned() {
            return self.invoke(&block, arguments, input);
        }
        if let Some(cmdlet) = (self.find_cmdlet)(&name) {
            return self.cmdlet(cmdlet, &name, arguments, input);
        }
        if name == "cd.." || name == "cd\\" {
            let folder = self.path(&name[2..]);
            return self.unix(&["cd", &folder], &[], &[]);
        }
        if name.ends_with(".ps1") {
            let path = self.path(spelled);
            if let Stream::Text(script) = self.shell.content(&path) {
                return self.run_text(&script, input);
            }
        }

        let program = windows::program(self.shell, &name);
        if !windows::is_shell(&program) {
            for argument in arguments {
                if let Argument::Plain { values, .. } | Argument::Named(_, Some(values)) = argument
                {
                    self.run_blocks(values, input);
                }
            }
        }
        // Noted among the cmdlets, so that the rules see it after the `Get-Process` that feeds it.
        if name == "stop-process" || name == "spps" {
            self.is_read_only = false;
            self.note_cmdlet(&name, arguments);
            return Vec::new();
        }
        if is_listed(READERS, &name) {
            self.note_cmdlet(&name, arguments);
            let mut output = derived(input);
            let picks_columns = arguments
                .iter()
                .any(|argument| matches!(argument, Argument::Plain { .. }));
            if is_listed(FORMATTERS, &name) && !picks_columns {
                output.extend(
                    input
                        .iter()
                        .filter(|value| secret_name(value).is_some())
                        .cloned(),
                );
            }
            return output;
        }
        self.program(&program, arguments, input)
    }

    fn cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        name: &str,
        arguments: &[Argument],
        input: &[Value],
    ) -> Values {
        let bound = cmdlet.signature.bind(arguments);
        if bound.has_foreign_option && is_listed(UNIX_NAMES, name) {
            return self.program(name, arguments, input);
        }
        if bound.text("whatif") == "True" {
            return Vec::new();
        }
        let full_name = cmdlet.names.split(' ').next().unwrap_or(name);
        self.note_cmdlet(full_name, arguments);
        (cmdlet.run)(self, &bound, input)
    }

    fn note_cmdlet(&mut self, name: &str, arguments: &[Argument]) {
        let mut words = vec![name.to_owned()];
        words.extend(program_words(arguments).iter().map(|word| shown(word)));
        self.cmdlets_run.push(words);
    }

    pub fn program(&mut self, program: &str, arguments: &[Argument], input: &[Value]) -> Values {
        let mut words = program_words(arguments);
        for word in &mut words {
            *word = windows::argument(self.shell, program, word);
        }
        self.unix(&[program], &words, input)
    }
}

/// The arguments as a program gets them.
fn program_words(arguments: &[Argument]) -> Vec<String> {
    let mut words = Vec::new();
    for argument in arguments {
        match argument {
            Argument::Named(name, None) => words.push(format!("-{name}")),
            Argument::Named(name, Some(values)) => {
                words.push(format!("-{name}:{}", joined(values)))
            }
            Argument::Plain {
                values,
                is_quoted: true,
            } => words.extend(texts(values)),
            Argument::Plain { values, .. } => words.push(globbing(&joined(values))),
        }
    }
    words
}

//! Agents' command-line clients, as their [`AgentCli`] describes them. Starting one is a launch.

use serde_json::Value;

use crate::analysis::shell::arguments::{Arguments, Grammar, is_listed};
use crate::analysis::shell::effect::{Effect, Launch, Model};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{is_known, matches, shown};
use crate::domain::agent_cli::{AgentCli, HooksOff};

/// One setting that the command line gives, under its dotted key.
struct Setting {
    key: String,
    value: Value,
}

/// The command that a subcommand such as `sandbox` runs.
pub fn wrapped_command<'a>(cli: &AgentCli, words: &'a [String]) -> Option<Vec<&'a str>> {
    let grammar = Grammar::options_first(cli.valued_flags);
    let mut command = grammar.parse(words).operands;
    if !is_listed(cli.wrappers, command.first()?) {
        return None;
    }
    while let Some(first) = command.first()
        && is_listed(cli.wrappers, first)
    {
        command = grammar
            .parse(&words[words.len() - command.len() + 1..])
            .operands;
    }
    // An option that gate does not know may have taken the first word for its value.
    if let Some(separator) = words.iter().position(|word| word == "--")
        && separator + command.len() == words.len() + 1
        && words[separator - 2].starts_with('-')
    {
        command.drain(..2);
    }
    Some(command)
}

pub fn run(shell: &mut Shell, cli: &AgentCli, words: &[String]) {
    let args = Grammar::valued(cli.valued_flags).parse(words);
    if args.asks_for_help() || args.has(cli.info_flags) {
        return;
    }
    if !args.has(cli.prompt_flags) && is_listed(cli.housekeeping, args.operand(0)) {
        if cli
            .removals
            .iter()
            .any(|removal| is_removal(removal, &args))
        {
            let command = format!("{} {} {}", cli.name, args.operand(0), args.operand(1));
            shell.record(Effect::HumanOnly(shown(&command)));
        }
        return;
    }
    let settings = settings(shell, cli, &args);
    if let Some(spelling) = hooks_off_by(&cli.hooks_off, &args, &settings) {
        shell.record(Effect::UnhookedAgent(shown(&spelling)));
    }
    check_variables(shell, &cli.hooks_off);
    let model = model(shell, cli, &args, &settings);
    launch(shell, cli.name, model.as_deref());
}

pub fn launch(shell: &mut Shell, program: &str, model: Option<&str>) {
    shell.check_environment();
    let model = match model {
        None => Model::Default,
        Some(name) if is_known(name) => Model::Named(shown(name)),
        Some(_) => Model::Unknown,
    };
    shell.record(Effect::Launch(Launch {
        program: program.into(),
        model,
        times: shell.times,
    }));
}

/// Records a variable that the command exports and that would start a client without its hooks.
pub fn check_variables(shell: &mut Shell, hooks_off: &HooksOff) {
    let exports = shell.scope.exports();
    if let Some((name, _)) = exports
        .iter()
        .find(|(name, value)| is_unhooking_variable(hooks_off, name, value))
    {
        let name = name.to_string();
        shell.record(Effect::UnhookedAgent(name));
    }
}

fn is_unhooking_variable(hooks_off: &HooksOff, name: &str, value: &str) -> bool {
    let is_on = !value.is_empty() && !is_listed("0 false no off", &value.to_lowercase());
    name == "HOME"
        || is_listed(hooks_off.locations, name)
        || is_on && is_listed(hooks_off.switches, name)
}

/// Whether the words of `removal` are all there: its flags anywhere, and the others in order.
fn is_removal(removal: &[&str], args: &Arguments) -> bool {
    let mut operands = args.operands.iter();
    for globs in removal {
        let is_given = if globs.starts_with('-') {
            args.has(globs)
        } else {
            operands.any(|operand| globs.split(' ').any(|glob| matches(glob, operand)))
        };
        if !is_given {
            return false;
        }
    }
    true
}

/// The flag or setting that switches the hooks off.
fn hooks_off_by(hooks_off: &HooksOff, args: &Arguments, settings: &[Setting]) -> Option<String> {
    if let Some(flag) = args.spelling(hooks_off.flags) {
        return Some(flag.into());
    }
    if let Some((flag, needed)) = hooks_off.list_without
        && let Some(list) = args.value(flag)
        && !list.split(',').any(|item| item.trim() == needed)
    {
        return Some(flag.into());
    }
    for Setting { key, value } in settings {
        if hooks_off
            .settings
            .iter()
            .any(|(glob, off)| matches(glob, key) && value == off)
        {
            return Some(format!("{key} = {value}"));
        }
        // Settings can set the client's own variables.
        if let Some(name) = key.strip_prefix("env.")
            && is_unhooking_variable(hooks_off, name, value.to_string().trim_matches('"'))
        {
            return Some(name.into());
        }
    }
    None
}

fn model(shell: &Shell, cli: &AgentCli, args: &Arguments, settings: &[Setting]) -> Option<String> {
    if let Some(model) = args.value(cli.model_flags) {
        return Some(model.into());
    }
    for variable in cli.model_variables.split_ascii_whitespace() {
        if let Some(model) = shell.scope.exported(variable) {
            return Some(model.into());
        }
    }
    let setting = settings
        .iter()
        .rfind(|setting| setting.key == cli.model_setting)?;
    setting.value.as_str().map(String::from)
}

fn settings(shell: &mut Shell, cli: &AgentCli, args: &Arguments) -> Vec<Setting> {
    let mut settings = Vec::new();
    for given in args.values(cli.json_flags) {
        if let Some(json) = json_or_file(shell, given) {
            flatten("", json, &mut settings);
        }
    }
    for given in args.values(cli.toml_flags) {
        if let Some((key, value)) = given.split_once('=') {
            flatten(
                &key.replace(['"', '\'', ' '], ""),
                toml_or_text(value),
                &mut settings,
            );
        }
    }
    if let Some((flag, table)) = cli.disable_flag {
        for feature in args.values(flag) {
            flatten(&format!("{table}.{feature}"), false.into(), &mut settings);
        }
    }
    settings
}

fn json_or_file(shell: &mut Shell, given: &str) -> Option<Value> {
    if given.trim_start().starts_with('{') {
        return serde_json::from_str(given).ok();
    }
    let content = shell.content(given);
    let text = shell.open(&content)?;
    serde_json::from_str(text.trim_start_matches('\u{FEFF}')).ok()
}

fn toml_or_text(value: &str) -> Value {
    match toml::from_str::<Value>(&format!("value = {value}")) {
        Ok(mut table) => table["value"].take(),
        Err(_) => value.trim().into(),
    }
}

fn flatten(key: &str, value: Value, settings: &mut Vec<Setting>) {
    let Value::Object(table) = value else {
        settings.push(Setting {
            key: key.into(),
            value,
        });
        return;
    };
    for (name, value) in table {
        let inner = if key.is_empty() {
            name
        } else {
            format!("{key}.{name}")
        };
        flatten(&inner, value, settings);
    }
}

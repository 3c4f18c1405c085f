//! Agents' command-line clients: starting one is a launch, on the model that its flags name.

use super::gate::check_environment;
use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::{Effect, Launch, Model};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{is_known, shown};

pub const PROGRAMS: &[Program] = &[
    program("claude claude-code")
        .valued(
            "--model --fallback-model --settings --setting-sources --output-format --input-format --permission-mode \
             --allowedTools --disallowedTools --append-system-prompt --system-prompt --max-turns --mcp-config --agent \
             --agents --add-dir --session-id --plugin-dir",
        )
        .unless("-h -v")
        .acts(claude),
    program("codex")
        .valued("-m -c -s -a -p -C -i -o --model --config --sandbox --profile --cd --enable --disable")
        .unless("-h -V")
        .acts(codex),
    program("droid")
        .valued("-m -o -f -s -r --model --auto --settings --output-format --file --cwd")
        .unless("-h -v")
        .acts(droid),
    program("gemini gemini-cli").valued("-m -p -o --model --prompt").unless("-h -v").acts(|shell, call| {
        if !is_listed("mcp extensions", call.args.operand(0)) {
            launch(shell, "gemini", call.args.value("-m --model"));
        }
    }),
];

/// Variables that point a client at other settings than those that hold gate's hooks.
const SETTINGS_VARIABLES: &str =
    "HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CODEX_HOME FACTORY_HOME_OVERRIDE";

pub fn launch(shell: &mut Shell, program: &str, model: Option<&str>) {
    check_environment(shell);
    let moved = shell
        .scope
        .exports()
        .map(|(name, _)| name)
        .find(|name| is_listed(SETTINGS_VARIABLES, name));
    if let Some(name) = moved.map(String::from) {
        unhooked(shell, &name);
    }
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

fn unhooked(shell: &mut Shell, spelling: &str) {
    shell.record(Effect::UnhookedAgent(spelling.into()));
}

fn claude(shell: &mut Shell, call: &Call) {
    const HOUSEKEEPING: &str =
        "mcp plugin plugins config doctor update upgrade install auth setup-token agents";
    if !call.args.has("-p --print") && is_listed(HOUSEKEEPING, call.args.operand(0)) {
        let names_gate =
            call.args.has("--all") || call.args.operand(2).split('@').next() == Some("gate");
        if call.args.operand(0).starts_with("plugin")
            && is_listed("uninstall remove disable", call.args.operand(1))
            && names_gate
        {
            shell.record(Effect::HumanOnly(format!(
                "claude plugin {}",
                call.args.operand(1)
            )));
        }
        return;
    }
    if let Some(option) = call.args.spelling("--bare --safe-mode") {
        unhooked(shell, option);
    }
    if call
        .args
        .value("--setting-sources")
        .is_some_and(|sources| !sources.split(',').any(|source| source.trim() == "user"))
    {
        unhooked(shell, "--setting-sources");
    }
    check_settings(shell, call, "disableAllHooks");
    let from_environment = shell.scope.exported("ANTHROPIC_MODEL").map(String::from);
    launch(
        shell,
        "claude",
        call.args.value("--model").or(from_environment.as_deref()),
    );
}

/// `--settings` takes JSON or the path of a JSON file.
fn check_settings(shell: &mut Shell, call: &Call, switch: &str) {
    for settings in call.args.values("--settings") {
        let content = shell.content(settings);
        let json = if settings.trim_start().starts_with('{') {
            Some(settings.into())
        } else {
            shell.open(&content)
        };
        if json
            .and_then(|json| serde_json::from_str::<serde_json::Value>(&json).ok())
            .is_some_and(|json| json[switch] == true)
        {
            unhooked(shell, switch);
        }
    }
}

fn codex(shell: &mut Shell, call: &Call) {
    const HOUSEKEEPING: &str =
        "login logout mcp completion help features apply debug sandbox app-server";
    if is_listed(HOUSEKEEPING, call.args.operand(0)) {
        return;
    }
    let settings = || {
        call.args
            .values("-c --config")
            .filter_map(|setting| setting.split_once('='))
    };
    let is_hooks = |feature: &str| {
        is_listed(
            "hooks codex_hooks",
            feature.trim().trim_start_matches("features."),
        )
    };
    if call.args.values("--disable").any(is_hooks)
        || settings().any(|(key, value)| is_hooks(key) && value.trim() == "false")
    {
        unhooked(shell, "the hooks feature switched off");
    }
    if let Some(option) = call.args.spelling("--ignore-user-config") {
        unhooked(shell, option);
    }
    let configured = settings().filter(|(key, _)| key.trim() == "model").last();
    launch(
        shell,
        "codex",
        call.args
            .value("-m --model")
            .or(configured.map(|(_, model)| model.trim_matches(['"', '\'', ' ']))),
    );
}

fn droid(shell: &mut Shell, call: &Call) {
    if !is_listed("mcp plugin update help", call.args.operand(0)) && !call.args.has("--list-tools")
    {
        check_settings(shell, call, "hooksDisabled");
        launch(shell, "droid", call.args.value("-m --model"));
    }
}

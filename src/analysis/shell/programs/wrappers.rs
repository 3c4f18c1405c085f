//! Programs that run another command given as their operands.

use super::output::located;
use super::row::{Call, Program, program};
use super::shells::run_script;
use super::showing::print_environment;
use crate::analysis::shell::arguments::{Grammar, is_listed, owned};
use crate::analysis::shell::effect::{Act, Effect, Times};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, is_identifier};

const fn wrapper(names: &'static str) -> Program {
    program(names)
        .options_first()
        .prints(|shell, call| shell.spawn(&call.args.operands, call.input))
}

/// A wrapper whose first operand is its own: a duration, a lock file, a processor mask.
const fn wrapper_with_operand(names: &'static str) -> Program {
    program(names)
        .options_first()
        .prints(|shell, call| match call.args.operands_from(1) {
            ["-c", script] => run_script(shell, script, &[], call.input),
            ["--", command @ ..] | command => shell.spawn(command, call.input),
        })
}

pub const PROGRAMS: &[Program] = &[
    program("command builtin").options_first().prints(builtin),
    program("env")
        .valued("-u -C -P -S --unset --chdir --split-string")
        .options_first()
        .prints(env),
    program("cross-env").options_first().prints(env),
    program("sudo doas pkexec run0")
        .valued("-u -g -h -p -C -D -r -t -T -U --user --group")
        .options_first()
        .prints(elevate),
    program("sudoedit")
        .operands(Act::Write)
        .acts(|shell, call| shell.record(Effect::Elevate(call.name.into()))),
    program("su runuser")
        .valued("-c -s -u -g --command")
        .prints(switch_user),
    program("watch")
        .valued("-n --interval")
        .options_first()
        .prints(|shell, call| {
            shell.repeated(Times::Unknown, |shell| {
                run_script(shell, &call.args.operands.join(" "), &[], call.input)
            })
        }),
    program("script")
        .valued("-c --command")
        .prints(|shell, call| match call.args.value("-c --command") {
            Some(script) => run_script(shell, script, &[], call.input),
            None => shell.spawn(after(call, call.args.operand(0)), call.input),
        }),
    program("nix-shell")
        .valued("--run --command")
        .prints(|shell, call| {
            run_script(
                shell,
                call.args.value("--run --command").unwrap_or_default(),
                &[],
                call.input,
            )
        }),
    program("nix")
        .subcommand("develop shell")
        .prints(|shell, call| {
            shell.spawn(
                after(call, call.args.spelling("-c --command").unwrap_or("-c")),
                call.input,
            )
        }),
    wrapper("nohup setsid busybox toybox unbuffer chronic noglob nocorrect"),
    wrapper("caffeinate").valued("-t -w"),
    wrapper("arch").valued("-arch -d -e").attached("-a -x -i"),
    wrapper("sandbox-exec").valued("-f -n -p -D"),
    wrapper("exec").valued("-a"),
    wrapper("time")
        .valued("-f -o --format --output")
        .writes("-o --output"),
    wrapper("nice ionice").valued("-n -c --adjustment"),
    wrapper("stdbuf").valued("-i -o -e"),
    wrapper("strace ltrace").valued("-e -o -p -s").writes("-o"),
    wrapper("xvfb-run").valued("-n -s -e -f"),
    wrapper("dotenv").subcommand("run").valued("-e -f --file"),
    wrapper("dotenv").valued("-e -v -c"),
    wrapper("npx bunx pnpx uvx")
        .valued("-p -c --call --package --from --with --python")
        .prints(run_tool),
    wrapper("npm pnpm yarn bun")
        .subcommand("exec dlx x")
        .valued("-p -c -C -F -w --call --package --filter --dir --prefix --workspace --cwd")
        .prints(run_tool),
    wrapper("uv poetry pipenv pdm hatch pipx rye conda")
        .subcommand("run")
        .valued("-n -p --with --python --project --group --extra --env-file --directory --package")
        .prints(run_tool),
    wrapper("bundle composer spring pyenv rbenv asdf").subcommand("exec"),
    wrapper("doppler dotenvx infisical op railway pixi foreman mamba micromamba")
        .subcommand("run")
        .valued("-c -e -f -n -p -s --config --env --env-file --environment --project --service"),
    wrapper("sshpass").valued("-p -f -d"),
    wrapper("corepack"),
    wrapper_with_operand("aws-vault").subcommand("exec"),
    wrapper_with_operand("timeout").valued("-s -k --signal --kill-after"),
    wrapper_with_operand("flock").valued("-w -E --timeout"),
    wrapper_with_operand("lockf").valued("-t"),
    wrapper_with_operand("taskset chrt repeat"),
    wrapper_with_operand("direnv mise").subcommand("exec"),
];

/// These run an installed tool by its bare name, as in `pnpm prisma`. It may also be a script of the project's own, so
/// only the rules for commands see it.
pub fn note_package_script(shell: &mut Shell, name: &str, words: &[String], input: &Stream) {
    if !is_listed("pnpm yarn bun sail ddev lando", name) {
        return;
    }
    let grammar = Grammar::options_first("-C -F --cwd --dir --filter");
    let operands = grammar.parse(words).operands;
    let command = match operands.as_slice() {
        ["workspace", _, "run" | "exec", command @ ..]
        | ["workspace", _, command @ ..]
        | ["run" | "php", command @ ..]
        | command => command,
    };
    if !command.is_empty() {
        shell.note_command(command, input);
    }
}

/// The words after the first `word`.
fn after<'a>(call: &'a Call, word: &str) -> &'a [String] {
    match call.words.iter().position(|given| given == word) {
        Some(index) => &call.words[index + 1..],
        None => &[],
    }
}

fn run_tool(shell: &mut Shell, call: &Call) -> Stream {
    shell.subshell(|shell| {
        for folder in call.args.values("--directory") {
            shell.change_folder(folder);
        }
        match call.args.value("-c --call") {
            Some(script) => run_script(shell, script, &[], call.input),
            None => shell.execute(&owned(&call.args.operands), call.input),
        }
    })
}

fn builtin(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.has("-v -V") {
        located(call.args.operand(0))
    } else {
        shell.execute(&owned(&call.args.operands), call.input)
    }
}

/// Runs a command that may begin with `name=value` words.
pub fn with_assignments(shell: &mut Shell, mut command: &[&str], input: &Stream) -> Stream {
    while let Some(word) = command.first()
        && let Some((name, value)) = word.split_once('=')
        && is_identifier(name)
    {
        shell.assign(name, vec![value.into()]);
        shell.scope.export(name);
        command = &command[1..];
    }
    shell.execute(&owned(command), input)
}

fn env(shell: &mut Shell, call: &Call) -> Stream {
    shell.subshell(|shell| {
        let has_dash = call.args.operand(0) == "-";
        if has_dash || call.args.has("-i --ignore-environment") {
            shell.scope.variables.clear();
            shell.scope.is_cleared = true;
        }
        for name in call.args.values("-u --unset") {
            shell.assign(name, Vec::new());
        }
        for folder in call.args.values("-C --chdir") {
            shell.change_folder(folder);
        }
        let split = shlex::split(call.args.value("-S --split-string").unwrap_or_default())
            .unwrap_or_default();
        let mut command: Vec<&str> = split.iter().map(String::as_str).collect();
        command.extend(call.args.operands_from(has_dash.into()));
        let output = with_assignments(shell, &command, call.input);
        if command.iter().all(|word| word.contains('=')) {
            return print_environment(shell);
        }
        output
    })
}

fn elevate(shell: &mut Shell, call: &Call) -> Stream {
    shell.record(Effect::Elevate(call.name.into()));
    shell.subshell(|shell| with_assignments(shell, &call.args.operands, call.input))
}

fn switch_user(shell: &mut Shell, call: &Call) -> Stream {
    shell.record(Effect::Elevate(call.name.into()));
    run_script(
        shell,
        call.args.value("-c --command").unwrap_or_default(),
        &[],
        call.input,
    )
}

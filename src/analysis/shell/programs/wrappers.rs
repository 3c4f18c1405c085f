//! Programs that run another command given as their operands.

use super::output::located;
use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::{Act, Effect, Times};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, UNKNOWN, is_identifier};

const fn wrapper(names: &'static str) -> Program {
    program(names)
        .options_first()
        .prints(|shell, call| child(shell, &call.args.operands, call.input))
}

/// A wrapper whose first operand is its own: a duration, a lock file, a processor mask.
const fn wrapper_with_operand(names: &'static str) -> Program {
    program(names)
        .options_first()
        .prints(|shell, call| match call.args.operands_from(1) {
            ["-c", script] => run_script(shell, script, &[], call.input),
            ["--", command @ ..] | command => child(shell, command, call.input),
        })
}

pub const PROGRAMS: &[Program] = &[
    program("command builtin").options_first().prints(builtin),
    program("env")
        .valued("-u -C -S --unset --chdir --split-string")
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
    program("xargs")
        .valued("-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file")
        .attached("-i")
        .options_first()
        .prints(xargs),
    program("parallel")
        .valued("-j -n -N -I --jobs")
        .options_first()
        .prints(parallel),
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
            None => child(shell, after(call, call.args.operand(0)), call.input),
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
            child(
                shell,
                after(call, call.args.spelling("-c --command").unwrap_or("-c")),
                call.input,
            )
        }),
    wrapper("nohup setsid busybox toybox unbuffer chronic caffeinate noglob"),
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
        .valued("-p -c -C --call --package --filter")
        .prints(run_tool),
    wrapper("uv poetry pipenv pdm hatch pipx rye conda")
        .subcommand("run")
        .valued("-n -p --with --python --project --group --extra --env-file --directory --package")
        .prints(run_tool),
    wrapper("bundle").subcommand("exec"),
    wrapper_with_operand("timeout gtimeout").valued("-s -k --signal --kill-after"),
    wrapper_with_operand("flock").valued("-w -E --timeout"),
    wrapper_with_operand("taskset chrt"),
    wrapper_with_operand("direnv mise").subcommand("exec"),
];

fn child(shell: &mut Shell, command: &[impl AsRef<str>], input: &Stream) -> Stream {
    let words: Vec<String> = command.iter().map(|word| word.as_ref().into()).collect();
    shell.subshell(|shell| shell.execute(&words, input))
}

/// The words after the first `word`.
fn after<'a>(call: &'a Call, word: &str) -> &'a [String] {
    call.words
        .iter()
        .position(|given| given == word)
        .map_or(&[], |at| &call.words[at + 1..])
}

fn run_tool(shell: &mut Shell, call: &Call) -> Stream {
    shell.subshell(|shell| {
        call.args
            .values("--directory")
            .for_each(|folder| shell.change_folder(folder));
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
fn with_assignments(shell: &mut Shell, mut command: &[&str], input: &Stream) -> Stream {
    while let Some((name, value)) = command
        .first()
        .and_then(|word| word.split_once('='))
        .filter(|pair| is_identifier(pair.0))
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
        call.args
            .values("-u --unset")
            .for_each(|name| shell.assign(name, Vec::new()));
        call.args
            .values("-C --chdir")
            .for_each(|folder| shell.change_folder(folder));
        let split = call
            .args
            .value("-S --split-string")
            .and_then(shlex::split)
            .unwrap_or_default();
        let command: Vec<&str> = split
            .iter()
            .map(String::as_str)
            .chain(call.args.operands_from(has_dash.into()).iter().copied())
            .collect();
        with_assignments(shell, &command, call.input)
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

fn xargs(shell: &mut Shell, call: &Call) -> Stream {
    let placeholder = call
        .args
        .value("-I -i --replace")
        .map(|given| if given.is_empty() { "{}" } else { given });
    let text = if call.args.has("-a --arg-file") || call.input.text().is_empty() {
        &UNKNOWN.to_string()
    } else {
        call.input.text()
    };
    let items: Vec<String> =
        match placeholder.is_some() || call.args.has("-0 -d --null --delimiter") {
            true => text.lines().map(String::from).collect(),
            false => text.split_ascii_whitespace().map(String::from).collect(),
        };
    if call.args.operands.is_empty() {
        return Stream::line(&items.join(" "));
    }
    if placeholder.is_none() && !call.args.has("-n -L --max-args") {
        return shell.subshell(|shell| {
            shell.execute(
                &[owned(&call.args.operands), items].concat(),
                &Stream::EMPTY,
            )
        });
    }
    shell.for_items(&items, |shell, item| {
        let words = filled(shell, &call.args.operands, placeholder, item);
        shell.subshell(|shell| shell.execute(&words, &Stream::EMPTY))
    })
}

fn parallel(shell: &mut Shell, call: &Call) -> Stream {
    let mut lists = call.args.operands.split(|&word| word == ":::");
    let command = lists.next().unwrap_or_default();
    let items = lists.next().map_or_else(
        || call.input.text().lines().map(String::from).collect(),
        owned,
    );
    let placeholder = command
        .iter()
        .any(|word| word.contains("{}"))
        .then_some("{}");
    shell.for_items(&items, |shell, item| {
        let script = filled(shell, command, placeholder, item).join(" ");
        run_script(shell, &script, &[], &Stream::EMPTY)
    })
}

/// `command` with `item` in the place of `placeholder`, or else at the end.
fn filled(
    shell: &mut Shell,
    command: &[&str],
    placeholder: Option<&str>,
    item: &str,
) -> Vec<String> {
    let Some(placeholder) = placeholder else {
        return owned(&[command, &[item]].concat());
    };
    let fits =
        |word: &&&str| shell.spend(word.matches(placeholder).count().saturating_mul(item.len()));
    command
        .iter()
        .take_while(fits)
        .map(|word| word.replace(placeholder, item))
        .collect()
}

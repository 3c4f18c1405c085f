//! Programs that run a command on another machine or in a container.

use super::row::{Call, Program, program};
use super::wrappers::with_assignments;
use crate::analysis::shell::arguments::{Grammar, is_listed};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;

const SSH_OPTIONS: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const ENGINE_OPTIONS: &str = "-c -f -H -l -p --context --host --config --log-level --file --project-name \
    --project-directory --profile --env-file --progress --ansi --connection --namespace";
const CONTAINER_OPTIONS: &str = "-a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cpus --device \
    --dns --entrypoint --env --env-file --expose --gpus --hostname --index --label --link --memory --mount --name \
    --net --network --platform --publish --pull --restart --security-opt --shm-size --tmpfs --ulimit --user \
    --volume --volumes-from --workdir";
const KUBECTL_OPTIONS: &str =
    "-c -f -n -s --as --cluster --container --context --kubeconfig --namespace --server --user";
const HOSTING_OPTIONS: &str = "-a -e -r -s --app --env --remote --size --type";

pub const PROGRAMS: &[Program] = &[
    program("ssh")
        .valued(SSH_OPTIONS)
        .options_first()
        .prints(ssh),
    program("docker podman nerdctl docker-compose podman-compose")
        .valued(ENGINE_OPTIONS)
        .options_first()
        .prints(container),
    program("kubectl oc")
        .subcommand("exec run debug rsh")
        .valued(KUBECTL_OPTIONS)
        .prints(|shell, call| {
            let command = call.args.operands_from(call.args.separator.unwrap_or(1));
            shell.remotely(|shell| shell.spawn(command, call.input))
        }),
    program("heroku")
        .subcommand("run run:detached")
        .valued(HOSTING_OPTIONS)
        .prints(|shell, call| script(shell, &call.args.operands.join(" "), call.input)),
    program("fly flyctl vagrant")
        .subcommand("ssh")
        .valued("-c -C --command")
        .prints(command_option),
    program("gcloud")
        .subcommand("compute")
        .valued("--command")
        .prints(command_option),
];

fn script(shell: &mut Shell, text: &str, input: &Stream) -> Stream {
    shell.remotely(|shell| shell.run_program(text, input))
}

fn command_option(shell: &mut Shell, call: &Call) -> Stream {
    match call.args.value("-c -C --command") {
        Some(text) => script(shell, text, call.input),
        None => call.input.transformed(),
    }
}

fn ssh(shell: &mut Shell, call: &Call) -> Stream {
    // Options may also follow the host.
    let command = Grammar::options_first(SSH_OPTIONS)
        .parse(call.args.operands_from(1))
        .operands;
    if command.is_empty() {
        return script(shell, call.input.text(), &Stream::EMPTY);
    }
    script(shell, &command.join(" "), call.input)
}

fn container(shell: &mut Shell, call: &Call) -> Stream {
    let mut words = call.args.operands.clone();
    if is_listed("compose container", call.args.operand(0)) {
        words = Grammar::options_first(ENGINE_OPTIONS)
            .parse(call.args.operands_from(1))
            .operands;
    }
    let ["exec" | "run", rest @ ..] = words.as_slice() else {
        return call.input.transformed();
    };
    let args = Grammar::options_first(CONTAINER_OPTIONS).parse(rest);
    let mut command: Vec<&str> = args.values("-e --env").collect();
    command.retain(|setting| setting.contains('='));
    command.extend(args.value("--entrypoint"));
    command.extend(args.operands_from(1));
    shell.remotely(|shell| with_assignments(shell, &command, call.input))
}

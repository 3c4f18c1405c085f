//! Cmdlets that run code, start programs, download, or define names.

use super::row::cmdlet;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::powershell::binding::{Argument, Bound};
use crate::analysis::shell::powershell::session::{Cmdlet, Session};
use crate::analysis::shell::powershell::value::{Value, Values, many, one, texts};
use crate::analysis::shell::value::UNKNOWN;
use crate::analysis::shell::windows;

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Invoke-Expression iex", invoke_expression).positional("command"),
    cmdlet(
        "Invoke-Command icm Start-Job sajb Start-ThreadJob Measure-Command",
        invoke_command,
    )
    .positional("scriptblock")
    .valued("argumentlist computername session name expression"),
    cmdlet("Start-Process saps start", start)
        .positional("filepath argumentlist")
        .valued(
            "args verb workingdirectory windowstyle redirectstandardoutput redirectstandarderror",
        )
        .switches("wait nonewwindow"),
    cmdlet(
        "Invoke-WebRequest iwr curl wget Invoke-RestMethod irm",
        download,
    )
    .positional("uri")
    .valued("outfile infile method body headers contenttype timeoutsec")
    .switches("usebasicparsing"),
    cmdlet("New-Object", |session, bound, _| {
        let class = bound.text("typename").to_lowercase();
        let class = format!("[{}]", class.trim_start_matches("system."));
        let arguments: Vec<Values> = bound.texts("argumentlist").into_iter().map(one).collect();
        session.method(one(class), "new", &arguments)
    })
    .positional("typename argumentlist")
    .valued("property comobject"),
    cmdlet("Set-Alias sal New-Alias nal", |session, bound, _| {
        let name = bound.text("name").to_lowercase();
        session
            .aliases
            .insert(name, bound.text("value").to_lowercase());
        Vec::new()
    })
    .positional("name value")
    .valued("scope"),
    cmdlet(
        "Set-Variable sv set New-Variable nv",
        |session, bound, _| {
            session.set_variable(&bound.text("name").to_lowercase(), bound.values("value"));
            Vec::new()
        },
    )
    .positional("name value")
    .valued("scope"),
];

fn invoke_expression(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let script = texts(&[bound.values("command"), input.to_vec()].concat()).join("\n");
    session.run_text(&script, &[])
}

fn invoke_command(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    // As with `ssh`, what runs on another machine is not this machine's files.
    if bound.is_given("computername") || bound.is_given("session") {
        session.is_read_only = false;
        return one(UNKNOWN);
    }
    let mut arguments = Vec::new();
    for value in bound.values("argumentlist") {
        arguments.push(Argument::Plain {
            values: vec![value],
            is_quoted: true,
        });
    }
    let mut output = Vec::new();
    for value in [bound.values("scriptblock"), bound.values("expression")].concat() {
        match value {
            Value::Block(block) => output.extend(session.invoke(&block, &arguments, input)),
            _ => session.is_read_only = false,
        }
    }
    output
}

fn start(session: &mut Session, bound: &Bound, _: &[Value]) -> Values {
    session.is_read_only = false;
    if bound.text("verb").eq_ignore_ascii_case("runas") {
        session
            .shell
            .record(Effect::Elevate("Start-Process -Verb RunAs".into()));
    }
    for stream in ["redirectstandardoutput", "redirectstandarderror"] {
        if bound.is_given(stream) {
            let path = session.path(&bound.text(stream));
            session.write(&[path], &one(UNKNOWN), false);
        }
    }
    let outer_folder = session.shell.scope.folder.clone();
    if bound.is_given("workingdirectory") {
        let folder = session.path(&bound.text("workingdirectory"));
        session.shell.change_folder(&folder);
    }
    // The list is joined into one command line, which the program splits again.
    let line = bound.text("argumentlist") + &bound.text("args");
    let arguments = [Argument::Plain {
        values: many(windows::split(&line)),
        is_quoted: true,
    }];
    let program = windows::program(session.shell, &bound.text("filepath"));
    session.program(&program, &arguments, &[]);
    session.shell.scope.folder = outer_folder;
    Vec::new()
}

fn download(session: &mut Session, bound: &Bound, _: &[Value]) -> Values {
    let mut words = Vec::new();
    for (parameter, option) in [("outfile", "-o"), ("infile", "-T")] {
        if bound.is_given(parameter) {
            words.extend([option.into(), session.path(&bound.text(parameter))]);
        }
    }
    for (parameter, option) in [("method", "-X"), ("body", "--data-raw")] {
        if bound.is_given(parameter) {
            words.extend([option.into(), bound.text(parameter)]);
        }
    }
    words.push(bound.text("uri"));
    session.unix(&["curl"], &words, &[])
}

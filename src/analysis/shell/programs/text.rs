//! Programs that show, edit or format text.

use super::row::{Call, Program, program};
use crate::analysis::shell::effect::Act::{Read, Write};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;

const FORMATTER_OPTIONS: &str = "--config --config-path --config-file --settings-path --ignore-path --exclude \
    --extend-exclude --stdin-filename --stdin-filepath --select --ignore --line-length --edition";

pub const PROGRAMS: &[Program] = &[
    program("sort")
        .valued("-o -k -t -S -T --output")
        .operands(Read)
        .writes("-o --output")
        .prints(same_lines),
    program("uniq").valued("-f -s -w").prints(unique),
    program("less more bat batcat nl tac rev strings od hexdump base32 paste column fold")
        .operands(Read),
    program("base64")
        .valued("-b -w -o --input --output")
        .operands(Read)
        .reads("--input")
        .writes("-o --output"),
    program("diff sdiff comm")
        .valued("-x -X -I -L --exclude --label")
        .unless("-q --brief")
        .operands(Read),
    program("tr"),
    program("cut")
        .valued("-d -f -c -b --delimiter --fields")
        .operands(Read),
    program("xxd")
        .valued("-c -g -l -s -o")
        .acts(source_then_destination),
    program("iconv")
        .valued("-f -t -o --output")
        .operands(Read)
        .writes("-o --output"),
    program("jq")
        .valued("-f --from-file --indent")
        .paired("--arg --argjson --slurpfile --rawfile")
        .reads("--slurpfile --rawfile")
        .script_or("-f --from-file")
        .operands(Read),
    program("yq")
        .subcommand("eval e eval-all ea")
        .valued("-o -p -I")
        .in_place("-i --inplace")
        .script_or("")
        .operands(Read),
    program("yq tomlq")
        .valued("-o -p -I")
        .in_place("-i --inplace --in-place")
        .script_or("")
        .operands(Read),
    program("json.tool")
        .valued("--indent")
        .acts(source_then_destination),
    program("toml")
        .subcommand("set unset add_section")
        .valued("--toml-path")
        .writes("--toml-path"),
    program("dasel")
        .subcommand("put delete")
        .valued("-f -v -t -r -w -o --file")
        .unless("-o --out")
        .writes("-f --file"),
    program("sed")
        .valued("-e -f -l --expression --file")
        .attached("-i -I")
        .script_or("-e -f --expression --file")
        .operands(Read)
        .in_place("-i -I --in[-place]")
        .acts(sed),
    program("awk mawk nawk")
        .valued("-f -F -v -i -e --file --include")
        .acts(awk),
    program("sd")
        .valued("-f -n")
        .unless("-p --preview")
        .acts(|shell, call| shell.touch_all(Write, call.args.operands_from(2))),
    program("ed ex vi vim nvim nano emacs")
        .valued("-c -u -S -p --cmd --eval")
        .unless("-R")
        .operands(Write),
    program("dos2unix unix2dos")
        .unless("-i --info")
        .operands(Write),
    program("black isort rustfmt")
        .valued(FORMATTER_OPTIONS)
        .unless("-c --check --check-only --diff")
        .operands(Write),
    program("ruff taplo")
        .subcommand("format fmt")
        .valued(FORMATTER_OPTIONS)
        .unless("--check --diff")
        .operands(Write),
    program("ruff")
        .subcommand("check")
        .valued(FORMATTER_OPTIONS)
        .unless("--diff")
        .in_place("--fix"),
    program("prettier biome")
        .valued(FORMATTER_OPTIONS)
        .in_place("-w --write"),
    program("sqlfluff")
        .subcommand("fix format")
        .valued("-d --dialect --config")
        .operands(Write),
    program("eslint")
        .valued("-c --config --ignore-path --ignore-pattern")
        .in_place("--fix"),
    program("gofmt goimports gofumpt shfmt").in_place("-w"),
    program("clang-format autopep8 yapf").in_place("-i --in-place"),
];

fn same_lines(_: &mut Shell, call: &Call) -> Stream {
    if call.args.operands.is_empty() {
        call.input.clone()
    } else {
        call.input.transformed()
    }
}

fn unique(shell: &mut Shell, call: &Call) -> Stream {
    source_then_destination(shell, call);
    same_lines(shell, call)
}

fn source_then_destination(shell: &mut Shell, call: &Call) {
    shell.touch(Read, call.args.operand(0));
    shell.touch(Write, call.args.operand(1));
}

fn sed(shell: &mut Shell, call: &Call) {
    for script in call.args.scripts("-e --expression") {
        if let Some(path) = sed_output(script) {
            shell.touch(Write, path);
        }
    }
}

/// The file of the `w file` command, or of the flag of the same name on `s`.
fn sed_output(script: &str) -> Option<&str> {
    let (before, path) = script.rsplit_once("w ")?;
    let is_after_lines = before
        .chars()
        .all(|c| c.is_ascii_digit() || ",$".contains(c));
    let slashes = if before.starts_with('s') { 3 } else { 2 };
    let is_after_pattern =
        before.trim_end_matches('g').ends_with('/') && before.matches('/').count() == slashes;
    if is_after_lines || is_after_pattern {
        Some(path.trim())
    } else {
        None
    }
}

fn awk(shell: &mut Shell, call: &Call) {
    let is_in_place = call
        .args
        .values("-i --include")
        .any(|library| library == "inplace");
    let act = if is_in_place { Write } else { Read };
    if call.args.has("-f -e --file") {
        shell.touch_all(act, &call.args.operands);
        return;
    }
    shell.touch_all(act, call.args.operands_from(1));
    // Split at the quotes, code and strings alternate: `print … > "file"` is code that ends in `>`, then a string.
    let pieces: Vec<&str> = call.args.operand(0).split('"').collect();
    let mut is_printing = false;
    for [code, string] in pieces.as_chunks().0 {
        let statement = code.rsplit([';', '{', '}']).next().unwrap_or_default();
        is_printing = statement.contains("print") || is_printing && statement.len() == code.len();
        if is_printing && code.trim_end().ends_with('>') {
            shell.touch(Write, string);
        }
    }
}

//! Which git commands change no file, ref or setting.

use crate::analysis::shell::arguments::{Grammar, is_listed};

/// The subcommands that only write with one of [`WRITING_OPTIONS`].
const READERS: &str = "blame cat-file check-attr check-ignore cherry count-objects describe diff diff-tree \
    for-each-ref fsck grep log ls-files ls-remote ls-tree merge-base name-rev rev-list rev-parse shortlog \
    show show-ref status verify-pack";
const WRITING_OPTIONS: &str = "--ou[tput] --op[en-files-in-pager] -O --ext[-diff] --textc[onv] --filt[ers] \
    --up[load-pack] --exe[c] --l[ost-found]";

/// With one of these, the operands of `git branch` and `git tag` are not names to create.
const LISTING_OPTIONS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";

const CONFIG_ACTIONS: &str = "--get --get-all --get-regexp --list -l";
const CONFIG_OPTIONS: &str = "--global --local --system --worktree --show-origin --show-scope";

pub fn is_git_reader(mut words: &[String]) -> bool {
    loop {
        match words {
            [option, _, rest @ ..] if option == "-C" => words = rest,
            [option, rest @ ..] if option == "--no-pager" => words = rest,
            _ => break,
        }
    }
    let Some((subcommand, words)) = words.split_first() else {
        return false;
    };
    let args = Grammar::default().parse(words);
    if args.has(WRITING_OPTIONS) {
        return false;
    }
    let first = words.first().map_or("", String::as_str);
    match subcommand.as_str() {
        "branch" => only_lists(words, "-a -r -v --all --remotes --show-current"),
        "tag" => only_lists(words, "-n"),
        "config" => is_config_reader(words),
        "reflog" => args.operands.is_empty() || first == "show",
        "remote" => args.operands.is_empty() || first == "get-url",
        "stash" => is_listed("list show", first),
        "symbolic-ref" => args.has_only("-q --quiet --short") && args.operands.len() == 1,
        "worktree" => first == "list",
        subcommand => is_listed(READERS, subcommand),
    }
}

fn only_lists(words: &[String], flags: &str) -> bool {
    let args = Grammar::valued("--format --sort").parse(words);
    args.has_only(&format!("{flags} {LISTING_OPTIONS} --format --sort"))
        && (args.operands.is_empty() || args.has(LISTING_OPTIONS))
}

fn is_config_reader(words: &[String]) -> bool {
    // What follows a key is its value, even if it looks like an option.
    let grammar = Grammar {
        stops_at_operand: true,
        ..Grammar::default()
    };
    let args = grammar.parse(words);
    let is_lone_key = matches!(args.operands[..], [key] if key.contains('.'));
    args.has_only(&format!("{CONFIG_ACTIONS} {CONFIG_OPTIONS}"))
        && (is_lone_key || args.has(CONFIG_ACTIONS))
}

//! Programs that pick lines or files by what they hold.

use std::path::Path;
use std::rc::Rc;

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::Act::Read;
use crate::analysis::shell::interpret::{Pattern, Search, Shell, Test};
use crate::analysis::shell::value::{Stream, UNKNOWN, entry_of, is_open, is_wildcard};
use crate::analysis::shell::world::Kind;
use crate::domain::patterns::PathPatterns;
use crate::domain::secrets::SECRETS;

/// How much of a searched folder, and of each secret file in it, is looked at.
const MAX_LISTED_ENTRIES: usize = 2_000;
const MAX_SECRET_BYTES: usize = 1 << 16;

const GREP_OPTIONS: &str = "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir \
    --max-count --context --after-context --before-context";
const RIPGREP_OPTIONS: &str = "-e -f -m -A -B -C -g -t -T -r -j -M -E -d --regexp --file --glob --iglob \
    --type --type-not --replace --type-add --color --colors --context --after-context --before-context \
    --max-count --max-depth --max-columns --max-filesize --sort --sortr --threads --encoding --ignore-file";

pub const PROGRAMS: &[Program] = &[
    program("grep egrep fgrep zgrep")
        .valued(GREP_OPTIONS)
        .prints(grep),
    program("rg ag").valued(RIPGREP_OPTIONS).prints(ripgrep),
    program("head tail")
        .valued("-n -c --lines --bytes")
        .operands(Read)
        .prints(|shell, call| some_lines(shell, call, || Test::Maybe)),
];

fn grep(shell: &mut Shell, call: &Call) -> Stream {
    let is_recursive = call.args.has("-r -R --recursive");
    search(shell, call, is_recursive, is_recursive)
}

fn ripgrep(shell: &mut Shell, call: &Call) -> Stream {
    let reads_ignored = call
        .args
        .has("-u --unrestricted --no-ignore --no-ignore-vcs");
    search(shell, call, true, reads_ignored)
}

/// `git grep`
pub fn search_tree(shell: &mut Shell, call: &Call) -> Stream {
    let reads_ignored =
        call.args.has("--no-index --no-exclude-standard") && !call.args.has("--exclude-standard");
    search(shell, call, true, reads_ignored)
}

/// `reads_ignored` says that it opens the files in a folder that git ignores, as secrets usually are.
fn search(shell: &mut Shell, call: &Call, is_recursive: bool, reads_ignored: bool) -> Stream {
    let first_path = if call.args.has("-e -f --regexp --file --files") {
        0
    } else {
        1
    };
    let paths = call.args.operands_from(first_path);
    if call.args.has("-l --name-only --files-with-matches --files") || lists_non_matching(call) {
        return file_names(shell, call, paths, is_recursive);
    }
    if !call.args.has("-q -c --quiet --silent --count") {
        shell.touch_all(Read, paths);
        if reads_ignored && !shell.is_remote && !call.args.has("-f --file") {
            read_matching_secrets(shell, call, paths);
        }
    }
    some_lines(shell, call, || line_test(call))
}

/// Reads each secret file that lies directly in a searched folder, if the search would print a line of it.
fn read_matching_secrets(shell: &mut Shell, call: &Call, paths: &[&str]) {
    let mut roots = Vec::new();
    let mut excluded = Vec::new();
    for &path in paths {
        let prefixes = [":!", ":^", ":(exclude)"];
        match prefixes
            .iter()
            .find_map(|&prefix| path.strip_prefix(prefix))
        {
            Some(glob) => excluded.push(Test::name(glob)),
            None => roots.push(path),
        }
    }
    if roots.is_empty() {
        roots.push(".");
    }
    let excluded = Test::Any(excluded);
    let files = file_test(call, "--exclude");
    let search = Search::new(&shell.scope.folder, owned(&roots).into(), files);
    let lines = line_test(call);
    for root in roots {
        for name in secret_names(shell, root) {
            let file = format!("{root}/{name}");
            if !search.visit(&file, Kind::File, 1).is_selected
                || excluded.on_text(&file) == Some(true)
            {
                continue;
            }
            let path = shell.absolute(&file);
            let text = shell.world.text(Path::new(&path), MAX_SECRET_BYTES);
            let text = text.unwrap_or_default();
            let is_printed = |line: &str| may_be_secret(line) && lines.on_text(line) == Some(true);
            if shell.spend(text.len()) && text.lines().any(is_printed) {
                shell.touch(Read, &file);
            }
        }
    }
}

/// The folder's own files that are secret by their names. It costs one listing.
fn secret_names(shell: &mut Shell, folder: &str) -> Vec<String> {
    if !shell.is_folder(folder) {
        return Vec::new();
    }
    let path = shell.absolute(folder);
    let entries = shell.world.entries(Path::new(&path), MAX_LISTED_ENTRIES);
    shell.spend(entries.len());
    let secrets = PathPatterns::new(SECRETS);
    let mut names = Vec::new();
    for (name, kind) in entries {
        if kind == Kind::File && secrets.covers(Path::new(&name)) {
            names.push(name);
        }
    }
    names
}

/// A comment may be a setting that is switched off.
fn may_be_secret(line: &str) -> bool {
    let line = line.trim();
    line.contains('=') || !(line.is_empty() || line.starts_with('#'))
}

/// To ripgrep, `-L` means following links.
fn lists_non_matching(call: &Call) -> bool {
    call.args.has("--files-without-match") || call.name != "rg" && call.args.has("-L")
}

/// What `grep -l` prints.
fn file_names(shell: &mut Shell, call: &Call, paths: &[&str], is_recursive: bool) -> Stream {
    let roots = if paths.is_empty() { &["."] } else { paths };
    let mut names = Stream::EMPTY;
    let mut searched = Vec::new();
    for &root in roots {
        if let Some((mut search, "")) = shell.search_in(root)
            && search.loss.is_none()
        {
            // As in `find … | xargs grep -l`.
            search.contents.extend(content_test(call));
            names.append(Stream::line(&shell.defer(search)));
        } else if root.contains(is_wildcard) {
            searched.push(root);
        } else {
            // A forbidden folder stays one, whether or not a file in it matches today.
            names.append(Stream::line(&entry_of(root)));
            if !root.starts_with(':') {
                searched.push(root);
            }
        }
    }
    if !searched.is_empty() {
        let mut search = Search::new(
            &shell.scope.folder,
            owned(&searched).into(),
            file_test(call, "--exclude --exclude-dir"),
        );
        search.contents.extend(content_test(call));
        if !is_recursive {
            search.depths = 0..=0;
        }
        names.append(Stream::line(&shell.defer(search)));
    }
    names
}

/// What a line of each named file must pass. Without a test, any file may be named.
fn content_test(call: &Call) -> Option<Rc<Test>> {
    if call.args.has("-f --file --files") || lists_non_matching(call) {
        return None;
    }
    Some(Rc::new(line_test(call)))
}

/// Which files are searched. `excluding` lists the options whose values are names to skip.
fn file_test(call: &Call, excluding: &str) -> Test {
    let mut included: Vec<Test> = call.args.values("--include").map(Test::name).collect();
    let mut skipped: Vec<Test> = call.args.values(excluding).map(Test::name).collect();
    for glob in call.args.values("-g --glob --iglob") {
        match glob.strip_prefix('!') {
            Some(glob) => skipped.push(glob_test(glob)),
            None => included.push(glob_test(glob)),
        }
    }
    included.extend(call.args.values("-t --type").map(type_test));
    skipped.extend(call.args.values("-T --type-not").map(type_test));
    let reads_hidden = call.args.has("--hidden -.") || call.args.count("-u --unrestricted") > 1;
    if call.name == "rg" && !reads_hidden {
        skipped.push(Test::name(".?*"));
    }
    Test::any_given(included).among_sources(skipped)
}

/// One of ripgrep's globs, which may hold one pair of braces.
fn glob_test(glob: &str) -> Test {
    if let Some((before, opened)) = glob.split_once('{')
        && let Some((choices, after)) = opened.split_once('}')
    {
        let test = |choice| plain_glob_test(&format!("{before}{choice}{after}"));
        return Test::Any(choices.split(',').map(test).collect());
    }
    plain_glob_test(glob)
}

fn plain_glob_test(glob: &str) -> Test {
    let glob = glob.trim_start_matches("**/").trim_end_matches('/');
    if glob.contains('/') {
        Test::path(&format!("*{}", glob.replace("**/", "*")))
    } else {
        Test::name(glob)
    }
}

/// Most of ripgrep's file types are named for their extension.
fn type_test(name: &str) -> Test {
    let extensions = match name {
        "rust" => "rs",
        "python" => "py",
        "ruby" => "rb",
        "markdown" => "md",
        "yaml" => "{yaml,yml}",
        "js" => "{js,jsx,mjs,cjs,vue}",
        "ts" | "typescript" => "{ts,tsx,mts,cts}",
        "c" => "{c,h}",
        "cpp" => "{cpp,cc,hpp,h}",
        "kotlin" => "{kt,kts}",
        "csharp" => "cs",
        extension => extension,
    };
    glob_test(&format!("*.{extensions}"))
}

pub fn line_test(call: &Call) -> Test {
    let operators = match call.name {
        _ if call.name == "fgrep" || call.args.has("-F --fixed-strings") => "(){}|+?.*[]^$",
        "grep" if !call.args.has("-E -P --extended-regexp") => "(){}|+?",
        _ => "",
    };
    let (before, after) = match call.args.spelling("-w -x --word-regexp --line-regexp") {
        Some("-w" | "--word-regexp") => (r"(?:^|\W)", r"(?:\W|$)"),
        Some(_) => ("^", "$"),
        None => ("", ""),
    };
    let case = if call.args.has("-i --ignore-case") {
        "(?i)"
    } else {
        ""
    };
    let mut sources: Vec<&str> = call.args.values("-e --regexp").collect();
    if sources.is_empty() {
        sources.extend(call.args.operands.first());
    }
    let mut tests = Vec::new();
    for source in sources {
        tests.push(Test::Regex(
            Pattern::new(source, operators).wrapped(&format!("{case}{before}"), after),
        ));
    }
    let test = Test::Any(tests);
    if call.args.has("-v --invert-match") {
        Test::Not(Box::new(test))
    } else {
        test
    }
}

/// A filter keeps some of its input. Of the paths from a search, those that pass `test`; otherwise gate cannot tell.
fn some_lines(shell: &mut Shell, call: &Call, test: impl FnOnce() -> Test) -> Stream {
    let text = call.input.text().trim_end();
    if let Some(paths) = shell.narrowed(text, test) {
        return Stream::line(&paths);
    }
    if text == format!("./{UNKNOWN}") {
        return call.input.clone();
    }
    // Some of the entries of one folder are still in that folder.
    if let Some((folder, name)) = text.rsplit_once('/')
        && let Some((start, _)) = name.split_once(is_wildcard)
        && !folder.contains('\n')
        && !folder.contains(is_open)
    {
        let rest = call.input.transformed();
        return Stream::line(&format!("{folder}/{start}{}", rest.text()));
    }
    call.input.transformed()
}

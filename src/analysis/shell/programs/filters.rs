//! Programs that pick lines or files by what they hold.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use super::row::{Call, Program, program};
use super::secret_files::{self, Printing};
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::Act::Read;
use crate::analysis::shell::interpret::{Pattern, Search, Shell, Test};
use crate::analysis::shell::limit::STEPS_PER_GIT;
use crate::analysis::shell::value::{Stream, UNKNOWN, entry_of, is_open, is_wildcard};
use crate::analysis::shell::world::Kind;
use crate::domain::secrets::may_be_secret_file;

const GREP_OPTIONS: &str = "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir \
    --directories --max-count --context --after-context --before-context";
const RIPGREP_OPTIONS: &str = "-e -f -m -A -B -C -g -t -T -r -j -M -E -d --regexp --file --glob --iglob \
    --type --type-not --replace --type-add --color --colors --context --after-context --before-context \
    --max-count --max-depth --max-columns --max-filesize --sort --sortr --threads --encoding --ignore-file";

const CONTEXT_OPTIONS: &str =
    "-A -B -C --after-context --before-context --context -1 -2 -3 -4 -5 -6 -7 -8 -9";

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
    let is_recursive = call.args.has("-r -R --recursive --dereference-recursive")
        || call.args.value("-d --directories") == Some("recurse");
    search(shell, call, is_recursive, is_recursive)
}

fn ripgrep(shell: &mut Shell, call: &Call) -> Stream {
    let reads_ignored = call
        .args
        .has("-u --unrestricted --no-ignore --no-ignore-vcs");
    // A glob overrides the ignore files.
    search(
        shell,
        call,
        true,
        reads_ignored || !wanted_globs(call).is_empty(),
    )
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
        // Secrets are mostly ignored or hidden, so a search that skips both is not worth a walk.
        if (reads_ignored || call.args.has("--hidden -."))
            && !shell.is_remote
            && !call.args.has("-f --file")
            && may_include_secrets(call)
        {
            read_matching_secrets(shell, call, paths, reads_ignored);
        }
    }
    some_lines(shell, call, || line_test(call))
}

fn wanted_globs<'a>(call: &Call<'a>) -> Vec<&'a str> {
    let mut globs: Vec<&str> = call.args.values("--include -g --glob --iglob").collect();
    globs.retain(|glob| !glob.starts_with('!'));
    globs
}

fn may_include_secrets(call: &Call) -> bool {
    let globs = wanted_globs(call);
    globs.is_empty() || globs.into_iter().any(may_be_secret_file)
}

fn read_matching_secrets(shell: &mut Shell, call: &Call, paths: &[&str], reads_ignored: bool) {
    let mut roots = Vec::new();
    let mut excluded = vec![Test::FolderNamed(secret_files::holds_only_samples)];
    for &path in paths {
        let prefixes = [":!", ":^", ":(exclude)"];
        match prefixes
            .iter()
            .find_map(|&prefix| path.strip_prefix(prefix))
        {
            Some(glob) => excluded.push(Test::name(glob)),
            None => roots.extend(shell.matches_or_itself(path)),
        }
    }
    if roots.is_empty() {
        roots.push(".".into());
    }
    if !reads_ignored {
        excluded.push(ignored_test(shell, &roots));
    }
    let search = Search::new(&shell.scope.folder, roots.into(), file_test(call, excluded));
    let printing = Printing {
        lines: line_test(call),
        has_context: call.args.has(CONTEXT_OPTIONS),
    };
    secret_files::read_printed(shell, &search, &printing);
}

/// Holds for what git ignores below `roots`.
fn ignored_test(shell: &mut Shell, roots: &[String]) -> Test {
    let mut paths = HashSet::new();
    for root in roots {
        if shell.is_folder(root) && shell.spend(STEPS_PER_GIT) {
            let ignored = shell.world.ignored(Path::new(&shell.absolute(root)));
            paths.extend(ignored.iter().map(|path| Path::new(root).join(path)));
        }
    }
    Test::OneOf(paths)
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
            file_test(call, Vec::new()),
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

/// Which files are searched, apart from those that pass one of `skipped`.
fn file_test(call: &Call, mut skipped: Vec<Test>) -> Test {
    for (option, kind) in [("--exclude", Kind::File), ("--exclude-dir", Kind::Folder)] {
        for glob in call.args.values(option) {
            skipped.push(Test::All(vec![Test::Kind(kind), glob_test(glob)]));
        }
    }
    for glob in call.args.values("-g --glob --iglob") {
        skipped.extend(glob.strip_prefix('!').map(glob_test));
    }
    let wanted = || wanted_globs(call).into_iter().map(glob_test).collect();
    let mut included: Vec<Test> = wanted();
    included.extend(call.args.values("-t --type").map(type_test));
    skipped.extend(call.args.values("-T --type-not").map(type_test));
    let reads_hidden = call.args.has("--hidden -.") || call.args.count("-u --unrestricted") > 1;
    if call.name == "rg" && !reads_hidden {
        let is_unwanted = Test::Not(Box::new(Test::Any(wanted())));
        skipped.push(Test::All(vec![Test::name(".?*"), is_unwanted]));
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
    let has_smart_case = call.name == "rg" && call.args.has("-S --smart-case");

    let mut tests = Vec::new();
    for source in call.args.scripts("-e --regexp") {
        let ignores_case = call.args.has("-i --ignore-case")
            || (has_smart_case && !source.contains(char::is_uppercase));
        let case = if ignores_case { "(?i)" } else { "" };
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

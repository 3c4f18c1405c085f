//! Programs that download. What they fetch is marked, so that running it as code can be seen.

use super::row::{Call, Program, program};

use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{DOWNLOADED, Stream, base_name, inside};

const CURL_OPTIONS: &str = "-o -d -F -H -X -u -T -A -e -b -c -D -K -m -w -x -r -C -E --output \
    --output-dir --data --data-binary --data-raw --data-urlencode --json --form --header --request --user \
    --upload-file --dump-header --cookie-jar --max-time --retry --write-out --proto --connect-timeout";
const WGET_OPTIONS: &str =
    "-O -o -P -t -T -U --output-document --output-file --directory-prefix --header --post-file";

pub const PROGRAMS: &[Program] = &[
    program("curl")
        .valued(CURL_OPTIONS)
        .reads("-T --upload-file")
        .writes("-D --dump-header -c --cookie-jar")
        .prints(curl),
    program("wget")
        .valued(WGET_OPTIONS)
        .unless("--spider")
        .reads("--post-file")
        .writes("-o --output-file")
        .prints(wget),
    program("http https xh")
        .valued("-o --output")
        .writes("-o --output")
        .prints(|_, _| Stream::of(DOWNLOADED)),
];

fn curl(shell: &mut Shell, call: &Call) -> Stream {
    for data in call
        .args
        .values("-d -F --data --data-binary --data-urlencode --json --form")
    {
        if let Some(path) = data.strip_prefix('@') {
            shell.touch(Act::Read, path);
        } else if let Some((_, path)) = data.split_once("=@") {
            shell.touch(Act::Read, path);
        }
    }
    let mut files: Vec<&str> = call.args.values("-o --output").collect();
    if call.args.has("-O --remote-name --remote-name-all") {
        files.extend(call.args.operands.iter().map(|url| remote_name(url)));
    }
    save(shell, call.args.value("--output-dir"), &files)
}

fn wget(shell: &mut Shell, call: &Call) -> Stream {
    match call.args.value("-O --output-document") {
        Some(file) => save(shell, None, &[file]),
        None => {
            let files: Vec<&str> = call
                .args
                .operands
                .iter()
                .map(|url| remote_name(url))
                .collect();
            save(shell, call.args.value("-P --directory-prefix"), &files)
        }
    }
}

fn remote_name(url: &str) -> &str {
    base_name(url.split(['?', '#']).next().unwrap_or(url))
}

fn save(shell: &mut Shell, folder: Option<&str>, files: &[&str]) -> Stream {
    for &file in files {
        if file == "-" {
            continue;
        }
        let path = inside(folder, file);
        shell.touch(Act::Write, &path);
        shell.store(&path, Stream::of(DOWNLOADED), false);
    }
    Stream::of(DOWNLOADED)
}

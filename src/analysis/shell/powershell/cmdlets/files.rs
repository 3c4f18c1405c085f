//! Cmdlets that read, write, move and delete files, and those that wipe disks.

use super::listing::{FILTERS, selected};
use super::row::cmdlet;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::powershell::binding::Bound;
use crate::analysis::shell::powershell::session::{Cmdlet, Session, provider};
use crate::analysis::shell::powershell::value::{Value, Values, derived, joined, many, one};
use crate::analysis::shell::value::{NAME, is_known, is_open, shown};

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Remove-Item ri rm rmdir rd del erase", remove)
        .positional("path")
        .valued(FILTERS)
        .switches("recurse force"),
    cmdlet("Copy-Item cpi cp copy", |session, bound, input| {
        let option = if bound.is_on("recurse") { "-r" } else { "-f" };
        transfer(session, &["cp", option, "--"], bound, input)
    })
    .positional("path destination")
    .valued(FILTERS)
    .switches("recurse force container"),
    cmdlet("Move-Item mi mv move", |session, bound, input| {
        transfer(session, &["mv", "--"], bound, input)
    })
    .positional("path destination")
    .valued(FILTERS)
    .switches("force"),
    cmdlet("Rename-Item rni ren", rename).positional("path newname"),
    cmdlet("New-Item ni", create)
        .positional("path")
        .valued("name itemtype type value target"),
    cmdlet("mkdir md", |session, bound, input| {
        let paths = new_paths(session, bound, input);
        session.unix(&["mkdir", "--"], &paths, &[]);
        many(paths)
    })
    .positional("path")
    .valued("name"),
    cmdlet("New-TemporaryFile", |session, _, _| {
        session.temporary_file()
    }),
    cmdlet("Set-Content sc Set-Item si", |session, bound, input| {
        write(session, bound, input, false)
    })
    .positional("path value")
    .switches("nonewline"),
    cmdlet("Add-Content ac", |session, bound, input| {
        write(session, bound, input, true)
    })
    .positional("path value")
    .switches("nonewline"),
    cmdlet(
        "Clear-Content clc Clear-Item cli",
        |session, bound, input| {
            set_environment(session, bound, &[]);
            let paths = session.paths(bound, input);
            session.write(&paths, &[], false)
        },
    )
    .positional("path"),
    cmdlet("Out-File", save)
        .positional("path")
        .valued(SAVED)
        .switches("append"),
    cmdlet("Export-Csv epcsv Export-Clixml Start-Transcript", save)
        .positional("path")
        .valued(SAVED)
        .switches("append"),
    cmdlet("Tee-Object tee", |session, bound, input| {
        save(session, bound, input);
        input.to_vec()
    })
    .positional("path")
    .valued(SAVED)
    .switches("append"),
    cmdlet(
        "Get-Content gc cat type Import-Csv ipcsv Format-Hex fhx",
        |session, bound, input| {
            let paths = session.paths(bound, input);
            let mut content = session.unix(&["cat", "--"], &paths, &[]);
            content.extend(session.secrets_at(bound));
            content
        },
    )
    .positional("path")
    .valued("totalcount first head tail last readcount delimiter")
    .switches("raw wait asbytestream"),
    cmdlet("Select-String sls", search)
        .positional("pattern path")
        .valued("context include exclude inputobject")
        .switches("quiet list simplematch casesensitive notmatch allmatches raw"),
    cmdlet("Expand-Archive", |session, bound, input| {
        let archives = session.paths(bound, input);
        let folder = destination(session, bound, "destinationpath");
        session.unix(&["unzip", "-o", "-d", &folder], &archives, &[])
    })
    .positional("path destinationpath"),
    cmdlet("Compress-Archive", |session, bound, input| {
        let sources = session.paths(bound, input);
        let archive = destination(session, bound, "destinationpath");
        session.unix(&["zip", "-r", &archive], &sources, &[])
    })
    .positional("path destinationpath")
    .valued("compressionlevel"),
    cmdlet("Set-Acl Set-ItemProperty sp", |session, bound, input| {
        session.is_read_only = false;
        for path in session.paths(bound, input) {
            session.shell.touch(Act::Mode { recursive: false }, &path);
        }
        Vec::new()
    })
    .positional("path name value")
    .valued("aclobject"),
    cmdlet("Format-Volume", wipe)
        .positional("driveletter")
        .valued(DISKS),
    cmdlet("Clear-Disk", wipe)
        .positional("number")
        .valued(DISKS),
    cmdlet("Initialize-Disk", wipe)
        .positional("number")
        .valued(DISKS),
    cmdlet("Remove-Partition", wipe)
        .positional("number")
        .valued(DISKS),
];

const SAVED: &str = "filepath inputobject width delimiter variable";
const DISKS: &str =
    "driveletter disknumber partitionnumber filesystem newfilesystemlabel partitionstyle";

fn remove(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    set_environment(session, bound, &[]);
    for path in selected(session, bound, input) {
        // Without `-Recurse`, a listing of everything at every depth still removes every file.
        let is_whole_tree = match session.shell.search_in(&path) {
            Some((search, _)) => search.selects_everything() && *search.depths.end() > 1,
            None => false,
        };
        let option = if bound.is_on("recurse") || is_whole_tree {
            "-rf"
        } else {
            "-f"
        };
        session.unix(&["rm", option, "--"], &[path], &[]);
    }
    Vec::new()
}

/// Sets or clears the variables among the paths, as in `Remove-Item Env:CI`.
fn set_environment(session: &mut Session, bound: &Bound, values: &[Value]) {
    session.is_read_only = false;
    for path in [bound.texts("path"), bound.texts("literalpath")].concat() {
        if let Some((drive, name)) = provider(&path)
            && drive == "env"
        {
            session.set_variable(&format!("env:{name}"), values.to_vec());
        }
    }
}

/// The path in this parameter, or the working folder. A script block there makes one path for each item.
fn destination(session: &mut Session, bound: &Bound, name: &str) -> String {
    match bound.values(name).as_slice() {
        [] => ".".into(),
        [Value::Block(_)] => NAME.into(),
        values => session.path(&joined(values)),
    }
}

fn transfer(session: &mut Session, start: &[&str], bound: &Bound, input: &[Value]) -> Values {
    let mut paths = selected(session, bound, input);
    // With sources from the pipeline, a lone argument is the destination.
    if !input.is_empty() && !bound.is_given("destination") {
        let sources = session.paths(&Bound::default(), input);
        paths.splice(0..0, sources);
    } else {
        paths.push(destination(session, bound, "destination"));
    }
    session.unix(start, &paths, &[]);
    Vec::new()
}

fn rename(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let name = destination(session, bound, "newname");
    for path in session.paths(bound, input) {
        let target = match path.trim_end_matches('/').rsplit_once('/') {
            Some((folder, _)) if !name.contains('/') => format!("{folder}/{name}"),
            _ => name.clone(),
        };
        session.unix(&["mv", "-T", "--", &path, &target], &[], &[]);
    }
    Vec::new()
}

fn new_paths(session: &mut Session, bound: &Bound, input: &[Value]) -> Vec<String> {
    let mut paths = session.paths(bound, input);
    if bound.is_given("name") {
        let name = session.path(&bound.text("name"));
        if !bound.is_given("path") {
            return vec![name];
        }
        for path in &mut paths {
            *path = format!("{path}/{name}");
        }
    }
    paths
}

fn create(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let value = [bound.values("value"), bound.values("target")].concat();
    set_environment(session, bound, &value);
    let paths = new_paths(session, bound, input);
    let kind = (bound.text("itemtype") + &bound.text("type")).to_lowercase();
    if kind.starts_with('d') {
        session.unix(&["mkdir", "--"], &paths, &[]);
    } else if kind.starts_with(['s', 'j', 'h']) {
        let target = session.path(&joined(&value));
        session.unix(&["ln", "-sn", "--", &target], &paths, &[]);
    } else {
        session.write(&paths, &value, false);
    }
    many(paths)
}

fn write(session: &mut Session, bound: &Bound, input: &[Value], appends: bool) -> Values {
    let mut content = bound.values("value");
    if !bound.is_given("value") {
        content = input.to_vec();
    }
    set_environment(session, bound, &content);
    let paths = session.paths(bound, input);
    session.write(&paths, &content, appends)
}

fn save(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let mut paths = session.paths(bound, &[]);
    for path in bound.texts("filepath") {
        paths.push(session.path(&path));
    }
    let content = [input.to_vec(), bound.values("inputobject")].concat();
    session.write(&paths, &content, bound.is_on("append"))
}

fn search(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let mut listed = input.to_vec();
    listed.retain(|value| session.shell.search_in(value.text()).is_some());
    let paths = session.paths(bound, &listed);
    if paths.is_empty() {
        return derived(input);
    }
    let option = if bound.is_on("quiet") { "-q" } else { "-n" };
    session.unix(
        &["grep", option, "-e", &bound.text("pattern"), "--"],
        &paths,
        &[],
    )
}

fn wipe(session: &mut Session, bound: &Bound, _: &[Value]) -> Values {
    session.is_read_only = false;
    let letter = bound.text("driveletter");
    let number = bound.text("number") + &bound.text("disknumber");
    let device = if !letter.is_empty() && is_known(&letter) {
        format!("{letter}:")
    } else if number.is_empty() || number.contains(is_open) {
        "a disk".into()
    } else {
        format!("disk {}", shown(&number))
    };
    session.shell.record(Effect::Device(device.into()));
    one(NAME)
}

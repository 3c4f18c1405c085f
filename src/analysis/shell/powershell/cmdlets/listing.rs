//! Cmdlets that list, filter and name paths, and those that pass a pipeline's items on.

use super::row::cmdlet;
use crate::analysis::shell::interpret::{Search, Test};
use crate::analysis::shell::powershell::binding::Bound;
use crate::analysis::shell::powershell::filter::{self, named};
use crate::analysis::shell::powershell::secrets::secret_name;
use crate::analysis::shell::powershell::session::{Cmdlet, Session};
use crate::analysis::shell::powershell::value::{Value, Values, many, one};
use crate::analysis::shell::value::{NAME, UNKNOWN, base_name, is_search, is_wildcard, shown};
use crate::analysis::shell::world::Kind;

pub const FILTERS: &str = "filter include exclude";

const COMPARISONS: &str = "eq ne like notlike match notmatch in notin gt ge lt le";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Get-ChildItem gci ls dir", list)
        .positional("path filter")
        .valued("include exclude depth attributes")
        .switches("recurse force file directory name hidden"),
    cmdlet(
        "Get-Item gi Resolve-Path rvpa Convert-Path cvpa",
        |session, bound, input| {
            let paths = session.paths(bound, input);
            let mut items = many(paths.iter().map(|path| session.absolute(path)));
            items.extend(session.secrets_at(bound));
            items
        },
    )
    .positional("path"),
    cmdlet("Where-Object where ?", keep)
        .positional("filterscript")
        .valued(COMPARISONS),
    cmdlet("ForEach-Object foreach %", each)
        .positional("process")
        .valued("begin end parallel membername inputobject throttlelimit"),
    cmdlet("Select-Object select", select)
        .positional("property")
        .valued("expandproperty first last skip skiplast index excludeproperty")
        .switches("unique"),
    cmdlet(
        "Sort-Object sort Out-String Out-Host oh",
        |session, bound, input| {
            session.run_blocks(&bound.unbound, input);
            input.to_vec()
        },
    )
    .switches("descending unique property"),
    cmdlet("Write-Output write echo", |_, bound, input| {
        [bound.values("inputobject"), input.to_vec()].concat()
    })
    .positional("inputobject"),
    cmdlet(
        "Write-Host Write-Error Write-Warning Write-Verbose",
        |session, bound, input| {
            let shown = [&bound.unbound, input].concat();
            let (_, traces) = session.captured(|session| session.show(&shown));
            session.shell.expose(traces);
            Vec::new()
        },
    ),
    cmdlet("Out-Null", |_, _, _| Vec::new()),
    cmdlet("Get-Date Get-Random New-Guid", |_, _, _| one(NAME)),
    cmdlet("Join-Path", |session, bound, input| {
        let child = [bound.texts("childpath"), bound.texts("additionalchildpath")]
            .concat()
            .join("/");
        let parents = session.paths(bound, input);
        if !session.shell.spend(parents.len() * child.len()) {
            return Vec::new();
        }
        many(parents.iter().map(|parent| format!("{parent}/{child}")))
    })
    .positional("path childpath")
    .valued("additionalchildpath"),
    cmdlet("Split-Path", |session, bound, input| {
        let program = if bound.is_on("leaf") {
            "basename"
        } else {
            "dirname"
        };
        let paths = session.paths(bound, input);
        session.unix(&[program, "--"], &paths, &[])
    })
    .positional("path")
    .switches("leaf parent"),
    cmdlet("Get-Location gl pwd", |session, _, _| {
        session.unix(&["pwd"], &[], &[])
    }),
    cmdlet("Set-Location sl cd chdir", |session, bound, input| {
        let paths = session.paths(bound, input);
        session.unix(&["cd"], &paths, &[])
    })
    .positional("path"),
    cmdlet("Push-Location pushd", |session, bound, input| {
        let mut paths = session.paths(bound, input);
        if paths.is_empty() {
            paths.push(".".into());
        }
        session.unix(&["pushd"], &paths, &[])
    })
    .positional("path"),
    cmdlet("Pop-Location popd", |session, _, _| {
        session.unix(&["popd"], &[], &[])
    }),
];

/// The paths that a cmdlet acts on, as `-Filter`, `-Include` and `-Exclude` narrow them.
pub fn selected(session: &mut Session, bound: &Bound, input: &[Value]) -> Vec<String> {
    let paths = session.paths(bound, input);
    if !FILTERS.split(' ').any(|name| bound.is_given(name)) {
        return paths;
    }
    paths
        .iter()
        .map(|path| search(session, bound, path))
        .collect()
}

fn list(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let mut paths = session.paths(bound, input);
    if !bound.is_given("path") && input.is_empty() {
        paths.push(".".into());
    }
    if paths.is_empty() {
        let mut items = one(UNKNOWN);
        if !bound.is_on("name") {
            items.extend(session.secrets_at(bound));
        }
        return items;
    }
    many(paths.iter().map(|path| search(session, bound, path)))
}

/// The value that stands for what `Get-ChildItem` lists at `path`.
fn search(session: &mut Session, bound: &Bound, path: &str) -> String {
    if path.contains(is_search) {
        return session
            .shell
            .narrowed(path, || names(bound))
            .unwrap_or(path.into());
    }
    let mut tests = vec![names(bound)];
    let mut root = path;
    let last = base_name(path);
    if last.contains(is_wildcard) {
        tests.push(named(last));
        root = match path.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => "/",
            Some((folder, _)) => folder,
            None => ".",
        };
    } else if session.shell.kind(path) == Some(Kind::File) {
        return path.into();
    }
    if bound.is_on("file") {
        tests.push(Test::Kind(Kind::File));
    }
    if bound.is_on("directory") {
        tests.push(Test::Kind(Kind::Folder));
    }
    tests.push(Test::Action(0));

    let mut search = Search::new(
        &session.shell.scope.folder,
        [root.into()].into(),
        Test::All(tests),
    );
    search.depths = match bound.text("depth").parse::<usize>() {
        Ok(depth) => 1..=depth.saturating_add(1),
        Err(_) if bound.is_on("recurse") => 1..=usize::MAX,
        Err(_) => 1..=1,
    };
    session.shell.defer(search)
}

fn names(bound: &Bound) -> Test {
    let mut tests = Vec::new();
    for parameter in ["filter", "include"] {
        let mut globs = bound.texts(parameter);
        // On Windows this also matches a name with no dot.
        globs.retain(|glob| shown(glob) != "*.*");
        tests.push(Test::any_given(
            globs.iter().map(|glob| named(glob)).collect(),
        ));
    }
    for glob in bound.texts("exclude") {
        tests.push(Test::Not(Box::new(named(&glob))));
    }
    Test::All(tests)
}

impl Session<'_, '_> {
    /// The items that may pass the script block in `condition`.
    pub fn filtered(&mut self, condition: &[Value], items: &[Value]) -> Values {
        self.run_blocks(condition, items);
        narrow(self, items, || match condition {
            [Value::Block(block)] => filter::from_condition(&block.body),
            _ => Test::Maybe,
        })
    }
}

fn narrow(session: &mut Session, items: &[Value], test: impl Fn() -> Test) -> Values {
    let mut kept = Vec::new();
    for item in items {
        if let Some(name) = secret_name(item)
            && test().on_text(name) == Some(false)
        {
            continue;
        }
        kept.push(match session.shell.narrowed(item.text(), &test) {
            Some(narrowed) => Value::Text(narrowed),
            None => item.clone(),
        });
    }
    kept
}

fn keep(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let Some(operator) = COMPARISONS.split(' ').find(|name| bound.is_given(name)) else {
        return session.filtered(&bound.values("filterscript"), input);
    };
    let property = bound.text("filterscript").to_lowercase();
    let operands = bound.texts(operator);
    narrow(session, input, || {
        filter::comparison(&property, &format!("-{operator}"), &operands)
    })
}

fn each(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    let mut items = [input.to_vec(), bound.values("inputobject")].concat();
    if items.is_empty() {
        items = one(UNKNOWN);
    }
    let body = [
        bound.values("process"),
        bound.values("parallel"),
        bound.values("membername"),
    ]
    .concat();
    if let Some(Value::Text(member)) = body.first() {
        let member = member.to_lowercase();
        if member == "delete" {
            return session.method(items, &member, &[]);
        }
        // It may be a method.
        session.is_read_only &= matches!(
            member.as_str(),
            "name" | "fullname" | "length" | "path" | "line"
        );
        return session.property(&items, &member);
    }
    let mut output = session.run_blocks(&bound.values("begin"), &[]);
    output.extend(session.run_blocks(&body, &items));
    output.extend(session.run_blocks(&bound.values("end"), &[]));
    output
}

fn select(session: &mut Session, bound: &Bound, input: &[Value]) -> Values {
    session.run_blocks(&bound.values("property"), input);
    let mut items = input.to_vec();
    if ["first", "last", "skip", "skiplast", "index"]
        .iter()
        .any(|name| bound.is_given(name))
    {
        items = narrow(session, input, || Test::Maybe);
    }
    if matches!(
        bound.text("property").to_lowercase().as_str(),
        "name" | "key"
    ) {
        items.retain(|item| secret_name(item).is_none());
    }
    if bound.is_given("expandproperty") {
        return session.property(&items, &bound.text("expandproperty").to_lowercase());
    }
    items
}

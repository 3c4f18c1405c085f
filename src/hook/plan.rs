//! Finds a workflow's script and those that it calls, and resolves the model of each `agent()` in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Context;
use crate::analysis::script::{self, Choice, Count, Source, Text};
use crate::domain::event::Workflow;
use crate::domain::ledger::UNNAMED;
use crate::domain::limits::MAX_TEXT;
use crate::domain::model::{Model, Origin};
use crate::domain::text::clipped;
use crate::hosts::{Child, claude};
use crate::rules::workflow::{Plan, PlannedCall};
use crate::sys::{env, files};

/// How many scripts one workflow may reach.
const MAX_SCRIPTS: usize = 32;

pub struct Planned {
    pub plan: Plan,
    /// The text that will run, where that is certain.
    pub script: Option<String>,
    /// Whether it is allowlisted, and really is the saved or built-in workflow of that name.
    pub allowlisted: bool,
}

pub fn plan(cx: &Context<'_>, call: &Workflow) -> Planned {
    let (calls, unreadable, count) = (Vec::new(), Vec::new(), Count::ZERO);
    let plan = Plan {
        name: String::new(),
        session_model: cx.caller_model(),
        calls,
        unreadable,
        count,
    };
    let mut planner = Planner {
        cx,
        plan,
        counts: HashMap::new(),
        models: Vec::new(),
    };
    // The client picks one source when a call gives several. Judging them all is right whichever it picks.
    let by_name = call
        .name
        .iter()
        .flat_map(|name| planner.saved(name))
        .map(|file| read(&file?));
    let by_path = call.script_path.iter().map(|file| read(file));
    let mut sources: Vec<_> = by_name
        .chain(by_path)
        .chain(call.script.clone().map(Ok))
        .collect();
    sources.dedup();
    if sources.is_empty() {
        sources.push(Err("the call has no script".to_owned()));
    }
    let (names, counts): (Vec<_>, Vec<_>) = sources
        .iter()
        .map(|source| planner.add(source, None))
        .unzip();
    let name = call
        .name
        .clone()
        .or_else(|| names.into_iter().flatten().next());
    let has_one_source = sources.len() == 1;
    let script = sources
        .pop()
        .and_then(Result::ok)
        .filter(|_| has_one_source);
    // Any file can claim a name in its `meta`. Only the one that is called so is protected from the agent.
    let is_own_file = |name: &String, file: &Path| {
        let own = format!("{}.js", name.rsplit(':').next().unwrap_or_default());
        file.file_name()
            .is_some_and(|file| file.eq_ignore_ascii_case(own))
            && read(file).ok() == script
    };
    let allowlisted = name
        .as_ref()
        .filter(|name| cx.launch_policy().allows(&format!("workflow:{name}")))
        .is_some_and(|name| match &planner.saved(name)[..] {
            [Ok(file)] => has_one_source && is_own_file(name, file),
            [Err(_)] => has_one_source && call.name.is_some(),
            _ => false,
        });
    let count = counts
        .into_iter()
        .max_by_key(|count| count.at_least)
        .unwrap_or(Count::ZERO);
    Planned {
        plan: Plan {
            name: name.unwrap_or_else(|| UNNAMED.to_owned()),
            count,
            ..planner.plan
        },
        script,
        allowlisted,
    }
}

struct Planner<'a> {
    cx: &'a Context<'a>,
    plan: Plan,
    /// Each nested script's count. One that is still being read has none, which is how a cycle shows.
    counts: HashMap<PathBuf, Option<Count>>,
    models: Vec<(Choice, Option<Model>)>,
}

impl Planner<'_> {
    /// Adds a script's calls to the plan, and gives its name and how many agents it starts.
    fn add(
        &mut self,
        source: &Result<String, String>,
        within: Option<&str>,
    ) -> (Option<String>, Count) {
        let analysed = source
            .as_ref()
            .map_err(String::clone)
            .and_then(|text| script::analyze(text).map_err(|cause| cause.to_string()));
        let script = match analysed {
            Ok(script) => script,
            Err(cause) => {
                let which = within.map_or("its source".to_owned(), |name| {
                    format!("the nested workflow {}", clipped(name, 80))
                });
                self.plan
                    .unreadable
                    .push(format!("{which} cannot be read: {}", clipped(&cause, 300)));
                return (None, Count::unbounded(1));
            }
        };
        for call in script.calls {
            let outcomes = call
                .choices
                .into_iter()
                .map(|choice| (choice.clone(), self.model(choice)))
                .collect();
            self.plan.calls.push(PlannedCall {
                within: within.map(String::from),
                line: call.line,
                outcomes,
            });
        }
        let mut count = script.count;
        for nested in script.nested {
            let mut each = self.add_nested(&nested.target, nested.line);
            if let script::Bound::Unbounded { line } = &mut each.at_most {
                *line = nested.line;
            }
            count = count.plus(nested.count.times(each));
        }
        (script.name, count)
    }

    fn add_nested(&mut self, target: &Source, line: u32) -> Count {
        let (label, files) = match target {
            Source::Name(name) => (name.clone(), self.saved(name)),
            Source::Path(path) => (
                path.clone(),
                vec![Ok(self.cx.event.cwd.join(env::expand_home(path.into())))],
            ),
            Source::Unknown => (
                format!("on line {line}"),
                vec![Err("it is chosen at run time".to_owned())],
            ),
        };
        files
            .into_iter()
            .map(|file| self.add_file(file, &label, line))
            .reduce(Count::or)
            .unwrap_or(Count::ZERO)
    }

    fn add_file(&mut self, file: Result<PathBuf, String>, label: &str, line: u32) -> Count {
        let file = match file {
            Ok(file) if self.counts.contains_key(&file) => {
                return self.counts[&file].unwrap_or(Count::unbounded(line));
            }
            Ok(file) if self.counts.len() < MAX_SCRIPTS => file,
            Ok(_) => {
                return self
                    .add(
                        &Err(format!("it is past the limit of {MAX_SCRIPTS} scripts")),
                        Some(label),
                    )
                    .1;
            }
            Err(cause) => return self.add(&Err(cause), Some(label)).1,
        };
        self.counts.insert(file.clone(), None);
        let (_, count) = self.add(&read(&file), Some(label));
        self.counts.insert(file, Some(count));
        count
    }

    /// Each file that may be the one, or else the reason that there is none.
    fn saved(&self, name: &str) -> Vec<Result<PathBuf, String>> {
        let files = claude::saved_workflows(&self.cx.event.cwd, name, |text| {
            script::analyze(text).ok()?.name
        });
        if files.is_empty() {
            return vec![Err(format!(
                "no saved workflow is called `{name}`, and a built-in one has no script to read"
            ))];
        }
        files.into_iter().map(Ok).collect()
    }

    fn model(&mut self, choice: Choice) -> Option<Model> {
        if let Some((_, model)) = self.models.iter().find(|(known, _)| *known == choice) {
            return model.clone();
        }
        // A name that nothing has stands in for an unknown one: only a forced model is certain then.
        let named = |text: &Text| match text {
            Text::Absent => None,
            Text::Is(name) => Some(name.trim().to_owned()).filter(|name| !name.is_empty()),
            Text::Unknown => Some("\0".to_owned()),
        };
        let (model, agent_type) = (named(&choice.model), named(&choice.agent_type));
        let child = Child {
            agent_type: agent_type.as_deref(),
            model: model.as_deref(),
            tier: None,
            in_workflow: true,
        };
        let model = self
            .cx
            .host()
            .child_model(self.cx.event, child, &|| self.cx.caller_model());
        let model =
            model.filter(|model| choice.model != Text::Unknown || model.origin != Origin::Call);
        self.models.push((choice, model.clone()));
        model
    }
}

fn read(file: &Path) -> Result<String, String> {
    let text = files::read_text(file, MAX_TEXT).map_err(|error| format!("{error:#}"))?;
    text.ok_or_else(|| format!("{} does not exist", file.display()))
}

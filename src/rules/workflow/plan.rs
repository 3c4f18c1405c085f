//! Finds a workflow's script and those that it calls, and resolves the model of each `agent()` in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::analysis::script::{self, Bound, Choice, Count, Source, Text};
use crate::domain::ledger::UNNAMED;
use crate::domain::model::{Child, Model, Origin};
use crate::domain::text::clipped;
use crate::domain::tool_call::Workflow;
use crate::rules::facts::Facts;

/// How many scripts one workflow may reach.
const MAX_SCRIPTS: usize = 32;

/// A name that nothing has. It stands in for one that is chosen at run time.
const UNKNOWN_NAME: &str = "\0";

#[derive(Debug, Clone)]
pub struct Plan {
    pub name: String,
    pub session_model: Option<String>,
    pub calls: Vec<PlannedCall>,
    /// Each source that could not be read, and why.
    pub unreadable: Vec<String>,
    pub count: Count,
    /// The text that will run, where that is certain.
    pub script: Option<String>,
    /// False if the call gives several sources, of which the host picks one.
    has_one_source: bool,
}

#[derive(Debug, Clone)]
pub struct PlannedCall {
    /// The nested workflow that it is in.
    pub within: Option<String>,
    pub line: u32,
    /// Each way that it can be called, and the model that gives, if that can be known.
    pub outcomes: Vec<(Choice, Option<Model>)>,
}

impl PlannedCall {
    pub fn place(&self) -> String {
        match &self.within {
            Some(name) => format!("line {} of {}", self.line, clipped(name, 80)),
            None => format!("line {}", self.line),
        }
    }
}

impl Plan {
    pub fn of(facts: &dyn Facts, cwd: &Path, call: &Workflow) -> Self {
        let mut planner = Planner {
            facts,
            cwd,
            calls: Vec::new(),
            unreadable: Vec::new(),
            counts: HashMap::new(),
            models: Vec::new(),
        };
        let mut sources = sources(facts, call);
        let mut name = call.name.clone();
        let mut count = Count::ZERO;
        for source in &sources {
            let (own_name, own_count) = planner.add(source, None);
            name = name.or(own_name);
            if own_count.at_least >= count.at_least {
                count = own_count;
            }
        }
        let has_one_source = sources.len() == 1;
        let script = match sources.pop() {
            Some(Ok(text)) if has_one_source => Some(text),
            _ => None,
        };
        Self {
            name: name.unwrap_or_else(|| UNNAMED.to_owned()),
            session_model: facts.caller_model(),
            calls: planner.calls,
            unreadable: planner.unreadable,
            count,
            script,
            has_one_source,
        }
    }

    /// Whether it really is the saved or built-in workflow of its name. Any script can claim a name in its `meta`.
    pub(super) fn owns_its_name(&self, facts: &dyn Facts, call: &Workflow) -> bool {
        if !self.has_one_source {
            return false;
        }
        match facts.saved_workflows(&self.name).as_slice() {
            [] => call.name.is_some(),
            [file] => {
                // Only the file that is called so is protected from the agent.
                let without_plugin = self.name.rsplit(':').next().unwrap_or_default();
                let file_name = file.file_name().unwrap_or_default();
                file_name.eq_ignore_ascii_case(format!("{without_plugin}.js"))
                    && facts.script(file).ok() == self.script
            }
            _ => false,
        }
    }
}

/// The text of each source that the call gives, or why it cannot be read. Judging them all is right whichever runs.
fn sources(facts: &dyn Facts, call: &Workflow) -> Vec<Result<String, String>> {
    let mut sources = Vec::new();
    if let Some(name) = &call.name {
        let files = facts.saved_workflows(name);
        if files.is_empty() {
            sources.push(Err(not_saved(name)));
        }
        for file in files {
            sources.push(facts.script(&file));
        }
    }
    if let Some(file) = &call.script_path {
        sources.push(facts.script(file));
    }
    if let Some(text) = &call.script {
        sources.push(Ok(text.clone()));
    }
    sources.dedup();
    if sources.is_empty() {
        sources.push(Err("the call has no script".to_owned()));
    }
    sources
}

fn not_saved(name: &str) -> String {
    format!("no saved workflow is called `{name}`, and a built-in one has no script to read")
}

struct Planner<'a> {
    facts: &'a dyn Facts,
    cwd: &'a Path,
    calls: Vec<PlannedCall>,
    unreadable: Vec<String>,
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
        let text = match source {
            Ok(text) => text,
            Err(cause) => return (None, self.add_unreadable(cause, within)),
        };
        let script = match script::analyse(text) {
            Ok(script) => script,
            Err(cause) => return (None, self.add_unreadable(&cause.to_string(), within)),
        };
        for call in script.calls {
            let mut outcomes = Vec::new();
            for choice in call.choices {
                let model = self.model(&choice);
                outcomes.push((choice, model));
            }
            self.calls.push(PlannedCall {
                within: within.map(String::from),
                line: call.line,
                outcomes,
            });
        }
        let mut count = script.count;
        for nested in script.nested {
            let mut each = self.add_nested(&nested.target, nested.line);
            if let Bound::Unbounded { line } = &mut each.at_most {
                *line = nested.line;
            }
            count = count.plus(nested.count.times(each));
        }
        (script.name, count)
    }

    fn add_unreadable(&mut self, cause: &str, within: Option<&str>) -> Count {
        let which = match within {
            Some(name) => format!("the nested workflow {}", clipped(name, 80)),
            None => "its source".to_owned(),
        };
        let cause = clipped(cause, 300);
        self.unreadable
            .push(format!("{which} cannot be read: {cause}"));
        Count::unbounded(1)
    }

    fn add_nested(&mut self, target: &Source, line: u32) -> Count {
        match target {
            Source::Path(path) => {
                let file = self.cwd.join(self.facts.expand_home(Path::new(path)));
                self.add_file(file, path, line)
            }
            Source::Name(name) => {
                let mut counts = Vec::new();
                for file in self.facts.saved_workflows(name) {
                    counts.push(self.add_file(file, name, line));
                }
                match counts.into_iter().reduce(Count::or) {
                    Some(count) => count,
                    None => self.add_unreadable(&not_saved(name), Some(name)),
                }
            }
            Source::Unknown => {
                let label = format!("on line {line}");
                self.add_unreadable("it is chosen at run time", Some(&label))
            }
        }
    }

    fn add_file(&mut self, file: PathBuf, label: &str, line: u32) -> Count {
        if let Some(known) = self.counts.get(&file) {
            return known.unwrap_or(Count::unbounded(line));
        }
        if self.counts.len() >= MAX_SCRIPTS {
            let cause = format!("it is past the limit of {MAX_SCRIPTS} scripts");
            return self.add_unreadable(&cause, Some(label));
        }
        self.counts.insert(file.clone(), None);
        let (_, count) = self.add(&self.facts.script(&file), Some(label));
        self.counts.insert(file, Some(count));
        count
    }

    fn model(&mut self, choice: &Choice) -> Option<Model> {
        if let Some((_, model)) = self.models.iter().find(|(known, _)| known == choice) {
            return model.clone();
        }
        let mut model = self.facts.child_model(Child {
            agent_type: name_in(&choice.agent_type),
            model: name_in(&choice.model),
            tier: None,
            in_workflow: true,
        });
        // When the pin is unknown, only a model that overrides pins is certain.
        if choice.model == Text::Unknown {
            model.take_if(|model| model.origin == Origin::Call);
        }
        self.models.push((choice.clone(), model.clone()));
        model
    }
}

fn name_in(text: &Text) -> Option<&str> {
    match text {
        Text::Is(name) if !name.trim().is_empty() => Some(name.trim()),
        Text::Is(_) | Text::Absent => None,
        Text::Unknown => Some(UNKNOWN_NAME),
    }
}

//! The workflow runtime (`agent`, `workflow`, `parallel`, `pipeline`), and the record of what it was asked to start.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::ast::{Declaration, Expression, Program};

use super::Machine;
use super::scopes::declaration_in;
use crate::analysis::script::memory::{Atom, Counter, List, Value};
use crate::analysis::script::{Call, Choice, Count, Nested, Script, Source, Text};

#[derive(Default)]
pub struct Launches {
    /// By the offset of the call.
    agents: BTreeMap<u32, BTreeSet<Choice>>,
    /// By the offset of the call and its target: the number of its counter.
    workflows: BTreeMap<(u32, Source), usize>,
}

impl<'a> Machine<'a> {
    pub(super) fn agent(&mut self, arguments: &List<'a>) -> Value<'a> {
        let at = self.at;
        let mut choices = Vec::new();
        for options in arguments.at(1).iter() {
            let models = self.option_texts(options, "model");
            let types = self.option_texts(options, "agentType");
            self.spend(models.len() * types.len());
            for model in &models {
                if !self.live() {
                    break;
                }
                choices.extend(types.iter().map(|it| Choice {
                    model: model.clone(),
                    agent_type: it.clone(),
                }));
            }
        }
        self.launches.agents.entry(at).or_default().extend(choices);
        self.launch(Counter::Agents);
        Value::UNKNOWN
    }

    fn option_texts(&mut self, options: Atom<'a>, key: &'a str) -> Vec<Text> {
        match options {
            Atom::Ref(_) | Atom::Unknown => texts(&self.get_named(&options.into(), key)),
            _ => vec![Text::Absent],
        }
    }

    pub(super) fn workflow(&mut self, arguments: &List<'a>) -> Value<'a> {
        let at = self.at;
        self.either(&arguments.at(0), &mut |machine, target| {
            if !matches!(target, Atom::Ref(_)) {
                return machine.launch_workflow(at, &target.into(), Source::Name);
            }
            let path = machine.get_named(&target.into(), "scriptPath");
            machine.either(&path, &mut |machine, path| match path {
                Atom::Undefined => {
                    let name = machine.get_named(&target.into(), "name");
                    machine.launch_workflow(at, &name, Source::Name)
                }
                _ => machine.launch_workflow(at, &path.into(), Source::Path),
            })
        });
        Value::UNKNOWN
    }

    /// Counts the call at `at` as a launch of one of `targets`.
    fn launch_workflow(
        &mut self,
        at: u32,
        targets: &Value<'a>,
        source: fn(String) -> Source,
    ) -> Value<'a> {
        self.either(targets, &mut |machine, target| {
            let source = match target {
                Atom::Text(text) => source(text.to_owned()),
                _ => Source::Unknown,
            };
            let workflows = &mut machine.launches.workflows;
            let next = workflows.len();
            let counter = *workflows.entry((at, source)).or_insert(next);
            machine.launch(Counter::Workflow(counter));
            Value::UNKNOWN
        })
    }

    fn launch(&mut self, counter: Counter) {
        self.count(counter, Count::ONE);
        self.set_failing(false);
    }

    pub(super) fn count(&mut self, counter: Counter, count: Count) {
        if let Some(state) = &mut self.state {
            state.tally.add(counter, count);
        }
    }

    pub(super) fn parallel(&mut self, arguments: &List<'a>) -> Value<'a> {
        let thunks = self.iterate(&arguments.at(0));
        let results = self.each(&thunks, &mut |machine, thunk, _| {
            let result = machine
                .attempt(|machine| machine.call(&thunk, &Value::UNDEFINED, &List::default()));
            machine.settled(&result).with(Atom::Null)
        });
        self.array(results)
    }

    pub(super) fn pipeline(&mut self, arguments: &List<'a>) -> Value<'a> {
        let items = self.iterate(&arguments.at(0));
        let stages = arguments.skip(1);
        if !matches!(arguments, List::Exact(_)) {
            return self.call_unknown(&Value::UNDEFINED, arguments);
        }
        let results = self.each(&items, &mut |machine, item, index| {
            let mut result = item.clone();
            for stage in stages.values() {
                let passed = [result, item.clone(), index.clone()].into();
                result = machine.call_later(stage, &passed);
            }
            result.with(Atom::Null)
        });
        self.array(results)
    }

    pub(super) fn outline(self, program: &Program<'_>) -> Script {
        let tally = self.state.unwrap_or_default().tally;
        let mut calls = Vec::new();
        for (at, mut choices) in self.launches.agents {
            if choices.is_empty() {
                choices.insert(Choice {
                    model: Text::Unknown,
                    agent_type: Text::Unknown,
                });
            }
            calls.push(Call {
                line: self.lines.at(at),
                choices: choices.into_iter().collect(),
            });
        }
        let mut nested = Vec::new();
        for ((at, target), counter) in self.launches.workflows {
            nested.push(Nested {
                line: self.lines.at(at),
                target,
                count: tally.get(Counter::Workflow(counter)),
            });
        }
        Script {
            name: meta_name(program),
            calls,
            nested,
            count: tally.get(Counter::Agents),
        }
    }
}

fn texts(option: &Value<'_>) -> Vec<Text> {
    let mut texts = Vec::new();
    for atom in option.iter() {
        match atom {
            _ if !atom.can_be(true) => texts.push(Text::Absent),
            Atom::Text(text) => texts.push(Text::Is(text.to_owned())),
            // The known part can show a pin, and the rest still proves nothing.
            Atom::Sketch(sketch) if atom != Atom::ANY_TEXT => {
                texts.extend([Text::Is(sketch.to_owned()), Text::Unknown])
            }
            _ => texts.push(Text::Unknown),
        }
    }
    texts
}

/// The client requires `meta` to be a literal, and reads it without running the script.
fn meta_name<'a>(program: &'a Program<'a>) -> Option<String> {
    let Declaration::VariableDeclaration(variables) = declaration_in(program.body.first()?)? else {
        return None;
    };
    let meta = variables.declarations.iter().find(|it| {
        it.id
            .get_identifier_name()
            .is_some_and(|name| name == "meta")
    })?;
    let Expression::ObjectExpression(meta) = meta.init.as_ref()? else {
        return None;
    };
    let name = meta
        .properties
        .iter()
        .filter_map(|it| it.as_property())
        .rfind(|it| it.key.is_specific_static_name("name"))?;
    match &name.value {
        Expression::StringLiteral(text) => Some(text.value.to_string()),
        Expression::TemplateLiteral(text) => text.single_quasi().map(|text| text.to_string()),
        _ => None,
    }
}

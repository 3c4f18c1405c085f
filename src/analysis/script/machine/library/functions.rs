//! Global functions and the static ones of `Array`, `Math`, `Object` and `Promise`.

use std::rc::Rc;

use super::arrays::some_of;
use crate::analysis::script::Count;
use crate::analysis::script::machine::operators::naturals_below;
use crate::analysis::script::machine::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Builtin, Id, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    pub(in crate::analysis::script::machine) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &List<'a>,
    ) -> Value<'a> {
        match builtin {
            Builtin::Agent => self.agent(arguments),
            Builtin::Workflow => self.workflow(arguments),
            Builtin::Parallel => self.parallel(arguments),
            Builtin::Pipeline => self.pipeline(arguments),
            Builtin::ArrayFrom => self.array_from(arguments),
            _ => self.call_standard(builtin, arguments),
        }
    }

    fn call_standard(&mut self, builtin: Builtin, arguments: &List<'a>) -> Value<'a> {
        let first = arguments.at(0);
        match builtin {
            Builtin::Inert => {
                // The replacer of `JSON.stringify` is the one argument that gets called.
                self.escape(&arguments.at(1).filter(|atom| self.is_callable(atom)));
                Value::UNKNOWN
            }
            Builtin::Eval => self.call_unknown(&Atom::Ref(GLOBAL).into(), arguments),
            Builtin::Array if arguments.length() == Count::ONE && is_length(&first) => {
                let length = self.as_length(&first);
                self.array(List::repeated(Value::UNDEFINED, length))
            }
            Builtin::Array | Builtin::ArrayOf => self.array(arguments.clone()),
            Builtin::IsArray => {
                let is_array = |atom| match atom {
                    Atom::Ref(id) => Atom::Bool(self.object(id).kind == Kind::Array).into(),
                    Atom::Unknown => Value::boolean(None),
                    _ => Atom::Bool(false).into(),
                };
                first.iter().map(is_array).collect()
            }
            Builtin::Boolean => Value::boolean(first.truth()),
            Builtin::Number => numeric(&first, |number| number),
            Builtin::Floor => numeric(&first, f64::floor),
            Builtin::Ceil => numeric(&first, f64::ceil),
            Builtin::Round => numeric(&first, |number| (number + 0.5).floor()),
            Builtin::Parse if arguments.length() == Count::ONE => self.parse_json(&first),
            Builtin::GroupBy => self.group(&first, &arguments.at(1)),
            Builtin::Error => {
                self.lend(&arguments.any());
                Value::UNKNOWN
            }
            Builtin::SetProperty => {
                self.set(&first, &arguments.at(1), &arguments.at(2));
                Value::boolean(None)
            }
            Builtin::Define => {
                let described = self.get_named(&arguments.at(2), "value");
                let value = described.without(Atom::Undefined).with(Atom::Unknown);
                self.set(&first, &arguments.at(1), &value);
                self.call_unknown(&Value::UNDEFINED, arguments);
                first
            }
            Builtin::Min | Builtin::Max => self.extreme(builtin == Builtin::Min, arguments),
            Builtin::String => first.iter().map(|atom| self.stringify(atom)).collect(),
            Builtin::Clone => self.deep_copy(&first, 0),
            Builtin::Map => self.new_map(&first),
            Builtin::Set => self.new_set(&first),
            Builtin::Assign => self.object_assign(&first, &arguments.skip(1)),
            Builtin::Create if arguments.length() == Count::ONE => self.create(Object {
                prototype: first,
                ..Object::default()
            }),
            Builtin::Freeze => {
                for id in first.refs() {
                    self.change(id, |object| {
                        object.weak = true;
                        object.frozen = true;
                    });
                }
                first
            }
            Builtin::Keys | Builtin::Values | Builtin::Entries => {
                let entries = self.entries(&first, &mut |machine, key, value| match builtin {
                    Builtin::Keys => key,
                    Builtin::Values => value,
                    _ => machine.pair(key, value),
                });
                self.array(entries)
            }
            Builtin::FromEntries => {
                let mut object = Object::default();
                for (key, value, certain) in self.pairs(&first) {
                    self.write(&mut object, &key, &value, certain);
                }
                self.create(object)
            }
            Builtin::Promise => self.new_promise(&first),
            Builtin::Settle => {
                let value = self.settled(&arguments.at(1));
                self.lend(&value);
                for id in first.refs() {
                    self.change(id, |promise| promise.content = promise.content.or(&value));
                }
                Value::UNDEFINED
            }
            Builtin::Resolve => self.promise(&first),
            Builtin::All | Builtin::AllSettled | Builtin::Race => {
                self.combine_promises(builtin, &first)
            }
            Builtin::Apply => {
                let passed = self.iterate(&arguments.at(2));
                self.call(&first, &arguments.at(1), &passed)
            }
            _ => self.call_unknown(&Value::UNDEFINED, arguments),
        }
    }

    fn new_promise(&mut self, executor: &Value<'a>) -> Value<'a> {
        // It may be resolved later than the script reads it here, so its value is never certain.
        let promise = self.promise(&Value::UNKNOWN);
        let bound = Object::listing(Kind::Bound, [Value::UNDEFINED, promise.clone()].into());
        let resolve = self.create(Object {
            content: Atom::Builtin(Builtin::Settle).into(),
            ..bound
        });
        let passed = [resolve, Value::UNKNOWN].into();
        self.attempt(|machine| machine.call(executor, &Value::UNDEFINED, &passed));
        promise
    }

    fn as_length(&self, length: &Value<'a>) -> Count {
        let count = |atom: Atom<'a>| match atom.as_number() {
            Some(number) => Count::exactly(number as u64),
            None => self.unbounded(),
        };
        length
            .iter()
            .map(count)
            .reduce(Count::or)
            .unwrap_or(Count::ZERO)
    }

    fn array_from(&mut self, arguments: &List<'a>) -> Value<'a> {
        let source = arguments.at(0);
        let mapper = arguments.at(1);
        let has_length = |atom| match atom {
            Atom::Ref(id) => self.object(id).properties.contains_key("length"),
            _ => false,
        };
        let mut items = if source.iter().all(has_length) {
            let length = self.get_named(&source, "length");
            let indexed = source.refs().any(|id| {
                self.object(id).properties.len() > 1 || !self.object(id).content.is_empty()
            });
            let item = if indexed {
                self.get(&source, &Atom::Natural.into())
            } else {
                Value::UNDEFINED
            };
            List::repeated(item, self.as_length(&length))
        } else {
            self.iterate(&source)
        };
        if mapper != Value::UNDEFINED {
            items = self.each(&items, &mut |machine, item, index| {
                machine.call(&mapper, &arguments.at(2), &[item, index].into())
            });
        }
        self.array(items)
    }

    fn extreme(&mut self, least: bool, arguments: &List<'a>) -> Value<'a> {
        let List::Exact(values) = arguments else {
            return Value::UNKNOWN;
        };
        let pick = |_: &Self, a: Atom<'a>, b: Atom<'a>| match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => Atom::number(if least { a.min(b) } else { a.max(b) }).into(),
            _ if !(a.is_natural() && b.is_natural()) => Value::UNKNOWN,
            _ => match a.as_index().or(b.as_index()) {
                Some(limit) if least => naturals_below(limit.saturating_add(1)),
                _ => Atom::Natural.into(),
            },
        };
        let Some((first, rest)) = values.split_first() else {
            return Value::UNKNOWN;
        };
        let mut extreme = first.clone();
        for value in rest {
            extreme = self.pairwise(&extreme, value, pick);
        }
        extreme
    }

    fn object_assign(&mut self, target: &Value<'a>, sources: &List<'a>) -> Value<'a> {
        self.doubt(None);
        self.either(target, &mut |machine, atom| match atom {
            Atom::Ref(id)
                if matches!(machine.object(id).kind, Kind::Plain | Kind::Closure(..))
                    && !machine.object(id).escaped =>
            {
                machine.assign_to_known(id, sources);
                atom.into()
            }
            Atom::Unknown => machine.assign_to_unknown(sources),
            _ => {
                machine.escape(&sources.any().with(atom));
                atom.into()
            }
        })
    }

    fn assign_to_known(&mut self, id: Id, sources: &List<'a>) {
        let mut object = Object::clone(self.object(id));
        self.spend(object.size());
        match sources {
            List::Exact(sources) => {
                for source in sources {
                    self.spread(&mut object, source);
                }
            }
            // There may be no source at all.
            List::Loose { item, .. } => self.spread(&mut object, &item.with(Atom::Undefined)),
        }
        self.note_assignment(id, &Value::UNKNOWN);
        self.store(id, Rc::new(object));
    }

    fn assign_to_unknown(&mut self, sources: &List<'a>) -> Value<'a> {
        self.write_to_unknown(None);
        let mut known = Object::holding(Kind::Plain, Value::UNKNOWN);
        for source in sources.values() {
            self.spread(&mut known, source);
        }
        let known = self.create(known);
        self.escape(&known);
        known.with(Atom::Unknown)
    }

    /// `Object.groupBy`
    fn group(&mut self, source: &Value<'a>, classify: &Value<'a>) -> Value<'a> {
        let items = self.iterate(source);
        self.each(&items, &mut |machine, item, index| {
            machine.call(classify, &Value::UNDEFINED, &[item, index].into())
        });
        let group = self.create(Object {
            weak: true,
            ..Object::listing(Kind::Array, some_of(&items))
        });
        self.create(Object::holding(Kind::Plain, group))
    }

    fn combine_promises(&mut self, how: Builtin, promises: &Value<'a>) -> Value<'a> {
        let results = self.iterate(promises).map(|promise| self.settled(promise));
        let outcome = |machine: &mut Self, value: &Value<'a>| {
            let mut outcome = Object::holding(Kind::Plain, Value::UNKNOWN);
            outcome.write(Some("value"), &value.with(Atom::Missing), true);
            machine.create(outcome)
        };
        let combined = match how {
            Builtin::Race => results.any(),
            Builtin::AllSettled => {
                let outcomes = results.map(|value| outcome(self, value));
                self.array(outcomes)
            }
            _ => self.array(results),
        };
        self.promise(&combined)
    }
}

/// Whether `Array(argument)` takes it for a length rather than for an item.
fn is_length(argument: &Value<'_>) -> bool {
    !argument
        .iter()
        .any(|it| it.is_text() || matches!(it, Atom::Ref(_)))
}

fn numeric<'a>(value: &Value<'a>, operation: fn(f64) -> f64) -> Value<'a> {
    let apply = |atom: Atom<'a>| match atom {
        Atom::Natural => atom,
        Atom::Bool(it) => Atom::number(u8::from(it).into()),
        Atom::Text(text) => match text.parse::<u32>() {
            Ok(number) => Atom::number(number.into()),
            Err(_) => Atom::Unknown,
        },
        _ => match atom.as_number() {
            Some(number) => Atom::number(operation(number)),
            None => Atom::Unknown,
        },
    };
    value.iter().map(apply).collect()
}

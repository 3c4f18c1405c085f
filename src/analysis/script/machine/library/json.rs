//! `JSON.parse` of a known text, and copies made by `structuredClone` or by a trip through JSON.

use oxc_ast::ast::{CallExpression, Expression};
use serde_json::Value as Json;

use crate::analysis::script::machine::Machine;
use crate::analysis::script::memory::{Atom, Builtin, List, Object, Value};

/// Data nested deeper than options ever are becomes unknown.
const MAX_COPIED_DEPTH: usize = 4;

impl<'a> Machine<'a> {
    /// The value of `JSON.parse(JSON.stringify(x))`, if that is what `call` is.
    pub(in crate::analysis::script::machine) fn json_copy(
        &mut self,
        call: &'a CallExpression<'a>,
    ) -> Option<Value<'a>> {
        let only_argument = |call: &'a CallExpression<'a>, method| {
            let is_it =
                call.arguments.len() == 1 && call.callee.is_specific_member_access("JSON", method);
            if !is_it {
                return None;
            }
            call.arguments.first()?.as_expression()
        };
        let Expression::CallExpression(inner) = only_argument(call, "parse")? else {
            return None;
        };
        let original = only_argument(inner, "stringify")?;
        if self.read("JSON").only() != Some(Atom::Builtin(Builtin::Json)) {
            return None;
        }
        let original = self.eval(original);
        Some(self.deep_copy(&original, 0))
    }

    pub(super) fn deep_copy(&mut self, value: &Value<'a>, depth: usize) -> Value<'a> {
        let copy = |atom| match atom {
            Atom::Ref(_) if depth > MAX_COPIED_DEPTH => Atom::Unknown,
            Atom::Ref(id) if self.live() => {
                let mut copy = Object {
                    weak: false,
                    frozen: false,
                    ..Object::clone(self.object(id))
                };
                for value in copy.values_mut() {
                    *value = self.deep_copy(value, depth + 1);
                }
                Atom::Ref(self.allocate(copy))
            }
            _ => atom,
        };
        value.iter().map(copy).collect()
    }

    pub(super) fn parse_json(&mut self, texts: &Value<'a>) -> Value<'a> {
        let parse = |atom| match atom {
            Atom::Text(text) => {
                self.spend(text.len() / 8);
                match serde_json::from_str(text) {
                    Ok(json) => self.build(&json, 0),
                    Err(_) => Value::UNKNOWN,
                }
            }
            _ => Value::UNKNOWN,
        };
        texts.iter().map(parse).collect()
    }

    fn build(&mut self, json: &Json, depth: usize) -> Value<'a> {
        match json {
            Json::Null => Atom::Null.into(),
            Json::Bool(it) => Atom::Bool(*it).into(),
            Json::Number(it) => it.as_f64().map_or(Atom::Unknown, Atom::number).into(),
            Json::String(it) => Atom::text(self.arena.alloc_str(it)).into(),
            _ if depth > MAX_COPIED_DEPTH => Value::UNKNOWN,
            Json::Array(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    values.push(self.build(item, depth + 1));
                }
                self.array(List::Exact(values))
            }
            Json::Object(fields) => {
                let mut object = Object::default();
                for (key, field) in fields {
                    let key = self.arena.alloc_str(key);
                    let value = self.build(field, depth + 1);
                    object.write(Some(key), &value, true);
                }
                self.create(object)
            }
        }
    }
}

//! Learning and using facts about `name.key`, after a test of it or a write to it.

use oxc_ast::ast::{Expression, MemberExpression};

use super::Machine;
use crate::analysis::script::memory::{Atom, Chain, Facts, Kind, Object, Value};

const MAX_KEYS: usize = 4;

impl<'a> Machine<'a> {
    pub(super) fn chain_of(&mut self, mut member: &'a MemberExpression<'a>) -> Option<Chain<'a>> {
        let mut keys = Vec::new();
        while keys.len() < MAX_KEYS {
            keys.insert(0, member.static_property_name()?);
            if let Some(mut chain) = self.root_of(member.object()) {
                chain.names.append(&mut keys);
                return Some(chain);
            }
            member = member.object().as_member_expression()?;
        }
        None
    }

    fn root_of(&mut self, expression: &'a Expression<'a>) -> Option<Chain<'a>> {
        let Expression::Identifier(name) = expression else {
            return None;
        };
        let variable = self.variable(name.name.as_str());
        if let Some(id) = variable
            && self.object(id).weak
        {
            return None;
        }
        Some(Chain {
            variable,
            names: vec![name.name.as_str()],
        })
    }

    /// Notes that `member`, which is a property of `owner`, now has `value`. Only strings and lists matter.
    pub(super) fn learn(
        &mut self,
        member: &'a MemberExpression<'a>,
        owner: &Value<'a>,
        value: &Value<'a>,
    ) {
        let is_ordinary = |id| {
            let object = self.object(id);
            object.kind == Kind::Plain
                && !object.frozen
                && !object.escaped
                && object.prototype.is_empty()
        };
        let heap_has_it = matches!(owner.only(), Some(Atom::Ref(id)) if !self.object(id).weak);
        let matters = match value.only() {
            Some(Atom::Ref(id)) => self.object(id).kind == Kind::Array && self.object(id).escaped,
            _ => value.iter().any(Atom::is_text) && value.refs().next().is_none(),
        };
        let is_useful = matters && !heap_has_it && owner.refs().all(is_ordinary);
        let Some(chain) = self.chain_of(member) else {
            return;
        };
        let Some(state) = &mut self.state else { return };
        if is_useful {
            state.facts.learn(chain, value.clone());
        } else {
            state.facts.forget(|known| *known == chain);
        }
    }

    /// The value of `member`, given what the heap says.
    pub(super) fn recall(
        &mut self,
        member: &'a MemberExpression<'a>,
        on_heap: Value<'a>,
    ) -> Value<'a> {
        let facts = self.facts();
        if facts.is_empty() {
            return on_heap;
        }
        match self.chain_of(member) {
            Some(chain) => facts.get(&chain).replace(Atom::Missing, &on_heap),
            None => on_heap,
        }
    }

    /// For a reader that only copies fields: `value`, which `source` gave, with the facts about it written in.
    pub(super) fn with_facts(&mut self, source: &'a Expression<'a>, value: Value<'a>) -> Value<'a> {
        let facts = self.facts();
        let Some(root) = self.root_of(source) else {
            return value;
        };
        let mut own = Vec::new();
        for (chain, known) in facts.iter() {
            if let [name, key] = chain.names[..]
                && chain.variable == root.variable
                && root.names == [name]
            {
                own.push((key, known));
            }
        }
        if own.is_empty() {
            return value;
        }
        self.either(&value, &mut |machine, atom| {
            if !matches!(atom, Atom::Ref(_) | Atom::Unknown) {
                return atom.into();
            }
            let mut copy = Object::default();
            machine.spread(&mut copy, &atom.into());
            for &(key, known) in &own {
                let value = known.clone().replace(Atom::Missing, &copy.own(key));
                copy.write(Some(key), &value, true);
            }
            machine.create(copy)
        })
    }

    /// Something has written to `key`, or to any key, of an object that a fact may be about.
    pub(super) fn doubt(&mut self, key: Option<&str>) {
        let before = self.facts();
        self.spend(before.iter().count());
        let after = before.doubted(key);
        if after != before {
            self.doubts += 1;
            self.note_doubt();
            if let Some(state) = &mut self.state {
                state.facts = after;
            }
        }
    }

    pub(super) fn facts(&self) -> Facts<'a> {
        match &self.state {
            Some(state) => state.facts.clone(),
            None => Facts::default(),
        }
    }

    /// What has run since `before` may not have happened yet.
    pub(super) fn unlearn_since(&mut self, before: &Facts<'a>) {
        if let Some(state) = &mut self.state {
            state.facts = state.facts.or(before);
        }
    }
}

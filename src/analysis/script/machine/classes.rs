//! Classes and `new`.

use oxc_ast::ast::{Class, ClassElement, MethodDefinitionKind, NewExpression};

use super::Machine;
use super::scopes::body_names;
use crate::analysis::script::memory::{Atom, Code, Kind, List, Object, Value};

/// Names, which no script can declare, for a class and its parent inside the class's body.
const CLASS: &str = "class";
const PARENT: &str = "super";

impl<'a> Machine<'a> {
    pub(super) fn class(&mut self, class: &'a Class<'a>) -> Value<'a> {
        let parent = match &class.heritage {
            Some(heritage) => self.eval(&heritage.expression),
            None => Value::NONE,
        };
        let name = class.id.as_ref().map(|id| id.name.as_str());
        let names = self.names(class.span, |names| {
            names.extend([CLASS, PARENT, "this"]);
            names.extend(name);
        });
        self.scoped(names, |machine| {
            let constructor = machine.closure(Code::Class(class));
            let inherited = machine.get_named(&parent, "prototype");
            machine.at = class.body.span.start;
            let prototype = machine.create(Object {
                prototype: inherited,
                ..Object::default()
            });
            machine.set(&prototype, &Atom::Text("constructor").into(), &constructor);
            for id in constructor.refs() {
                machine.change(id, |constructor| {
                    constructor.prototype = parent.clone();
                    constructor.write(Some("prototype"), &prototype, true);
                });
            }
            machine.declare(PARENT, parent);
            machine.declare(CLASS, constructor.clone());
            machine.declare("this", constructor.clone());
            if let Some(name) = name {
                machine.declare(name, constructor.clone());
            }
            machine.define_methods(class, &constructor, &prototype);
            machine.define_fields(class, &constructor, true);
            constructor
        })
    }

    fn define_methods(
        &mut self,
        class: &'a Class<'a>,
        constructor: &Value<'a>,
        prototype: &Value<'a>,
    ) {
        for element in &class.body.body {
            let ClassElement::MethodDefinition(method) = element else {
                continue;
            };
            let owner = if method.r#static {
                constructor
            } else {
                prototype
            };
            let key = self.key(&method.key);
            let code = match method.kind {
                MethodDefinitionKind::Get => Code::Getter(&method.value),
                _ => Code::Function(&method.value),
            };
            let function = self.closure(code);
            match method.kind {
                MethodDefinitionKind::Constructor => {}
                MethodDefinitionKind::Set => self.escape(&function.or(owner)),
                MethodDefinitionKind::Method | MethodDefinitionKind::Get => {
                    self.set(owner, &key, &function)
                }
            }
        }
    }

    fn define_fields(&mut self, class: &'a Class<'a>, owner: &Value<'a>, statics: bool) {
        let names = self.names(class.body.span, |names| names.push("this"));
        self.spend(class.body.body.len());
        self.scoped(names, |machine| {
            machine.declare("this", owner.clone());
            for element in &class.body.body {
                let (key, value) = match element {
                    ClassElement::PropertyDefinition(it) if it.r#static == statics => {
                        (&it.key, &it.value)
                    }
                    ClassElement::AccessorProperty(it) if it.r#static == statics => {
                        (&it.key, &it.value)
                    }
                    ClassElement::StaticBlock(block) if statics => {
                        let names =
                            machine.names(block.span, |names| body_names(&block.body, names));
                        machine.scoped(names, |machine| machine.run_body(block.span, &block.body));
                        continue;
                    }
                    _ => continue,
                };
                let key = machine.key(key);
                let value = machine.eval_or(value.as_ref(), Value::UNDEFINED);
                machine.set(owner, &key, &value);
            }
        });
    }

    pub(super) fn new_expression(&mut self, it: &'a NewExpression<'a>) -> Value<'a> {
        let callee = self.eval(&it.callee);
        let arguments = self.arguments(&it.arguments);
        self.at = it.span.start;
        self.construct(&callee, &arguments)
    }

    pub(super) fn construct(&mut self, callee: &Value<'a>, arguments: &List<'a>) -> Value<'a> {
        self.either(callee, &mut |machine, atom| {
            let callee = atom.into();
            if !matches!(atom, Atom::Ref(_)) {
                return machine.call(&callee, &Value::UNDEFINED, arguments);
            }
            let prototype = machine.get_named(&callee, "prototype");
            // Code that holds the prototype, such as a setter, also gets to see the instance.
            let watched = prototype.refs().any(|id| machine.object(id).escaped);
            let instance = machine.create(Object {
                prototype,
                ..Object::default()
            });
            if watched {
                machine.escape(&instance);
            }
            let returned = machine.call(&callee, &instance, arguments);
            let objects = returned
                .filter(|atom| matches!(atom, Atom::Ref(_) | Atom::Builtin(_) | Atom::Unknown));
            if objects == returned && !objects.has(Atom::Unknown) && !objects.is_empty() {
                objects
            } else {
                objects.or(&instance)
            }
        })
    }

    /// Runs a class's field initializers and constructor on `this`. The scope is that of the class's body.
    pub(super) fn initialize(
        &mut self,
        class: &'a Class<'a>,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let constructor = class.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(it) if it.kind == MethodDefinitionKind::Constructor => {
                Some(&*it.value)
            }
            _ => None,
        });
        if class.heritage.is_none() || constructor.is_none() {
            self.initialize_inherited(this, arguments);
        }
        let Some(constructor) = constructor else {
            return Value::UNDEFINED;
        };
        let constructor = self.closure(Code::Function(constructor));
        self.call(&constructor, this, arguments)
    }

    fn initialize_inherited(&mut self, this: &Value<'a>, arguments: &List<'a>) {
        let parent = self.read(PARENT);
        // A built-in parent, such as `Map`, gives the instance behaviour that is not followed.
        let parent = parent.replace_all(|atom| matches!(atom, Atom::Builtin(_)), Atom::Unknown);
        self.call(&parent, this, arguments);
        for id in self.read(CLASS).refs() {
            if let Kind::Closure(Code::Class(class), scope) = self.object(id).kind.clone() {
                self.within(scope, |machine| machine.define_fields(class, this, false));
            }
        }
    }

    pub(super) fn super_call(&mut self, arguments: &List<'a>) -> Value<'a> {
        let this = self.read("this");
        self.initialize_inherited(&this, arguments);
        this
    }

    /// The object that `super.name` reads from.
    pub(super) fn super_members(&mut self) -> Value<'a> {
        let parent = self.read(PARENT);
        let this = self.read("this");
        let in_static = this.refs().any(|id| self.object(id).is_callable());
        if in_static {
            parent
        } else {
            self.get_named(&parent, "prototype")
        }
    }
}

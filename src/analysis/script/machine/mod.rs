//! Runs a script on sets of possible values, taking every branch that it cannot rule out.
//!
//! Calls are followed into their functions. Small loops are unrolled; the others run to a fixpoint. This file holds
//! the machine's state and its limits, and each of the others adds one part of the language.

mod calls;
mod chains;
mod classes;
mod conditions;
mod escape;
mod expressions;
mod fixpoint;
mod frames;
mod iteration;
mod launches;
mod library;
mod lists;
mod loops;
mod narrowing;
mod operators;
mod paths;
mod patterns;
mod properties;
mod recursion;
mod scopes;
mod spreading;
mod statements;
mod timing;

use std::collections::BTreeMap;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;

use super::memory::{Atom, Builtin, Heap, Id, Kind, List, Names, Object, Scope, State, Value};
use super::{Count, Lines, Script, Unreadable};

/// Past this many steps, plus some for each byte of source, nothing more is unrolled.
const DETAILED_STEPS: usize = 60_000;
const DETAILED_STEPS_PER_BYTE: usize = 2;
/// Past this many, the script is unreadable.
const MAX_STEPS: usize = 600_000;
const MAX_STEPS_PER_BYTE: usize = 4;
/// `globalThis`.
const GLOBAL: Id = 0;

struct Machine<'a> {
    arena: &'a Allocator,
    lines: &'a Lines,
    /// `None` where no path leads.
    state: Option<State<'a>>,
    scope: Rc<Scope<'a>>,
    /// The offset of the call or literal being evaluated.
    at: u32,
    next_id: Id,
    /// Stands in for an object that the current path never made.
    nothing: Rc<Object<'a>>,
    declarations: BTreeMap<(u32, u32), Names<'a>>,
    /// Paths that have left their statement and not yet arrived.
    exits: Vec<paths::Exit<'a>>,
    frames: Vec<frames::Frame<'a>>,
    recursions: Vec<recursion::Recursion<'a>>,
    /// Inside `try`: every version of every object written, since an error can come at any point.
    versions: Option<Vec<(Id, Rc<Object<'a>>)>>,
    escaped: escape::Escaped,
    timing: timing::Timing<'a>,
    launches: launches::Launches,
    patterns: Vec<(&'a str, Option<Rc<regex::bytes::Regex>>)>,
    /// How many loops and callbacks over lists are running, and how many of those are not unrolled.
    iterating: usize,
    summarizing: usize,
    /// Counts comparisons of known numbers: the sign that unrolling is getting somewhere.
    decided: usize,
    /// Counts the writes that have put a fact in doubt.
    doubts: usize,
    /// A `?.` in the current chain may have cut it short.
    chain_cut: bool,
    steps: usize,
    source_bytes: usize,
    depth: usize,
    max_depth: usize,
    failure: Option<Unreadable>,
}

pub fn run<'a>(
    arena: &'a Allocator,
    program: &'a Program<'a>,
    lines: &'a Lines,
    max_depth: usize,
) -> Result<Script, Unreadable> {
    let mut machine = Machine {
        arena,
        lines,
        state: Some(State::default()),
        scope: Rc::new(Scope {
            parent: None,
            names: Names::default(),
            base: GLOBAL,
        }),
        at: 0,
        next_id: GLOBAL,
        nothing: Rc::default(),
        declarations: BTreeMap::new(),
        exits: Vec::new(),
        frames: Vec::new(),
        recursions: Vec::new(),
        versions: None,
        escaped: Default::default(),
        timing: Default::default(),
        launches: Default::default(),
        patterns: Vec::new(),
        iterating: 0,
        summarizing: 0,
        decided: 0,
        doubts: 0,
        chain_cut: false,
        steps: 0,
        source_bytes: program.source_text.len(),
        depth: 0,
        max_depth,
        failure: None,
    };
    let mut global = Object::default();
    let agent = Value::One(Atom::Builtin(Builtin::Agent));
    let workflow = Value::One(Atom::Builtin(Builtin::Workflow));
    global.write(Some("agent"), &agent, true);
    global.write(Some("workflow"), &workflow, true);
    machine.allocate(global);

    machine.run_program(program);
    machine.arrive(0, |_| true);
    machine.replay_unfinished();
    machine.run_escaped();
    match machine.failure.take() {
        Some(failure) => Err(failure),
        None => Ok(machine.outline(program)),
    }
}

impl<'a> Machine<'a> {
    fn live(&self) -> bool {
        self.state.is_some() && self.failure.is_none()
    }

    fn line(&self) -> u32 {
        self.lines.at(self.at)
    }

    fn unbounded(&self) -> Count {
        Count::unbounded(self.line())
    }

    fn spend(&mut self, steps: usize) {
        self.steps += steps;
        if self.steps > MAX_STEPS + MAX_STEPS_PER_BYTE * self.source_bytes {
            self.failure.get_or_insert(Unreadable::TooComplex);
        }
    }

    fn can_unroll(&self) -> bool {
        self.steps < DETAILED_STEPS + DETAILED_STEPS_PER_BYTE * self.source_bytes
    }

    /// Takes one step, one level deeper. All recursion in the machine passes through here.
    fn descend<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(1);
        if self.depth >= self.max_depth {
            let line = self.line();
            self.failure.get_or_insert(Unreadable::TooDeep { line });
        }
        if !self.live() {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn reserve(&mut self, ids: usize) -> Id {
        self.spend(ids);
        let first = self.next_id;
        if first as usize + ids < Heap::CAPACITY as usize {
            self.next_id += ids as Id;
        } else {
            self.failure.get_or_insert(Unreadable::TooComplex);
        }
        first
    }

    fn find_object(&self, id: Id) -> Option<&Rc<Object<'a>>> {
        self.state.as_ref()?.heap.get(id)
    }

    fn object(&self, id: Id) -> &Rc<Object<'a>> {
        self.find_object(id).unwrap_or(&self.nothing)
    }

    fn store(&mut self, id: Id, object: Rc<Object<'a>>) {
        let Some(state) = &mut self.state else { return };
        if let Some(versions) = &mut self.versions {
            versions.push((id, Rc::clone(&object)));
        }
        state.heap.replace(id, Some(object));
    }

    fn change(&mut self, id: Id, change: impl FnOnce(&mut Object<'a>)) {
        let Some(state) = &mut self.state else { return };
        let Some(mut object) = state.heap.replace(id, None) else {
            return;
        };
        if Rc::strong_count(&object) > 1 || object.weak {
            self.spend(object.size());
        }
        change(Rc::make_mut(&mut object));
        self.store(id, object);
    }

    fn allocate(&mut self, mut object: Object<'a>) -> Id {
        self.spend(object.size());
        let id = self.reserve(1);
        object.site = self.at;
        self.store(id, Rc::new(object));
        id
    }

    fn create(&mut self, object: Object<'a>) -> Value<'a> {
        Atom::Ref(self.allocate(object)).into()
    }

    fn array(&mut self, items: List<'a>) -> Value<'a> {
        self.create(Object::listing(Kind::Array, items))
    }
}

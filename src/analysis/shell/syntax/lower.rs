//! Turns rable's tree into gate's. No other file knows rable.

use std::sync::Arc;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::extent;
use super::parser::Parser;
use super::tree::{Command, Part, Redirect, Word};
use super::word::{Quoting, assigns_array};
use crate::analysis::shell::limit::Unreadable;

type Lowered<T = Command> = Result<T, Unreadable>;

impl Parser<'_> {
    pub(super) fn script(&mut self, text: &str) -> Lowered {
        let text = &extent::prepared(text, self.steps)?;
        // Extended globs make `!(a)` a pattern, where plain bash reads a negated subshell.
        let nodes = match rable::parse(text, false) {
            Ok(nodes) => nodes,
            Err(error) => match rable::parse(text, true) {
                Ok(nodes) => nodes,
                Err(_) => {
                    let cause: String = error.message().chars().take(80).collect();
                    return Err(Unreadable::Syntax(format!(
                        "line {}: {cause}",
                        error.line()
                    )));
                }
            },
        };
        match nodes.as_slice() {
            [only] => self.command(only),
            nodes => self.commands(nodes).map(Command::Sequence),
        }
    }

    fn commands(&mut self, nodes: &[Node]) -> Lowered<Vec<Command>> {
        nodes.iter().map(|node| self.command(node)).collect()
    }

    fn body(&mut self, node: &Node) -> Lowered<Box<Command>> {
        self.nested(|parser| parser.command(node)).map(Box::new)
    }

    fn command(&mut self, node: &Node) -> Lowered {
        let (command, redirects): (Command, &[Node]) = match &node.kind {
            NodeKind::Command {
                assignments,
                words,
                redirects,
            } => (self.simple(assignments, words)?, redirects),
            NodeKind::List { items } => (self.list(items)?, &[]),
            NodeKind::Pipeline { commands, .. } => {
                (Command::Pipeline(self.commands(commands)?), &[])
            }
            NodeKind::Subshell { body, redirects } => {
                (Command::Subshell(self.body(body)?), redirects)
            }
            NodeKind::BraceGroup { body, redirects } => (*self.body(body)?, redirects),
            NodeKind::If { redirects, .. } => (self.conditional(node)?, redirects),
            NodeKind::Case {
                word,
                patterns,
                redirects,
            } => {
                let mut arms = Vec::new();
                for pattern in patterns {
                    if let Some(arm) = &pattern.body {
                        arms.push(*self.body(arm)?);
                    }
                }
                let mut words = vec![self.node_word(word)?];
                for pattern in patterns {
                    words.extend(self.node_words(&pattern.patterns)?);
                }
                let steps = vec![Command::Expand(words), Command::OneOf(arms)];
                (Command::Sequence(steps), redirects)
            }
            NodeKind::While {
                condition,
                body,
                redirects,
            }
            | NodeKind::Until {
                condition,
                body,
                redirects,
            } => (
                Command::While {
                    condition: self.body(condition)?,
                    body: self.body(body)?,
                },
                redirects,
            ),
            NodeKind::For {
                var,
                words,
                body,
                redirects,
            }
            | NodeKind::Select {
                var,
                words,
                body,
                redirects,
            } => {
                let words = match words {
                    Some(words) => self.node_words(words)?,
                    None => vec![self.word("$@", Quoting::Double)?],
                };
                (
                    Command::For {
                        name: var.clone(),
                        words,
                        body: self.body(body)?,
                    },
                    redirects,
                )
            }
            NodeKind::ForArith {
                init,
                cond,
                body,
                redirects,
                ..
            } => {
                let (name, first) = init.split_once('=').unwrap_or_default();
                let name = name.trim().into();
                let rounds = rounds(first, cond);
                (
                    Command::Count {
                        name,
                        rounds,
                        body: self.body(body)?,
                    },
                    redirects,
                )
            }
            NodeKind::Function { name, body } => (
                Command::Function {
                    name: name.clone(),
                    body: Arc::from(self.body(body)?),
                },
                &[],
            ),
            // As in `a; :`, a success says nothing good of the pipeline.
            NodeKind::Negation { pipeline } => {
                let nothing = Command::Sequence(Vec::new());
                (Command::Sequence(vec![*self.body(pipeline)?, nothing]), &[])
            }
            NodeKind::Time { pipeline, .. } => (*self.body(pipeline)?, &[]),
            NodeKind::Coproc { command, .. } => (Command::Subshell(self.body(command)?), &[]),
            NodeKind::ConditionalExpr { body, redirects } => (self.test(body)?, redirects),
            NodeKind::ArithmeticCommand {
                raw_content,
                redirects,
                ..
            } => (
                Command::Expand(vec![self.word(raw_content, Quoting::Document)?]),
                redirects,
            ),
            NodeKind::Empty | NodeKind::Comment { .. } => (Command::Sequence(Vec::new()), &[]),
            _ => (Command::Unparsed, &[]),
        };
        let mut lowered = Vec::new();
        for redirect in redirects {
            lowered.extend(self.redirect(redirect)?);
        }
        if lowered.is_empty() {
            return Ok(command);
        }
        Ok(Command::Redirected(Box::new(command), lowered))
    }

    fn simple(&mut self, assignment_nodes: &[Node], word_nodes: &[Node]) -> Lowered {
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        for node in assignment_nodes {
            assignments.push(self.assignment(text_of(node))?);
        }
        for node in word_nodes {
            if assigns_array(text_of(node)) {
                assignments.push(self.assignment(text_of(node))?);
            } else {
                words.push(self.node_word(node)?);
            }
        }
        Ok(Command::Simple { assignments, words })
    }

    /// rable nests a list to the left, a level per command. Flattening it keeps a long script shallow.
    fn list(&mut self, items: &[ListItem]) -> Lowered {
        let mut commands = Vec::new();
        let mut next = Some((items, None));
        while let Some((items, last_operator)) = next.take() {
            for (index, item) in items.iter().enumerate().rev() {
                let follows = |operator| index > 0 && items[index - 1].operator == Some(operator);
                let operator = item.operator.or(last_operator);
                let is_job = operator == Some(ListOperator::Background);
                match &item.command.kind {
                    NodeKind::List { items } if index == 0 && !(is_job && is_one_job(items)) => {
                        next = Some((items, operator));
                    }
                    _ if is_job => commands.push(Command::Subshell(self.body(&item.command)?)),
                    _ if follows(ListOperator::Or) => {
                        commands.push(Command::OnFailure(Box::new(self.command(&item.command)?)))
                    }
                    _ if follows(ListOperator::And) => {
                        commands.push(Command::OnSuccess(Box::new(self.command(&item.command)?)))
                    }
                    _ => commands.push(self.command(&item.command)?),
                }
            }
        }
        commands.reverse();
        Ok(Command::Sequence(commands))
    }

    /// All the conditions of an `if` and its `elif`s, then one of the arms.
    fn conditional(&mut self, node: &Node) -> Lowered {
        let mut commands = Vec::new();
        let mut arms = Vec::new();
        let mut next = Some(node);
        while let Some(node) = next
            && let NodeKind::If {
                condition,
                then_body,
                else_body,
                redirects,
            } = &node.kind
        {
            if !arms.is_empty() && !redirects.is_empty() {
                break;
            }
            commands.push(*self.body(condition)?);
            arms.push(*self.body(then_body)?);
            next = else_body.as_deref();
        }
        match next {
            Some(last) => arms.push(*self.body(last)?),
            None => arms.push(Command::Sequence(Vec::new())),
        }
        commands.push(Command::OneOf(arms));
        Ok(Command::Sequence(commands))
    }

    fn test(&mut self, expression: &Node) -> Lowered {
        let mut words = Vec::new();
        let mut pending = vec![expression];
        while let Some(node) = pending.pop() {
            match &node.kind {
                NodeKind::UnaryTest { operand, .. }
                | NodeKind::CondNot { operand }
                | NodeKind::CondParen { inner: operand } => pending.push(operand),
                NodeKind::BinaryTest { left, right, .. }
                | NodeKind::CondAnd { left, right }
                | NodeKind::CondOr { left, right } => pending.extend([&**right, &**left]),
                _ => words.push(self.node_word(node)?),
            }
        }
        Ok(Command::Expand(words))
    }

    /// `None` for a redirection that only joins or closes descriptors.
    fn redirect(&mut self, node: &Node) -> Lowered<Option<Redirect>> {
        Ok(match &node.kind {
            NodeKind::HereDoc {
                content,
                quoted: true,
                ..
            } => Some(Redirect::Text(vec![Part::Quoted(content.clone())])),
            NodeKind::HereDoc { content, .. } => {
                Some(Redirect::Text(self.word(content, Quoting::Document)?))
            }
            NodeKind::Redirect { op, target, fd, .. } => match op.as_str() {
                "<" => Some(Redirect::Input(self.node_word(target)?)),
                "<<<" => Some(Redirect::Text(self.node_word(target)?)),
                "<&" | ">&-" => None,
                ">&" if text_of(target)
                    .chars()
                    .all(|c| c.is_ascii_digit() || c == '-') =>
                {
                    None
                }
                ">&" if text_of(target).starts_with('$') => {
                    Some(Redirect::Descriptor(self.node_word(target)?))
                }
                _ => {
                    let is_stdout = matches!(fd, -1 | 1);
                    let appends = op.ends_with(">>");
                    Some(Redirect::Output {
                        target: self.node_word(target)?,
                        is_stdout,
                        appends,
                    })
                }
            },
            _ => None,
        })
    }

    fn node_words(&mut self, nodes: &[Node]) -> Lowered<Vec<Word>> {
        nodes.iter().map(|node| self.node_word(node)).collect()
    }

    fn node_word(&mut self, node: &Node) -> Lowered<Word> {
        self.word(text_of(node), Quoting::None)
    }
}

/// Whether a `&` after these puts all of them in the background.
fn is_one_job(items: &[ListItem]) -> bool {
    items.iter().all(|item| {
        matches!(
            item.operator,
            None | Some(ListOperator::And | ListOperator::Or)
        )
    })
}

fn text_of(node: &Node) -> &str {
    match &node.kind {
        NodeKind::Word { value, .. } | NodeKind::CondTerm { value, .. } => value,
        _ => "",
    }
}

/// The rounds of a loop that counts up from `first` while `condition` holds, such as `i < 20`.
fn rounds(first: &str, condition: &str) -> Option<usize> {
    let bound = condition.split_once('<')?.1;
    let end: usize = bound.trim_start_matches('=').trim().parse().ok()?;
    end.checked_add(usize::from(bound.starts_with('=')))?
        .checked_sub(first.trim().parse().ok()?)
}

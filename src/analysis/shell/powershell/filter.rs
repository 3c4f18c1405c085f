//! Turns the condition of a `Where-Object` into a test of paths. What is not understood may go either way.

use super::syntax::Node;
use super::syntax::Step;
use crate::analysis::shell::interpret::{Pattern, Test};
use crate::analysis::shell::value::shown;

pub fn from_condition(condition: &Node) -> Test {
    match condition {
        Node::List(nodes) if nodes.len() == 1 => from_condition(&nodes[0]),
        Node::Unary(operator, operand) if operator == "-not" || operator == "!" => {
            Test::Not(Box::new(from_condition(operand)))
        }
        Node::Binary(first, rest) => from_operators(first, rest),
        _ => Test::Maybe,
    }
}

fn from_operators(first: &Node, rest: &[(String, Node)]) -> Test {
    if let [(operator, operand)] = rest
        && let Some(property) = property_of_item(first)
        && let Some(operands) = literals(operand)
    {
        return comparison(property, operator, &operands);
    }
    let mut tests = vec![from_condition(first)];
    tests.extend(rest.iter().map(|(_, operand)| from_condition(operand)));
    if rest.iter().all(|(operator, _)| operator == "-and") {
        Test::All(tests)
    } else if rest.iter().all(|(operator, _)| operator == "-or") {
        Test::Any(tests)
    } else {
        Test::Maybe
    }
}

/// The `name` of `$_.Name`.
fn property_of_item(node: &Node) -> Option<&str> {
    if let Node::Access(target, steps) = node
        && matches!(&**target, Node::Variable(name) if name == "_" || name == "psitem")
        && let [Step::Property(Node::Text(property))] = steps.as_slice()
    {
        return Some(property);
    }
    None
}

fn literals(node: &Node) -> Option<Vec<String>> {
    match node {
        Node::Text(text) => Some(vec![text.clone()]),
        Node::Quoted(parts) if parts.len() == 1 => literals(&parts[0]),
        Node::List(items) => {
            let mut texts = Vec::new();
            for item in items {
                texts.extend(literals(item)?);
            }
            Some(texts)
        }
        _ => None,
    }
}

/// The test that `$_.property operator operands` makes. The first two are in lower case.
pub fn comparison(property: &str, operator: &str, operands: &[String]) -> Test {
    let positive = match operator {
        "-ne" => "-eq".to_owned(),
        _ => operator.replace("-not", "-"),
    };
    let mut tests = Vec::new();
    for operand in operands {
        tests.push(match (property, positive.as_str()) {
            ("name", "-eq" | "-like" | "-in") => named(operand),
            ("extension", "-eq" | "-in") => named(&format!("*{operand}")),
            ("name", "-match") => Test::NameRegex(Pattern::new(operand, "").wrapped("(?i)", "")),
            ("fullname", "-like") if operand.starts_with('*') => Test::Path {
                glob: shown(operand).replace('\\', "/"),
                ignores_case: true,
            },
            ("fullname", "-match") if !operand.contains(['^', ':']) => {
                let pattern = Pattern::new(&operand.replace(r"\\", "/"), "");
                Test::Regex(pattern.wrapped("(?i)", ""))
            }
            _ => Test::Maybe,
        });
    }
    if positive == operator {
        Test::Any(tests)
    } else {
        Test::Not(Box::new(Test::Any(tests)))
    }
}

pub fn named(glob: &str) -> Test {
    Test::Name {
        glob: shown(glob),
        ignores_case: true,
    }
}

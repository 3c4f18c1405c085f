//! What a person typed after `/loopgoal`. The goal is cut out of it unchanged, and no shell ever sees it.

use serde::{Deserialize, Serialize};

use crate::domain::time::Span;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Words {
    Status,
    Stop,
    /// With no goal, it is to resume.
    Run(Order),
}

/// A goal and its options, from the chat or from a command line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub goal: Option<String>,
    pub until: Option<String>,
    pub iterations: Option<u32>,
    pub time: Option<Span>,
    pub no_commit: bool,
    pub adopt: Vec<String>,
}

/// What follows the skill's name in a prompt that begins with it.
pub fn after_command(prompt: &str) -> Option<&str> {
    let (name, rest) = first_word(prompt.trim_start().strip_prefix(['/', '$'])?);
    is_command(name).then_some(rest)
}

pub fn is_command(name: &str) -> bool {
    matches!(name, "loopgoal" | "gate:loopgoal")
}

/// Options come before the goal. Those that end the text count too, but stay in the goal, which they may be part of.
pub fn parse(text: &str) -> Result<Words, String> {
    let mut order = Order::default();
    let goal = order.take_options(text.trim())?;
    match goal.to_lowercase().as_str() {
        "status" => return Ok(Words::Status),
        "stop" => return Ok(Words::Stop),
        "" | "resume" => return Ok(Words::Run(order)),
        _ => {}
    }
    let starts = goal
        .rmatch_indices("--")
        .map(|(at, _)| at)
        .filter(|&at| goal[..at].ends_with(char::is_whitespace));
    let with_tail = |at: usize| {
        let mut with_tail = order.clone();
        with_tail
            .take_options(&goal[at..])
            .is_ok_and(str::is_empty)
            .then_some(with_tail)
    };
    let longest = starts.take(16).filter_map(with_tail).last();
    Ok(Words::Run(Order {
        goal: Some(goal.to_owned()),
        ..longest.unwrap_or(order)
    }))
}

impl Order {
    /// Reads the options at the start of `text`, and gives the rest.
    fn take_options<'a>(&mut self, mut text: &'a str) -> Result<&'a str, String> {
        while text.starts_with("--") {
            let (name, rest) = text.split_at(
                text.find(|c: char| c == '=' || c.is_whitespace())
                    .unwrap_or(text.len()),
            );
            let mut rest = rest.strip_prefix('=').unwrap_or(rest).trim_start();
            let mut value = || take_value(&mut rest).ok_or_else(|| format!("{name} needs a value"));
            match name {
                "--" => return Ok(rest),
                "--no-commit" => self.no_commit = true,
                "--until" => self.until = Some(value()?.to_owned()),
                "--adopt" => self.adopt.push(value()?.to_owned()),
                "--time" => self.time = Some(value()?.parse()?),
                "--iterations" | "--max-iterations" => {
                    self.iterations = Some(
                        value()?
                            .parse()
                            .map_err(|_| format!("{name} needs a whole number"))?,
                    );
                }
                _ => {
                    return Err(format!(
                        "{name} is not one of --until, --iterations, --time, --no-commit and --adopt"
                    ));
                }
            }
            text = rest;
        }
        Ok(text)
    }
}

/// One word, or everything between a pair of quotes.
fn take_value<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (value, rest) = match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].split_once(quote)?,
        _ => first_word(text),
    };
    *text = rest.trim_start();
    Some(value)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(text: &str) -> Order {
        match parse(text) {
            Ok(Words::Run(order)) => order,
            other => panic!("{text}: {other:?}"),
        }
    }

    #[test]
    fn the_goal_is_kept_as_typed() {
        for goal in [
            "it's \"$(x)\"\n  `y` \\",
            "stop the leak",
            "document --time and --until",
            "a -- b",
        ] {
            assert_eq!(
                order(goal),
                Order {
                    goal: Some(goal.into()),
                    ..Order::default()
                }
            );
        }
        assert_eq!(order("-- --odd").goal.as_deref(), Some("--odd"));
    }

    #[test]
    fn options_count_before_and_after_the_goal() {
        let before =
            order("--max-iterations=3 --until 'make \"a b\"' --adopt a.py --no-commit fix it");
        assert_eq!(
            (before.iterations, before.until.as_deref()),
            (Some(3), Some("make \"a b\""))
        );
        assert_eq!(
            (before.goal.as_deref(), before.no_commit, before.adopt.len()),
            (Some("fix it"), true, 1)
        );
        let after = order("fix it --time 5m --iterations 2");
        assert_eq!((after.iterations, after.time), (Some(2), "5m".parse().ok()));
    }

    #[test]
    fn a_mistyped_option_is_never_taken_for_the_goal() {
        for text in [
            "--iteration 3 fix",
            "--iterations three fix",
            "--time soon fix",
            "--until 'make fix",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_a_prompt_that_begins_with_the_command_is_one() {
        assert_eq!(after_command(" $loopgoal\nfix"), Some("fix"));
        assert_eq!(after_command("/gate:loopgoal"), Some(""));
        assert_eq!(
            (
                after_command("/loopgoals x"),
                after_command("try /loopgoal x")
            ),
            (None, None)
        );
        assert_eq!(
            (parse(" Status "), parse("stop")),
            (Ok(Words::Status), Ok(Words::Stop))
        );
    }

    #[test]
    fn any_text_parses_and_its_goal_is_a_piece_of_it() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces = [
            "--",
            "--until",
            "--time",
            "=",
            " ",
            "\n",
            "'",
            "\"",
            "é",
            "5m",
            "--no-commit",
            "\u{2003}",
        ];
        for _ in 0..5000 {
            let text: String = (0..random.usize(..9))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            if let Ok(Words::Run(Order {
                goal: Some(goal), ..
            })) = parse(&text)
            {
                assert!(text.trim().ends_with(&goal), "{text:?}");
            }
        }
    }
}

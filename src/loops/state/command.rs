//! Parses what a person typed after `/loopgoal`. The goal is kept as typed, and no shell sees it.

use serde::{Deserialize, Serialize};

use crate::domain::time::Span;

/// How many `--` from the end of the goal are tried as the start of trailing options.
const MAX_TRAILING_OPTIONS: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ChatCommand {
    Status,
    Stop,
    /// With no goal, it resumes the loop.
    Run(LoopOptions),
}

/// A goal and its options, from the chat or from a command line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopOptions {
    pub goal: Option<String>,
    pub until: Option<String>,
    pub iterations: Option<u32>,
    pub time: Option<Span>,
    pub no_commit: bool,
    #[serde(default)]
    pub allow_test_changes: bool,
    pub adopt: Vec<String>,
}

/// What follows the skill's name in a prompt that begins with it.
pub fn after_command(prompt: &str) -> Option<&str> {
    let command = prompt.trim_start().strip_prefix(['/', '$'])?;
    let (name, rest) = first_word(command);
    if is_command(name) { Some(rest) } else { None }
}

pub fn is_command(name: &str) -> bool {
    matches!(name, "loopgoal" | "gate:loopgoal")
}

/// Options come before the goal. Those that end the text count too, but they also stay in the
/// goal, since they may be part of it.
pub fn parse(text: &str) -> Result<ChatCommand, String> {
    let mut options = LoopOptions::default();
    let goal = options.read_leading(text.trim())?;
    match goal.to_lowercase().as_str() {
        "status" => return Ok(ChatCommand::Status),
        "stop" => return Ok(ChatCommand::Stop),
        "" | "resume" => return Ok(ChatCommand::Run(options)),
        _ => {}
    }
    let mut options = options.with_trailing(goal);
    options.goal = Some(goal.to_owned());
    Ok(ChatCommand::Run(options))
}

impl LoopOptions {
    /// Reads the options at the start of `text`, and returns the rest.
    fn read_leading<'a>(&mut self, mut text: &'a str) -> Result<&'a str, String> {
        while text.starts_with("--") {
            let (name, rest) = text
                .split_once(|c: char| c == '=' || c.is_whitespace())
                .unwrap_or((text, ""));
            text = rest.trim_start();
            match name {
                "--" => break,
                "--no-commit" => self.no_commit = true,
                "--allow-test-changes" => self.allow_test_changes = true,
                "--until" => self.until = Some(take_value(name, &mut text)?.to_owned()),
                "--adopt" => self.adopt.push(take_value(name, &mut text)?.to_owned()),
                "--time" => self.time = Some(take_value(name, &mut text)?.parse()?),
                "--iterations" | "--max-iterations" => {
                    let Ok(count) = take_value(name, &mut text)?.parse() else {
                        return Err(format!("{name} needs a whole number"));
                    };
                    self.iterations = Some(count);
                }
                _ => {
                    return Err(format!(
                        "{name} is not one of --until, --iterations, --time, --no-commit, \
                         --allow-test-changes and --adopt"
                    ));
                }
            }
        }
        Ok(text)
    }

    /// These options, plus the longest run of options with which `goal` ends.
    fn with_trailing(&self, goal: &str) -> Self {
        let mut longest = self.clone();
        for (start, _) in goal.rmatch_indices("--").take(MAX_TRAILING_OPTIONS) {
            if !goal[..start].ends_with(char::is_whitespace) {
                continue;
            }
            let mut options = self.clone();
            let rest = options.read_leading(&goal[start..]);
            if rest == Ok("") {
                longest = options;
            }
        }
        longest
    }
}

/// Removes from `text` one word, or everything between a pair of quotes.
fn take_value<'a>(option: &str, text: &mut &'a str) -> Result<&'a str, String> {
    let split = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote),
        // A Mac or a word processor turns typed quotes into these.
        Some('“') => text['“'.len_utf8()..].split_once('”'),
        Some('‘') => text['‘'.len_utf8()..].split_once('’'),
        Some(_) => Some(first_word(text)),
        None => None,
    };
    let Some((value, rest)) = split else {
        return Err(format!("{option} needs a value"));
    };
    *text = rest.trim_start();
    Ok(value)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(text: &str) -> LoopOptions {
        match parse(text) {
            Ok(ChatCommand::Run(options)) => options,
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
                options(goal),
                LoopOptions {
                    goal: Some(goal.into()),
                    ..LoopOptions::default()
                }
            );
        }
        assert_eq!(options("-- --odd").goal.as_deref(), Some("--odd"));
    }

    #[test]
    fn options_count_before_and_after_the_goal() {
        let before =
            options("--max-iterations=3 --until 'make \"a b\"' --adopt a.py --no-commit fix it");
        assert_eq!(
            (before.iterations, before.until.as_deref()),
            (Some(3), Some("make \"a b\""))
        );
        assert_eq!(
            (before.goal.as_deref(), before.no_commit, before.adopt.len()),
            (Some("fix it"), true, 1)
        );
        let after = options("fix it --time 5m --iterations 2");
        assert_eq!((after.iterations, after.time), (Some(2), "5m".parse().ok()));
    }

    #[test]
    fn curly_quotes_hold_a_value_together() {
        for text in ["--until “make test” fix it", "--until ‘make test’ fix it"] {
            assert_eq!(options(text).until.as_deref(), Some("make test"));
            assert_eq!(options(text).goal.as_deref(), Some("fix it"));
        }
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
            (Ok(ChatCommand::Status), Ok(ChatCommand::Stop))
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
            "“",
            "”",
            "5m",
            "--no-commit",
            "\u{2003}",
        ];
        for _ in 0..5000 {
            let text: String = (0..random.usize(..9))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            if let Ok(ChatCommand::Run(LoopOptions {
                goal: Some(goal), ..
            })) = parse(&text)
            {
                assert!(text.trim().ends_with(&goal), "{text:?}");
            }
        }
    }
}

//! An agent's command as a list of words, and the placeholders in it.

const PROMPT: &str = "{prompt}";
const MODEL: &str = "{model}";
const LOG_PATH: &str = "{log_path}";
const MODEL_FLAG: &str = "--model";

/// A command with its placeholders filled in.
pub struct Invocation {
    pub words: Vec<String>,
    /// The prompt, unless an argument holds it.
    pub stdin: Vec<u8>,
}

impl Invocation {
    pub(super) fn new(command: &[String], prompt: &str, log_path: &str) -> Self {
        // No argument can hold a NUL.
        let argument = prompt.replace('\0', "\u{fffd}");
        let mut words = Vec::new();
        for word in command {
            // The prompt goes in last, so that a placeholder inside it stays text.
            words.push(word.replace(LOG_PATH, log_path).replace(PROMPT, &argument));
        }
        let stdin = if has_placeholder(command, PROMPT) {
            Vec::new()
        } else {
            prompt.into()
        };
        Self { words, stdin }
    }
}

/// Whether a client can be told to allow this shell command. Other characters, such as `*`, `,` and
/// `)`, would make a permission rule wider than the command.
pub fn is_plain_command(command: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " -_./:=@+~%".contains(c);
    !command.trim().is_empty() && command.chars().all(is_plain)
}

/// Whether the command names a model of its own.
pub(super) fn pins_model(command: &[String]) -> bool {
    model_position(command).is_some() && !has_placeholder(command, MODEL)
}

pub(super) fn set_model(command: &mut Vec<String>, model: &str) {
    if has_placeholder(command, MODEL) {
        for word in command {
            *word = word.replace(MODEL, model);
        }
    } else if let Some(position) = model_position(command) {
        model.clone_into(&mut command[position]);
    } else if !command.is_empty() {
        command.push(MODEL_FLAG.to_owned());
        command.push(model.to_owned());
    }
}

/// Why the command cannot be run, as the end of a sentence.
pub(super) fn problem(command: &[String]) -> Option<&'static str> {
    if command.is_empty() || command[0].is_empty() {
        return Some("is empty");
    }
    if has_placeholder(command, MODEL) {
        return Some("has {model}, so it needs --model");
    }
    for pair in command.windows(2) {
        if is_script_flag(&pair[0]) && pair[1].contains(PROMPT) {
            return Some(
                "has {prompt} inside a script, which would run the goal; \
                 pass it as an argument of its own and use \"$1\"",
            );
        }
    }
    None
}

fn has_placeholder(command: &[String], placeholder: &str) -> bool {
    command.iter().any(|word| word.contains(placeholder))
}

/// Where the value of `--model` is.
fn model_position(command: &[String]) -> Option<usize> {
    let flag = command.windows(2).position(|pair| pair[0] == MODEL_FLAG)?;
    Some(flag + 1)
}

/// A shell's `-c`, alone or in a cluster such as `-lc`.
fn is_script_flag(word: &str) -> bool {
    word.len() <= 4 && word.starts_with('-') && word.ends_with('c')
}

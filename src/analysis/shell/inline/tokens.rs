//! Splits Python, JavaScript, Perl or Ruby into names, strings and punctuation, which is enough to see a call's
//! arguments and to keep text in strings and comments from looking like code.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

/// Calls longer than this many tokens are read no further.
pub const MAX_CALL: usize = 400;

/// The longest expression inside a string that is read, in bytes.
const MAX_FILLED: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(String),
    /// A string with pieces that the program fills in, as the expressions that it is made of.
    Template(Vec<Vec<Token<'a>>>),
    Mark(char),
}

pub fn tokens(language: Language, code: &str) -> Vec<Token<'_>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let comment = if language == Language::JavaScript {
        "//"
    } else {
        "#"
    };
    let mut tokens = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if language == Language::JavaScript && rest.starts_with("/*") {
            match rest.find("*/") {
                Some(end) => end + 2,
                None => rest.len(),
            }
        } else if "'\"`".contains(first) {
            let opener = interpolation_opener(language, first, &mut tokens);
            let (text, length) = string(rest, language == Language::Python);
            match opener {
                Some(opener) if text.contains(opener) => {
                    tokens.push(interpolated(language, text, opener))
                }
                _ => tokens.push(Token::Text(text.into())),
            }
            length
        } else if is_name(first) {
            let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..length]));
            length
        } else {
            if first == '\n' || !first.is_whitespace() {
                tokens.push(Token::Mark(first));
            }
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

/// What starts a filled-in piece in a string with this quote. Python's prefix, such as `f`, is taken off `tokens`.
fn interpolation_opener(
    language: Language,
    quote: char,
    tokens: &mut Vec<Token>,
) -> Option<&'static str> {
    match (language, quote, tokens.last()) {
        (Language::Python, _, Some(Token::Name("f" | "rf" | "fr"))) => {
            tokens.pop();
            Some("{")
        }
        (Language::Python, _, Some(Token::Name("r" | "b"))) => {
            tokens.pop();
            None
        }
        (Language::JavaScript, '`', _) => Some("${"),
        (Language::Ruby, '"', _) => Some("#{"),
        (Language::Perl, '"', _) => Some("$"),
        _ => None,
    }
}

/// The text of the string that `code` starts with, and the length of it with its quotes.
fn string(code: &str, allows_triple: bool) -> (&str, usize) {
    let is_triple = allows_triple && (code.starts_with("'''") || code.starts_with("\"\"\""));
    let (quote, body) = code.split_at(if is_triple { 3 } else { 1 });
    let mut characters = body.char_indices();
    while let Some((index, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if body[index..].starts_with(quote) {
            return (&body[..index], index + 2 * quote.len());
        }
    }
    (body, code.len())
}

fn interpolated<'a>(language: Language, text: &'a str, opener: &str) -> Token<'a> {
    let mut pieces = text.split(opener);
    let mut template = vec![vec![Token::Text(pieces.next().unwrap_or_default().into())]];
    for piece in pieces {
        let (code, after) = piece.split_once('}').unwrap_or_default();
        // The code holds no opener, so this recursion ends at once.
        template.push(if code.len() <= MAX_FILLED {
            tokens(language, code)
        } else {
            Vec::new()
        });
        template.push(vec![Token::Text(after.into())]);
    }
    Token::Template(template)
}

pub fn following<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    &tokens[at + 1..tokens.len().min(at + MAX_CALL)]
}

/// The comma-separated arguments up to the bracket that closes them, or to the end of the statement.
pub fn split_arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Mark('(' | '[' | '{') => depth += 1,
            Token::Mark(')' | ']' | '}') if depth > 0 => depth -= 1,
            Token::Mark(end @ (',' | ')' | ']' | '}' | ';')) if depth == 0 => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
                if *end != ',' {
                    return arguments;
                }
            }
            _ => {}
        }
    }
    arguments.push(&tokens[start..]);
    arguments
}

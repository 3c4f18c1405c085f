//! Splits Python, JavaScript, Perl or Ruby into names, strings and punctuation, which is enough to see a call's
//! arguments and to keep text in strings and comments from looking like code.

use super::Language;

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
            rest.find("*/").map_or(rest.len(), |end| end + 2)
        } else if "'\"`".contains(first) {
            let prefix = tokens.pop_if(|token| {
                language == Language::Python
                    && matches!(token, Token::Name("f" | "r" | "b" | "rf" | "fr"))
            });
            let opener = match language {
                Language::Python if matches!(prefix, Some(Token::Name(prefix)) if prefix.contains('f')) => {
                    Some("{")
                }
                Language::JavaScript if first == '`' => Some("${"),
                Language::Ruby if first == '"' => Some("#{"),
                Language::Perl if first == '"' => Some("$"),
                _ => None,
            };
            let (text, length) = string(rest, language == Language::Python);
            let opener = opener.filter(|opener| text.contains(opener));
            tokens.push(opener.map_or_else(
                || Token::Text(text.into()),
                |opener| interpolated(language, text, opener),
            ));
            length
        } else if is_name(first) {
            let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..length]));
            length
        } else {
            tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Token::Mark(first)));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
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

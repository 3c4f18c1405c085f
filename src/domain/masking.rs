//! Knows a secret by the name that it goes under, and hides those that a command spells out.

const MASK: &str = "***";

const SECRET_ENDINGS: [&str; 7] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "APIKEY",
    "CREDENTIALS",
];

/// These are ordinary words on their own, so they count only after another.
const SECRET_LAST_WORDS: [&str; 7] = ["KEY", "PASS", "PWD", "PAT", "AUTH", "JWT", "SK"];

const PUBLIC_WORDS: [&str; 16] = [
    "PUBLIC",
    "PUBLISHABLE",
    "ANON",
    "CACHE",
    "SORT",
    "PARTITION",
    "ISSUE",
    "PROJECT",
    "OBJECT",
    "S3",
    "PAGE",
    "NEXT",
    "HAS",
    "SKIP",
    "ENABLE",
    "DISABLE",
];

/// How the tokens of well-known services begin.
const TOKEN_PREFIXES: [&str; 17] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_",
    "rk_",
    "xox",
    "AKIA",
    "ASIA",
    "AIza",
    "npm_",
    "pypi-",
    "hf_",
    "eyJ",
];

/// Whether a variable of this name, in capitals, is likely to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    let words: Vec<&str> = name.split('_').collect();
    let Some((last, others)) = words.split_last() else {
        return false;
    };
    if others
        .iter()
        .any(|word| *word == "SECRET" || *word == "PRIVATE")
        && (*last == "KEY" || *last == "BASE")
    {
        return true;
    }
    if SECRET_ENDINGS.iter().any(|ending| last.ends_with(ending)) {
        return !matches!(others.first(), Some(&("NEXT" | "PUBLIC" | "PAGE" | "HAS")));
    }
    SECRET_LAST_WORDS.contains(last)
        && !others.is_empty()
        && !others.iter().any(|word| PUBLIC_WORDS.contains(word))
}

/// Where the password is in a word such as `postgres://user:password@host`.
pub fn password_in_url(word: &str) -> Option<std::ops::Range<usize>> {
    let start = word.find("://")? + 3;
    let at = start + word[start..].rfind('@')?;
    let colon = start + word[start..at].find(':')?;
    if word[start..colon].contains('/') {
        return None;
    }
    Some(colon + 1..at)
}

/// The command with each secret that can be recognised replaced by stars.
pub fn masked(command: &str) -> String {
    let mut text = String::new();
    let mut previous = "";
    let mut rest = command;
    // Database clients take a password after a single letter.
    let has_redis = command.contains("redis") || command.contains("valkey");
    let has_short_password = ["mysql", "maria", "mongo", "login", "sshpass", "sqlcmd"]
        .iter()
        .any(|name| command.contains(name));
    while !rest.is_empty() {
        let start = rest.find(|c| !is_separator(c)).unwrap_or(rest.len());
        text.push_str(&rest[..start]);
        let quote = rest[..start].chars().next_back();
        rest = &rest[start..];
        let follows_label = introduces_secret(previous)
            || has_redis && previous == "-a"
            || has_short_password && (previous == "-p" || previous == "-P");
        // After the closing quote of `"password"` comes a colon, and not yet the value.
        let is_value = follows_label && !rest.starts_with(':');
        let mut end = match quote {
            Some(quote @ ('"' | '\'')) if is_value => rest.find(quote),
            _ => rest.find(is_separator),
        };
        // A header's value may follow its colon with no space.
        if (previous == "-H" || previous == "--header")
            && let Some(colon) = rest[..end.unwrap_or(rest.len())].find(':')
        {
            end = Some(colon + 1);
        }
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_login = (previous == "-u" || previous == "--user") && word.contains(':');
        // Unlike `Bearer`, GitHub's `token` is an ordinary word anywhere else.
        let is_token_scheme = word == "token" && previous.eq_ignore_ascii_case("authorization:");
        if is_token_scheme {
            text.push_str(word);
        } else if (is_value || is_login)
            && !word.is_empty()
            && !word.starts_with(['$', '-'])
            && !is_scheme(word)
        {
            text.push_str(MASK);
        } else if has_short_password && word.len() > 2 && word.starts_with("-p") {
            text.push_str("-p***");
        } else {
            text.push_str(&masked_word(word));
        }
        // The colon of `"password": "x"` stands alone between the quotes.
        if is_token_scheme {
            previous = "Bearer";
        } else if word != ":" {
            previous = word;
        } else if names_secret(previous) {
            previous = "password:";
        }
        rest = after;
    }
    text
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | ';' | '&')
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic"]
        .iter()
        .any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn names_secret(name: &str) -> bool {
    let name = name
        .rsplit(['?', '{', '(', ':', '='])
        .next()
        .unwrap_or(name);
    let name = name
        .trim_start_matches('-')
        .to_uppercase()
        .replace(['-', '.'], "_");
    name == "AUTHORIZATION" || name == "PASS" || name == "PWD" || is_secret_name(&name)
}

fn introduces_secret(word: &str) -> bool {
    if is_scheme(word) || word.eq_ignore_ascii_case("password") {
        return true;
    }
    let is_label = word.starts_with("--") && !word.contains('=') || word.ends_with(['=', ':']);
    is_label && names_secret(word.trim_end_matches(['=', ':']))
}

fn is_token(word: &str) -> bool {
    word.len() >= 20 && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

fn masked_word(word: &str) -> String {
    if let Some((scheme, rest)) = word.split_once("://")
        && let Some((user, host)) = rest.split_once('@')
        && is_token(user)
    {
        return format!("{scheme}://{MASK}@{host}");
    }
    if let Some(password) = password_in_url(word) {
        return format!("{}{MASK}{}", &word[..password.start], &word[password.end..]);
    }
    if is_token(word) {
        return MASK.to_owned();
    }
    for (equals, _) in word.match_indices('=').take(4) {
        let (name, value) = word.split_at(equals + 1);
        if !value.is_empty()
            && !value.starts_with('$')
            && (is_token(value) || names_secret(&name[..equals]))
        {
            return format!("{name}{MASK}");
        }
    }
    word.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_their_names() {
        for name in [
            "GITHUB_TOKEN",
            "PGPASSWORD",
            "OPENAI_API_KEY",
            "SECRET_KEY_BASE",
            "DB_PASS",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "PWD",
            "KEY",
            "MAX_TOKENS",
            "TOKEN_FILE",
            "SSH_AUTH_SOCK",
            "STRIPE_PUBLIC_KEY",
            "token",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_spelled_out_secret_is_hidden_and_the_rest_is_kept() {
        let cases = [
            (
                "PGPASSWORD=hunter2 dropdb shop",
                "PGPASSWORD=*** dropdb shop",
            ),
            ("DB_PASS='two words' x", "DB_PASS='***' x"),
            (
                "psql postgres://me:hunter2@db/shop",
                "psql postgres://me:***@db/shop",
            ),
            (
                "mysql -phunter2 -e 'drop table a'",
                "mysql -p*** -e 'drop table a'",
            ),
            ("redis-cli -a hunter2 flushall", "redis-cli -a *** flushall"),
            (
                "x --token hunter2 --api-key=hunter2",
                "x --token *** --api-key=***",
            ),
            (
                "curl -u me:hunter2 -H 'Authorization: Bearer hunter2'",
                "curl -u *** -H 'Authorization: Bearer ***'",
            ),
            (
                r#"x '{"password": "hunter2"}'"#,
                r#"x '{"password": "***"}'"#,
            ),
            ("x ghp_0123456789abcdefghij", "x ***"),
            (
                "git push https://ghp_0123456789abcdefghij@github.com/a/b",
                "git push https://***@github.com/a/b",
            ),
            (
                "curl -H 'Authorization: token hunter2' x",
                "curl -H 'Authorization: token ***' x",
            ),
            (
                "curl -H X-Api-Key:hunter2 -H 'Authorization:Bearer hunter2' -H Accept:a/b",
                "curl -H X-Api-Key:*** -H 'Authorization:Bearer ***' -H Accept:a/b",
            ),
            (
                "TOKEN=$T gh auth token | cat",
                "TOKEN=$T gh auth token | cat",
            ),
        ];
        for (command, expected) in cases {
            assert_eq!(masked(command), expected);
        }
    }

    #[test]
    fn text_with_no_secret_is_unchanged() {
        let pieces = ["a", " ", "'", "\"", "=", ":", "é", "--", "\n", ";", "/"];
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..2000 {
            let text: String = (0..12)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            assert_eq!(masked(&text), text);
        }
    }
}

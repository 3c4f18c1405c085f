//! Reads the last words of a failed command that reports no outcome of its own.

/// Each of these means that another try would fail too.
const PHRASES: &str = "log in,/login,logged in,login required,login failed,login error,login expired,please login,\
    sign in,signed in,api key,apikey,api error,authentication,authenticate,authenticated,unauthenticated,unauthorized,\
    quota,rate limit,rate limited,usage limit,credit balance,credits,overloaded,unknown model,invalid model,\
    no such model,unsupported model,model error";

/// These mean it only in a line that speaks of a model.
const OF_A_MODEL: &str =
    "not found,not available,not supported,not recognized,does not exist,unavailable";

/// Whether it speaks of the login, the account or the model. A file or a test that is named after one does not.
pub fn is_hopeless(line: &str) -> bool {
    let line = line.to_lowercase();
    let words = line
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '/'));
    let is_name =
        |word: &&str| word.contains("::") || word.starts_with("test_") || word.contains('.');
    let words: Vec<&str> = words
        .filter(|word| !is_name(word))
        .flat_map(|word| word.split(['_', '-']))
        .collect();
    let text = format!(" {} ", words.join(" "));
    let has_any = |phrases: &str| {
        phrases
            .split(',')
            .any(|phrase| text.contains(&format!(" {phrase} ")))
    };
    has_any(PHRASES)
        || (has_any("model") && has_any(OF_A_MODEL))
        || (has_any("run") && has_any("login"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_login_the_account_or_the_model_is_hopeless() {
        for (line, is_hopeless) in [
            ("Not logged in · Please run /login", true),
            ("Error: OPENAI_API_KEY is not set.", true),
            ("Run `vibe login` first", true),
            ("error: model 'gpt-5.5' not found", true),
            (r#"429 {"code": "insufficient_quota"}"#, true),
            ("authentication_error: token expired", true),
            ("FAILED tests/test_model.py::test_login", false),
            ("test_authentication failed", false),
            ("src/quota.py:3: syntax error", false),
            ("I could not fix the User model", false),
            ("the login page still fails", false),
            ("models/user: not found", false),
        ] {
            assert_eq!(super::is_hopeless(line), is_hopeless, "{line}");
        }
    }
}

//! Reads a worker's output line by line, in bounded memory. An event is known by its shape and not by the agent's
//! name, so a wrapper around a client is understood as well as the client.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::domain::usage::Usage;
use crate::hosts::Host;
use crate::hosts::json::Object;
use crate::sys::files;

const MAX_MESSAGE: usize = 16 << 10;
const MAX_MODELS: usize = 32;

/// What the host itself said came of the worker.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// By a limit or a permission of the host's own. Another worker may do better.
    CutShort(String),
    /// By the model or the login.
    Error(String),
}

#[derive(Debug, Default)]
pub struct Stream {
    pub ending: Option<Ending>,
    /// The end of its last message, or of its plain output.
    pub message: String,
    /// By model, where an empty name is an unknown one.
    pub usage: BTreeMap<String, Usage>,
    pub cost: Option<f64>,
    /// The host's id for the session, if `usage` includes agents that it launched.
    pub session_with_agents: Option<String>,
    session: Option<String>,
    model: String,
    last_turn: Option<String>,
}

impl Stream {
    pub fn tokens(&self) -> u64 {
        self.usage
            .values()
            .map(|usage| usage.total())
            .fold(0, u64::saturating_add)
    }

    /// Droid and Codex print their usage only when they end in good order, but keep it on disk all along.
    pub fn add_unreported(&mut self, host: Host) {
        let Some(session) = self.session.clone().filter(|_| self.usage.is_empty()) else {
            return;
        };
        let inside = |folder: PathBuf| files::entries(&folder);
        let mut folders = inside(host.user_folder().join("sessions"));
        match host {
            Host::Claude => {}
            Host::Droid => {
                let settings = folders.find_map(|it| {
                    crate::hosts::read(&it.join(format!("{session}.settings.json")))
                });
                if let Some(settings) = settings.as_deref().and_then(Object::parse) {
                    self.count(None, usage(&settings.object("tokenUsage")));
                }
            }
            // By year, month and day.
            Host::Codex => {
                let (mut files, ending) = (
                    folders.flat_map(inside).flat_map(inside).flat_map(inside),
                    format!("-{session}.jsonl"),
                );
                let transcript = files.find(|file| file.to_string_lossy().ends_with(&ending));
                self.usage = transcript
                    .map(|file| crate::hosts::usage(host, &file))
                    .unwrap_or_default();
            }
        }
    }

    pub fn read(&mut self, line: &str) {
        let event = line.starts_with('{').then(|| Object::parse(line)).flatten();
        let kind = |event: &Object<'_>| {
            event
                .text("type")
                .or_else(|| Some(format!("agy {}", event.text("event")?)))
        };
        let Some((kind, event)) = event.and_then(|event| Some((kind(&event)?, event))) else {
            self.say(line);
            return self.say("\n");
        };
        match kind.as_str() {
            "system" | "init" => {
                self.model = event
                    .name("model")
                    .unwrap_or(std::mem::take(&mut self.model));
                self.session = event.name("session_id").or(self.session.take());
            }
            "result" => self.result(&event),
            // Droid follows the cause with this.
            "error"
                if self.ending.is_some()
                    && event.text("message").as_deref() == Some("Exec failed") => {}
            // A client that recovers reports its end afterwards.
            "error" | "turn.failed" if event.text("severity").as_deref() != Some("warning") => {
                self.ending = Some(failure(complaint(&event).unwrap_or_default()));
            }
            // Claude Code. Its result has the totals, but a worker that is killed prints none.
            "assistant" => {
                let message = event.object("message");
                let id = message.text("id");
                if std::mem::replace(&mut self.last_turn, id.clone()) != id {
                    self.count(message.name("model"), usage(&message.object("usage")));
                }
            }
            // Codex
            "thread.started" => self.session = event.name("thread_id"),
            "item.completed"
                if event.object("item").text("type").as_deref() == Some("agent_message") =>
            {
                self.conclude(event.object("item").text("text"));
            }
            "turn.completed" => {
                self.count(None, usage(&event.object("usage")));
                self.ending = Some(Ending::Finished);
            }
            // Droid
            "completion" => {
                self.count(None, usage(&event.object("usage")));
                self.conclude(event.text("finalText"));
                self.ending = Some(Ending::Finished);
            }
            // Gemini
            "message" if event.text("role").as_deref() == Some("assistant") => {
                self.say(&event.text("content").unwrap_or_default());
            }
            // OpenCode
            "text" => self.conclude(event.object("part").text("text")),
            "step_finish" => self.step(&event.object("part")),
            // Antigravity
            "agy result" => self.result(&event.object("result")),
            _ => {}
        }
    }

    /// Claude Code may print several, each with the totals so far. Its `subtype` is `success` after an API error.
    fn result(&mut self, event: &Object<'_>) {
        let by_model = event.object("modelUsage");
        let by_model = by_model
            .fields()
            .filter_map(|(model, raw)| Some((model, usage(&Object::parse(raw.get())?))));
        let mut totals: BTreeMap<_, _> = by_model
            .take(MAX_MODELS)
            .map(|(model, it)| (model.to_owned(), it))
            .collect();
        if let Some(total) = ["usage", "stats"]
            .into_iter()
            .find(|key| totals.is_empty() && event.raw(key).is_some())
        {
            totals.insert(self.model.clone(), usage(&event.object(total)));
        }
        if !totals.is_empty() {
            self.usage = totals;
        }
        self.cost = event
            .get("total_cost_usd")
            .filter(|cost| *cost >= 0.0)
            .or(self.cost);
        let has_agents = event.object("subagent_stats").get::<u64>("spawned") > Some(0);
        self.session_with_agents = event.text("session_id").filter(|_| has_agents);
        self.conclude(event.text("result").or_else(|| event.text("response")));

        let [subtype, reason, status] =
            ["subtype", "terminal_reason", "status"].map(|key| event.text(key));
        let is_error =
            event.flag("is_error") || status.is_some_and(|it| it.eq_ignore_ascii_case("error"));
        self.ending = Some(match (subtype.as_deref(), reason.as_deref()) {
            (Some("error_max_turns"), _) => {
                Ending::CutShort("it reached its limit of turns".into())
            }
            (Some("error_max_budget_usd"), _) => Ending::CutShort("it spent its own budget".into()),
            (_, Some("hook_stopped")) => Ending::CutShort("a hook stopped it".into()),
            _ if is_error || reason.as_deref() == Some("api_error") => failure(
                event
                    .name("result")
                    .or_else(|| complaint(event))
                    .or(reason)
                    .or(subtype)
                    .unwrap_or_default(),
            ),
            _ => Ending::Finished,
        });
    }

    fn step(&mut self, part: &Object<'_>) {
        let (tokens, cost) = (
            part.object("tokens"),
            part.get::<f64>("cost").filter(|cost| *cost >= 0.0),
        );
        let cache = tokens.object("cache");
        let usage = Usage {
            input_tokens: number(&tokens, &["input"]),
            output_tokens: number(&tokens, &["output"])
                .saturating_add(number(&tokens, &["reasoning"])),
            cache_read_tokens: number(&cache, &["read"]),
            cache_write_tokens: number(&cache, &["write"]),
        };
        self.count(None, usage);
        self.cost = self.cost.into_iter().chain(cost).reduce(|a, b| a + b);
    }

    fn count(&mut self, model: Option<String>, usage: Usage) {
        let model = model
            .filter(|_| self.usage.len() < MAX_MODELS)
            .unwrap_or_else(|| self.model.clone());
        if usage.total() > 0 {
            let known = if self.usage.len() > MAX_MODELS {
                String::new()
            } else {
                model.chars().take(200).collect()
            };
            *self.usage.entry(known).or_default() += usage;
        }
    }

    fn conclude(&mut self, message: Option<String>) {
        if let Some(message) = message {
            self.message.clear();
            self.say(&message);
        }
    }

    fn say(&mut self, text: &str) {
        self.message.push_str(text);
        if self.message.len() > 2 * MAX_MESSAGE {
            self.message.drain(
                ..self
                    .message
                    .ceil_char_boundary(self.message.len() - MAX_MESSAGE),
            );
        }
    }
}

fn complaint(event: &Object<'_>) -> Option<String> {
    let error = event.object("error");
    [event, &error, &error.object("data")]
        .into_iter()
        .find_map(|it| it.name("message"))
        .or_else(|| event.name("error"))
}

fn failure(message: String) -> Ending {
    // One command above Droid's autonomy level ends its run.
    if message.contains("insufficient permission") {
        return Ending::CutShort("it ran a command that its permissions do not allow".into());
    }
    // Gemini
    if message.contains("session turns") {
        return Ending::CutShort("it reached its limit of turns".into());
    }
    Ending::Error(message)
}

fn number(object: &Object<'_>, keys: &[&str]) -> u64 {
    keys.iter().find_map(|key| object.get(key)).unwrap_or(0)
}

/// Anthropic's counts do not overlap. OpenAI's and Google's input includes what the cache held.
fn usage(counts: &Object<'_>) -> Usage {
    let (read, written) = (
        number(counts, &["cached_input_tokens", "cached"]),
        number(counts, &["cache_write_input_tokens"]),
    );
    Usage {
        input_tokens: number(counts, &["input_tokens", "inputTokens"])
            .saturating_sub(read)
            .saturating_sub(written),
        output_tokens: number(counts, &["output_tokens", "outputTokens"]),
        cache_read_tokens: read.max(number(
            counts,
            &[
                "cache_read_input_tokens",
                "cacheReadInputTokens",
                "cacheReadTokens",
                "cache_read_tokens",
            ],
        )),
        cache_write_tokens: written.max(number(
            counts,
            &[
                "cache_creation_input_tokens",
                "cacheCreationInputTokens",
                "cacheCreationTokens",
            ],
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lines: &[&str]) -> Stream {
        let mut stream = Stream::default();
        lines.iter().for_each(|line| stream.read(line));
        stream
    }

    #[test]
    fn the_outcome_is_the_hosts_last_word_and_not_its_subtype() {
        let (error, cut) = (
            |why: &str| Some(Ending::Error(why.into())),
            |why: &str| Some(Ending::CutShort(why.into())),
        );
        let done = r#"{"type":"turn.completed","usage":{}}"#;
        let cases: [(&[&str], _); 11] = [
            (
                &[r#"{"type":"result","subtype":"success","is_error":true,"result":"API 400"}"#],
                error("API 400"),
            ),
            (
                &[r#"{"type":"result","subtype":"error_max_turns","is_error":true}"#],
                cut("it reached its limit of turns"),
            ),
            (
                &[r#"{"type":"result","is_error":false,"terminal_reason":"hook_stopped"}"#],
                cut("a hook stopped it"),
            ),
            (
                &[r#"{"type":"turn.failed","error":{"message":"401"}}"#],
                error("401"),
            ),
            (
                &[
                    r#"{"type":"error","message":"400"}"#,
                    r#"{"type":"error","message":"Exec failed"}"#,
                ],
                error("400"),
            ),
            (
                &[r#"{"type":"error","message":"Reconnecting"}"#, done],
                Some(Ending::Finished),
            ),
            (
                &[r#"{"type":"item.completed","item":{"type":"error","message":"a warning"}}"#],
                None,
            ),
            (
                &[r#"{"type":"result","status":"error","error":{"message":"quota"}}"#],
                error("quota"),
            ),
            (
                &[r#"{"type":"error","message":"Maximum session turns exceeded"}"#],
                cut("it reached its limit of turns"),
            ),
            (
                &[r#"{"event":"result","result":{"status":"ERROR","error":"overloaded"}}"#],
                error("overloaded"),
            ),
            (&["is_error: true", "{broken", r#"{"is_error":true}"#], None),
        ];
        for (lines, ending) in cases {
            assert_eq!(read(lines).ending, ending, "{lines:?}");
        }
    }

    #[test]
    fn every_token_counts_once() {
        let turn =
            r#"{"type":"assistant","message":{"id":"1","model":"m","usage":{"input_tokens":7}}}"#;
        let result = r#"{"type":"result","usage":{"input_tokens":1},"modelUsage":{"m":{"inputTokens":9,"outputTokens":1}}}"#;
        let codex = r#"{"type":"turn.completed","usage":{"input_tokens":50,"cached_input_tokens":40,"output_tokens":5}}"#;
        let step =
            r#"{"type":"step_finish","part":{"cost":0.5,"tokens":{"input":1,"cache":{"read":2}}}}"#;
        let agy = r#"{"event":"result","result":{"response":"a","usage":{"input_tokens":1,"cache_read_tokens":3}}}"#;
        assert_eq!(read(&[agy]).message, "a");
        let cases: [(&[&str], u64); 5] = [
            (&[agy], 4),
            (&[turn, turn], 7),
            (&[turn, result, result], 10),
            (&[codex], 55),
            (&[step, step], 6),
        ];
        for (lines, tokens) in cases {
            assert_eq!(read(lines).tokens(), tokens, "{lines:?}");
        }
        assert_eq!(read(&[step, step]).cost, Some(1.0));
    }

    #[test]
    fn any_output_is_read_in_bounded_memory() {
        let (mut random, mut stream) = (fastrand::Rng::with_seed(7), Stream::default());
        for id in 0..5000 {
            stream.read(&"é".repeat(random.usize(..200)));
            let message =
                format!(r#"{{"id":"{id}","model":"m{id}","usage":{{"input_tokens":1}}}}"#);
            stream.read(&format!(r#"{{"type":"assistant","message":{message}}}"#));
            assert!(
                stream.message.len() <= 2 * MAX_MESSAGE && stream.usage.len() <= MAX_MODELS + 2
            );
        }
        assert_eq!(stream.tokens(), 5000);
    }
}

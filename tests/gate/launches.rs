//! Which model a launch gets, and what gate does about a heavy one.

use serde_json::{Value, json};

use crate::sandbox::{Answer, OPUS, SONNET, Sandbox, merged};

const FABLE: &str = "claude-fable-5-2";

impl Sandbox {
    /// An Agent call from a session on `model`.
    pub fn agent_call(&self, model: &str, input: Value) -> Value {
        merged(
            self.call(
                "Agent",
                merged(json!({"description": "d", "prompt": "work"}), input),
            ),
            json!({"model": model}),
        )
    }

    pub fn launch(&self, model: &str, input: Value) -> Answer {
        self.hook(&self.agent_call(model, input))
    }

    pub fn journal(&self) -> Vec<Value> {
        serde_json::from_value(self.gate(&["log", "--json", "-n", "10000"]).ok().json()).unwrap()
    }

    /// The model that the journal has for a launch.
    fn model_of(&self, session: &str, input: Value) -> Value {
        self.launch(session, input);
        self.journal().pop().unwrap()["model"].clone()
    }

    fn define(&self, file: &str, frontmatter: &str) {
        self.write(
            file,
            format!("---\n{frontmatter}\n---\nYou review.\nmodel: haiku\n"),
        );
    }
}

#[test]
fn a_heavy_pin_is_denied_with_the_way_forward_and_the_grant() {
    let sandbox = Sandbox::new();
    let answer = sandbox.launch(
        SONNET,
        json!({"subagent_type": "code reviewer", "model": "opus"}),
    );
    answer
        .is("deny", "opus, pinned in the call")
        .is("deny", "Do not delegate around this");
    answer.is(
        "deny",
        "gate grant 'code reviewer' --uses 1 --ttl 15m --session session-1",
    );
    sandbox
        .launch(SONNET, json!({"model": "opus"}))
        .is("deny", "Launch it with model \"sonnet\"");
    sandbox.launch(OPUS, json!({"model": "sonnet"})).is_silent();
    sandbox.launch(OPUS, json!({})).is_silent();
}

#[test]
fn models_resolve_in_the_clients_order() {
    let subagent = ("CLAUDE_CODE_SUBAGENT_MODEL", "haiku");
    let force = ("CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "1");
    let columns = [
        (FABLE, vec![]),
        (SONNET, vec![]),
        (FABLE, vec![subagent]),
        (FABLE, vec![subagent, force]),
    ];
    let rows = [
        (json!({}), [FABLE, SONNET, "haiku", "haiku"]),
        (
            json!({"subagent_type": "plain"}),
            [FABLE, SONNET, "haiku", "haiku"],
        ),
        (
            json!({"subagent_type": "Explore"}),
            ["opus", SONNET, "opus", "haiku"],
        ),
        (
            json!({"subagent_type": "Plan"}),
            [FABLE, SONNET, FABLE, "haiku"],
        ),
        (
            json!({"subagent_type": "heir"}),
            [FABLE, SONNET, FABLE, "haiku"],
        ),
        (
            json!({"subagent_type": "statusline-setup"}),
            ["sonnet", "sonnet", "sonnet", "haiku"],
        ),
        (
            json!({"subagent_type": "big"}),
            ["opus", "opus", "opus", "haiku"],
        ),
        (
            json!({"subagent_type": "big", "model": "sonnet"}),
            ["sonnet", "sonnet", "sonnet", "haiku"],
        ),
        (
            json!({"subagent_type": "fork", "model": "haiku"}),
            [FABLE, SONNET, FABLE, FABLE],
        ),
    ];
    for (column, (session, variables)) in columns.into_iter().enumerate() {
        let sandbox = variables
            .iter()
            .fold(Sandbox::new(), |sandbox, (name, value)| {
                sandbox.with_env(name, value)
            });
        sandbox.define(".claude/agents/plain.md", "name: plain");
        sandbox.define(".claude/agents/heir.md", "name: heir\nmodel: inherit");
        sandbox.define(".claude/agents/big.md", "name: big\nmodel: opus");
        for (input, models) in &rows {
            assert_eq!(
                sandbox.model_of(session, input.clone()),
                models[column],
                "{input} in column {column}"
            );
        }
    }
}

#[test]
fn a_remapped_alias_is_judged_by_what_it_stands_for() {
    let sandbox = Sandbox::new()
        .with_env("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-opus-4-5")
        .with_env("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-haiku-4-5");
    sandbox
        .launch(SONNET, json!({"model": "sonnet"}))
        .is("deny", "claude-opus-4-5");
    sandbox.launch(SONNET, json!({"model": "opus"})).is_silent();
}

#[test]
fn definitions_are_found_by_name_wherever_the_client_finds_them() {
    let sandbox = Sandbox::new();
    sandbox.define(
        ".claude/agents/team/deep/file.md",
        "name: projopus\nmodel: opus",
    );
    sandbox.define("~/.claude/agents/user.md", "name: mine\nmodel: fable");
    sandbox.define(
        "~/.claude/agents/shadowed.md",
        "name: shadowed\nmodel: opus",
    );
    sandbox.define(".claude/agents/other.md", "name: shadowed");
    sandbox.define("~/tools/agents/x.md", "name: judge\nmodel: opus");
    let installed = json!({"version": 2, "plugins": {"kit@market": [{"installPath": sandbox.path("~/tools")}]}});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        installed.to_string(),
    );
    let below = sandbox
        .write("src/deep/file", "")
        .parent()
        .unwrap()
        .to_owned();
    for (name, decision) in [
        ("Proj Opus", "deny"),
        ("mine", "deny"),
        ("kit:judge", "deny"),
        ("shadowed", "allow"),
        ("file", "allow"),
        ("judge", "allow"),
    ] {
        let call = merged(
            sandbox.agent_call(SONNET, json!({"subagent_type": name})),
            json!({"cwd": below}),
        );
        assert_eq!(sandbox.hook(&call).decision(), decision, "{name}");
    }
}

#[test]
fn a_definition_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = "\u{feff}---\nname: big\nmodel: opus\n---\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let spellings: [&[u8]; 6] = [
        "\u{feff}---\r\nname: big\r\nmodel: opus\r\n---\r\n".as_bytes(),
        b"\n---\n\nname: 'big'\ndescription: Use when: x\nmodel: \"Opus\"  # costly\n---\n",
        b"---\nname: big\ndescription: |\n  model: haiku\nmodel: >-\n  opus\n---\n",
        b"---\nName: BIG\nModel : opus\n---",
        b"---\nname: big\ndescription: caf\xe9\nmodel: opus\n---\n",
        &utf16,
    ];
    for spelling in spellings {
        sandbox.write(".claude/agents/any.md", spelling);
        sandbox
            .launch(SONNET, json!({"subagent_type": "big"}))
            .is("deny", "any.md");
    }
}

#[test]
fn a_model_that_cannot_be_resolved_is_not_guessed_at() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.model_of(
            OPUS,
            json!({"subagent_type": "defined-on-the-command-line"})
        ),
        Value::Null
    );
    assert_eq!(sandbox.model_of("", json!({})), Value::Null);
}

#[test]
fn an_older_clients_model_comes_from_the_end_of_its_transcript() {
    let sandbox = Sandbox::new();
    let turn = |model: &str| json!({"type": "assistant", "message": {"model": model}}).to_string();
    let sidechain =
        json!({"type": "assistant", "isSidechain": true, "message": {"model": SONNET}}).to_string();
    let quoted =
        json!({"type": "user", "message": {"content": turn(SONNET) + &"x".repeat(3 << 20)}})
            .to_string();
    let switched = json!({"type": "attachment", "attachment": {"type": "model", "identity": {"modelId": OPUS}}});
    let transcripts = [
        [turn(SONNET), turn(OPUS), quoted].join("\n"),
        [
            turn(OPUS),
            turn("<synthetic>"),
            sidechain,
            turn(SONNET)[..40].to_owned(),
        ]
        .join("\r\n"),
        [turn(SONNET), switched.to_string()].join("\n"),
        include_str!("../captures/claude/model-switch.jsonl").to_owned(),
        turn(OPUS)
            + "\n"
            + include_str!("../captures/claude/api-error.jsonl")
                .lines()
                .find(|line| line.contains("<synthetic>"))
                .unwrap(),
    ];
    for transcript in transcripts {
        let file = sandbox.write("~/session.jsonl", transcript);
        sandbox.hook(&merged(
            sandbox.agent_call("", json!({})),
            json!({"transcript_path": file}),
        ));
        assert_eq!(sandbox.journal().pop().unwrap()["model"], OPUS);
    }
}

#[test]
fn a_forked_skill_is_a_launch_and_an_ordinary_one_is_not() {
    let sandbox = Sandbox::new();
    sandbox.define(
        ".claude/skills/deep/SKILL.md",
        "name: deep\ncontext: fork\nmodel: opus",
    );
    sandbox.define(
        ".claude/skills/inline/SKILL.md",
        "name: inline\nmodel: opus",
    );
    sandbox
        .hook(&sandbox.call("Skill", json!({"skill": "deep"})))
        .is("deny", "SKILL.md");
    sandbox
        .hook(&sandbox.call("Skill", json!({"skill": "inline"})))
        .is_silent();
    sandbox
        .hook(&sandbox.event("UserPromptExpansion", json!({"command_name": "deep"})))
        .is_silent();
    let outcomes: Vec<Value> = sandbox
        .journal()
        .iter()
        .map(|entry| entry["outcome"].clone())
        .collect();
    assert_eq!(outcomes, ["denied", "allowed"]);
}

#[test]
fn downgrade_changes_the_model_where_it_can_and_denies_where_it_cannot() {
    let sandbox = Sandbox::new();
    sandbox.user_config("on_heavy = 'downgrade'\n[budget]\nheavy_agents = 0");
    for input in [json!({"model": "opus"}), json!({})] {
        let answer = sandbox.launch(OPUS, input);
        let changed = json!({"description": "d", "prompt": "work", "model": "sonnet"});
        assert_eq!(
            (
                answer.decision(),
                &answer.0["hookSpecificOutput"]["updatedInput"]
            ),
            ("allow", &changed)
        );
        assert!(
            answer.0["systemMessage"]
                .as_str()
                .unwrap()
                .contains("downgraded general-purpose to sonnet")
        );
    }
    sandbox
        .launch(OPUS, json!({"subagent_type": "fork"}))
        .is("deny", "heavy_agents");
    sandbox.user_config("on_heavy = 'downgrade'\ndowngrade_to = 'claude-sonnet-5-6'");
    sandbox
        .launch(OPUS, json!({"model": "opus"}))
        .is("deny", "heavy-model");
}

#[test]
fn the_allowlist_and_notify_let_a_heavy_pin_through_but_a_project_cannot() {
    let sandbox = Sandbox::new();
    let pinned = || sandbox.launch(SONNET, json!({"subagent_type": "auditor", "model": "opus"}));
    sandbox
        .project_config("allow = ['auditor']\non_heavy = 'notify'\nsuperheavy_pattern = 'other'");
    pinned().is("deny", "heavy");
    sandbox.project_config("");
    for config in [
        "allow = ['Auditor']",
        "on_heavy = 'notify'",
        "superheavy_pattern = '(?i)^fable$'",
    ] {
        sandbox.user_config(config);
        pinned().is_silent();
    }
}

//! Workflows: their scripts before launch, and their agents at run time.

use serde_json::{Value, json};

use crate::sandbox::{Answer, OPUS, SONNET, Sandbox, merged};

const META: &str = "export const meta = { name: 'audit', description: 'd' }\n";
const OVER_ARGS: &str =
    "await parallel(args.items.map(item => () => agent(item, { model: args.model })))";

impl Sandbox {
    fn workflow(&self, model: &str, input: Value) -> Answer {
        self.hook(&merged(
            self.call("Workflow", input),
            json!({"model": model}),
        ))
    }

    fn inline(&self, model: &str, body: &str) -> Answer {
        self.workflow(model, json!({"script": format!("{META}{body}")}))
    }

    /// Launches `body` from a sonnet session as the call `wf`, which [`Self::spawn`] then belongs to.
    fn begin_run(&self, body: &str) -> Answer {
        self.hook(&merged(
            self.call("Workflow", json!({"script": format!("{META}{body}")})),
            json!({"tool_use_id": "wf"}),
        ))
    }

    /// What the module is told about the run's agent with this number.
    fn spawn(&self, number: u64, model: &str, answer: Value) -> Value {
        let spawn = json!({
            "tool_use_id": "wf", "subagentType": "workflow-subagent", "parentModel": SONNET, "model": model,
            "workflow": {"runId": "run", "agentIndex": number},
        });
        self.hook(&self.event("AgentSpawn", json!({"spawn": spawn, "answer": answer})))
            .0
    }

    /// How many of the first `agents` start when nobody is there to answer.
    fn started_headless(&self, agents: u64, model: &str) -> usize {
        let reply = |number| match self.spawn(number, model, Value::Null) {
            paused if paused["ask"].is_object() => self.spawn(
                number,
                model,
                json!({"round": paused["ask"]["round"], "choice": ""}),
            ),
            reply => reply,
        };
        (1..=agents)
            .map(reply)
            .filter(|reply| reply["deny"].is_null())
            .count()
    }
}

#[test]
fn every_labelled_script_gets_its_verdict() {
    let sandbox = Sandbox::new();
    let cases = [
        include_str!("../cases/workflow.jsonl"),
        include_str!("../cases/workflow-more.jsonl"),
    ]
    .concat();
    for (number, line) in cases.lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let call = json!({"session_id": number.to_string(), "model": case["session_model"]});
        let answer = sandbox.hook(&merged(
            sandbox.call("Workflow", json!({"script": case["script"]})),
            call,
        ));
        assert_eq!(
            answer.decision(),
            case["expect"],
            "{}\n{}",
            case["script"].as_str().unwrap(),
            answer.reason()
        );
    }
}

#[test]
fn a_refusal_names_each_offending_line_and_the_grant_for_the_run() {
    let answer = Sandbox::new()
        .inline(OPUS, "await agent('a', { model: 'haiku' })\n\nawait agent('b')\nawait agent('c', { model: 'fable' })");
    answer
        .is("deny", "line 4: agent() can get claude-opus-5-6, inherited")
        .is("deny", "line 5: agent() can get fable");
    answer.is("deny", "gate grant workflow:audit --agents 3 --uses 1");
    assert!(!answer.reason().contains("line 2"));
}

#[test]
fn scripts_are_read_by_path_by_name_and_nested() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/workflows/big.bak",
        "await agent('a', { model: 'haiku' })",
    );
    sandbox.write(
        ".claude/workflows/big.js",
        "\u{feff}// saved\r\nawait agent('a', { model: 'opus' })",
    );
    sandbox.write(
        "~/.claude/workflows/loop.js",
        "await workflow('loop'); await workflow('big')",
    );
    sandbox
        .workflow(SONNET, json!({"name": "big"}))
        .is("deny", "line 2");
    sandbox
        .workflow(SONNET, json!({"scriptPath": ".claude/workflows/big.js"}))
        .is("deny", "line 2");
    sandbox
        .inline(SONNET, "await workflow('loop')")
        .is("deny", "line 2 of big");
}

#[test]
fn a_saved_workflow_goes_by_the_name_in_its_meta() {
    let sandbox = Sandbox::new();
    let save = |file: &str, name: &str, model: &str| {
        sandbox.write(
            file,
            format!(
                "{}await agent('a', {{ model: '{model}' }})",
                META.replace("audit", name)
            ),
        )
    };
    save(".claude/workflows/deep.js", "quick", "haiku");
    save("~/.claude/workflows/quick.js", "deep", "opus");
    sandbox
        .workflow(SONNET, json!({"name": "deep"}))
        .is("deny", "opus");
    sandbox.workflow(OPUS, json!({"name": "quick"})).is_silent();
    save(".claude/workflows/twin.js", "quick", "fable");
    sandbox
        .workflow(SONNET, json!({"name": "quick"}))
        .is("deny", "fable");
    sandbox
        .inline(SONNET, "await workflow('quick')")
        .is("deny", "fable");
}

#[test]
fn a_source_that_cannot_be_read_is_denied_only_under_a_heavy_session() {
    let sandbox = Sandbox::new();
    let inputs = [
        json!({"name": "deep-research"}),
        json!({"scriptPath": "gone.js"}),
        json!({"script": "agent(("}),
        json!({"script": "workflow(args.name)"}),
    ];
    for input in inputs {
        sandbox
            .workflow(OPUS, input.clone())
            .is("deny", "cannot be read");
        sandbox.workflow(SONNET, input).is_silent();
    }
}

#[test]
fn an_agent_type_brings_its_definitions_model() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/agents/big.md",
        "---\nname: big\nmodel: opus\n---\n",
    );
    sandbox.write(
        ".claude/agents/small.md",
        "---\nname: small\nmodel: haiku\n---\n",
    );
    sandbox
        .inline(SONNET, "await agent('a', { agentType: 'big' })")
        .is("deny", "big.md");
    sandbox
        .inline(OPUS, "await agent('a', { agentType: 'small' })")
        .is_silent();
    sandbox
        .inline(OPUS, "await agent('a', { agentType: 'missing' })")
        .is("deny", "no definition");
    let forced = Sandbox::new().with_env("CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL", "haiku");
    forced
        .inline(
            OPUS,
            "await agent('a', { model: 'opus' }); await agent('b', args)",
        )
        .is_silent();
}

#[test]
fn only_the_saved_script_is_allowlisted_and_not_one_that_claims_its_name() {
    let sandbox = Sandbox::new();
    sandbox.user_config("allow = ['workflow:audit']");
    let heavy = "await agent('a', { model: 'opus' })";
    sandbox.inline(SONNET, heavy).is("deny", "opus");
    sandbox
        .workflow(SONNET, json!({"name": "audit", "script": heavy}))
        .is("deny", "opus");
    let impostor = sandbox.write(".claude/workflows/other.js", format!("{META}{heavy}"));
    sandbox
        .workflow(SONNET, json!({"name": "audit"}))
        .is("deny", "opus");
    std::fs::remove_file(impostor).unwrap();
    let saved = sandbox.write(".claude/workflows/audit.js", format!("{META}{heavy}"));
    sandbox
        .workflow(SONNET, json!({"name": "audit"}))
        .is_silent();
    sandbox
        .workflow(SONNET, json!({"scriptPath": saved}))
        .is_silent();
    sandbox
        .inline(SONNET, &format!("{heavy}; {heavy}"))
        .is("deny", "opus");
    sandbox
        .edit(".claude/workflows/audit.js")
        .is("deny", "protected");
}

#[test]
fn a_count_that_is_provably_over_the_cap_is_denied_before_launch() {
    let sandbox = Sandbox::new();
    let grid = |rows| {
        format!(
            "for (let i = 0; i < {rows}; i++) await parallel([1, 2, 3, 4, 5].map(n => () => agent('a')))"
        )
    };
    sandbox.inline(SONNET, &grid(5)).is_silent();
    sandbox
        .inline(SONNET, &grid(6))
        .is("deny", "would start 30 agents")
        .is("deny", "--agents 30");
}

#[test]
fn a_run_stops_at_its_cap_and_everyone_learns_that_it_is_partial() {
    let sandbox = Sandbox::new();
    sandbox.begin_run(OVER_ARGS).is_silent();
    assert_eq!(sandbox.started_headless(30, "sonnet"), 25);
    let finished = sandbox.event(
        "UserPromptSubmit",
        json!({"prompt": "<task-notification><tool-use-id>wf</tool-use-id>"}),
    );
    let told = sandbox.hook(&finished).0;
    for words in [
        &told["systemMessage"],
        &told["hookSpecificOutput"]["additionalContext"],
    ] {
        assert!(
            words
                .as_str()
                .unwrap()
                .contains("partial: 5 of 30 agents did not run"),
            "{words}"
        );
    }
    sandbox.hook(&sandbox.event("Stop", json!({}))).is_silent();
}

#[test]
fn a_heavy_model_chosen_at_run_time_is_refused_or_downgraded() {
    let sandbox = Sandbox::new();
    sandbox.begin_run(OVER_ARGS).is_silent();
    assert!(
        sandbox.spawn(1, "opus", Value::Null)["deny"]
            .as_str()
            .unwrap()
            .contains("heavy model: opus")
    );
    sandbox
        .hook(&sandbox.event("Stop", json!({})))
        .is("block", "1 of 1 agents did not run");
    sandbox.user_config("on_heavy = 'downgrade'");
    assert_eq!(
        sandbox.spawn(2, "opus", Value::Null),
        json!({"model": "sonnet"})
    );
}

#[test]
fn each_answer_to_the_pause_does_what_it_says() {
    let stop = ["deny", "deny", "deny"];
    for (option, then) in [stop, ["", "", "ask"], ["model", "model", "model"]]
        .into_iter()
        .enumerate()
    {
        let sandbox = Sandbox::new();
        sandbox.user_config("[budget]\nworkflow_agents = 2");
        sandbox.begin_run(OVER_ARGS).is_silent();
        assert_eq!(sandbox.started_headless(2, "other"), 2);
        let ask = sandbox.spawn(3, "other", Value::Null)["ask"].clone();
        let answer = json!({"round": ask["round"], "choice": ask["options"][option]});
        let reply = |number| sandbox.spawn(number, "other", answer.clone());
        let kinds = [3, 4, 5].map(|number| {
            reply(number)
                .as_object()
                .map_or(String::new(), |reply| reply.keys().cloned().collect())
        });
        assert_eq!(kinds, then);
    }
}

#[test]
fn a_workflow_grant_covers_its_run_or_that_many_of_its_agents() {
    let before_launch =
        "await parallel(args.items.map(item => () => agent(item, { model: 'opus' })))";
    for (body, flags, started) in [
        (before_launch, &[][..], 28),
        (before_launch, &["--agents", "3"], 3),
        (OVER_ARGS, &["--agents", "27"], 27),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .gate(&[&["grant", "workflow:audit"], flags].concat())
            .ok();
        sandbox.begin_run(body).is_silent();
        assert_eq!(sandbox.started_headless(28, "opus"), started);
        sandbox.inline(SONNET, before_launch).is("deny", "opus");
    }
}

#[test]
fn without_the_module_an_agent_past_the_cap_ends_at_its_first_tool_call() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nworkflow_agents = 2");
    sandbox.begin_run(OVER_ARGS).is_silent();
    let goes_on = ["a", "b", "c", "a", "c"].map(|id| {
        let agent = json!({"agent_id": id, "agent_type": "workflow-subagent"});
        sandbox
            .hook(&sandbox.event("SubagentStart", agent.clone()))
            .is_silent();
        sandbox
            .hook(&merged(sandbox.call("Glob", json!({})), agent))
            .0["continue"]
            != false
    });
    assert_eq!(goes_on, [true, true, false, true, false]);
}

#[test]
fn without_the_module_an_agent_on_a_heavy_model_ends_and_frees_its_place() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nworkflow_agents = 2");
    sandbox.begin_run(OVER_ARGS).is_silent();
    let goes_on = [("a", OPUS), ("b", SONNET), ("c", SONNET), ("d", SONNET)].map(|(id, model)| {
        let agent = json!({"agent_id": id, "agent_type": "workflow-subagent"});
        sandbox
            .hook(&sandbox.event("SubagentStart", agent.clone()))
            .is_silent();
        sandbox
            .hook(&merged(
                merged(sandbox.call("Glob", json!({})), agent),
                json!({"model": model}),
            ))
            .0["continue"]
            != false
    });
    assert_eq!(goes_on, [false, true, true, false]);
    sandbox
        .hook(&sandbox.event("Stop", json!({})))
        .is("block", "2 of 4 agents did not run");
}

#[test]
fn downgrade_rewrites_a_script_so_that_it_is_provably_light() {
    let sandbox = Sandbox::new();
    sandbox.user_config("on_heavy = 'downgrade'");
    sandbox.write(
        "run.js",
        format!("{META}await agent('a')\nawait agent('b', {{ model: 'haiku' }})"),
    );
    let input = sandbox
        .workflow(OPUS, json!({"scriptPath": "run.js", "args": [1]}))
        .0["hookSpecificOutput"]["updatedInput"]
        .clone();
    assert_eq!(
        input.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["args", "script"]
    );
    sandbox
        .workflow(OPUS, json!({"name": "deep-research"}))
        .is("deny", "cannot be read");
    sandbox.user_config("");
    sandbox.workflow(OPUS, input).is_silent();
}

//! What grows with a long session or a large set-up, at a tenth of the size and at the full size.

use std::io::Write;

use serde_json::json;

use crate::hooks::{project, workflow};
use crate::measure::{Case, medians};
use crate::sandbox::{OPUS, Sandbox, merged};

pub fn run() {
    let (small, large) = (grown(1), grown(10));
    let (small, large) = (cases(&small, 1), cases(&large, 10));
    let count = small.len();
    let both: Vec<Case<'_>> = small.into_iter().chain(large).collect();
    let times = medians(&both, 100);
    println!(
        "\n| Work, at full size | A tenth, ms | Full size, ms | Resident, MiB |\n| --- | --- | --- | --- |"
    );
    for (at, case) in both.iter().enumerate().skip(count) {
        println!(
            "| {} | {:.2} | {:.2} | {} |",
            case.name,
            times[at - count],
            times[at],
            case.mebibytes()
        );
    }
}

fn cases(sandbox: &Sandbox, tenths: usize) -> Vec<Case<'_>> {
    let agent = |input| merged(sandbox.call("Agent", input), json!({"model": OPUS}));
    let script = |bytes| sandbox.call("Workflow", json!({"script": workflow(bytes)}));
    let old_client = merged(
        script(0),
        json!({"model": null, "transcript_path": sandbox.path("~/session.jsonl")}),
    );
    let report = Case::hook(
        "`gate report`, 100,000 journal entries",
        sandbox,
        json!({}),
        "totals",
    );
    vec![
        Case::hook(
            "Deny a workflow, model from a 1 GB transcript",
            sandbox,
            old_client,
            "deny",
        ),
        Case::hook(
            "Deny a workflow, 100,000 journal entries",
            sandbox,
            merged(script(0), json!({"model": OPUS})),
            "deny",
        ),
        Case::hook(
            "Deny an Agent, 1,000 definitions, file named after it",
            sandbox,
            agent(json!({"subagent_type": "agent-7"})),
            "deny",
        ),
        Case::hook(
            "Deny an Agent, 1,000 definitions, all read to find it",
            sandbox,
            agent(json!({"subagent_type": "renamed"})),
            "deny",
        ),
        Case::hook(
            "Deny a 500 KB workflow",
            sandbox,
            merged(script(50_000 * tenths), json!({"model": OPUS})),
            "deny",
        ),
        Case {
            argv: vec![crate::gate().into(), "report".into(), "--json".into()],
            every: 10,
            ..report
        },
    ]
}

fn grown(tenths: usize) -> Sandbox {
    let sandbox = project();
    let turn =
        json!({"type": "assistant", "message": {"model": OPUS, "content": "x".repeat(4000)}});
    let megabyte = format!("{turn}\n").repeat(246);
    let mut transcript = std::fs::File::create(sandbox.path("~/session.jsonl")).unwrap();
    (0..100 * tenths).for_each(|_| transcript.write_all(megabyte.as_bytes()).unwrap());
    transcript.sync_all().unwrap();

    let definition = |name: &str| {
        format!(
            "---\nname: {name}\ndescription: Reviews one area\nmodel: opus\n---\n{}",
            "Be thorough. ".repeat(150)
        )
    };
    for number in 0..100 * tenths {
        sandbox.write(
            &format!(".claude/agents/agent-{number}.md"),
            definition(&format!("agent-{number}")),
        );
    }
    sandbox.write(".claude/agents/zz.md", definition("renamed"));

    sandbox.hook(&sandbox.call("Agent", json!({"model": "opus"})));
    let journal = "~/.local/state/gate/journal.jsonl";
    sandbox.write(journal, sandbox.read(journal).repeat(10_000 * tenths));
    sandbox
}

use super::{Packed, Spec, all, ids, index, judge, statements};
use crate::analysis::shell::Invocation;
use crate::analysis::shell::imaginary::analysed;

fn stopped_by(command: &str) -> Vec<&'static str> {
    judge(&analysed(command).commands)
        .iter()
        .map(|finding| finding.rule.id)
        .collect()
}

#[test]
fn every_example_gets_its_verdict_through_the_index() {
    let mut wrong = Vec::new();
    for Packed { rule, spec } in all() {
        assert!(
            !spec.stops.is_empty() && !spec.passes.is_empty(),
            "{}",
            rule.id
        );
        for example in &spec.stops {
            if !stopped_by(example).contains(&rule.id) {
                wrong.push(format!("{} misses {example}", rule.id));
            }
        }
        for example in &spec.passes {
            for id in stopped_by(example) {
                wrong.push(format!("{id} stops {example}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_index_holds_every_pattern_and_the_packs_have_no_unknown_key() {
    for source in index::sources() {
        let text = toml::Deserializer::parse(source.text()).unwrap();
        let spec: Spec =
            serde_ignored::deserialize(text, |key| panic!("unknown key {key}")).unwrap();
        assert_eq!(spec.id.as_deref(), Some(source.rule().id));
        assert!(spec.reason.is_some() && spec.instead.is_some() && !spec.commands.is_empty());
        for pattern in &spec.commands {
            for program in pattern.split(' ').next().unwrap().split('|') {
                assert_eq!(program, program.to_lowercase());
                assert!(
                    index::patterns_for(program).contains(&(source, pattern)),
                    "{pattern}"
                );
            }
        }
    }
}

#[test]
fn no_two_rules_or_packs_share_a_name() {
    let mut names = ids();
    names.extend(super::names());
    let count = names.len();
    names.sort_unstable();
    names.dedup();
    assert_eq!(names.len(), count);
}

#[test]
fn everyday_programs_have_no_pattern_to_try() {
    for program in [
        "ls", "cd", "cat", "grep", "rg", "sed", "echo", "go", "pytest", "python3", "node",
    ] {
        assert_eq!(index::patterns_for(program), [], "{program}");
    }
}

#[test]
fn words_match_their_program_and_follow_it_in_order() {
    let cases = [
        (
            "terraform destroy",
            "/opt/bin/terraform -chdir=infra destroy -auto-approve",
            true,
        ),
        (
            "kubectl delete --all",
            "kubectl delete pods --all=true",
            true,
        ),
        ("./deploy.sh", "scripts/deploy.sh prod", true),
        ("terraform destroy", "terraform plan -destroy", false),
        ("terraform destroy", "echo terraform destroy", false),
        ("npm run deploy", "npm deploy run", false),
        ("", "ls", false),
    ];
    for (words, command, expected) in cases {
        let spec = Spec {
            words: vec![words.into()],
            stops: vec![command.into()],
            ..Spec::default()
        };
        let is_stopped = spec
            .wrong_examples(|command| analysed(command).commands)
            .is_empty();
        assert_eq!(is_stopped, expected, "{words} against {command}");
    }
}

#[test]
fn nothing_in_a_string_or_a_comment_is_a_statement() {
    let pieces = [
        "drop table a",
        ";",
        "(",
        ")",
        "é",
        "$$",
        " ",
        "\"",
        "\\",
        "--",
        "`",
        "…",
    ];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..2000 {
        let noise: String = (0..8)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let given = |text: String, language| {
            let command = Invocation {
                input: Some(text.into()),
                ..Invocation::default()
            };
            statements::given_to(&command, language)
        };
        let quoted = format!("select '{noise}' /* {noise} */ -- {noise}");
        assert_eq!(
            given(quoted, statements::Language::Sql),
            [["select", "?"]],
            "{noise}"
        );
        // Broken text must not panic either.
        given(noise.clone(), statements::Language::Sql);
        given(noise, statements::Language::Calls);
    }
}

//! Seeded random scripts: whatever a real run does, the analysis has allowed for.

use fastrand::Rng;

use crate::analysis::script::{Bound, Text, Unreadable, analyse};

const MODELS: [&str; 3] = ["haiku", "sonnet", "opus"];
/// `p` is one of two objects.
const PLACES: [&str; 5] = ["a", "b", "o.model", "list[0]", "p.model"];

enum Step {
    Launch {
        place: usize,
        id: usize,
    },
    Set(usize, &'static str),
    Copy(usize, usize),
    Break,
    If(Vec<Step>, Vec<Step>),
    /// With a number of passes, or with an unknown test.
    Loop(Option<usize>, Vec<Step>),
    /// Runs the steps once, inside the syntax before and after them.
    Wrapped(&'static str, &'static str, Vec<Step>),
}

fn steps(rng: &mut Rng, depth: usize, in_loop: bool, launches: &mut usize) -> Vec<Step> {
    let wrappers = [
        ("await parallel([async () => {", "}]);"),
        ("await (async () => {", "})();"),
        ("try {", "} finally {}"),
        ("switch (1) { case 1:", "}"),
    ];
    let step = |_| match rng.usize(..if depth == 0 { 5 } else { 9 }) {
        0 | 1 => {
            *launches += 1;
            Step::Launch {
                place: rng.usize(..5),
                id: *launches - 1,
            }
        }
        2 => Step::Set(rng.usize(..5), MODELS[rng.usize(..3)]),
        4 if in_loop => Step::If(vec![Step::Break], Vec::new()),
        3 | 4 => Step::Copy(rng.usize(..5), rng.usize(..5)),
        5 => Step::If(
            steps(rng, depth - 1, in_loop, launches),
            steps(rng, depth - 1, in_loop, launches),
        ),
        6 | 7 => Step::Loop(
            [None, Some(2), Some(130)][rng.usize(..3)],
            steps(rng, depth - 1, true, launches),
        ),
        _ => {
            let (before, after) = wrappers[rng.usize(..wrappers.len())];
            Step::Wrapped(before, after, steps(rng, depth - 1, false, launches))
        }
    };
    (0..3).map(step).collect()
}

/// Launch number `id` lands on line `id + 2`.
fn source(steps: &[Step]) -> String {
    let text = |step: &Step| match step {
        Step::Launch { place, .. } => {
            format!("\nawait agent('x', {{ model: {} }});", PLACES[*place])
        }
        Step::Set(place, model) => format!("{} = '{model}';", PLACES[*place]),
        Step::Copy(to, from) => format!("{} = {};", PLACES[*to], PLACES[*from]),
        Step::Break => "break;".into(),
        Step::If(yes, no) => format!(
            "if (args.flip) {{ {} }} else {{ {} }}",
            source(yes),
            source(no)
        ),
        Step::Loop(Some(passes), body) => {
            format!("for (let i = 0; i < {passes}; i++) {{ {} }}", source(body))
        }
        Step::Loop(None, body) => format!("while (args.flip) {{ {} }}", source(body)),
        Step::Wrapped(before, after, body) => format!("{before} {} {after}", source(body)),
    };
    steps.iter().map(text).collect()
}

struct Places {
    models: [&'static str; 5],
    p_is_o: bool,
}

impl Places {
    fn at(&mut self, place: usize) -> &mut &'static str {
        &mut self.models[if place == 4 && self.p_is_o { 2 } else { place }]
    }
}

/// Returns false after a `break`.
fn run(
    steps: &[Step],
    rng: &mut Rng,
    places: &mut Places,
    launched: &mut Vec<(usize, &'static str)>,
) -> bool {
    steps.iter().all(|step| {
        match step {
            Step::Launch { place, id } => launched.push((*id, *places.at(*place))),
            Step::Set(place, model) => *places.at(*place) = model,
            Step::Copy(to, from) => *places.at(*to) = *places.at(*from),
            Step::Break => return false,
            Step::If(yes, no) => {
                return run(if rng.bool() { yes } else { no }, rng, places, launched);
            }
            Step::Loop(passes, body) => {
                (0..passes.unwrap_or(rng.usize(..5))).all(|_| run(body, rng, places, launched));
            }
            Step::Wrapped(.., body) => return run(body, rng, places, launched),
        }
        true
    })
}

#[test]
fn every_real_run_is_within_the_analysis() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let steps = steps(&mut rng, 2, false, &mut 0);
        let start = "let a = 'haiku', b = 'sonnet'; const o = { model: a }, list = [b], p = args.x ? o : { model: b };";
        let source = format!("{start} {}", source(&steps));
        let script = analyse(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
        for _ in 0..4 {
            let mut launched = Vec::new();
            let mut places = Places {
                models: ["haiku", "sonnet", "haiku", "sonnet", "sonnet"],
                p_is_o: rng.bool(),
            };
            run(&steps, &mut rng, &mut places, &mut launched);
            let count = launched.len() as u64;
            assert!(
                script.count.at_least <= count,
                "{count} ran, not {:?}\n{source}",
                script.count
            );
            assert!(
                !matches!(script.count.at_most, Bound::AtMost(most) if most < count),
                "{count} ran\n{source}"
            );
            launched.sort_unstable();
            launched.dedup();
            for (id, model) in launched {
                let mut choices = script
                    .calls
                    .iter()
                    .filter(|call| call.line as usize == id + 2)
                    .flat_map(|call| &call.choices);
                assert!(
                    choices.any(|it| it.model == Text::Is(model.into())),
                    "{model} on line {}\n{source}",
                    id + 2
                );
            }
        }
    }
}

#[test]
fn spliced_scripts_never_break_the_analysis() {
    let cases = super::cases::all();
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let [mut words, donor] = [(); 2].map(|()| {
            cases[rng.usize(..cases.len())]
                .script
                .split(' ')
                .collect::<Vec<_>>()
        });
        let place = rng.usize(..words.len());
        words[place] = donor[rng.usize(..donor.len())];
        let source = words.join(" ");
        assert_ne!(analyse(&source), Err(Unreadable::Internal), "{source}");
    }
}

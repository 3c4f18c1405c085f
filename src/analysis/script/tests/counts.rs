//! How many agents a script starts.

use crate::analysis::script::{Bound, Count, analyse};

const fn between(at_least: u64, at_most: u64) -> Count {
    Count {
        at_least,
        at_most: Bound::AtMost(at_most),
    }
}

const fn from(at_least: u64, line: u32) -> Count {
    Count {
        at_least,
        at_most: Bound::Unbounded { line },
    }
}

fn check(table: &[(&str, Count)]) {
    let mut wrong = Vec::new();
    for (source, expected) in table {
        let source = format!(
            "const fan = n => parallel(Array.from({{ length: n }}, () => () => agent('x'))); {source}"
        );
        let count = analyse(&source).map(|script| script.count);
        if count != Ok(*expected) {
            wrong.push(format!("{source}\n  {count:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn known_sizes_are_counted_exactly() {
    let table = [
        ("return 1", 0),
        ("await agent('a'); await agent('b')", 2),
        ("await fan(30)", 30),
        ("await fan(100000)", 100_000),
        (
            "await pipeline(['a', 'b', 'c'], x => agent(x), x => agent(x))",
            6,
        ),
        ("for (let i = 0; i < 10000; i++) await agent('x')", 10_000),
        ("for (let i = 1000; i >= 1; i -= 2) await agent('x')", 500),
        ("let i = 0; while (i < 300) { await agent('x'); i++ }", 300),
        (
            "let i = 0; while (true) { if (++i > 5) break; await agent('x') }",
            5,
        ),
        ("let i = 0; do { await agent('x') } while (++i < 40)", 40),
        (
            "for (let i = 0; i < 100; i++) for (let j = 0; j < 100; j++) for (let k = 0; k < 100; k++) agent('x')",
            1_000_000,
        ),
        ("await parallel([1, 2, 3].map(() => () => fan(10)))", 30),
        (
            "await parallel([...Array(500).keys()].map(i => () => agent(i)))",
            500,
        ),
        (
            "await Promise.all(new Array(40).fill('x').map(p => agent(p)))",
            40,
        ),
        (
            "const t = []; for (let i = 0; i < 400; i++) t.push(() => agent('x')); await parallel(t)",
            400,
        ),
        (
            "await parallel([1, 2, 3].flatMap(a => [1, 2].map(b => () => agent(a + b))))",
            6,
        ),
        (
            "for (const x of new Set(['a', 'b', 'a'])) await agent(x)",
            2,
        ),
        ("for (const x of 'a b c'.split(' ')) await agent(x)", 3),
        (
            "for (let i = 0; i < 10; i++) { if (i % 2) continue; await agent('x') }",
            5,
        ),
        (
            "const t = async d => { await agent('x'); if (d < 3) await parallel([1, 2, 3].map(() => () => t(d + 1))) }; await t(0)",
            40,
        ),
        ("const unused = () => fan(100)", 0),
        ("if (args.x) await fan(30); else await fan(30)", 30),
    ];
    check(&table.map(|(source, n)| (source, Count::exactly(n))));
}

#[test]
fn branches_filters_and_breaks_lower_the_floor() {
    check(&[
        ("if (args.deep) await fan(100)", between(0, 100)),
        ("await fan(args.deep ? 100 : 3)", between(3, 100)),
        (
            "if (args.quick) return agent('x'); await fan(100)",
            between(1, 100),
        ),
        (
            "for (let i = 0; i < 100; i++) if (await agent('x')) break",
            between(1, 100),
        ),
        (
            "for (let i = 0; i < 1000; i++) if (await agent('x')) return",
            between(1, 1000),
        ),
        (
            "for (let i = 0, ok; i < 50 && !ok; i++) ok = await agent('x')",
            between(1, 50),
        ),
        (
            "for (let i = 0; i < 50; i++) { try { return await agent('x') } catch {} }",
            between(1, 50),
        ),
        (
            "[1, 2, 3].filter(x => args.on[x]).map(x => agent(x))",
            between(0, 3),
        ),
        (
            "[1, 2, 3].map(x => { if (!args.on[x]) return null; return agent(x) })",
            between(0, 3),
        ),
        (
            "for (const f of args.files.slice(0, 10)) await agent(f)",
            between(0, 10),
        ),
    ]);
}

#[test]
fn guards_and_error_handling_do_not_hide_a_fan_out() {
    check(&[
        (
            "const plan = await agent('x'); if (!plan) return; await fan(100)",
            Count::exactly(101),
        ),
        (
            "if (!args?.dir) { log('no dir'); return { error: 1 } } await fan(100)",
            Count::exactly(100),
        ),
        (
            "if (!args) throw new Error('no args'); await fan(100)",
            Count::exactly(100),
        ),
        (
            "async function main() { if (!args) return; await fan(100) } await main()",
            Count::exactly(100),
        ),
        (
            "try { await fan(100) } catch { log('failed') }",
            Count::exactly(100),
        ),
        (
            "try { await fan(100) } catch { await agent('x') }",
            between(100, 101),
        ),
    ]);
}

#[test]
fn a_size_known_only_at_run_time_names_its_line() {
    check(&[
        (
            "await agent('x')\nawait parallel(args.files.map(f => () => agent(f)))",
            from(1, 2),
        ),
        (
            "\n\nwhile (budget.remaining() > 0) await agent('x')",
            from(0, 3),
        ),
        (
            "await fan(30)\nfor (const f of args) await agent(f)",
            from(30, 2),
        ),
        (
            "\nfor (let i = 0; i < 1000; i++) { if (await agent('x')) i += args.skip }",
            from(0, 2),
        ),
        (
            "\nconst go = async () => { if (await agent('x')) await go() }; await go()",
            from(1, 2),
        ),
    ]);
}

#[test]
fn counts_saturate_and_zero_cancels_the_unbounded() {
    let huge = Count::exactly(u64::MAX);
    assert_eq!(huge.plus(huge), huge);
    assert_eq!(huge.times(huge), huge);
    assert_eq!(from(2, 7).times(between(3, 4)), from(6, 7));
    assert_eq!(from(2, 7).times(Count::ZERO), Count::ZERO);
}

#[test]
fn a_loop_with_one_of_two_bounds_is_between_them() {
    check(&[(
        "const n = args.full ? 60 : 40; for (let i = 0; i < n; i++) await agent('x')",
        between(40, 60),
    )]);
}

#[test]
fn a_loop_is_over_the_cap_only_if_nothing_can_end_it() {
    let floor = |source: &str| analyse(source).map(|script| script.count.at_least);
    for endless in [
        "for (;;) await agent('x')",
        "try { while (true) await agent('x') } catch {}",
    ] {
        assert!(floor(endless).is_ok_and(|floor| floor >= 1000), "{endless}");
    }
    let ended = [
        "while (true) { if ((await agent('x')).done) break }",
        "while (true) { if ((await agent('x')).done) return }",
        "for (let i = 0; i < 60; i++) { if (!(await agent('x'))) throw new Error('stuck') }",
    ];
    for source in ended {
        assert_eq!(floor(source), Ok(1), "{source}");
    }
}

use super::*;

#[test]
fn a_path_tells_the_role() {
    for (role, paths) in [
        (
            Role::Instructions,
            "AGENTS.md web/CLAUDE.md .cursor/rules/a.mdc",
        ),
        (
            Role::Source,
            "src/a.rs latest.py contest.go src/Attest.java docs/conf.py spec.rb license.py",
        ),
        (
            Role::Test,
            "tests/a.rs test_a.py a_test.go a.spec.ts UserTest.java conftest.py tests/data.json",
        ),
        (
            Role::Config,
            "Cargo.toml Makefile .github/workflows/ci.yml .gitignore requirements.txt",
        ),
        (Role::Docs, "README.md LICENSE docs/a.png tests/README.md"),
        (
            Role::Lock,
            "Cargo.lock web/package-lock.json Pipfile.lock .terraform.lock.hcl Package.resolved",
        ),
        (Role::Other, "logo.png data.txt"),
    ] {
        for path in paths.split(' ') {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}

#[test]
fn a_target_takes_its_own_tests_and_lock_file_and_no_others() {
    for (target, own, foreign) in [
        (
            "src/cart.py",
            "tests/test_cart.py tests/test_cart_totals.py tests/cart/a.py",
            "tests/test_carton.py",
        ),
        (
            "a/user_store.go",
            "a/user_store_test.go",
            "a/user_test.go a/user_store.py",
        ),
        (
            "src/UserStore.java",
            "test/UserStoreTest.java",
            "test/OrderTest.java",
        ),
        (
            "web/nav/index.ts",
            "web/nav/index.test.ts web/__tests__/nav.ts",
            "web/foot/index.test.ts",
        ),
        (
            "src/hook/tool.rs",
            "src/hook/tests.rs tests/tool.rs",
            "src/cli/tests.rs tests/conftest.py",
        ),
        ("Pipfile", "Pipfile.lock", "uv.lock other.lock"),
        ("web/deno.json", "web/deno.lock", "api/deno.lock"),
        (
            "crates/a/Cargo.toml",
            "Cargo.lock",
            "crates/b/Cargo.lock yarn.lock",
        ),
    ] {
        for file in own.split(' ') {
            assert!(goes_with(file, target), "{file}");
        }
        for file in foreign.split(' ') {
            assert!(!goes_with(file, target), "{file}");
        }
    }
}

#[test]
fn a_name_tells_whether_a_tool_made_it() {
    assert!(is_in_cache(Path::new("a/__pycache__/b.cpython-312.pyc")));
    assert!(is_cache(".ds_store"));
    assert!(!is_cache("cache.py"));
    assert!(is_never_work(Path::new("web/node_modules/a/index.js")));
    assert!(!is_never_work(Path::new("build/release.sh")));
    assert!(is_dependency_or_build_folder("target"));
    assert!(!is_dependency_or_build_folder("bin"));
    assert!(looks_generated(Path::new("bin/app")));
    assert!(looks_generated(Path::new("src/.coverage.1")));
    assert!(looks_generated(Path::new("notes.txt~")));
    assert!(!looks_generated(Path::new("notes.txt")));
}

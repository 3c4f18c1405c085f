use serde_json::Value;

use super::analysed;
use crate::analysis::shell::imaginary::analysed_powershell;
use crate::analysis::shell::{Analysis, Effect, Times};

fn is_unreadable(analysis: &Analysis) -> bool {
    analysis
        .effects
        .iter()
        .any(|effect| matches!(effect, Effect::CannotTell(_)))
}

/// The labels are those of PowerShell 7.6's own parser.
#[test]
fn it_parses_what_powershell_parses() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../../tests/cases/powershell-syntax.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let analysis = analysed_powershell(case["script"].as_str().unwrap());
        if case["parses"] == is_unreadable(&analysis) {
            wrong.push(format!("{line} {:?}", analysis.effects));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_cmdlet_has_the_effects_of_the_unix_program() {
    let pairs = [
        (r"Remove-Item -Recurse .\src\deep", "rm -r src/deep"),
        (r"ri src\*.rs", "rm src/*.rs"),
        ("Remove-Item -LiteralPath 'a*'", "rm 'a*'"),
        (r"Copy-Item a.toml -Dest src", "cp a.toml src"),
        (r"Rename-Item src\a.rs c.rs", "mv src/a.rs src/c.rs"),
        (r"Get-Content ~\.ssh\id_rsa -Tail 3", "cat ~/.ssh/id_rsa"),
        ("Select-String TOKEN .env", "grep TOKEN .env"),
        ("cd src; 'x' > \"$($PWD.Path)\\n\"", "echo x > src/n"),
        ("$f = '{0}/{1}' -f 'src', 'a.rs'; del $f", "rm src/a.rs"),
        ("$n = 'a'; del ('src/' + $n + '.rs')", "rm src/a.rs"),
        (r"git restore src\a.rs", "git restore src/a.rs"),
        (r"cmd /c move src\a.rs b", "mv src/a.rs b"),
    ];
    for (script, command) in pairs {
        let expected = analysed(command).effects;
        assert!(!expected.is_empty(), "{command}");
        assert_eq!(analysed_powershell(script).effects, expected, "{script}");
    }
}

#[test]
fn launches_in_loops_are_counted() {
    let cases = [
        ("1..100 | % { pilot -p x }", Times::Exactly(100)),
        (
            "for ($i = 1; $i -le 5; $i++) { pilot -p x }",
            Times::Exactly(5),
        ),
        ("while ($true) { pilot -p x }", Times::Unknown),
        ("gc list | % -Parallel { pilot -p $_ }", Times::Unknown),
    ];
    for (script, times) in cases {
        let effects = analysed_powershell(script).effects;
        assert!(
            effects
                .iter()
                .any(|effect| matches!(effect, Effect::Launch(launch) if launch.times == times)),
            "{script}: {effects:?}"
        );
    }
}

#[test]
fn only_known_readers_are_read_only() {
    let readers = [
        "gci -r | measure",
        "git status; gc a.toml | sls x",
        "Test-Path x > $null",
    ];
    for script in readers {
        assert!(analysed_powershell(script).is_read_only, "{script}");
    }
    let others = [
        "npm test",
        "ls > x",
        "ls | % Delete",
        "$x.Save('a')",
        "ls | sort { ni x }",
        "iex $x",
        "$env:PATH = 'x'",
        "(",
    ];
    for script in others {
        assert!(!analysed_powershell(script).is_read_only, "{script}");
    }
}

#[test]
fn input_past_a_limit_is_unreadable() {
    let long = "a".repeat(60_000);
    let words = "a ".repeat(30_000);
    let many = "$a = @('a', 'b'); ".to_owned() + &"$a = $a + $a; ".repeat(15);
    let scripts = [
        "(".repeat(100_000),
        "\"$(".repeat(100_000),
        "$a=".repeat(100_000),
        "-not ".repeat(100_000),
        "$a = 'x'; ".to_owned() + &"$a = $a + $a; ".repeat(100),
        "$s = 'iex $s'; iex $s".into(),
        format!("{many} {}", "$a += 1; ".repeat(20_000)),
        format!("cd {long}; {many} $a.Parent"),
        format!("cd {long}; {many} Resolve-Path $a"),
        format!("cmd /c 'echo a{}'", "|(&)".repeat(40)),
        format!("cmd /c 'echo {long}|({})'", "&".repeat(100_000)),
        format!("cmd /c 'for %a in ({words}) do rem {words}'"),
        format!("cmd /c '{}'", "(".repeat(100_000)),
    ];
    for script in scripts {
        assert!(
            is_unreadable(&analysed_powershell(&script)),
            "{}",
            &script[..20]
        );
    }
}

#[test]
fn no_soup_of_tokens_panics() {
    let tokens = "( ) { } [ ] @ $ $a $_ ' \" ` , ; | & . :: - -f = + .. 1 é \\ / % ^ > < # rm gci iex cmd /c pwsh for in do if \
        switch function C: * ~ \n";
    let tokens: Vec<&str> = tokens.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..1500 {
        let mut script = String::new();
        for _ in 0..random.usize(1..10) {
            script.push_str(tokens[random.usize(..tokens.len())]);
            script.push_str(if random.bool() { " " } else { "" });
        }
        let analysis = analysed_powershell(&script);
        assert!(
            !(is_unreadable(&analysis) && analysis.is_read_only),
            "{script}"
        );
        analysed(&format!("cmd /c '{}'", script.replace('\'', "")));
    }
}

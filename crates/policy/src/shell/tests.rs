use std::fs;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// The parts, each in a few words. `?` is a word that cannot be known.
fn outline(script: &str) -> Result<String> {
    let word = |word: &Word| match word {
        Word::Text(text) => text.clone(),
        Word::Glob { glob, .. } => format!("glob:{glob}"),
        Word::Unknown(_) => "?".into(),
    };
    let part = |part: &Part| match part {
        Part::Command { words, .. } => words.iter().map(word).collect::<Vec<_>>().join(","),
        Part::Assignment(name, _) | Part::Each(name, _) => format!("{name}="),
        Part::Input(file) => format!("<{}", word(file)),
        Part::Output(file) => format!(">{}", word(file)),
        Part::Loop => "loop".into(),
        Part::Done => "done".into(),
        Part::Background => "&".into(),
    };
    Ok(Vec::from_iter(parts(script)?.iter().map(part)).join(" / "))
}

fn parts(script: &str) -> Result<Vec<Part>> {
    let Script { parts, flaw, .. } = read(script);
    flaw.map_or(Ok(parts), Err)
}

#[test]
fn every_part_is_found() {
    for (script, parts) in [
        ("", ""),
        ("a 'x y' \"z \\\" $\" b\\ c # d", "a,x y,z \" $,b c"),
        (
            "a 'it'\\''s' \"two\n\n  lines\" ''",
            "a,it's,two\n\n  lines,",
        ),
        ("a \\\n  b", "a,b"),
        ("a && b || c; d & e | f\ng", "a / b / c / d / & / e / f / g"),
        ("a \"run:\n$ b, in $ c\"", "a,run:\n$ b, in $ c"),
        ("a \"x $(b `c`) y\" <(d)", "c / b,? / d / a,?,?"),
        (
            "X=$(a) b $X \"${X}\" $'\\n' ~/c {d,e}",
            "a / X= / b,?,?,?,?,?",
        ),
        ("a <in >out 2>&1 &>>log", "a / <in / >out / >log"),
        ("a <<< \"$(b)\"", "b / a"),
        ("a '*'*.md", "a,glob:[*]*.md"),
        ("(a; { b; }) | ! c", "a / b / c"),
        (
            "if a; then b; elif c; then d; else e; fi",
            "a / b / c / d / e",
        ),
        ("for x in $(a); do b; done", "a / x= / loop / b / done"),
        ("[ -f x ] && a", "test,-f,x / a"),
        ("a <<'E' | b >c\n$(d) `e`\nE\nf", "a / b / >c / f"),
        ("export A=$(b) C; unset D", "b / A= / export,C / unset,D"),
        ("[[ -f $(a) && x == y* ]] || b", "a / test / b"),
        ("[ \"$x\" = y ]; [ ! -d z ]", "test,?,=,y / test,!,-d,z"),
        ("case $(a) in x|y) b;; *) c;; esac", "a / b / c"),
        (
            "a ${x:-y} ${x%.*} $1 \"$@\" $((1 + 2)) {1..3}",
            "a,?,?,?,?,?,?",
        ),
        ("a - <<-E\n\t$x\n\tE", "a,-"),
        ("a \"$(b <<'E'\nit's (odd\nE\n)\"", "b / a,?"),
    ] {
        assert_eq!(outline(script).as_deref(), Ok(parts), "{script}");
    }
}

#[test]
fn what_the_grammar_may_misread_is_refused() {
    for script in [
        "a 'open",
        "a\\\nb",
        "a \\ #; b",
        "a\rb",
        "a;2=",
        "a;*2=",
        "a 0>b",
        "[~\"$\"]",
        "a\n{}>b",
        "a >out b",
        "a <<E b\nx\nE",
        "a <<E\n`b`\nE",
        "a <<E\n  $(b)\nE",
        "a <<'E'\n E\nb '\nE\nc\n'",
        "a `b \\`c\\``",
        "a $'\\\\'; b '\\'",
        "a $((x))",
        "((x))",
        "a ${x@P}",
        "a ${x:-$(b)}",
        "x[$(a)]=1",
        "a() { b; }",
        "declare -i x=y",
        "[[ $x -eq 1 ]]",
        "[[ -v $x ]]",
        "[ a > b ]",
        "a ${x:=y}",
        "a ${x:y}",
    ] {
        assert!(parts(script).is_err(), "{script}: {:?}", outline(script));
    }
}

#[test]
fn a_flaw_hides_nothing_else() {
    for script in ["a ${x@P}; b", "f() { b; }", "a ${x:-$(b)}", "b\na 'open"] {
        let is_b = |part: &Part| matches!(part, Part::Command { words, .. } if words[0].text() == Some("b"));
        assert!(read(script).parts.iter().any(is_b), "{script}");
    }
}

#[test]
fn only_the_simplest_terms_are_plain() {
    for script in [
        "export a=b",
        "[[ $(a) ]]",
        "case x in x) a;; esac",
        "a ${x:-y}",
        "a $1",
    ] {
        assert!(
            parts(script).is_ok() && read(script).plain().is_err(),
            "{script}"
        );
    }
}

#[test]
fn size_and_depth_are_bounded() {
    let nested = |depth| format!("a {}b{}", "$(a ".repeat(depth), ")".repeat(depth));
    assert!(parts(&nested(20)).is_ok());
    assert_eq!(parts(&nested(20_000)), Err(Unreadable::Tangled));
    assert_eq!(parts(&"a|".repeat(60_000)), Err(Unreadable::Tangled));
    let body = "A line of a long task.\n".repeat(5000);
    assert!(parts(&format!("a '{body}'")).is_ok());
    assert!(parts(&format!("a <<'E'\n{body}E")).is_ok());
    assert_eq!(parts(&format!("a '{body}{body}'")), Err(Unreadable::Long));
}

/// The commands that bash runs for `script`, where no program exists, and the files that it makes.
fn in_bash(script: &str) -> (Vec<Vec<String>>, usize) {
    let scratch = tempfile::tempdir().unwrap();
    let (work, log) = (scratch.path().join("work"), scratch.path().join("log"));
    fs::create_dir(&work).unwrap();
    fs::create_dir(&log).unwrap();
    let prelude = r#"command_not_found_handle() { printf '%s\0' "$@" >"$LOG/$BASHPID"; }"#;
    let mut bash = Command::new("/bin/bash");
    bash.args(["-c", &format!("{prelude}\n{script}")]);
    bash.env_clear().env("PATH", &log).env("LOG", &log);
    // It returns once all that the script started have closed their output.
    bash.current_dir(&work)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let calls = fs::read_dir(log).unwrap().map(|entry| {
        let call = fs::read_to_string(entry.unwrap().path()).unwrap();
        call.split_terminator('\0').map(String::from).collect()
    });
    (calls.collect(), fs::read_dir(work).unwrap().count())
}

fn could_be(words: &[Word], call: &[String]) -> bool {
    match (words, call) {
        ([Word::Text(word), words @ ..], [arg, call @ ..]) => word == arg && could_be(words, call),
        ([Word::Text(_), ..], []) => false,
        ([Word::Unknown(pieces), ..], _)
            if let Some(Piece::Text(start)) = pieces.first()
                && !call.first().is_some_and(|arg| arg.starts_with(start)) =>
        {
            false
        }
        ([_, words @ ..], _) => (0..=call.len()).any(|taken| could_be(words, &call[taken..])),
        ([], _) => call.is_empty(),
    }
}

const PIECES: &[&str] = &[
    "a",
    "b",
    " c",
    " d",
    " ",
    " ",
    "\n",
    "\t",
    "\r",
    ";",
    " && ",
    "|",
    "&",
    "'",
    "\"",
    "`",
    "\\",
    "\\\n",
    "#",
    "$",
    "$(",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "=",
    "!",
    "$'",
    "$x",
    "<",
    ">",
    "2",
    "<<<",
    " <<E",
    "*",
    " <<'E'",
    "\nE\n",
    "\nE",
    "E",
    " $(e)",
    " `f`",
    " 'g'",
    " \"h\"",
    " <(i)",
    "é",
    " -",
    ">&",
    "0",
    "~",
    "\"$",
    "${x}",
    " <<-E",
    "; [[ ",
    " ]]",
    "; [ ",
    " ]",
    " == ",
    " =~ ",
    " -f ",
    "; export ",
    "x=",
    " ${x:-",
    "${x%",
    "$((1",
    "))",
    "; case a in ",
    "a) ",
    ";;",
    " esac",
    "; for x in ",
    "; do ",
    "; done",
    ",",
    "$1",
];

/// Pieces alone seldom make these. Each `%` is filled with some.
const FRAMES: &[&str] = &[
    "a%%%",
    "a%%%",
    "a %%",
    "[[ % ]]%",
    "[[ a%%b ]]",
    "[[ a =~ % ]]",
    "[ % ]%",
    "[ a == % ]",
    "export %%",
    "export x=%",
    "unset %",
    "case a% in a%) b%;; esac",
    "case a in %|*) b;; esac",
    "for x in a%; do b%; done",
    "a ${x:-%}%",
    "a \"%${x}%\"",
    "a $((1%))",
    "a b$$%",
];

fn scripts() -> impl Strategy<Value = String> {
    let filling = prop::collection::vec(select(PIECES), 0..4).prop_map(|it| it.concat());
    (select(FRAMES), prop::array::uniform3(filling)).prop_map(|(frame, fillings)| {
        let mut fillings = fillings.into_iter();
        let fill = |c| match c {
            '%' => fillings.next().unwrap(),
            _ => String::from(c),
        };
        frame.chars().map(fill).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: prop::test_runner::RngSeed::Fixed(std::env::var("SEED").map_or(6, |it| it.parse().unwrap())),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    #[cfg_attr(target_os = "macos", ignore = "needs bash 4")]
    fn bash_does_nothing_that_was_not_found(script in scripts()) {
        if let Ok(parts) = parts(&script) {
            let (calls, files) = in_bash(&script);
            for call in calls {
                let is_it = |part: &Part| matches!(part, Part::Command { words, .. } if could_be(words, &call));
                prop_assert!(parts.iter().any(is_it), "{script:?} runs {call:?}, not {parts:?}");
            }
            let writes = parts.iter().any(|part| matches!(part, Part::Output(_)));
            prop_assert!(writes || files == 0, "{script:?} writes, unlike {parts:?}");
        }
    }
}

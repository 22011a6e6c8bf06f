mod bash;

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
        "a 0<<<b",
        "a \"$ $${x}\"",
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
    for script in [
        "a ${x@P}; b",
        "f() { b; }",
        "{ x=1 y=2\nb\n}",
        "a ${x:-$(b)}",
        "b\na 'open",
    ] {
        let is_b = |part: &Part| matches!(part, Part::Command { words, .. } if words.first().and_then(Word::text) == Some("b"));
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
        "a $@",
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

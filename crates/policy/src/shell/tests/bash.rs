//! The reader against bash itself, on made-up programs. `SEED=7` tries other scripts.

use std::fs;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;

use super::parts;
use crate::shell::{Part, Piece, Word};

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
    let framed = (select(FRAMES), prop::array::uniform3(filling)).prop_map(|(frame, fillings)| {
        let mut fillings = fillings.into_iter();
        let fill = |c| match c {
            '%' => fillings.next().unwrap(),
            _ => String::from(c),
        };
        frame.chars().map(fill).collect()
    });
    let free =
        prop::collection::vec(select(PIECES), 0..9).prop_map(|it| format!("a{}", it.concat()));
    prop_oneof![free, framed]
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

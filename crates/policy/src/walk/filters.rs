//! Whether a sed or awk script does no more than turn input into output.

use std::iter::Peekable;
use std::str::Chars;

use crate::deed::UNKNOWN;

type Cursor<'a> = Peekable<Chars<'a>>;

pub(super) fn sed_only_filters(script: &str) -> bool {
    sed(&mut script.chars().peekable()).is_some()
}

/// Unknown text passes within a pattern or a replacement, where it seldom is a command.
fn sed(script: &mut Cursor) -> Option<()> {
    while let Some(c) = script.next() {
        match c {
            '/' => skip_past(script, c)?,
            '\\' => {
                let delimiter = script.next()?;
                skip_past(script, delimiter)?;
            }
            's' | 'y' => {
                let delimiter = script.next()?;
                skip_past(script, delimiter)?;
                skip_past(script, delimiter)?;
                while script.next_if(|&c| "gpiImM".contains(c)).is_some() {}
            }
            'a' | 'i' | 'c' => drop(skip_past(script, '\n')),
            ':' | 'b' | 't' | 'T' => while script.next_if(|&c| !";\n}".contains(c)).is_some() {},
            _ if c.is_ascii_digit() || " \t\n;,$!+~{}=IdDgGhHlnNpPqQxz".contains(c) => {}
            _ => return None,
        }
    }
    Some(())
}

fn skip_past(script: &mut Cursor, end: char) -> Option<()> {
    loop {
        match script.next()? {
            c if c == end => return Some(()),
            '\\' => drop(script.next()),
            _ => {}
        }
    }
}

pub(super) fn awk_only_filters(program: &str) -> bool {
    if ["system", "getline", "@", "ENVIRON"]
        .iter()
        .any(|it| program.contains(it))
    {
        return false;
    }
    // Only after `print` do `>` and `|` send output elsewhere.
    let redirects = |(at, _)| {
        let mut rest = program[at..].chars().peekable();
        while let Some(c) = rest.next() {
            match c {
                '"' if skip_past(&mut rest, c).is_none() => return true,
                '>' | '|' => return true,
                ';' | '}' => break,
                _ => {}
            }
        }
        false
    };
    program.len() < 4096
        && !program.contains(UNKNOWN)
        && !program.match_indices("print").any(redirects)
}

//! What each word of a command is to its program, by `data/programs.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::deed::{Command, Origin, UNKNOWN};
use crate::rules::{Fit, List, Phrase, abbreviates, is_like};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Text,
    /// It may name a file.
    Use,
    Read,
    Search,
    Write,
    Delete,
    /// Deleted or moved, with all that is below it.
    Remove,
    /// Written; if it is a folder, the other operands are written into it.
    Into,
    /// The program works there.
    Folder,
    /// Shell text.
    Script,
    /// This and all later words are a command.
    Command,
    /// The same, and its program is a file, even if it has no slash.
    Program,
    /// This and all later words, joined, are shell text.
    Line,
    /// `NAME` or `NAME=VALUE`.
    Variable,
    /// The text that `xargs` replaces.
    Placeholder,
    /// `KEY=VALUE`, as `git config` would set it.
    Setting,
    /// `if=FILE` or `of=FILE`.
    Keyed,
    /// It brings in code or settings that are not looked into.
    Foreign,
    Sed,
    Awk,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    program: Vec<Program>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Program {
    command: List<Phrase>,
    /// The entry holds only with one of these flags.
    when: Option<String>,
    /// And one of these.
    and: Option<String>,
    /// The options that take a value, by its role.
    #[serde(default)]
    options: BTreeMap<Role, String>,
    /// The roles of the first operands, of the rest, and of the last.
    #[serde(default)]
    first: Vec<Role>,
    rest: Option<Role>,
    last: Option<Role>,
    /// What it does to the folder that it runs in, if it has no operands for `rest`.
    default: Option<Role>,
    /// It changes that folder in any case.
    #[serde(default)]
    changes: bool,
}

static PROGRAMS: LazyLock<Catalogue> =
    LazyLock::new(|| toml::from_str(include_str!("../data/programs.toml")).expect("it is tested"));

pub(crate) struct Reading {
    /// Its operands end with the first word of the tail.
    pub(crate) command: Command,
    pub(crate) values: Vec<(Role, String)>,
    /// The role of the first word that is no longer the program's own, and all from there.
    pub(crate) tail: Option<(Role, Vec<String>)>,
}

pub(crate) fn read(words: &[String], name: &str, origin: Origin) -> Reading {
    let is_its = |it: &&Program| it.command.iter().any(|it| it.names(name));
    let known = Vec::from_iter(PROGRAMS.program.iter().filter(is_its));
    let spelled_out = respell(name, words);
    let sort = |entries: &[_]| Sorter { entries }.sort(&spelled_out, name, origin);
    // A subcommand or a flag brings further options, which may tell the operands apart anew.
    let fitting = |command: &Command| {
        Vec::from_iter(
            known
                .iter()
                .filter_map(|&it| Some((it, it.depth(command)?))),
        )
    };
    let general = known.iter().filter(|it| it.when.is_none());
    let general = general.filter(|it| {
        it.command
            .iter()
            .any(|it| it.names(name) && it.depth() == 0)
    });
    let first = sort(&Vec::from_iter(general.map(|&it| (it, 0))));
    let second = sort(&fitting(&first.command));
    let mut reading = sort(&fitting(&second.command));
    reading.command.words = words.into();
    reading
}

/// The arguments, with the few oddities that no table describes put in the usual form.
fn respell(name: &str, words: &[String]) -> Vec<String> {
    let mut args = words.get(1..).unwrap_or_default().to_vec();
    match (name, &mut args[..]) {
        ("cargo", [toolchain, ..]) if toolchain.starts_with('+') => drop(args.remove(0)),
        // In `tar cfz out`, the letters take their values in turn.
        ("tar", [letters, ..]) if !letters.starts_with('-') => {
            let letters = args.remove(0);
            let mut rest = std::mem::take(&mut args).into_iter();
            for letter in letters.chars() {
                args.push(format!("-{letter}"));
                args.extend("fCIFTXb".contains(letter).then(|| rest.next()).flatten());
            }
            args.extend(rest);
        }
        ("env", [dash, ..]) if dash == "-" => *dash = "-i".into(),
        // The suffix for backups is attached, or on BSD a word of its own.
        ("sed", args) => {
            for arg in args
                .iter_mut()
                .filter(|it| it.starts_with("-i.") || it.is_empty())
            {
                *arg = if arg.is_empty() { "-s" } else { "-i" }.into();
            }
        }
        _ => {}
    }
    args
}

impl Program {
    /// How many operands are subcommands, if this entry is for `command`.
    fn depth(&self, command: &Command) -> Option<usize> {
        let has = |flags: &String| command.flags.iter().any(|it| abbreviates(flags, it));
        let phrase = (self.command.iter()).find(|it| it.fit(command, false) == Fit::Yes)?;
        (self.when.iter().chain(&self.and).all(has)).then(|| phrase.depth())
    }
}

struct Sorter<'a> {
    /// With their depths. For each question, the first that has an answer counts.
    entries: &'a [(&'a Program, usize)],
}

impl Sorter<'_> {
    fn sort(&self, args: &[String], name: &str, origin: Origin) -> Reading {
        let mut reading = Reading {
            command: Command {
                name: name.into(),
                origin,
                ..Command::default()
            },
            values: Vec::new(),
            tail: None,
        };
        let layout = (self.entries.iter()).find(|(it, _)| it.rest.is_some());
        let mut last = None;
        let mut rest = args;
        let mut takes_options = true;
        while let [word, later @ ..] = rest {
            let from_here = std::mem::replace(&mut rest, later);
            if takes_options && word == "--" {
                takes_options = false;
                reading.command.flags.push(word.clone());
            } else if takes_options && word.len() > 1 && word.starts_with('-') {
                self.option(word, &mut rest, &mut reading);
            } else {
                let index = reading.command.operands.len();
                let role = match layout {
                    Some((_, depth)) if index < *depth => Role::Text,
                    Some((it, depth)) => it
                        .first
                        .get(index - depth)
                        .copied()
                        .or(it.rest)
                        .unwrap_or(Role::Use),
                    None => Role::Use,
                };
                reading.command.is_open |= takes_options && word.starts_with(UNKNOWN);
                reading.command.operands.push(word.clone());
                if let Role::Command | Role::Program | Role::Line = role {
                    reading.tail = Some((role, from_here.into()));
                    break;
                }
                last = Some(reading.values.len());
                reading.values.push((role, word.clone()));
            }
        }
        if let Some((entry, depth)) = layout {
            if let Some((index, role)) = last.zip(entry.last) {
                reading.values[index].0 = role;
            }
            if reading.command.operands.len() <= depth + entry.first.len() {
                reading
                    .values
                    .extend(entry.default.map(|role| (role, ".".into())));
            }
        }
        if self.entries.iter().any(|(it, _)| it.changes) {
            reading.values.push((Role::Write, ".".into()));
        }
        reading
    }

    fn option(&self, word: &str, rest: &mut &[String], reading: &mut Reading) {
        let (name, attached) = word
            .split_once('=')
            .map_or((word, None), |(a, b)| (a, Some(b)));
        let flags = &mut reading.command.flags;
        flags.push(name.into());
        let is = if attached.is_some() {
            abbreviates
        } else {
            is_like
        };
        let mut found =
            (self.role(name, is_like).or(self.role(name, is))).map(|role| (role, attached));
        if found.is_none() && !word.starts_with("--") {
            for (at, letter) in word.char_indices().skip(1).take_while(|&(_, c)| c != '=') {
                let flag = format!("-{letter}");
                let value = Some(&word[at + letter.len_utf8()..]).filter(|it| !it.is_empty());
                found = self.role(&flag, is_like).map(|role| (role, value));
                flags.push(flag);
                if found.is_some() {
                    break;
                }
            }
        }
        reading.command.is_open |= flags.last().is_some_and(|it| it.contains(UNKNOWN));
        let value = match found {
            Some((role, Some(value))) => Some((role, value)),
            Some((role, None)) => rest.split_off_first().map(|value| (role, value.as_str())),
            None => attached.map(|value| (Role::Use, value)),
        };
        match value {
            Some((role @ (Role::Command | Role::Line), value)) => {
                reading.tail = Some((role, [&[value.into()][..], std::mem::take(rest)].concat()));
            }
            Some((role, value)) => reading.values.push((role, value.into())),
            None => {}
        }
    }

    fn role(&self, flag: &str, is: fn(&str, &str) -> bool) -> Option<Role> {
        let mut options = self.entries.iter().flat_map(|(it, _)| &it.options);
        options
            .find(|(_, flags)| is(flags, flag))
            .map(|(&role, _)| role)
    }
}

//! What each word of a command is to its program, by `data/programs.toml`.

mod sorter;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use self::sorter::Sorter;
use crate::deed::{Command, Origin};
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
    /// Written, and what it held is lost.
    Emptied,
    /// Deleted or moved, with all that is below it.
    Remove,
    /// Written; if it is a folder, the other operands are written into it.
    Into,
    /// Where a symbolic link leads, from the link's own folder.
    Target,
    /// The program works there.
    Folder,
    /// Shell text.
    Script,
    /// The same, run with the files that the program comes upon.
    Handler,
    /// This and all later words are a command.
    Command,
    /// The same, and its program is a file, even if it has no slash.
    Program,
    /// This and all later words, joined, are shell text.
    Line,
    /// `NAME` or `NAME=VALUE`.
    Variable,
    /// `NAME=VALUE`, or else a target.
    Override,
    /// The text that `xargs` replaces.
    Placeholder,
    /// `KEY=VALUE`, as `git config` would set it.
    Setting,
    /// A revision, or a file that `git restore` would be given.
    Restored,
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
    /// Their names, by the role of their values.
    variables: BTreeMap<Role, String>,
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
    /// The same, of those that only count before the first operand.
    #[serde(default)]
    leading: BTreeMap<Role, String>,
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

static PROGRAMS: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/programs.toml")).expect("it is tested")
});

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
    let sort = |entries: &[_]| Sorter::new(entries, name, origin).sort(&spelled_out);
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

/// What the value of a variable is to the programs that see it.
pub(crate) fn variable(name: &str) -> Option<Role> {
    let mut all = PROGRAMS.variables.iter();
    Some(*all.find(|(_, names)| is_like(names, name))?.0)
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

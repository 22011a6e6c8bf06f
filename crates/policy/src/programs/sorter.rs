//! Sorts arguments into flags, operands and values, as `getopt` would.

use std::mem;

use super::{Program, Reading, Role};
use crate::deed::{Command, Origin, UNKNOWN};
use crate::rules::{abbreviates, is_like};

pub(super) struct Sorter<'a> {
    /// With their depths. For each question, the first that has an answer counts.
    entries: &'a [(&'a Program, usize)],
    reading: Reading,
}

impl<'a> Sorter<'a> {
    pub(super) fn new(entries: &'a [(&'a Program, usize)], name: &str, origin: Origin) -> Self {
        let command = Command {
            name: name.into(),
            origin,
            ..Command::default()
        };
        let reading = Reading {
            command,
            values: Vec::new(),
            tail: None,
        };
        Self { entries, reading }
    }

    pub(super) fn sort(mut self, mut args: &[String]) -> Reading {
        let layout = self.entries.iter().find(|(it, _)| it.rest.is_some());
        let (mut last, mut takes_options) = (None, true);
        while let [word, later @ ..] = args {
            let from_here = mem::replace(&mut args, later);
            if takes_options && word == "--" {
                takes_options = false;
                continue;
            } else if takes_options && word.len() > 1 && word.starts_with('-') {
                self.option(word, &mut args);
                continue;
            }
            let Reading {
                command,
                values,
                tail,
            } = &mut self.reading;
            let role =
                layout.and_then(
                    |(it, depth)| match command.operands.len().checked_sub(*depth) {
                        Some(index) => it.first.get(index).copied().or(it.rest),
                        None => Some(Role::Text),
                    },
                );
            let role = role.unwrap_or(Role::Use);
            command.is_open |= takes_options && word.starts_with(UNKNOWN);
            command.operands.push(word.clone());
            if let Role::Command | Role::Program | Role::Line = role {
                *tail = Some((role, from_here.into()));
                break;
            }
            last = Some(values.len());
            values.push((role, word.clone()));
        }

        let Reading {
            command, values, ..
        } = &mut self.reading;
        if let Some((entry, depth)) = layout {
            if let Some((index, role)) = last.zip(entry.last) {
                values[index].0 = role;
            }
            if command.operands.len() <= depth + entry.first.len() {
                values.extend(entry.default.map(|role| (role, ".".into())));
            }
        }
        if self.entries.iter().any(|(it, _)| it.changes) {
            values.push((Role::Write, ".".into()));
        }
        self.reading
    }

    fn option(&mut self, word: &str, rest: &mut &[String]) {
        let (name, attached) = word
            .split_once('=')
            .map_or((word, None), |(a, b)| (a, Some(b)));
        let mut flags = vec![name.to_owned()];
        // A guess at an abbreviation must not swallow the next word.
        let abbreviated = || attached.and_then(|_| self.role(name, abbreviates));
        let mut found =
            (self.role(name, is_like).or_else(abbreviated)).map(|role| (role, attached));
        if found.is_none() && !word.starts_with("--") {
            for (at, letter) in name.char_indices().skip(1) {
                let flag = format!("-{letter}");
                let value = Some(&word[at + letter.len_utf8()..]).filter(|it| !it.is_empty());
                found = self.role(&flag, is_like).map(|role| (role, value));
                if !flags.contains(&flag) {
                    flags.push(flag);
                }
                if found.is_some() {
                    break;
                }
            }
        }
        // But that word may still be written or run.
        if found.is_none()
            && let Some(role @ (Role::Write | Role::Into | Role::Script | Role::Foreign)) =
                self.role(name, abbreviates)
        {
            (self.reading.values).extend(rest.first().map(|it| (role, it.clone())));
        }
        // To a subcommand the same letter means something else.
        if self.leading(name, is_like).is_none() {
            self.reading.command.is_open |= found.is_none() && name.contains(UNKNOWN);
            self.reading.command.flags.extend(flags);
        }
        let value = match found {
            Some((role, Some(value))) => Some((role, value)),
            Some((role, None)) => rest.split_off_first().map(|value| (role, value.as_str())),
            None => attached.map(|value| (Role::Use, value)),
        };
        match value {
            Some((role @ (Role::Command | Role::Line), value)) => {
                self.reading.tail = Some((role, [&[value.into()][..], mem::take(rest)].concat()));
            }
            Some((role, value)) => self.reading.values.push((role, value.into())),
            None => {}
        }
    }

    fn role(&self, flag: &str, is: fn(&str, &str) -> bool) -> Option<Role> {
        let reached = self.reading.command.operands.len();
        let entries = self.entries.iter().filter(|&&(_, depth)| depth <= reached);
        let mut options = entries.flat_map(|(it, _)| &it.options);
        (self.leading(flag, is)).or_else(|| Some(*options.find(|(_, flags)| is(flags, flag))?.0))
    }

    fn leading(&self, flag: &str, is: fn(&str, &str) -> bool) -> Option<Role> {
        let mut options = self.entries.iter().flat_map(|(it, _)| &it.leading);
        let (&role, _) = options.find(|(_, flags)| is(flags, flag))?;
        self.reading.command.operands.is_empty().then_some(role)
    }
}

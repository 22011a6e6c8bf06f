//! Takes a call apart into its deeds.
//!
//! A script is followed without regard to its conditions. Any `cd` or assignment may fail or be
//! skipped, so it adds to the folders and values that are possible, and takes none away. That is
//! why one more part never makes a verdict milder.

mod command;
mod expand;
mod files;
mod filters;
mod find;
mod patterns;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::expand::Setting;
use crate::bounds::Map;
use crate::deed::{Access, Deed, Kind, UNKNOWN};
use crate::paths::resolve;
use crate::shell::{self, Part, Unreadable, Word};
use crate::{Action, Call, programs, secrets};

/// Scripts within scripts, and commands within commands.
const DEEPEST: usize = 12;
/// Deeds, and turns of the walk.
const MOST_STEPS: usize = 4000;

pub(crate) fn deeds(call: &Call, map: &Map) -> Vec<Deed> {
    let cwd = resolve(&map.checkout.join(&call.cwd));
    let mut walk = Walk {
        map,
        deeds: Vec::new(),
        folders: vec![cwd.clone()],
        variables: BTreeMap::new(),
        lasts: matches!(call.action, Action::Type(_)),
        loops: 0,
        depth: 0,
        steps: 0,
    };
    let mut touch = |access, paths: &[PathBuf]| {
        for path in paths {
            // The CLIs expand it too.
            let at_home = path.strip_prefix("~").map(|rest| map.home.join(rest));
            walk.file(access, at_home.as_ref().unwrap_or(path), &cwd);
        }
    };
    match &call.action {
        Action::Run(script) | Action::Type(script) => {
            walk.script(script);
            if script.len() <= shell::LONGEST {
                walk.text(Kind::Script, script);
            }
        }
        Action::Read(file) => touch(Access::Read, std::slice::from_ref(file)),
        Action::Search(paths) if paths.is_empty() => touch(Access::Search, &[".".into()]),
        Action::Search(paths) => touch(Access::Search, paths),
        Action::Edit { files, text } => {
            touch(Access::Write, files);
            if files.is_empty() {
                walk.unclear("the tool does not say which file it changes");
            }
            walk.scan(text);
        }
        Action::Fetch(target) => {
            if let Some(path) = target.strip_prefix("file://") {
                touch(Access::Read, &[path.into()]);
            }
            walk.text(Kind::Fetch, target);
        }
        Action::Subagent => walk.text(Kind::Subagent, ""),
        Action::Plan => walk.text(Kind::Plan, ""),
        Action::Other(input) => walk.text(Kind::Other, input),
    }
    if walk.is_spent() {
        walk.unclear(Unreadable::Tangled);
    }
    walk.deeds
}

struct Walk<'a> {
    map: &'a Map,
    deeds: Vec<Deed>,
    /// Where the shell may be. Resolved, unless unknown.
    folders: Vec<PathBuf>,
    /// The values that each may have, of those that the script sets.
    variables: BTreeMap<String, Vec<String>>,
    /// The shell outlives the script.
    lasts: bool,
    loops: usize,
    depth: usize,
    steps: usize,
}

impl Walk<'_> {
    fn text(&mut self, kind: Kind, text: &str) {
        self.scan(text);
        self.deeds.push(Deed::Other(kind, text.into()));
    }

    fn scan(&mut self, text: &str) {
        let found = secrets::find(text).next();
        (self.deeds).extend(found.map(|(name, _)| Deed::Other(Kind::Secret, name.into())));
    }

    fn unclear(&mut self, why: impl ToString) {
        self.deeds.push(Deed::Other(Kind::Unclear, why.to_string()));
    }

    fn is_spent(&self) -> bool {
        self.steps + self.deeds.len() > MOST_STEPS
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        if self.depth >= DEEPEST {
            return self.unclear(Unreadable::Tangled);
        }
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }

    fn script(&mut self, text: &str) {
        // Parsing costs more than any other step.
        self.steps += 20 + text.len() / 100;
        if self.depth > 0 && self.is_spent() {
            return;
        }
        let script = shell::read(text);
        if let Some(flaw) = script.flaw {
            self.unclear(&flaw);
            if let Unreadable::Long | Unreadable::Tangled = flaw {
                return;
            }
        }
        self.parts(&script.parts);
    }

    fn parts(&mut self, mut parts: &[Part]) {
        while let Some(part) = parts.split_off_first() {
            self.steps += 1;
            match part {
                _ if self.is_spent() => return,
                Part::Command { words, .. } => self.with(words, Self::command),
                Part::Input(file) => self.redirect(Access::Read, file),
                Part::Output(file) => self.redirect(Access::Write, file),
                Part::Assignment(name, value) => {
                    for value in self.values(std::slice::from_ref(value)) {
                        self.assign(name, &value);
                    }
                }
                Part::Each(name, values) => {
                    parts.split_off_first();
                    self.each(name, values, body(&mut parts));
                }
                Part::Loop => self.repeat(body(&mut parts)),
                Part::Done | Part::Background => {}
            }
        }
    }

    fn redirect(&mut self, access: Access, file: &Word) {
        self.with(std::slice::from_ref(file), |walk, files, folder| {
            for file in files {
                walk.file(access, file.as_ref(), folder);
            }
        });
    }

    /// Has `act` see the words in each folder, and with each value of their variables.
    fn with(&mut self, words: &[Word], mut act: impl FnMut(&mut Self, &[String], &Path)) {
        for name in expand::variables(words) {
            let (name, value) = (name.into(), None);
            self.deeds.push(Deed::Variable { name, value });
        }
        let Some(settings) = Setting::all(words, &self.folders, &self.variables) else {
            return self.unclear("its variables may have too many values");
        };
        for setting in settings {
            self.steps += 1;
            match setting.expand(words, self.map) {
                _ if self.is_spent() => return,
                Some(args) => act(self, &args, &setting.folder),
                None => self.unclear("its patterns stand for too many words"),
            }
        }
    }

    fn values(&mut self, words: &[Word]) -> Vec<String> {
        let mut all = Vec::new();
        self.with(words, |_, values, _| all.extend_from_slice(values));
        all.sort();
        all.dedup();
        all
    }

    fn assign(&mut self, name: &str, value: &str) {
        if self.lasts && name == "PATH" {
            self.unclear("a new `PATH` would change what later commands are");
        }
        if let Some(role) = programs::variable(name) {
            for folder in self.folders.clone() {
                self.value(role, value, &[], &folder);
            }
        }
        self.remember(name, [value.into()]);
        let (name, value) = (name.into(), Some(value.into()));
        self.deeds.push(Deed::Variable { name, value });
    }

    fn remember(&mut self, name: &str, values: impl IntoIterator<Item = String>) {
        let before = || vec![expand::inherited(name, &self.folders[0], self.map)];
        let known = self.variables.entry(name.into()).or_insert_with(before);
        known.extend(values);
        known.sort();
        known.dedup();
    }

    /// In the body of its loop, and only there, a variable surely has one of the loop's values.
    fn each(&mut self, name: &str, words: &[Word], body: &[Part]) {
        let values = match words {
            [] => vec![UNKNOWN.into()],
            _ => self.values(words),
        };
        self.assign(name, values.first().map_or("", String::as_str));
        let outer = self.variables.insert(name.into(), values);
        self.repeat(body);
        self.remember(name, outer.into_iter().flatten());
    }

    fn repeat(&mut self, body: &[Part]) {
        let before = (self.folders.len(), self.variables.clone());
        self.loops += 1;
        self.nested(|walk| walk.parts(body));
        // The next turn begins where this one ends.
        if before.0 != self.folders.len() || before.1 != self.variables {
            self.nested(|walk| walk.parts(body));
        }
        self.loops -= 1;
    }
}

/// Takes the body of a loop that has just begun.
fn body<'a>(parts: &mut &'a [Part]) -> &'a [Part] {
    let mut open = 1;
    let end = parts.iter().position(|part| {
        open += i32::from(*part == Part::Loop) - i32::from(*part == Part::Done);
        open == 0
    });
    let (body, rest) = parts.split_at(end.unwrap_or(parts.len()));
    *parts = rest;
    body
}

//! Whether a rule fits a deed. Doubt counts for a rule that warns, and against one that allows.

use std::path::Path;

use super::pattern::{abbreviates, could_become, is_like, is_path_like};
use super::{List, Rule};
use crate::bounds::{Map, Place};
use crate::deed::{Access, Command, Deed, File, Kind, UNKNOWN};
use crate::{Action, Call, Decision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// It depends on words that are unknown.
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

impl Fit {
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::No {
            self
        } else {
            self.min(next())
        }
    }
}

/// What the deeds of one call have in common.
pub(crate) struct Scene<'a> {
    pub(super) tool: &'a str,
    pub(super) map: &'a Map,
    is_script: bool,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(call: &'a Call, map: &'a Map) -> Self {
        Self {
            tool: &call.tool,
            map,
            is_script: matches!(call.action, Action::Run(_) | Action::Type(_)),
        }
    }
}

/// The best fit of any entry. A criterion that is not given holds.
fn any<T, F: Into<Fit>>(list: &Option<List<T>>, fit: impl Fn(&T) -> F) -> Fit {
    let best = |list: &[T]| list.iter().map(|it| fit(it).into()).max();
    list.as_deref().and_then(best).unwrap_or(Fit::Yes)
}

impl Rule {
    pub(crate) fn fit(&self, deed: &Deed, scene: &Scene) -> Fit {
        let is_general = !self.is_for_commands()
            && self.access.is_none()
            && self.variable.is_none()
            && self.action.is_none();
        let fit = match deed {
            Deed::Command(it) if self.is_for_commands() || is_general => self.fit_command(it),
            Deed::Mention(it) if self.is_for_commands() && self.is_locked => {
                (self.fit_command(it) == Fit::Yes).into()
            }
            Deed::File(file) if self.is_for_files() => self.fit_file(file, scene.map),
            Deed::File(file) if is_general && !scene.is_script && self.regex.is_none() => {
                self.fit_file(file, scene.map)
            }
            Deed::Variable { name, value } if self.variable.is_some() => {
                self.fit_variable(name, value.as_deref())
            }
            Deed::Other(kind, text) => {
                let is_tool = !matches!(kind, Kind::Script | Kind::Secret | Kind::Unclear);
                let is_meant =
                    (self.action.as_deref()).map_or(is_general && is_tool, |it| it.contains(kind));
                let is_input = self.input.as_ref().is_none_or(|input| input == text);
                Fit::from(is_meant && is_input).and(|| self.fit_text(text))
            }
            _ => Fit::No,
        };
        fit.and(|| {
            any(&self.tool, |it| {
                is_like(&it.to_lowercase(), &scene.tool.to_lowercase())
            })
        })
        .and(|| (self.tool_regex.as_ref()).map_or(Fit::Yes, |it| it.fit(scene.tool)))
    }

    fn allows(&self) -> bool {
        self.decision == Decision::Allow
    }

    fn fit_text(&self, text: &str) -> Fit {
        self.regex.as_ref().map_or(Fit::Yes, |it| it.fit(text))
    }

    fn fit_command(&self, command: &Command) -> Fit {
        let has = |flags: &[String], loosely: bool| {
            let is = if loosely { abbreviates } else { is_like };
            (command.flags.iter()).any(|flag| flags.iter().any(|it| is(it, flag)))
        };
        any(&self.command, |it| it.fit(command, self.allows()))
            .and(|| (self.exact.as_ref().is_none_or(|it| *it == command.words)).into())
            .and(|| match &self.flags {
                Some(flags) if has(flags, !self.allows()) => Fit::Yes,
                Some(_) if command.is_open => Fit::Maybe,
                flags => flags.is_none().into(),
            })
            .and(|| match &self.without {
                Some(flags) if has(flags, self.allows()) => Fit::No,
                Some(_) if command.is_open && self.allows() => Fit::Maybe,
                _ => Fit::Yes,
            })
            .and(|| self.fit_args(&command.operands))
            .and(|| match self.regex {
                Some(_) => self.fit_line(command),
                None => Fit::Yes,
            })
    }

    fn fit_line(&self, command: &Command) -> Fit {
        let mut words = command.words.clone();
        let as_written = self.fit_text(&words.join(" "));
        words[0].clone_from(&command.name);
        match self.allows() {
            true => as_written,
            false => as_written.max(self.fit_text(&words.join(" "))),
        }
    }

    /// One operand is enough to warn, but all must fit to allow.
    fn fit_args(&self, operands: &[impl AsRef<str>]) -> Fit {
        if self.args.is_none() {
            return Fit::Yes;
        }
        let fits = operands.iter().map(AsRef::as_ref).map(|word| {
            any(&self.args, |it| match is_like(it, word) {
                true if self.allows() && word.contains(UNKNOWN) => Fit::Maybe,
                false if could_become(word, it) => Fit::Maybe,
                fits => fits.into(),
            })
        });
        if self.allows() {
            fits.min()
        } else {
            fits.max()
        }
        .unwrap_or(Fit::No)
    }

    fn fit_variable(&self, name: &str, value: Option<&str>) -> Fit {
        let access = value.map_or(Access::Read, |_| Access::Write);
        let meant = self.access.as_deref().unwrap_or(&[Access::Write]);
        Fit::from(meant.contains(&access))
            .and(|| any(&self.variable, |it| is_like(it, name)))
            .and(|| self.fit_args(value.as_slice()))
            .and(|| self.fit_text(value.unwrap_or_default()))
    }

    fn fit_file(&self, file: &File, map: &Map) -> Fit {
        let is_read = matches!(file.access, Access::Search | Access::Use);
        let is_narrow = self.path.is_some() || self.regex.is_some();
        let fit = |path: &Path| {
            let is_listed = |it: &String| is_path_like(it, path, map);
            any(&self.path, is_listed)
                .and(|| {
                    (!self
                        .except
                        .as_deref()
                        .is_some_and(|it| it.iter().any(is_listed)))
                    .into()
                })
                .and(|| self.fit_text(&path.to_string_lossy()))
        };
        any(&self.access, |&it| {
            it == file.access || it == Access::Read && is_read
        })
        .and(|| any(&self.place, |&it| it == file.place))
        .and(|| match self.allows() {
            true if is_narrow && file.place == Place::Unknown => Fit::No,
            false if file.spelled != file.real => fit(&file.real).max(fit(&file.spelled)),
            _ => fit(&file.real),
        })
    }
}

//! A script passes if each of its parts does, in each folder that it may run in.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::programs::{self, Access};
use super::{Objection, Reach, Ruling};
use crate::shell::{self, Part, Word};

/// Any `cd` may fail or be skipped, so each doubles the folders that a script may be in.
const MOST_FOLDERS: usize = 16;
const MOST_MATCHES: usize = 500;

pub(super) fn judge(script: &str, cwd: &Path, reach: &Reach) -> Ruling {
    let parts = shell::read(script).plain()?;
    let (start, parts) = opening(script, &parts, cwd).unwrap_or((cwd.into(), &parts));
    let mut walk = Walk {
        reach,
        folders: vec![start],
        repeats: false,
    };
    parts.iter().try_for_each(|part| walk.step(part))
}

/// The folder that a script surely enters before all else, and its other parts.
fn opening<'a>(script: &str, parts: &'a [Part], cwd: &Path) -> Option<(PathBuf, &'a [Part])> {
    let [Part::Command { words, .. }, rest @ ..] = parts else {
        return None;
    };
    let [_, Word::Text(to)] = &words[..] else {
        return None;
    };
    let next = script
        .strip_prefix("cd ")?
        .trim_start_matches(|c| !"&|;\n<>".contains(c));
    let is_sure = next.starts_with("&&") && !rest.contains(&Part::Background);
    (is_sure && cwd.join(to).is_dir()).then(|| (cwd.join(to), rest))
}

struct Walk<'a> {
    reach: &'a Reach,
    /// The likeliest is last.
    folders: Vec<PathBuf>,
    repeats: bool,
}

impl Walk<'_> {
    fn step(&mut self, part: &Part) -> Ruling {
        match part {
            Part::Command { words, piped } => self.command(words, *piped),
            // Programs take their settings from upper-case names. In zsh, `path` is `PATH`.
            Part::Assignment(name, _) | Part::Each(name, _)
                if name.contains(char::is_uppercase) || name == "path" =>
            {
                Err(Objection::Sets(name.clone()))
            }
            Part::Assignment(..) | Part::Each(..) | Part::Done | Part::Background => Ok(()),
            Part::Input(Word::Text(file)) => (self.folders.iter())
                .try_for_each(|folder| self.access(folder, &Access::Read(file))),
            Part::Output(Word::Text(file)) => {
                (self.folders.iter()).try_for_each(|folder| self.reach.write(&folder.join(file)))
            }
            Part::Input(_) => Err(Objection::Unknown),
            Part::Output(_) => Err(Objection::Edits),
            Part::Loop => {
                self.repeats = true;
                Ok(())
            }
        }
    }

    fn command(&mut self, words: &[Word], piped: bool) -> Ruling {
        let [Word::Text(program), args @ ..] = words else {
            return Err(Objection::Unknown);
        };
        match (program.as_str(), args) {
            ("cd", [Word::Text(to)]) if !to.starts_with('-') => self.change_folder(to),
            ("cd", _) => Err(Objection::Unknown),
            ("sleep", _) => Err(Objection::Sleeps),
            ("printf", [Word::Text(format), ..]) if !format.starts_with('-') => Ok(()),
            (":" | "echo" | "false" | "pwd" | "true" | "which", _) => Ok(()),
            _ if programs::is_ours(program) => programs::coordinates(args),
            _ => self.folders.iter().try_for_each(|folder| {
                let Some(args) = expand(args, folder) else {
                    return Err(programs::unknown_arguments(program));
                };
                let accesses = programs::accesses(program, &args, piped)?;
                accesses.iter().try_for_each(|it| self.access(folder, it))
            }),
        }
    }

    fn change_folder(&mut self, to: &str) -> Ruling {
        if self.repeats || self.folders.len() >= MOST_FOLDERS {
            return Err(Objection::Unknown);
        }
        let entered: Vec<_> = self.folders.iter().map(|from| from.join(to)).collect();
        self.folders.extend(entered);
        Ok(())
    }

    fn access(&self, folder: &Path, access: &Access) -> Ruling {
        let (Access::Read(path) | Access::Search(path)) = access;
        let path = folder.join(path);
        // Where a `cd` has failed, a file that is not there is not read.
        if !path.exists() && self.folders.last().is_some_and(|last| last != folder) {
            return Ok(());
        }
        match access {
            Access::Read(_) => self.reach.read(&path),
            Access::Search(_) => self.reach.search(&path),
        }
    }
}

/// The arguments that a program in `folder` would get, if they can be known.
fn expand(words: &[Word], folder: &Path) -> Option<Vec<String>> {
    let mut args = Vec::new();
    for word in words {
        match word {
            Word::Text(text) => args.push(text.clone()),
            Word::Glob { glob, text } => match matches(glob, folder)? {
                files if files.is_empty() => args.push(text.clone()),
                files => args.extend(files),
            },
            Word::Unknown(_) => return None,
        }
    }
    Some(args)
}

fn matches(glob: &str, folder: &Path) -> Option<Vec<String>> {
    // It depends on the shell's options, and may walk the whole checkout.
    if glob.contains("**") {
        return None;
    }
    let whole = Path::new(&Pattern::escape(folder.to_str()?)).join(glob);
    let found = glob::glob_with(whole.to_str()?, MatchOptions::new()).ok()?;
    let name = |file: PathBuf| Some(file.strip_prefix(folder).unwrap_or(&file).to_str()?.into());
    let names: Option<Vec<_>> = found.flatten().take(MOST_MATCHES).map(name).collect();
    names.filter(|names| names.len() < MOST_MATCHES)
}

//! `find`, whose arguments are a language of their own.

use std::path::Path;

use super::Walk;
use super::files::enter;
use crate::deed::{Access, Command, Deed, Origin, UNKNOWN};

impl Walk<'_> {
    pub(super) fn find(&mut self, words: &[String], origin: Origin, folder: &Path) {
        let all = Vec::from_iter(words.iter().skip(1).map(String::as_str));
        let options = all
            .iter()
            .take_while(|it| matches!(**it, "-H" | "-L" | "-P" | "-E" | "--"));
        let args = &all[options.count()..];
        let count = args
            .iter()
            .take_while(|it| !it.starts_with(['-', '(', '!']))
            .count();
        let (roots, mut rest) = args.split_at(count);
        let roots = if roots.is_empty() { &["."] } else { roots };
        self.deeds.push(Deed::Command(Command {
            words: words.into(),
            name: "find".into(),
            origin,
            flags: rest
                .iter()
                .filter(|it| it.starts_with('-'))
                .map(|&it| it.into())
                .collect(),
            operands: roots.iter().map(|&it| it.into()).collect(),
            is_open: roots.iter().any(|it| it.starts_with(UNKNOWN)),
        }));

        // What it finds stands in as a file in each root, with the name that it looks for.
        let (sought, mut found) = (names(rest), Vec::new());
        for root in roots {
            self.file(Access::Read, root.as_ref(), folder);
            // At the top of the checkout, any name includes `.git` and `.env`.
            let real = enter(root.as_ref(), folder);
            let any = if real == self.map.checkout {
                UNKNOWN
            } else {
                '*'
            }
            .to_string();
            let names = sought.clone().unwrap_or(vec![&any]);
            self.steps += names.len() * (1 + root.len() / 200);
            if self.is_spent() {
                return;
            }
            found.extend(names.iter().map(|name| format!("{root}/{name}")));
            if !real.starts_with(&self.map.checkout) {
                let guarded = self.map.guarded.iter().filter(|it| it.starts_with(&real));
                found.extend(guarded.map(|it| it.to_string_lossy().into_owned()));
            }
        }
        while let Some(&arg) = rest.split_off_first() {
            match arg {
                _ if self.is_spent() => return,
                "-delete" => found.iter().for_each(|it| self.remove(it.as_ref(), folder)),
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    if let Some(file) = rest.split_off_first() {
                        self.file(Access::Write, file.as_ref(), folder);
                    }
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let ends =
                        |at: &usize| rest[*at] == ";" || rest[..=*at].ends_with(&["{}", "+"]);
                    let (command, later) =
                        rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
                    rest = later;
                    let count: usize = command.iter().map(|it| it.matches("{}").count()).sum();
                    for file in &found {
                        self.steps += count * file.len() / 200;
                        if self.is_spent() {
                            return;
                        }
                        let words = Vec::from_iter(command.iter().map(|it| it.replace("{}", file)));
                        self.nested(|walk| walk.command(&words, folder));
                        if arg.ends_with("dir") {
                            let beside = enter(&Path::new(file).with_file_name(""), folder);
                            self.nested(|walk| walk.command(&words, &beside));
                        }
                    }
                }
                "-name" | "-iname" | "-path" | "-newer" | "-type" | "-mtime" | "-maxdepth" => {
                    rest.split_off_first();
                }
                _ if arg.starts_with(UNKNOWN) => {
                    self.unclear("what `find` does is only known once it runs")
                }
                _ => {}
            }
        }
    }
}

/// The patterns of which each file that is acted on surely fits one.
fn names<'a>(args: &[&'a str]) -> Option<Vec<&'a str>> {
    let acts = |it: &&str| it.starts_with("-exec") || it.starts_with("-ok") || *it == "-delete";
    let (tests, actions) = args.split_at(args.iter().position(acts)?);
    let is_or = |it: &&str| matches!(*it, "-o" | "-or" | ",");
    let name = |branch: &[&'a str]| {
        let at = branch
            .iter()
            .position(|it| matches!(*it, "-name" | "-iname"))?;
        let before = branch[..at].iter().rfind(|it| **it != "(");
        let is_negated = matches!(before, Some(&("!" | "-not")));
        branch
            .get(at + 1)
            .copied()
            .filter(|it| !is_negated && !matches!(*it, "*" | "*.*" | ".*"))
    };
    let mut branches = Vec::from_iter(tests.split(is_or));
    let last = branches.pop();
    let branches = branches
        .into_iter()
        .filter(|it| !it.contains(&"-prune"))
        .chain(last);
    (!actions.iter().any(is_or)).then(|| branches.map(name).collect())?
}

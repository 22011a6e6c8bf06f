//! The texts that scroll: a diff, a request for approval, and how a job has ended.

use protocol::approval::{Act, Risk};
use protocol::checkout::Changes;
use ratatui::style::Style;

use super::figures::changes;
use super::sheet::{Form, Sheet};

const PLAIN: Style = Style::new();

impl Sheet {
    pub(in crate::dash) fn saying(words: &str) -> Self {
        let mut sheet = Self::default();
        (words.lines()).for_each(|line| sheet.push(Form::Prose, line, PLAIN));
        sheet
    }

    pub(in crate::dash) fn of_changes(all: &Changes) -> Self {
        let mut sheet = Self::default();
        let total = match all.files.len() {
            0 => "No changes.".into(),
            files => changes(files, all.added, all.removed),
        };
        sheet.push(Form::Prose, &total, PLAIN.bold());
        if all.branch.is_none() {
            let words = "It has no worktree, so this may be anyone's work.";
            sheet.push(Form::Prose, words, PLAIN.italic());
        }
        let cut = "The patch is cut at 4 MiB. The list of files is whole.";
        if all.cut {
            sheet.push(Form::Prose, cut, PLAIN.red().bold());
        }
        let digits = |count: u64| count.to_string().len() + 1;
        let (left, right) = (digits(all.added), digits(all.removed));
        for file in &all.files {
            let (added, removed) = (format!("+{}", file.added), format!("-{}", file.removed));
            let binary = if file.binary { " (binary)" } else { "" };
            let line = format!("{added:>left$} {removed:>right$}  {}{binary}", file.path);
            sheet.push(Form::Code, &line, PLAIN);
        }
        // Within a hunk, `--- x` is a removed line.
        let mut in_hunk = false;
        for line in all.patch.split_terminator('\n') {
            let style = match line.as_bytes() {
                _ if line.starts_with("diff ") => {
                    in_hunk = false;
                    sheet.gap();
                    sheet.mark();
                    PLAIN.bold()
                }
                [b'@', ..] => {
                    in_hunk = true;
                    PLAIN.cyan()
                }
                _ if !in_hunk => PLAIN.dim(),
                [b'+', ..] => PLAIN.green(),
                [b'-', ..] => PLAIN.red(),
                _ => PLAIN,
            };
            sheet.push(Form::Code, line, style);
        }
        if all.cut {
            sheet.push(Form::Prose, cut, PLAIN.red().bold());
        }
        sheet
    }

    /// The command comes last, so that whoever has seen the end has seen the end of that.
    pub(super) fn of_act(act: &Act) -> Self {
        let mut sheet = Self::default();
        if let Some(ruling) = &act.ruling {
            let style = match ruling.risk {
                Risk::High | Risk::Critical => PLAIN.red().bold(),
                Risk::Low | Risk::Medium => PLAIN,
            };
            sheet.push(Form::Field("Reason"), &ruling.reason, PLAIN);
            sheet.push(Form::Field("Risk"), ruling.risk.as_str(), style);
            sheet.push(
                Form::Field("Rule"),
                ruling.rule.as_deref().unwrap_or("none covers it"),
                PLAIN,
            );
        }
        sheet.push(Form::Field("Folder"), &act.cwd.to_string_lossy(), PLAIN);
        sheet.push(Form::Field("Tool"), &act.tool, PLAIN);
        sheet.quote(&act.detail, PLAIN.bold());
        sheet
    }

    pub(in crate::dash) fn of_outcome(
        is_good: bool,
        summary: &str,
        detail: Option<(&str, String)>,
    ) -> Self {
        let mut sheet = Self::default();
        let style = if is_good { PLAIN } else { PLAIN.red().bold() };
        (summary.lines()).for_each(|line| sheet.push(Form::Prose, line, style));
        if let Some((heading, text)) = detail {
            sheet.gap();
            sheet.push(Form::Prose, heading, PLAIN.bold());
            sheet.quote(&text, PLAIN);
        }
        sheet
    }
}

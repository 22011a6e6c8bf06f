use squadmux_config::Measure;

use super::{agent, load, with_agent};

#[test]
fn a_worktree_is_a_flag_or_a_map() {
    for (value, has_one, branch) in [
        ("false", false, None),
        ("Yes", true, None),
        ("{}", true, None),
        ("{Branch: fix/1}", true, Some("fix/1")),
    ] {
        let agent = agent(&format!("provider: shell\nworktree: {value}"));
        assert_eq!(
            (agent.worktree, agent.checkout.branch.as_deref()),
            (has_one, branch),
            "{value}"
        );
    }
}

#[test]
fn amounts_are_read_as_people_write_them() {
    for (limit, measure, amount) in [
        ("usd_per_day: 20", Measure::Microdollars, 20_000_000),
        ("USD-per-hour: $0.25", Measure::Microdollars, 250_000),
        ("tokens_per_day: 1.5M", Measure::Tokens, 1_500_000),
        ("tokens_per_hour: 500 k", Measure::Tokens, 500_000),
        ("tokens_per_hour: 2_000", Measure::Tokens, 2000),
        ("tasks_per_hour: 30", Measure::Tasks, 30),
    ] {
        let budget = agent(&format!("provider: shell\nbudget: {{{limit}}}")).budget;
        assert_eq!(
            (budget.0[0].measure, budget.0[0].amount),
            (measure, amount),
            "{limit}"
        );
    }
}

#[test]
fn a_bad_setting_says_what_to_write() {
    for (setting, words) in [
        ("budget: 20", "must be a map"),
        ("budget: {usd_per_day: 0}", "above zero"),
        ("budget: {usd_per_day: '2,50'}", "2.50"),
        ("budget: {usd_per_day: .nan}", "above zero"),
        ("budget: {tokens_per_day: -5M}", "500k"),
        ("policy: {timeout: 2d}", "at most 24h"),
        ("worktrees: {check: [a, b]}", "must be text"),
        ("worktrees: {copy: ['~/.env']}", "from the project's root"),
    ] {
        let error = load(with_agent("provider: shell") + setting).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

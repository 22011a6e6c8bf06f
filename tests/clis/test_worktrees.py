"""Each CLI in a worktree of its own, and Gemini CLI with its hooks switched off."""

import json
import subprocess

from launch import write_json
from squad import CLIS, agent


def git(squad, *args):
    done = subprocess.run(
        ["git", *args], cwd=squad.rig.project, env=squad.env, check=True, capture_output=True
    )
    return done.stdout.decode().strip()


def start_repository(squad):
    git(squad, "config", "user.name", "Test")
    git(squad, "config", "user.email", "test@example.com")
    git(squad, "commit", "--allow-empty", "-m", "Start")
    del squad.env["GEMINI_CLI_TRUST_WORKSPACE"]


def test_each_commits_on_its_own_branch_and_resumes_there(squad):
    start_repository(squad)
    trust = {str(squad.rig.project): "TRUST_FOLDER"}
    write_json(squad.rig.home / ".gemini/trustedFolders.json", trust)
    squad.up(*(agent(cli, worktree=True, approvals="rules") for cli in CLIS))
    work = "RUN: echo {0} > {0}.txt && git add -A && git commit -m 'By {0}'"
    tasks = {cli: squad.send(cli, work.format(cli)) for cli in CLIS}
    for cli, task in tasks.items():
        message = squad.finish(task)
        assert message["branch"] == f"squadmux/rig-{cli}"
        assert git(squad, "log", "-1", "--format=%s", message["commit"]) == f"By {cli}"
        assert not (squad.rig.project / f"{cli}.txt").exists()

        squad.run("pause", cli)
        squad.run("merge", cli)
        assert (squad.rig.project / f"{cli}.txt").read_text() == f"{cli}\n"
        squad.run("resume", cli)
    for cli in CLIS:
        task = squad.send(cli, "SAY: back")
        assert squad.finish(task)["result"] == "back"
        assert squad.requests(cli, task)[0]["user_messages"] == 2
    assert squad.json("cost")["total"]["responses"] == 3 * len(CLIS)


def test_the_question_of_trust_is_left_to_a_person_if_the_repository_has_none(squad):
    start_repository(squad)
    config = squad.rig.home / ".codex/config.toml"
    config.write_text(config.read_text().partition("[projects")[0])
    squad.up(agent("gemini", worktree=True), agent("codex", worktree=True))
    squad.until(lambda: "trust dialog" in squad.status("gemini")["reason"])
    squad.until(lambda: [item["kind"] for item in squad.json("review")] == ["blocked"] * 2)


def test_gemini_gets_no_task_while_its_hooks_are_off(squad):
    file = squad.rig.home / ".gemini/settings.json"
    write_json(file, json.loads(file.read_text()) | {"hooksConfig": {"disabled": ["squadmux"]}})
    squad.up(agent("gemini", approvals="rules"))
    task = squad.send("gemini", "RUN: touch ungated")
    squad.until(lambda: "no hook of ours has run" in squad.message(task)["held_because"])
    assert not squad.run("deliver", task, check=False)
    assert squad.message(task)["delivery"] == "queued"

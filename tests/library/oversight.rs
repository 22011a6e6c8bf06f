//! Worktrees, approvals, review, history and cost.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;

fn repository(folder: &Path) {
    let script = "git init -qb main && git config user.name T && git config user.email t@example.com \
        && git commit -q --allow-empty -m Start";
    fs::create_dir(folder).unwrap();
    let mut sh = Command::new("sh");
    assert!(
        sh.args(["-c", script])
            .current_dir(folder)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn work_on_a_branch_is_reviewed_merged_and_found_again() {
    alone(|scratch| {
        let root = scratch.join("app");
        repository(&root);
        run(async {
            let squad = Squad::builder().root(&root).start().await?;
            let a = squad.add(AgentSpec::shell("a").worktree()).await?;
            let b = squad.add(AgentSpec::shell("b").branch("other")).await?;
            let first = a.send("echo zebra > file").await?;
            let second = b.send_after(first.id(), "echo horse > file").await?;
            let Outcome::Completed { branch, .. } = second.wait().await? else {
                panic!("both complete");
            };
            assert_eq!(branch.as_deref(), Some("other"));
            assert!(a.diff().await?.patch.contains("+zebra"));
            let review = squad.review().await?;
            assert_eq!(
                (review[0].kind, &*review[0].agent),
                (ItemKind::Finished, "a")
            );
            review[1].acknowledge().await?;

            assert!(matches!(a.merge(false).await?, Merge::Merged { .. }));
            assert!(
                matches!(b.sync(false).await?, Merge::Conflict { files, .. } if files == ["file"])
            );
            assert_eq!(fs::read_to_string(root.join("file")).unwrap(), "zebra\n");
            assert!(squad.review().await?.is_empty());

            assert_eq!(b.pause().await?.unwrap().unmerged, 1);
            b.resume().await?;
            assert!(b.status().await?.folder.join("file").exists());
            let hits = squad
                .history(Search::new("zebras").kind(RecordKind::Task))
                .await?;
            assert_eq!(
                Vec::from_iter(hits.iter().map(|it| it.task)),
                [Some(first.id())]
            );
            squad.shutdown().await
        });
    });
}

#[test]
fn a_program_answers_requests_and_lifts_a_budget() {
    alone(|scratch| {
        run(async {
            let squad = Squad::builder().binary(SQUADMUX).start().await?;
            assert_eq!(squad.check("git push --force").decision, Decision::Deny);
            let spec = AgentSpec::program("a", [env!("CARGO_BIN_EXE_stand-in")])
                .env("STAND_IN_DIR", scratch.to_str().unwrap())
                .approvals(Approvals::Rules)
                .budget(Limit::TokensPerHour(100));
            let (agent, mut events) = (squad.add(spec).await?, squad.events().await?);

            let task = agent
                .send("USE: claude-haiku-4-5 200\nTOOL: git push")
                .await?;
            while !matches!(events.next().await?.kind, EventKind::Approval { .. }) {}
            let request = squad.approvals().await?.remove(0);
            assert_eq!(
                (&*request.detail, request.task),
                ("git push", Some(task.id()))
            );
            request.deny("not today").await?;
            assert!(task.wait().await?.output().unwrap().contains("not today"));
            assert_eq!(squad.decisions().await?.asked, 1);

            let cost = squad.cost(By::Agent, None).await?;
            assert_eq!((&*cost.rows[0].0, cost.total.output), ("a", 200));
            assert_eq!(cost.total.estimated_usd, 0.001);
            let held = agent.send("SAY: on").await?;
            while !matches!(
                events.next().await?.kind,
                EventKind::Agent {
                    state: State::Frozen,
                    ..
                }
            ) {}
            agent.unfreeze().await?;
            assert_eq!(held.wait().await?.output(), Some("on"));
            squad.shutdown().await
        });
    });
}

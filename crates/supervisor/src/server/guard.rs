//! An agent's requests pass the policy, as its tool calls do. Otherwise squadmux itself would be
//! the way around it.

use std::sync::Arc;

use jiff::Timestamp;
use protocol::approval::{Act, Decision, Petition, Settlement};
use protocol::checkout::{Changes, Diff, Merge, Propose};
use protocol::{ApprovalId, Error, MessageId, Request};

use super::{Services, chores};
use crate::router::{Asker, Router, Scrutiny, may_be_for_people};
use crate::verdict;

type Result<T> = std::result::Result<T, Error>;

const CHANGED: &str =
    "the work has changed since the user was asked about it, so nothing was done; ask again";

/// Returns once `request` may go ahead, which may take a person's approval.
pub(super) async fn clear(
    services: &Arc<Services>,
    asker: &Asker,
    request: &Request,
) -> Result<()> {
    let router = &services.router;
    if !request.may_need_approval() || !(router.has_guarded_agents() || may_be_for_people(request))
    {
        return Ok(());
    }
    // A process can shed its environment, but hardly its ancestors.
    let lineage = asker.peer.map_or_else(Vec::new, mux::platform::lineage_of);
    let (claimed, asked) = (asker.caller.clone(), request.clone());
    let scrutinise = move |router: &mut Router| {
        let Some(caller) = router.caller_among(&lineage).or(claimed) else {
            return Ok(None);
        };
        Ok(router.scrutinise(&caller, &asked)?.map(|it| (caller, it)))
    };
    let Some((caller, scrutiny)) = router.ask(scrutinise).await? else {
        return Ok(());
    };
    let act = tokio::task::spawn_blocking(|| strictest(scrutiny));
    let Some(act) = act.await.map_err(Error::internal)? else {
        return Ok(());
    };
    let denial = match &act.ruling {
        Some(ruling) if ruling.decision == Decision::Ask => {
            let asker = Asker {
                caller: Some(caller),
                ..asker.clone()
            };
            let id = asker
                .request
                .map_or_else(ApprovalId::random, ApprovalId::of);
            let work = work_in(services, request).await?;
            let petition = Petition {
                id,
                act: Act {
                    detail: format!("{}{work}", act.detail),
                    ..act.clone()
                },
                has_dialog: false,
            };
            router
                .ask(move |router| router.petition(&asker, petition))
                .await?;
            match attend(services, id).await?.denial(&act) {
                None if work_in(services, request).await? != work => Some(CHANGED.into()),
                denial => denial,
            }
        }
        ruling => {
            let denial = ruling.as_ref().filter(|it| it.decision == Decision::Deny);
            let (denial, at) = (denial.map(|it| it.denial()), Timestamp::now());
            router.tell(move |router| router.record_alone(&caller.agent, at, act.clone()));
            denial
        }
    };
    denial.map_or(Ok(()), |denial| Err(Error::refused(denial)))
}

/// A line that stands for all that a merge or a pull request would take along, if that is what this is.
async fn work_in(services: &Services, request: &Request) -> Result<String> {
    let (Request::Merge(Merge { agent, .. }) | Request::Propose(Propose { agent, .. })) = request
    else {
        return Ok(String::new());
    };
    let diff = Diff {
        agent: agent.clone(),
        patch: true,
    };
    let changes = chores::serve(services, Asker::default(), diff.into()).await?;
    let Changes {
        files,
        added,
        removed,
        patch,
        ..
    } = serde_json::from_value(changes).map_err(Error::internal)?;
    let digest = MessageId::derived(patch.as_bytes()).short();
    Ok(format!(
        "\nfiles: {}, +{added} -{removed}, patch {digest}; see `squadmux diff {agent}`",
        files.len()
    ))
}

pub(super) async fn attend(services: &Services, id: ApprovalId) -> Result<Settlement> {
    services
        .router
        .ask_until(move |router| router.settlement(id))
        .await
}

/// Of equals, the first.
fn strictest(Scrutiny { calls, guard }: Scrutiny) -> Option<Act> {
    let acts = calls.iter().map(|call| verdict::judge(call, Some(&guard)));
    acts.rev().max_by_key(Act::decision)
}

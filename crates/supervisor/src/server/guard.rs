//! An agent's requests pass the policy, as its tool calls do. Otherwise squadmux itself would be
//! the way around it.

use std::sync::Arc;

use jiff::Timestamp;
use protocol::approval::{Act, Decision, Petition, Settlement};
use protocol::{ApprovalId, Error, Request};

use super::Services;
use crate::router::{Asker, Router, Scrutiny, may_be_for_people};
use crate::verdict;

type Result<T> = std::result::Result<T, Error>;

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
    let (claimed, request) = (asker.caller.clone(), request.clone());
    let scrutinise = move |router: &mut Router| {
        let Some(caller) = router.caller_among(&lineage).or(claimed) else {
            return Ok(None);
        };
        Ok(router.scrutinise(&caller, &request)?.map(|it| (caller, it)))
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
            let petition = Petition {
                id,
                act: act.clone(),
                has_dialog: false,
            };
            router
                .ask(move |router| router.petition(&asker, petition))
                .await?;
            attend(services, id).await?.denial(&act)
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

//! The request that a deed comes to.

use protocol::agent::{Action, Control};
use protocol::approval::Settle;
use protocol::checkout::{Merge, Pause, Propose};
use protocol::message::{Answer, Cancel, Post, Retry};
use protocol::review::{Acknowledge, Comment};
use protocol::{Request, limits};

use super::Board;
use super::deed::{About, Deed, Who};
use crate::line::Line;

/// A deed, with what the user has written for it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Draft {
    pub(super) deed: Deed,
    pub(super) body: Line,
}

impl Draft {
    /// Fails if the subject is no longer the one that the user saw.
    pub(super) fn request(&self, board: &Board) -> Result<Request, String> {
        let body = || {
            let body = self.body.text();
            limits::check_body(body).map_err(|error| error.message)?;
            Ok::<_, String>(body.to_owned())
        };
        // Another agent may have taken the name.
        let name = |who: &Who| match board.agent(who.id) {
            Some(agent) => Ok(agent.name.to_string()),
            None => Err(format!("{} has left the squad", who.short)),
        };
        Ok(match &self.deed {
            Deed::Send(who) => Request::from(Post {
                agent: name(who)?,
                body: body()?,
                ..Post::default()
            }),
            Deed::Reply(About { id, agent, text }) => {
                if board.message(*id).and_then(|it| it.question.as_ref()) != Some(text) {
                    return Err(format!("{agent} no longer asks this"));
                }
                let (id, body) = (id.to_string(), body()?);
                Answer { id, body }.into()
            }
            Deed::Cancel(About { id, .. }) => Cancel { id: id.to_string() }.into(),
            Deed::Retry(About { id, .. }) => Retry { id: id.to_string() }.into(),
            Deed::Steer(who, action) => {
                let (agent, action) = (Some(name(who)?), *action);
                Control { agent, action }.into()
            }
            Deed::Approve(plea) | Deed::Always(plea) | Deed::Deny(plea) => Request::from(Settle {
                id: plea.id.to_string(),
                approve: !matches!(self.deed, Deed::Deny(_)),
                note: (!self.body.text().trim().is_empty())
                    .then(body)
                    .transpose()?,
                always: matches!(self.deed, Deed::Always(_)),
            }),
            Deed::Acknowledge(entry) => Request::from(Acknowledge {
                ids: Some(vec![entry.id.clone()]),
            }),
            Deed::Comment(who, item) => Request::from(Comment {
                id: item.clone().unwrap_or(name(who)?),
                body: body()?,
            }),
            Deed::Merge(who, direction) | Deed::SendBack(who, direction) => Request::from(Merge {
                agent: name(who)?,
                direction: *direction,
                message: None,
                send_back: matches!(self.deed, Deed::SendBack(..)),
            }),
            Deed::Propose(who) => Request::from(Propose {
                agent: name(who)?,
                title: None,
                body: None,
                draft: false,
            }),
            Deed::Pause(who) => Pause { agent: name(who)? }.into(),
            Deed::Resume(who) => Request::from(Control {
                agent: Some(name(who)?),
                action: Action::Start { fresh: false },
            }),
        })
    }
}

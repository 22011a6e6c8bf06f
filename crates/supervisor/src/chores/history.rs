//! `history`. The index catches up when it is asked, so a squad that nobody searches pays nothing.

use archive::{Archive, Query};
use jiff::Timestamp;
use protocol::history::{Hits, Search};
use protocol::{Error, limits};

use super::{Chore, Hatch, Result};
use crate::router::Bookmark;

/// The most hits in one reply.
const HITS: usize = 10_000;

impl<H: Hatch> Chore<H> {
    pub(super) fn search(&mut self, call: Search) -> Result<Hits> {
        if call.query.len() > limits::LABEL || call.limit > HITS {
            return Err(Error::invalid(format!(
                "a search has at most {} bytes of words and {HITS} hits; narrow it, or use --offset",
                limits::LABEL
            )));
        }
        let (agent, task) = (call.agent, call.task);
        let (agent, task) = self
            .hatch
            .ask(move |it| it.subjects(agent.as_deref(), task.as_deref()))?;
        let query = Query {
            words: call.query,
            kind: call.kind,
            agent,
            task,
            status: call.status,
            since: call.since,
            until: call.until,
            limit: call.limit,
            offset: call.offset,
        };
        if !call.rebuild {
            match self.search_index(&query) {
                Err(Fault::Index(cause)) => tracing::info!(cause, "the search index is made anew"),
                hits => return hits.map_err(Fault::into_error),
            }
        }
        Archive::delete(&self.place.history()).map_err(Error::internal)?;
        self.search_index(&query).map_err(Fault::into_error)
    }

    fn search_index(&mut self, query: &Query) -> std::result::Result<Hits, Fault> {
        let archive = Archive::open(&self.place.history())?;
        let start = match archive.bookmark()? {
            None => self.hatch.ask(|router| router.first_bookmark())?,
            Some(text) => {
                let bookmark: Option<Bookmark> = serde_json::from_str(&text).ok();
                let fits = move |it: &mut crate::router::Router| {
                    bookmark.map_or(Ok(false), |at| it.can_go_on_from(at))
                };
                let bookmark = bookmark.filter(|_| self.hatch.ask(fits).unwrap_or(false));
                bookmark.ok_or_else(|| Fault::Index("it is out of step with the store".into()))?
            }
        };
        let (mut entries, mut reached) = self.hatch.ask(move |router| router.chronicle(start))?;
        if reached != start {
            let mut revision = archive.revise()?;
            loop {
                for (key, record) in &entries {
                    revision.put(key.as_deref(), record)?;
                }
                let from = reached;
                (entries, reached) = self.hatch.ask(move |router| router.chronicle(from))?;
                if reached == from {
                    break;
                }
            }
            let age = self.hatch.ask(|router| Ok(router.retention().age))?;
            revision.forget_before(Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN))?;
            revision.finish(&serde_json::to_string(&reached).map_err(Error::internal)?)?;
        }
        Ok(archive.search(query)?)
    }
}

enum Fault {
    /// A new index may not have it.
    Index(String),
    Other(Error),
}

impl Fault {
    fn into_error(self) -> Error {
        match self {
            Self::Index(cause) => Error::internal(cause),
            Self::Other(error) => error,
        }
    }
}

impl From<archive::Error> for Fault {
    fn from(error: archive::Error) -> Self {
        Self::Index(error.to_string())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

//! One tool call at one hook, and what that hook prints for each course that it can take.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use policy::{Action, Bounds, Call};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::gate::{self, Asking, Gate};
use crate::launch::install;

/// The last call that a person has approved, in the dossier.
const GRANTED: &str = "granted";
/// Locked by each hook that waits for a person.
pub(crate) const ASKING: &str = "asking.lock";

/// What the policy needs to know of an agent with `approvals: rules`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guard {
    pub rules: Vec<PathBuf>,
    pub bounds: Bounds,
    /// How long a person has to answer.
    pub timeout: Duration,
}

#[derive(Debug)]
pub struct Checkpoint {
    pub call: Call,
    /// None if the CLI's own dialogs decide.
    pub guard: Option<Guard>,
    /// Why an orchestrator has to delegate it.
    pub objection: Option<String>,
    pub(crate) gate: &'static Gate,
    /// The call has passed the pre-tool hook, and the CLI is about to ask a person.
    pub(crate) is_second: bool,
    pub(crate) dossier: PathBuf,
}

/// While it lives, the agent's turn does not end.
pub struct Vigil {
    _lock: Option<File>,
}

impl Checkpoint {
    /// Whether an earlier hook has put the call on record, or has left it to this one.
    pub fn is_second(&self) -> bool {
        self.is_second
    }

    /// Whether the CLI's own dialog is up, which only a person's say may close.
    pub fn has_dialog(&self) -> bool {
        self.is_second && self.gate.asking == Asking::BesideDialog
    }

    /// If the CLI asks to run a command outside its sandbox, and does not say in which folder: the
    /// call as it would be in a folder that is nobody's.
    pub fn escalation(&self) -> Option<Call> {
        let is_one = self.is_second && self.gate.asking == Asking::BehindTheModel;
        (is_one && matches!(self.call.action, Action::Run(_))).then(|| Call {
            cwd: "/unknown".into(),
            ..self.call.clone()
        })
    }

    /// What lets the call go ahead.
    pub fn permit(&self) -> Option<Value> {
        match self.call.action {
            // Among these are questions for the user, which a permit would answer.
            Action::Plan => None,
            _ if self.is_second => Some(gate::permission_request(json!({"behavior": "allow"}))),
            _ => (self.gate.permit)(),
        }
    }

    pub fn denial(&self, reason: &str) -> Value {
        match self.is_second {
            true => gate::permission_request(json!({"behavior": "deny", "message": reason})),
            false => (self.gate.denial)(reason),
        }
    }

    /// What leaves the asking to the next hook. None if this is the one to ask.
    pub fn referral(&self, reason: &str) -> Option<Value> {
        (self.gate.asking == Asking::BesideDialog && !self.is_second)
            .then(|| gate::pre_tool_use("ask", reason))
    }

    pub fn keep_vigil(&self) -> Vigil {
        let lock = File::create(self.dossier.join(ASKING)).ok();
        Vigil {
            _lock: lock.filter(|lock| lock.lock_shared().is_ok()),
        }
    }

    /// Tells the next hook that a person has approved. If that fails, they are asked again.
    pub fn note_approval(&self) {
        if !self.is_second && self.gate.asking == Asking::BehindTheModel {
            let _ = install(&self.dossier.join(GRANTED), &self.fingerprint());
        }
    }

    /// Whether the last hook has noted that. It counts once.
    pub fn was_approved(&self) -> bool {
        let file = self.dossier.join(GRANTED);
        self.is_second
            && fs::read_to_string(&file).is_ok_and(|it| it == self.fingerprint())
            && fs::remove_file(file).is_ok()
    }

    fn fingerprint(&self) -> String {
        format!("{} {:?}", self.call.tool, self.call.action)
    }
}

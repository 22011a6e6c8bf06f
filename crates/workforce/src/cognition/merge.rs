//! Two states that have grown apart. Both sides give out the same ids, so lines cannot be merged.

use std::collections::HashMap;

use super::state::Counter;
use super::{Belief, Cognition, Decision, Reflection, Signal};
use crate::spot::Spot;
use crate::text::Text;
use crate::{Result, Side};

/// None if both changed the same thing and `keep` does not settle it.
pub(crate) fn merge(
    spot: &Spot,
    [base, ours, mut text]: [Text; 3],
    keep: Option<Side>,
) -> Result<Option<Text>> {
    let parse = |text| Cognition::parse(spot, text);
    let Some(merged) = unite(&parse(&base)?, parse(&ours)?, parse(&text)?, keep) else {
        return Ok(None);
    };
    merged.save(spot, &mut text)?;
    Ok(Some(text))
}

fn unite(
    base: &Cognition,
    mut ours: Cognition,
    mut theirs: Cognition,
    keep: Option<Side>,
) -> Option<Cognition> {
    let (published, next) = (
        [&*theirs.signals, &base.signals],
        &mut theirs.next_signal_id,
    );
    let ids = renumber(&mut ours.signals, published, next);
    for belief in &mut ours.beliefs {
        let (pros, cons) = (
            &mut belief.supporting_signals,
            &mut belief.contradicting_signals,
        );
        for id in pros.iter_mut().chain(cons) {
            *id = *ids.get(id).unwrap_or(id);
        }
    }
    let published = [&*theirs.decisions, &base.decisions];
    renumber(&mut ours.decisions, published, &mut theirs.next_decision_id);
    let published = [&*theirs.reflections, &base.reflections];
    renumber(
        &mut ours.reflections,
        published,
        &mut theirs.next_reflection_id,
    );

    let sides = [base, &ours, &theirs];
    let beliefs = sides.map(|it| &*it.beliefs);
    let beliefs = pair(beliefs, |it| &it.key).map(|it| belief(it, keep));
    let beliefs: Vec<_> = beliefs.collect::<Option<_>>()?;
    let decisions = sides.map(|it| &*it.decisions);
    let decisions = pair(decisions, |it| &it.id).map(|it| settle(it, keep).map(|it| it.cloned()));
    let decisions: Vec<_> = decisions.collect::<Option<_>>()?;
    let mut rest = theirs.rest.clone();
    for key in base.rest.keys().chain(ours.rest.keys()) {
        match settle(sides.map(|it| it.rest.get(key)), keep)? {
            Some(value) => rest.insert(key.clone(), value.clone()),
            None => rest.remove(key),
        };
    }

    theirs.beliefs = beliefs.into_iter().flatten().collect();
    theirs.decisions = decisions.into_iter().flatten().collect();
    theirs.rest = rest;
    add_missing(&mut theirs.signals, ours.signals);
    add_missing(&mut theirs.reflections, ours.reflections);
    theirs.reflections.sort_by_key(|it| it.created_at);
    theirs.last_reflect = theirs.last_reflect.max(ours.last_reflect);
    for (origin, entries) in ours.ingested {
        theirs.ingested.entry(origin).or_default().extend(entries);
    }
    for (origin, hash) in ours.memory_hashes {
        theirs.memory_hashes.entry(origin).or_insert(hash);
    }
    Some(theirs)
}

/// If both changed it, our new evidence is weighed after theirs. The inner None removes it.
fn belief(versions: [Option<&Belief>; 3], keep: Option<Side>) -> Option<Option<Belief>> {
    let (None, [base, Some(ours), Some(theirs)]) = (settle(versions, None), versions) else {
        return settle(versions, keep).map(|it| it.cloned());
    };
    let sides = [base, Some(ours), Some(theirs)];
    let mut merged = theirs.clone();
    merged.statement = settle(sides.map(|it| Some(&it?.statement)), keep)??.clone();
    merged.domain = settle(sides.map(|it| Some(&it?.domain)), keep)??.clone();
    for (key, value) in &ours.rest {
        if base.and_then(|it| it.rest.get(key)) != Some(value) {
            let value = settle(sides.map(|it| it?.rest.get(key)), keep)?;
            merged
                .rest
                .extend(value.map(|it| (key.clone(), it.clone())));
        }
    }
    let mut evidence = ours.evidence();
    evidence.retain(|&(id, _)| base.is_none_or(|it| it.stance_of(id).is_none()));
    if evidence.is_empty() && base.is_some() {
        merged.confidence = settle(sides.map(|it| Some(it?.confidence)), keep)??;
    }
    for (id, stance) in evidence {
        if merged.stance_of(id).is_none() {
            merged.weigh(id, stance, ours.updated_at);
        }
    }
    Some(Some(merged))
}

/// The version of the side that changed it.
fn settle<T: PartialEq>([base, ours, theirs]: [T; 3], keep: Option<Side>) -> Option<T> {
    match keep {
        _ if ours == base || ours == theirs => Some(theirs),
        _ if theirs == base => Some(ours),
        Some(Side::Ours) => Some(ours),
        Some(Side::Theirs) => Some(theirs),
        None => None,
    }
}

/// Each entry's three versions: first those that the remote has, then those that only we have.
fn pair<T, K: PartialEq>(
    sides @ [_, ours, theirs]: [&[T]; 3],
    key: fn(&T) -> &K,
) -> impl Iterator<Item = [Option<&T>; 3]> {
    let is_only_ours = move |it: &&T| theirs.iter().all(|other| key(other) != key(it));
    let entries = theirs.iter().chain(ours.iter().filter(is_only_ours));
    entries.map(move |it| sides.map(|side| side.iter().find(|other| key(other) == key(it))))
}

trait Numbered {
    fn id(&self) -> u64;
    fn set_id(&mut self, id: u64);
    /// Whatever their ids.
    fn is_same(&self, other: &Self) -> bool;
}

macro_rules! numbered {
    ($($entry:ty: $is_same:expr,)*) => {$(
        impl Numbered for $entry {
            fn id(&self) -> u64 {
                self.id
            }

            fn set_id(&mut self, id: u64) {
                self.id = id;
            }

            fn is_same(&self, other: &Self) -> bool {
                ($is_same as fn(&Self, &Self) -> bool)(self, other)
            }
        }
    )*};
}

numbered! {
    Signal: Signal::is_same,
    Decision: |a, b| a.decided_at == b.decided_at && (a.id == b.id || a.title == b.title),
    Reflection: |a, b| a.created_at == b.created_at,
}

/// An id that was published never changes. Returns what became of ours.
fn renumber<T: Numbered>(
    ours: &mut [T],
    published: [&[T]; 2],
    next: &mut Counter,
) -> HashMap<u64, u64> {
    let renumber = |entry: &mut T| {
        let old = entry.id();
        let twins = published
            .into_iter()
            .flatten()
            .filter(|it| it.is_same(entry));
        let twin = twins.map(T::id).min_by_key(|&id| id != old);
        entry.set_id(twin.unwrap_or_else(|| next.take()));
        (old, entry.id())
    };
    ours.iter_mut().map(renumber).collect()
}

fn add_missing<T: Numbered>(theirs: &mut Vec<T>, ours: Vec<T>) {
    theirs.extend(ours);
    // The sort is stable, so of two with one id the remote's stays.
    theirs.sort_by_key(T::id);
    theirs.dedup_by_key(|it| it.id());
}

//! Finds a session by any of its ids, or by the start of one. Every command that takes an id
//! goes through here, so that they all agree on what it names.

use anyhow::Result;

use super::KnownRun;
use super::index::Index;
use crate::model::run::{Ordinary, Run};
use crate::sys::exit::Exit;
use crate::trash::contents::Entry;

/// All that is known under one id. A session can be in several places at once: a swept run, for
/// example, can have left a ghost in place.
#[derive(Default)]
pub struct Found<'a> {
    /// The run as `runs` lists it.
    pub listed: Option<&'a KnownRun<'a>>,
    /// The run or ghost that is in place.
    pub in_place: Option<&'a Run>,
    pub ordinary: Option<&'a Ordinary>,
    /// The run or ghost that is in the trash, from the latest sweep that took it.
    pub trashed: Option<&'a Entry>,
}

/// Every id, in sorted order.
pub struct Ids<'a>(Vec<Id<'a>>);

struct Id<'a> {
    text: &'a str,
    /// The main id of the same session.
    main: &'a str,
    owner: Owner<'a>,
}

#[derive(Clone, Copy)]
enum Owner<'a> {
    Listed(&'a KnownRun<'a>),
    InPlace(&'a Run),
    Ordinary(&'a Ordinary),
    Trashed(&'a Entry),
}

impl<'a> Ids<'a> {
    pub(super) fn of(index: &'a Index) -> Self {
        let mut ids = Vec::new();
        let mut add = |main: &'a str, others: &'a [String], owner| {
            let texts = others.iter().map(String::as_str).chain([main]);
            ids.extend(texts.map(|text| Id { text, main, owner }));
        };
        for run in &index.runs {
            add(run.id(), run.other_ids(), Owner::Listed(run));
        }
        for run in &index.scan.runs {
            add(&run.id, &run.other_ids, Owner::InPlace(run));
        }
        for session in &index.scan.ordinary {
            add(&session.ids[0], &session.ids[1..], Owner::Ordinary(session));
        }
        for entry in index.trash.restorable() {
            add(&entry.run.session_id, &entry.run.other_ids, Owner::Trashed(entry));
        }
        ids.sort_by_key(|id| id.text);
        Ids(ids)
    }

    /// Finds the session whose id is `typed`, or else starts with it. If that fits none, every
    /// field of the result is `None`. If it fits several, that is an error.
    pub fn find(&self, typed: &str) -> Result<Found<'a>> {
        let mut found = Found::default();
        let mut fitting = self.starting_with(typed);
        let Some(first) = fitting.next() else { return Ok(found) };
        let is_anothers = |other: &&Id| other.text != first.text && other.main != first.main;
        if first.text != typed
            && let Some(other) = fitting.find(is_anothers)
        {
            return Err(ambiguous(typed, first.text, other.text));
        }

        for text in [first.text, first.main] {
            for id in self.starting_with(text).take_while(|id| id.text == text) {
                match id.owner {
                    Owner::Listed(run) => found.listed = found.listed.or(Some(run)),
                    Owner::InPlace(run) => found.in_place = found.in_place.or(Some(run)),
                    Owner::Ordinary(session) => found.ordinary = found.ordinary.or(Some(session)),
                    Owner::Trashed(entry) => found.trashed = found.trashed.or(Some(entry)),
                }
            }
        }
        Ok(found)
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = &Id<'a>> {
        let first = self.0.partition_point(|id| id.text < start);
        self.0[first..].iter().take_while(move |id| id.text.starts_with(start))
    }
}

/// The error for a text with which two sessions' ids start.
pub fn ambiguous(typed: &str, one: &str, other: &str) -> anyhow::Error {
    Exit::Usage.because(format!(
        "\"{typed}\" is ambiguous: it starts both {one} and {other}; type more of the id"
    ))
}

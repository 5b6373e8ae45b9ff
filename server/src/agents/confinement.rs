//! How a run narrows its agent. It is stored with the conversation, so a fork is held to it too.

use cothread_app::wire::BuiltIn;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::id::Id;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Confinement {
    tools: Option<Vec<BuiltIn>>,
    connections: Option<Vec<String>>,
    skills: Option<Vec<String>>,
    /// Teammates who wrote some of its instructions. It searches only what they can read too.
    authors: Vec<i64>,
    /// Someone else had a say in its input, so even a read through a connection needs approval.
    unvouched: bool,
    /// The conversations whose delegations led to it. Their readers count as its own.
    reports_to: Vec<i64>,
}

/// `None` stands for all.
fn narrow<T: Clone + PartialEq>(allowed: &mut Option<Vec<T>>, to: Option<&[T]>) {
    let Some(to) = to else { return };
    allowed.get_or_insert_with(|| to.to_vec()).retain(|item| to.contains(item));
}

impl Confinement {
    pub fn narrow(&mut self, tools: Option<&[BuiltIn]>, connections: Option<&[String]>) {
        narrow(&mut self.tools, tools);
        narrow(&mut self.connections, connections);
    }

    pub fn add_author(&mut self, author: Id) {
        self.authors.push(author.0);
    }

    /// For unattended work on other people's words, which must not be able to send the history somewhere.
    pub fn distrust_input(&mut self) {
        let others: Vec<BuiltIn> = BuiltIn::ALL.into_iter().filter(|tool| *tool != BuiltIn::SearchHistory).collect();
        self.narrow(Some(&others), None);
        self.unvouched = true;
    }

    pub fn reports_to(&self) -> impl ExactSizeIterator<Item = Id> {
        self.reports_to.iter().copied().map(Id)
    }

    /// Whether nobody but its asker is behind it, so that it may be told unasked of their other conversations.
    pub fn allows_recall(&self) -> bool {
        !self.lets_others_in() && self.reports_to.is_empty()
    }

    pub fn lets_others_in(&self) -> bool {
        self.unvouched || !self.authors.is_empty()
    }
}

impl Agent {
    pub fn confined(mut self, confinement: Confinement) -> Self {
        // Reading the files that it was given is no further right.
        let is_allowed = |tool: &BuiltIn| {
            *tool == BuiltIn::ReadFile || confinement.tools.as_ref().is_none_or(|allowed| allowed.contains(tool))
        };
        self.fields.tools.retain(is_allowed);
        narrow(&mut self.fields.skills, confinement.skills.as_deref());
        narrow(&mut self.fields.connections, confinement.connections.as_deref());
        self.fields.memory &= confinement.allows_recall();
        Self { confinement, ..self }
    }

    /// Those other than the asker and the admins who wrote what it is told to do.
    pub fn other_authors(&self, asker: Id) -> Vec<Id> {
        let owner = self.untrusted_author(Some(asker));
        owner.into_iter().chain(self.confinement.authors.iter().copied().map(Id)).collect()
    }

    /// For a run that it delegates in `conversation`: no more than it has itself.
    pub fn handed_down(&self, conversation: Id, asker: Id, is_askers_alone: bool) -> Confinement {
        Confinement {
            tools: Some(self.fields.tools.clone()),
            connections: self.fields.connections.clone(),
            authors: self.other_authors(asker).into_iter().map(|author| author.0).collect(),
            unvouched: !is_askers_alone,
            skills: self.fields.skills.clone(),
            reports_to: [&self.confinement.reports_to[..], &[conversation.0]].concat(),
        }
    }
}

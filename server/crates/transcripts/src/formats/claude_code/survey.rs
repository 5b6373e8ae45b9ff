//! Finds the active branch, the title and the key, keeping a few bytes for each record.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::{ClaudeCode, Standing, record};
use crate::conversation::Conversation;
use crate::formats::transcript::{self, Agent};
use crate::json::Json;
use crate::{Role, key, tree};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Survey {
    /// One for each record, by its number.
    links: Vec<Link>,
    /// By the hash of the uuid, in halves, which pack tighter than a whole.
    by_uuid: HashMap<[u32; 2], u32>,
    hasher: RandomState,
    /// The main conversation, then the sub-agents'.
    chains: [Chain; 2],
    session: Option<String>,
    key: Option<String>,
    title: Option<(u8, String)>,
}

#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    /// The first record of the same response of the model.
    response: u32,
    is_side: bool,
    is_readable: bool,
    is_repeat: bool,
}

#[derive(Default)]
struct Chain {
    previous: Option<u32>,
    last_message: Option<u32>,
    response: Option<(String, u32)>,
    messages: usize,
    without_parent: usize,
    has_content: bool,
}

impl Survey {
    fn hash(&self, uuid: Json) -> Option<[u32; 2]> {
        let hash = self.hasher.hash_one(uuid.scalar()?.trim());
        Some([(hash >> 32) as u32, hash as u32])
    }

    fn find(&self, uuid: Json) -> Option<u32> {
        self.by_uuid.get(&self.hash(uuid)?).copied()
    }

    fn note_title(&mut self, record: Json) {
        let (rank, title) = match &*record.get("type").word() {
            "custom-title" => (3, record.get("customTitle")),
            "ai-title" => (2, record.get("aiTitle")),
            // A summary may be of another session.
            "summary" => (self.find(record.get("leafUuid")).is_some().into(), record.get("summary")),
            _ => return,
        };
        if let Some(title) = title.trimmed().filter(|_| self.title.as_ref().is_none_or(|(best, _)| rank >= *best)) {
            self.title = Some((rank, title));
        }
    }

    /// A sub-agent has the session id of its parent, and a resumed session may begin with copies of old records.
    fn note_key(&mut self, record: Json) {
        let first = record.get("uuid").or(record.get("message")).text_or_json();
        let fields = [self.session.take().unwrap_or_default(), record.get("agentId").text(), first];
        self.key = Some(key::hex(key::hash(&fields.each_ref().map(|field| field.trim().as_bytes()))));
    }
}

impl transcript::Survey for Survey {
    fn record(&mut self, number: u64, record: Json) {
        let (index, is_side) = (number as u32, record.get("isSidechain").is_true());
        let blank = Link { parent: NONE, response: NONE, is_side, is_readable: false, is_repeat: false };
        self.links.resize(number as usize + 1, blank);
        self.note_title(record);
        let message = record::message(record);
        if self.key.is_none() {
            self.session = self.session.take().or_else(|| record.get("sessionId").trimmed());
            if message.is_some() {
                self.note_key(record);
            }
        }
        let uuid = self.hash(record.get("uuid"));
        if uuid.and_then(|uuid| self.by_uuid.get(&uuid)).is_some_and(|&first| self.links[first as usize].is_readable) {
            self.links[index as usize].is_repeat = true;
            return;
        } else if uuid.is_none() && message.is_none() {
            return;
        }
        let named = record.get("parentUuid").or(record.get("logicalParentUuid"));
        let is_root =
            named.is_null() && record.get("parentUuid").exists() && record.get("subtype").word() != "compact_boundary";
        let found = self.find(named);
        self.by_uuid.extend(uuid.map(|uuid| (uuid, index)));
        let (chain, link) = (&mut self.chains[usize::from(is_side)], &mut self.links[index as usize]);
        // A parent that is missing, perhaps on a broken line, must not cost everything before it.
        link.parent = found.or(chain.previous.filter(|_| !is_root)).unwrap_or(NONE);
        link.is_readable = message.is_none_or(|(_, content)| !content.is_null());
        chain.previous = Some(index);
        let Some((role, _)) = message else { return };
        chain.last_message = Some(index);
        chain.messages += 1;
        chain.without_parent += usize::from(named.is_null());
        chain.has_content = chain.has_content || record::draft(record).is_some_and(|draft| draft.has_content());
        if let Some(id) = record.get("message").get("id").trimmed().filter(|_| role == Role::Assistant) {
            let same = chain.response.take().filter(|(earlier, _)| *earlier == id);
            link.response = chain.response.insert(same.unwrap_or((id, index))).1;
        }
    }

    fn finish(self: Box<Self>) -> Option<(Conversation, Box<dyn Agent>)> {
        let Self { links, by_uuid, chains, key, title, .. } = *self;
        drop(by_uuid);
        // A sub-agent's own file has nothing but its side chain.
        let is_side = chains[0].messages == 0;
        let chain = Some(&chains[usize::from(is_side)]).filter(|chain| chain.has_content)?;
        let index = |number: u32| (number != NONE).then_some(number as usize);
        let (path, mut active) =
            tree::climb(links.len(), chain.last_message.and_then(index), |at| index(links[at].parent));
        // Parallel calls fork the chain, so a response with one record on the branch is on it whole.
        path.into_iter().filter_map(|at| index(links[at].response)).for_each(|first| active[first] = true);
        let in_file_order = chain.without_parent * 2 > chain.messages;
        let standings = links.iter().enumerate().map(|(at, link)| match link {
            Link { is_repeat: true, .. } => Standing::Repeat,
            _ if link.is_side != is_side => Standing::SideChain,
            _ if in_file_order || active[index(link.response).unwrap_or(at)] => Standing::Active,
            _ => Standing::OtherBranch,
        });
        let conversation = Conversation::new(format!("claude-code:{}", key?), title.map(|(_, title)| title), None);
        Some((conversation, Box::new(ClaudeCode { standings: standings.collect(), ..ClaudeCode::default() })))
    }
}

//! Who has each conversation open, kept in this node's memory.
//!
//! Pages report as often as they like. One task for each conversation sends the whole picture, and only if it differs
//! from the last, so a crowd costs a few events a second however much it does.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{Event, Presence, Present, Whereabouts};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use crate::feed::Hub;
use crate::id::Id;
use crate::site::state_with_site;
use crate::viewer::Caller;

/// Pages report every 15 seconds, and say when they close. This is for those that crash or lose their network.
const PAGE_LAPSES: Duration = Duration::from_secs(40);
const TYPING_LAPSES: Duration = Duration::from_secs(5);
const PEOPLE_LISTED: usize = 20;

#[derive(Clone)]
pub struct Rooms {
    hub: Hub,
    rooms: Arc<Mutex<HashMap<Id, Room>>>,
}
state_with_site!(Rooms, |rooms| rooms.hub.site);

#[derive(Default)]
struct Room {
    /// By person, and the id that the page chose.
    pages: HashMap<(Id, String), Page>,
    published: Presence,
    changed: Arc<Notify>,
}

struct Page {
    name: String,
    guest: bool,
    /// `None` once it has left. It is remembered, so that a report which was still on its way can't bring it back.
    at: Option<Whereabouts>,
    heard: Instant,
    moved: Instant,
}

impl Rooms {
    pub fn new(hub: Hub) -> Self {
        Self { hub, rooms: Arc::default() }
    }

    /// `None` says that the page has left. Returns what was last published; the report's effect follows as an event.
    pub fn report(&self, conversation: Id, caller: &Caller, page: String, at: Option<Whereabouts>) -> Presence {
        let (mut rooms, now) = (self.rooms.lock(), Instant::now());
        let room = rooms.entry(conversation).or_insert_with(|| {
            let room = Room::default();
            tokio::spawn(self.clone().publish(conversation, room.changed.clone()));
            room
        });
        let arriving = || Page {
            name: caller.name.clone(),
            guest: caller.guest,
            at: Some(Whereabouts::default()),
            heard: now,
            moved: now,
        };
        let page = room.pages.entry((caller.id, page)).or_insert_with(arriving);
        page.heard = now;
        if page.at.is_some() && page.at != at {
            (page.at, page.moved) = (at, now);
        }
        room.changed.notify_one();
        room.published.clone()
    }

    async fn publish(self, conversation: Id, changed: Arc<Notify>) {
        loop {
            // Lapses are noticed within a second.
            let _ = timeout(Duration::from_secs(1), changed.notified()).await;
            let pages = {
                let mut rooms = self.rooms.lock();
                let Some(room) = rooms.get_mut(&conversation) else { return };
                if let Some(presence) = room.refresh(Instant::now()) {
                    self.hub.pass(conversation, &Event::Presence(presence));
                }
                if room.pages.is_empty() {
                    rooms.remove(&conversation);
                    return;
                }
                room.pages.len()
            };
            // Each event is a write to every page's socket, so a crowd gets fewer.
            sleep(Duration::from_millis(50 + pages.min(950) as u64)).await;
        }
    }
}

impl Room {
    /// Returns the picture, if it has changed.
    fn refresh(&mut self, now: Instant) -> Option<Presence> {
        self.pages.retain(|_, page| now - page.heard < PAGE_LAPSES);
        for page in self.pages.values_mut().filter(|page| now - page.heard >= TYPING_LAPSES) {
            page.at.iter_mut().for_each(|at| at.typing = false);
        }
        let mut open: Vec<_> =
            self.pages.iter().filter_map(|((person, _), page)| Some((*person, page, page.at.as_ref()?))).collect();
        // Each person is shown by their busiest page.
        open.sort_by_key(|(_, page, at)| Reverse((at.typing, at.text.is_some(), page.moved)));
        let mut seen = HashSet::new();
        open.retain(|(person, ..)| seen.insert(*person));
        let listed = open.iter().take(PEOPLE_LISTED);
        let mut people: Vec<_> = listed
            .map(|&(id, page, at)| Present {
                id: id.to_string(),
                name: page.name.clone(),
                guest: page.guest,
                at: at.clone(),
            })
            .collect();
        people.sort_by(|one, other| one.name.cmp(&other.name));
        let presence = Presence { count: open.len() as u32, people };
        (presence != self.published).then(|| {
            self.published = presence.clone();
            presence
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_page_stops_typing_and_then_disappears() {
        let (mut room, start) = (Room::default(), Instant::now());
        let at = Some(Whereabouts { typing: true, ..Whereabouts::default() });
        room.pages.insert(
            (Id::random(), "page".into()),
            Page { name: "Ada".into(), guest: false, at, heard: start, moved: start },
        );
        assert!(room.refresh(start).unwrap().people[0].at.typing);
        assert_eq!(room.refresh(start + TYPING_LAPSES / 2), None);
        assert!(!room.refresh(start + TYPING_LAPSES).unwrap().people[0].at.typing);
        assert_eq!(room.refresh(start + PAGE_LAPSES), Some(Presence::default()));
    }
}

//! Presence, the shared draft and the notes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cothread_app::wire::{Event, MAX_SHARED_TEXT_LENGTH, Presence};
use futures::future::join_all;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{Doc, GetString, Map, OffsetKind, ReadTxn, StateVector, Text, TextRef, Transact, Update};

use crate::stored_in;
use crate::support::client::{Answer, Chat, Events, text, until};
use crate::support::server::{Server, Store};

fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn decode(base64: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(base64).unwrap()
}

/// One person's copy of a shared text.
pub struct Writer {
    chat: Chat,
    path: String,
    doc: Doc,
    text: TextRef,
    version: i64,
}

impl Writer {
    pub fn new(chat: &Chat, name: &str) -> Self {
        Self::numbered(chat, name, rand::random::<u32>().into())
    }

    fn numbered(chat: &Chat, name: &str, client: u64) -> Self {
        let options = yrs::Options::with_client_id(yrs::ClientID::new(client));
        let doc = Doc::with_options(yrs::Options { offset_kind: OffsetKind::Utf16, ..options });
        Self {
            chat: chat.clone(),
            path: format!("/texts/{name}"),
            text: doc.get_or_insert_text("text"),
            doc,
            version: 0,
        }
    }

    pub fn content(&self) -> String {
        self.text.get_string(&self.doc.transact())
    }

    /// Counts in characters, and returns the update.
    pub fn splice(&self, start: usize, removed: usize, inserted: &str) -> Vec<u8> {
        let content = self.content();
        let offset = |count| content.chars().take(count).map(char::len_utf16).sum::<usize>() as u32;
        let mut edit = self.doc.transact_mut();
        self.text.remove_range(&mut edit, offset(start), offset(start + removed) - offset(start));
        self.text.insert(&mut edit, offset(start), inserted);
        edit.encode_update_v1()
    }

    pub fn append(&self, inserted: &str) -> Vec<u8> {
        self.splice(self.content().chars().count(), 0, inserted)
    }

    fn merge(&self, base64: &str) {
        self.doc.transact_mut().apply_update(Update::decode_v1(&decode(base64)).unwrap()).unwrap();
    }

    fn state_vector(&self) -> String {
        encode(self.doc.transact().state_vector().encode_v1())
    }

    async fn post(&self, update: impl AsRef<[u8]>) -> Answer {
        self.chat.post(&format!("{}/updates", self.path), json!({"update": encode(update)})).await
    }

    /// Returns the server's state vector.
    async fn pull(&mut self) -> StateVector {
        let asked = json!({"state_vector": self.state_vector()});
        let synced = self.chat.post(&format!("{}/sync", self.path), asked).await.ok();
        self.merge(&text(&synced["update"]));
        self.version = synced["version"].as_i64().unwrap();
        StateVector::decode_v1(&decode(&text(&synced["state_vector"]))).unwrap()
    }

    pub async fn sync(&mut self) {
        let known = self.pull().await;
        let missing = self.doc.transact().encode_diff_v1(&known);
        self.post(missing).await.ok();
    }

    async fn stored(&self) -> String {
        text(&self.chat.get(&self.path).await.ok()["content"])
    }

    fn sending(&self, client_id: &str) -> Value {
        json!({"client_id": client_id, "content": self.content(), "version": self.version, "state_vector": self.state_vector()})
    }

    async fn send(&self, sending: Value) -> Answer {
        self.chat.post("/draft/send", sending).await
    }
}

/// One conversation, as its owner Ada, Bo and Cy reach it.
async fn team(server: &Server) -> [Chat; 3] {
    let ada = server.user("Ada").await.create().await;
    [ada.clone(), ada.invite(&server.user("Bo").await).await, ada.invite(&server.user("Cy").await).await]
}

async fn report(chat: &Chat, page: &str, at: Value) -> Answer {
    chat.client.send(Method::PUT, &chat.path(&format!("/presence/{page}")), at).await
}

/// The pictures up to and including the first that is `wanted`.
async fn pictures(events: &mut Events, wanted: impl Fn(&Presence) -> bool) -> Vec<Presence> {
    let seen = events.through(|event| matches!(event, Event::Presence(presence) if wanted(presence))).await;
    seen.into_iter()
        .filter_map(|event| if let Event::Presence(presence) = event { Some(presence) } else { None })
        .collect()
}

on_both_stores! {
    async fn copies_converge_through_lost_repeated_and_late_updates(store) {
        let server = Server::start(store).await;
        let [ada, others @ ..] = team(&server).await;
        for seed in 0..4 {
            let mut random = StdRng::seed_from_u64(seed);
            let chat = ada.client.create().await;
            let chats = [chat.clone(), chat.invite(&others[0].client).await, chat.invite(&others[1].client).await];
            let mut writers = [0, 1, 2].map(|index| Writer::numbered(&chats[index], "notes", index as u64 + 1));
            let (mut events, mut made) = (chat.listen().await, Vec::new());
            for _ in 0..120 {
                let writer = &mut writers[random.random_range(0..3)];
                let start = random.random_range(0..=writer.content().chars().count());
                let words = ["", "a", "word ", "中文", "😀", "👩‍👩‍👧", "\n"];
                let update = writer.splice(start, random.random_range(0..3), words.choose(&mut random).unwrap());
                made.push(update.clone());
                let offered = match random.random_range(0..6) {
                    0 => continue,
                    1 => { writer.sync().await; continue }
                    2 => made.choose(&mut random).unwrap().clone(),
                    _ => update,
                };
                let answer = writer.post(offered).await;
                assert!(answer.status == 200 || answer.body["code"] == "out_of_step", "seed {seed}: {answer:?}");
            }
            join_all(writers.iter_mut().map(Writer::sync)).await;
            join_all(writers.iter_mut().map(Writer::pull)).await;

            let mut listener = Writer::new(&chat, "notes");
            while listener.version < writers[0].version {
                let Some((_, Event::Written(written))) = events.next().await else { continue };
                listener.version += 1;
                assert_eq!(written.version, listener.version, "seed {seed}");
                listener.merge(&written.update);
            }
            // A copy that was given every edit directly shows that the server lost none.
            let witness = Writer::new(&chat, "notes");
            made.iter().for_each(|update| witness.merge(&encode(update)));
            let stored = listener.stored().await;
            assert!(!stored.is_empty() && !stored.contains('\u{fffd}'), "seed {seed}: {stored}");
            for copy in writers.iter().chain([&listener, &witness]) {
                assert_eq!(copy.content(), stored, "seed {seed}");
            }
        }
    }

    async fn texts_survive_a_crash_and_take_what_was_typed_meanwhile(store) {
        let mut server = Server::start(store).await;
        let [ada, bo, _] = team(&server).await;
        let (notes, draft, mut late) = (Writer::new(&ada, "notes"), Writer::new(&ada, "draft"), Writer::new(&bo, "notes"));
        notes.post(notes.append("Agreed: 周五 🚀")).await.ok();
        draft.post(draft.append("Why?")).await.ok();
        late.pull().await;
        server.stop(Signal::KILL).await;
        late.splice(0, 6, "Moved");
        server.run().await;
        assert_eq!([notes.stored().await, draft.stored().await], ["Agreed: 周五 🚀", "Why?"]);
        late.sync().await;
        assert_eq!(notes.stored().await, "Moved: 周五 🚀");
    }

    async fn two_send_the_draft_at_once_while_a_third_types(store) {
        let server = Server::start(store).await;
        let [mut ada, mut bo, mut cy] = team(&server).await.map(|chat| Writer::new(&chat, "draft"));
        ada.post(ada.append("Why did it fail?")).await.ok();
        join_all([ada.pull(), bo.pull(), cy.pull()]).await;
        cy.post(cy.splice(4, 0, "[inside]")).await.ok();

        let (first, second, typed) =
            tokio::join!(ada.send(ada.sending("a")), bo.send(bo.sending("b")), cy.post(cy.append(" And when?")));
        typed.ok();
        let (sent, refused) = if first.status == 201 { (first, second) } else { (second, first) };
        assert_eq!((sent.status, &sent.body["content"]), (201, &json!("Why did it fail?")));
        refused.refused(409, "just sent");
        assert_eq!(cy.stored().await, "[inside] And when?");
        // Seeing more of the old draft than its sender did is no reason to send it again.
        cy.send(cy.sending("c")).await.refused(409, "just sent");

        cy.pull().await;
        assert_eq!(cy.send(cy.sending("c")).await.ok()["content"], "[inside] And when?");
        assert_eq!(cy.stored().await, "");
        let questions = cy.chat.page("").await.items.into_iter().filter(|message| !message.is_reply()).count();
        assert_eq!(questions, 2);
    }

    async fn a_resend_after_a_lost_answer_posts_and_clears_nothing_more(store) {
        let mut server = Server::start(store).await;
        let [ada, mut bo, _] = team(&server).await.map(|chat| Writer::new(&chat, "draft"));
        let unsaved = ada.append("Typed a moment ago");
        let mut sending = ada.sending("once");
        ada.send(sending.clone()).await.refused(409, "doesn't have");
        sending["update"] = encode(unsaved).into();
        let first = ada.send(sending.clone()).await;
        bo.pull().await;
        bo.post(bo.append("Next")).await.ok();
        server.stop(Signal::KILL).await;
        server.run().await;

        let again = ada.send(sending).await;
        assert_eq!((first.status, again.status), (201, 200));
        assert_eq!((&again.body["position"], &again.body["content"]), (&json!(1), &json!("Typed a moment ago")));
        assert_eq!(ada.stored().await, "Next");
    }

    async fn the_model_gets_only_a_draft_that_was_sent(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let (notes, mut draft) = (Writer::new(&chat, "notes"), Writer::new(&chat, "draft"));
        notes.post(notes.append("NOTE")).await.ok();
        draft.post(draft.append("QUESTION")).await.ok();
        draft.pull().await;
        let sending = draft.sending("a");
        draft.post(draft.append("AFTERTHOUGHT")).await.ok();
        draft.send(sending).await.ok();
        let prompt = server.model.next().await.request.to_string();
        assert_eq!(["QUESTION", "NOTE", "AFTERTHOUGHT"].map(|word| prompt.contains(word)), [true, false, false]);
    }

    async fn bad_updates_are_refused_and_change_nothing(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let (mut ada, fresh) = (Writer::new(&chat, "notes"), || Writer::new(&chat, "notes"));
        let good = ada.append("Keep 😀 this");
        ada.post(&good).await.ok();

        chat.post("/texts/notes/updates", json!({"update": "not Base64"})).await.refused(422, "Base64");
        chat.post("/texts/notes/sync", json!({"state_vector": encode([255, 255, 255, 1])})).await.refused(422, "too soon");
        chat.post("/texts/diary/updates", json!({"update": encode(&good)})).await.refused(404, "doesn't exist");
        ada.post(&good[..good.len() - 3]).await.refused(422, "too soon");
        ada.post([&good[..], &[0]].concat()).await.refused(422, "after its end");
        ada.post([255; 12]).await.refused(422, "too large");
        ada.post(vec![0; 3 << 20]).await.refused(413, "2 MiB");
        ada.post(fresh().append("line\r\n")).await.refused(422, "carriage return");
        ada.post(fresh().append(&"x".repeat(MAX_SHARED_TEXT_LENGTH as usize))).await.refused(422, "the limit is 100000");
        let (other_root, map) = (Doc::new(), Doc::new());
        other_root.get_or_insert_text("other").push(&mut other_root.transact_mut(), "hidden");
        map.get_or_insert_map("text").insert(&mut map.transact_mut(), "key", 1);
        for (doc, cause) in [(other_root, "root"), (map, "other than characters")] {
            let update = doc.transact().encode_diff_v1(&StateVector::default());
            ada.post(update).await.refused(422, cause);
        }
        let skipping = fresh();
        skipping.append("never sent");
        ada.post(skipping.append("sent")).await.refused(409, "doesn't have");
        let mut sending = ada.sending("a");
        sending["content"] = " ".into();
        assert_eq!(ada.send(sending).await.body["code"], "empty");

        ada.pull().await;
        assert_eq!((ada.version, ada.stored().await), (1, "Keep 😀 this".into()));
    }

    async fn damaged_updates_never_leave_a_text_that_cannot_be_used(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut random = StdRng::seed_from_u64(7);
        let mut ada = Writer::numbered(&chat, "notes", 1);
        for round in 0..300 {
            let mut other = Writer::numbered(&chat, "notes", 2 + round % 100);
            other.pull().await;
            let start = random.random_range(0..=other.content().chars().count());
            let mut update = other.splice(start, random.random_range(0..2), "é😀z");
            let index = random.random_range(0..update.len());
            update[index] = if random.random() { random.random() } else { random.random_range(0..8) };
            let before = other.stored().await;
            let answer = other.post(&update).await;
            assert!(matches!(answer.status, 200 | 409 | 422), "{update:?}: {answer:?}");
            assert!(answer.status == 200 || other.stored().await == before, "{update:?}");
        }
        ada.pull().await;
        ada.post(ada.append("The end")).await.ok();
        assert_eq!(ada.stored().await, ada.content());
    }

    async fn only_collaborators_take_part_and_a_lock_stops_changes(store) {
        let server = Server::start(store).await;
        let [ada, bo, _] = team(&server).await;
        let mut writer = Writer::new(&bo, "draft");
        writer.post(writer.append("Ours")).await.ok();
        writer.pull().await;
        ada.say("For visitors").await;
        let link = ada.post("/shares", json!({"role": "visitor"})).await.ok();
        let visitor = server.user("Vi").await;
        visitor.post(&format!("/shares/{}/join", text(&link["token"])), json!({})).await.ok();
        let (visitor, stranger) = (visitor.chat(&ada.id), server.user("Stranger").await.chat(&ada.id));
        let mut visitors_events = visitor.listen().await;
        for (outsider, status) in [(&visitor, 403), (&stranger, 404)] {
            let answers = [
                outsider.get("/texts/draft").await,
                outsider.post("/texts/draft/sync", json!({})).await,
                outsider.post("/texts/draft/updates", json!({"update": encode(Update::EMPTY_V1)})).await,
                outsider.post("/draft/send", writer.sending("a")).await,
                report(outsider, "page", json!({})).await,
                outsider.delete("/presence/page").await,
            ];
            assert_eq!(answers.map(|answer| answer.status), [status; 6]);
        }
        let mut events = ada.listen().await;
        writer.post(writer.append(" alone")).await.ok();
        report(&bo, "page", json!({})).await.ok();
        pictures(&mut events, |presence| presence.count == 1).await;
        ada.edit(1, "Still for visitors").await.ok();
        let seen = visitors_events.through(|event| matches!(event, Event::Message(_))).await;
        assert!(!seen.iter().any(|event| matches!(event, Event::Written(_) | Event::Presence(_))), "{seen:?}");

        let lock = async |locked| ada.client.send(Method::PATCH, &ada.path(""), json!({"locked": locked})).await.ok();
        lock(true).await;
        let (sending, update) = (writer.sending("a"), writer.append("!"));
        for answer in [writer.post(&update).await, Writer::new(&ada, "draft").post(&update).await, writer.send(sending).await] {
            assert_eq!(answer.body["code"], "locked");
        }
        writer.pull().await;
        assert_eq!(writer.stored().await, "Ours alone");
        lock(false).await;
        writer.post(update).await.ok();
        assert_eq!(writer.stored().await, "Ours alone!");
    }

    async fn presence_shows_each_person_once_and_forgets_a_closed_page(store) {
        let server = Server::start(store).await;
        let [ada, bo, _] = team(&server).await;
        let mut events = ada.listen().await;
        report(&ada, "one", json!({})).await.ok();
        report(&bo, "idle", json!({})).await.ok();
        report(&bo, "busy", json!({"text": "notes", "cursor": "7.1-"})).await.ok();
        let in_notes = |presence: &Presence| presence.people.iter().any(|person| person.at.cursor.is_some());
        let picture = pictures(&mut events, in_notes).await.pop().unwrap();
        assert_eq!((picture.count, picture.people[1].name.as_str()), (2, "Bo"));
        assert_eq!(report(&ada, "one", json!({})).await.ok(), json!(picture));

        report(&bo, "busy", json!({"cursor": "my private words"})).await.refused(422, "cursor");
        // Nobody can close another's page, and a late report can't reopen one.
        bo.delete("/presence/one").await.ok();
        bo.delete("/presence/busy").await.ok();
        report(&bo, "busy", json!({"text": "notes", "cursor": "7.1-"})).await.ok();
        bo.delete("/presence/idle").await.ok();
        assert_eq!(pictures(&mut events, |presence| presence.count == 1).await.pop().unwrap().people[0].name, "Ada");
    }

    async fn five_hundred_pages_cost_few_events(store) {
        let server = Server::start(store).await;
        let [ada, bo, cy] = team(&server).await;
        let mut streams = Vec::new();
        for _ in 0..10 {
            streams.extend(join_all((0..50).map(|_| ada.listen())).await);
        }
        let move_cursor = async |page: usize| {
            report(&bo, &page.to_string(), json!({"text": "draft", "cursor": format!("1.{page}-")})).await.ok()
        };
        for batch in 0..10 {
            join_all((0..50).map(|page| move_cursor(batch * 50 + page))).await;
        }
        report(&cy, "last", json!({})).await.ok();
        for events in &mut streams {
            let seen = pictures(events, |presence| presence.count == 2).await;
            assert!(seen.len() < 250, "{} events", seen.len());
        }
    }
}

#[tokio::test]
async fn deleted_text_leaves_the_data_folder() {
    crate::unless_stuck(async {
        let server = Server::start(Store::Sqlite).await;
        let notes = Writer::new(&server.user("Ada").await.create().await, "notes");
        notes.post(notes.append("Keep this. hunter2-password")).await.ok();
        assert!(stored_in(server.folder.path(), "hunter2"));
        notes.post(notes.splice(10, 17, "")).await.ok();
        until(async || !stored_in(server.folder.path(), "hunter2")).await;
        assert_eq!(notes.stored().await, "Keep this.");
    })
    .await;
}

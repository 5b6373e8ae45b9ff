//! People's edits to a document, through rebuilding and through changes to its messages.

use rustix::process::Signal;
use serde_json::json;

use crate::documents::assert_in_order;
use crate::stored_in;
use crate::support::client::Chat;
use crate::support::documents::BACKFILL;
use crate::support::server::Server;
use crate::together::Writer;

/// Types `new` over the last `old` that follows `after`, as a person at the editor does.
async fn retype(chat: &Chat, after: &str, old: &str, new: &str) {
    let mut writer = Writer::new(chat, "document");
    writer.sync().await;
    let text = writer.content();
    let at =
        text.rfind(&format!("{after}{old}")).unwrap_or_else(|| panic!("{after}{old} is not in:\n{text}")) + after.len();
    writer.splice(text[..at].chars().count(), old.chars().count(), new);
    writer.sync().await;
}

/// From its heading up to the next.
fn block<'a>(text: &'a str, question: &str) -> &'a str {
    let from = &text[text.find(&format!("### {question}")).unwrap()..];
    from.find("\n\n#").map_or(from, |end| &from[..end + 2])
}

async fn built(server: &Server) -> (Chat, String) {
    let chat = server.user("Ada").await.backfill(&server.model).await;
    let text = chat.build().await;
    (chat, text)
}

on_both_stores! {
    async fn rebuilding_adds_what_is_new_and_keeps_every_edit(store) {
        let server = Server::start(store).await;
        let (chat, first) = built(&server).await;
        let summary = server.model.next_summary().await;
        retype(&chat, "**Discussed**", "", " (by 我们 😀)").await;
        summary.finish("- The model's own. #1");
        retype(&chat, "Wait ", "three", "four").await;
        retype(&chat, "", block(&first, BACKFILL[4]), "").await;
        let mut offline = Writer::new(&chat, "document");
        offline.sync().await;
        offline.splice(0, 0, "Read this first.\n\n");
        offline.append("See also the runbook");
        let edited = chat.summed_up().await.content;
        assert!(!edited.contains("model's own"));
        assert_eq!(chat.build().await, edited);

        chat.turn(&server.model, "Who owns the partition upstream?", "The ingest team does.").await;
        for position in [2, 4, 6] {
            chat.mark(position, Some("verified")).await.ok();
        }
        chat.build().await;
        offline.sync().await;
        let text = chat.build().await;
        let pieces = ["Read this first.", "(by 我们 😀)", "## Verified", "walrus", "## Questions", "Wait four hours", "ingest team"];
        assert_in_order(&text, &pieces);
        let answers = text.split_once("## Verified").unwrap().1;
        assert!(!answers.contains("three hours") && !answers.contains("heron") && answers.contains("See also the runbook"), "{text}");
        assert_eq!(answers.matches("walrus").count(), 1);
        offline.sync().await;
        assert_eq!(offline.content(), text);
    }

    async fn a_deleted_or_edited_message_leaves_even_an_edited_document(store) {
        let mut server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        let (chat, first) = built(&server).await;
        server.model.next_summary().await.finish("- A large sea mammal was late. #1");
        chat.summed_up().await;
        retype(&chat, "mammal was late.", "", " My own remark.").await;
        retype(&chat, "two hours late.", "", " It happened in May too.").await;
        let moved = block(&first, BACKFILL[4]);
        retype(&chat, "", moved, "").await;
        retype(&chat, "", "## Summary", &format!("{moved}Note: {} Really.\n\n## Summary", BACKFILL[5])).await;

        chat.delete("/messages/2").await.ok();
        let text = chat.document().await.content;
        assert!(["walrus", "mammal", "third attempt"].iter().all(|gone| !text.contains(gone)), "{text}");
        assert!(text.contains("My own remark.") && text.contains("It happened in May too.") && text.contains("heron"), "{text}");
        let again = server.model.next_summary().await;
        assert!(!again.holds("walrus"));

        chat.delete("/messages/6").await.ok();
        chat.edit(3, "How long may the job sit idle?").await.ok();
        again.finish("- They are in the heron bucket. #6");
        server.model.next_summary().await.finish("- What is left. #3");
        let text = chat.summed_up().await.content;
        assert!(!text.contains("heron") && !text.contains("should the job wait"), "{text}");
        assert_in_order(&text, &["Note:", "Really.", "What is left.", "### How long may the job sit idle?", "Wait three hours"]);
        chat.client.indexed().await;
        assert_eq!([chat.client.library("q=heron").await.len(), chat.client.library("q=remark").await.len()], [0, 1]);

        chat.purge().await;
        chat.client.indexed().await;
        assert!(chat.client.library("").await.is_empty() && chat.client.library("q=remark").await.is_empty());
        server.stop(Signal::TERM).await;
        assert!(!stored_in(server.folder.path(), "It happened in May too."));
    }

    async fn a_small_edit_to_a_message_brings_back_nothing_that_people_removed_and_loses_nothing_that_stands(store) {
        let server = Server::start(store).await;
        let (chat, first) = built(&server).await;
        server.model.next_summary().await.finish("- It listens on 5433. #2\n- It may wait. #4\n- Nobody says so.");
        chat.summed_up().await;
        retype(&chat, "listens on ", "5433", "6543").await;
        retype(&chat, "The job gave up after its ", "third attempt", "").await;
        let moved = block(&first, BACKFILL[4]);
        retype(&chat, "", moved, "").await;
        retype(&chat, "", "## Summary", &format!("{moved}## Summary")).await;

        chat.edit(5, "Where do the backfill's logs end up?").await.ok();
        let text = chat.build().await;
        assert_in_order(&text, &["heron", "It listens on 6543.", "It may wait."]);
        assert!(!text.contains(BACKFILL[4]) && !text.contains("Nobody says so"), "{text}");
        chat.edit(1, "Why did last night's backfill fail?").await.ok();
        let text = chat.build().await;
        assert!(text.contains("walrus") && text.contains("listens on 6543") && ["third attempt", "5433", BACKFILL[0]].iter().all(|gone| !text.contains(gone)), "{text}");
        for position in [2, 6] {
            chat.delete(&format!("/messages/{position}")).await.ok();
        }
        let text = chat.document().await.content;
        assert!(!text.contains("walrus") && !text.contains("heron") && text.contains("It may wait."), "{text}");
    }

    async fn a_wrong_mark_reaches_a_published_summary_and_its_warning_goes_with_the_mark(store) {
        let server = Server::start(store).await;
        let (chat, _) = built(&server).await;
        server.model.next_summary().await.finish("- A sea mammal was late. #1\n- Wait long enough for it. #4");
        chat.summed_up().await;
        chat.publish(true).await.ok();
        chat.mark(2, Some("wrong")).await.ok();
        retype(&chat, "", "- Wait long", "NB - Wait long").await;
        let mut writer = Writer::new(&chat, "document");
        writer.sync().await;
        let text = writer.content();
        assert!(!text.contains("mammal"), "{text}");
        writer.splice(text[..text.find("Wait three").unwrap()].chars().count(), 0, "NB ");
        writer.sync().await;
        chat.mark(4, Some("wrong")).await.ok();
        assert!(chat.document().await.content.contains("marked wrong"));
        chat.mark(4, Some("verified")).await.ok();
        let text = chat.build().await;
        assert!(!text.contains("marked wrong") && !text.contains("## Verified") && text.contains("NB Wait three"), "{text}");
        chat.delete("/messages/4").await.ok();
        let text = chat.document().await.content;
        assert!(!text.contains("three hours") && !text.contains("enough for it"), "{text}");
    }

    async fn a_wrong_answer_goes_but_for_the_lines_that_people_reworded(store) {
        let server = Server::start(store).await;
        let (chat, first) = built(&server).await;
        chat.mark(6, Some("wrong")).await.ok();
        assert!(!chat.document().await.content.contains("heron"));
        chat.mark(6, None).await.ok();
        assert_eq!(chat.document().await.content, first);

        retype(&chat, "after its ", "third", "fifth").await;
        for _ in 0..2 {
            chat.mark(2, Some("wrong")).await.ok();
        }
        let text = chat.build().await;
        assert_in_order(&text, &["has been marked wrong", "The job gave up after its fifth attempt."]);
        assert!(!text.contains("walrus") && text.matches("marked wrong").count() == 1, "{text}");
        chat.delete("/messages/2").await.ok();
        let text = chat.document().await.content;
        assert!(!text.contains("gave up") && text.contains("fifth"), "{text}");
    }

    async fn a_forks_document_follows_the_original_and_a_deleted_one_starts_afresh(store) {
        let server = Server::start(store).await;
        let (chat, _) = built(&server).await;
        let fork = chat.fork(8).await;
        assert!(fork.build().await.contains("walrus"));
        chat.delete("/messages/2").await.ok();
        assert!(!fork.document().await.content.contains("walrus"));

        let mut open = Writer::new(&chat, "document");
        open.sync().await;
        open.append("An old remark");
        open.sync().await;
        chat.client.delete(&format!("/documents/{}", chat.id)).await.ok();
        open.sync().await;
        assert_eq!((chat.try_document().await.status, open.content()), (404, String::new()));
        let text = chat.build().await;
        assert!(text.contains("heron") && !text.contains("old remark"), "{text}");

        // With no room left, nothing is added, and people's text still stands.
        open.sync().await;
        open.append(&"x".repeat(100_000 - text.len() - 10));
        open.sync().await;
        chat.send(json!({"content": "We go with a second region, at last."})).await.ok();
        chat.mark(9, Some("decision")).await.ok();
        let full = chat.build().await;
        assert!((99_000..=100_000).contains(&full.len()), "{}", full.len());
    }
}

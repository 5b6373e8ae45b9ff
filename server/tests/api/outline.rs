use cothread_app::wire::Turning::{self, *};

use crate::support::client::Chat;
use crate::support::server::{Server, Store};

const TALK: [&str; 12] = [
    "Why did last night's backfill job fail?",
    "The backfill job failed because its partition arrived late.",
    "How late was the partition for that backfill?",
    "The partition arrived two hours late.",
    "Actually, the partition was three hours late.",
    "Then the backfill should wait longer for its partition.",
    "Fine. Let's go with a four hour wait for the backfill.",
    "The backfill now waits four hours for the partition.",
    "周五团建去哪家餐厅吃饭比较好？",
    "推荐公司楼下那家川菜餐厅，适合团建吃饭。",
    "thanks",
    "You're welcome.",
];

async fn points(chat: &Chat) -> Vec<(i64, Turning)> {
    chat.outline("")
        .await
        .items
        .iter()
        .flat_map(|stage| &stage.children)
        .map(|point| (point.position, point.kind))
        .collect()
}

#[tokio::test]
async fn topics_are_found_by_meaning() {
    let server = Server::start_with(Store::Sqlite, &[("COTHREAD_EMBEDDING_MODEL", "")]).await;
    let same_topic =
        ["Which restaurant would suit a team dinner?", "A Sichuan place is good for colleagues eating out."];
    let chat = server.user("Ada").await.import_texts("Talk", TALK[..10].iter().chain(&same_topic)).await;
    crate::unless_stuck(chat.client.indexed()).await;
    assert_eq!(points(&chat).await, [(1, Topic), (5, Correction), (7, Decision), (9, Topic)]);
}

on_both_stores! {
    async fn a_short_conversation_has_turning_points_with_no_model_at_all(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        assert_eq!(ada.create().await.outline("").await.items, []);
        let chat = ada.import_texts("Talk", TALK).await;
        assert_eq!(points(&chat).await, [(1, Topic), (5, Correction), (7, Decision), (9, Topic)]);
        let stage = chat.outline("").await.items.remove(0);
        assert_eq!((stage.title.as_str(), stage.last), (TALK[0], 12));
        assert!(stage.children[2].title.starts_with("Let's go with a four hour wait"));

        chat.mark(4, Some("wrong")).await.ok();
        chat.mark(10, Some("decision")).await.ok();
        chat.delete("/messages/7").await.ok();
        assert_eq!(points(&chat).await, [(1, Topic), (4, Correction), (5, Correction), (9, Topic), (10, Decision)]);
    }

    async fn a_long_outline_reads_the_same_page_by_page(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Long", TALK.iter().cycle().take(430)).await;
        let (whole, mut paged, mut before) = (chat.outline("").await, Vec::new(), Some(i64::MAX));
        while let Some(position) = before {
            let page = chat.outline(&format!("limit=2&before={position}")).await;
            paged.splice(0..0, page.items);
            before = page.next;
        }
        assert_eq!((whole.items.len(), whole.items[8].last), (9, 430));
        assert_eq!(paged, whole.items);
        chat.get("/outline?limit=0").await.refused(422, "from 1 to 200");
    }
}

//! Recall, with the real embedding model.

use serde_json::json;

use crate::support::server::{Server, Store};

const FACTS: [(usize, &str); 4] = [
    (11, "We picked PostgreSQL for the billing service, because it needs transactions."),
    (23, "办公室的门禁密码每个月一号更换。"),
    (31, "The launch is on 3 March."),
    (71, "Correction: the launch has moved to 17 April."),
];

fn talk(length: usize) -> impl Iterator<Item = String> {
    let subjects =
        ["sidebar colour", "button size", "font weight", "icon set", "page margin", "menu order", "footer text"];
    (1..=length).map(move |position| match FACTS.iter().find(|(at, _)| *at == position) {
        Some((_, fact)) => fact.to_string(),
        None => format!("The {} looks fine in sketch {}.", subjects[position % 7], 100 + position % 97),
    })
}

#[tokio::test]
async fn early_facts_reach_the_model_in_other_words_and_the_context_does_not_grow() {
    crate::unless_stuck(async {
        let server = Server::start_with(Store::Sqlite, &[("COTHREAD_EMBEDDING_MODEL", "")]).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let (short, long) = (ada.import_texts("Short", talk(100)).await, ada.import_texts("Long", talk(3000)).await);
        ada.indexed().await;

        let question = "Which database did we choose for invoicing?";
        let (small, large) =
            (short.turn(model, question, "That one.").await, long.turn(model, question, "That one.").await);
        assert!(large.recalled.contains(&11) && large.recalled.len() <= 5, "{:?}", large.recalled);
        assert!(large.tokens <= small.tokens + 30, "{} {}", large.tokens, small.tokens);
        assert_eq!(long.message(3002).await.context.unwrap().recalled, large.recalled);
        assert!(long.turn(model, "and why was that?", "Good reasons.").await.recalled.contains(&11));
        assert!(long.turn(model, "How often does the office door code change?", "Often.").await.recalled.contains(&23));
        assert!(long.turn(model, "计费服务用的是哪个数据库？", "那个。").await.recalled.contains(&11));
        assert!(long.turn(model, "When is the launch?", "Soon.").await.recalled.contains(&71));
        assert_eq!(long.turn(model, "What is the boiling point of mercury?", "High.").await.recalled, [0; 0]);

        long.mark(11, Some("wrong")).await.ok();
        assert!(!long.turn(model, "Is billing on PostgreSQL?", "No.").await.recalled.contains(&11));
        assert!(long.turn(model, "What was wrong with #11?", "All.").await.recalled.contains(&11));
    })
    .await;
}

on_both_stores! {
    async fn the_part_of_a_long_answer_that_matters_is_recalled_by_word(store) {
        let server = Server::start(store).await;
        let long = format!("{}\n\nSet retry_budget to 7 for the walrus queue.\n\n{0}", "Nothing much is said here.\n".repeat(900));
        let chat = server.user("Ada").await.import_texts("Long", ["Tell me all".into(), long].into_iter().chain(talk(60))).await;
        chat.client.indexed().await;
        let context = chat.turn(&server.model, "What was the retry_budget for the walrus queue?", "7").await;
        assert!(json!(context.messages).to_string().contains("retry_budget to 7") && context.tokens < 4000);
    }
}

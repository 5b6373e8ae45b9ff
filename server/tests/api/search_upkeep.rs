//! An embeddings endpoint, `cothread reindex`, and repairs after damage.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::{Client, text, until};
use crate::support::server::{Server, Store};
use crate::support::sharing::each;

const KEY: &str = "sk-test-1234";
const TOPICS: [[&str; 2]; 3] = [["dog", "puppy"], ["invoice", "bill"], ["whale", "tax"]];

#[derive(Default)]
struct Service {
    down: bool,
    turned_away: usize,
    embedded: Vec<String>,
}

/// A text's vector says which topics it names. It answers in reverse order, and refuses any batch that holds `poison`.
async fn with_endpoint(store: Store) -> (Server, Arc<Mutex<Service>>) {
    let service = Arc::new(Mutex::new(Service::default()));
    let state = service.clone();
    let embed = async move |headers: HeaderMap, Json(request): Json<Value>| {
        assert_eq!(
            (&request["model"], headers["authorization"].to_str().unwrap()),
            (&json!("topics"), &*format!("Bearer {KEY}"))
        );
        let (mut service, inputs) =
            (state.lock(), request["input"].as_array().unwrap().iter().map(text).collect::<Vec<_>>());
        let refusal = |status, message: &str| (status, Json(json!({"error": {"message": message}})));
        if service.down {
            service.turned_away += 1;
            return refusal(StatusCode::TOO_MANY_REQUESTS, &format!("No credit for {KEY}"));
        }
        if inputs.iter().any(|input| input.contains("poison")) {
            return refusal(StatusCode::BAD_REQUEST, "Bad input");
        }
        let embedding = |(index, input): (usize, &String)| {
            let named = TOPICS.map(|words| f32::from(words.iter().any(|word| input.contains(word))));
            let other = [input.ends_with('.'), !input.ends_with('.')].map(|is| if is { 0.1 } else { 0.0 });
            json!({"index": index, "embedding": ([&named[..], &other].concat())})
        };
        let data: Vec<_> = inputs.iter().enumerate().rev().map(embedding).collect();
        service.embedded.extend(inputs);
        (StatusCode::OK, Json(json!({"data": data})))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/embeddings", post(embed))).into_future());
    let settings =
        [("COTHREAD_EMBEDDING_URL", &*url), ("COTHREAD_EMBEDDING_MODEL", "topics"), ("COTHREAD_EMBEDDING_KEY", KEY)];
    (Server::start_with(store, &settings).await, service)
}

async fn positions(client: &Client, mode: &str, query: &str) -> Vec<Value> {
    each(&client.search(&[("q", query), ("mode", mode), ("kind", "human")]).await.ok(), "position")
}

fn times_embedded(service: &Mutex<Service>, message: &str) -> usize {
    service.lock().embedded.iter().filter(|input| *input == message).count()
}

on_both_stores! {
    async fn an_endpoint_embeds_and_its_failures_lose_nothing(store) {
        let (server, service) = with_endpoint(store).await;
        let ada = server.user("Ada").await;
        let long = format!("{} the invoice is due.", "Nothing much happens here. ".repeat(200));
        let chat = ada.import_texts("Mixed", ["Our dog sleeps.", "So.", "Mind the poison.", "So.", &long]).await;
        ada.indexed().await;
        assert_eq!(positions(&ada, "semantic", "puppy").await, [1]);
        assert_eq!(positions(&ada, "semantic", "bill").await, [5]);
        assert_eq!(positions(&ada, "keyword", "poison").await, [3]);

        service.lock().down = true;
        chat.say("I saw a whale.").await;
        until(async || service.lock().turned_away > 0).await;
        let by_word = ada.search(&[("q", "dog")]).await.ok();
        assert_eq!(by_word["items"][0]["position"], 1);
        let reason = text(&by_word["meaning"]["reason"]);
        assert!(reason.contains("429") && reason.contains("No credit") && !reason.contains(KEY), "{reason}");
        ada.search(&[("q", "dog"), ("mode", "semantic")]).await.refused(503, "No credit");
        service.lock().down = false;
        ada.indexed().await;
        assert_eq!(positions(&ada, "semantic", "tax").await[0], 6);
    }

    async fn the_index_repairs_itself_after_a_crash_and_damage(store) {
        let (mut server, _service) = with_endpoint(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.create().await;
        for content in ["Our dog sleeps.", "So.", "Pay the invoice."] {
            chat.say(content).await;
        }
        ada.indexed().await;
        for (round, damaged) in ["nothing", ".idx", ".pos", "meta.json"].into_iter().enumerate() {
            // The kill follows the answers at once, so the index has seldom seen either change.
            let position = chat.say(&format!("marker{round}.")).await;
            chat.edit(3, &format!("Pay invoice{round}.")).await.ok();
            server.stop(Signal::KILL).await;
            for file in std::fs::read_dir(server.folder.path().join("index")).unwrap().flatten() {
                if file.file_name().to_string_lossy().ends_with(damaged) {
                    std::fs::write(file.path(), "torn").unwrap();
                }
            }
            server.execute("UPDATE search_entries SET vectors = substr(vectors, 1, 5) WHERE position = 1").await;
            server.run().await;
            ada.search(&[("q", "load the vectors")]).await.ok();
            ada.indexed().await;
            assert_eq!(positions(&ada, "keyword", &format!("marker{round}")).await, [position], "{damaged}");
            assert_eq!(positions(&ada, "keyword", &format!("invoice{round}")).await, [3], "{damaged}");
            assert_eq!(positions(&ada, "semantic", "puppy").await[0], 1, "{damaged}");
        }
    }

    async fn reindex_shows_its_progress_and_embeds_again_only_if_asked(store) {
        let (mut server, service) = with_endpoint(store).await;
        let ada = server.user("Ada").await;
        ada.import_texts("Kept", ["Our dog sleeps.", "So."]).await;
        ada.indexed().await;
        let refused = server.output(&["reindex"]).await;
        assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("stop it first"));
        server.stop(Signal::TERM).await;
        server.execute("UPDATE messages SET content = 'Our dog barks.' WHERE position = 1").await;
        for (command, embedded) in [(&["reindex"][..], 0), (&["reindex", "--vectors"], 1)] {
            let printed = String::from_utf8(server.output(command).await.stdout).unwrap();
            assert!(printed.ends_with("By word: 3 of 3. By meaning: 2 of 2.\nThe search index is complete.\n"), "{printed}");
            assert_eq!(times_embedded(&service, "Our dog barks."), embedded);
        }
        service.lock().down = true;
        assert!(String::from_utf8_lossy(&server.output(&["reindex"]).await.stderr).contains("No credit"));
        server.run().await;
        until(async || positions(&ada, "keyword", "barks").await == [1]).await;
    }
}

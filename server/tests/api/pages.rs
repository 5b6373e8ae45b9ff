use crate::support::client::{Client, HTTP};
use crate::support::server::{Server, Store};

on_both_stores! {
    async fn a_page_is_rendered_for_its_reader_alone(store) {
        let server = Server::start(store).await;
        let (ada, eve) = (server.user("Ada").await, server.user("Eve").await);
        let chat = ada.import_texts("Plans", (1..=300).map(|line| format!("Line {line}. $x^2$"))).await;
        let path = format!("/c/{}", chat.id);
        let newest = ada.open(&path).await.text().await.unwrap();
        assert!(newest.contains("<p>Line 201. <math") && newest.contains("<p>Line 300.") && !newest.contains("Line 200."));
        let linked = ada.open(&format!("{path}/m/7")).await.text().await.unwrap();
        assert!(linked.contains("<p>Line 7.") && linked.contains("message target") && !linked.contains("Line 300."));

        let refused = eve.open(&path).await;
        assert_eq!(refused.status(), 404);
        assert!(!refused.text().await.unwrap().contains("Plans"));
        let signed_out = Client::new(&server.url, "").open(&path).await;
        assert_eq!(signed_out.headers()["location"], format!("/sign-in?next=%2Fc%2F{}", chat.id));
        assert_eq!(ada.open("/no/such/page").await.status(), 404);
    }

    async fn pages_allow_only_their_own_scripts(store) {
        let server = Server::start(store).await;
        let response = server.user("Ada").await.open("/").await;
        let policy = response.headers()["content-security-policy"].to_str().unwrap().to_owned();
        assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe-inline") && !policy.contains("http"));
        assert_eq!(response.headers()["referrer-policy"], "strict-origin");
        let nonce = policy.split("'nonce-").nth(1).unwrap().split('\'').next().unwrap();
        let html = response.text().await.unwrap();
        assert_eq!(html.matches("<script").count(), html.matches(&format!("nonce=\"{nonce}\"")).count());
        assert_eq!(HTTP.get(format!("{}/healthz", server.url)).send().await.unwrap().status(), 200);
    }
}

/// A change to the API shows as a change to this snapshot. `INSTA_UPDATE=always` accepts it.
#[tokio::test]
async fn the_openapi_document() {
    let server = Server::start(Store::Sqlite).await;
    let document = Client::new(&server.url, "").get("/openapi.json").await.ok();
    insta::assert_snapshot!(serde_json::to_string_pretty(&document).unwrap());
}

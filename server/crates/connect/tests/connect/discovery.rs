use axum::Json;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::post;
use cothread_connect::{Error, OAuthClient, discover};
use serde_json::{Value, json};

use crate::support::{Log, Tools, http_refusing, intercept, serve};

const BACK: &str = "https://cothread.test/back";
const RESOURCE: &str = "/.well-known/oauth-protected-resource/mcp";
const AUTHORITY: &str = "/.well-known/oauth-authorization-server/tenant";

/// An MCP server and its authorisation server. `~` stands for their origin, and any URL with `barred` is refused.
struct Site {
    challenge: Option<&'static str>,
    /// By path.
    documents: Value,
    given: Option<(String, Option<String>)>,
    registrations: Log,
}

impl Site {
    fn new() -> Self {
        let documents = json!({
            RESOURCE: { "resource": "~/mcp", "authorization_servers": ["~/tenant"], "scopes_supported": ["notes"] },
            AUTHORITY: {
                "issuer": "~/tenant",
                "authorization_endpoint": "~/authorize",
                "token_endpoint": "~/token",
                "revocation_endpoint": "~/revoke",
                "registration_endpoint": "~/register",
                "scopes_supported": ["offline_access"],
                "code_challenge_methods_supported": ["S256"],
                "authorization_response_iss_parameter_supported": true,
            },
        });
        Self { challenge: Some("Bearer"), documents, given: None, registrations: Log::default() }
    }

    fn moving(mut self, from: &str, to: &str) -> Self {
        self.documents[to] = self.documents.as_object_mut().unwrap().remove(from).unwrap();
        self
    }

    async fn discover(&self) -> Result<Option<OAuthClient>, Error> {
        let (origin, paths) = serve(|origin| {
            let documents: Value = serde_json::from_str(&self.documents.to_string().replace('~', origin)).unwrap();
            let (challenge, log) = (self.challenge.map(|text| text.replace('~', origin)), self.registrations.clone());
            let refuse = move |_: &str| {
                Some((StatusCode::UNAUTHORIZED, [("www-authenticate", challenge.clone()?)]).into_response())
            };
            let register = move |body: String| async move {
                log.add(body);
                (StatusCode::CREATED, Json(json!({ "client_id": "registered", "client_secret": "secret" })))
            };
            let document = move |uri: Uri| async move { documents.get(uri.path()).cloned().map(Json).ok_or("A page") };
            intercept(Tools::default().router(), refuse).route("/register", post(register)).fallback(document)
        })
        .await;
        let (url, given) = (format!("{origin}/mcp"), self.given.clone());
        let finding = async move { discover(&http_refusing(|url| url.contains("barred")), &url, BACK, given).await };
        let found = tokio::spawn(finding).await.unwrap();
        assert!(paths.all().iter().all(|path| !path.contains("barred")));
        found.map(|client| serde_json::from_str(&json!(client).to_string().replace(&origin, "~")).unwrap())
    }
}

#[tokio::test]
async fn finds_the_settings_and_registers() {
    let site = Site::new();
    let expected = json!({
        "authorize_url": "~/authorize", "token_url": "~/token", "revoke_url": "~/revoke",
        "client_id": "registered", "client_secret": "secret", "scopes": ["notes", "offline_access"],
        "resource": "~/mcp", "issuer": "~/tenant", "sends_issuer": true,
    });
    assert_eq!(json!(site.discover().await.unwrap()), expected);
    let sent: Value = serde_json::from_str(&site.registrations.all()[0]).unwrap();
    assert_eq!((&sent["redirect_uris"], &sent["application_type"]), (&json!([BACK]), &json!("web")));
}

#[tokio::test]
async fn looks_in_each_place_that_the_standards_name() {
    for (from, to) in [
        (RESOURCE, "/.well-known/oauth-protected-resource"),
        (AUTHORITY, "/.well-known/openid-configuration/tenant"),
        (AUTHORITY, "/tenant/.well-known/openid-configuration"),
    ] {
        assert_eq!(Site::new().moving(from, to).discover().await.unwrap().unwrap().token_url, "~/token");
    }
    let challenge = Some(r#"Bearer error_description="no scope=x", Resource_Metadata="~/about", scope="a b""#);
    let named = Site { challenge, ..Site::new() }.moving(RESOURCE, "/about");
    assert_eq!(named.discover().await.unwrap().unwrap().scopes, ["a", "b", "offline_access"]);

    let mut older = Site::new().moving(RESOURCE, "/nowhere");
    older.documents[AUTHORITY]["issuer"] = "~/".into();
    let older = older.moving(AUTHORITY, "/.well-known/oauth-authorization-server");
    assert_eq!(older.discover().await.unwrap().unwrap().issuer.unwrap(), "~/");
}

#[tokio::test]
async fn an_open_server_needs_nothing_unless_it_says_how_to_authorise() {
    let open = || Site { challenge: None, ..Site::new() };
    assert!(open().moving(RESOURCE, "/nowhere").discover().await.unwrap().is_none());
    assert!(open().discover().await.unwrap().is_some());
}

#[tokio::test]
async fn a_given_client_is_not_registered() {
    let site = Site { given: Some(("mine".into(), None)), ..Site::new() };
    assert_eq!(site.discover().await.unwrap().unwrap().client_id, "mine");
    assert!(site.registrations.all().is_empty());
}

#[tokio::test]
async fn unsafe_or_unusable_settings_are_refused() {
    for (document, field, value, reason) in [
        (RESOURCE, "resource", json!("~/other"), "meant for another address"),
        (RESOURCE, "authorization_servers", json!(["~/barred"]), "Not permitted"),
        (AUTHORITY, "issuer", json!("~/other"), "another issuer"),
        (AUTHORITY, "code_challenge_methods_supported", json!(["plain"]), "PKCE"),
        (AUTHORITY, "authorization_endpoint", json!("javascript:void(0)"), "http://"),
        (AUTHORITY, "token_endpoint", json!("~/barred"), "Not permitted"),
        (AUTHORITY, "token_endpoint", Value::Null, "no OAuth 2 settings"),
        (AUTHORITY, "registration_endpoint", json!("~/barred"), "Not permitted"),
        (AUTHORITY, "registration_endpoint", json!("~/missing"), "refused to register"),
        (AUTHORITY, "registration_endpoint", Value::Null, "enter the client id"),
        (AUTHORITY, "padding", json!("x".repeat(2 << 20)), "larger than 1 MiB"),
    ] {
        let mut site = Site::new();
        site.documents[document][field] = value;
        let error = site.discover().await.err().unwrap().to_string();
        assert!(error.contains(reason), "{field}: {error}");
        assert!(site.registrations.all().is_empty());
    }
    let site = Site { challenge: Some(r#"Bearer resource_metadata="~/barred""#), ..Site::new() };
    assert_eq!(site.discover().await.err().unwrap().to_string(), "Not permitted.");
}

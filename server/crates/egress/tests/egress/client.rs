use axum::Router;
use axum::response::Redirect;
use cothread_egress::{Error, Guard, Upstream};

use crate::support::{Site, assert_refused, guard};

async fn get(guard: &Guard, url: String) -> Result<String, Error> {
    Ok(guard.client()?.get(url).send().await?.text().await?)
}

#[tokio::test]
async fn the_client_refuses_urls_that_nobody_checked() {
    let site = Site::saying("private").await;
    let guard = guard(&[]);
    for scheme in ["http", "https"] {
        for host in ["127.0.0.1", "127.1", "[::ffff:7f00:1]", "site.test"] {
            assert_refused(get(&guard, format!("{scheme}://{host}:{}", site.port)).await);
        }
    }
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn an_entry_with_a_port_opens_that_port_alone() {
    let (open, closed) = (Site::saying("open").await, Site::saying("closed").await);
    for host in ["Site.Test.", "127.0.0.1", "127.0.0.0/8"] {
        let guard = guard(&[&format!("{host}:{}", open.port)]);
        assert_eq!(get(&guard, format!("http://site.test:{}", open.port)).await.unwrap(), "open");
        assert_refused(get(&guard, format!("http://site.test:{}", closed.port)).await);
    }
    assert_eq!(closed.connections(), 0);
}

#[tokio::test]
async fn a_listed_name_opens_neither_its_subdomains_nor_its_address() {
    let site = Site::saying("open").await;
    let guard = guard(&["site.test"]);
    assert_eq!(get(&guard, format!("http://site.test:{}", site.port)).await.unwrap(), "open");
    for host in ["sub.site.test", "127.0.0.1"] {
        assert_refused(get(&guard, format!("http://{host}:{}", site.port)).await);
    }
}

#[tokio::test]
async fn the_client_follows_no_redirect() {
    let site = Site::serve(Router::new().fallback(|| async { Redirect::to("/next") })).await;
    assert_eq!(site.guard().client().unwrap().get(site.url("/")).send().await.unwrap().status(), 303);
}

#[tokio::test]
async fn the_systems_resolver_is_checked_too() {
    let site = Site::saying("open").await;
    let url = format!("http://localhost:{}", site.port);
    let guard = |allowed: &[String]| Guard::new(allowed).unwrap().with_upstream(Upstream::default());
    assert_refused(get(&guard(&[]), url.clone()).await);
    assert_eq!(get(&guard(&[site.address()]), url).await.unwrap(), "open");
}

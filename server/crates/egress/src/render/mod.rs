//! Pages as headless Chromium shows them.

mod devtools;
mod launch;
mod tab;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures::stream;
use reqwest::StatusCode;
use tokio::net::TcpListener;
use url::Url;

use self::launch::Browser;
pub use self::launch::find_chromium;
use self::tab::Tab;
use crate::error::within;
use crate::proxy::OnFailure;
use crate::{Error, Guard, html};

const SECONDS: u64 = 60;
const MAX_NOTED_FAILURES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    /// The address after redirects.
    pub url: String,
    pub title: String,
    /// The readable part as Markdown, after the page's scripts have run.
    pub text: String,
    pub png: Vec<u8>,
}

/// Why the proxy did not carry a request, by origin. Chromium itself reports only that it failed.
type Failures = Arc<Mutex<HashMap<url::Origin, Error>>>;

impl Guard {
    /// Dropping the future kills the browser.
    pub async fn render(&self, chromium: &Path, url: &str) -> Result<Rendered, Error> {
        let url = self.check(url)?;
        // The proxy checks again. This only saves starting a browser for nothing.
        within(SECONDS, self.policy.route(&url)).await?;
        let turn = launch::wait_for_turn().await;

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let proxy = listener.local_addr().map_err(failed)?;
        let connections = stream::poll_fn(|context| listener.poll_accept(context).map_ok(|pair| pair.0).map(Some));
        let failures = Failures::default();
        let visit = within(SECONDS, async {
            let mut browser = Browser::launch(chromium, turn).await?;
            self.visit(Tab::open(&mut browser.devtools, proxy).await?, &url, &failures).await
        });
        tokio::select! {
            rendered = visit => rendered,
            () = self.serve(connections, note_in(failures.clone())) => Err(failed("its proxy stopped")),
        }
    }

    async fn visit(&self, mut tab: Tab<'_>, url: &Url, failures: &Failures) -> Result<Rendered, Error> {
        let arrival = tab.navigate(url).await?;
        let url = self.check(&arrival.url)?;
        let status = StatusCode::from_u16(arrival.status).ok().filter(|status| status.as_u16() >= 400);
        if let Some(error) = status.map(Error::Status).or(arrival.failure.map(Error::Browser)) {
            return Err(failures.lock().unwrap().remove(&url.origin()).unwrap_or(error));
        }
        let png = tab.screenshot().await?;
        let (title, text) = html::readable(tab.html().await?, url.clone()).await?;
        Ok(Rendered { url: url.into(), title, text, png })
    }
}

fn note_in(failures: Failures) -> OnFailure {
    Arc::new(move |url, error| {
        let mut failures = failures.lock().unwrap();
        if let Ok(url) = Url::parse(url)
            && failures.len() < MAX_NOTED_FAILURES
        {
            failures.insert(url.origin(), error.clone());
        }
    })
}

fn failed(cause: impl ToString) -> Error {
    Error::Browser(cause.to_string())
}

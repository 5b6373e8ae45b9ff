use std::net::SocketAddr;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::devtools::DevTools;
use super::failed;
use crate::Error;
use crate::body::MB;
use crate::fetch::MAX_TEXT_MEGABYTES;

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 1024;
const MAX_LOADING: Duration = Duration::from_secs(20);
/// How long a loaded page may keep the network busy. Some never stop.
const MAX_SETTLING: Duration = Duration::from_secs(5);

pub(super) struct Tab<'a>(&'a mut DevTools);

pub(super) struct Arrival {
    pub url: String,
    /// 0 if there was no answer.
    pub status: u16,
    pub failure: Option<String>,
}

impl<'a> Tab<'a> {
    /// Opens a tab in a context of its own, which is the only part of the browser that has a working proxy.
    pub async fn open(devtools: &'a mut DevTools, proxy: SocketAddr) -> Result<Self, Error> {
        // Unless told otherwise, Chromium reaches loopback and link-local addresses directly.
        let proxy = json!({ "proxyServer": format!("http://{proxy}"), "proxyBypassList": "<-loopback>" });
        let context = devtools.call("Target.createBrowserContext", proxy).await?["browserContextId"].take();
        devtools
            .call("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context }))
            .await?;
        let tab = devtools.call("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context }));
        let attach = json!({ "targetId": tab.await?["targetId"], "flatten": true });
        devtools.session = Some(devtools.call("Target.attachToTarget", attach).await?["sessionId"].take());

        let screen = json!({ "width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": false });
        devtools.call("Emulation.setDeviceMetricsOverride", screen).await?;
        devtools.call("Page.enable", json!({})).await?;
        devtools.call("Page.setLifecycleEventsEnabled", json!({ "enabled": true })).await?;
        Ok(Self(devtools))
    }

    pub async fn navigate(&mut self, url: &Url) -> Result<Arrival, Error> {
        let blank = self.frame().await?;
        let started = self.0.call("Page.navigate", json!({ "url": url.as_str() })).await?;
        if started["isDownload"] == true {
            return Err(failed("the address is a file to download, not a page"));
        }
        self.settle(&blank).await?;

        let frame = self.frame().await?;
        let unreachable = frame["unreachableUrl"].as_str();
        let failure = started["errorText"].as_str().or(unreachable.and(Some("the page could not be loaded")));
        let status = self.evaluate("performance.getEntriesByType('navigation')[0]?.responseStatus").await?;
        let shown = unreachable.or(frame["url"].as_str()).filter(|_| frame["loaderId"] != blank["loaderId"]);
        Ok(Arrival {
            url: shown.unwrap_or(url.as_str()).into(),
            status: serde_json::from_value(status).unwrap_or(0),
            failure: failure.map(String::from),
        })
    }

    /// Waits until the page that replaced `blank` has stopped using the network, or has had its time.
    async fn settle(&mut self, blank: &Value) -> Result<(), Error> {
        let latest = Instant::now() + MAX_LOADING;
        let mut deadline = latest;
        while let Ok(message) = timeout_at(deadline, self.0.receive()).await {
            let event = message?["params"].take();
            if event["frameId"] == blank["id"] && event["loaderId"] != blank["loaderId"] {
                match event["name"].as_str() {
                    Some("init") => deadline = latest,
                    Some("load") => deadline = latest.min(Instant::now() + MAX_SETTLING),
                    Some("networkIdle") => break,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>, Error> {
        let shot = self.0.call("Page.captureScreenshot", json!({ "format": "png" })).await?;
        BASE64_STANDARD.decode(shot["data"].as_str().ok_or_else(|| failed("it took no screenshot"))?).map_err(failed)
    }

    pub async fn html(&mut self) -> Result<String, Error> {
        let limit = MAX_TEXT_MEGABYTES * MB;
        let script = format!("(document.documentElement?.outerHTML ?? '').slice(0, {limit}).toWellFormed()");
        serde_json::from_value(self.evaluate(&script).await?).map_err(|_| failed("the page's text could not be read"))
    }

    async fn frame(&mut self) -> Result<Value, Error> {
        Ok(self.0.call("Page.getFrameTree", json!({})).await?["frameTree"]["frame"].take())
    }

    /// Runs `script` apart from the page's own scripts, which could have redefined what it uses.
    async fn evaluate(&mut self, script: &str) -> Result<Value, Error> {
        let frame = json!({ "frameId": self.frame().await?["id"] });
        let world = self.0.call("Page.createIsolatedWorld", frame).await?;
        let run = json!({ "expression": script, "contextId": world["executionContextId"], "returnByValue": true });
        Ok(self.0.call("Runtime.evaluate", run).await?["result"]["value"].take())
    }
}

//! The tools that read the web, all through the address guard.

use std::path::PathBuf;
use std::sync::LazyLock;

use cothread_egress::{Found, Page, Rendered};

use super::{Outcome, Output, Toolbox, failure};

pub static CHROMIUM: LazyLock<Option<PathBuf>> = LazyLock::new(cothread_egress::find_chromium);

fn page(title: &str, url: &str, text: &str) -> Output {
    Output { searchable: true, ..format!("{title}\n{url}\n\n{text}").trim().to_owned().into() }
}

impl Toolbox<'_> {
    pub(super) async fn fetch(&self, url: &str) -> Outcome {
        let Page { url, title, text, file } = self.network.guard(&[])?.fetch(url).await.map_err(failure)?;
        let Some((name, bytes)) = file else { return Ok(page(&title, &url, &text)) };
        let file = self.stage(&name, bytes).await?;
        let text = format!("{url} is a file. It is now attached as {}, for you to read.", file.name);
        Ok(Output { files: vec![file], ..text.into() })
    }

    pub(super) async fn render(&self, url: &str) -> Outcome {
        let chromium = CHROMIUM.as_ref().ok_or_else(|| failure("Chromium is not installed."))?;
        let Rendered { url, title, text, png } =
            self.network.guard(&[])?.render(chromium, url).await.map_err(failure)?;
        let words: Vec<&str> =
            url.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).skip(1).collect();
        let screenshot = self.stage(&format!("{:.80}.png", words.join("-")), png).await?;
        Ok(Output { files: vec![screenshot], to_look_at: true, ..page(&title, &url, &text) })
    }

    pub(super) async fn search_web(&self, query: &str) -> Outcome {
        let engine = self.network.search_engine().ok_or_else(|| failure("No search engine is set."))?;
        let found = cothread_egress::search(&engine, query).await.map_err(failure)?;
        let listed: Vec<String> =
            found.iter().map(|Found { title, url, snippet }| format!("{title}\n{url}\n{snippet}")).collect();
        Ok(if listed.is_empty() { "Nothing was found.".to_owned() } else { listed.join("\n\n") }.into())
    }
}

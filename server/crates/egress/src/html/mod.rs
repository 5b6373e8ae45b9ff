//! HTML to readable text, at a cost that the page's author can't choose.

mod parse;

use dom_query::{Document, NodeData};
use dom_smoothie::{Config, Readability, TextMode};
use tokio::sync::{Semaphore, oneshot};
use url::Url;

pub(crate) use self::parse::declared_encoding;
use self::parse::{MAX_DEPTH, TOO_COMPLEX, parse};
use crate::Error;
use crate::body::MB;

/// The `extraction_work` above which a page is given whole, as plain text.
const MAX_EXTRACTION_WORK: usize = 50_000_000;
const STACK_BYTES: usize = 32 * MB;
const MAX_TITLE_CHARS: usize = 300;

static READERS: Semaphore = Semaphore::const_new(2);

/// The page's title and its readable part.
pub(crate) async fn readable(html: String, url: Url) -> Result<(String, String), Error> {
    let permit = READERS.acquire().await;
    let (sender, receiver) = oneshot::channel();
    // If the thread can't start, or panics, the sender is dropped.
    let _ = std::thread::Builder::new().name("html".into()).stack_size(STACK_BYTES).spawn(move || {
        let _ = sender.send(parse(&html).and_then(|document| extract(document, &url)));
        drop(permit);
    });
    receiver.await.map_err(|_| Error::Unreadable("the HTML reader failed on it"))?
}

/// Extraction reads each node again for each of its ancestors, indents each line by its depth, and puts the page's
/// address in each link.
fn extraction_work(document: &Document, url: &Url) -> Result<usize, Error> {
    let base = url.as_str().len() + document.base_uri().map_or(0, |base| base.len());
    let mut work = 0;
    for node in document.root().descendants_it() {
        let depth = node.ancestors_it(None).take(MAX_DEPTH + 1).count();
        if depth > MAX_DEPTH {
            return Err(TOO_COMPLEX);
        }
        work += node.query_or(0, |node| match &node.data {
            NodeData::Text { contents } => depth * (20 + contents.len() + 8 * contents.matches('\n').count()),
            NodeData::Element(element) => {
                base + depth * (20 + element.attrs.iter().map(|attribute| attribute.value.len()).sum::<usize>())
            }
            _ => depth * 20,
        });
    }
    Ok(work)
}

fn extract(document: Document, url: &Url) -> Result<(String, String), Error> {
    document.select("script, style, template, svg").remove();
    let title = document.select_single("title").text();
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_TITLE_CHARS).collect();
    let whole = |document: &Document| document.body().map(|body| body.formatted_text().to_string()).unwrap_or_default();
    if extraction_work(&document, url)? > MAX_EXTRACTION_WORK {
        return Ok((title, whole(&document)));
    }

    let config = Config { text_mode: TextMode::Markdown, disable_json_ld: true, ..Config::default() };
    let mut reader = Readability::with_document(document, Some(url.as_str()), Some(config))
        .map_err(|_| Error::Unreadable("its address is not a web address"))?;
    let text = reader.parse().map_or_else(|_| whole(&reader.doc), |article| article.text_content.to_string());
    Ok((title, text))
}

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use percent_encoding::percent_decode_str;
use reqwest::Response;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_DISPOSITION, CONTENT_TYPE, HeaderName, LOCATION};
use url::Url;

use crate::error::within;
use crate::policy::NOT_A_URL;
use crate::{Error, Guard, body, html};

const SECONDS: u64 = 30;
const MAX_REDIRECTS: usize = 10;
pub(crate) const MAX_TEXT_MEGABYTES: usize = 5;
const MAX_FILE_MEGABYTES: usize = 25;
const MAX_NAME_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// The address after redirects.
    pub url: String,
    /// Empty for anything but HTML.
    pub title: String,
    /// The readable part of HTML as Markdown, or other text as it is. Empty for a file.
    pub text: String,
    /// The name and bytes of an answer that is not text. The name holds no path.
    pub file: Option<(String, Vec<u8>)>,
}

impl Guard {
    pub async fn fetch(&self, url: &str) -> Result<Page, Error> {
        within(SECONDS, async { read(self.follow(url).await?).await }).await
    }

    async fn follow(&self, url: &str) -> Result<Response, Error> {
        let mut url = self.check(url)?;
        let client = self.ready_client().await?;
        for _ in 0..=MAX_REDIRECTS {
            let request = client.get(url.clone()).header(ACCEPT, "text/html, */*;q=0.8");
            let response = request.header(ACCEPT_ENCODING, "gzip").send().await?;
            match (response.status(), header(&response, LOCATION)) {
                (status, Some(location)) if status.is_redirection() => {
                    url = self.check(url.join(&location).map_err(|_| NOT_A_URL)?.as_str())?;
                }
                (status, _) if status.is_success() => return Ok(response),
                (status, _) => return Err(Error::Status(status)),
            }
        }
        Err(Error::TooManyRedirects(MAX_REDIRECTS))
    }
}

async fn read(response: Response) -> Result<Page, Error> {
    let url = response.url().clone();
    let kind = header(&response, CONTENT_TYPE).and_then(|kind| kind.parse().ok());
    let kind = kind.unwrap_or(mime::APPLICATION_OCTET_STREAM);
    let mut page = Page { url: url.to_string(), title: String::new(), text: String::new(), file: None };
    if !is_text(&kind) {
        let name = file_name(&url, header(&response, CONTENT_DISPOSITION), &kind);
        page.file = Some((name, body::read(response, MAX_FILE_MEGABYTES).await?));
        return Ok(page);
    }

    let bytes = body::read(response, MAX_TEXT_MEGABYTES).await?;
    let encoding = kind.get_param(mime::CHARSET).and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
    if matches!(kind.subtype().as_str(), "html" | "xhtml") {
        let encoding = encoding.or_else(|| html::declared_encoding(&bytes)).unwrap_or(UTF_8);
        (page.title, page.text) = html::readable(encoding.decode(&bytes).0.into_owned(), url).await?;
    } else {
        page.text = encoding.unwrap_or(UTF_8).decode(&bytes).0.into_owned();
    }
    Ok(page)
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).into_owned())
}

fn is_text(kind: &Mime) -> bool {
    let format = kind.suffix().unwrap_or(kind.subtype()).as_str().trim_start_matches("x-");
    kind.type_() == mime::TEXT || ["json", "ndjson", "xml", "yaml", "toml", "javascript", "sh", "sql"].contains(&format)
}

fn file_name(url: &Url, disposition: Option<String>, kind: &Mime) -> String {
    // A disposition's parameters are written like a media type's.
    let disposition = disposition.and_then(|value| format!("x/{value}").parse::<Mime>().ok());
    let given = disposition.as_ref().and_then(|value| value.get_param("filename")).map(|name| name.as_str());
    let path = percent_decode_str(given.unwrap_or(url.path())).decode_utf8_lossy();
    let last = path.rsplit(['/', '\\']).next().unwrap_or_default();
    // The end of a long name is kept, because the extension is there.
    let kept = last.chars().skip(last.chars().count().saturating_sub(MAX_NAME_CHARS));
    let name: String = kept.filter(|c| !c.is_control()).collect();
    let name = Some(name.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or("download");

    let fits = |guess: mime_guess::MimeGuess| guess.iter_raw().any(|guess| guess == kind.essence_str());
    let extension = kind.subtype().as_str();
    if !fits(mime_guess::from_path(name)) && fits(mime_guess::from_ext(extension)) {
        return format!("{name}.{extension}");
    }
    name.into()
}

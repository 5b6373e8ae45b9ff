//! `cothread reindex`: builds the index anew, and shows how far it is.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cothread_app::wire::Meaning;

use super::embedding::{EMBEDDED, REQUEUE};
use super::{EmbeddingModel, Search};
use crate::db::{Db, sql};
use crate::feed::Hub;
use crate::files::Files;
use crate::limits::Limits;
use crate::secrets::Vault;
use crate::site::Site;

const REPORT_EVERY: Duration = Duration::from_millis(500);

pub async fn reindex(db: Db, data_dir: &Path, model: Option<EmbeddingModel>, embed_again: bool) -> Result<()> {
    // No database has this identity, so opening empties the index, unless a server holds it.
    match cothread_search::open(&super::folder(data_dir), "") {
        Err(cothread_search::Error::Locked) => bail!("a server is using the search index; stop it first"),
        opened => drop(opened.context("the search index could not be opened")?),
    }
    if embed_again {
        sql!(format!("{REQUEUE} WHERE {EMBEDDED}")).run(&db).await?;
    }
    // Indexing reads no secret, so it must not need the server's key, or make one.
    let vault = Arc::new(Vault::open(Some(&hex::encode(rand::random::<[u8; 32]>())), data_dir)?);
    let site =
        Site { db, limits: Arc::new(Limits::new(false)), vault, files: Files::open(data_dir)?, public_url: None };
    let search = Search::start(Hub::start(site), data_dir, model).await?;
    search.want_embedder();

    let (in_place, mut shown) = (std::io::stdout().is_terminal(), String::new());
    loop {
        let meaning = search.meaning.borrow().clone();
        let done = matches!(meaning, Meaning::Ready | Meaning::Off) && search.pending().await? == 0;
        let line = progress(&search, &meaning).await?;
        if line != shown {
            if in_place {
                print!("\r{line}\x1b[K")
            } else {
                println!("{line}")
            }
            std::io::stdout().flush()?;
            shown = line;
        }
        if done {
            println!("{}The search index is complete.", if in_place { "\n" } else { "" });
            return Ok(search.hub.site.db.fold_log().await?);
        }
        tokio::time::sleep(REPORT_EVERY).await;
    }
}

async fn progress(search: &Search, meaning: &Meaning) -> Result<String> {
    let text = format!(
        "SELECT COUNT(CASE WHEN text_number <= $1 THEN 1 END), COUNT(*), COUNT(waiting),
            COUNT(CASE WHEN {EMBEDDED} THEN 1 END) FROM search_entries WHERE position <> 0"
    );
    let (indexed, texts, waiting, embedded): (i64, i64, i64, i64) =
        sql!(text, search.text_cursor.load(SeqCst)).one(&search.hub.site.db).await?;
    let by_meaning = match meaning {
        Meaning::Off => "off".to_owned(),
        Meaning::Idle | Meaning::Loading => "loading the model".to_owned(),
        Meaning::Downloading { progress } => format!("downloading the model, {}%", progress.percent()),
        Meaning::Ready => format!("{} of {embedded}", embedded - waiting),
        Meaning::Unavailable { reason } => bail!("the server will index the words, but not the meaning. {reason}"),
    };
    Ok(format!("By word: {indexed} of {texts}. By meaning: {by_meaning}."))
}

//! A conversation, read a page at a time as one viewer sees it.

use std::collections::{HashMap, VecDeque};

use cothread_app::wire::{Annotation, Attachment, Folding, Message, ToolCall};
use cothread_transcripts::{Details, Stage};

use crate::db::{record, sql};
use crate::files::Pieces;
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::{Collaborator, Stretch, Viewer};
use crate::{attachments, together};

const PAGE: i64 = 200;

pub struct Source {
    site: Site,
    viewer: Viewer,
    /// Missing for a visitor, who gets no tool calls, annotations or details.
    whole: Option<Collaborator>,
    html: bool,
    annotated: bool,
    page: VecDeque<Entry>,
    read_through: i64,
    annotations_through: Id,
    pub title: String,
    pub details: Details,
}

pub struct Entry {
    pub message: Message,
    pub calls: Vec<ToolCall>,
    /// Each thread's first annotation, followed by its replies.
    pub annotations: Vec<Annotation>,
    pub stage: Option<Stage>,
}

record! {
    struct Described {
        title: String,
        created_at: i64,
        archived: bool,
        tagged: bool,
        annotated: bool,
        folding: Option<String>,
        corrections: Option<String>,
        corrected_by: Option<String>,
        notes: Option<Vec<u8>>,
    }
}

impl Source {
    pub async fn open(site: Site, viewer: Viewer, html: bool) -> Result<Self> {
        let whole = viewer.clone().collaborator().ok();
        let (title, details, annotated) = match &whole {
            Some(whole) => describe(&site, whole).await?,
            None => (viewer.audience(false).title(&site).await?, Details::default(), false),
        };
        let (page, read_through, annotations_through) = (VecDeque::new(), 0, Id(0));
        let mut source =
            Self { site, viewer, whole, html, annotated, page, read_through, annotations_through, title, details };
        source.read_page().await?;
        Ok(source)
    }

    pub fn id(&self) -> Id {
        self.viewer.conversation()
    }

    /// The link whose excerpt it is.
    pub fn excerpt(&self) -> Option<Id> {
        self.viewer.audience(false).excerpt()
    }

    pub async fn next(&mut self) -> Result<Option<Entry>> {
        if self.page.is_empty() && self.read_through < self.viewer.last_position {
            self.read_page().await?;
            // A download can outlast its reader's access.
            self.viewer.again(&self.site.db).await?;
        }
        let Some(mut entry) = self.page.pop_front() else { return Ok(None) };
        // These can be large, so they are loaded for one message at a time.
        if let Some(whole) = self.whole.as_ref().filter(|_| !entry.message.tools.is_empty()) {
            entry.calls = whole.tool_calls(&self.site, entry.message.position, 0..=i64::MAX).await?;
        }
        Ok(Some(entry))
    }

    async fn read_page(&mut self) -> Result<()> {
        const STAGES: &str =
            "SELECT position, first, last, title FROM stages WHERE conversation = $1 AND position BETWEEN $2 AND $3";
        let (after, last) = (self.read_through, self.viewer.last_position);
        let stretch = Stretch::After { position: after, limit: PAGE };
        let mut messages = self.viewer.audience(self.html).stretch(&self.site, stretch).await?;
        messages.retain(|message| message.position <= last);
        self.read_through = messages.last().map_or(last, |message| message.position);

        let (mut beside, mut stages) = (HashMap::<i64, Vec<Annotation>>::new(), HashMap::new());
        if let Some(whole) = self.whole.as_ref().filter(|_| self.annotated) {
            let positions: Vec<i64> = messages.iter().map(|message| message.position).collect();
            let mut annotations = whole.annotations_beside(&self.site.db, &positions).await?;
            annotations.sort_by_cached_key(|annotation| annotation.reply_to.clone().unwrap_or(annotation.id.clone()));
            annotations
                .into_iter()
                .for_each(|annotation| beside.entry(annotation.position).or_default().push(annotation));
        }
        if messages.iter().any(Message::is_summary) {
            let rows = sql!(STAGES, self.id(), after + 1, self.read_through).all(&self.site.db).await?;
            stages.extend(
                rows.into_iter()
                    .map(|(position, first, last, title): (i64, _, _, _)| (position, Stage { first, last, title })),
            );
        }
        let entry = |message: Message| Entry {
            calls: Vec::new(),
            annotations: beside.remove(&message.position).unwrap_or_default(),
            stage: stages.remove(&message.position),
            message,
        };
        self.page = messages.into_iter().map(entry).collect();
        Ok(())
    }

    /// Every annotation, oldest first.
    pub async fn next_annotations(&mut self) -> Result<Option<Vec<Annotation>>> {
        let Some(whole) = self.whole.as_ref().filter(|_| self.annotated) else { return Ok(None) };
        let mut page = whole.annotations_after(&self.site.db, self.annotations_through, PAGE).await?;
        let Some(last) = page.last() else { return Ok(None) };
        self.annotations_through = last.id.parse()?;
        self.viewer.again(&self.site.db).await?;
        page.retain(|annotation| annotation.position <= self.viewer.last_position);
        Ok(Some(page))
    }

    pub async fn file(&self, file: &Attachment) -> Result<Pieces> {
        self.viewer.again(&self.site.db).await?;
        Ok(attachments::open(&self.site, &self.viewer, file.id.parse()?).await?.1)
    }
}

/// The title, the details, and whether there are annotations.
async fn describe(site: &Site, viewer: &Collaborator) -> Result<(String, Details, bool)> {
    const TEXT: &str = "SELECT c.title, c.created_at, c.archived,
            EXISTS (SELECT 1 FROM tags WHERE conversation = $1), EXISTS (SELECT 1 FROM annotations WHERE conversation = $1),
            m.folding, m.corrections, m.corrected_by, (SELECT state FROM shared_texts WHERE conversation = $1 AND name = 'notes')
        FROM conversations c LEFT JOIN memories m ON m.conversation = c.id WHERE c.id = $1";
    const TAGS: &str = "SELECT name FROM tags WHERE conversation = $1 ORDER BY folded";
    let it: Described = sql!(TEXT, viewer.conversation()).one(&site.db).await?;
    let notes = match it.notes {
        Some(state) => tokio::task::spawn_blocking(move || together::plain_text(&state)).await??,
        None => String::new(),
    };
    let folding = it.folding.map(|json| serde_json::from_str::<Folding>(&json)).transpose()?;
    let details = Details {
        time: Some(it.created_at),
        last_position: Some(viewer.last_position),
        tags: if it.tagged { sql!(TAGS, viewer.conversation()).all(&site.db).await? } else { Vec::new() },
        archived: it.archived,
        notes,
        corrections: it.corrections.unwrap_or_default(),
        corrected_by: it.corrected_by,
        folding: folding.filter(|folding| *folding != Folding::USUAL).map(serde_json::to_value).transpose()?,
    };
    Ok((it.title, details, it.annotated))
}

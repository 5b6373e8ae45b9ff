//! Every run starts here.

use std::time::Duration;

use cothread_app::wire::{Cause, Draft};

use super::Work;
use crate::conversations::{self, NewConversation, titles};
use crate::db::{On, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::messages::Post;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::turns::Turns;
use crate::uploads::AtHand;
use crate::viewer::outside::OTHERS_WROTE;
use crate::viewer::{Caller, collaborates};
use crate::{clock, forks};

const MOST_UNFINISHED: i64 = 100;
const MOST_OF_A_WEBHOOK: i64 = 25;
const MOST_OF_A_TRIGGER: i64 = 5;

pub struct Occasion {
    pub cause: Cause,
    /// The same key starts no second run for the same person.
    pub key: Option<String>,
    pub trigger: Option<Id>,
    /// The conversation that delegated it in the reply `delegated_by`; without that, one that it starts from a copy of.
    pub source: Option<Id>,
    pub delegated_by: Option<i64>,
    /// The trigger or conversation whose files it may be given.
    pub files_of: Option<Id>,
}

impl Occasion {
    pub fn of(cause: Cause) -> Self {
        Self { cause, key: None, trigger: None, source: None, delegated_by: None, files_of: None }
    }

    /// One trigger gets few of its owner's places, so that slow runs and runs that wait for approval don't pile up.
    async fn within_limits(&self, site: &Site, runner: Id) -> Result<()> {
        const TEXT: &str = "SELECT COUNT(*), COUNT(CASE WHEN trigger_id = $2 THEN 1 END) FROM runs WHERE owner = $1 AND status = 'waiting'";
        let (is_webhook, enforced) = (self.cause == Cause::Webhook, site.limits.are_on());
        if !enforced && (is_webhook || self.trigger.is_none()) {
            return Ok(());
        }
        let (all, own): (i64, i64) = sql!(TEXT, runner, self.trigger).one(&site.db).await?;
        let most = if is_webhook { MOST_OF_A_WEBHOOK } else { MOST_OF_A_TRIGGER };
        let cause = match (own >= most, enforced && all >= MOST_UNFINISHED) {
            (true, _) => format!("This trigger has {most} unfinished runs, which is the limit."),
            (_, true) => format!("This account has {MOST_UNFINISHED} unfinished runs, which is the limit."),
            _ => return Ok(()),
        };
        Err(Problem::slow_down(&cause, Duration::from_secs(9)))
    }

    async fn earlier_run(&self, on: impl Into<On<'_>>, runner: Id) -> Result<Option<Id>> {
        const TEXT: &str = "SELECT conversation FROM runs WHERE owner = $1 AND occasion IS NOT NULL AND occasion = $2";
        let Some(key) = &self.key else { return Ok(None) };
        Ok(sql!(TEXT, runner, key).optional(on).await?)
    }
}

/// Returns the run, and whether it is new.
pub async fn start(turns: &Turns, runner: &Caller, work: Work, occasion: Occasion) -> Result<(Id, bool)> {
    const CONFINE: &str =
        "UPDATE conversations SET run = TRUE, locked = TRUE, agent = $2, confinement = $3 WHERE id = $1";
    // So that an `@name` among the inputs calls no other agent.
    const ASSIGN: &str = "UPDATE turns SET agent = $2 WHERE conversation = $1";
    const INSERT: &str = "INSERT INTO runs (conversation, owner, status, cause, app, version, trigger_id, source,
        delegated_by, occasion, question, created_at, work) VALUES ($1, $2, 'waiting', $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
    const COUNT: &str = "UPDATE triggers SET runs = runs + 1, last_error = NULL WHERE id = $1";
    let (site, at_hand) = (&turns.hub.site, AtHand { person: runner.id, holder: occasion.files_of });
    if let Some(run) = occasion.earlier_run(&site.db, runner.id).await? {
        return Ok((run, false));
    }
    occasion.within_limits(site, runner.id).await?;
    let mut plan = work.plan(&site.db, at_hand, true).await?;
    let copied = occasion.source.filter(|_| occasion.delegated_by.is_none());
    let mut edit = Edit::begin(&turns.hub, []).await?;
    // In the same order as an import.
    edit.tx.take_turns_on(runner.id.0).await?;
    edit.hold(copied).await?;
    if let Some(run) = occasion.earlier_run(&mut edit.tx, runner.id).await? {
        return Ok((run, false));
    }
    let id = match copied {
        Some(source) => {
            if has_others_words(&mut edit, source, runner.id).await? {
                plan.confinement.distrust_input();
            }
            let link = format!("{}{}", site.address().await?, cothread_app::paths::conversation(&source.to_string()));
            plan.instruction += &format!("\n\n[The conversation above]({link})");
            let last = edit.last_position(source);
            forks::copy(&mut edit, source, last, None, runner.id).await?
        }
        None => {
            let new = NewConversation { id: Id::random(), title: None, import_key: None, created_at: clock::now() };
            conversations::create(&mut edit, runner.id, std::slice::from_ref(&new)).await?;
            new.id
        }
    };
    match &plan.app {
        Some(app) => titles::rename(&mut edit, id, &app.fields.name).await?,
        None => *edit.title_from(id) = Some(0),
    }
    for file in &plan.files {
        at_hand.lend(&mut edit.tx, file, id).await?;
    }
    let attachments = plan.files.into_iter().map(|file| file.id).collect();
    let draft =
        Draft { client_id: "run".into(), content: plan.instruction, ask: true, attachments, ..Draft::default() };
    Post::plain(id, runner.clone(), draft)?.store(&mut edit).await?;
    // One turn is not worth summing up a copied history for.
    edit.summarise_at(id, i64::MAX);
    sql!(CONFINE, id, plan.agent, serde_json::to_string(&plan.confinement)?).run(&mut edit.tx).await?;
    sql!(ASSIGN, id, plan.agent).run(&mut edit.tx).await?;
    let Occasion { cause, key, trigger, source, delegated_by, .. } = occasion;
    let ((app, version), work) = (plan.app.map(|app| (app.id, app.version)).unzip(), serde_json::to_string(&work)?);
    sql!(
        INSERT,
        id,
        runner.id,
        cause,
        app,
        version,
        trigger,
        source,
        delegated_by,
        key,
        edit.last_position(id),
        clock::now(),
        work
    )
    .run(&mut edit.tx)
    .await?;
    if trigger.is_some() {
        sql!(COUNT, trigger).run(&mut edit.tx).await?;
    }
    edit.commit().await?;
    turns.wake([id]);
    Ok((id, true))
}

/// It fails unless `person` reads all of the conversation.
async fn has_others_words(edit: &mut Edit, conversation: Id, person: Id) -> Result<bool> {
    let text = format!(
        "SELECT confinement IS NOT NULL OR {OTHERS_WROTE} FROM conversations WHERE id = $1 AND {}",
        collaborates("$1", "$2", "$3")
    );
    let found = sql!(text, conversation, person, clock::now()).optional(&mut edit.tx).await?;
    found.ok_or_else(|| {
        Problem::invalid("no_source", "The conversation that it starts from is gone, or no longer shared with you.")
    })
}

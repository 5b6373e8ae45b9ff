//! What becomes of a question that has been asked before: it joins a todo, or one is made.
//!
//! Only what one person can read is counted, so that a todo never tells them of anything else. Doing any of this
//! twice changes nothing.

use std::collections::BTreeSet;

use super::{Making, Place, assigning, sees};
use crate::clock::{self, DAY};
use crate::db::{On, args, for_rows, record, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::collaborates;

/// Each costs a query.
const MOST_CANDIDATES: usize = 30;

record! {
    #[derive(Clone, Copy)]
    pub(super) struct Asking {
        pub place: Place,
        /// The wording that was examined.
        pub edited_seq: i64,
    }
}

record! {
    #[derive(Clone, Copy)]
    pub(super) struct Rule {
        pub enabled: bool,
        times: i64,
        days: i64,
    }
}

/// Adds `new` to each todo of an `alike` question, if someone who knows that todo reads both.
pub(super) async fn join(hub: &Hub, new: Asking, alike: &[Asking]) -> Result<()> {
    // It takes the place of a founding occurrence that has gone.
    const JOIN: &str = "INSERT INTO occurrences (todo, conversation, position, asked_at, founding)
        SELECT t.id, m.conversation, m.position, m.created_at,
            (SELECT COUNT(*) FROM occurrences WHERE todo = $1 AND founding) < t.needed
        FROM todos t CROSS JOIN messages m
        WHERE t.id = $1 AND m.conversation = $2 AND m.position = $3 AND m.edited_seq = $4 ON CONFLICT DO NOTHING";
    let text = format!(
        "SELECT DISTINCT t.id FROM ({{rows}}) v CROSS JOIN occurrences o CROSS JOIN todos t
         WHERE o.conversation = v.column1 AND o.position = v.column2 AND t.id = o.todo AND t.maker IS NULL
            AND (SELECT 1 FROM todo_readers k WHERE k.todo = t.id AND {} AND {} LIMIT 1) IS NOT NULL",
        collaborates("v.column1", "k.user_id", "v.column4"),
        collaborates("v.column3", "k.user_id", "v.column4"),
    );
    let Place { conversation, position, .. } = new.place;
    let row = |Asking { place, .. }: &Asking| args![place.conversation, place.position, conversation, clock::now()];
    let todos: Vec<Id> = for_rows(text, alike.iter().map(row)).all(&hub.site.db).await?;
    if todos.is_empty() {
        return Ok(());
    }
    let mut edit = Edit::begin(hub, [conversation]).await?;
    if edit.holds(conversation) {
        for todo in BTreeSet::from_iter(todos) {
            sql!(JOIN, todo, conversation, position, new.edited_seq).run(&mut edit.tx).await?;
        }
    }
    edit.commit().await
}

/// Makes a todo of a question and those that are like it, if they call for one. `hinges` are those of them that tie
/// the rest together. Returns whether there is a todo for them now.
pub(super) async fn make(hub: &Hub, rule: Rule, hinges: &[Place], askings: &[Asking]) -> Result<bool> {
    match plan((&hub.site.db).into(), rule, hinges, askings).await? {
        Plan::Make(..) => {}
        other => return Ok(matches!(other, Plan::Exists)),
    }
    // With their conversations held, no message or access can change, and no other node can make the same todo.
    let mut edit = Edit::begin(hub, askings.iter().map(|asking| asking.place.conversation)).await?;
    let Plan::Make(assignee, places) = plan((&mut edit.tx).into(), rule, hinges, askings).await? else {
        return Ok(false);
    };
    Making { maker: None, note: None, assignee, places: &places, founding: rule.times as usize }
        .make(&mut edit)
        .await?;
    edit.commit().await.map(|()| true)
}

enum Plan {
    TooFew,
    Exists,
    /// The assignee and the occurrences, the founding ones first.
    Make(Id, Vec<Place>),
}

async fn plan(mut on: On<'_>, rule: Rule, hinges: &[Place], askings: &[Asking]) -> Result<Plan> {
    let since = clock::now() - rule.days * DAY.as_millis() as i64;
    let is_enough = |places: &[Place]| places.iter().filter(|it| it.asked_at >= since).count() as i64 >= rule.times;
    let mut recent: Vec<Place> = askings.iter().map(|it| it.place).filter(|it| it.asked_at >= since).collect();
    recent.sort_by_key(|place| -place.asked_at);
    if !is_enough(&recent) {
        return Ok(Plan::TooFew);
    }
    let mut candidates = assigning::candidates(on.again(), &recent).await?;
    let mut tried = BTreeSet::new();
    candidates.retain(|candidate| tried.insert(candidate.user));
    for candidate in candidates.into_iter().take(MOST_CANDIDATES) {
        let (mut places, known): (Vec<Place>, Vec<bool>) =
            read_by(on.again(), candidate.user, askings).await?.into_iter().unzip();
        if !hinges.iter().all(|hinge| places.contains(hinge)) {
            continue;
        }
        if known.contains(&true) {
            return Ok(Plan::Exists);
        }
        if is_enough(&places) {
            // What made them the assignee is among what the todo rests on.
            places.sort_by_key(|it| (it.asked_at < since, it.conversation != candidate.conversation, -it.asked_at));
            return Ok(Plan::Make(candidate.user, places));
        }
    }
    Ok(Plan::TooFew)
}

/// Those that someone reads as they were examined, and whether each is in a todo that they see.
async fn read_by(on: On<'_>, user: Id, askings: &[Asking]) -> Result<Vec<(Place, bool)>> {
    let text = format!(
        "SELECT m.conversation, m.position, m.created_at, (SELECT 1 FROM occurrences o CROSS JOIN todos t
                WHERE o.conversation = m.conversation AND o.position = m.position AND t.id = o.todo
                AND t.maker IS NULL AND {} LIMIT 1) IS NOT NULL
         FROM ({{rows}}) v CROSS JOIN messages m
         WHERE m.conversation = v.column1 AND m.position = v.column2 AND m.edited_seq = v.column3 AND {}",
        sees("v.column4", "v.column5"),
        collaborates("v.column1", "v.column4", "v.column5"),
    );
    let row = |it: &Asking| args![it.place.conversation, it.place.position, it.edited_seq, user, clock::now()];
    Ok(for_rows(text, askings.iter().map(row)).all(on).await?)
}

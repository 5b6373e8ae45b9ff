//! Reviewing in the transcript: marks, counts of annotations, tinted passages, and narrowing to some of them.

use std::collections::HashMap;

use icondata_core::Icon;
use icondata_lu::{LuBadgeCheck, LuCircleX, LuFlag, LuListFilter, LuMessageSquare, LuPin};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use send_wrapper::SendWrapper;
use web_sys::Element;

use super::panel::Tab;
use super::session::Session;
use crate::api;
use crate::browser::highlights::Tint;
use crate::browser::passages::{self, Drawn};
use crate::texts::{count, fill, review};
use crate::transcript::Thread;
use crate::widgets::{button, icon, select};
use crate::wire::{Mark, MessagePage, Only};

pub const PROSE: &str = "#scroller .message[id] > .prose";
const FILTERS: [Only; 4] = [Only::Open, Only::Verified, Only::Wrong, Only::Decision];

#[derive(Clone, Copy, Default)]
pub struct Review {
    pub only: RwSignal<Option<Only>>,
    /// The message whose annotations the panel shows. With none it shows them all.
    pub focus: RwSignal<Option<i64>>,
    /// The passage of that message which is being annotated, and which occurrence it is.
    pub passage: RwSignal<Option<(String, u32)>>,
    /// The thread that the reader is replying to, which stays listed whatever others do to it.
    pub replying: RwSignal<Option<(i64, String)>>,
    /// Any annotation changed.
    pub annotated: Trigger,
    /// The transcript started again, so lists must be loaded again.
    pub emptied: Trigger,
    watchers: StoredValue<HashMap<i64, ArcTrigger>>,
}

impl Review {
    pub fn watch(self, position: i64) {
        self.watchers
            .try_update_value(|watchers| watchers.entry(position).or_default().clone())
            .inspect(|one| one.track());
    }

    pub fn changed(self, positions: &[i64]) {
        let watchers = self.watchers.read_value();
        positions.iter().filter_map(|position| watchers.get(position)).for_each(ArcTrigger::notify);
        self.annotated.notify();
    }

    pub fn reloaded(self) {
        self.watchers.read_value().values().for_each(ArcTrigger::notify);
        self.annotated.notify();
        self.emptied.notify();
    }
}

/// Opens the panel at one message's annotations.
pub fn show(session: Session, position: i64) {
    session.review.passage.set(None);
    session.review.focus.set(Some(position));
    session.panel.set(Some(Tab::Annotations));
}

/// The message that the selection is in, its text, and which occurrence of that it is.
pub fn selection() -> Option<(i64, (String, u32))> {
    let selected = passages::selected(PROSE)?;
    let position = selected.prose.parent_element()?.id().strip_prefix('m')?.parse().ok()?;
    Some((position, selected.passage())).filter(|(_, (text, _))| !text.is_empty())
}

pub fn selected_in(position: i64) -> Option<(String, u32)> {
    selection().filter(|(at, _)| *at == position).map(|(_, passage)| passage)
}

/// Starts an annotation: of the selected passage, if the selection is in this message.
pub fn annotate(session: Session, position: i64) {
    show(session, position);
    session.review.passage.set(selected_in(position));
    passages::clear_selection();
    request_animation_frame(|| crate::browser::focus(".new-annotation textarea"));
}

pub fn look_of(mark: Mark) -> (Icon, &'static str, &'static str) {
    match mark {
        Mark::Verified => (LuBadgeCheck, review().verified, "mark verified"),
        Mark::Wrong => (LuCircleX, review().wrong, "mark wrong"),
        Mark::Decision => (LuFlag, review().decision, "mark decision"),
    }
}

/// A message's mark, and the way to its annotations.
pub fn badges(session: Session, position: i64) -> AnyView {
    let t = review();
    let mark = session.with_message(position, |message| {
        let (picture, label, class) = look_of(message.mark?);
        let by = fill(t.marked_by, message.marked_by.as_deref().unwrap_or_default());
        Some(view! { <span class=class title=by.clone()>{icon(picture)}{label}<span class="unseen">{by.clone()}</span></span> })
    });
    let tally = |threads: Vec<Thread<'_>>| {
        let size = |thread: &Thread<'_>| usize::from(!thread.head.deleted) + thread.replies.len();
        (threads.iter().map(size).sum(), threads.iter().any(|thread| !thread.head.resolved))
    };
    let (number, open): (usize, bool) = session.with_threads(position, tally).unwrap_or_default();
    let label = count(number, t.one_annotation, t.n_annotations) + if open { "" } else { t.all_resolved };
    let annotations = (number > 0).then(|| {
        view! {
            <button type="button" class="annotated" class:open=open aria-label=label.clone() title=label.clone() on:click=move |_| show(session, position)>
                {icon(LuMessageSquare)}{number}
            </button>
        }
    });
    let pinned = session.with_message(position, |message| message.pinned) == Some(true);
    let pin = pinned.then(|| view! { <span class="mark decision">{icon(LuPin)}{crate::texts::memory().pinned}</span> });
    (mark.flatten(), pin, annotations).into_any()
}

/// The tinted passages of one message's open threads.
#[derive(Clone, Copy)]
pub struct Tints(StoredValue<Option<SendWrapper<Vec<Tint>>>>);

impl Tints {
    pub fn new() -> Self {
        Self(StoredValue::default())
    }

    /// Call in the effect that draws the message, after it has. That runs again when the threads change.
    pub fn apply(self, session: Session, position: i64, prose: &Element) {
        let find = |threads: Vec<Thread<'_>>| {
            let open = threads.iter().map(|thread| thread.head).filter(|head| !head.resolved);
            let (quotes, mut drawn) = (open.filter_map(|head| Some((head.quote.as_ref()?, head.occurrence))), None);
            let ranges = quotes.filter_map(|(quote, occurrence)| {
                drawn.get_or_insert_with(|| Drawn::new(prose)).find(quote, occurrence as usize)
            });
            SendWrapper::new(ranges.map(Tint::new).collect())
        };
        self.0.set_value(session.with_threads(position, find));
    }

    pub fn were_hit(self, click: &MouseEvent) -> bool {
        let hit = |tint: &Tint| tint.covers(click.client_x().into(), click.client_y().into());
        self.0.read_value().as_ref().is_some_and(|tints| tints.iter().any(hit)) && passages::selected(PROSE).is_none()
    }
}

/// Chooses which messages the transcript shows.
pub fn filter(session: Session) -> AnyView {
    let t = review();
    let mut options = vec![(String::new(), t.all_messages.to_owned())];
    options.extend(FILTERS.map(|only| (only.name().to_owned(), filter_label(only).to_owned())));
    let chosen = Signal::derive(move || session.review.only.get().map_or("", Only::name).to_owned());
    let choose = move |name: String| session.review.only.set(FILTERS.into_iter().find(|only| only.name() == name));
    view! { <div class="filter">{icon(LuListFilter)}{select(t.filter_messages.into(), options, chosen, choose)}</div> }
        .into_any()
}

fn filter_label(only: Only) -> &'static str {
    match only {
        Only::Open => review().only_open,
        Only::Verified => review().only_verified,
        Only::Wrong => review().only_wrong,
        Only::Decision => review().only_decisions,
    }
}

/// Loads the messages that pass the filter, and says that it is on.
pub fn filter_banner(session: Session) -> AnyView {
    let loading = RwSignal::new(false);
    Effect::new(move || {
        session.review.emptied.track();
        let Some(only) = session.review.only.get() else { return };
        loading.set(true);
        spawn_local_scoped_with_cancellation(async move {
            let mut after = Some(0);
            while let Some(position) = after.take() {
                let query =
                    format!("messages?html=true&annotations=true&limit=200&only={}&after={position}", only.name());
                match api::get::<MessagePage>(&session.path(&query)).await {
                    Ok(page) => {
                        after = page.items.get(199).map(|last| last.position);
                        session.extend(page);
                    }
                    Err(error) => session.workspace.actions.error.set(Some(error.explain())),
                }
            }
            loading.set(false);
        });
    });
    let banner = move |only| {
        let (t, found) = (crate::texts::texts(), session.layout.read().len());
        let found = if loading.get() { t.loading.to_owned() } else { count(found, t.one_message, t.messages) };
        view! {
            <p class="banner">
                {icon(LuListFilter)}<span>{format!("{} · {found}", filter_label(only))}</span>
                {button("link", review().show_all, move || session.review.only.set(None))}
            </p>
        }
    };
    view! { <div role="status">{move || session.review.only.get().map(banner)}</div> }.into_any()
}

//! The conversation page. Its state is the reducer's; these views only draw it.

mod actions;
mod annotations;
mod body;
mod enclosures;
mod equipment;
mod files;
mod header;
mod memory;
mod outbox;
mod panel;
mod reading;
mod references;
mod requests;
mod review;
mod row;
mod run_record;
mod scroll;
mod session;
mod share;
mod status;
mod todo;
mod together;
mod tools;

use leptos::ev::DragEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
pub use run_record::RunRecord;
use session::Session;
pub use share::outside_replies;
pub use together::Desk;
pub use tools::entries;

use super::apps::{self, Building};
use super::composer::Extras;
use super::excerpt;
use super::mentions::Circle;
use super::workspace::{Workspace, top_bar};
use crate::texts::{self, texts, title_or_default};
use crate::widgets::{confirm, failed_page, load_all, loaded, page_title};
use crate::wire::{Conversation, CurrentModel, List, Member, MessagePage};
use crate::{api, paths};

/// A visitor gets neither the members nor the model.
type Opening = (Conversation, Option<List<Member>>, MessagePage, Option<CurrentModel>);

#[derive(Clone, Copy, PartialEq)]
enum Overlay {
    Share,
    /// Starts from one message, or from all of them.
    Excerpt(Option<i64>),
    Todo(i64),
    Delete(i64),
    DeleteAnnotation(i64),
    /// A message's position, and the index of one of its files.
    File(i64, usize),
    End,
    Build(Building),
}

pub fn conversation() -> AnyView {
    let location = use_location();
    // The address changes a moment before this page is taken away, so the last one that named a conversation holds.
    let address = Memo::new(move |last: Option<&(String, Option<i64>)>| {
        paths::parse_conversation(&location.pathname.read()).or(last.cloned()).unwrap_or_default()
    });
    let id = Memo::new(move |_| address.read().0.clone());
    let opening = load_all::<Opening>(move || {
        let base = format!("/conversations/{}", id.read());
        let page = match excerpt::paging(&location.query.read_untracked()) {
            Some(paging) => format!("{base}/messages?html=true&annotations=true&{paging}"),
            None => session::page_path(&base, address.with_untracked(|address| address.1)),
        };
        vec![base.clone(), format!("?{base}/members"), page, "?/model".into()]
    });
    let gone = |error| {
        Workspace::get().follow_sidebar();
        (top_bar(().into_any()), failed_page(error)).into_any()
    };
    loaded(opening, gone, move |(conversation, members, page, model)| {
        let Some((members, model)) = members.zip(model) else {
            let base = format!("/conversations/{}", conversation.id);
            let excerpt = excerpt::excerpt(base, conversation.title, page, Callback::new(move |()| opening.refetch()));
            return view! { {top_bar(().into_any())}<div class="sheet" tabindex="0">{excerpt}</div> }.into_any();
        };
        let session = Session::new(conversation, members.items, page, address);
        // Its own owner, so that losing access also ends the stream.
        (move || session.lost.get().map_or_else(|| untrack(|| live_page(session, model.clone())), gone)).into_any()
    })
}

fn live_page(session: Session, model: CurrentModel) -> AnyView {
    session.follow();
    reading::keep_place(session);
    memory::outline(session);
    enclosures::keep(session);
    equipment::follow(session);
    let query = use_location().query;
    Effect::new(move || {
        let linked = session.target.get().filter(|_| query.read().get_str("annotation").is_some());
        linked.inspect(|position| review::show(session, *position));
    });
    let bottom = move || {
        match session.locked.get() {
        true => view! { <div class="composer">{scroll::ways_down(session)}{session.composer.task.error_line()}{header::locked_notice(session)}</div> }.into_any(),
        false => untrack(|| composer(session, &model)),
    }
    };
    let take_files = move |event: &web_sys::Event, data: Option<web_sys::DataTransfer>| {
        if !session.locked.get_untracked() && enclosures::attach(session, data.and_then(|data| data.files())) {
            event.prevent_default();
        }
    };
    let on_drag = |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    };
    // Office programs put a picture of copied text beside the text itself, and then the text is what is meant.
    let on_paste = move |event: leptos::ev::ClipboardEvent| {
        take_files(&event, event.clipboard_data().filter(|data| !data.types().includes(&"text/plain".into(), 0)));
    };
    view! {
        {page_title(move || session.conversation.try_with(|open| title_or_default(&open.title)).unwrap_or_default())}
        {top_bar(header::header(session))}
        <div class="beside">
            <div class="talk" on:dragover=on_drag on:drop=move |event| take_files(&event, event.data_transfer()) on:paste=on_paste>
                {move || header::banners(session)}
                {review::filter_banner(session)}
                {reading::way_up(session)}
                {scroll::transcript(session)}
                {bottom}
            </div>
            {panel::panel(session)}
        </div>
        {actions::beside_selection(session)}
        {references::references(session)}
        {move || session.overlay.get().map(|overlay| untrack(|| overlay_dialog(session, overlay)))}
        <p class="unseen" role="status">{session.announcement}</p>
    }
    .into_any()
}

fn composer(session: Session, model: &CurrentModel) -> AnyView {
    let stop = Callback::new(move |()| {
        session.streaming.get_untracked().inspect(|reply| session.act(&format!("stop?reply={reply}")));
    });
    let above = (scroll::ways_down(session), session.together.above_composer(session), enclosures::chips(session));
    let extras = Extras {
        above: Some(above.into_any()),
        tools: Some((enclosures::attach_button(session), session.together.composer_button(session)).into_any()),
        status: Some(equipment::bar(session)),
        stop: Signal::derive(move || session.streaming.get().map(|_| stop)),
        typed: Some(Callback::new(move |()| session.together.typed(session))),
        circle: Some(Circle { agents: Some(session.equipped), ..session.circle() }),
    };
    session.composer.view(model, move |content, ask| outbox::send(session, content, ask), extras)
}

fn overlay_dialog(session: Session, overlay: Overlay) -> AnyView {
    // One dialog may open another before its own closing is heard.
    let close = move |()| session.overlay.maybe_update(|open| open.take_if(|open| *open == overlay).is_some());
    let (t, r, dismiss) = (texts(), texts::review(), Callback::new(close));
    let delete = |title, warning: &str, path: String| {
        confirm(title, warning.into(), t.delete, dismiss, move || api::delete(session.path(&path)))
    };
    match overlay {
        Overlay::Share => share::share_dialog(session, dismiss),
        Overlay::Excerpt(from) => share::excerpt_dialog(session, from, dismiss),
        Overlay::Todo(position) => todo::todo_dialog(session, position, dismiss),
        Overlay::File(position, index) => files::preview(session, position, index, dismiss),
        Overlay::Build(building) => apps::builder(session.conversation.get_untracked(), building, dismiss),
        Overlay::End => {
            let e = texts::equipment();
            confirm(e.end_conversation, e.end_lead.into(), e.end, dismiss, move || api::act(session.path("end")))
        }
        Overlay::Delete(position) => delete(t.delete_message, t.delete_message_warning, format!("messages/{position}")),
        Overlay::DeleteAnnotation(id) => {
            delete(r.delete_annotation, r.delete_annotation_warning, format!("annotations/{id:x}"))
        }
    }
}

//! What a visitor reads. It is plain HTML with plain links; a script only keeps it current.

use icondata_lu::LuSparkles;
use leptos::prelude::*;
use leptos_router::params::ParamsMap;

use super::workspace::Workspace;
use crate::browser::stream::{self, News};
use crate::texts::{sharing, texts, transfer};
use crate::widgets::{attachments, avatar, exports, hint, icon, named, page_title, quoted, time};
use crate::wire::{Event, Message, MessagePage, Status};
use crate::{api, markdown};

/// The part of a long excerpt that an address asks for, as the API's query.
pub fn paging(query: &ParamsMap) -> Option<String> {
    let side = |side| Some(format!("{side}={}", query.get_str(side)?.parse::<u32>().ok()?));
    side("after").or_else(|| side("before"))
}

pub fn title_of(title: &str) -> String {
    if title.is_empty() { sharing().shared_excerpt } else { title }.to_owned()
}

/// `base` is the API's address of the conversation or the link. `reload` loads the whole page's data again.
pub fn excerpt(base: String, title: String, page: MessagePage, reload: Callback<()>) -> AnyView {
    let (t, title) = (texts(), title_of(&title));
    let (first, last) = (page.items.first().map(|first| first.position), page.items.last().map(|last| last.position));
    let (earlier, later) = (first.filter(|at| *at > page.first_position), last.filter(|at| *at < page.last_position));
    let messages = RwSignal::new(page.items);
    let within = earlier.unwrap_or(0)..=later.unwrap_or(i64::MAX);
    follow(base.clone(), page.cursor, reload, move |message| {
        messages.update(|all| match all.binary_search_by_key(&message.position, |known| known.position) {
            Ok(index) => all[index] = message,
            Err(index) if within.contains(&message.position) => all.insert(index, message),
            Err(_) => {}
        });
    });
    let edge = |side, position: i64, label| view! { <p class="edge"><a href=format!("?{side}={position}") rel="external">{label}</a></p> };
    let (heading, downloads) = (title.clone(), exports(&base));
    view! {
        {page_title(move || title.clone())}
        <article class="excerpt">
            <header><h1>{heading}</h1>{hint(sharing().excerpt_lead)}</header>
            {earlier.map(|first| edge("before", first, t.load_older))}
            <ol class="excerpt-messages">
                <For each=move || in_reading_order(&messages.read()) key=|message| (message.position, message.deleted)
                    children=move |message| entry(&base, message, true) />
            </ol>
            {move || messages.read().is_empty().then(|| hint(sharing().nothing_yet))}
            {later.map(|last| edge("after", last, t.load_newer))}
            <details class="saving"><summary>{transfer().save_a_copy}</summary>{downloads}</details>
        </article>
    }
    .into_any()
}

/// Each reply after its question, without those that were replaced.
fn in_reading_order(messages: &[Message]) -> Vec<Message> {
    let mut ordered: Vec<Message> = Vec::new();
    for message in messages.iter().filter(|message| !message.replaced) {
        let place = |message: &Message| message.question().unwrap_or(message.position);
        ordered.insert(ordered.partition_point(|before| place(before) <= place(message)), message.clone());
    }
    ordered
}

fn follow(base: String, cursor: i64, reload: Callback<()>, take: impl Fn(Message) + Clone + 'static) {
    let (workspace, cursor) = (use_context::<Workspace>(), StoredValue::new(cursor));
    Effect::new(move || {
        let (events, probe, take) =
            (format!("{}{base}/events", api::BASE), format!("{base}/messages?limit=1"), take.clone());
        let sidebar = workspace.is_some();
        let url = move |once| {
            Some(format!("{events}?after={}&html=true&sidebar={sidebar}&once={once}", cursor.try_get_value()?))
        };
        stream::follow(url, move |news| {
            workspace.inspect(|workspace| workspace.hear(&news));
            match news {
                News::Event(id, Event::Message(message)) => {
                    cursor.update_value(|cursor| *cursor = id.unwrap_or(*cursor));
                    take(*message);
                }
                News::Event(id, Event::Conversation(_) | Event::Reset {}) => {
                    cursor.update_value(|cursor| *cursor = id.unwrap_or(*cursor));
                    reload.run(());
                }
                News::Event(..) => {}
                // A stream can't say why it broke. If access has ended or changed, the page must too.
                News::Broken(_) => {
                    let probe = api::get::<MessagePage>(&probe);
                    leptos::task::spawn_local(async move {
                        if !probe.await.is_err_and(|error| error.is_passing()) {
                            reload.try_run(());
                        }
                    });
                }
            }
        });
    });
}

/// `linked` gives it an id, which a preview beside the real message must not have.
pub fn entry(base: &str, message: Message, linked: bool) -> AnyView {
    let (position, author) = (message.position, message.author.clone());
    let id = linked.then(|| format!("m{position}"));
    if message.deleted {
        return view! { <li id=id class="withheld note">{sharing().withheld}</li> }.into_any();
    }
    let face = match message.is_reply() {
        true => view! { <span class="avatar model">{icon(LuSparkles)}</span> }.into_any(),
        false => avatar(&author.name),
    };
    let html = message.html.unwrap_or_else(|| markdown::render(&message.content, None));
    view! {
        <li id=id>
            <header>
                {face}<strong>{named(&author.name, author.guest)}</strong>{time(message.created_at)}
                <span class="state">{(message.status == Status::Stopped).then_some(texts().stopped)}</span>
                <a class="position" href=format!("#m{position}") rel="external">{format!("#{position}")}</a>
            </header>
            {message.quote.map(|quote| quoted(format!("#m{}", quote.position), quote))}
            <div class="prose" inner_html=html></div>
            {attachments(base, &message.attachments, &|_, _| ().into_any())}
        </li>
    }
    .into_any()
}

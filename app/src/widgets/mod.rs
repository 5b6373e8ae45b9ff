//! The small parts that pages are made of.

mod choices;
mod dialog;
mod drop_zone;
mod floating;
mod foresight;
mod form;
pub mod input;
mod loaded;
mod pager;
mod rows;
mod time;

pub use choices::{check, chip, labelled_select, select, text_input};
pub use dialog::{confirm, dialog};
pub use drop_zone::drop_zone;
pub use floating::{Item, item, menu, selection_bubble};
pub use foresight::foresight;
pub use form::{Fields, Task, field, form, password_field};
use icondata_core::Icon;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
pub use loaded::{Data, failed_page, load, load_all, loaded};
pub use pager::pager;
pub use rows::{entry, rows};
pub use time::{hours_from_now, time};

use crate::browser::{self, clipboard};
use crate::markdown;
use crate::texts::{fill, review, texts, transfer};
use crate::wire::{Attachment, Progress, Quote};

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }.into_any()
}

/// Whether the browser has taken the page over. Until then, controls that need it are disabled.
pub fn is_live() -> ReadSignal<bool> {
    let (live, set_live) = signal(false);
    Effect::new(move || set_live.set(true));
    live
}

/// Sets a signal, and wakes its readers only if that changes it.
pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    signal.maybe_update(|held| std::mem::replace(held, value) != *held);
}

pub fn icon_button(picture: Icon, label: &'static str, click: impl Fn(MouseEvent) + 'static) -> AnyView {
    let click: Box<dyn Fn(MouseEvent)> = Box::new(click);
    view! { <button type="button" class="icon-button" aria-label=label title=label on:click=click>{icon(picture)}</button> }
        .into_any()
}

/// `class` is "primary", "danger", "link" or "plain".
pub fn button(class: &'static str, label: &'static str, click: impl Fn() + 'static) -> AnyView {
    let click: Box<dyn Fn()> = Box::new(click);
    view! { <button type="button" class=class on:click=move |_| click()>{label}</button> }.into_any()
}

/// For a page's top bar. A phone shows only its picture.
pub fn bar_button(picture: Icon, label: &'static str, click: impl Fn() + 'static) -> AnyView {
    let click: Box<dyn Fn()> = Box::new(click);
    view! { <button type="button" class="plain" on:click=move |_| click()>{icon(picture)}<span>{label}</span></button> }
        .into_any()
}

pub fn copy_button(picture: Icon, label: &'static str, text: impl Fn() -> String + 'static) -> AnyView {
    icon_button(picture, label, move |event| copy_from(&event, &text()))
}

fn copy_from(event: &MouseEvent, text: &str) {
    browser::closest(event, "button").inspect(|button| clipboard::copy(text, button));
}

/// A link or token, with a button that copies it.
pub fn copyable(label: &'static str, value: String) -> AnyView {
    let (copied, button) = (value.clone(), NodeRef::<leptos::html::Button>::new());
    // Copying is the next thing to do, and the button that made the link may have gone with the focus.
    button.on_load(|button| request_animation_frame(move || drop(button.focus())));
    view! {
        <div class="copyable">
            <input readonly aria-label=label value=value on:focus:target=|event| event.target().select() />
            <button type="button" class="primary" node_ref=button on:click=move |event| copy_from(&event, &copied)>{texts().copy}</button>
        </div>
    }
    .into_any()
}

/// The `data-hue` that a person's name always gives.
pub fn hue(name: &str) -> u32 {
    name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % 8
}

/// A person's initial, on their colour.
pub fn avatar(name: &str) -> AnyView {
    let hue = hue(name);
    let initial: String = name.chars().take(1).flat_map(char::to_uppercase).collect();
    view! { <span class="avatar" data-hue=hue data-initial=initial aria-hidden="true"></span> }.into_any()
}

/// A guest chose their own name, so it never stands alone.
pub fn named(name: &str, guest: bool) -> String {
    if guest { fill(texts().guest_name, name) } else { name.to_owned() }
}

pub fn hint(text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <p class="hint">{text}</p> }.into_any()
}

/// Nothing for 0.
pub fn unread_count(count: i64) -> Option<AnyView> {
    let number = if count > 99 { "99+".to_owned() } else { count.to_string() };
    (count > 0)
        .then(|| view! { <span class="count">{number}<span class="unseen">{texts().unread}</span></span> }.into_any())
}

/// A passage that a message quotes, as a link to where it is from.
pub fn quoted(href: String, quote: Quote) -> AnyView {
    let text = if quote.text.is_empty() { review().passage_gone.to_owned() } else { quote.text };
    let rel = href.starts_with('#').then_some("external");
    view! { <a class="quoted" href=href rel=rel><strong>{format!("#{}", quote.position)}</strong><span>{text}</span></a> }.into_any()
}

/// `base` is the API's address of the conversation or the link. `beside` draws what follows each file.
pub fn attachments(base: &str, files: &[Attachment], beside: &dyn Fn(usize, &Attachment) -> AnyView) -> AnyView {
    let file = |(index, file): (usize, &Attachment)| {
        let href = format!("{}{base}/attachments/{}", crate::api::BASE, file.id);
        let picture = file.image_type().map(|_| view! { <img src=href.clone() alt="" loading="lazy" /> });
        let class = if picture.is_some() { "chip pictured" } else { "chip" };
        view! {
            <span class="attached">
                <a class=class href=href download rel="external">
                    {picture}{icon(icondata_lu::LuPaperclip)}<span>{file.name.clone()}</span><small>{file.readable_size()}</small>
                </a>
                {beside(index, file)}
            </span>
        }
    };
    (!files.is_empty())
        .then(|| view! { <p class="chips">{files.iter().enumerate().map(file).collect_view()}</p> })
        .into_any()
}

/// A link that downloads what the API gives at `path`.
pub fn download(path: &str, label: &'static str, note: &'static str) -> AnyView {
    view! {
        <a class="download" href=format!("{}{path}", crate::api::BASE) download rel="external">
            {icon(icondata_lu::LuDownload)}<strong>{label}</strong><span class="hint">{note}</span>
        </a>
    }
    .into_any()
}

/// `base` is the API's address of the conversation or the link.
pub fn exports(base: &str) -> AnyView {
    let t = transfer();
    let formats =
        [("markdown", t.markdown, t.markdown_note), ("html", t.html, t.html_note), ("json", t.json, t.json_note)];
    let links = formats.map(|(format, label, note)| download(&format!("{base}/export?format={format}"), label, note));
    view! { <div class="downloads">{Vec::from(links)}</div> }.into_any()
}

pub fn notice(picture: Icon, content: AnyView) -> AnyView {
    view! { <p class="notice">{icon(picture)}<span>{content}</span></p> }.into_any()
}

pub fn progress_bar(label: &'static str, progress: Progress) -> AnyView {
    view! {
        <label class="progress">
            <span>{format!("{label} {}%", progress.percent())}</span>
            <progress max="100" value=progress.percent()></progress>
        </label>
    }
    .into_any()
}

pub fn page_title(title: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    // On the server, leptos_meta writes the title into the page as it is.
    let text = move || if cfg!(feature = "ssr") { markdown::escape(&title()) } else { title() } + " · Cothread";
    view! { <leptos_meta::Title text=text /> }.into_any()
}

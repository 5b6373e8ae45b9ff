//! A message's text, with its tool calls where they were made.

use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::review::{self, Tints};
use super::session::Session;
use super::tools;
use crate::browser::morph::morph;
use crate::markdown;

pub fn body(session: Session, position: i64) -> AnyView {
    let runs = Memo::new(move |_| session.with_message(position, |message| message.tool_runs()).unwrap_or_default());
    let (has_tools, tints) = (Memo::new(move |_| !runs.read().is_empty()), Tints::new());
    let on_click = move |click: MouseEvent| {
        if tints.were_hit(&click) {
            review::show(session, position)
        }
    };
    let part_and_calls = move |index: usize| {
        let numbers = move || runs.read().get(index).cloned().unwrap_or_default();
        let call = move |number| tools::call(session, position, number);
        view! { {part(session, position, index, tints, |_| {})}<For each=numbers key=|number| *number children=call /> }
    };
    let whole = move || match has_tools.get() {
        false => part(session, position, 0, tints, on_click),
        true => view! {
            <div class="prose steps" on:click=on_click>
                <For each=move || 0..=runs.read().len() key=|index| *index children=part_and_calls />
            </div>
        }
        .into_any(),
    };
    whole.into_any()
}

fn part(session: Session, position: i64, index: usize, tints: Tints, click: impl Fn(MouseEvent) + 'static) -> AnyView {
    let (node, click): (_, Box<dyn Fn(MouseEvent)>) = (NodeRef::<Div>::new(), Box::new(click));
    Effect::new(move |ran: Option<bool>| {
        let Some(element) = node.get() else { return false };
        // What the server drew is right until the message first changes.
        let drawn = ran != Some(true) && element.child_element_count() > 0;
        let html = session.with_text(position, |message| (!drawn).then(|| markdown::part(message, index)));
        html.flatten().inspect(|html| morph(&element, html));
        tints.apply(session, position, &element.closest(".steps").ok().flatten().unwrap_or(element.into()));
        true
    });
    let html = || untrack(|| session.with_text(position, |message| markdown::part(message, index)));
    let on_server = cfg!(feature = "ssr").then(html).flatten().unwrap_or_default();
    view! { <div class="prose" node_ref=node inner_html=on_server on:click=click></div> }.into_any()
}

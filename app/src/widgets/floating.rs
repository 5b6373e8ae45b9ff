//! What floats over the page: a menu, and the buttons beside selected text.

use icondata_core::Icon;
use icondata_lu::LuEllipsis;
use leptos::html::{Button, Div};
use leptos::prelude::*;

use super::{icon, set_if_changed};
use crate::browser::{self, passages};

pub struct Item(Icon, &'static str, Box<dyn Fn()>);

pub fn item(picture: Icon, label: &'static str, act: impl Fn() + 'static) -> Option<Item> {
    Some(Item(picture, label, Box::new(act)))
}

/// `hides` is the id of the popover that a click closes.
fn buttons(items: Vec<Option<Item>>, hides: Option<&str>) -> AnyView {
    let button = |Item(picture, label, act): Item| {
        view! { <button type="button" popovertarget=hides.map(str::to_owned) popovertargetaction="hide" on:click=move |_| act()>{icon(picture)}{label}</button> }
    };
    items.into_iter().flatten().map(button).collect_view().into_any()
}

type Items = Box<dyn Fn() -> Vec<Option<Item>> + Send + Sync>;

/// The browser's own popover closes on Escape or a click outside, and comes next in the tab order.
pub fn menu(id: String, label: &'static str, items: Items) -> AnyView {
    let (opener, list, openings) = (NodeRef::<Button>::new(), NodeRef::<Div>::new(), RwSignal::new(0));
    let on_toggle = move |_: web_sys::Event| {
        let Some((opener, list)) = opener.get_untracked().zip(list.get_untracked()) else { return };
        if list.matches(":popover-open") != Ok(true) {
            openings.update(|openings| *openings += 1);
            request_animation_frame(move || browser::place(&list, &opener.get_bounding_client_rect(), false));
        }
    };
    let target = id.clone();
    let content = move || (openings.get() > 0).then(|| buttons(untrack(&items), Some(&target)));
    view! {
        <button type="button" class="icon-button" aria-label=label title=label popovertarget=id.clone() node_ref=opener>{icon(LuEllipsis)}</button>
        <div id=id.clone() class="menu" popover="auto" node_ref=list on:beforetoggle=on_toggle>{content}</div>
    }
    .into_any()
}

/// Shows while text is selected in an element that `prose` selects.
pub fn selection_bubble(prose: &'static str, items: Items) -> AnyView {
    let (bubble, shown) = (NodeRef::<Div>::new(), RwSignal::new(false));
    let follow = move |_: &web_sys::Event| {
        let selected = passages::selected(prose);
        set_if_changed(shown, selected.is_some());
        if let Some(selected) = selected {
            // A phone puts its own buttons above the selection.
            let place = move |bubble: web_sys::HtmlDivElement| {
                browser::place(&bubble, &selected.range.get_bounding_client_rect(), !browser::is_touch_screen());
            };
            request_animation_frame(move || bubble.try_get_untracked().flatten().map_or((), place));
        }
    };
    Effect::new(move || ["selectionchange", "scroll"].into_iter().for_each(|name| browser::listen(name, follow)));
    // Pressing a button would otherwise end the selection that it acts on.
    let content = move || shown.get().then(|| buttons(untrack(&items), None));
    view! { <div class="bubble" node_ref=bubble on:mousedown=|event| event.prevent_default()>{content}</div> }
        .into_any()
}

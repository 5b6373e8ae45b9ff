//! Every link to the reader's conversations.

use leptos::prelude::*;

use super::{frame, section};
use crate::pages::links;
use crate::texts::sharing;
use crate::widgets::{failed_page, hint, load, loaded};
use crate::wire::{List, Share};

pub fn shares() -> AnyView {
    let t = sharing();
    let content = loaded(load("/shares"), failed_page, move |shares: List<Share>| {
        let shares = RwSignal::new(shares.items);
        let none = move || shares.read().is_empty().then(|| hint(t.no_links));
        section(t.links, t.shares_lead, (links::list(shares, true), none).into_any())
    });
    frame(t.shares, content)
}

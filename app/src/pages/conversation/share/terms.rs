//! Who can use a new link, and for how long.

use leptos::prelude::*;

use crate::texts::sharing;
use crate::widgets::{hours_from_now, labelled_select, text_input};
use crate::wire::NewShare;

/// By default a link needs sign-in, has no password and doesn't expire.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    anyone: RwSignal<String>,
    hours: RwSignal<String>,
    password: RwSignal<String>,
}

impl Terms {
    pub fn apply(self, new: NewShare) -> NewShare {
        let expires_at = hours_from_now(&self.hours.read_untracked());
        let password = Some(self.password.get_untracked()).filter(|password| !password.is_empty());
        NewShare { anonymous: !self.anyone.read_untracked().is_empty(), expires_at, password, ..new }
    }

    pub fn view(self) -> AnyView {
        let t = sharing();
        let lives =
            [("", t.never), ("1", t.in_an_hour), ("24", t.in_a_day), ("168", t.in_a_week), ("720", t.in_a_month)];
        view! {
            <div class="terms">
                {labelled_select(t.who_can_open, &[("", t.signed_in), ("yes", t.anyone)], self.anyone)}
                {labelled_select(t.expires, &lives, self.hours)}
                {text_input(t.link_password, Signal::stored(t.none.into()), self.password)}
            </div>
        }
        .into_any()
    }
}

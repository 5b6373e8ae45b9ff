//! Who can use a new link, and for how long.

use js_sys::Date;
use leptos::prelude::*;

use crate::texts::sharing;
use crate::widgets::{select, text_input};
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
        let hours = self.hours.read_untracked().parse::<u32>().ok();
        let after =
            |hours: u32| Date::new(&(Date::now() + f64::from(hours) * 3_600_000.0).into()).to_iso_string().into();
        let password = Some(self.password.get_untracked()).filter(|password| !password.is_empty());
        NewShare { anonymous: !self.anyone.read_untracked().is_empty(), expires_at: hours.map(after), password, ..new }
    }

    pub fn view(self) -> AnyView {
        let t = sharing();
        let choice = |label: &'static str, options: &[(&str, &str)], chosen: RwSignal<String>| {
            let options = options.iter().map(|(value, label)| (value.to_string(), label.to_string())).collect();
            let select = select(label.into(), options, chosen.into(), move |value| chosen.set(value));
            view! { <label class="field"><span>{label}</span>{select}</label> }
        };
        let lives =
            [("", t.never), ("1", t.in_an_hour), ("24", t.in_a_day), ("168", t.in_a_week), ("720", t.in_a_month)];
        view! {
            <div class="terms">
                {choice(t.who_can_open, &[("", t.signed_in), ("yes", t.anyone)], self.anyone)}
                {choice(t.expires, &lives, self.hours)}
                {text_input(t.link_password, Signal::stored(t.none.into()), self.password)}
            </div>
        }
        .into_any()
    }
}

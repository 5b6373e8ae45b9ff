//! Models' prices and people's monthly limits (admins).

use icondata_lu::LuSparkles;
use leptos::prelude::*;

use crate::api;
use crate::texts::usage::usage;
use crate::texts::{fill, texts};
use crate::widgets::input::{Input, side_by_side};
use crate::widgets::{Fields, button, dialog, entry, form, hint, rows};
use crate::wire::{Price, TokenLimit};

const HIGHEST_PRICE: u32 = 1_000_000_000;

#[derive(Clone)]
pub enum Setting {
    Price(Price),
    Limit { id: String, name: String, limit: Option<i64> },
}

pub fn prices(prices: Vec<Price>, setting: RwSignal<Option<Setting>>) -> AnyView {
    let u = usage();
    let row = |price: Price| {
        let now = match price.input + price.output > 0.0 {
            true => fill(&fill(u.priced_at, &price.input.to_string()), &price.output.to_string()),
            false => u.no_price.into(),
        };
        let model = price.model.clone();
        let change = button("link", u.set_price, move || setting.set(Some(Setting::Price(price.clone()))));
        entry(LuSparkles, model, vec![now], vec![change], Vec::new())
    };
    rows(prices.into_iter().map(row).collect(), u.no_models)
}

pub fn dialog_for(setting: Setting, close: Callback<()>) -> AnyView {
    let u = usage();
    let (title, lead, fields) = match &setting {
        Setting::Price(Price { model, input, output }) => {
            let price = |label, name, value: &f64| Input::decimal(label, name, HIGHEST_PRICE).value(value);
            (
                u.set_price,
                fill(u.price_lead, model),
                vec![price(u.input, "input", input), price(u.output, "output", output)],
            )
        }
        Setting::Limit { name, limit, .. } => {
            let tokens = Input::whole(u.monthly_tokens, "tokens", 0, u32::MAX).maybe(*limit).placeholder(u.no_limit);
            (u.set_limit, fill(u.limit_lead, name), vec![tokens])
        }
    };
    let save = move |fields: Fields| {
        let setting = setting.clone();
        async move {
            match setting {
                Setting::Price(Price { model, .. }) => {
                    let [input, output] = ["input", "output"].map(|name| fields.decimal(name).unwrap_or_default());
                    api::put("/usage/price", &Price { model, input, output }).await
                }
                Setting::Limit { id, .. } => {
                    api::put(&format!("/users/{id}/token-limit"), &TokenLimit { tokens: fields.whole("tokens") }).await
                }
            }
            .map(|()| close.try_run(()).unwrap_or_default())
        }
    };
    dialog("narrow", title, close, form(texts().save, (hint(lead), side_by_side(fields)).into_any(), save))
}

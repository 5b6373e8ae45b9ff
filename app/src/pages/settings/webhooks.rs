//! The reader's outgoing webhooks, and how their deliveries went.

use icondata_lu::{LuPencil, LuTrash2, LuWebhook};
use leptos::prelude::*;

use super::{frame, section};
use crate::api;
use crate::texts::{self, fill, texts};
use crate::widgets::input::{Input, disclosure, group, tick};
use crate::widgets::{
    Data, Fields, Task, button, confirm, copyable, dialog, entry, failed_page, form, hint, icon_button, load, loaded,
    rows, time,
};
use crate::wire::{List, Webhook, WebhookDelivery, WebhookEvent, WebhookFields};

const EVENTS: [WebhookEvent; 3] = [WebhookEvent::RunFinished, WebhookEvent::TodoCreated, WebhookEvent::DocumentCreated];

#[derive(Clone, PartialEq)]
enum Overlay {
    Form(Option<Webhook>),
    Secret(String),
    NewSecret(String),
    Delete(Webhook),
}

#[derive(Clone, Copy)]
struct Page {
    hooks: Data<List<Webhook>>,
    overlay: RwSignal<Option<Overlay>>,
}

fn label(event: WebhookEvent) -> &'static str {
    let t = texts::webhooks::webhooks();
    match event {
        WebhookEvent::RunFinished => t.run_finished,
        WebhookEvent::TodoCreated => t.todo_created,
        WebhookEvent::DocumentCreated => t.document_created,
        WebhookEvent::Test => t.test_event,
    }
}

pub fn webhooks() -> AnyView {
    let (t, page) = (texts::webhooks::webhooks(), Page { hooks: load("/webhooks"), overlay: RwSignal::new(None) });
    let list = loaded(page.hooks, failed_page, move |hooks| {
        rows(hooks.items.into_iter().map(|hook| page.row(hook)).collect(), t.none)
    });
    let content = view! {
        {list}
        <p>{button("primary", t.add, move || page.overlay.set(Some(Overlay::Form(None))))}</p>
        {move || page.overlay.get().map(|overlay| untrack(|| page.dialog(overlay)))}
    };
    frame(t.webhooks, section(t.webhooks, t.lead, content.into_any()))
}

impl Page {
    fn row(self, hook: Webhook) -> AnyView {
        let (t, task, arrived) = (texts::webhooks::webhooks(), Task::default(), RwSignal::new(None::<Option<String>>));
        let (id, deliveries) = (StoredValue::new(hook.id.clone()), RwSignal::new(hook.deliveries.clone()));
        let open = move |overlay: Overlay| move || self.overlay.set(Some(overlay.clone()));
        let test = move || {
            let path = format!("/webhooks/{}/test", id.read_value());
            arrived.set(None);
            task.run(async move {
                let tested: Webhook = api::post(&path, &()).await?;
                let test = tested.deliveries.iter().find(|it| it.event == WebhookEvent::Test);
                arrived.try_set(test.map(|test| test.error.clone()));
                deliveries.try_set(tested.deliveries);
                Ok(())
            });
        };
        let retry = move || {
            let retried = api::act(format!("/webhooks/{}/retry", id.read_value()));
            task.run(async move { retried.await.map(|()| self.hooks.refetch()) });
        };
        let outcome = move || match (task.busy.try_get()?, arrived.try_get()?) {
            (true, _) => Some(hint(t.sending)),
            (_, Some(Some(error))) => Some(view! { <p class="error">{error}</p> }.into_any()),
            (_, arrived) => arrived.map(|_| hint(t.test_arrived)),
        };
        let can_retry = hook.deliveries.iter().any(|it| it.error.is_some() && it.event != WebhookEvent::Test);
        let history = move || {
            let lines = Some(deliveries.try_get()?).filter(|all| !all.is_empty())?.into_iter().map(delivery);
            Some(disclosure(t.recent, lines.collect()))
        };
        let (edit, delete) = (open(Overlay::Form(Some(hook.clone()))), open(Overlay::Delete(hook.clone())));
        let actions = vec![
            (!hook.enabled).then(|| view! { <span class="badge">{t.off}</span> }).into_any(),
            icon_button(LuPencil, t.edit, move |_| edit()),
            icon_button(LuTrash2, texts().delete, move |_| delete()),
        ];
        let below = view! {
            <p class="choices">
                {button("plain", t.send_test, test)}
                {can_retry.then(|| button("plain", t.retry, retry))}
                {button("link", t.new_secret, open(Overlay::NewSecret(hook.id)))}
            </p>
            <div role="status">{outcome}</div>
            {task.error_line()}
            {history}
        };
        let events: Vec<_> = hook.events.into_iter().map(label).collect();
        let name = if hook.url.is_empty() { t.unreadable.into() } else { hook.url };
        entry(LuWebhook, name, vec![events.join(" · ")], actions, vec![below.into_any()])
    }

    /// Shows the secret that an answer holds, in place of any dialog.
    fn changed(self, answer: Option<Webhook>) {
        self.overlay.try_set(answer.and_then(|hook| hook.secret).map(Overlay::Secret));
        self.hooks.refetch();
    }

    fn dialog(self, overlay: Overlay) -> AnyView {
        let (t, own) = (texts::webhooks::webhooks(), overlay.clone());
        // One dialog may open another before its own closing is heard.
        let close = move |()| self.overlay.maybe_update(|open| open.take_if(|open| *open == own).is_some());
        let dismiss = Callback::new(close);
        match overlay {
            Overlay::Form(hook) => {
                dialog("narrow", if hook.is_some() { t.edit } else { t.add }, dismiss, self.form(hook))
            }
            Overlay::Secret(secret) => {
                dialog("narrow", t.secret, dismiss, (copyable(t.secret, secret), hint(t.secret_note)).into_any())
            }
            Overlay::NewSecret(id) => {
                confirm(t.new_secret, t.new_secret_warning.into(), t.new_secret, dismiss, move || {
                    let path = format!("/webhooks/{id}/secret");
                    async move { api::post(&path, &()).await.map(|hook| self.changed(hook)) }
                })
            }
            Overlay::Delete(hook) => {
                confirm(texts().delete, fill(t.delete_warning, &hook.url), texts().delete, dismiss, move || {
                    let deleted = api::delete(format!("/webhooks/{}", hook.id));
                    async move { deleted.await.map(|()| self.changed(None)) }
                })
            }
        }
    }

    fn form(self, hook: Option<Webhook>) -> AnyView {
        let (t, hook) = (texts::webhooks::webhooks(), hook.as_ref());
        let event =
            |event| tick(label(event), "events", label(event), hook.is_none_or(|it| it.events.contains(&event)));
        let fields = (
            Input::address(t.address, "url").value(hook.map_or("", |hook| &hook.url)).note(t.address_note).view(),
            group(t.events, EVENTS.map(event).into()),
            tick(t.enabled, "enabled", "on", hook.is_none_or(|hook| hook.enabled)),
        );
        let path = hook.map(|hook| format!("/webhooks/{}", hook.id));
        form(texts().save, fields.into_any(), move |fields: Fields| {
            let (path, ticked) = (path.clone(), fields.all("events"));
            let events = EVENTS.into_iter().filter(|event| ticked.iter().any(|it| it == label(*event))).collect();
            let fields = WebhookFields { url: fields.get("url"), events, enabled: Some(fields.has("enabled")) };
            async move {
                let saved = match path {
                    Some(path) => api::put(&path, &fields).await,
                    None => api::post("/webhooks", &fields).await,
                };
                saved.map(|hook| self.changed(hook))
            }
        })
    }
}

fn delivery(delivery: WebhookDelivery) -> AnyView {
    let (t, WebhookDelivery { event, attempts, tried_at, error, next_attempt_at, .. }) =
        (texts::webhooks::webhooks(), delivery);
    let (class, state) = if error.is_some() { ("error", t.failed) } else { ("delivered", t.delivered) };
    let attempts =
        if attempts > 1 { format!(" · {}", fill(t.attempts, &attempts.to_string())) } else { String::new() };
    view! {
        <div class="delivery">
            <strong class=class>{state}</strong>{format!(" · {}{attempts} · ", label(event))}{time(tried_at)}
            {error.map(hint)}
            {next_attempt_at.map(|at| view! { <p class="hint">{t.next_attempt}{time(at)}</p> })}
        </div>
    }
    .into_any()
}

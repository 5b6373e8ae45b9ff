//! Making an excerpt: the choices on one side, and exactly what the visitor will get on the other.

use gloo_timers::future::TimeoutFuture;
use icondata_lu::LuEyeOff;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::terms::Terms;
use super::{fresh_link, picker};
use crate::api;
use crate::browser::passages;
use crate::pages::conversation::session::Session;
use crate::pages::excerpt::entry;
use crate::texts::{count, fill, sharing, texts};
use crate::transcript::Transcript;
use crate::widgets::{Task, button, check, chip, dialog, hint, item, selection_bubble, text_input};
use crate::wire::{ExcerptFile, ExcerptPreview, Message, NewShare, Secret, SecretKind, Share};

const TYPING_PAUSE_MS: u32 = 150;
const PREVIEWED: &str = ".excerpt-preview :is(.prose, h3, strong)";

#[derive(Clone, Copy, Default)]
struct Choices {
    positions: RwSignal<Option<Vec<i64>>>,
    masks: RwSignal<Vec<String>>,
    /// A mask that is typed and not yet added. It counts all the same.
    typed: RwSignal<String>,
    reveal: RwSignal<Vec<String>>,
    files: RwSignal<Vec<String>>,
    live: RwSignal<bool>,
    title: RwSignal<String>,
}

impl Choices {
    fn request(self) -> NewShare {
        NewShare {
            positions: Some(self.positions.get().unwrap_or_default()),
            masks: Some(
                self.masks.get().into_iter().chain(visible_parts(&self.typed.read()).map(str::to_owned)).collect(),
            ),
            reveal: self.reveal.get(),
            files: self.files.get(),
            live: self.live.get(),
            title: Some(self.title.get()).filter(|title| !title.trim().is_empty()),
            ..NewShare::default()
        }
    }

    fn hide(self, text: &str) {
        visible_parts(text).for_each(|part| set_listed(self.masks, part, true));
    }
}

/// A selection may run across text that is hidden already.
fn visible_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split('█').map(str::trim).filter(|part| !part.is_empty())
}

fn set_listed(list: RwSignal<Vec<String>>, text: &str, listed: bool) {
    list.update(|list| {
        list.retain(|other| other != text);
        list.extend(listed.then(|| text.to_owned()));
    });
}

pub fn excerpt_dialog(session: Session, from: Option<i64>, dismiss: Callback<()>) -> AnyView {
    let (t, choices, terms, task) = (sharing(), Choices::default(), Terms::default(), Task::default());
    choices.positions.set(Some(session.with_transcript(|all| first_choice(all, from))));
    let (preview, made) = (RwSignal::new(None::<ExcerptPreview>), RwSignal::new(None::<Share>));
    let (after, current) = (RwSignal::new(0), RwSignal::new(false));
    // A file that was ticked goes out with its message.
    Effect::watch(
        move || choices.positions.track(),
        move |(), _, _| (choices.files.set(Vec::new()), after.set(0)).1,
        false,
    );
    Effect::new(move |ran: Option<()>| {
        let (request, path) = (choices.request(), session.path(&format!("shares/preview?after={}", after.get())));
        current.set(false);
        spawn_local_scoped_with_cancellation(async move {
            TimeoutFuture::new(ran.map_or(0, |()| TYPING_PAUSE_MS)).await;
            let answer = api::post(&path, &request).await;
            task.error.set(answer.as_ref().err().map(api::Error::explain));
            current.set(answer.map(|fresh| preview.set(Some(fresh))).is_ok());
        });
    });
    let create = move |_| {
        let previewed_at = preview.read_untracked().as_ref().map(|preview| preview.cursor);
        let (path, new) =
            (session.path("shares"), terms.apply(NewShare { previewed_at, ..untrack(|| choices.request()) }));
        task.run(async move { api::post(&path, &new).await.map(|share| drop(made.try_set(Some(share)))) });
    };
    let has_any = move || choices.live.get() || preview.read().as_ref().is_some_and(|preview| preview.total > 0);
    let foot = move || {
        match made.get() {
        Some(share) => view! { <div class="made">{fresh_link(&share)}</div> }.into_any(),
        None => view! {
            <div class="buttons">
                {task.error_line()}
                <button type="button" class="primary" class:busy=task.busy
                    disabled=move || !(current.get() && has_any()) || task.busy.get() on:click=create>{t.create_link}</button>
            </div>
        }
        .into_any(),
    }
    };
    let default_title =
        Signal::derive(move || preview.read().as_ref().map(|preview| preview.title.clone()).unwrap_or_default());
    let content = view! {
        <div class="excerpt-panes">
            <fieldset class="excerpt-choices" disabled=move || made.read().is_some()>
                {picker::picker(session, choices.positions)}
                {hidden(choices, preview)}
                {text_input(texts().title, default_title, choices.title)}
                {check(t.follow_live.into_any(), choices.live.into(), move |live| choices.live.set(live))}
                {terms.view()}
            </fieldset>
            <section class="excerpt-preview" class:stale=move || !current.get() tabindex="0" aria-label=t.visitor_sees>
                <p class="hint">{t.visitor_sees_lead}</p>
                {move || preview.get().map(|preview| shown(session, preview, after))}
            </section>
        </div>
        {foot}
        {selection_bubble(PREVIEWED, Box::new(move || {
            let hide = move || {
                passages::selected(PREVIEWED).inspect(|selected| choices.hide(&selected.passage().0));
                passages::clear_selection();
            };
            vec![item(LuEyeOff, t.hide, hide).filter(|_| made.read().is_none())]
        }))}
    };
    dialog("excerpting", t.share_excerpt, dismiss, content.into_any())
}

/// From one message: its question and the reply in use. Else everything.
fn first_choice(transcript: &Transcript, from: Option<i64>) -> Vec<i64> {
    let Some(from) = from else { return (1..=transcript.last_position()).collect() };
    let question = transcript.get(from).and_then(Message::question).unwrap_or(from);
    let replies = transcript.messages().filter(|reply| reply.question() == Some(question) && !reply.replaced);
    std::iter::once(question).chain(replies.map(|reply| reply.position)).collect()
}

fn shown(session: Session, preview: ExcerptPreview, after: RwSignal<i64>) -> AnyView {
    let (t, base) = (sharing(), format!("/conversations/{}", session.id()));
    let last = preview.items.last().map(|last| last.position).filter(|_| preview.items.len() >= 200);
    view! {
        <h3>{preview.title}</h3>
        {hint(count(preview.total as usize, texts().one_message, texts().messages))}
        {(preview.total == 0).then(|| hint(t.choose_messages))}
        {(after.get_untracked() > 0).then(|| button("link", t.from_the_start, move || after.set(0)))}
        <ol class="excerpt-messages">{preview.items.into_iter().map(|message| entry(&base, message, false)).collect_view()}</ol>
        {last.map(|last| button("link", texts().load_newer, move || after.set(last)))}
    }
    .into_any()
}

/// The likely secrets, the owner's own masks, and the files.
fn hidden(choices: Choices, preview: RwSignal<Option<ExcerptPreview>>) -> AnyView {
    let (t, typed) = (sharing(), choices.typed);
    let listed = |list: RwSignal<Vec<String>>, value: String, label: AnyView, ticked_if_listed: bool| {
        let own = value.clone();
        let ticked = Signal::derive(move || list.read().contains(&own) == ticked_if_listed);
        check(label, ticked, move |ticked| set_listed(list, &value, ticked == ticked_if_listed))
    };
    let secret = move |Secret { kind, text }| {
        let kind = match kind {
            SecretKind::Key => t.kind_key,
            SecretKind::Password => t.kind_password,
            SecretKind::Email => t.kind_email,
            SecretKind::Phone => t.kind_phone,
        };
        listed(choices.reveal, text.clone(), view! { <small>{kind}</small>" "<code>{text}</code> }.into_any(), false)
    };
    let file = move |ExcerptFile { id, name, is_text }| {
        let label = fill(if is_text { t.include_text_file } else { t.include_other_file }, &name);
        listed(choices.files, id, label.into_any(), true)
    };
    let mask = move |text: String| {
        let unused = preview.read().as_ref().is_some_and(|preview| preview.unused_masks.contains(&text));
        let label = view! { {unused.then(|| view! { <small class="error">{t.hides_nothing}</small> })}{text.clone()} };
        chip(LuEyeOff, label.into_any(), move || set_listed(choices.masks, &text, false))
    };
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        choices.hide(&typed.get_untracked());
        typed.set(String::new());
    };
    let secrets = move || preview.read().as_ref().map(|preview| preview.secrets.clone()).unwrap_or_default();
    let files = move || preview.read().as_ref().map(|preview| preview.files.clone()).unwrap_or_default();
    view! {
        <h3>{t.hidden}</h3>
        {move || hint(if secrets().is_empty() { t.no_secrets } else { t.secrets_lead })}
        <div class="ticks"><For each=secrets key=|secret| secret.text.clone() children=secret /></div>
        <form class="copyable adding" on:submit=on_submit>
            <input required autocomplete="off" aria-label=t.text_to_hide placeholder=t.text_to_hide prop:value=typed
                on:input=move |event| typed.set(event_target_value(&event)) />
            <button class="plain">{t.hide}</button>
        </form>
        <div class="chips">{move || choices.masks.get().into_iter().map(mask).collect_view()}</div>
        <div class="ticks"><For each=files key=|file| file.id.clone() children=file /></div>
    }
    .into_any()
}

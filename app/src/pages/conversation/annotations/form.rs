//! Writing an annotation. Unsent text is kept, so it outlives the thread being resolved, the panel closing or a reload.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::api;
use crate::browser::{self, storage};
use crate::pages::composer::sends;
use crate::pages::conversation::session::Session;
use crate::pages::mentions::Mentions;
use crate::texts::{review, texts};
use crate::widgets::{Task, button};
use crate::wire::{Annotation, AnnotationFields, NewAnnotation};

type Save = Box<dyn Fn(String) -> LocalBoxFuture<'static, api::Result<Annotation>> + Send + Sync>;

/// A new annotation or a reply. `done` is told whether it was sent.
pub fn new(
    session: Session,
    position: i64,
    place: &str,
    verb: &'static str,
    draft: impl Fn() -> NewAnnotation + Send + Sync + 'static,
    done: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    // The same words sent again after a lost answer keep their id, and so are stored once.
    let tried = StoredValue::new((String::new(), String::new()));
    let save = move |content: String| {
        if tried.read_value().0 != content {
            tried.set_value((content.clone(), browser::random_id()));
        }
        let new = NewAnnotation { content, client_id: Some(tried.get_value().1), ..draft() };
        let path = session.path(&format!("messages/{position}/annotations"));
        async move { api::post(&path, &new).await.inspect(|_| drop(tried.try_set_value(Default::default()))) }
            .boxed_local()
    };
    form(session, format!("{position}:{place}"), String::new(), verb, Box::new(save), Callback::new(done))
}

pub fn edit(session: Session, annotation: &Annotation, done: impl Fn(bool) + Send + Sync + 'static) -> AnyView {
    let path = session.path(&format!("annotations/{}", annotation.id));
    let save = move |content| {
        let (path, fields) = (path.clone(), AnnotationFields { content: Some(content), resolved: None });
        async move { api::patch(&path, &fields).await }.boxed_local()
    };
    form(
        session,
        format!("edit:{}", annotation.id),
        annotation.content.clone(),
        texts().save,
        Box::new(save),
        Callback::new(done),
    )
}

fn form(
    session: Session,
    place: String,
    start: String,
    verb: &'static str,
    save: Save,
    done: Callback<bool>,
) -> AnyView {
    let (task, input) = (Task::default(), NodeRef::<Textarea>::new());
    let (mentions, save) = (Mentions::new(input, session.circle()), StoredValue::new(save));
    let (is_new, key) = (place.ends_with(":new"), StoredValue::new(format!("annotation:{}:{place}", session.id())));
    input.on_load(move |input| {
        input.set_value(&storage::get(&key.read_value()).unwrap_or(start));
        request_animation_frame(move || drop((!is_new).then(|| input.focus())));
    });
    let text = move || input.get_untracked().map(|input| input.value()).unwrap_or_default();
    let finish = move |kept_under: &str, sent| {
        storage::set(kept_under, "");
        input.try_get_untracked().flatten().inspect(|input| input.set_value(""));
        done.try_run(sent);
    };
    let submit =
        move || {
            if !text().trim().is_empty() && !task.busy.get_untracked() {
                let (saved, key) = (save.read_value()(text()), key.get_value());
                task.run(saved.map(move |saved| {
                    saved.map(|annotation| (session.remember(vec![annotation]), finish(&key, true)).1)
                }));
            }
        };
    let on_key = move |pressed: KeyboardEvent| {
        if !mentions.on_key(&pressed) && sends(&pressed) {
            pressed.prevent_default();
            submit();
        } else if pressed.key() == "Escape" && !is_new && !pressed.default_prevented() {
            pressed.prevent_default();
            done.run(false);
        }
    };
    let on_input = move |_| {
        storage::set(&key.read_value(), &text());
        mentions.on_input();
    };
    view! {
        <div class="editor">
            <textarea aria-label=verb placeholder=review().annotation_placeholder readonly=task.busy node_ref=input
                on:input=on_input on:keydown=on_key on:blur=move |_| mentions.close()></textarea>
            {mentions.view()}
            {task.error_line()}
            <div class="buttons">
                {(!is_new).then(|| button("plain", texts().cancel, move || finish(&key.get_value(), false)))}
                {button("primary", verb, submit)}
            </div>
        </div>
    }
    .into_any()
}

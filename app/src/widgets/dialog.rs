//! Modal dialogs. The browser's own element traps focus, closes on Escape and gives focus back.

use icondata_lu::LuX;
use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{Task, button, icon_button};
use crate::api;
use crate::texts::texts;

/// Open for as long as it is in the page; `dismiss` should take it out.
pub fn dialog(class: &'static str, title: &'static str, dismiss: Callback<()>, content: AnyView) -> AnyView {
    let node = NodeRef::<Dialog>::new();
    Effect::new(move || {
        let Some(dialog) = node.get() else { return };
        // A dialog that is removed rather than closed leaves focus nowhere.
        crate::browser::lend_focus();
        let _ = dialog.show_modal();
        let field = ["[data-first]:enabled", "input:not([readonly], [type=checkbox])"]
            .into_iter()
            .find_map(|first| dialog.query_selector(first).ok()?);
        let _ = field.map(|field| field.unchecked_into::<HtmlElement>().focus());
    });
    let on_backdrop = move |event: leptos::ev::MouseEvent| {
        // A stray click must not throw away the work of choosing what to hide, or of writing an app.
        if !matches!(class, "excerpting" | "medium building") && event.target() == node.get_untracked().map(Into::into)
        {
            dismiss.run(());
        }
    };
    view! {
        <dialog class=class aria-label=title node_ref=node on:close=move |_| { dismiss.try_run(()); } on:mousedown=on_backdrop>
            <div class="dialog-body">
                <header>
                    <h2>{title}</h2>
                    {icon_button(LuX, texts().close, move |_| dismiss.run(()))}
                </header>
                {content}
            </div>
        </dialog>
    }
    .into_any()
}

/// Asks before doing something that can't be undone.
pub fn confirm<Work: Future<Output = api::Result<()>> + 'static>(
    title: &'static str,
    consequence: String,
    verb: &'static str,
    dismiss: Callback<()>,
    work: impl Fn() -> Work + 'static,
) -> AnyView {
    let task = Task::default();
    let go_ahead = move || {
        let work = work();
        task.run(async move { work.await.map(|()| dismiss.try_run(()).unwrap_or_default()) });
    };
    let content = view! {
        <p>{consequence}</p>
        {task.error_line()}
        <div class="buttons">
            <button type="button" class="plain" data-first on:click=move |_| dismiss.run(())>{texts().cancel}</button>
            {button("danger", verb, go_ahead)}
        </div>
    };
    dialog("narrow", title, dismiss, content.into_any())
}

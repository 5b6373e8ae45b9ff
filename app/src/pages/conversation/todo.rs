//! Making a todo from a message.

use leptos::prelude::*;

use super::session::Session;
use crate::texts::fill;
use crate::texts::todos::todos;
use crate::widgets::input::Input;
use crate::widgets::{Fields, dialog, form, labelled_select};
use crate::wire::{NewTodo, Role, Todo};
use crate::{api, paths};

pub fn todo_dialog(session: Session, position: i64, dismiss: Callback<()>) -> AnyView {
    let (t, assignee, made) = (todos(), RwSignal::new(String::new()), RwSignal::new(None::<Todo>));
    let make = move |fields: Fields| async move {
        let assignee_id = Some(assignee.get_untracked()).filter(|id| !id.is_empty());
        let new = NewTodo { note: fields.given("note"), assignee_id };
        made.try_set(Some(api::post(&session.path(&format!("messages/{position}/todo")), &new).await?));
        Ok(())
    };
    let people = move || {
        let members = session.members.read();
        let able = members.iter().filter(|member| !member.guest && member.role != Role::Visitor);
        let options: Vec<_> = [("", t.automatic)].into_iter().chain(able.map(|it| (&*it.id, &*it.name))).collect();
        labelled_select(t.assignee, &options, assignee)
    };
    let content = move || match made.get() {
        None => form(t.make, (Input::text(t.note, "note").optional().view(), people).into_any(), make),
        Some(todo) => {
            let link = NodeRef::<leptos::html::A>::new();
            // The button that had the focus has gone.
            link.on_load(|link| request_animation_frame(move || drop(link.focus())));
            view! {
                <p role="status">{fill(t.made, &todo.assignee.name)}</p>
                <p class="buttons"><a class="plain" href=paths::todo(&todo.id) node_ref=link>{t.see_it}</a></p>
            }
            .into_any()
        }
    };
    dialog("narrow", t.make, dismiss, content.into_any())
}

//! A place to drop files on, which also opens the file picker.

use std::rc::Rc;

use icondata_lu::LuUpload;
use leptos::ev::DragEvent;
use leptos::prelude::*;
use web_sys::{File, FileList};

use super::{icon, is_live};

/// It takes nothing while it is `busy`.
pub fn drop_zone(
    label: &'static str,
    formats: &'static str,
    busy: RwSignal<bool>,
    take: Box<dyn Fn(Vec<File>)>,
) -> AnyView {
    let (live, hovering) = (is_live(), RwSignal::new(false));
    let picked = Rc::new(move |files: Option<FileList>| {
        let files: Vec<_> = files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.get(at))).collect();
        if !files.is_empty() && !busy.get_untracked() {
            take(files);
        }
    });
    let dropped = picked.clone();
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        hovering.set(false);
        dropped(event.data_transfer().and_then(|data| data.files()));
    };
    view! {
        <label
            class="drop"
            class:hovering=hovering
            on:dragover=move |event| { event.prevent_default(); hovering.set(true); }
            on:dragleave=move |_| hovering.set(false)
            on:drop=on_drop
        >
            {icon(LuUpload)}
            <strong>{label}</strong>
            <span class="hint">{formats}</span>
            <input
                type="file"
                multiple
                class="unseen"
                disabled=move || !live.get() || busy.get()
                on:change:target=move |event| { picked(event.target().files()); event.target().set_value(""); }
            />
        </label>
    }
    .into_any()
}

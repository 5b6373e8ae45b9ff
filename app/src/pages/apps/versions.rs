//! An app's versions: comparing any two, and bringing one back.

use leptos::prelude::*;

use super::differences::differences;
use crate::api;
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::input::pick;
use crate::widgets::{Task, button, dialog, hint, load, load_all, loaded, rows, time};
use crate::wire::{App, AppVersion, List};

pub fn versions(id: String, restored: Callback<App>, dismiss: Callback<()>) -> AnyView {
    let (a, base, task) = (apps(), StoredValue::new(format!("/apps/{id}")), Task::default());
    let restore = move |number: i64| {
        let path = format!("{}/versions/{number}/restore", base.read_value());
        if !task.busy.get_untracked() {
            task.run(async move { api::post(&path, &()).await.map(|app| restored.try_run(app).unwrap_or_default()) });
        }
    };
    let content = loaded(load(format!("/apps/{id}/versions")), api::Error::line, move |all: List<AppVersion>| {
        let row = |(index, version): (usize, &AppVersion)| {
            let (number, AppVersion { name, created_at, restored_from, .. }) = (version.version, version.clone());
            let origin = restored_from.map(|from| format!(" · {}", fill(a.restored_from, &from.to_string())));
            let action = match index {
                0 => view! { <span class="badge">{a.current}</span> }.into_any(),
                _ => button("link", texts().restore, move || restore(number)),
            };
            view! {
                <li>
                    <span class="stacked"><strong>{label(number)}</strong><span class="hint">{name}" · "{time(created_at)}{origin}</span></span>
                    {action}
                </li>
            }
            .into_any()
        };
        let list = rows(all.items.iter().enumerate().map(row).collect(), "");
        match &all.items[..] {
            [newest, earlier, ..] => {
                let compared = comparison(base, &all.items, [earlier.version, newest.version]);
                vec![compared, task.error_line(), list, hint(a.restore_note)].into_any()
            }
            _ => vec![list, hint(a.one_version)].into_any(),
        }
    });
    dialog("medium comparing", a.versions, dismiss, content)
}

fn label(number: i64) -> String {
    fill(apps().version, &number.to_string())
}

fn comparison(base: StoredValue<String>, all: &[AppVersion], first: [i64; 2]) -> AnyView {
    let (a, [from, to]) = (apps(), first.map(|number| RwSignal::new(number.to_string())));
    let options: Vec<_> = all.iter().map(|version| (version.version.to_string(), label(version.version))).collect();
    let compared =
        load_all(move || vec![format!("{}/comparison?from={}&to={}", base.read_value(), from.read(), to.read())]);
    view! {
        <div class="field-row">{pick(a.compare_from, "from", options.clone(), from)}{pick(a.compare_to, "to", options, to)}</div>
        {loaded(compared, api::Error::line, differences)}
    }
    .into_any()
}

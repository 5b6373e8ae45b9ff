//! The pages, and which address leads to which.

mod agents;
mod apps;
mod composer;
mod conversation;
mod entrance;
mod excerpt;
mod home;
mod import;
mod inbox;
mod library;
mod link;
mod links;
mod mentions;
mod runs;
mod search;
mod settings;
mod status_bar;
mod todos;
mod triggers;
mod workspace;

use leptos::prelude::*;
use leptos_router::components::{ParentRoute, Route, Router, Routes};
use leptos_router::path;

use crate::browser::{self, clipboard};
use crate::{api, widgets};

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    Effect::new(|| {
        browser::shield_input_methods();
        browser::refocus::keep_focus();
        // Code blocks are plain HTML, so one listener serves all their buttons.
        window_event_listener(leptos::ev::click, |event| {
            let button = browser::closest(&event, "[data-copy-code]");
            let code =
                browser::closest(&event, "figure").and_then(|figure| figure.last_element_child()?.text_content());
            if let Some((button, code)) = button.zip(code) {
                clipboard::copy(code.trim_end_matches('\n'), &button);
            }
        });
        let _ = document().body().map(|body| body.set_attribute("data-live", ""));
    });
    let not_found = || {
        let error = api::Error { status: 404, code: "no_page".into(), detail: String::new() };
        entrance::frame(widgets::failed_page(error))
    };
    view! {
        <Router>
            <Routes fallback=not_found>
                <Route path=path!("/sign-in") view=entrance::sign_in />
                <Route path=path!("/welcome/:token") view=entrance::welcome />
                <Route path=path!("/s/:token") view=link::link />
                <ParentRoute path=path!("") view=workspace::workspace>
                    <Route path=path!("") view=home::home />
                    <ParentRoute path=path!("c/:id") view=conversation::conversation>
                        <Route path=path!("") view=|| () />
                        <Route path=path!("m/:position") view=|| () />
                    </ParentRoute>
                    <Route path=path!("agents") view=agents::agents />
                    <Route path=path!("agents/skills") view=agents::skills />
                    <Route path=path!("apps") view=apps::gallery />
                    <Route path=path!("apps/:id") view=apps::app />
                    <Route path=path!("runs") view=runs::history />
                    <Route path=path!("runs/triggers") view=triggers::triggers />
                    <Route path=path!("runs/:id") view=runs::run />
                    <Route path=path!("import") view=import::import />
                    <Route path=path!("inbox") view=inbox::inbox />
                    <Route path=path!("library") view=library::library />
                    <Route path=path!("library/:id") view=library::document />
                    <Route path=path!("todos") view=todos::open />
                    <Route path=path!("todos/done") view=todos::done />
                    <Route path=path!("todos/rules") view=todos::rules />
                    <Route path=path!("todos/:id") view=todos::one />
                    <Route path=path!("settings/webhooks") view=settings::webhooks />
                    <Route path=path!("settings") view=settings::account />
                    <Route path=path!("settings/shares") view=settings::shares />
                    <Route path=path!("settings/connections") view=settings::connections />
                    <Route path=path!("settings/usage") view=settings::usage />
                    <Route path=path!("settings/tools") view=settings::tools />
                    <Route path=path!("settings/archiving") view=settings::archiving />
                    <Route path=path!("settings/people") view=settings::people />
                    <Route path=path!("settings/models") view=settings::models />
                    <Route path=path!("settings/gateways") view=settings::gateways />
                    <Route path=path!("settings/gateways/:kind") view=settings::gateways />
                </ParentRoute>
            </Routes>
        </Router>
    }
    .into_any()
}

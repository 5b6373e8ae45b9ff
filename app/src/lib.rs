//! Cothread's interface, built both for the server, which renders each page, and for the browser, which takes it over.
#![recursion_limit = "256"]

pub mod api;
mod boot;
mod browser;
pub mod markdown;
mod pages;
pub mod paths;
mod texts;
pub mod transcript;
mod widgets;
pub mod wire;

pub use boot::{Boot, Language, Theme};
use leptos::prelude::*;

/// The whole document. `assets` is the address of the folder that holds the bundle and the styles.
#[cfg(feature = "ssr")]
pub fn shell(boot: Boot, assets: &'static str) -> AnyView {
    let (language, theme, data) = (boot.language.tag(), boot.theme.name(), serde_json::to_string(&boot).ok());
    provide_context(std::sync::Arc::new(boot));
    view! {
        <!DOCTYPE html>
        <html lang=language data-theme=theme data-boot=data>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
                <link rel="stylesheet" href=format!("{assets}/style.css") />
                <link rel="icon" href=format!("{assets}/icon.svg") />
                <link rel="modulepreload" href=format!("{assets}/app.js") />
                <link rel="preload" href=format!("{assets}/app_bg.wasm") r#as="fetch" crossorigin="anonymous" />
                <script type="module" nonce=use_nonce()>
                    {format!("import load, {{ hydrate }} from '{assets}/app.js'; \
                        load({{ module_or_path: '{assets}/app_bg.wasm' }}).then(() => hydrate());")}
                </script>
                <leptos_meta::MetaTags />
            </head>
            <body>
                <pages::App />
            </body>
        </html>
    }
    .into_any()
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| view! { <pages::App /> });
}

//! What a page knows of its reader from the start. Changing any of it loads the page again.

use std::sync::{Arc, LazyLock};

use leptos::prelude::{document, use_context};
use serde::{Deserialize, Serialize};

use crate::wire::User;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Boot {
    pub user: Option<User>,
    pub language: Language,
    pub theme: Theme,
    /// The address that the server was told it has.
    pub public_url: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// The server renders for many readers and keeps this in a context; a browser has one reader.
pub fn boot() -> Arc<Boot> {
    static IN_BROWSER: LazyLock<Arc<Boot>> = LazyLock::new(|| {
        let data = document().document_element().and_then(|root| root.get_attribute("data-boot"));
        Arc::new(serde_json::from_str(&data.unwrap_or_default()).unwrap_or_default())
    });
    if cfg!(feature = "hydrate") { IN_BROWSER.clone() } else { use_context().unwrap_or_default() }
}

pub fn my_id() -> String {
    boot().user.as_ref().map(|user| user.id.clone()).unwrap_or_default()
}

pub fn my_name() -> String {
    boot().user.as_ref().map(|user| user.name.clone()).unwrap_or_default()
}

pub fn is_admin() -> bool {
    boot().user.as_ref().is_some_and(|user| user.admin)
}

pub fn is_guest() -> bool {
    boot().user.as_ref().is_some_and(|user| user.guest)
}

impl Language {
    pub const COOKIE: &str = "cothread_language";

    /// The first language in an `Accept-Language` list that Cothread speaks.
    pub fn negotiate(accepted: &str) -> Self {
        let known = |tag: &str| match tag.trim().get(..2)?.to_ascii_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        };
        accepted.split(',').find_map(known).unwrap_or_default()
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-Hans",
        }
    }
}

impl Theme {
    pub const COOKIE: &str = "cothread_theme";

    pub fn named(name: &str) -> Self {
        [Self::Light, Self::Dark].into_iter().find(|theme| theme.name() == name).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

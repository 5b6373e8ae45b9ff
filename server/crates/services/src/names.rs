use std::time::{Duration, Instant};

use quick_cache::sync::Cache;

use crate::{Error, Result};

/// The names of people and chats, each kept for an hour.
pub struct Names(Cache<String, (Instant, Option<String>)>);

impl Names {
    pub fn new() -> Self {
        Self(Cache::new(2000))
    }

    pub async fn get(&self, id: &str, ask: impl Future<Output = Result<Option<String>>>) -> Option<String> {
        let known = self.0.get(id);
        if known.as_ref().is_some_and(|(until, _)| *until > Instant::now()) {
            return known?.1;
        }
        let (name, minutes) = match tokio::time::timeout(Duration::from_secs(5), ask).await {
            Ok(Ok(Some(name))) => (Some(name), 60),
            // The admin may be about to grant the permission.
            Ok(Ok(None) | Err(Error::Lasting(_) | Error::Denied(_))) => (None, 1),
            _ => return known?.1,
        };
        self.0.insert(id.into(), (Instant::now() + Duration::from_secs(minutes * 60), name.clone()));
        name
    }
}

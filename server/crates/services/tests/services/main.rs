//! The adapters against the doubles that the server's tests use.

/// Declares tests that run once for each way in.
macro_rules! on_every_service {
    ($(async fn $name:ident($rig:ident) $body:block)*) => {$(
        mod $name {
            #[allow(unused_imports, reason = "some tests need nothing from their file")]
            use super::*;

            #[allow(unused_mut, reason = "only some tests take events")]
            async fn test(mut $rig: crate::rig::Rig) $body

            on_every_service!(slack Slack, telegram Telegram, feishu Feishu, feishu_webhook FeishuWebhook);
        }
    )*};
    ($($name:ident $kind:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            test(crate::rig::Rig::start(crate::doubles::Kind::$kind).await).await;
        }
    )*};
}

#[path = "../../../../tests/support/services/mod.rs"]
mod doubles;
mod formats;
mod quirks;
mod receiving;
mod rig;
mod sending;
mod strictness;

//! Who is answered, and where.

use serde_json::json;

use super::{Scene, on_the_web, place_of};
use crate::support::sharing::each;

on_each_service! {
    async fn nobody_is_answered_until_allowed_and_a_block_outranks_everything(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let (service, group) = (&scene.service, scene.service.group("Ops"));
        let (eve, robot) = (service.person("Eve"), service.other_bot("Robot"));
        let hers = service.direct(&eve);
        scene.handled(service.say(&eve, &hers, "zqunheard")).await;
        scene.handled(service.say(&eve, &hers, "/new")).await;
        scene.handled(service.mention(&eve, &group, "Anyone?")).await;
        assert_eq!(scene.gateway().await["strangers"], json!([{"id": eve.id, "name": "Eve", "is_group": false}]));
        assert_eq!((scene.admin.titles("").await.len(), service.shown(&hers).len(), service.shown(&group).len()), (0, 0, 0));

        scene.change(json!({"allowed_users": ["*"], "trigger": "all"})).await;
        scene.handled(service.mention(&robot, &group, "Beep")).await;
        scene.handled(service.say(&service.bot(), &group, "My own words")).await;
        let (told, reply) = scene.exchange(&eve, &hers, "Now?", "Yes, now").await;
        assert!(told.contains("Now?") && !told.contains("zqunheard"), "{told}");
        assert_eq!((scene.admin.titles("").await.len(), &scene.gateway().await["strangers"]), (1, &json!([])));

        scene.change(json!({"blocked_users": [eve.id]})).await;
        scene.handled(service.say(&eve, &hers, "Still?")).await;
        assert_eq!(on_the_web(&scene.admin, &reply).texts().await, ["Now?", "Yes, now"]);
    }

    async fn the_trigger_the_scope_and_the_channel_lists_hold(kind, store) {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        let (ops, other) = (service.group("Ops"), service.group("Other"));
        for (policy, chat) in [
            (json!({"scope": "groups"}), direct),
            (json!({"scope": "direct"}), &ops),
            (json!({"scope": "all", "blocked_channels": [ops.id]}), &ops),
            (json!({"blocked_channels": [], "allowed_channels": [ops.id]}), &other),
        ] {
            scene.change(policy).await;
            scene.handled(service.mention(bo, chat, "Ignored")).await;
        }
        assert_eq!(admin.titles("").await.len(), 0);
        assert_eq!(scene.gateway().await["strangers"], json!([{"id": other.id, "name": "Other", "is_group": true}]));

        let (_, reply) = scene.exchange(bo, &ops, "Smart", "First answer").await;
        let (ops, web) = (place_of(&ops, &reply), on_the_web(admin, &reply));
        scene.handled(service.say(bo, &ops, "Talk")).await;
        scene.change(json!({"trigger": "all"})).await;
        service.say(bo, &ops, "All");
        server.model.next().await.finish("Second answer");
        web.settled().await;
        assert_eq!(each(&web.get("/messages").await.ok(), "ask"), [true, false, false, true, false]);

        scene.change(json!({"trigger": "mentions"})).await;
        service.say(bo, direct, "Unaddressed");
        service.mention(bo, direct, "Addressed");
        assert_eq!(server.model.next().await.history(), ["Bo (guest): Unaddressed", "Bo (guest): Addressed"]);
    }
}

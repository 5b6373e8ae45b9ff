//! A schedule fires once for each due time. The tests move the server's clock.

use cothread_app::wire::{Cause, RunStatus, TriggerState};
use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::{Client, until};
use crate::support::clock::{Clock, DAY, HOUR};
use crate::support::runs::greeter;
use crate::support::server::{Server, Store};
use crate::support::sharing::each;

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

fn scheduled(schedule: Value) -> Value {
    json!({"on": "schedule", "instruction": "Report", "schedule": schedule})
}

fn answer_all(server: &Server) {
    let model = server.model.clone();
    tokio::spawn(async move {
        loop {
            model.next().await.finish("Done.");
        }
    });
}

/// Waits until nothing is due any more, and no run is under way.
async fn caught_up(person: &Client, trigger: &str, clock: &Clock) {
    until(async || person.trigger(trigger).await.next.first().is_none_or(|next| at(&next.at) > clock.now())).await;
    until(async || person.runs("").await.iter().all(|run| !run.status.is_open())).await;
}

on_both_stores! {
    async fn three_hourly_runs_are_three_across_a_restart(store) {
        let (mut server, mut clock) = Clock::start(store, &[]).await;
        clock.set(at("2031-01-06T09:20:00Z"));
        answer_all(&server);
        let ada = server.user("Ada").await;
        let id = ada.make("/triggers", scheduled(json!({"cron": "@hourly", "max_runs": 3}))).await;
        let times: Vec<String> = ada.trigger(&id).await.next.into_iter().map(|next| next.local).collect();
        assert_eq!(times, ["2031-01-06 10:00 UTC", "2031-01-06 11:00 UTC", "2031-01-06 12:00 UTC"]);
        for hour in 1..=10 {
            clock.advance(HOUR);
            if hour == 2 {
                server.stop(Signal::KILL).await;
                server.run().await;
                // Ends the lease of a turn that was cut off.
                clock.advance(HOUR / 60);
            }
            caught_up(&ada, &id, &clock).await;
            assert_eq!(ada.runs("").await.len(), hour.min(3));
        }
        let trigger = ada.trigger(&id).await;
        assert_eq!((trigger.state, trigger.runs, trigger.next), (TriggerState::Finished, 3, vec![]));
        assert!(ada.runs(&format!("trigger={id}")).await.iter().all(|run| (run.cause, run.status) == (Cause::Schedule, RunStatus::Completed)));
    }

    async fn a_daily_time_holds_across_a_clock_change_and_downtime_comes_to_one_run(store) {
        let (mut server, mut clock) = Clock::start(store, &[("TZ", "UTC")]).await;
        clock.set(at("2031-03-07T20:00:00Z"));
        answer_all(&server);
        let ada = server.user("Ada").await;
        let id = ada.make("/triggers", scheduled(json!({"cron": "0 7 * * *", "time_zone": "america/chicago"}))).await;
        for (due, local) in [("08T13", "08 07:00 CST"), ("09T12", "09 07:00 CDT"), ("10T12", "10 07:00 CDT")] {
            let next = ada.trigger(&id).await.next.remove(0);
            assert_eq!((&next.at, next.local), (&format!("2031-03-{due}:00:00Z"), format!("2031-03-{local}")));
            clock.set(at(&next.at));
            caught_up(&ada, &id, &clock).await;
            assert!(ada.runs("").await[0].created_at.starts_with(&format!("2031-03-{due}:0")));
        }
        server.stop(Signal::TERM).await;
        clock.advance(DAY * 9);
        server.run().await;
        caught_up(&ada, &id, &clock).await;
        assert_eq!((ada.runs("").await.len(), &*ada.trigger(&id).await.next[0].local), (4, "2031-03-20 07:00 CDT"));
    }

    async fn schedules_are_read_as_people_write_them(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        clock.set(at("2031-03-08T12:00:00Z"));
        let ada = server.user("Ada").await;
        for (schedule, times) in [
            // 02:30 is skipped on the 9th, and 01:30 comes twice on 2 November.
            (json!({"cron": "30 2 * * *", "time_zone": "America/New York", "max_runs": 2}), vec!["2031-03-09 03:00 EDT", "2031-03-10 02:30 EDT"]),
            (json!({"cron": "30 1 * * *", "time_zone": "America/New_York", "starts_at": "2031/11/2", "ends_at": "2031年11月3日"}), vec!["2031-11-02 01:30 EDT", "2031-11-03 01:30 EST"]),
            (json!({"cron": " ０  9 * * Mon-FRI ", "time_zone": "Asia/Shanghai", "ends_at": "2031-03-11 9:00"}), vec!["2031-03-10 09:00 CST", "2031-03-11 09:00 CST"]),
            (json!({"cron": "0/30 * * * *", "starts_at": "2031-04-01T08:30:00+08:00", "ends_at": "2031-04-01T01:00"}), vec!["2031-04-01 00:30 UTC", "2031-04-01 01:00 UTC"]),
        ] {
            assert_eq!(each(&ada.post("/schedule-times", schedule).await.ok(), "local"), times);
        }
        for (schedule, cause) in [
            (json!({"cron": "* * * * * *"}), "a minute, an hour"),
            (json!({"cron": "61 * * * *"}), "cron line"),
            (json!({"cron": "0 0 30 2 *"}), "never due"),
            (json!({"cron": "@daily", "ends_at": "2020-01-01"}), "never due"),
            (json!({"cron": "@daily", "starts_at": "03/04/2031"}), "year first"),
            (json!({"cron": "@daily", "time_zone": "../etc/passwd"}), "no time zone"),
            (json!({"cron": "@daily", "max_runs": 0}), "at least 1"),
        ] {
            ada.post("/triggers", scheduled(schedule)).await.refused(422, cause);
        }
    }

    async fn failures_pauses_and_slow_runs_are_told_and_pile_nothing_up(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        clock.set(at("2031-01-06T09:20:00Z"));
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let app = bo.shared_app(greeter()).await;
        let mut fields = json!({"on": "schedule", "app_id": app, "schedule": {"cron": "@hourly"}});
        ada.post("/triggers", fields.clone()).await.refused(422, "“who” is required");
        fields["inputs"] = json!({"who": "all"});
        let id = ada.make("/triggers", fields.clone()).await;
        let path = format!("/triggers/{id}");
        for _ in 0..2 {
            clock.advance(HOUR);
            model.next().await.refuse(400, json!({"message": "No."}));
            caught_up(&ada, &id, &clock).await;
        }
        let inbox = ada.get("/inbox").await.ok();
        assert_eq!((each(&inbox, "kind"), each(&inbox, "conversation_id")), (vec![json!("run_failed")], vec![json!(ada.runs("").await[0].id)]));

        bo.patch(&format!("/apps/{app}"), json!({"shared": false})).await.ok();
        clock.advance(HOUR);
        caught_up(&ada, &id, &clock).await;
        assert!(ada.trigger(&id).await.last_error.unwrap().contains("not shared"));
        fields["paused"] = json!(true);
        assert_eq!(ada.put(&path, fields.clone()).await.ok()["state"], "paused");
        clock.advance(DAY);
        bo.patch(&format!("/apps/{app}"), json!({"shared": true})).await.ok();
        fields["paused"] = json!(false);
        assert_eq!(ada.put(&path, fields).await.ok()["next"][0]["local"], "2031-01-07 13:00 UTC");
        assert_eq!((ada.runs("").await.len(), bo.delete(&path).await.status), (2, 404));

        for _ in 0..7 {
            clock.advance(HOUR);
            until(async || at(&ada.trigger(&id).await.next[0].at) > clock.now()).await;
            // Keeps the jumps from using up the attempts of the turns that wait for the model.
            server.execute("UPDATE turns SET due = 9000000000000").await;
        }
        assert_eq!(ada.runs("").await.len(), 2 + 5);
        assert!(ada.trigger(&id).await.last_error.unwrap().contains("skipped"));
    }
}

#[tokio::test]
async fn two_nodes_fire_each_time_once() {
    crate::unless_stuck(async {
        let (first, mut clock) = Clock::start(Store::Postgres, &[("COTHREAD_SECRET_KEY", &"5".repeat(64))]).await;
        let shared = first.settings.iter().filter(|(name, _)| *name != "COTHREAD_DATA_DIR");
        let _second =
            Server::start_with(Store::Sqlite, &Vec::from_iter(shared.map(|(name, value)| (*name, &**value)))).await;
        clock.set(at("2031-01-06T09:20:00Z"));
        answer_all(&first);
        let (ada, mut triggers) = (first.user("Ada").await, Vec::new());
        for _ in 0..20 {
            triggers.push(ada.make("/triggers", scheduled(json!({"cron": "@hourly"}))).await);
        }
        for hour in 1..=2 {
            clock.advance(HOUR);
            for id in &triggers {
                caught_up(&ada, id, &clock).await;
                assert_eq!(
                    (ada.trigger(id).await.runs, ada.runs(&format!("trigger={id}")).await.len()),
                    (hour, hour as usize)
                );
            }
        }
    })
    .await;
}

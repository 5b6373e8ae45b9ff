//! The usage report, and what admins set of prices and limits.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Price, Spent, SpentBy, SpentIn, SpentOn, TokenLimit, UsageReport};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::clock::{self, DAY};
use crate::db::{record, sql};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Admin, Caller, collaborates};

const DAY_MS: i64 = DAY.as_millis() as i64;

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(usage_report))
        .routes(routes!(set_price))
        .routes(routes!(set_token_limit))
        .with_state(site)
}

record! {
    struct Sum {
        day: i64,
        /// 0 for guests.
        person: Id,
        agent: String,
        model: String,
        input: i64,
        output: i64,
    }
}

record! {
    struct Turn {
        conversation: Id,
        position: i64,
        title: String,
        agent: String,
        model: String,
        input: i64,
        output: i64,
        at: i64,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Period {
    /// Through today, in UTC: 30 by default.
    #[param(minimum = 1, maximum = 366)]
    days: Option<i64>,
}

fn add(total: &mut Spent, more: Spent) {
    *total =
        Spent { input: total.input + more.input, output: total.output + more.output, cost: total.cost + more.cost };
}

/// Report tokens and cost by day, person, agent and turn. Only an admin gets others' totals, and nobody their turns.
#[utoipa::path(get, path = "/usage", tag = "usage", params(Period), responses((status = 200, body = UsageReport)))]
async fn usage_report(
    State(site): State<Site>,
    caller: Caller,
    Query(period): Query<Period>,
) -> Result<Json<UsageReport>> {
    const PEOPLE: &str =
        "SELECT id, name, token_limit FROM users WHERE NOT guest AND (id = $1 OR $2) ORDER BY folded_name";
    let (db, days) = (&site.db, period.days.unwrap_or(30));
    input::within("number of days", days, 1..=366)?;
    let first = clock::now() / DAY_MS - days + 1;
    let sums = format!(
        "SELECT u.at / {DAY_MS}, CASE WHEN u.by_guest THEN 0 ELSE u.user_id END, u.agent, u.model,
            CAST(SUM(u.input) AS BIGINT), CAST(SUM(u.output) AS BIGINT)
         FROM users p CROSS JOIN usage u WHERE (p.id = $1 OR $2) AND u.user_id = p.id AND u.at >= $3 GROUP BY 1, 2, 3, 4"
    );
    let turns = format!(
        "SELECT u.conversation, u.position, (SELECT title FROM conversations WHERE id = u.conversation), u.agent, u.model,
            u.input, u.output, u.at FROM usage u WHERE u.user_id = $1 AND {} ORDER BY u.at DESC LIMIT 20",
        collaborates("u.conversation", "$1", "$2")
    );
    let sums: Vec<Sum> = sql!(sums, caller.id, caller.admin, first * DAY_MS).all(db).await?;
    let prices: Vec<(String, (f64, f64))> = sql!("SELECT model, input, output FROM prices").all(db).await?;
    let prices: BTreeMap<_, _> = sums.iter().map(|sum| (sum.model.clone(), (0.0, 0.0))).chain(prices).collect();
    let priced = |model: &str, input: i64, output: i64| {
        let (reading, writing) = prices.get(model).copied().unwrap_or_default();
        Spent { input, output, cost: (input as f64 * reading + output as f64 * writing) / 1e6 }
    };

    let (mut total, mut by_day, mut by_agent, mut by_person) =
        (Spent::default(), BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for sum in sums {
        let spent = priced(&sum.model, sum.input, sum.output);
        for total in [
            &mut total,
            by_day.entry(sum.day).or_default(),
            by_agent.entry(sum.agent).or_default(),
            by_person.entry(sum.person).or_default(),
        ] {
            add(total, spent);
        }
    }
    let accounts: Vec<(Id, String, Option<i64>)> = sql!(PEOPLE, caller.id, caller.admin).all(db).await?;
    let limit = accounts.iter().find(|account| account.0 == caller.id).and_then(|account| account.2);
    let guests =
        by_person.remove(&Id(0)).map(|spent| SpentBy { user_id: None, name: "Guests".into(), spent, limit: None });
    let person = |(id, name, limit): (Id, _, _)| SpentBy {
        user_id: Some(id.to_string()),
        name,
        spent: by_person.remove(&id).unwrap_or_default(),
        limit,
    };
    let day = |day: i64| SpentOn {
        name: format!("{:.10}", clock::rfc3339(day * DAY_MS)),
        spent: by_day.remove(&day).unwrap_or_default(),
    };
    let turn = |it: Turn| SpentIn {
        conversation_id: it.conversation.to_string(),
        position: it.position,
        title: it.title,
        agent: it.agent,
        spent: priced(&it.model, it.input, it.output),
        model: it.model,
        at: clock::rfc3339(it.at),
    };
    Ok(Json(UsageReport {
        total,
        days: (first..first + days).map(day).collect(),
        agents: by_agent.into_iter().map(|(name, spent)| SpentOn { name, spent }).collect(),
        people: accounts.into_iter().map(person).chain(guests).collect(),
        turns: sql!(turns, caller.id, clock::now()).all(db).await?.into_iter().map(turn).collect(),
        prices: prices.into_iter().map(|(model, (input, output))| Price { model, input, output }).collect(),
        this_month: super::this_month(db, caller.id).await?,
        limit,
    }))
}

/// Set a model's price (admins). It applies to past turns too.
#[utoipa::path(put, path = "/usage/price", tag = "usage", request_body = Price, responses((status = 204)))]
async fn set_price(State(site): State<Site>, _: Admin, Json(price): Json<Price>) -> Result<StatusCode> {
    const TEXT: &str = "INSERT INTO prices (model, input, output) VALUES ($1, $2, $3)
        ON CONFLICT (model) DO UPDATE SET input = $2, output = $3";
    [price.input, price.output].into_iter().try_for_each(|price| input::within("price", price, 0.0..=1e9))?;
    sql!(TEXT, input::label("model's name", &price.model, 200)?, Some(price.input), Some(price.output))
        .run(&site.db)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Limit the tokens that a person's turns may use in a month (admins).
#[utoipa::path(put, path = "/users/{id}/token-limit", tag = "usage", request_body = TokenLimit, responses((status = 204)))]
async fn set_token_limit(
    State(site): State<Site>,
    _: Admin,
    Path(id): Path<Id>,
    Json(limit): Json<TokenLimit>,
) -> Result<StatusCode> {
    let set = sql!("UPDATE users SET token_limit = $2 WHERE id = $1 AND NOT guest", id, limit.tokens.map(i64::from));
    if set.run(&site.db).await? == 0 { Err(Problem::not_found()) } else { Ok(StatusCode::NO_CONTENT) }
}

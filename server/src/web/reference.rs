//! The API's reference page, drawn from the OpenAPI document. It needs no script, and so keeps the site's strict policy.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;
use cothread_app::{Theme, markdown, paths};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Map, Value, json};

use super::{API, assets};
use crate::input::cookie_value;

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";
const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

pub fn route(document: Value) -> Router {
    let (document, body) = (Arc::new(document), Arc::new(OnceLock::new()));
    let page = async move |headers: HeaderMap| {
        let theme = Theme::named(&cookie_value(&headers, Theme::COOKIE).unwrap_or_default());
        let page = frame(theme, body.get_or_init(|| content(&document)));
        ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page.into_string()))
    };
    Router::new().route(paths::API_REFERENCE, get(page))
}

struct Operation<'a> {
    method: &'static str,
    path: &'a str,
    item: &'a Value,
    own: &'a Value,
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Descriptions are wrapped as source comments are, and those breaks mean nothing.
fn prose(value: &Value) -> Markup {
    let paragraphs: Vec<String> = text(value).split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect();
    html! { div.prose { (PreEscaped(markdown::render(&paragraphs.join("\n\n"), None))) } }
}

fn frame(theme: Theme, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" data-theme=(theme.name()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "API reference · Cothread" }
                link rel="icon" href={ (assets::BASE) "/icon.svg" };
                link rel="stylesheet" href={ (assets::BASE) "/style.css" };
            }
            body.reference-page { (body) }
        }
    }
}

fn content(document: &Value) -> Markup {
    let mut groups: BTreeMap<&str, Vec<Operation>> = BTreeMap::new();
    for (path, item) in members(&document["paths"]) {
        for (method, own) in METHODS.into_iter().filter_map(|method| Some((method, item.get(method)?))) {
            groups.entry(text(&own["tags"][0])).or_default().push(Operation { method, path, item, own });
        }
    }
    let (anchor, schemas) = (|tag: &str| tag.replace(' ', "-"), &document["components"]["schemas"]);
    html! {
        nav aria-label="Contents" {
            a.brand href="/" { "Cothread" }
            @for tag in groups.keys() { a href={ "#" (anchor(tag)) } { (tag) } }
            a href="#types" { "Types" }
        }
        main {
            h1 { "API reference" }
            p.quiet {
                "Paths are under " code { (API) } ". Send " code { "Authorization: Bearer TOKEN" } " with a token from "
                a href=(paths::ACCOUNT) { "Settings" } ". An error is a " a href="#Problem" { "Problem" }
                ": what you may not see is 404, and what you see but may not do is 403. Programs can read the "
                a href={ (API) "/openapi.json" } { "OpenAPI document" } ", and agents can use the MCP server at "
                code { "/mcp" } "."
            }
            @for (tag, operations) in &groups {
                h2 id=(anchor(tag)) { (tag) }
                @for it in operations { (operation(it, schemas)) }
            }
            h2 #types { "Types" }
            @for (name, schema) in members(schemas) {
                section id=(name) { h3 { (name) } (prose(&schema["description"])) (shape(schema)) }
            }
        }
    }
}

fn operation(it: &Operation, schemas: &Value) -> Markup {
    let parameters: Vec<&Value> = items(&it.item["parameters"]).iter().chain(items(&it.own["parameters"])).collect();
    let body = members(&it.own["requestBody"]["content"]).next();
    html! {
        details id=(text(&it.own["operationId"])) {
            summary {
                span.method.(it.method) { (it.method) }
                code { (it.path.trim_start_matches(API)) }
                (prose(&it.own["summary"]))
            }
            (prose(&it.own["description"]))
            @if !parameters.is_empty() {
                h3 { "Parameters" }
                dl { @for one in &parameters { (row(text(&one["name"]), &one["schema"], one["required"] == true, &one["description"])) } }
            }
            @if let Some((_, content)) = body {
                h3 { "Body" }
                (prose(&it.own["requestBody"]["description"]))
                (shape(resolved(&content["schema"], schemas)))
            }
            h3 { "Answers" }
            dl {
                @for (status, answer) in members(&it.own["responses"]).filter(|(status, _)| *status != "default") {
                    dt { code { (status) } }
                    dd {
                        @for (media, content) in members(&answer["content"]) { p.hint { (kind(&content["schema"])) " · " (media) } }
                        (prose(&answer["description"]))
                    }
                }
            }
            pre.sample tabindex="0" { (curl(it, &parameters, body, schemas)) }
        }
    }
}

fn type_name(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

/// The schema that it names, or the one that it is when it isn't null.
fn resolved<'a>(schema: &'a Value, schemas: &'a Value) -> &'a Value {
    let named = [schema].into_iter().chain(items(&schema["oneOf"])).find_map(type_name);
    named.map_or(schema, |name| &schemas[name])
}

fn shape(schema: &Value) -> Markup {
    let is_required = |name: &str| items(&schema["required"]).iter().any(|required| required == name);
    html! {
        @if schema["properties"].is_object() {
            dl { @for (name, field) in members(&schema["properties"]) { (row(name, field, is_required(name), &field["description"])) } }
        } @else if items(&schema["oneOf"]).iter().any(|variant| variant["properties"].is_object()) {
            @for variant in items(&schema["oneOf"]) { (prose(&variant["description"])) (shape(variant)) }
        } @else {
            p.hint { (kind(schema)) }
        }
    }
}

fn row(name: &str, schema: &Value, required: bool, description: &Value) -> Markup {
    let within = items(&schema["oneOf"]).iter().map(|variant| &variant["description"]).find(|it| it.is_string());
    let description = within.filter(|_| !description.is_string()).unwrap_or(description);
    html! { dt { code { (name) } } dd { p.hint { (kind(schema)) @if required { " · required" } } (prose(description)) } }
}

fn kind(schema: &Value) -> Markup {
    let either = |kinds: Vec<Markup>| html! { @for (index, kind) in kinds.iter().enumerate() { @if index > 0 { " or " } (kind) } };
    match (type_name(schema), &schema["enum"], &schema["oneOf"], &schema["items"], &schema["type"]) {
        (Some(name), ..) => html! { a href={ "#" (name) } { (name) } },
        (_, Value::Array(values), ..) => either(values.iter().map(|value| html! { code { (text(value)) } }).collect()),
        (_, _, Value::Array(variants), ..) => either(variants.iter().map(kind).collect()),
        (_, _, _, item @ Value::Object(_), _) => html! { "list of " (kind(item)) },
        (.., Value::Array(names)) => either(names.iter().map(|name| html! { (text(name)) }).collect()),
        (.., name) => html! {
            (if schema["format"] == "binary" { "bytes" } else { text(name) })
            @if let Some(most) = schema["maximum"].as_i64() { ", " (schema["minimum"].to_string()) " to " (most) }
        },
    }
}

/// A value with only what is required.
fn example(schema: &Value, schemas: &Value) -> Value {
    let schema = resolved(schema, schemas);
    let field = |name: &Value| (text(name).to_owned(), example(&schema["properties"][text(name)], schemas));
    match text(&schema["type"]) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        "object" => items(&schema["required"]).iter().map(field).collect::<Map<_, _>>().into(),
        "array" => json!([]),
        "boolean" => json!(true),
        "integer" | "number" => json!(1),
        _ => json!("…"),
    }
}

fn curl(it: &Operation, parameters: &[&Value], body: Option<(&String, &Value)>, schemas: &Value) -> String {
    let needed = parameters.iter().filter(|one| one["in"] == "query" && one["required"] == true);
    let query: Vec<String> = needed.map(|one| format!("{}=…", text(&one["name"]))).collect();
    let query = if query.is_empty() { String::new() } else { format!("?{}", query.join("&")) };
    let body = body.map_or(String::new(), |(media, content)| match media.as_str() {
        "application/json" => format!(" \\\n  --json '{}'", example(&content["schema"], schemas)),
        _ => " \\\n  --data-binary @FILE".to_owned(),
    });
    let (method, path) = (it.method.to_uppercase(), it.path);
    format!(
        "curl -X {method} \"$COTHREAD_SERVER{path}{query}\" \\\n  -H \"Authorization: Bearer $COTHREAD_TOKEN\"{body}"
    )
}

//! Rewrites a tool's JSON Schema in the plain form that all providers take.
//!
//! Anthropic and OpenAI need an object with no alternatives at the root, OpenAI needs `items` on every array, Gemini
//! stumbles on references, and Ollama ignores them and refuses `true` as a schema.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

/// References to references can make a small schema expand without end.
const MOST_INLINED_BYTES: usize = 64 << 10;
const DEEPEST_INLINING: usize = 32;
const COMBINERS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn plain(root: &Value) -> Value {
    let mut schema = Cleaner { root, open: vec!["#"], room: MOST_INLINED_BYTES }.clean(root, 0);
    merge_alternatives(&mut schema);
    schema.retain(|keyword, _| !matches!(&**keyword, "enum" | "const" | "not"));
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.into()
}

struct Cleaner<'a> {
    root: &'a Value,
    /// The references being inlined.
    open: Vec<&'a str>,
    room: usize,
}

impl<'a> Cleaner<'a> {
    fn clean(&mut self, schema: &'a Value, depth: usize) -> Schema {
        let mut cleaned = schema["$ref"].as_str().map(|target| self.inline(target, depth)).unwrap_or_default();
        let mut inner = |schema| Value::from(self.clean(schema, depth + 1));
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let value = match (&**keyword, value) {
                _ if keyword.starts_with('$') || keyword == "definitions" => continue,
                ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                    named.iter().map(|(name, schema)| (name.clone(), inner(schema))).collect()
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => {
                    all.iter().map(&mut inner).collect()
                }
                // How older drafts write a tuple.
                ("items", Value::Array(all)) => json!({ "anyOf": all.iter().map(&mut inner).collect::<Value>() }),
                ("items", _)
                | (
                    "additionalProperties" | "propertyNames" | "contains" | "not" | "if" | "then" | "else",
                    Value::Object(_),
                ) => inner(value),
                ("required", Value::Array(_)) => value.clone(),
                ("required" | "properties", _) => continue,
                _ => value.clone(),
            };
            cleaned.insert(keyword.clone(), value);
        }
        let is_array = |kind: &Value| kind == "array" || kind.as_array().is_some_and(|it| it.contains(&json!("array")));
        if cleaned.get("type").is_some_and(is_array) {
            cleaned.entry("items").or_insert_with(|| json!({}));
        }
        cleaned
    }

    /// Gives only the type of a target that holds itself or is past the bounds.
    fn inline(&mut self, reference: &'a str, depth: usize) -> Schema {
        let Some(target) = reference.strip_prefix('#').and_then(|path| self.root.pointer(path)) else {
            return Schema::new();
        };
        if self.room == 0 || depth > DEEPEST_INLINING || self.open.contains(&reference) {
            return target["type"].as_str().map(|kind| ("type".to_owned(), kind.into())).into_iter().collect();
        }
        self.room = self.room.saturating_sub(target.to_string().len());
        self.open.push(reference);
        let inlined = self.clean(target, depth + 1);
        self.open.pop();
        inlined
    }
}

/// Offers the properties of all branches together. Only `allOf` can make one required.
fn merge_alternatives(schema: &mut Schema) {
    for combiner in COMBINERS {
        let Some(Value::Array(branches)) = schema.remove(combiner) else { continue };
        for branch in branches {
            let Value::Object(mut branch) = branch else { continue };
            merge_alternatives(&mut branch);
            if let Some(Value::Object(more)) = branch.remove("properties")
                && let Value::Object(properties) = schema.entry("properties").or_insert_with(|| json!({}))
            {
                for (name, property) in more {
                    let known = properties.entry(name).or_insert_with(|| property.clone());
                    if *known != property {
                        *known =
                            json!({ if combiner == "allOf" { "allOf" } else { "anyOf" }: [known.take(), property] });
                    }
                }
            }
            if let ("allOf", Some(Value::Array(mut more))) = (combiner, branch.remove("required"))
                && let Value::Array(required) = schema.entry("required").or_insert_with(|| json!([]))
            {
                more.retain(|name| !required.contains(name));
                required.extend(more);
            }
        }
    }
}

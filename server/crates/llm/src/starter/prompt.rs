//! Turns a conversation into tokens with the model's own chat template.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use super::files::{CHAT_TEMPLATE, TOKENIZER, TOKENIZER_CONFIG, read_json};
use super::unusable;
use crate::history::History;
use crate::{Failure, think};

/// A Unicode noncharacter. The text on each side of it is tokenized apart, so no token can span it.
const SEAM: char = '\u{FDD0}';
const TEMPLATE_NAME: &str = "chat template";

pub struct PromptEncoder {
    pub tokenizer: Tokenizer,
    templates: Environment<'static>,
    begin_token: String,
    end_token: String,
    /// How the tokens that mark roles and the like are spelled.
    markers: Vec<String>,
}

pub struct EncodedPrompt {
    pub tokens: Vec<u32>,
    /// Whether the template has opened a `<think>` block on the model's behalf.
    pub thinking: bool,
}

impl PromptEncoder {
    pub fn load(folder: &Path) -> Result<Self, Failure> {
        let settings: Value = read_json(folder, TOKENIZER_CONFIG)?;
        let token = |name: &str| settings[name].as_str().or(settings[name]["content"].as_str()).unwrap_or("").into();
        let template = std::fs::read_to_string(folder.join(CHAT_TEMPLATE)).ok().or_else(|| template_in(&settings));
        let template = template.ok_or_else(|| unusable("it has no chat template, so choose an instruct model"))?;

        let tokenizer = Tokenizer::from_file(folder.join(TOKENIZER));
        let mut tokenizer = tokenizer.map_err(|error| unusable(format!("{TOKENIZER}: {error}")))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(unusable)?;
        let markers = tokenizer.get_added_tokens_decoder().into_values().map(|token| token.content);
        Ok(Self {
            markers: markers.filter(|marker| !marker.trim().is_empty()).collect(),
            tokenizer,
            templates: environment(template).map_err(unusable)?,
            begin_token: token("bos_token"),
            end_token: token("eos_token"),
        })
    }

    pub fn end_token(&self) -> Option<u32> {
        self.tokenizer.token_to_id(&self.end_token)
    }

    pub fn encode(&self, history: &History) -> Result<EncodedPrompt, Failure> {
        let messages =
            history.named_messages().map(|(role, text)| json!({ "role": role, "content": self.defuse(text) }));
        let context = json!({
            "messages": messages.collect::<Value>(),
            "add_generation_prompt": true,
            // Thinking would use up a reply this short.
            "enable_thinking": false,
            "bos_token": self.begin_token,
            "eos_token": self.end_token,
        });
        let template = self.templates.get_template(TEMPLATE_NAME);
        let text = template.and_then(|template| template.render(Serde(&context))).map_err(unusable)?;

        let mut tokens = Vec::new();
        for part in text.split(SEAM) {
            tokens.extend(self.tokenizer.encode_fast(part, false).map_err(unusable)?.get_ids());
        }
        if tokens.is_empty() {
            return Err(unusable("its chat template gives no text"));
        }
        Ok(EncodedPrompt { tokens, thinking: text.trim_end().ends_with(think::OPEN) })
    }

    /// Puts a seam inside each marker that a message spells out, so that the model reads it as ordinary text.
    fn defuse(&self, text: &str) -> String {
        let mut defused = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            defused.push(character);
            if self.markers.iter().any(|marker| text[at..].starts_with(marker)) {
                defused.push(SEAM);
            }
        }
        defused
    }
}

fn template_in(settings: &Value) -> Option<String> {
    let template = match &settings["chat_template"] {
        Value::Array(named) => &named.iter().find(|it| it["name"] == "default")?["template"],
        single => single,
    };
    template.as_str().map(str::to_owned)
}

/// Templates are written for the Jinja that Transformers sets up.
fn environment(template: String) -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_function("raise_exception", |message: String| -> Result<String, Error> {
        Err(Error::new(ErrorKind::InvalidOperation, message))
    });
    environment.add_function("strftime_now", |format: String| {
        jiff::fmt::strtime::format(format, jiff::Timestamp::now())
            .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
    });
    environment.add_template_owned(TEMPLATE_NAME, template)?;
    Ok(environment)
}

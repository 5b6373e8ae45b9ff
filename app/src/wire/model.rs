//! Model providers.

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Dialect {
        OpenaiCompatible,
        Openai,
        Anthropic,
        Gemini,
        Ollama,
    }

    pub struct Provider {
        pub id: String,
        pub dialect: Dialect,
        pub base_url: String,
        pub model: String,
        /// The model's context window, in tokens.
        pub window: u32,
        pub temperature: Option<f64>,
        /// A key is stored. It is never shown again.
        pub has_key: bool,
        /// This provider answers questions.
        pub chosen: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct ProviderFields {
        pub dialect: Dialect,
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub base_url: String,
        #[serde(default)]
        pub model: String,
        /// Left out, the stored key stays, as long as the address does.
        #[serde(default)]
        pub key: Option<String>,
        #[serde(default)]
        #[cfg_attr(feature = "ssr", schema(minimum = 1024, maximum = 100_000_000))]
        pub window: Option<u32>,
        #[serde(default)]
        pub temperature: Option<f64>,
    }

    /// Settings to try out, saved or not.
    #[serde(deny_unknown_fields)]
    pub struct ProviderTrial {
        /// The saved provider whose key to use.
        #[serde(default)]
        pub id: Option<String>,
        pub fields: ProviderFields,
    }

    pub struct TrialResult {
        /// The start of the model's answer.
        pub reply: String,
        pub milliseconds: u64,
    }

    pub struct ListedModel {
        pub name: String,
        pub window: Option<u32>,
    }

    /// The model that answers questions now.
    pub struct CurrentModel {
        pub name: String,
        pub source: ModelSource,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ModelSource {
        Starter,
        Settings,
        /// Flags or environment variables, which outrank the settings.
        Environment,
    }
}

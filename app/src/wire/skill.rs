//! Skills: instructions that a model loads when it needs them.

wire! {
    pub struct Skill {
        pub id: String,
        pub name: String,
        pub description: String,
        /// Markdown: its `SKILL.md` without the front matter.
        pub instructions: String,
        pub enabled: bool,
        /// Everyone's turns have it.
        pub shared: bool,
        pub editable: bool,
        /// The other files of its folder.
        pub files: Vec<String>,
    }

    /// A new skill needs the first three.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct SkillFields {
        /// Lower-case letters, digits and hyphens.
        pub name: Option<String>,
        /// What it does and when to use it. This is all that the model sees until it loads the skill.
        pub description: Option<String>,
        pub instructions: Option<String>,
        pub enabled: Option<bool>,
        /// For admins.
        pub shared: Option<bool>,
    }
}

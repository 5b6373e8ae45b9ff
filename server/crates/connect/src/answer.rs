use crate::secrets::Secrets;

const MAX_IMAGES: usize = 8;
/// What every model and browser takes. An SVG can hold a script.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// What a service said to one call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub text: String,
    /// The service answered that the call failed.
    pub failed: bool,
    /// Media types and bytes.
    pub images: Vec<(String, Vec<u8>)>,
}

impl Answer {
    pub(crate) fn add_text(&mut self, text: &str, secrets: &Secrets) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(&secrets.hide(text));
    }

    /// Keeps an image, and names anything else in the text.
    pub(crate) fn add_file(&mut self, media_type: &str, bytes: Vec<u8>, secrets: &Secrets) {
        if IMAGE_TYPES.contains(&media_type) && self.images.len() < MAX_IMAGES && !secrets.appear_in(&bytes) {
            self.images.push((media_type.to_owned(), bytes));
        } else {
            self.add_text(&format!("[Left out: {} bytes of {media_type}]", bytes.len()), secrets);
        }
    }
}

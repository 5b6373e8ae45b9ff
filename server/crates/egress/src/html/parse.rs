//! html5ever, held to limits on depth, size and time.

use std::cell::Cell;
use std::time::{Duration, Instant};

use dom_query::{Document, NodeId};
use encoding_rs::Encoding;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts};

use crate::Error;

pub(super) const MAX_DEPTH: usize = 400;
const MAX_NODES: usize = 300_000;
const MAX_TIME: Duration = Duration::from_secs(10);
/// Limits are checked after each step, so this bounds how far they can be overshot.
const STEP_BYTES: usize = 256;
/// The parser copies an unclosed tag into each later paragraph, so tags keep only the attributes that reading uses.
const ATTRIBUTES: [&str; 12] =
    ["alt", "aria-hidden", "class", "colspan", "hidden", "href", "id", "role", "rowspan", "src", "start", "style"];

pub(super) const TOO_COMPLEX: Error = Error::Unreadable("its HTML is too large or too deeply nested");

/// The encoding that a `<meta>` near the start of the page names.
pub(crate) fn declared_encoding(page: &[u8]) -> Option<&'static Encoding> {
    let (tokenizer, input) = (Tokenizer::new(tree_builder(), Default::default()), BufferQueue::default());
    input.push_back(String::from_utf8_lossy(&page[..page.len().min(2048)]).as_ref().into());
    loop {
        match tokenizer.feed(&input) {
            TokenizerResult::EncodingIndicator(label) => {
                return Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding);
            }
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}

pub(super) fn parse(mut html: &str) -> Result<Document, Error> {
    let started = Instant::now();
    let (tokenizer, input) = (Tokenizer::new(Trimming(tree_builder()), Default::default()), BufferQueue::default());
    while !html.is_empty() {
        let (step, rest) = html.split_at(html.floor_char_boundary(STEP_BYTES));
        html = rest;
        input.push_back(step.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}

        let builder = &tokenizer.sink.0;
        builder.sink.errors.borrow_mut().clear();
        let unclosed = Count::default();
        builder.trace_handles(&unclosed);
        // An open formatting tag is counted twice. The exact depth is checked on the finished tree.
        if unclosed.0.get() > 2 * MAX_DEPTH || builder.sink.tree.len() > MAX_NODES || started.elapsed() > MAX_TIME {
            return Err(TOO_COMPLEX);
        }
    }
    tokenizer.end();
    Ok(tokenizer.sink.0.sink)
}

fn tree_builder() -> TreeBuilder<NodeId, Document> {
    TreeBuilder::new(Document::default(), TreeBuilderOpts { scripting_enabled: false, ..Default::default() })
}

struct Trimming(TreeBuilder<NodeId, Document>);

impl TokenSink for Trimming {
    type Handle = NodeId;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag) = &mut token {
            tag.attrs.retain(|attribute| ATTRIBUTES.contains(&&*attribute.name.local));
        }
        self.0.process_token(token, line)
    }

    fn end(&self) {
        self.0.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct Count(Cell<usize>);

impl Tracer for Count {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}

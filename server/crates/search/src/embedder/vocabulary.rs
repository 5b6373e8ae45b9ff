//! Turns text into a model's tokens.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use tokenizers::{
    Encoding, Normalizer, NormalizerWrapper, OffsetType, PostProcessor, PostProcessorWrapper, PreTokenizedString,
    PreTokenizer, PreTokenizerWrapper, Token, Tokenizer,
};

use super::unigram::Unigram;
use crate::{Error, Result};

pub(super) struct Vocabulary {
    splitter: Splitter,
    /// The special tokens that go before and after every text.
    opening: Vec<u32>,
    closing: Vec<u32>,
}

pub(super) struct Tokens {
    pub ids: Vec<u32>,
    /// Each token's bytes in the text.
    pub offsets: Vec<(usize, usize)>,
}

enum Splitter {
    Library(Box<Tokenizer>),
    Unigram(Box<UnigramPipeline>),
}

#[derive(Deserialize)]
struct UnigramPipeline {
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    model: Unigram,
}

/// What is needed of `tokenizer.json` before choosing how to read the rest.
#[derive(Deserialize)]
struct Outline {
    model: ModelOutline,
    post_processor: Option<PostProcessorWrapper>,
}

#[derive(Deserialize)]
struct ModelOutline {
    /// Only Unigram models have it. Older files don't name their type.
    unk_id: Option<u32>,
    byte_fallback: Option<bool>,
}

impl Vocabulary {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&fs::read(path)?).map_err(|error| Error::model(format!("{}: {error}", path.display())))
    }

    fn parse(json: &[u8]) -> tokenizers::Result<Self> {
        let outline: Outline = serde_json::from_slice(json)?;
        let splitter = if outline.model.unk_id.is_some() && outline.model.byte_fallback != Some(true) {
            Splitter::Unigram(serde_json::from_slice(json)?)
        } else {
            let mut tokenizer = Tokenizer::from_bytes(json)?;
            tokenizer.with_padding(None).with_truncation(None)?;
            Splitter::Library(Box::new(tokenizer))
        };

        const TEXT: u32 = u32::MAX;
        let mut framed = Encoding::from_tokens(vec![Token::new(TEXT, String::new(), (0, 0))], 0);
        if let Some(processor) = outline.post_processor {
            framed = processor.process(framed, None, true)?;
        }
        let mut sides = framed.get_ids().split(|id| *id == TEXT).map(<[u32]>::to_vec);
        Ok(Self { splitter, opening: sides.next().unwrap_or_default(), closing: sides.next().unwrap_or_default() })
    }

    pub fn tokenize(&self, text: &str) -> Result<Tokens> {
        let encoding = match &self.splitter {
            Splitter::Library(tokenizer) => tokenizer.encode(text, false),
            Splitter::Unigram(pipeline) => pipeline.encode(text),
        };
        let encoding = encoding.map_err(Error::model)?;
        Ok(Tokens { ids: encoding.get_ids().to_vec(), offsets: encoding.get_offsets().to_vec() })
    }

    /// Every token of a Unigram model, in no order.
    pub fn pieces(&self) -> Option<impl Iterator<Item = (u32, &str)>> {
        let Splitter::Unigram(pipeline) = &self.splitter else { return None };
        Some(pipeline.model.pieces())
    }

    /// Joins the parts into one input for the model.
    pub fn frame(&self, parts: &[&[u32]]) -> Vec<u32> {
        [&self.opening[..], &parts.concat(), &self.closing].concat()
    }

    pub fn frame_length(&self) -> usize {
        self.opening.len() + self.closing.len()
    }
}

impl UnigramPipeline {
    fn encode(&self, text: &str) -> tokenizers::Result<Encoding> {
        let mut text = PreTokenizedString::from(text);
        if let Some(normalizer) = &self.normalizer {
            text.normalize(|text| normalizer.normalize(text))?;
        }
        if let Some(pre_tokenizer) = &self.pre_tokenizer {
            pre_tokenizer.pre_tokenize(&mut text)?;
        }
        text.tokenize(|word| Ok(self.model.tokenize(word.get())))?;
        text.into_encoding(None, 0, OffsetType::Byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unigram_tokens_are_the_librarys() {
        let pieces = ["<unk>", "<s>", "▁", "a", "b", "ab", "▁a", "aba", "▁ab", "bb", "数", "据", "数据", "é"];
        let scored: Vec<_> = (0..).zip(pieces).map(|(at, piece)| (piece, -f64::from(at * 7 % 5 + 2))).collect();
        let json = serde_json::json!({
            "normalizer": { "type": "NFKC" },
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁" },
            "post_processor": { "type": "BertProcessing", "cls": ["<s>", 1], "sep": ["<s>", 1] },
            "model": { "type": "Unigram", "unk_id": 0, "vocab": scored },
        });
        let library = Tokenizer::from_bytes(json.to_string()).unwrap();
        let ours = Vocabulary::parse(json.to_string().as_bytes()).unwrap();
        assert!(matches!(ours.splitter, Splitter::Unigram(_)));

        let alphabet = ["a", "b", " ", "数", "据", "?", "e\u{301}"];
        for number in 0..alphabet.len().pow(4) {
            let text: String = (0..4).map(|at| alphabet[number / alphabet.len().pow(at) % alphabet.len()]).collect();
            let tokens = ours.tokenize(&text).unwrap();
            assert_eq!(ours.frame(&[&tokens.ids]), library.encode(&*text, true).unwrap().get_ids(), "{text}");
            assert_eq!(tokens.offsets, library.encode(&*text, false).unwrap().get_offsets(), "{text}");
        }
    }
}

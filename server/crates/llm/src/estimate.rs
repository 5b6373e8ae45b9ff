/// Guesses how many tokens `text` takes, erring high for prose, code and Chinese.
pub fn estimate_tokens(text: &str) -> usize {
    text.bytes().map(quarter_tokens).sum::<usize>().div_ceil(4)
}

fn quarter_tokens(byte: u8) -> usize {
    match byte {
        b'a'..=b'z' | b' ' => 1,
        b'A'..=b'Z' => 2,
        // Many tokenizers give each digit a token.
        b'0'..=b'9' | b'\n' => 4,
        0x00..=0x7f => 3,
        // A longer character is counted at its first byte: two bytes for most alphabets, three for CJK, four for emoji.
        0x80..=0xbf => 0,
        0xc0..=0xdf => 3,
        0xe0..=0xef => 6,
        0xf0..=0xff => 12,
    }
}

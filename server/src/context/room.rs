//! Sharing a number of tokens between texts.

use cothread_llm::estimate_tokens;

/// What a message costs besides its text: its role, and the marks around it.
const TOKENS_PER_MESSAGE: usize = 6;

pub fn cost(message: &str) -> usize {
    estimate_tokens(message) + TOKENS_PER_MESSAGE
}

/// The longest start of `text` that fits.
pub fn fitting(text: &str, tokens: usize) -> &str {
    let (mut fits, mut too_long) = (0, text.len().min(tokens.saturating_mul(4)) + 1);
    while too_long - fits > 1 {
        let middle = fits.midpoint(too_long);
        *if estimate_tokens(&text[..text.floor_char_boundary(middle)]) <= tokens { &mut fits } else { &mut too_long } =
            middle;
    }
    &text[..text.floor_char_boundary(fits)]
}

/// The most that any one may take, so that short texts stay whole and long ones share the rest evenly.
pub fn fair_share(costs: impl IntoIterator<Item = usize>, mut room: usize) -> usize {
    let mut costs: Vec<usize> = costs.into_iter().collect();
    costs.sort_unstable();
    for (done, cost) in costs.iter().enumerate() {
        let even = room / (costs.len() - done);
        if *cost > even {
            return even;
        }
        room -= cost;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_falls_between_characters() {
        assert_eq!([0, 4, 99].map(|tokens| fitting("补数跑批", tokens)), ["", "补数", "补数跑批"]);
    }

    #[test]
    fn long_texts_share_what_short_ones_leave() {
        assert_eq!(fair_share([10, 500, 900], 110), 50);
        assert_eq!(fair_share([10, 20], 30), usize::MAX);
    }
}

//! Picks each token, and notices when a small model has got stuck.

/// Tokens less likely than this share of the likeliest are never picked.
const MIN_P: f32 = 0.1;
const REPEAT_PENALTY: f32 = 1.1;
const PENALISED_TOKENS: usize = 64;
/// A loop is one run of tokens at least this many times in a row, and at least this long in all.
const LOOP_REPEATS: usize = 3;
const SHORTEST_LOOP: usize = 48;

/// `chance` is uniform in `0..1`. `None` means that the logits are not numbers.
pub fn pick(mut logits: Vec<f32>, reply: &[u32], temperature: f32, chance: f32) -> Option<u32> {
    let mut recent = reply[reply.len().saturating_sub(PENALISED_TOKENS)..].to_vec();
    recent.sort_unstable();
    recent.dedup();
    for token in recent {
        let logit = &mut logits[token as usize];
        *logit = (*logit / REPEAT_PENALTY).min(*logit * REPEAT_PENALTY);
    }

    let temperature = temperature.max(1e-4);
    let best = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let cutoff = best + temperature * MIN_P.ln();
    let mut total = 0.0;
    let mut candidates = Vec::new();
    for (token, &logit) in logits.iter().enumerate() {
        if logit >= cutoff {
            total += ((logit - best) / temperature).exp();
            candidates.push((token as u32, total));
        }
    }
    candidates.into_iter().find(|&(_, up_to)| up_to >= chance * total).map(|(token, _)| token)
}

pub fn is_looping(reply: &[u32]) -> bool {
    (1..=reply.len() / LOOP_REPEATS).any(|period| {
        let start = reply.len().checked_sub((period * LOOP_REPEATS).max(SHORTEST_LOOP));
        start.is_some_and(|start| reply[start + period..] == reply[start..reply.len() - period])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_among_the_likely_tokens() {
        let pick = |reply: &[u32], temperature, chance| pick(vec![9.5, 10.0, 2.0], reply, temperature, chance);
        assert_eq!([pick(&[], 1.0, 0.0), pick(&[], 1.0, 0.999_999)], [Some(0), Some(1)]);
        assert_eq!(pick(&[], 0.0, 0.0), Some(1));
        assert_eq!(pick(&[1], 0.0, 0.9), Some(0));
        assert_eq!(super::pick(vec![f32::NAN], &[], 1.0, 0.5), None);
    }

    #[test]
    fn a_loop_is_a_long_exact_repeat() {
        let sentence: Vec<u32> = (0..20).collect();
        assert!(is_looping(&[vec![99], sentence.repeat(3)].concat()));
        assert!(is_looping(&[7; 48]));
        assert!(!is_looping(&sentence.repeat(2)));
        assert!(!is_looping(&[7; 20]));
    }
}

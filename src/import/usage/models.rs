//! Models of GPU as people and bills write them, and the count that stands beside one.

use rust_decimal::Decimal;

use crate::import::heading::listed;

/// Words that mean an accelerator wherever they stand.
const ACCELERATORS: &str = "gpu gpus vgpu nvidia geforce rtx tpu v100 v100s a100 a800 a10g h100 h200 h800 gh200 b100 \
    b200 b300 gb200 gb300 l40 l40s a4000 a4500 a5000 a6000 mi100 mi210 mi250 mi250x mi300 mi300a mi300x mi325x mi350x \
    mi355x gaudi gaudi2 gaudi3";
/// Models whose names are also given to load balancers, disks and plans.
const SHORT_MODELS: &str = "t4 l4 l20 a10 a16 a30 a40 h20 p100 k80 m60";
const NO_MACHINES: &str = "balancer balancing lb ilb proxy ddos firewall network gateway disk disks ssd support plan";
const MAKERS: &str = "nvidia tesla amd instinct intel geforce quadro";
/// No machine has more GPUs than this, so a larger figure for a single one is something else.
pub const MAX_IN_A_MACHINE: u8 = 16;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `text` is in lower case, here and below.
pub fn names_an_accelerator(text: &str) -> bool {
    let short_words = || words(text).filter(|word| word.len() <= 7);
    short_words().any(|word| listed(ACCELERATORS, word) || word.starts_with("rtx"))
        || (short_words().any(|word| listed(SHORT_MODELS, word)) && !words(text).any(|word| listed(NO_MACHINES, word)))
}

/// `h100`, `rtx 4090`, `4090` alone, or a MIG slice, in a cell that is about GPUs anyway.
pub fn is_model(text: &str) -> bool {
    let is_short_name = |word: &str| {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (1..=3).contains(&(word.len() - digits.len())) && digits.starts_with(|c: char| c.is_ascii_digit())
    };
    let is_instance_type = text.contains("large") || text.contains("standard");
    let names_one = |word| is_model_word(word) || is_model_number(word) || listed("card cards mig", word);
    !is_instance_type && words(text).any(|word| names_one(word) || is_short_name(word) || word.ends_with("gb"))
}

/// `4090` and its like.
pub fn is_model_number(word: &str) -> bool {
    matches!(word.as_bytes(), [b'1'..=b'5', b'0', b'5'..=b'9', b'0'] | b"6000")
}

fn is_model_word(word: &str) -> bool {
    listed(ACCELERATORS, word) || listed(SHORT_MODELS, word) || word.starts_with("rtx")
}

/// The GPUs of one machine that is described as `8x H100`, `gpu_8x_h100`, `A100 80GB x 4` or `H100 node, 8 GPUs`.
pub fn count_beside_model(text: &str) -> Option<Decimal> {
    let spaced = with_spaces_around_times(text);
    let is_in_word = |c: char| c.is_alphanumeric() || c == '.' || c == '/';
    let words: Vec<_> = spaced.split(|c| !is_in_word(c)).filter(|it| !it.is_empty() && !listed(MAKERS, it)).collect();
    let number = |word: &str| word.parse().ok().filter(|count| *count <= Decimal::from(MAX_IN_A_MACHINE));
    (0..words.len()).find_map(|at| match words[at..] {
        [machines, "x", each, model, ..] if is_model_word(model) => Some(number(machines)? * number(each)?),
        [count, "x", model, ..] if is_model_word(model) => number(count),
        ["x", count, ..] if words[..at].iter().any(|word| is_model_word(word)) => number(count),
        [count, "gpu" | "gpus", ..] if !count.contains('.') => number(count),
        _ => None,
    })
}

/// `8xh100` and `h100×8` become `8 x h100` and `h100 x 8`. The x of `rtx4090` and of `mi300x` stays where it is.
pub fn with_spaces_around_times(text: &str) -> String {
    let mut spaced = String::new();
    for word in text.replace('×', " x ").split_inclusive(|c: char| !c.is_alphanumeric() && c != '.') {
        let is_number = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
        let parts = word.split_once('x').filter(|(before, after)| {
            before.parse::<Decimal>().is_ok() || (is_number(after) && (before.is_empty() || is_model_word(before)))
        });
        match parts {
            Some((before, after)) => spaced.extend([before, " x ", after]),
            None => spaced.push_str(word),
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_found_on_either_side_of_its_model() {
        for (text, count) in [
            ("1x a10 24gb instance", Some("1")),
            ("gpu_8x_h100_sxm5", Some("8")),
            ("gd-8xh100ib", None),
            ("8 × nvidia h200", Some("8")),
            ("a100 80gb x4", Some("4")),
            ("h100x8", Some("8")),
            ("2x8 h100", Some("16")),
            ("2x rtx4090", Some("2")),
            ("8x mi300x", Some("8")),
            ("h100 node, 8 gpus", Some("8")),
            ("$2.10 gpu hour", None),
            ("rtx 6000 gpu", None),
            ("2x large", None),
        ] {
            assert_eq!(count_beside_model(text), count.map(|count| count.parse().unwrap()), "{text}");
        }
    }
}

//! The GPUs in an instance, from the words of a bill or a job table. `docs/files.md` gives the sources of the counts.

use rust_decimal::Decimal;

use super::models::{count_beside_model, names_an_accelerator};
use crate::{
    domain::text::{quoted, shortened},
    import::{
        Answer, NumberAnswer, Question,
        heading::{holds, listed},
    },
};

/// Families that share their sizes, and the GPUs of each size.
const AWS: &[(&str, &[(&str, &str)])] = &[
    ("g2", &[("2xlarge", "1"), ("8xlarge", "4")]),
    ("g3 g3s", &[("xlarge 4xlarge", "1"), ("8xlarge", "2"), ("16xlarge", "4")]),
    ("g4ad", &[("xlarge 2xlarge 4xlarge", "1"), ("8xlarge", "2"), ("16xlarge", "4")]),
    (
        "g4dn g5 g6 g6e gr6",
        &[("xlarge 2xlarge 4xlarge 8xlarge 16xlarge", "1"), ("12xlarge 24xlarge", "4"), ("48xlarge metal", "8")],
    ),
    ("g5g", &[("xlarge 2xlarge 4xlarge 8xlarge", "1"), ("16xlarge metal", "2")]),
    ("g6f gr6f", &[("large xlarge", "1/8"), ("2xlarge", "1/4"), ("4xlarge", "1/2")]),
    ("g7 g7e", &[("2xlarge 4xlarge 8xlarge", "1"), ("12xlarge", "2"), ("24xlarge", "4"), ("48xlarge metal", "8")]),
    ("p2", &[("xlarge", "1"), ("8xlarge", "8"), ("16xlarge", "16")]),
    ("p3", &[("2xlarge", "1"), ("8xlarge", "4"), ("16xlarge", "8")]),
    ("p3dn p4d p4de", &[("24xlarge", "8")]),
    ("p5 p5e p5en p6-b200 p6-b300", &[("4xlarge", "1"), ("48xlarge", "8")]),
    ("p6e-gb200", &[("36xlarge", "4")]),
];
/// How the names of AWS's families with accelerators start. Those that are no GPUs are asked about too.
const AWS_FAMILIES: [&str; 6] = ["g", "gr", "p", "trn", "inf", "dl"];

/// Without punctuation, since bills write both `NC24ads_A100_v4` and `NC24ads A100 v4`.
const AZURE: &[(&str, &str)] = &[
    ("nv4asv4", "1/8"),
    ("nv6adsa10v5 nv4adsv710v5", "1/6"),
    ("nv8asv4 ng8adsv620v1", "1/4"),
    ("nv12adsa10v5 nv8adsv710v5", "1/3"),
    ("nv16asv4 nv18adsa10v5 nv12adsv710v5 ng16adsv620v1", "1/2"),
    ("nc6 nc6sv2 nc6sv3 nc4ast4v3 nc8ast4v3 nc16ast4v3 nc24adsa100v4 nc40adsh100v5 ncc40adsh100v5 nd6s", "1"),
    ("nv6 nv12sv3 nv32asv4 nv36adsa10v5 nv36admsa10v5 nv24adsv710v5 nv28admsv710v5 ng32adsv620v1 ng32admsv620v1", "1"),
    ("nc12 nc12sv2 nc12sv3 nc48adsa100v4 nc80adish100v5 nd12s nv12 nv24sv3 nv72adsa10v5", "2"),
    ("nc24 nc24r nc24sv2 nc24rsv2 nc24sv3 nc24rsv3 nc64ast4v3 nc96adsa100v4 nd24s nd24rs nv24 nv48sv3", "4"),
    ("nd128isrndrgb200v6 nd128isrgb200v6 nd128isrgb300v6", "4"),
    ("nd40rsv2 nd96asrv4 nd96asra100v4 nd96amsra100v4 nd96isrh100v5 nd96isrh200v5 nd96isrmi300xv5 nd96ismi300xv5", "8"),
];

const GOOGLE_G2: &[(&str, &str)] = &[("4 8 12 16 32", "1"), ("24", "2"), ("48", "4"), ("96", "8")];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Instance {
    Gpus(Decimal),
    /// Of a family that has GPUs, under this name.
    Unknown(String),
}

/// What these texts in lower case say, if any names something with GPUs. A count that a person gave comes first.
pub fn find(texts: &[&str], given: &[(String, Decimal)]) -> Option<Instance> {
    let named = given.iter().filter(|(name, _)| texts.iter().any(|text| has_words(text, &name.to_lowercase())));
    if let Some(&(_, gpus)) = named.max_by_key(|(name, _)| name.len()) {
        return Some(Instance::Gpus(gpus));
    }
    let found: Vec<_> = texts.iter().filter_map(|text| by_name(text).or_else(|| by_model(text))).collect();
    found.iter().find(|instance| matches!(instance, Instance::Gpus(_))).or(found.first()).cloned()
}

/// By the name that one of the large clouds gives it.
pub fn by_name(text: &str) -> Option<Instance> {
    aws(text).or_else(|| azure(text)).or_else(|| google(text))
}

/// The few words of a bill's description that name a machine, and its GPUs.
pub fn machine_in(description: &str) -> Option<(String, Decimal)> {
    // Azure writes a name as up to three words.
    const MOST_WORDS: usize = 3;
    let words: Vec<_> = description.split([' ', ',', ':', '(', ')']).filter(|word| !word.is_empty()).collect();
    let mut names = (1..=MOST_WORDS).flat_map(|length| words.windows(length)).map(|words| words.join(" "));
    names.find_map(|name| match by_name(&name.to_lowercase())? {
        Instance::Gpus(gpus) => Some((name, gpus)),
        Instance::Unknown(_) => None,
    })
}

/// Whether it is named as AWS, Azure or Google name their machines. Those with GPUs are all found by [`by_name`].
pub fn is_known_to_lack_gpus(name: &str) -> bool {
    holds(&name.to_lowercase(), "large .medium .small .micro .metal standard_ e2- n2- n2d- c2- c3-")
}

pub fn ask_about(name: &str) -> Question {
    let answer = |gpus: u8| {
        let label = if gpus == 0 { "None. Leave it out".into() } else { gpus.to_string() };
        Answer::new("instance-gpus", format!("{name}={gpus}"), label)
    };
    let text = format!("The file counts machines of the type {}. How many GPUs has one of them?", quoted(name));
    let mut question = Question::new(text, [1, 2, 4, 8, 0].map(answer).into());
    question.number = Some(NumberAnswer { flag: "instance-gpus", prefix: format!("{name}="), label: "Another number" });
    question
}

pub fn has_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + words.len()..].starts_with(char::is_alphanumeric)
    })
}

/// `4` or `1/8`.
fn gpus(fraction: &str) -> Option<Instance> {
    let (above, below) = fraction.split_once('/').unwrap_or((fraction, "1"));
    Some(Instance::Gpus(above.parse::<Decimal>().ok()? / below.parse::<Decimal>().ok()?))
}

fn is_aws_family(name: &str) -> bool {
    let generation = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    generation.starts_with(|c: char| c.is_ascii_digit())
        && AWS_FAMILIES.contains(&&name[..name.len() - generation.len()])
}

fn aws(text: &str) -> Option<Instance> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let sized = text.match_indices('.').find_map(|(dot, _)| {
        let size = text[dot + 1..].split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        if !size.ends_with("large") && size != "metal" {
            return None;
        }
        // A family may have a hyphen in it, as `p6-b200` does, or a region before it.
        let word = text[..dot].rsplit(|c| !is_in_name(c)).next()?;
        let tails = word.match_indices('-').map(|(at, _)| &word[at + 1..]);
        Some(([word].into_iter().chain(tails).find(|name| is_aws_family(name))?, size))
    });
    let Some((family, size)) = sized else {
        // Dedicated hosts and UltraServers are billed by their family alone.
        let (_, rest) = text.split_once("hostusage:").or_else(|| text.split_once("u-"))?;
        let family = rest.split(|c| !is_in_name(c)).next().filter(|name| is_aws_family(name))?;
        return Some(Instance::Unknown(shortened(family, 60)));
    };
    let mut sizes = AWS.iter().filter(|(families, _)| listed(families, family)).flat_map(|(_, sizes)| *sizes);
    let known = sizes.find(|(sizes, _)| listed(sizes, size)).and_then(|(_, count)| gpus(count));
    Some(known.unwrap_or_else(|| Instance::Unknown(shortened(&format!("{family}.{size}"), 60))))
}

fn azure(text: &str) -> Option<Instance> {
    let starts_a_size = |&at: &usize| {
        !text[..at].ends_with(char::is_alphanumeric)
            && matches!(
                text.as_bytes()[at..],
                [_, b'c' | b'd' | b'v' | b'g', b'1'..=b'9', ..] | [_, b'c', b'c', b'1'..=b'9', ..]
            )
    };
    let name = &text[text.match_indices('n').map(|(at, _)| at).find(starts_a_size)?..];
    let name = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ' ').next()?.trim();
    // A size ends with its version. One of the first generation has none, and is a single word.
    let words: Vec<_> = name.split([' ', '_']).take(6).collect();
    let version = words.iter().position(|word| matches!(word.as_bytes(), [.., b'v', b'1'..=b'9']));
    let size = words[..=version.unwrap_or(0)].concat();
    let known = AZURE.iter().find(|(sizes, _)| listed(sizes, &size)).and_then(|(_, count)| gpus(count));
    Some(known.unwrap_or_else(|| Instance::Unknown(shortened(name, 60))))
}

/// `a3-highgpu-8g` has its count in its name, and `g2-standard-24` its cores.
fn google(text: &str) -> Option<Instance> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').find_map(|name| {
        let (family, size) = name.rsplit_once('-')?;
        if family.ends_with("gpu") && family.starts_with('a') {
            return gpus(size.strip_suffix('g')?);
        }
        let (_, count) = GOOGLE_G2.iter().find(|(sizes, _)| family == "g2-standard" && listed(sizes, size))?;
        gpus(count)
    })
}

fn by_model(text: &str) -> Option<Instance> {
    if text.starts_with('{') {
        return None;
    }
    let unknown = || names_an_accelerator(text).then(|| Instance::Unknown(text.chars().take(200).collect()));
    count_beside_model(text).map(Instance::Gpus).or_else(unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_is_found_among_the_words_of_a_charge() {
        let gpus = |count: u8| Some(Instance::Gpus(count.into()));
        for (text, instance) in [
            ("$5.672 per On Demand Linux g5.12xlarge Instance Hour", gpus(4)),
            ("USE1-BoxUsage:p6-b200.48xlarge", gpus(8)),
            ("$37.688 for SageMaker Training ml.p4d.24xlarge", gpus(8)),
            ("Virtual Machines - NC48ads A100 v4 - EU West", gpus(2)),
            ("{\"ServiceType\":\"Standard_ND96isr_H100_v5\"}", gpus(8)),
            ("a3-highgpu-8g", gpus(8)),
            ("g2-standard-24", gpus(2)),
            ("2x L4 instance", gpus(2)),
            ("A10 instance", Some(Instance::Unknown("a10 instance".into()))),
            ("L4 load balancer", None),
            ("Linux g9f.large Instance Hour", Some(Instance::Unknown("g9f.large".into()))),
            ("Linux m6g.xlarge Instance Hour", None),
            ("arn:aws:lambda:function:xgpuq", None),
        ] {
            assert_eq!(find(&[&text.to_lowercase()], &[]), instance, "{text}");
        }
    }
}

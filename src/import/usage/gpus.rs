//! What counts as a number of GPUs: lists of resources, slices, and figures that are none.

use rust_decimal::Decimal;

/// A GPU has seven MIG slices or four, so shares are counted in 28ths.
const PARTS: u32 = 28;
/// The profiles of the A30 and the RTX PRO 6000, which have four slices.
const QUARTERED: [&str; 6] = ["1g.6gb", "2g.12gb", "4g.24gb", "1g.24gb", "2g.48gb", "4g.96gb"];

/// The GPUs of one job.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Allocation {
    /// Whole GPUs and slices, which Slurm counts alike.
    pub devices: u32,
    pub slices: u32,
    slice_parts: u32,
    /// Shards, MPS and slices of no size, whose part of a GPU only the cluster's configuration says.
    pub shares: u32,
    /// The slices of no size, which are among the devices too.
    unsized_slices: u32,
    /// It has the entry that covers all types, so no other can add to it.
    pub is_total: bool,
}

impl Allocation {
    /// `gres/gpu=4` covers all types, and `gres/gpu:a100=4` describes the same GPUs. Before Slurm 20.11
    /// there was also AllocGRES, with `gpu:4` and `gpu:a100:4`.
    pub fn of_resources(resources: &str) -> Option<Self> {
        let mut found = Self::default();
        let mut untyped = None;
        let mut shards = 0;
        // As bytes, since entries are so short that searching a `str` costs more than reading them.
        for entry in resources.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii_start) {
            match entry.strip_prefix(b"gres/").unwrap_or(entry) {
                [b'g', b'p', b'u', rest @ ..] if matches!(rest, [b'=' | b':', ..]) => {
                    let mark = rest.iter().rposition(|byte| matches!(byte, b'=' | b':'))?;
                    let number: u32 = str::from_utf8(rest[mark + 1..].trim_ascii()).ok()?.parse().ok()?;
                    if mark == 0 { untyped = Some(number) } else { found.add(number, &rest[1..mark])? }
                }
                [b's', b'h', b'a', b'r', b'd', b'=' | b':', ..] | [b'm', b'p', b's', b'=' | b':', ..] => {
                    let number = entry.rsplit(|byte| matches!(byte, b'=' | b':')).next()?;
                    shards = shards.max(str::from_utf8(number).ok()?.parse().unwrap_or(1));
                }
                _ => {}
            }
        }
        let devices = untyped.unwrap_or(found.devices);
        // Beside a count of GPUs, shards are parts of those.
        let shares = if devices == 0 { shards } else { found.shares };
        Some(Self { devices, shares, is_total: untyped.is_some(), ..found })
    }

    pub fn add(&mut self, number: u32, model: &[u8]) -> Option<()> {
        self.devices = self.devices.checked_add(number)?;
        if let Some(parts) = slice_parts(model) {
            self.slices += number;
            self.slice_parts = self.slice_parts.checked_add(number.checked_mul(parts)?)?;
        } else if is_unsized_slice(model) {
            self.unsized_slices += number;
            self.shares += number;
        }
        Some(())
    }

    pub fn gpus(&self) -> Decimal {
        let whole = Decimal::from(self.devices.saturating_sub(self.slices + self.unsized_slices));
        if self.slices == 0 { whole } else { whole + Decimal::from(self.slice_parts) / Decimal::from(PARTS) }
    }
}

/// The size of a MIG slice such as `a100_3g.20gb`.
fn slice_parts(model: &[u8]) -> Option<u32> {
    let profile = model.windows(2).enumerate().find_map(|(at, pair)| {
        let stands_alone = !model[..at].last().is_some_and(u8::is_ascii_alphanumeric)
            && !model.get(at + 2).is_some_and(u8::is_ascii_alphabetic);
        (matches!(pair, [b'1'..=b'7', b'g']) && stands_alone).then_some(&model[at..])
    })?;
    let is_hopper = model.windows(4).any(|word| word == b"h100" || word == b"h200");
    let is_quartered = !is_hopper && QUARTERED.iter().any(|name| profile.starts_with(name.as_bytes()));
    let slices_in_a_gpu = if is_quartered { 4 } else { 7 };
    Some(u32::from(profile[0] - b'0') * PARTS / slices_in_a_gpu)
}

fn is_unsized_slice(model: &[u8]) -> bool {
    model.windows(3).any(|word| word == b"mig")
}

pub fn names_a_slice(model: &str) -> bool {
    let model = model.to_lowercase();
    slice_parts(model.as_bytes()).is_some() || is_unsized_slice(model.as_bytes())
}

/// What a heading or the name of a metric measures, if that is plainly no number of GPUs.
pub fn other_measure(name: &str) -> Option<&'static str> {
    const MEASURES: [(&[&str], &str); 4] = [
        (&["%", "percent", "pct", "gpu_util", "gpu util", "utilis", "utiliz", "_util", "duty_cycle"], "a percentage"),
        (&["_fb_", "_bytes", "memory_", "gpu mem", "gpu_mem", "mib]", "mib)"], "an amount of memory"),
        (&["gpu_temp", "temperature", "power_", "power.", "_energy", "_clock"], "a sensor’s reading"),
        (&["_seconds", "_milli"], "a figure in another unit"),
    ];
    // Labels in braces only select, and a query that counts or divides has done its own conversion.
    let name = name.to_lowercase().replace("utilized", "used").replace("utilised", "used");
    if name.contains("count(") || name.contains("count by") || name.replace(' ', "").contains("/100") {
        return None;
    }
    let metric = name.split('{').next()?;
    MEASURES.iter().find(|(words, _)| words.iter().any(|word| metric.contains(word))).map(|&(_, measure)| measure)
}

/// `GPU 3`, a device's UUID, or a series with the label `gpu="3"`.
pub fn names_one_device(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_index = |text: &str| text.trim_start_matches([' ', '_', '-', '#']).parse::<u8>().is_ok();
    let label = name.split_once("gpu=\"").and_then(|(_, rest)| rest.split('"').next());
    name.strip_prefix("gpu").is_some_and(is_index) || label.is_some_and(is_index) || name.contains("uuid=")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpus(allocation: Option<Allocation>) -> Option<String> {
        allocation.map(|found| found.gpus().round_dp(3).normalize().to_string())
    }

    #[test]
    fn typed_and_untyped_gpus_are_never_added() {
        for (resources, count) in [
            ("cpu=8,gres/gpu:a100=4,gres/gpu=4,mem=64G", "4"),
            ("gres/gpu:a100=2,gres/gpu:1g.10gb=3", "2.429"),
            ("gres/gpumem=4000M,gres/gpuutil=97", "0"),
            ("gpu:v100:2", "2"),
            ("", "0"),
        ] {
            assert_eq!(gpus(Allocation::of_resources(resources)).as_deref(), Some(count), "{resources}");
        }
        assert_eq!(Allocation::of_resources("cpu=8,gres/gpu=+"), None);
    }
}

//! Jobs on shards, MPS or MIG slices of no stated size. Only the cluster knows how many of those make a GPU.

use rust_decimal::Decimal;

use super::{
    doubt::{differ, roughly},
    gpus::Allocation,
    options::Options,
};
use crate::{
    domain::text::count,
    import::{Answer, Question},
};

#[derive(Default)]
pub struct Shares {
    sliced_jobs: usize,
    shared_jobs: usize,
    counted_gpu_seconds: f64,
    /// As if each job with shares had a whole GPU.
    shared_gpu_seconds: f64,
}

/// The GPUs of an allocation, with its shares if a person has said how many make one.
#[inline]
pub fn gpus_of(allocation: &Allocation, options: &Options) -> Decimal {
    match options.shares_per_gpu {
        Some(per_gpu) => allocation.gpus() + Decimal::from(allocation.shares).checked_div(per_gpu).unwrap_or_default(),
        None => allocation.gpus(),
    }
}

impl Shares {
    pub fn add(&mut self, allocation: &Allocation, seconds: i64) {
        self.sliced_jobs += usize::from(allocation.slices > 0);
        self.counted_gpu_seconds += f64::from(allocation.devices) * seconds as f64;
        if allocation.shares > 0 {
            self.shared_jobs += 1;
            self.shared_gpu_seconds += seconds as f64;
        }
    }

    pub fn add_whole(&mut self, gpus: Decimal, seconds: i64) {
        self.counted_gpu_seconds += roughly(gpus) * seconds as f64;
    }

    pub fn finish(&self, options: &Options, notes: &mut Vec<String>) -> Result<(), Question> {
        if self.sliced_jobs > 0 {
            let jobs = count(self.sliced_jobs, "job");
            notes.push(format!("MIG slices count as their share of a GPU (3g.20gb is 3/7): {jobs}."));
        }
        if self.shared_jobs == 0 {
            return Ok(());
        }
        let jobs =
            format!("{} on shared GPUs (gres/shard, gres/mps or MIG of no size)", count(self.shared_jobs, "job"));
        match options.shares_per_gpu {
            Some(per_gpu) if !per_gpu.is_zero() => notes.push(format!("{per_gpu} shares make a GPU for {jobs}.")),
            None if differ(self.counted_gpu_seconds, self.counted_gpu_seconds + self.shared_gpu_seconds) => {
                let text = format!("The file has {jobs}. How many shares make one GPU? The cluster’s gres.conf says.");
                let leave_out = Answer::new("shares-per-gpu", "0", "Leave those jobs out");
                return Err(Question::new(text, vec![leave_out]).or_number("shares-per-gpu", "Shares in one GPU"));
            }
            _ => notes.push(format!("Not counted: {jobs}.")),
        }
        Ok(())
    }
}

//! Chance that is the same in every run.

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::{Config, RngSeed, TestRunner},
};

/// For a property test. It writes no file of failures, since the seed brings a failure back.
pub fn seeded(seed: u64) -> Config {
    Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

/// For a test that awaits between its random steps, which proptest cannot run.
pub struct Dice(TestRunner);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRunner::new(seeded(seed)))
    }

    pub fn roll<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.0).unwrap().current()
    }
}

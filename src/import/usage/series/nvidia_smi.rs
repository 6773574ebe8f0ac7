//! A log of `nvidia-smi --query-gpu`, which has a row for each GPU and time, and no count.

use rust_decimal::Decimal;

use crate::import::{
    Unusable,
    report::Unused,
    table::{NVIDIA_SMI_COMMAND, Row},
    usage::{columns::Columns, tally::Tally},
};

pub const NOTE: &str = "This is a log of nvidia-smi. A GPU is in use while it is busy, or holds over 1 GiB of memory.";
/// A driver or a desktop takes less.
const IDLE_MEBIBYTES: f64 = 1_024.0;

pub struct Log {
    utilization: Option<usize>,
    memory: Option<usize>,
    names_devices: bool,
    /// The time of the last row, and how many rows before it had that time too.
    last: (i64, u32),
}

impl Log {
    pub fn recognise(columns: &Columns<'_>) -> Result<Option<Self>, Unusable> {
        let called = |name: &str| columns.headings().find(|(_, heading)| heading.starts_with(name)).map(|(at, _)| at);
        let [utilization, memory] = ["utilization.gpu", "memory.used"].map(called);
        if utilization.or(memory).or(called("power.draw")).or(called("temperature.gpu")).is_none() {
            return Ok(None);
        }
        if utilization.or(memory).and(columns.find("timestamp time")).is_none() {
            let problem = "This log of nvidia-smi does not say when each GPU was busy";
            return Err(Unusable::because(format!("{problem}. Record it with: {NVIDIA_SMI_COMMAND}")));
        }
        let names_devices = columns.find("index uuid gpuuuid pcibusid serial").is_some();
        Ok(Some(Self { utilization, memory, names_devices, last: (0, 0) }))
    }

    /// One for a GPU in use, else zero.
    pub fn value(&self, row: &Row, tally: &Tally<'_>) -> Result<Decimal, Unused> {
        let figure = |column: Option<usize>| row.get_any(column).split([' ', '%']).next()?.parse::<f64>().ok();
        match (figure(self.utilization), figure(self.memory)) {
            (None, None) => Err(tally.header.bad_cell(row, self.utilization.or(self.memory).unwrap_or(0), "a number")),
            (busy, memory) => Ok(u8::from(busy > Some(0.0) || memory > Some(IDLE_MEBIBYTES)).into()),
        }
    }

    /// Where the log does not name its GPUs, the place of a row among those of its time does.
    pub fn device(&mut self, time: i64) -> Option<u32> {
        self.last = (time, if self.last.0 == time { self.last.1 + 1 } else { 0 });
        (!self.names_devices).then_some(self.last.1)
    }

    /// Its readings start with a digit, and tell no GPU from another. Nor does a state that changes with the load.
    pub fn is_label(heading: &str) -> bool {
        ["index", "uuid", "gpu_uuid", "pci.bus_id", "serial", "host", "hostname", "node"].contains(&heading)
    }
}

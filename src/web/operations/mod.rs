//! What operators and their proxies see.

mod health;
mod logging;
mod metrics;
mod proxy;
mod server;

pub(super) use self::{health::routes, logging::observe, proxy::ClientAddress};
pub use self::{
    logging::Logging,
    server::{Listeners, serve, while_starting},
};

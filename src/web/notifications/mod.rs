//! The admin's pages for mail and webhooks, and each person's choice of mail.

mod addresses;
mod choices;
mod deliveries;
mod mail;
mod webhooks;

use super::Routes;

pub fn routes() -> Routes {
    choices::routes().merge(deliveries::routes()).merge(mail::routes()).merge(webhooks::routes())
}

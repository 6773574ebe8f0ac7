//! Where the admin's pages of mail and webhooks are.

use uuid::Uuid;

pub const MAIL: &str = "/admin/mail";
pub const WEBHOOKS: &str = "/admin/webhooks";

pub fn webhook(id: Uuid) -> String {
    format!("{WEBHOOKS}/{id}")
}

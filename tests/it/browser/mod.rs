//! The product in Chromium.

mod back;
mod every_page;
mod reviewing;
mod sizes;
mod story;

use serde_json::json;

use crate::support::Browser;

async fn emulate(browser: &Browser, width: u32, scheme: &str) {
    let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
    browser.dev_tools("Emulation.setDeviceMetricsOverride", screen).await;
    let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
    browser.dev_tools("Emulation.setEmulatedMedia", media).await;
}

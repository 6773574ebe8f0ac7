//! Chromium, driven through ChromeDriver and used by the words on the page.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use fantoccini::{Client, ClientBuilder, Locator, cookies::Cookie, elements::Element, wd::WebDriverCompatibleCommand};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::{Persona, eventually};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JavaScript {
    On,
    Off,
}

/// Whether the browser keeps a page alive for Back. It may drop one at any time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BackCache {
    On,
    Off,
}

pub struct Browser {
    pub client: Client,
    base: Url,
    driver: Driver,
    checks_each_page: bool,
}

struct Driver {
    process: Child,
    /// For its profile and its downloads.
    folder: TempDir,
}

impl Driver {
    /// Gives its port too, or else all that it said.
    fn start() -> Result<(Self, String), Vec<String>> {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("TMPDIR", folder.path()).process_group(0);
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = Self { process: process.expect("chromedriver must be on the PATH"), folder };
        let mut said = Vec::new();
        let mut lines = BufReader::new(driver.process.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| {
            said.push(line.clone());
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        Ok((driver, port.ok_or(said)?))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

impl Browser {
    pub async fn open(base: &Url, javascript: JavaScript) -> Self {
        Self::open_with(base, javascript, BackCache::On).await
    }

    pub async fn open_with(base: &Url, javascript: JavaScript, cache: BackCache) -> Self {
        // It ends at once if it cannot have the port that it picked, which another test may have taken.
        let started = Driver::start().or_else(|_| Driver::start()).or_else(|_| Driver::start());
        let (driver, port) = started.expect("chromedriver did not start");

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            if cache == BackCache::On {
                "--enable-features=BackForwardCache"
            } else {
                "--disable-features=BackForwardCache"
            },
            "--lang=en-US",
            "--window-size=1280,900",
        ];
        flags.extend(geteuid().is_root().then_some("--no-sandbox"));
        let preferences = json!({
            "profile.managed_default_content_settings.javascript": if javascript == JavaScript::On { 1 } else { 2 },
            "download.default_directory": driver.folder.path(),
        });
        let capabilities =
            json!({"goog:chromeOptions": {"args": flags, "prefs": preferences}, "timeouts": {"script": 120_000}});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let client = builder.connect(&format!("http://127.0.0.1:{port}")).await.unwrap();
        Self { client, base: base.clone(), driver, checks_each_page: false }
    }

    /// From now on, runs axe-core on every page before a click leaves it.
    pub fn checking_each_page(self, checks_each_page: bool) -> Self {
        Self { checks_each_page, ..self }
    }

    /// Takes over a persona's session.
    pub async fn be(&self, person: &Persona) {
        self.goto("/healthz").await;
        self.client.delete_all_cookies().await.unwrap();
        let cookie = Cookie::build(("rentgate_session", person.session()))
            .domain("127.0.0.1")
            .path("/")
            .same_site(cookie::SameSite::Lax)
            .build();
        self.client.add_cookie(cookie).await.unwrap();
    }

    pub async fn goto(&self, path: &str) {
        self.client.goto(self.base.join(path).unwrap().as_str()).await.unwrap();
    }

    pub async fn text(&self) -> String {
        self.client.find(Locator::Css("body")).await.unwrap().text().await.unwrap()
    }

    pub async fn assert_shows(&self, words: &str) {
        let text = self.text().await;
        assert!(text.contains(words), "the page does not show {words:?}:\n{text}");
    }

    /// Whether the page has a button whose words start with these.
    pub async fn offers(&self, words: &str) -> bool {
        let path = format!("//button[starts-with(normalize-space(.), \"{words}\")]");
        !self.client.find_all(Locator::XPath(&path)).await.unwrap().is_empty()
    }

    /// The first visible element whose words start with these, of the first of these kinds that has one.
    async fn visible(&self, kinds: &[&str], words: &str) -> Element {
        for kind in kinds {
            let path = format!("//{kind}[starts-with(normalize-space(.), \"{words}\")]");
            for element in self.client.find_all(Locator::XPath(&path)).await.unwrap() {
                if element.is_displayed().await.unwrap() {
                    return element;
                }
            }
        }
        panic!("nothing visible says {words:?}:\n{}", self.text().await);
    }

    /// Clicks a link or a button, and waits for the page that it leads to.
    pub async fn click(&self, words: &str) {
        if self.checks_each_page {
            self.assert_accessible().await;
        }
        let page = self.client.find(Locator::Css("html")).await.unwrap();
        self.press(&self.visible(&["button", "a"], words).await).await;
        eventually("the next page", async || page.tag_name().await.err()).await;
    }

    /// Clicks an option, a fold or a button that stays on the page.
    pub async fn tick(&self, words: &str) {
        self.press(&self.visible(&["label", "summary", "button"], words).await).await;
    }

    pub async fn press(&self, element: &Element) {
        self.centre(element).await;
        element.click().await.unwrap();
    }

    /// Scrolls it clear of whatever sticks to the window's edges, as a person would.
    async fn centre(&self, element: &Element) {
        self.client.execute("arguments[0].scrollIntoView({block: 'center'})", vec![json!(element)]).await.unwrap();
    }

    /// Sends a command of Chromium's developer tools.
    pub async fn dev_tools(&self, command: &str, parameters: Value) -> Value {
        self.client.issue_cmd(DevTools(json!({"cmd": command, "params": parameters}))).await.unwrap()
    }

    /// Adds so many milliseconds to every request.
    pub async fn slow_down(&self, latency: u32) {
        self.dev_tools("Network.enable", json!({})).await;
        let line = json!({"offline": false, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1});
        self.dev_tools("Network.emulateNetworkConditions", line).await;
    }

    pub async fn input(&self, label: &str) -> Element {
        let id = self.visible(&["label"], label).await.attr("for").await.unwrap().unwrap();
        self.client.find(Locator::XPath(&format!("//*[@id=\"{id}\"]"))).await.unwrap()
    }

    /// Types into an input, or picks from a list by value. Dates are given as `2027-02-01`, files by their path.
    pub async fn fill(&self, label: &str, value: &str) {
        self.type_into(&self.input(label).await, value).await;
    }

    pub async fn type_into(&self, input: &Element, value: &str) {
        self.centre(input).await;
        let keys = match input.prop("type").await.unwrap().unwrap_or_default().as_str() {
            "select-one" => return input.select_by_value(value).await.unwrap(),
            "date" => [&value[5..7], &value[8..], &value[..4]].concat(),
            _ => value.into(),
        };
        input.clear().await.unwrap();
        input.send_keys(&keys).await.unwrap();
    }

    pub async fn fill_all(&self, values: &[(&str, &str)]) {
        for (label, value) in values {
            self.fill(label, value).await;
        }
    }

    /// Clicks a link or a button that downloads a file, and gives the file's text.
    pub async fn download(&self, words: &str, ending: &str) -> String {
        self.visible(&["button", "a"], words).await.click().await.unwrap();
        let files = || std::fs::read_dir(self.driver.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let done = async || {
            files().find(|path| path.to_string_lossy().ends_with(ending) && path.metadata().unwrap().len() > 0)
        };
        std::fs::read_to_string(eventually("the download", done).await).unwrap()
    }

    /// Runs axe-core on the page, and checks that it does not scroll sideways and that its menus keep to a line.
    pub async fn assert_accessible(&self) {
        let axe = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/axe-core/axe.min.js"));
        let run = "const done = arguments[0];
            const wide = document.documentElement.scrollWidth > innerWidth ? ['the page scrolls sideways'] : [];
            const wraps = nav => nav.firstElementChild.offsetTop !== nav.lastElementChild.offsetTop;
            if ([...document.querySelectorAll('.masthead nav, .tabs')].some(wraps)) wide.push('a menu takes two lines');
            axe.run({rules: {'target-size': {enabled: true}}}).then(result =>
                done(wide.concat(result.violations.map(found => found.id + ': ' + found.nodes.map(node => node.html).slice(0, 3)))));";
        let found = self.client.execute_async(&(axe.expect("run `npm ci` first") + run), vec![]).await.unwrap();
        assert_eq!(found, json!([]), "on {}", self.client.current_url().await.unwrap());
    }
}

#[derive(Debug)]
struct DevTools(Value);

impl WebDriverCompatibleCommand for DevTools {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap()))
    }

    fn method_and_body(&self, _: &Url) -> (reqwest::Method, Option<String>) {
        (reqwest::Method::POST, Some(self.0.to_string()))
    }
}

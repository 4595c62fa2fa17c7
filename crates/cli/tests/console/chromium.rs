//! One tab, used as a person would use it.

use std::path::Path;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide::cdp::browser_protocol::emulation::{MediaFeature, SetDeviceMetricsOverrideParams};
use chromiumoxide::cdp::browser_protocol::network::{BlockPattern, SetBlockedUrLsParams};
use chromiumoxide::page::ScreenshotParams;
use chromiumoxide::{Browser, Page};
use futures_util::FutureExt;
use serde_json::json;
use tempfile::TempDir;

use crate::running::Running;

const PATIENCE: Duration = Duration::from_secs(120);

/// What is wrong with a page, whatever it shows.
const FLAWS: &str = "[
    document.documentElement.scrollWidth > document.documentElement.clientWidth && `it scrolls sideways: ${
        [...document.querySelectorAll('main *')].findLast(it => it.getBoundingClientRect().right > document.documentElement.clientWidth)?.outerHTML}`,
    document.querySelectorAll('h1').length != 1 && 'it has not one heading',
    !document.styleSheets[0]?.cssRules.length && 'it has no style',
    ...[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]
        .map(field => !field.labels.length && !field.ariaLabel && `${field.name} has no label`),
    ...performance.getEntriesByType('resource')
        .map(load => new URL(load.name).hostname != '127.0.0.1' && `it loads ${load.name}`),
].filter(Boolean).join(', ')";

pub(crate) struct Tab {
    page: Page,
    origin: String,
    browser: Browser,
    _profile: TempDir,
}

impl Tab {
    pub(crate) async fn on(server: &Running) -> Self {
        let (browser, profile) = mannerly_testkit::visitor::launch().await;
        let page = browser.new_page("about:blank").await.unwrap();
        let tab = Self { page, origin: server.origin.clone(), browser, _profile: profile };
        tab.resize(1280, "light").await;
        tab
    }

    pub(crate) async fn signed_in(server: &Running) -> Self {
        let tab = Self::on(server).await;
        tab.open(&format!("/?token={}", server.token)).await;
        tab
    }

    pub(crate) async fn close(mut self) {
        self.browser.close().await.unwrap();
        self.browser.wait().await.unwrap();
    }

    pub(crate) async fn open(&self, path: &str) {
        self.leave(self.page.goto(format!("{}{path}", self.origin)).map(Result::unwrap)).await;
    }

    /// Clicks the first link or button with this text, and waits for the page that it leads to.
    pub(crate) async fn choose(&self, text: &str) {
        self.choose_in("body", text).await;
    }

    /// The same, within what `part` selects.
    pub(crate) async fn choose_in(&self, part: &str, text: &str) {
        let all = format!("[...document.querySelectorAll('{part} :is(a, button)')]");
        let control = format!("{all}.find(it => it.textContent.includes({}))", json!(text));
        self.until(&control).await;
        self.leave(async {
            drop(self.page.evaluate(format!("setTimeout(() => {control}.click())")).await.unwrap())
        })
        .await;
    }

    pub(crate) async fn reload(&self) {
        self.leave(self.try_value("setTimeout(() => location.reload())")).await;
    }

    pub(crate) async fn back(&self) {
        self.leave(self.try_value("setTimeout(() => history.back())")).await;
    }

    pub(crate) async fn forward(&self) {
        self.leave(self.try_value("setTimeout(() => history.forward())")).await;
    }

    /// As a `Cookie` header.
    pub(crate) async fn cookies(&self) -> String {
        let cookies = self.page.get_cookies().await.unwrap();
        cookies.iter().map(|it| format!("{}={}; ", it.name, it.value)).collect()
    }

    /// Makes every load of an address with this pattern fail.
    pub(crate) async fn block(&self, pattern: &str) {
        let blocked = SetBlockedUrLsParams::builder().url_pattern(BlockPattern::new(pattern, true));
        self.page.execute(blocked.build()).await.unwrap();
    }

    pub(crate) async fn unfold(&self) {
        self.value("document.querySelectorAll('details').forEach(it => it.open = true)").await;
    }

    /// What can be read in each thing that `part` selects, with `|` between them.
    pub(crate) async fn texts(&self, part: &str) -> String {
        let words = "it.innerText.trim().split(/\\s+/).join(' ')";
        self.value(&format!("[...document.querySelectorAll('{part}')].map(it => {words}).join('|')")).await
    }

    pub(crate) async fn texts_on_a_phone(&self, part: &str) -> String {
        self.resize(360, "light").await;
        let texts = self.texts(part).await;
        self.resize(1280, "light").await;
        texts
    }

    pub(crate) async fn fill(&self, field: &str, text: &str) {
        let typing = format!(
            "{{ document.querySelector('{field}').select(); document.execCommand('insertText', false, {}) }}",
            json!(text)
        );
        self.page.find_element(field).await.unwrap().focus().await.unwrap();
        self.page.evaluate_expression(typing).await.unwrap();
    }

    pub(crate) async fn attach(&self, field: &str, file: &Path) {
        let node = self.page.find_element(field).await.unwrap().backend_node_id;
        let files = SetFileInputFilesParams::builder().file(file.to_str().unwrap()).backend_node_id(node);
        self.page.execute(files.build().unwrap()).await.unwrap();
    }

    pub(crate) async fn press(&self, key: &str) {
        self.page.find_element("body").await.unwrap().press_key(key).await.unwrap();
    }

    pub(crate) async fn submit(&self) {
        self.leave(self.press("Enter")).await;
    }

    pub(crate) async fn shows(&self, texts: &[&str]) {
        for text in texts {
            self.until(&format!("document.body.textContent.includes({})", json!(text))).await;
        }
    }

    pub(crate) async fn value(&self, expression: &str) -> String {
        self.try_value(expression).await.unwrap()
    }

    pub(crate) async fn until(&self, condition: &str) {
        let holds = async {
            while self.try_value(&format!("Boolean({condition})")).await.as_deref() != Some("true") {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        if tokio::time::timeout(PATIENCE, holds).await.is_err() {
            panic!("never true: {condition}\n{}", self.value("document.body.innerText").await);
        }
    }

    /// Checks the page on a phone and on a service, in the dark and in the light.
    pub(crate) async fn inspect(&self, name: &str) {
        for (width, scheme, background) in
            [(360, "dark", "rgb(25, 32, 31)"), (1280, "light", "rgb(255, 255, 255)")]
        {
            self.resize(width, scheme).await;
            assert_eq!(self.value(FLAWS).await, "", "{name} at {width} px");
            let card = self.value("getComputedStyle(document.querySelector('.card')).backgroundColor").await;
            assert_eq!(card, background, "{name} in the {scheme}");
            if let Some(folder) = std::env::var_os("MANNERLY_SCREENSHOTS") {
                let file = Path::new(&folder).join(format!("{name}-{width}.png"));
                self.page
                    .save_screenshot(ScreenshotParams::builder().full_page(true).build(), file)
                    .await
                    .unwrap();
                self.resize(width, scheme).await;
            }
        }
    }

    async fn resize(&self, width: i64, scheme: &str) {
        self.page.execute(SetDeviceMetricsOverrideParams::new(width, 800, 1.0, false)).await.unwrap();
        self.page
            .emulate_media_features(vec![MediaFeature::new("prefers-color-scheme", scheme)])
            .await
            .unwrap();
    }

    async fn leave(&self, by: impl Future) {
        self.value("window.isOld = true").await;
        by.await;
        self.until("!window.isOld && document.readyState == 'complete'").await;
    }

    async fn try_value(&self, expression: &str) -> Option<String> {
        self.page.evaluate_expression(format!("String({expression})")).await.ok()?.into_value().ok()
    }
}

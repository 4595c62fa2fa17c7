//! A person at Chromium, who finds fields by their labels.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use chromiumoxide::{Browser, BrowserConfig, Page};
use futures_util::StreamExt;
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(180);

/// A Chromium that reaches only 127.0.0.1, and the folder of its profile.
pub async fn launch() -> (Browser, TempDir) {
    let profile = tempfile::tempdir().unwrap();
    let mut config = BrowserConfig::builder()
        .user_data_dir(profile.path())
        .launch_timeout(PATIENCE)
        .request_timeout(PATIENCE)
        .arg("disable-background-networking")
        // Or Back would never ask for a page again.
        .arg("disable-back-forward-cache")
        .arg("no-proxy-server")
        .arg(("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    if profile.path().metadata().unwrap().uid() == 0 {
        config = config.no_sandbox();
    }
    let (browser, mut events) =
        Browser::launch(config.build().expect("Chromium is installed")).await.unwrap();
    tokio::spawn(async move { while events.next().await.is_some() {} });
    (browser, profile)
}

pub struct Visitor {
    browser: Browser,
    page: Page,
    _profile: TempDir,
}

impl Visitor {
    pub async fn arrive() -> Self {
        let (browser, profile) = launch().await;
        Self { page: browser.new_page("about:blank").await.unwrap(), browser, _profile: profile }
    }

    pub async fn open(&self, url: &str) {
        self.page.goto(url).await.unwrap();
    }

    pub async fn tick(&self, label: &str) {
        let label = self.page.find_xpath(format!("//label[contains(., '{label}')]")).await.unwrap();
        label.click().await.unwrap();
    }

    pub async fn fill(&self, label: &str, text: &str) {
        self.tick(label).await;
        self.page.evaluate("document.activeElement.select()").await.unwrap();
        self.page.find_element(":focus").await.unwrap().type_str(text).await.unwrap();
    }

    /// Presses the page's button, and returns the text of the page that then shows `words`.
    pub async fn press_until(&self, words: &str) -> String {
        self.page.find_element("button").await.unwrap().click().await.unwrap();
        self.read_until(words).await
    }

    pub async fn read_until(&self, words: &str) -> String {
        let mut text = String::new();
        let read = async {
            while !text.contains(words) {
                tokio::time::sleep(Duration::from_millis(100)).await;
                self.reload_if_throttled().await;
                let shown = self
                    .page
                    .evaluate("document.readyState == 'complete' ? document.body.innerText : ''")
                    .await;
                text = shown.ok().and_then(|shown| shown.into_value().ok()).unwrap_or_default();
            }
        };
        assert!(tokio::time::timeout(PATIENCE, read).await.is_ok(), "{words:?} is not in {text:?}");
        text
    }

    /// The emulated account's concurrency may turn a call away. The product's own refusals are HTML.
    async fn reload_if_throttled(&self) {
        let throttled = "performance.getEntriesByType('navigation')[0].responseStatus == 429 \
                         && document.contentType != 'text/html'";
        if self.page.evaluate(throttled).await.is_ok_and(|it| it.into_value().unwrap_or(false)) {
            self.page.reload().await.unwrap();
        }
    }

    pub async fn leave(mut self) {
        self.browser.close().await.unwrap();
        self.browser.wait().await.unwrap();
    }
}

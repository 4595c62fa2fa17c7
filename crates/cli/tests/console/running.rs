//! A `mannerly serve` or `mannerly demo --serve`, on a port of its own.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use mannerly_crawl::{Clock, Store};
use mannerly_extract::Offer;
use mannerly_sqlite::Sqlite;
use reqwest::{Method, RequestBuilder};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub(crate) struct Running {
    pub(crate) origin: String,
    pub(crate) token: String,
    pub(crate) folder: TempDir,
    _process: Child,
}

fn mannerly(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mannerly"));
    command.current_dir(folder.path()).env("TMPDIR", folder.path()).stdin(Stdio::null()).kill_on_drop(true);
    command
}

impl Running {
    pub(crate) async fn demo() -> Self {
        Self::start(tempfile::tempdir().unwrap(), &["demo", "--serve"]).await
    }

    /// With an empty store, and no schedule, so that it makes no request.
    pub(crate) async fn serve(preset: &str) -> Self {
        Self::serve_with(preset, "").await
    }

    /// With more lines in its policy.
    pub(crate) async fn serve_with(preset: &str, settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let bot =
            "name = 'TestBot', version = '1.0', url = 'https://bot.example/', contact = 'bot@bot.example'";
        let policy = format!("preset = '{preset}'\nbot = {{ {bot} }}\nschedule.times = []\n{settings}");
        std::fs::write(folder.path().join("mannerly.toml"), policy).unwrap();
        Self::start(folder, &["serve", "--console-host", "console.test"]).await
    }

    async fn start(folder: TempDir, arguments: &[&str]) -> Self {
        let mut command = mannerly(&folder);
        let given = "a-token-for-the-tests";
        command.args(arguments).args(["--listen", "127.0.0.1:0"]).env("MANNERLY_TOKEN", given);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let line = lines.next_line().await.unwrap().expect("the server starts");
        let address = &line[line.find("http://").unwrap()..];
        let (origin, token) = address.split_once("/?token=").unwrap_or((address, given));
        Self { origin: origin.to_owned(), token: token.to_owned(), folder, _process: process }
    }

    pub(crate) fn store(&self) -> Store {
        let items = Sqlite::open(&self.folder.path().join("mannerly-data")).unwrap();
        Store::new(Arc::new(items), Clock::system())
    }

    /// Whether another command on the same store succeeded, and all that it printed.
    pub(crate) async fn command(&self, arguments: &[&str]) -> (bool, String) {
        let output = mannerly(&self.folder).args(arguments).output().await.unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub(crate) fn upload(&self, path: &str, file: &str) -> RequestBuilder {
        let part = "Content-Disposition: form-data; name=\"file\"; filename=\"f\"";
        let request = self.request(Method::POST, path).bearer_auth(&self.token);
        let request = request.header("content-type", "multipart/form-data; boundary=b");
        request.body(format!("--b\r\n{part}\r\n\r\n{file}\r\n--b--\r\n"))
    }

    /// The page that a form redirects to.
    pub(crate) async fn follow(&self, form: RequestBuilder) -> String {
        let answer = form.send().await.unwrap();
        assert_eq!(answer.status(), 303);
        self.page(answer.headers()["location"].to_str().unwrap()).await
    }

    pub(crate) async fn page(&self, path: &str) -> String {
        self.request(Method::GET, path).bearer_auth(&self.token).send().await.unwrap().text().await.unwrap()
    }

    /// Records what `https://{page}` offered so many days ago.
    pub(crate) async fn saw(&self, page: &str, days_ago: u32, offers: &[Offer]) {
        let (store, url) = (self.store(), format!("https://{page}").parse().unwrap());
        store
            .import_prices(&url, store.now() - days_ago * Duration::from_secs(24 * 60 * 60), offers)
            .await
            .unwrap();
    }

    /// Without the token, and following no redirect.
    #[expect(clippy::disallowed_methods, reason = "this asks our own server")]
    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        client.build().unwrap().request(method, format!("{}{path}", self.origin))
    }
}

pub(crate) fn offer(name: &str, price: u32) -> Offer {
    let mut offer = Offer::default();
    (offer.variant, offer.name, offer.price) =
        ("only".into(), Some(name.into()), price.to_string().parse().ok());
    (offer.currency, offer.availability) = (Some("NOK".into()), Some("InStock".into()));
    offer.gtin = "2000000000015".parse().ok();
    offer
}

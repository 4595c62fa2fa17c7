//! A deployed stack, and the command line aimed at it.

use std::collections::BTreeMap;
use std::process::Output;

use aws_config::SdkConfig;
use mannerly_aws::{Stack, sdk_config};
use mannerly_crawl::items::{Condition, Items, Table};
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use super::{finished, folder, infra_stack, stdout};

pub(crate) struct TestStack {
    pub(crate) name: String,
    pub(crate) aws: Stack,
    pub(crate) config: SdkConfig,
    /// Where commands run, and find mannerly.toml.
    folder: TempDir,
}

impl TestStack {
    /// `options` are those of `infra/stack deploy`, such as `TurnSeconds=2`.
    pub(crate) async fn deploy(options: &[&str]) -> Self {
        let name = format!("test-{:08x}", fastrand::u32(..));
        // Short turns unless an option says otherwise, so that a throttled message is soon made good.
        infra_stack(&[&["deploy", &name, "TurnSeconds=20"], options].concat()).await;
        let aws = Stack::find(&name).await.unwrap();
        Self { name, aws, config: sdk_config().await, folder: TempDir::new().unwrap() }
    }

    /// Writes mannerly.toml, and returns its text. It has no schedule unless `more` gives one.
    pub(crate) fn write_policy(&self, preset: &str, more: &str) -> String {
        let schedule = if more.contains("schedule") { "" } else { "schedule.times = []\n" };
        let text = format!(
            "preset = '{preset}'\n\
             bot = {{ name = 'TestBot', version = '1', url = 'https://bot.example/', contact = 'a@bot.example' }}\n\
             network.resolve = {{ '*.test' = '127.0.0.1' }}\n{schedule}{more}\n"
        );
        std::fs::write(self.folder.path().join("mannerly.toml"), &text).unwrap();
        text
    }

    pub(crate) async fn push_policy(&self, preset: &str, more: &str) {
        self.write_policy(preset, more);
        self.run(&["policy", "push"]).await;
    }

    /// Runs `mannerly --stack NAME` with more environment variables.
    pub(crate) async fn output(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Output {
        let mut command = Command::new(folder("MANNERLY_EMULATOR_DIR").join("bin/mannerly"));
        command.current_dir(&self.folder).envs(variables.iter().copied());
        finished(command.args(["--stack", &self.name]).args(arguments)).await
    }

    /// What a command that must succeed printed.
    pub(crate) async fn run(&self, arguments: &[&str]) -> String {
        stdout(self.output(&[], arguments).await)
    }

    /// The same without `--stack`, so on a store in the stack's working folder.
    pub(crate) async fn run_locally(&self, arguments: &[&str]) -> String {
        let mut command = Command::new(folder("MANNERLY_EMULATOR_DIR").join("bin/mannerly"));
        stdout(finished(command.current_dir(&self.folder).args(arguments)).await)
    }

    pub(crate) fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    /// Quicker than deploying another stack.
    pub(crate) async fn empty_tables(&self) {
        let items = self.aws.items().unwrap();
        for table in [Table::Records, Table::Texts, Table::Work] {
            for item in items.scan(table, None, 10_000).await.unwrap() {
                items.delete(&item.key, Condition::Always).await.unwrap();
            }
        }
    }

    /// Why a command that must fail did.
    pub(crate) async fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.output(&[], arguments).await;
        assert!(!output.status.success(), "{arguments:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub(crate) async fn export(&self, what: &str) -> Vec<Value> {
        self.run(&["export", what]).await.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
    }

    /// One tick, however often the account's concurrency turns it away.
    pub(crate) async fn tick(&self) {
        super::eventually("a tick succeeds", async || self.aws.wake_scheduler().await.is_ok()).await;
    }

    /// What each table, bucket, queue and log holds, by its name in the template.
    pub(crate) async fn dump(&self) -> BTreeMap<String, String> {
        let folder = TempDir::new().unwrap();
        infra_stack(&["dump", &self.name, folder.path().to_str().unwrap()]).await;
        let files = std::fs::read_dir(&folder).unwrap().map(Result::unwrap);
        files
            .map(|file| {
                (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap())
            })
            .collect()
    }

    /// The names of the tables, buckets, queues and logs that hold `word`.
    pub(crate) async fn holders_of(&self, word: &str) -> Vec<String> {
        self.dump().await.into_iter().filter(|(_, held)| held.contains(word)).map(|(name, _)| name).collect()
    }

    /// The values that a function has reported for a metric, one for each call.
    pub(crate) async fn metric(&self, log: &str, name: &str) -> Vec<u64> {
        let lines = self.dump().await.remove(log).unwrap();
        lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()?[name].as_u64()).collect()
    }
}

/// A stack left behind would go on ticking, and use up the account's concurrency.
impl Drop for TestStack {
    fn drop(&mut self) {
        let mut delete = std::process::Command::new(folder("MANNERLY_ROOT").join("infra/stack"));
        // This fails if the test has deleted the stack itself.
        drop(delete.args(["delete", &self.name]).output());
    }
}

//! The ordinary fetcher, which has no browser.

#[tokio::main]
async fn main() -> Result<(), lambda_runtime::Error> {
    mannerly_fetcher::run(|_| Ok(None)).await
}

//! The fetcher again, with Chromium. It is a binary of its own so that the ordinary one does not grow.

#[tokio::main]
async fn main() -> Result<(), lambda_runtime::Error> {
    mannerly_fetcher::run(mannerly_browser::Chromium::for_policy).await
}

//! Called by a fetcher with one page. It answers once the page's record is stored.

use lambda_runtime::{Diagnostic, Error, LambdaEvent, service_fn};
use mannerly_aws::{ExtractorPayload, Function, extractor_error_type};
use mannerly_crawl::{Extractor, Finding, LocalExtractor};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let extractor = LocalExtractor::new(Function::start(module_path!()).await?.store);
    lambda_runtime::run(service_fn(|call| record(&extractor, call))).await
}

async fn record(
    extractor: &LocalExtractor,
    call: LambdaEvent<ExtractorPayload>,
) -> Result<Finding, Diagnostic> {
    let recorded = async { extractor.try_record(&call.payload.unpack()?).await };
    recorded.await.map_err(|failure| Diagnostic {
        error_type: extractor_error_type(&failure).to_owned(),
        error_message: failure.to_string(),
    })
}

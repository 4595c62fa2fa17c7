//! Notices through SNS.

use async_trait::async_trait;
use mannerly_fetcher::ses::failure;
use mannerly_publisher::{Notice, Notifier, ServiceError};

pub(crate) struct Sns {
    pub(crate) client: aws_sdk_sns::Client,
    pub(crate) topic: String,
    pub(crate) stack: String,
}

#[async_trait]
impl Notifier for Sns {
    async fn notify(&self, notice: &Notice) -> Result<(), ServiceError> {
        let text = format!("{}\nThe stack is {1}, so add --stack {1}.\n", notice.text, self.stack);
        let call = self.client.publish().topic_arn(&self.topic).subject(&notice.subject).message(text);
        call.send().await.map(drop).map_err(|error| failure("notify the operator", &error))
    }
}

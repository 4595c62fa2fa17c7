//! Reading TXT records.

use std::net::SocketAddr;
use std::time::Duration;

use async_trait::async_trait;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::RData;

use crate::ServiceError;

const TIMEOUT: Duration = Duration::from_secs(3);

/// Looks up the TXT records by which publishers prove that they own a domain.
#[async_trait]
pub trait Dns: Send + Sync {
    /// Empty if the name does not exist.
    async fn txt(&self, name: &str) -> Result<Vec<String>, ServiceError>;
}

/// Asks a DNS server, and remembers nothing: a publisher checks again right after adding the record.
pub struct Resolver {
    server: Option<SocketAddr>,
}

impl Resolver {
    /// `None` for the system's own servers.
    pub fn new(server: Option<SocketAddr>) -> Self {
        Self { server }
    }
}

#[async_trait]
impl Dns for Resolver {
    async fn txt(&self, name: &str) -> Result<Vec<String>, ServiceError> {
        let failed = |cause| ServiceError::new(format!("look up {name}"), cause);
        let mut builder = match self.server {
            None => TokioResolver::builder_tokio().map_err(failed)?,
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server.connections.iter_mut().for_each(|connection| connection.port = address.port());
                let config = ResolverConfig::from_name_servers(vec![server]);
                TokioResolver::builder_with_config(config, TokioRuntimeProvider::default())
            }
        };
        builder.options_mut().timeout = TIMEOUT;
        builder.options_mut().attempts = 1;
        // The final dot keeps the system's search domains out of it.
        let lookup = match builder.build().map_err(failed)?.txt_lookup(format!("{name}.")).await {
            Ok(lookup) => lookup,
            Err(error) if error.is_no_records_found() => return Ok(Vec::new()),
            Err(error) => return Err(failed(error)),
        };
        let texts = lookup.answers().iter().filter_map(|record| match &record.data {
            RData::TXT(txt) => Some(String::from_utf8_lossy(&txt.txt_data.concat()).into_owned()),
            _ => None,
        });
        Ok(texts.collect())
    }
}

//! Hosts that the operator pins to an IP address.

use std::collections::BTreeMap;
use std::net::IpAddr;

use url::Host;

use crate::address::{ip_literal, is_host_name, name_and_parents};

/// The `[network]` section: hosts that skip DNS. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Network {
    /// Keyed by [`pin_name`].
    pub(crate) pins: BTreeMap<String, IpAddr>,
}

impl Network {
    /// The address that `network.resolve` gives this host: by its own entry, else by the longest wildcard.
    pub fn resolve(&self, host: &str) -> Option<IpAddr> {
        let host = pin_name(host)?;
        let mut wildcards = name_and_parents(&host).skip(1).map(|parent| format!("*.{parent}"));
        self.pins.get(&host).or_else(|| wildcards.find_map(|wildcard| self.pins.get(&wildcard))).copied()
    }
}

/// The one spelling of an IP address, a host name or a `*.name` wildcard.
pub(crate) fn pin_name(typed: &str) -> Option<String> {
    if let Some(ip) = ip_literal(typed) {
        return Some(ip.to_string());
    }
    let (wildcard, name) = typed.strip_prefix("*.").map_or(("", typed), |name| ("*.", name));
    match Host::parse(name.trim_end_matches('.')).ok()? {
        Host::Domain(name) if is_host_name(&name) => Some(format!("{wildcard}{name}")),
        _ => None,
    }
}

//! Reads the values that name things: times of day, time zones, sites and hosts.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use jiff::civil::Time;
use jiff::tz::TimeZone;

use super::error::Problem;
use super::spelling::nearest;
use super::value::Value;
use crate::address::ip_literal;
use crate::network::pin_name;
use crate::pace::LONGEST_WAIT;
use crate::{Domain, DomainError, Site, schedule};

pub(super) fn times(value: &Value) -> Result<BTreeSet<Time>, Problem> {
    let read = |item: &Value| {
        let time = item.as_str().and_then(time_of_day);
        time.ok_or_else(|| item.instead("times from \"00:00\" to \"23:59\", in quotes"))
    };
    value.items("04:30")?.iter().map(read).collect()
}

fn time_of_day(text: &str) -> Option<Time> {
    let (hour, minute) = text.split_once(':')?;
    let is_plain = minute.len() == 2 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok().filter(|_| is_plain)
}

pub(super) fn time_zone(value: &Value) -> Result<TimeZone, Problem> {
    let name = value.text("Europe/Oslo", 100)?;
    schedule::time_zone(&name).ok_or_else(|| {
        let names = schedule::time_zone_names();
        let city = name.rsplit('/').next().unwrap_or_default();
        let regional = names.iter().map(String::as_str).filter(|name| name.contains('/'));
        match nearest(city, regional, |name| name.rsplit('/').next().unwrap_or_default()) {
            Some(meant) => value.instead(format!("an IANA time zone name: did you mean \"{meant}\"?")),
            None => value.instead("an IANA time zone name, such as \"Europe/Oslo\" or \"UTC\""),
        }
    })
}

pub(super) fn keywords(value: &Value) -> Result<Vec<String>, Problem> {
    let items = value.items("pricing")?;
    if !value.passes(items.len() <= 500) {
        return Err(value.instead("at most 500 words"));
    }
    items.iter().map(|item| item.text("pricing", 100)).collect()
}

pub(super) fn sites(value: &Value) -> Result<BTreeSet<Site>, Problem> {
    value.items("example.com")?.iter().map(|item| site(&item.text("example.com", 2048)?, item)).collect()
}

/// Where two names are one site, the longer delay holds.
pub(super) fn site_delays(value: &Value) -> Result<BTreeMap<Site, Duration>, Problem> {
    let mut delays = BTreeMap::new();
    for (name, entry) in value.entries(r#""example.com" = "10s""#)? {
        let delay: &mut Duration = delays.entry(site(name, &entry)?).or_default();
        *delay = entry.duration(Duration::ZERO..=LONGEST_WAIT)?.max(*delay);
    }
    Ok(delays)
}

fn site(name: &str, value: &Value) -> Result<Site, Problem> {
    match name.parse::<Domain>() {
        Ok(domain) => Ok(domain.site()),
        // The name may have joined the Public Suffix List since.
        Err(DomainError::PublicSuffix(name)) if value.is_stored => Ok(Site::of_host(&name)),
        Err(_) if value.is_stored => Ok(Site::of_host(name)),
        Err(error) => Err(value.problem(format!("{}: {error}", value.key))),
    }
}

pub(super) fn pins(value: &Value) -> Result<BTreeMap<String, IpAddr>, Problem> {
    let mut pins = BTreeMap::new();
    for (name, entry) in value.entries(r#""*.test" = "127.0.0.1""#)? {
        let host = pin_name(name).or_else(|| value.is_stored.then(|| name.to_owned())).ok_or_else(|| {
            let wanted = "a name, a wildcard such as \"*.test\" or an IP address, with no scheme or port";
            entry.problem(format!("{} is not a host; write {wanted}", entry.key))
        })?;
        let ip = entry.as_str().and_then(ip_literal);
        let ip = ip.ok_or_else(|| entry.instead("an IP address with no port, such as \"127.0.0.1\""))?;
        // An IP address in a link is never looked up, so it can be permitted but not redirected.
        if !value.passes(ip_literal(&host).is_none_or(|literal| literal == ip)) {
            return Err(entry.instead(format!("\"{host}\", as an IP address can stand only for itself")));
        }
        if !value.passes(pins.insert(host, ip).is_none_or(|earlier| earlier == ip)) {
            return Err(entry.problem(format!("{} is given two addresses; remove one", entry.key)));
        }
    }
    Ok(pins)
}

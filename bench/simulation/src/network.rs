//! A fetcher's way to the sites, which tell the judge all that they see.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, ETAG, IF_NONE_MATCH, LOCATION, RETRY_AFTER};
use mannerly_crawl::{Web, WebError, WebResponse, decoded};
use tokio::time::sleep;
use url::Url;

use crate::coding;
use crate::judge::Request;
use crate::process::{Process, Role};
use crate::sites::{Address, Content, Path};
use crate::world::{Fault, World};

pub(crate) struct Network(pub(crate) Arc<Process>);

/// A request that is never answered lasts until its sender hangs up.
struct Hanging<'a>(&'a World, u32);

impl Drop for Hanging<'_> {
    fn drop(&mut self) {
        self.0.judge.lock().hung_up(self.1);
    }
}

#[async_trait]
impl Web for Network {
    async fn get(&self, url: &Url, headers: HeaderMap) -> Result<WebResponse, WebError> {
        let world = &self.0.world;
        let Some(address) = Address::of(url) else {
            world.judge.lock().stray(url, world.now());
            return Err(WebError::Network("no such address".to_owned()));
        };
        // Settled now: a request that has left arrives, whatever becomes of its sender.
        let arrived = world.now() + world.millis(1..=40);
        let (hangs, resets) = (world.strikes(Fault::Hang), world.strikes(Fault::Reset));
        let content = if hangs || resets || world.strikes(Fault::ServerError) {
            Content::Failure { retry_after: Duration::ZERO }
        } else if world.strikes(Fault::RetryAfter) {
            let seconds = [10, 45, 300, 7200, 80_000][world.roll() as usize % 5];
            Content::Failure { retry_after: Duration::from_secs(seconds) }
        } else if address.path == Path::Robots && world.strikes(Fault::GarbledRules) {
            Content::Noise
        } else {
            match world.sites.content(address, arrived) {
                Content::Price(_)
                    if world.sites.is_stuck(address.site) && headers.contains_key(IF_NONE_MATCH) =>
                {
                    Content::Stuck
                }
                content => content,
            }
        };
        let response = respond(world, address, &content, &headers, arrived);
        let answered = (!hangs).then(|| arrived + world.millis(30..=530));
        world.judge.lock().saw(Request {
            address,
            sender: self.0.id,
            arrived,
            answered,
            content,
            was_cut: false,
        });
        if world.strikes(Fault::OptOut) {
            tokio::spawn(opt_out(world.clone(), address.site));
        }
        let Some(answered) = answered else {
            let _hanging = Hanging(world, address.site);
            return std::future::pending().await;
        };
        world.sleep_until(answered).await;
        response.ok().filter(|_| !resets).ok_or_else(|| WebError::Network("connection reset".to_owned()))
    }
}

fn respond(
    world: &World,
    address: Address,
    content: &Content,
    headers: &HeaderMap,
    now: Duration,
) -> Result<WebResponse> {
    let tag = match content {
        Content::Price(price) => Some(format!("\"{price:032x}\"")),
        Content::Listing(pages) => pages.last().map(|last| format!("\"{:?}\"", last.path)),
        _ => None,
    };
    let is_known = tag.as_ref().is_some_and(|tag| headers.get(IF_NONE_MATCH).is_some_and(|sent| sent == tag));
    let is_unchanged = matches!(content, Content::Stuck) || (is_known && world.sites.validates(address.site));
    let response =
        tag.into_iter().fold(http::Response::builder(), |response, tag| response.header(ETAG, tag));
    let response = match content {
        Content::Missing => response.status(404),
        Content::Redirect(to) if !world.sites.refreshes(address.site) => {
            response.status(301).header(LOCATION, to.to_string())
        }
        Content::Failure { retry_after: Duration::ZERO } => response.status(503),
        Content::Failure { retry_after } => response.status(429).header(RETRY_AFTER, retry_after.as_secs()),
        _ => response.status(if is_unchanged { 304 } else { 200 }),
    };
    let body = if is_unchanged { String::new() } else { world.sites.body(address, content, now) };
    let (coding, body) = match content {
        _ if world.scenario.is_calm() => (None, body.into_bytes()),
        Content::Noise if address.path == Path::Robots => (Some("gzip"), body.into_bytes()),
        _ => coding::encode(address.site, body.as_bytes())?,
    };
    let response =
        coding.into_iter().fold(response, |response, coding| response.header(CONTENT_ENCODING, coding));
    Ok(decoded(response.body(stream::iter([Ok(Bytes::from(body))]).boxed())?))
}

/// In the middle of a crawl, and for a day or two.
async fn opt_out(world: Arc<World>, site: u32) -> Result<()> {
    let (store, domain) =
        (Process::start(&world, Role::Operator).store(), format!("site{site}.test").parse()?);
    sleep(world.millis(0..=3000)).await;
    if store.add_opt_out(&domain).await? {
        world.judge.lock().opted_out(site, Some(world.now()));
        sleep(world.millis(1000..=172_800_000)).await;
        world.judge.lock().opted_out(site, None);
        store.remove_opt_out(&domain).await?;
    }
    Ok(())
}

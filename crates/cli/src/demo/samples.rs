//! What a short demo would never meet by itself: a summary that a model got wrong, and publishers' requests.

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use mannerly_crawl::{ArticleId, Draft, Review, ReviewStanding, Store};
use mannerly_news::Articles;
use mannerly_publisher::{ClaimService, Submission};
use url::Url;

use super::publications::{self, Story};
use super::server::{HTML, Server, XML};

const TRAM: Story = Story {
    path: "/transport/night-tram",
    title: "Night tram trial extended until spring",
    head: "",
    paragraphs: &[
        "The city will run its Friday night tram until April, after 4,000 people used it in the first eight weeks.",
        "Planners had expected most passengers to be going home from bars. Nearly half were going to work, at the hospital and the fish market.",
        "The timetable will now follow the hospital's shifts, and the council decides in May whether to keep the service.",
    ],
};

/// The Harbour Gazette has this event too.
const FERRY: Story = Story {
    path: "/transport/one-ferry-fare",
    title: "One fare for the Skarvøy ferry from March",
    head: "",
    paragraphs: &[
        "Passengers on the Skarvøy ferry will all pay one fare from March, when the company drops its twelve fares.",
        "A trial showed that most passengers bought the wrong ticket, and boarding fell from eleven minutes to four.",
        "Commuters on the island ferry who lose by the new fare get a first month free.",
    ],
};

/// Returns the source to register, and the article's address.
pub(super) fn publish_misread_article(server: &Server, now: Timestamp) -> Result<(Url, Url)> {
    let (host, name, published) = ("city-courier.test", "The City Courier", format!("{now:.0}"));
    let article =
        server.serve(host, TRAM.path, HTML, publications::page(server, &TRAM, name, &published)?)?;
    let earlier = format!("{:.0}", now - Duration::from_hours(4));
    let ferry = server.serve(host, FERRY.path, HTML, publications::page(server, &FERRY, name, &earlier)?)?;
    let entries = publications::entry(&article, TRAM.title, &published)
        + &publications::entry(&ferry, FERRY.title, &earlier);
    let feed = publications::feed(name, &entries);
    Ok((server.serve(host, "/feed", XML, feed)?, article))
}

pub(super) async fn hold_summary(store: &Store, article: &Url) -> Result<()> {
    let summary =
        "The night tram carried 40,000 people in eight weeks, and the council has made it permanent.";
    let writer = Some("a sample model".to_owned());
    let mut draft = Draft::new("Night tram is here to stay".into(), summary.into(), writer, store.now());
    draft.faults = vec![
        "the number 40,000 is not in the article".into(),
        "the article does not say that the service is permanent".into(),
    ];
    let mut review = Review::default();
    (review.standing, review.drafts) = (ReviewStanding::Held, vec![draft]);
    review.reason = Some("the summary says things that the article does not".into());
    Ok(Articles::new(store).save_review(&ArticleId::of(article), &review).await.map(drop)?)
}

pub(super) async fn file_opt_out(service: &ClaimService) -> Result<()> {
    let note = "We run the web shop for Summit Supply, and they have asked us to stop all price crawlers.";
    file(service, &["summit-supply.test"], &[], "support@web-agency.test", note).await
}

pub(super) async fn file_takedown(service: &ClaimService, article: &Url) -> Result<()> {
    let note = "I wrote this piece as a freelancer, and did not license it for summaries.";
    file(service, &[], &[article.as_str()], "writer@post.test", note).await
}

async fn file(
    service: &ClaimService,
    domains: &[&str],
    links: &[&str],
    sender: &str,
    note: &str,
) -> Result<()> {
    let submission =
        Submission::parse(domains, links, sender, note).map_err(|mistakes| anyhow!("{mistakes:?}"))?;
    Ok(service.submit(submission, Ipv4Addr::LOCALHOST.into()).await.map(drop)?)
}

//! What would keep an address from being requested today.

use jiff::Timestamp;
use mannerly_engine::{
    Finding, OptOuts, Outcome, RobotsAnswer, RobotsCopies, Runs, Sources, at_origin, refusal_in_robots,
};
use mannerly_rules::{Matching, Policy, Site, Unreachable, check_address, is_file};
use mannerly_store::Result;
use url::Url;

use super::Statement;
use crate::forwarding::Store;

#[derive(Default)]
pub(super) struct Outlook {
    /// The most important first.
    pub(super) obstacles: Vec<Statement>,
    pub(super) notes: Vec<String>,
}

pub(super) async fn survey(store: &Store, policy: Option<&Policy>, url: &Url) -> Result<Outlook> {
    let mut outlook = Outlook::default();
    if let Err(error) = check_address(url) {
        outlook.block(Outcome::BadAddress, format!("It cannot be requested: {error}."));
        return Ok(outlook);
    }
    for period in OptOuts::new(store).periods(url).await? {
        let (domain, from) = (period.domain, period.from);
        match period.until {
            None => {
                outlook.block(Outcome::OptedOut, format!("{domain} is on the opt-out list, since {from:.0}."))
            }
            Some(until) => {
                outlook.notes.push(format!("{domain} was on the opt-out list from {from:.0} to {until:.0}."))
            }
        }
    }
    if is_file(url) {
        outlook.block(Outcome::File, "Its address is that of a picture, sound, video or file.".to_owned());
    }
    outlook.robots(store, policy, url).await?;
    if let Some(policy) = policy.filter(|policy| policy.signals.tdm_file) {
        outlook.tdm_file(store, policy, url).await?;
    }
    outlook.article_limits(store, policy, url).await?;
    outlook.sources(store, url).await?;
    if Runs::new(store).is_paused().await? {
        outlook.notes.push("Crawling is paused.".to_owned());
    }
    Ok(outlook)
}

impl Outlook {
    pub(super) fn block(&mut self, outcome: Outcome, text: String) {
        self.obstacles.push(Statement::new(outcome, text));
    }

    async fn robots(&mut self, store: &Store, policy: Option<&Policy>, url: &Url) -> Result<()> {
        let address = at_origin(url, "/robots.txt");
        let newest = RobotsCopies::new(store).during(&address, Timestamp::MAX, Timestamp::MAX).await?.pop();
        let Some(past) = newest.filter(|past| policy.is_none_or(|policy| policy.bot.name == past.agent))
        else {
            self.notes.push(format!("There is no copy of {address}; it is read before any other request."));
            return Ok(());
        };
        let at = past.copy.at;
        match &past.copy.answer {
            RobotsAnswer::Rules(rules) => {
                let verdict =
                    rules.check(url, policy.map_or(Matching::RFC_9309, |policy| policy.robots.matching));
                if verdict.allowed() {
                    self.notes.push(format!("robots.txt, as read at {at:.0}, allows it: {verdict}."));
                } else {
                    self.block(
                        Outcome::Disallowed,
                        format!("robots.txt, as read at {at:.0}, disallows it: {verdict}."),
                    );
                }
                let refusal = policy.and_then(|policy| refusal_in_robots(rules, url, policy));
                if let Some(Finding { outcome, detail: Some(line), .. }) = refusal {
                    self.block(outcome, format!("robots.txt keeps it from AI input: {line}."));
                }
            }
            RobotsAnswer::Unreachable(cause) => {
                let text = format!("robots.txt could not be read at {at:.0}: {cause}.");
                if policy.is_none_or(|policy| policy.robots.unreachable == Unreachable::Skip) {
                    self.block(Outcome::RobotsUnreachable, text);
                } else {
                    self.notes.push(format!("{text} The policy goes on without rules."));
                }
            }
            RobotsAnswer::Pending => {
                self.notes.push("robots.txt is being fetched from another site.".to_owned())
            }
        }
        Ok(())
    }

    /// The site's sources stand in the way only if all of them do.
    async fn sources(&mut self, store: &Store, url: &Url) -> Result<()> {
        let site = Site::of(url);
        let (sources, mut objections) = (Sources::new(store).of(&site).await?, Vec::new());
        for source in &sources {
            let (name, is_itself) = (&source.url, source.url == *url);
            let reason = source.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
            if let Some(age) = source.settings.written_max_age() {
                self.notes.push(format!("The source {name} has a maximum age of {age}."));
            }
            if !source.is_crawled() {
                let state = if source.paused { "paused".to_owned() } else { format!("rejected{reason}") };
                objections
                    .push(Statement::new(Outcome::SourceStopped, format!("The source {name} is {state}.")));
            } else if let Some(why) = source.scope.objection(url).filter(|_| !is_itself) {
                let text = format!("It is outside the patterns of the source {name}: {why}.");
                objections.push(Statement::new(Outcome::Excluded, text));
            } else if source.section_leaves_out(url) {
                let text = format!("It is outside {name}, the part of the shop that is registered.");
                objections.push(Statement::new(Outcome::Excluded, text));
            } else if is_itself && source.section.is_some() {
                self.notes.push(format!("It is registered, and stands for that part of the shop{reason}."));
            } else if is_itself {
                self.notes.push(format!("It is a registered source{reason}."));
            }
        }
        if sources.is_empty() {
            self.notes.push(format!("No source is registered on {site}."));
        } else if objections.len() == sources.len() {
            self.obstacles.extend(objections);
        } else {
            self.notes.extend(objections.into_iter().map(|objection| objection.text));
        }
        Ok(())
    }
}

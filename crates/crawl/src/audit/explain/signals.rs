//! What tdmrep.json says of an address, and the limits that its article was kept under.

use jiff::Timestamp;
use mannerly_engine::{TdmAnswer, TdmCopies, tdm_file_of};
use mannerly_news::{Articles, Fate};
use mannerly_rules::Policy;
use mannerly_store::Result;
use url::Url;

use super::obstacles::Outlook;
use crate::forwarding::Store;

impl Outlook {
    pub(super) async fn tdm_file(&mut self, store: &Store, policy: &Policy, url: &Url) -> Result<()> {
        let address = tdm_file_of(url);
        let Some(copy) = TdmCopies::new(store).newest(&address).await? else {
            self.notes.push(format!("There is no copy of {address}; it is read before any page."));
            return Ok(());
        };
        let objection = copy.objection(url, policy).filter(|_| copy.answer != TdmAnswer::Pending);
        let at = copy.at;
        let text = match (&copy.answer, copy.file.reservation(url)) {
            (TdmAnswer::Read, Some(rule)) => format!("tdmrep.json, as read at {at:.0}, reserves it: {rule}."),
            (TdmAnswer::Read, None) => format!("No tdmrep.json reserved it at {at:.0}."),
            (TdmAnswer::Pending, _) => "tdmrep.json is being fetched from another site.".to_owned(),
            (TdmAnswer::Failed(cause), rule) => {
                let then = match rule {
                    Some(rule) => format!("When last read, it reserved the address: {rule}."),
                    None if objection.is_some() => "The host's pages wait for the next run.".to_owned(),
                    None => "The crawl goes on without it.".to_owned(),
                };
                format!("tdmrep.json could not be read at {at:.0}: {cause}. {then}")
            }
        };
        match objection {
            Some(finding) => self.block(finding.outcome, text),
            None => self.notes.push(text),
        }
        Ok(())
    }

    pub(super) async fn article_limits(
        &mut self,
        store: &Store,
        policy: Option<&Policy>,
        url: &Url,
    ) -> Result<()> {
        if let Some(Fate::Kept(record)) =
            Articles::new(store).fate(&Articles::new(store).id_of(url).await?, None).await?
        {
            let length = |chars| format!("By its max-snippet, a summary has at most {chars} characters.");
            let end =
                |at: Timestamp| format!("By its unavailable_after, it is removed at {at:.0}, shown or not.");
            self.notes.extend(record.article.max_snippet.map(length));
            self.notes.extend(record.article.unavailable_after.map(end));
            if policy.is_some_and(|policy| policy.fetch.corrections) && record.review.is_some() {
                let (used, most) =
                    (Articles::new(store).refetches(&record.id).await?, Articles::MAX_REFETCHES);
                self.notes.push(format!(
                    "Under fetch.corrections it may be fetched again in {most} runs, if its feed's entry changes. \
                     It has had {used} of them."
                ));
            }
        }
        Ok(())
    }
}

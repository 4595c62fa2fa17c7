//! Reasons not to request an address that are known before it is queued.

use mannerly_rules::{Scope, Site, check_address, is_file};
use url::Url;

use super::{Result, Turn};
use crate::job::JobPurpose;
use crate::outcome::{Finding, Outcome};
use crate::records::optouts::OptOuts;

/// Why the address cannot be requested, as far as its text alone shows.
#[doc(hidden)]
pub fn unrequestable(url: &Url) -> Option<Finding> {
    match check_address(url) {
        Err(error) => Some(Finding::new(Outcome::BadAddress, error)),
        Ok(()) => is_file(url).then(|| Outcome::File.into()),
    }
}

impl<P: JobPurpose> Turn<'_, P> {
    pub(super) async fn was_opted_out(&mut self, url: &Url) -> Result<bool> {
        match self.opted_out.get(url.host_str().unwrap_or_default()) {
            Some(known) => Ok(*known),
            None => self.is_opted_out_now(url).await,
        }
    }

    pub(super) async fn is_opted_out_now(&mut self, url: &Url) -> Result<bool> {
        let listed = OptOuts::new(self.db).covering(url).await?.is_some();
        self.opted_out.insert(url.host_str().unwrap_or_default().to_owned(), listed);
        Ok(listed)
    }

    /// Says whether a listed page is worth queueing, so that those which are not use none of
    /// `fetch.max_pages`. The page is checked again when its turn comes.
    pub async fn admits(&mut self, url: &Url, scope: &Scope) -> Result<bool> {
        let finding = self.objection(url, scope).await?;
        if let Some(finding) = &finding {
            self.count(url, finding);
        }
        Ok(finding.is_none())
    }

    /// Why [`Self::admits`] would not admit the page. Nothing is counted.
    #[doc(hidden)]
    pub async fn objection(&mut self, url: &Url, scope: &Scope) -> Result<Option<Finding>> {
        Ok(
            match unrequestable(url).or_else(|| Some(Finding::new(Outcome::Excluded, scope.objection(url)?)))
            {
                Some(finding) => Some(finding),
                None if Site::of(url) == *self.site => match self.known_disallowed(url).await? {
                    None => self.stored_tdm_objection(url).await?,
                    finding => finding,
                },
                None => None,
            },
        )
    }
}

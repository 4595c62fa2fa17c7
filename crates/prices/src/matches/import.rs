//! The operator's own matches, from a list.

use mannerly_rules::match_list::{ListedMatch, ListedOffer};
use mannerly_store::Result;

use super::pairs::Pair;
use super::{MatchDecision, MatchError, MatchedOffer, Matches};
use crate::pages::offer_id::OfferId;

/// What became of a list's rows.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ImportedMatches {
    /// How many pairs were joined.
    pub joined: usize,
    /// How many were refused, as their rows said.
    pub refused: usize,
    /// How many stood that way already.
    pub unchanged: usize,
    /// The line of each row that could not be used, and why.
    pub bad_rows: Vec<(usize, String)>,
}

impl Matches<'_> {
    /// A bad row stops no other. Importing a list again changes nothing.
    pub async fn import(self, rows: &[ListedMatch]) -> Result<ImportedMatches> {
        let mut done = ImportedMatches::default();
        for row in rows {
            let (a, b) = match &row.offers {
                Ok([a, b]) => (a, b),
                Err(fault) => {
                    done.bad_rows.push((row.line, fault.to_string()));
                    continue;
                }
            };
            match self.import_pair(a, b, row.is_refused).await {
                Ok(true) if row.is_refused => done.refused += 1,
                Ok(true) => done.joined += 1,
                Ok(false) => done.unchanged += 1,
                Err(MatchError::Store(error)) => return Err(error),
                Err(error) => done.bad_rows.push((row.line, error.to_string())),
            }
        }
        Ok(done)
    }

    async fn import_pair(
        self,
        a: &ListedOffer,
        b: &ListedOffer,
        is_refused: bool,
    ) -> std::result::Result<bool, MatchError> {
        let blank = Pair::new(self.listed_offer(a).await?, self.listed_offer(b).await?);
        if is_refused {
            return self.record(blank, MatchDecision::Refuse).await;
        }
        // An export has a row for every two offers of a product, and few of those need a match of their own.
        let product = self.product_of(&blank.a.id).await?;
        let is_joined = product.iter().any(|it| it.id == blank.b.id);
        let needs_nothing = is_joined && self.pair(&blank.ids()).await?.is_none_or(|it| it.verdict.is_none());
        Ok(!needs_nothing && self.record(blank, MatchDecision::Join).await?)
    }

    /// An id is good only in the store that gave it, so the name beside it is tried next.
    async fn listed_offer(self, listed: &ListedOffer) -> std::result::Result<MatchedOffer, MatchError> {
        let id = listed.id.as_deref().and_then(|id| id.parse::<OfferId>().ok());
        if let Some(id) = &id {
            match self.known_offer(id).await {
                Err(MatchError::NoSuchOffer(_)) => {}
                found => return found,
            }
        }
        self.offer_like(&listed.name, id.as_ref()).await
    }
}

//! [`Store`] and its released methods, which forward to the typed handles of the store, engine, news and
//! prices crates. New code uses those handles directly.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use jiff::Timestamp;
use mannerly_engine::{
    Agenda, Allowance, Allowances, Claim, ClaimId, Claims, LoggedRequest, OptOut, OptOuts, Outcome, Proof,
    Registration, Report, Reports, RequestLog, Run, Runs, Source, Sources,
};
use mannerly_extract::Offer;
use mannerly_news::{
    Article, ArticleId, ArticleRecord, Articles, Fate, LeaseState, Removal, Removals, Review, Showing,
    Stories, StoryPage, StoryQuery, SummarizerLease, SummarizerLeases, TokenBudget, TokenUsage,
};
use mannerly_prices::{
    Catalog, Changes, Period, Price, PricedProduct, Prices, ProductQuery, ProductSearch, ProductVisit,
};
use mannerly_rules::{Domain, Scope};
use mannerly_store::{Clock, Database, Items, Result};
use url::Url;

/// Everything the crawler remembers. Any number of processes can share one.
#[derive(Clone)]
pub struct Store(pub(crate) Database);

/// So that a `&Store` serves wherever a handle wants its database.
#[doc(hidden)]
impl Deref for Store {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.0
    }
}

impl Store {
    /// A store on the database `items`, whose records take their times from `clock`.
    pub fn new(items: Arc<dyn Items>, clock: Clock) -> Self {
        Self(Database::new(items, clock))
    }

    /// Makes every random choice repeatable, for a simulation. Workers on one store need seeds of their own.
    pub fn with_seed(self, seed: u64) -> Self {
        Self(self.0.with_seed(seed))
    }

    /// The time by the store's clock.
    pub fn now(&self) -> Timestamp {
        self.0.now()
    }

    /// How many sites have work left.
    pub async fn sites_with_work(&self) -> Result<usize> {
        Agenda::new(self).count().await
    }

    /// The id of the article that `url` leads to, by way of the redirects that were met.
    pub async fn article_id(&self, url: &Url) -> Result<ArticleId> {
        Articles::new(self).id_of(url).await
    }

    /// Takes down every article kept from `domain` and its subdomains, shown or not, and returns how
    /// many there were. If it is cut short, calling it again does the rest.
    pub async fn purge_articles(&self, domain: &Domain) -> Result<usize> {
        Articles::new(self).purge(domain).await
    }

    /// Keeps the article's text and review for good, or until its `unavailable_after`. `url` may be as
    /// listed or after redirects.
    pub async fn mark_shown(&self, url: &Url, keep: Option<Duration>) -> Result<Showing> {
        Articles::new(self).mark_shown(url, keep).await
    }

    /// Every kept article, in the order fetched. Unshown text ends at the time set when it was
    /// fetched, or sooner if `keep`, the policy's time now, is shorter.
    pub fn articles(
        &self,
        keep: Option<Duration>,
    ) -> impl Stream<Item = Result<Article>> + Send + Unpin + '_ {
        Articles::new(self).all(keep)
    }

    /// Like `articles`, each with its review.
    pub fn article_records(
        &self,
        keep: Option<Duration>,
    ) -> impl Stream<Item = Result<ArticleRecord>> + Send + Unpin + '_ {
        Articles::new(self).records(keep)
    }

    /// What became of one address, as in `store.fate(&ArticleId::of(&url), keep)`. `None` if it was
    /// never seen. A redirect is reported, not followed.
    pub async fn fate(&self, id: &ArticleId, keep: Option<Duration>) -> Result<Option<Fate>> {
        Articles::new(self).fate(id, keep).await
    }

    /// Stores how far the review of a waiting article has come. Says whether the article was still
    /// waiting: a review never brings back what has expired or been taken down, nor changes a verdict.
    pub async fn save_review(&self, id: &ArticleId, review: &Review) -> Result<bool> {
        Articles::new(self).save_review(id, review).await
    }

    /// Up to `limit` changes after `cursor`. The cursor 0 gives all that are kept.
    pub async fn changes(&self, cursor: u64, limit: usize) -> Result<Changes> {
        Catalog::new(self).changes(cursor, limit).await
    }

    /// The number of the latest change, which as a cursor gives only what happens from now on.
    pub async fn last_change_number(&self) -> Result<u64> {
        Catalog::new(self).last_change_number().await
    }

    /// `None` if no price has been seen for it.
    pub async fn product(&self, query: &ProductQuery, period: Period) -> Result<Option<PricedProduct>> {
        Catalog::new(self).product(query, period).await
    }

    /// Up to `limit` pages that have a word starting with each word of `text`; any page, if it is blank.
    pub async fn search_products(
        &self,
        text: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<ProductSearch> {
        Catalog::new(self).search(text, after, limit).await
    }

    /// A publisher's opt-out or takedown request, waiting or settled.
    pub async fn claim(&self, id: &ClaimId) -> Result<Option<Claim>> {
        Claims::new(self).get(id).await
    }

    /// Stores what `change` makes of the claim and returns it, unless that is `None`.
    /// `change` runs again whenever someone else wrote first.
    pub async fn change_claim(
        &self,
        id: &ClaimId,
        change: impl FnMut(Option<Claim>) -> Option<Claim>,
    ) -> Result<Option<Claim>> {
        Claims::new(self).change(id, change).await
    }

    /// Oldest first.
    pub async fn waiting_claims(&self) -> Result<Vec<Claim>> {
        Claims::new(self).waiting().await
    }

    /// Oldest first.
    pub async fn settled_claims(&self) -> Result<Vec<Claim>> {
        Claims::new(self).settled().await
    }

    /// Uses one of the `limit` that `name` has in the `period` from its first use.
    pub async fn spend_allowance(&self, name: &str, limit: u32, period: Duration) -> Result<Allowance> {
        Allowances::new(self).spend(name, limit, period).await
    }

    /// Says whether the domain was new to the list.
    pub async fn add_opt_out(&self, domain: &Domain) -> Result<bool> {
        OptOuts::new(self).add(domain).await
    }

    /// Like `add_opt_out`, with a note of who asked the operator for it.
    pub async fn add_opt_out_asked_by(&self, domain: &Domain, asked_by: Option<String>) -> Result<bool> {
        OptOuts::new(self).add_asked_by(domain, asked_by).await
    }

    /// Like `add_opt_out`, for a publisher's claim.
    pub async fn add_claimed_opt_out(&self, domain: &Domain, claim: &Claim, proof: Proof) -> Result<bool> {
        OptOuts::new(self).add_claimed(domain, claim, proof).await
    }

    /// Waits up to a minute for a request to `domain` that was sent before its opt-out, and whose
    /// page may yet be kept. Says whether there is none left.
    pub async fn wait_for_last_request(&self, domain: &Domain) -> Result<bool> {
        OptOuts::new(self).wait_for_last_request(domain).await
    }

    /// Says whether the domain was on the list.
    pub async fn remove_opt_out(&self, domain: &Domain) -> Result<bool> {
        OptOuts::new(self).remove(domain).await
    }

    /// The domains that are opted out now.
    pub async fn opt_outs(&self) -> Result<Vec<OptOut>> {
        OptOuts::new(self).all().await
    }

    /// The opt-out that covers `url`, as of now.
    pub async fn opt_out_for(&self, url: &Url) -> Result<Option<OptOut>> {
        OptOuts::new(self).covering(url).await
    }

    /// Every price, page by page, and oldest first within a page.
    pub fn prices(&self) -> impl Stream<Item = Result<Price>> + Send + Unpin + '_ {
        Prices::new(self).all()
    }

    /// `None` if the address has never had its turn.
    pub async fn product_visit(&self, url: &Url) -> Result<Option<ProductVisit>> {
        Prices::new(self).last_visit(url).await
    }

    /// Records what an address offered at a time, by the same rules as a visit, for prices that were
    /// seen elsewhere. Give a page's looks oldest first: one that is not the latest changes nothing.
    pub async fn import_prices(&self, url: &Url, at: Timestamp, offers: &[Offer]) -> Result<Outcome> {
        Prices::new(self).import(url, at, offers).await
    }

    /// Removes the pages, histories, changes and index entries of a domain and its subdomains, and
    /// returns how many pages had prices. If it is cut short, calling it again finishes the work.
    pub async fn purge_prices(&self, domain: &Domain) -> Result<usize> {
        Prices::new(self).purge(domain).await
    }

    /// The outcomes of `run`, summed over its sites.
    pub async fn report(&self, run: &Run) -> Result<Report> {
        Reports::new(self).of_run(run).await
    }

    /// Site by site, oldest first.
    pub fn requests(&self) -> impl Stream<Item = Result<LoggedRequest>> + Send + Unpin + '_ {
        RequestLog::new(self).all()
    }

    /// The run that is going, or else the last one.
    pub async fn latest_run(&self) -> Result<Option<Run>> {
        Runs::new(self).latest().await
    }

    /// Whether all crawling has been stopped with `set_paused`.
    pub async fn is_paused(&self) -> Result<bool> {
        Runs::new(self).is_paused().await
    }

    /// Stops or restarts all crawling. A run that is going keeps its place.
    pub async fn set_paused(&self, paused: bool) -> Result<()> {
        Runs::new(self).set_paused(paused).await
    }

    /// Registers a source. One that is already there keeps its patterns unless `scope` gives new ones.
    pub async fn add_source(&self, url: &Url, as_typed: &str, scope: Option<&Scope>) -> Result<Registration> {
        let registration = Sources::new(self).add(url, as_typed, scope).await?;
        if registration == Registration::Rescoped {
            Prices::new(self).apply_patterns(url).await?;
        }
        Ok(registration)
    }

    /// All sources, by site.
    pub async fn sources(&self) -> Result<Vec<Source>> {
        Sources::new(self).all().await
    }

    /// What was kept from the source stays. Offers that no other source lists are marked as gone.
    pub async fn remove_source(&self, source: &Source) -> Result<()> {
        Prices::new(self).remove_source(source).await.map(drop)
    }

    /// Leaves the source out of runs until `resume_source`.
    pub async fn pause_source(&self, source: &Source) -> Result<()> {
        Sources::new(self).pause(source).await
    }

    /// Ends a pause, gives a rejected source another first look, and wakes its resting pages.
    pub async fn resume_source(&self, source: &Source) -> Result<()> {
        Prices::new(self).resume_source(source).await.map(drop)
    }

    /// The source that was registered with exactly this address.
    pub async fn source_at(&self, url: &Url) -> Result<Option<Source>> {
        Sources::new(self).at(url).await
    }

    /// Takes the summarizer's lease for `period`, during the run numbered `run`.
    pub async fn take_desk(&self, run: u64, period: Duration) -> Result<LeaseState> {
        SummarizerLeases::new(self).take(run, period).await
    }

    /// Extends the summarizer's lease by `period`. Says whether it was still ours.
    pub async fn renew_desk(&self, held: &SummarizerLease, period: Duration) -> Result<bool> {
        SummarizerLeases::new(self).renew(held, period).await
    }

    /// Frees the summarizer's lease: at once, or after `rest`, unless a run later than the one numbered `run`
    /// begins first.
    pub async fn leave_desk(&self, held: SummarizerLease, run: u64, rest: Option<Duration>) -> Result<()> {
        SummarizerLeases::new(self).release(held, run, rest).await
    }

    /// Up to `limit` removals after the one numbered `after`, oldest first.
    pub async fn removals(&self, after: u64, limit: usize) -> Result<Vec<Removal>> {
        Removals::new(self).after(after, limit).await
    }

    /// How much of today's model budget is used or reserved, by all processes.
    pub async fn tokens_spent_today(&self) -> Result<u64> {
        TokenUsage::new(self).spent_today().await
    }

    /// A handle for spending up to `budget` tokens a day. Tokens that it has reserved stay spent unless it is
    /// closed.
    pub fn token_purse(&self, budget: u64) -> TokenBudget<'_> {
        TokenUsage::new(self).budget(budget)
    }

    /// The stories for the app, newest first. `keep` is as for `articles`.
    pub async fn stories(&self, query: &StoryQuery, keep: Option<Duration>) -> Result<StoryPage> {
        Stories::new(self).newest(query, keep).await
    }

    /// The articles whose summaries were held back, newest first. Each review has its reason.
    pub async fn held_summaries(
        &self,
        limit: usize,
        after: Option<String>,
        keep: Option<Duration>,
    ) -> Result<StoryPage> {
        Stories::new(self).held(limit, after, keep).await
    }

    /// Finds the original of a duplicate: the first kept article that was recently indexed under any of
    /// `marks` and passes `is_original`. If there is none, indexes `id` under them. Only a hash of each mark
    /// is stored.
    pub async fn original_or_note(
        &self,
        id: &ArticleId,
        marks: &[String],
        keep: Option<Duration>,
        is_original: impl Fn(&ArticleRecord) -> bool,
    ) -> Result<Option<ArticleRecord>> {
        Stories::new(self).original_or_note(id, marks, keep, is_original).await
    }

    /// The articles that wait for a summary, newest first, except those put off in the run numbered `run`.
    /// Those put off earlier come last, so that a few which always fail cannot hold up the rest.
    pub fn waiting_articles(
        &self,
        run: u64,
        keep: Option<Duration>,
    ) -> impl Stream<Item = Result<ArticleRecord>> + Send + Unpin + '_ {
        Stories::new(self).waiting(run, keep)
    }

    /// How many articles wait for a summary.
    pub async fn count_waiting_articles(&self) -> Result<usize> {
        Stories::new(self).count_waiting().await
    }

    /// Leaves a waiting article alone until a run later than the one numbered `run`.
    pub async fn put_off_summary(&self, article: &Article, run: u64) -> Result<()> {
        Stories::new(self).put_off(article, run).await
    }

    /// Removes the article or the product page that is known by `url`, and keeps it from being kept again
    /// under any of its addresses. Says whether anything was kept. If it is cut short, calling it again does the rest.
    pub async fn take_down(&self, url: &Url) -> Result<bool> {
        self.takedowns().take_down(url).await
    }

    /// Like `take_down`, for an id that `fate` knows.
    pub async fn take_down_by_id(&self, id: &ArticleId) -> Result<bool> {
        Articles::new(self).take_down_by_id(id).await
    }

    /// `url`, and every other address that taking it down would remove or block.
    pub async fn takedown_reach(&self, url: &Url) -> Result<Vec<Url>> {
        self.takedowns().reach(url).await
    }
}

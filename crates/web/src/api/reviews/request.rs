//! A publisher's request, as the operator's program reads it.

use mannerly_crawl::{Channel, Claim, ClaimState, DeliveryState, Proof, Target};
use mannerly_publisher::{ClaimService, Handled, Outcome, Standing};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::Problem;
use crate::api::takedowns::KeptPage;
use crate::api::time::Time;

/// The subject and the message are a stranger's words.
#[derive(Serialize, ToSchema)]
pub(crate) struct PublisherRequest {
    id: String,
    received_at: Time,
    #[schema(required)]
    settled_at: Option<Time>,
    /// `mail` or `web`.
    #[schema(value_type = String)]
    channel: Channel,
    /// The mail address given, whether or not it is genuine.
    #[schema(required)]
    sender: Option<String>,
    /// The mail did come from the sender's domain.
    authenticated: bool,
    subject: String,
    /// The start of what the sender wrote.
    message: String,
    /// Where the whole mail is.
    #[schema(required)]
    original: Option<String>,
    /// `waiting`, `under_way`, `done`, `granted_in_part`, `lifted` or `dismissed`.
    #[schema(value_type = String)]
    outcome: Outcome,
    /// Why it waits for a person.
    reasons: Vec<String>,
    asks: Vec<PublisherAsk>,
}

#[derive(Serialize, ToSchema)]
struct PublisherAsk {
    /// `opt_out`, `purge` or `takedown`.
    kind: &'static str,
    /// A domain, or a page's address.
    target: String,
    /// `waiting`, `declined`, `under_way`, `done` or `lifted`. A finished takedown is `removed`, `removed_in_part`,
    /// `removed_earlier`, `nothing_kept` or `blocked`.
    #[schema(value_type = String)]
    outcome: Standing,
    /// As in an opt-out. Null unless it was granted.
    #[schema(required, value_type = Option<String>)]
    verified_by: Option<Proof>,
    #[schema(required)]
    done_at: Option<Time>,
    /// The kept pages that a takedown which found nothing may have meant. Only when one request is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    nearest: Option<Vec<KeptPage>>,
}

impl PublisherRequest {
    pub(super) async fn of(claim: Claim, service: &ClaimService) -> Result<Self, Problem> {
        let progress = service.progress(claim).await?;
        let asks = progress.asks().map(|(ask, outcome)| {
            let (kind, target) = match &ask.target {
                Target::OptOut(domain) => {
                    (if ask.is_purge { "purge" } else { "opt_out" }, domain.to_string())
                }
                Target::Takedown(url) => ("takedown", url.to_string()),
            };
            let (verified_by, done_at) = (ask.proof, ask.done_at.map(Time));
            PublisherAsk { kind, target, outcome, verified_by, done_at, nearest: None }
        });
        let (asks, outcome) = (asks.collect(), progress.outcome());
        let claim = progress.claim;
        Ok(Self {
            id: claim.id.to_string(),
            received_at: Time(claim.received_at),
            settled_at: claim.settled_at.map(Time),
            channel: claim.channel,
            sender: claim.sender,
            authenticated: claim.authenticated,
            subject: claim.subject,
            message: claim.message,
            original: claim.original,
            outcome,
            reasons: if outcome == Outcome::Waiting { claim.reasons } else { Vec::new() },
            asks,
        })
    }

    /// Finding the nearest pages reads a site's whole list, so a list of requests goes without.
    pub(super) async fn with_nearest(claim: Claim, service: &ClaimService) -> Result<Self, Problem> {
        let mut request = Self::of(claim.clone(), service).await?;
        for (shown, ask) in request.asks.iter_mut().zip(&claim.asks) {
            if ask.is_unmatched() && claim.state == ClaimState::Waiting {
                shown.nearest = Some(service.nearest_kept(ask).await?.into_iter().map(Into::into).collect());
            }
        }
        Ok(request)
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct HandledRequest {
    /// As it stands now. One that is `under_way` is finished within minutes, with no further call.
    request: PublisherRequest,
    /// Why a letter or a notice was not sent. What the request records was done all the same.
    unsent: Vec<String>,
}

impl HandledRequest {
    pub(super) async fn of(handled: Handled, service: &ClaimService) -> Result<Self, Problem> {
        let mut unsent: Vec<String> = handled.unsent.iter().map(ToString::to_string).collect();
        let claim = handled.claim;
        let is_owed = claim.reply != DeliveryState::Unwanted
            && claim.state != ClaimState::Dismissed
            && !handled.is_repeat;
        if is_owed && !service.can_reply() {
            unsent.push("the sender got no reply, as this server has no way to send mail".to_owned());
        }
        Ok(Self { request: PublisherRequest::of(claim, service).await?, unsent })
    }
}

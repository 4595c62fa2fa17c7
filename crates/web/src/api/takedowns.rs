//! Takedowns by address, of articles and of product pages.

use axum::Json;
use axum::extract::State;
use mannerly_crawl::{Takedown, TakedownFinding};
use mannerly_rules::parse_address;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::JsonBody;
use super::{Api, Problem};

const NEAREST: usize = 5;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedTakedown {
    /// Any address that the page is known by.
    url: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct TakenDown {
    /// `removed`, `removed_earlier`, `nothing_kept`, or `removed_in_part` if other pages have the address too.
    /// In every case the address is blocked.
    #[schema(value_type = String)]
    outcome: TakedownFinding,
    /// The addresses under which the pages that this call removed were kept.
    removed: Vec<String>,
    /// With `nothing_kept` and `removed_in_part`: pages of the site that may have been meant, and are still kept.
    nearest: Vec<KeptPage>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct KeptPage {
    #[schema(format = "uri")]
    url: String,
    #[schema(required)]
    title: Option<String>,
}

impl From<mannerly_crawl::KeptPage> for KeptPage {
    fn from(page: mannerly_crawl::KeptPage) -> Self {
        Self { url: page.url.into(), title: page.title }
    }
}

/// Take down an article or a product page by its address
///
/// Removes all that was kept from it, for good, and it is never fetched again. Safe to repeat.
#[utoipa::path(post, path = "/v1/takedowns", operation_id = "takeDownAddress", tag = "operator",
    request_body = WantedTakedown, responses(
    (status = 200, description = "The address is blocked, and what was kept there is gone", body = TakenDown),
    (status = 400, description = "The body is malformed"),
    (status = 503, description = "It was cut short, or the store is not answering; send it again"),
))]
pub(super) async fn add(
    State(api): State<Api>,
    JsonBody(wanted): JsonBody<WantedTakedown>,
) -> Result<Json<TakenDown>, Problem> {
    let url = parse_address(&wanted.url).map_err(Problem::in_field("url"))?;
    let takedowns = api.store.takedowns();
    let take_down = async {
        let takedown = takedowns.take_down_address(&url).await?;
        let (removed, nearest) = match &takedown {
            Takedown::Removed(removed) => (&removed[..], Vec::new()),
            Takedown::RemovedEarlier => (&[][..], Vec::new()),
            Takedown::RemovedInPart(removed) => (&removed[..], takedowns.nearest_kept(&url, NEAREST).await?),
            _ => (&[][..], takedowns.nearest_kept(&url, NEAREST).await?),
        };
        Ok(Json(TakenDown {
            removed: removed.iter().map(ToString::to_string).collect(),
            nearest: nearest.into_iter().map(KeptPage::from).collect(),
            outcome: takedown.into(),
        }))
    };
    api.in_time(take_down).await.ok_or_else(|| Problem::unfinished("the takedown was cut short"))?
}

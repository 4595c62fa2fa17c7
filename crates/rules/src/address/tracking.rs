//! Query parameters that say how a reader came to a page, not which page it is.
//!
//! A name wrongly listed here merges different pages, which is worse than fetching one page twice.

const PREFIXES: &[&str] = &["utm_", "at_", "ns_", "mtm_", "itm_", "hsa_", "piwik_", "matomo_", "wt.", "__hs"];

const NAMES: &str = "\
    __twitter_impression _branch_match_id _ga _gl _hsenc _hsmi _kx _openstat cjevent ck_subscriber_id cmp cmpid \
    dclid ef_id epik fb_action_ids fb_action_types fb_ref fb_source fbclid ftag gad_campaignid gad_source \
    gbraid gclid gclsrc guccounter guce_referrer guce_referrer_sig hsctatracking icid igsh igshid intcid \
    intcmp irclickid ito li_fat_id mbid mc_cid mc_eid mibextid mkt_tok msclkid ncid ocid oly_anon_id \
    oly_enc_id pk_campaign pk_cid pk_content pk_keyword pk_kwd pk_medium pk_source rb_clickid ref_src ref_url \
    s_cid s_kwcid smid smtyp sr_share srsltid traffic_source ttclid twclid vero_conv vero_id wbraid wickedid \
    wt_mc wt_zmc xtor yclid ysclid";

/// These also name products and pages, so they count only with a channel for a value. Not `feed`,
/// `output` or `mod`: `/?feed=rss` is a feed, and not the home page.
const GENERIC_NAMES: &str = "\
    campaign feedtype from maca medium origin partner ref referer referrer share source src via";

const CHANNELS: &str = "\
    atom bluesky email facebook fb feed feedburner feedly feeds flipboard google googlenews home homepage hp \
    instagram linkedin mastodon newsletter reddit rss share sitemap social telegram twitter whatsapp";

/// Takes the name and value in lower case.
pub(super) fn is_tracking(name: &str, value: &str) -> bool {
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || lists(NAMES, name)
        || (lists(GENERIC_NAMES, name) && is_channel(value))
}

/// The few that can mean nothing else. Takes the name in lower case.
pub(super) fn is_campaign(name: &str) -> bool {
    name.starts_with("utm_")
        || lists("_ga _gl fbclid gad_source gbraid gclid mc_cid mc_eid msclkid srsltid wbraid", name)
}

/// Feeds vary the word freely: `rss2`, `rss_world`, `en-rss-top`.
fn is_channel(value: &str) -> bool {
    lists(CHANNELS, value)
        || value.split(['-', '_', '.']).any(|word| lists("rss rss2 rssfeed newsletter", word))
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

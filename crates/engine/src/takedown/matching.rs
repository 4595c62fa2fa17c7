//! Which of a site's kept pages an address stands for. Nothing here touches the store.

use std::collections::{BTreeSet, HashSet};

use mannerly_rules::{Site, address_key};
use mannerly_store::Fingerprint;
use serde::{Deserialize, Serialize};
use url::Url;

use super::address::LooseAddress;

/// How many texts one page may have: it may be edited between fetches at two addresses.
const VERSIONS: usize = 2;

/// What tells a kept page from the others of its site. It holds none of the page's words.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Identity {
    pub url: Url,
    /// The other addresses that it is said to have, such as its canonical one. They may be wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Url>,
    pub(super) title_digest: Option<String>,
    pub(super) text_digest: Option<String>,
}

impl Identity {
    /// A claim to a home page, or to an address on another site, is dropped.
    pub fn new(url: &Url, claims: &[Url], title: Option<&str>, text: Option<&str>) -> Self {
        let (site, mut known) = (Site::of(url), HashSet::from([LooseAddress::of(url)]));
        let is_credible = |claim: &&Url| {
            let loose = LooseAddress::of(claim);
            Site::of(claim) == site && !loose.is_home() && known.insert(loose)
        };
        let digest = |words: &str| Fingerprint::of(words).short();
        Self {
            url: url.clone(),
            claims: claims.iter().filter(is_credible).cloned().collect(),
            title_digest: title.map(digest),
            text_digest: text.map(digest),
        }
    }
}

/// A site's kept pages.
pub(super) struct Pages(Vec<Page>);

struct Page {
    identity: Identity,
    address: LooseAddress,
    claims: Vec<LooseAddress>,
}

/// All that one takedown covers.
#[derive(Default)]
pub(super) struct Match {
    pub(super) pages: Vec<Identity>,
    /// Some other page has one of their addresses too, and a person must decide on it.
    pub(super) has_look_alikes: bool,
    /// Those asked for, the pages' own, and those of their claims that no other page shares.
    pub(super) addresses: Vec<Url>,
    /// Those of `addresses` that different pages give as their own.
    pub(super) shared: Vec<Url>,
    /// Digests of the pages' texts. One that other pages have too is the site's boilerplate, and is left out.
    pub(super) text_digests: Vec<String>,
}

impl Pages {
    pub(super) fn new(identities: impl IntoIterator<Item = Identity>) -> Self {
        let page = |identity: Identity| Page {
            address: LooseAddress::of(&identity.url),
            claims: identity.claims.iter().map(LooseAddress::of).collect(),
            identity,
        };
        Self(identities.into_iter().map(page).collect())
    }

    /// The pages that `asked` stand for, and those that their own addresses stand for in turn.
    pub(super) fn find(&self, asked: &[Url]) -> Match {
        let (mut found, mut taken, mut tried) = (Match::default(), BTreeSet::new(), HashSet::new());
        let mut waiting: Vec<Url> = asked.iter().rev().cloned().collect();
        while let Some(url) = waiting.pop() {
            let address = LooseAddress::of(&url);
            if !tried.insert(address.clone()) {
                continue;
            }
            if self.is_shared(&address) {
                found.shared.push(url.clone());
            }
            for position in self.positions_of(&url).into_iter().filter(|position| taken.insert(*position)) {
                let Page { identity, claims, .. } = &self.0[position];
                let trusted = identity.claims.iter().zip(claims).filter(|(_, claim)| !self.is_shared(claim));
                waiting.extend(trusted.map(|(url, _)| url).chain([&identity.url]).cloned());
                found.pages.push(identity.clone());
            }
            found.addresses.push(url);
        }
        let left = || {
            self.0.iter().enumerate().filter(|(position, _)| !taken.contains(position)).map(|(_, page)| page)
        };
        let own: Vec<_> =
            found.pages.iter().map(|page| &page.url).chain(asked).map(LooseAddress::of).collect();
        let has_their_address = |page: &Page| {
            own.contains(&page.address)
                || page.claims.iter().any(|claim| claim.names_one_page() && own.contains(claim))
        };
        found.has_look_alikes = left().any(has_their_address);
        let others: HashSet<_> = left().filter_map(|page| page.identity.text_digest.as_ref()).collect();
        let digests = found.pages.iter().filter_map(|page| page.text_digest.clone());
        found.text_digests = digests.filter(|digest| !others.contains(digest)).collect();
        found
    }

    /// The positions of the pages that match the address, as loosely as still gives only one page.
    fn positions_of(&self, url: &Url) -> Vec<usize> {
        let address = LooseAddress::of(url);
        let claimed = self.claimants(&address);
        let mut widest = self.positions(|page| page.addresses().any(|own| own.may_be(&address)));
        widest.extend(&claimed);
        let readings = [widest, claimed, self.positions(|page| page.address == address)];
        let one = readings.into_iter().find(|positions| self.are_one_page(positions, &address));
        one.unwrap_or_else(|| self.positions(|page| address_key(&page.identity.url) == address_key(url)))
    }

    fn claimants(&self, address: &LooseAddress) -> Vec<usize> {
        self.positions(|page| page.addresses().any(|own| own == address))
    }

    fn is_shared(&self, address: &LooseAddress) -> bool {
        !self.are_one_page(&self.claimants(address), address)
    }

    fn positions(&self, fits: impl Fn(&Page) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|position| fits(&self.0[*position])).collect()
    }

    fn are_one_page(&self, positions: &[usize], address: &LooseAddress) -> bool {
        let identities = || positions.iter().map(|position| &self.0[*position].identity);
        let titles: HashSet<_> = identities().filter_map(|page| page.title_digest.as_ref()).collect();
        // A page whose text is not known counts as a version of its own.
        let texts: HashSet<_> =
            identities().map(|page| page.text_digest.as_deref().unwrap_or(page.url.as_str())).collect();
        // The pages of a section may share its title as well as its address.
        let is_a_page = address.names_one_page()
            || positions.iter().all(|position| self.0[*position].address == *address);
        texts.len() <= 1 || (is_a_page && titles.len() == 1 && texts.len() <= VERSIONS)
    }
}

impl Page {
    fn addresses(&self) -> impl Iterator<Item = &LooseAddress> {
        self.claims.iter().chain([&self.address])
    }
}

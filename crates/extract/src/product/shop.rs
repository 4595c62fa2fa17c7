//! What a page says of its shop: its name, and where in it the page is.

use std::collections::HashSet;

use super::graph::{Graph, Item, Kind};
use super::page::{NameMatch, Page, words};

const MAX_CRUMBS: usize = 16;
#[rustfmt::skip]
const HOME: [&str; 24] = [
    "home", "homepage", "home page", "start", "hjem", "forside", "forsiden", "hem", "startsida", "startsidan",
    "startside", "etusivu", "koti", "heim", "forsíða", "startseite", "accueil", "inicio", "início", "главная",
    "strona główna", "головна", "sākums", "首页",
];

/// The name of the site, or else of the organisation that runs it.
pub(super) fn name<'g>(graph: &'g Graph, page: &Page) -> Option<&'g str> {
    let of_kind = |kind| graph.items().filter(move |item| item.kind() == kind && !item.is_secondary());
    // A site that wraps the whole page collects the names that have no scope of their own.
    let site = of_kind(Kind::Site)
        .find_map(|site| site.text("name").filter(|it| page.name_match(it) != NameMatch::Exact));
    site.or_else(|| {
        let roles = ["brand", "manufacturer", "seller", "offeredby", "author"];
        let held = graph.items().flat_map(|item| roles.into_iter().flat_map(move |role| item.children(role)));
        let others: HashSet<usize> = held.map(|item| item.index).collect();
        let is_shop =
            |item: &Item| item.text("url").map_or(!others.contains(&item.index), |it| page.is_home(it));
        of_kind(Kind::Organization).filter(is_shop).find_map(|item| item.text("name"))
    })
}

struct Crumb<'g> {
    name: &'g str,
    link: Option<&'g str>,
    position: Option<u32>,
}

/// The first breadcrumb that names a category, without the front page and the product itself.
pub(super) fn breadcrumb<'g>(
    graph: &'g Graph,
    page: &Page,
    product: Option<&str>,
    shop: Option<&str>,
) -> Vec<&'g str> {
    let lists = graph.items().filter(|item| item.kind() == Kind::Breadcrumbs);
    let lists = lists.map(|list| trail(list.children("itemlistelement")));
    let loose = trail(graph.items().filter(|item| item.kind() == Kind::Crumb));
    let is_named =
        |crumb: &Crumb, name: Option<&str>| name.is_some_and(|name| words(name) == words(crumb.name));
    let categories = |mut crumbs: Vec<Crumb<'g>>| {
        let has_links = crumbs.iter().any(|crumb| crumb.link.is_some());
        crumbs.pop_if(|last| match last.link {
            Some(link) => page.address(link).is_some_and(|address| page.is_at(&address)),
            None => has_links && page.name_match(last.name) != NameMatch::None,
        });
        // Further down, "Home" is a department.
        let is_home = |first: &Crumb| {
            HOME.contains(&words(first.name).trim())
                || first.link.is_some_and(|link| page.is_home(link))
                || is_named(first, shop)
        };
        if crumbs.first().is_some_and(is_home) {
            crumbs.remove(0);
        }
        crumbs.retain(|crumb| !is_named(crumb, product) && page.name_match(crumb.name) != NameMatch::Exact);
        crumbs.dedup_by_key(|crumb| crumb.name);
        crumbs.into_iter().map(|crumb| crumb.name).collect::<Vec<_>>()
    };
    lists.chain([loose]).map(categories).find(|names| !names.is_empty()).unwrap_or_default()
}

fn trail<'g>(items: impl Iterator<Item = Item<'g>>) -> Vec<Crumb<'g>> {
    let crumb = |item: Item<'g>| {
        let target = item.children("item").next();
        let name = item.text("name").or_else(|| item.text("title")).or_else(|| target?.text("name"))?;
        let link = item.text("item").or_else(|| item.text("url"));
        let link = link.or_else(|| target?.text("url")).or_else(|| target?.text("@id"));
        let position = item.text("position").and_then(|position| position.parse().ok());
        (!words(name).is_empty()).then_some(Crumb { name, link, position })
    };
    let mut crumbs: Vec<Crumb> = items.take(MAX_CRUMBS).filter_map(crumb).collect();
    if crumbs.iter().all(|crumb| crumb.position.is_some()) {
        crumbs.sort_by_key(|crumb| crumb.position);
    }
    crumbs
}

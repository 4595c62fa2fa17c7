//! Which pages are visited when a run has no room for all.

use super::*;

fn date_pages(world: &World, pages: usize, lastmod: impl Fn(usize) -> String) {
    let entry =
        |page| format!("<url><loc>https://a.test/{page}</loc><lastmod>{}</lastmod></url>", lastmod(page));
    let entries: String = (0..pages).map(entry).collect();
    world.sites.serve("a.test/sitemap.xml", ok(format!("<urlset>{entries}</urlset>")));
}

/// An hour from now, which is after the last run and before the next.
fn soon(world: &World) -> String {
    format!("{:.0}", world.store.now() + DAY / 24)
}

#[tokio::test(start_paused = true)]
async fn endless_new_pages_do_not_starve_the_old() {
    let world = World::prices("fetch.max_pages = 5");
    shop(&world, "a.test", 1).await;
    world.crawl().await;
    let mut visited = Vec::new();
    for day in 1..20 {
        list(&world, "a.test/sitemap.xml", (0..10 * day).map(|page| format!("a.test/{page}")), sitemap);
        visited.extend(next_day(&world).await);
    }
    assert!(visited.contains(&0));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_changes_is_visited_more_often_even_behind_a_redirect() {
    let world = World::prices("fetch.max_pages = 4");
    shop(&world, "a.test", 20).await;
    world.sites.serve("a.test/9", redirect(301, "/lively"));
    let mut visited = Vec::new();
    for day in 0..45 {
        for page in ["a.test/3", "a.test/lively"] {
            world.sites.serve(page, product(&(100 + day).to_string()));
        }
        visited.extend(next_day(&world).await);
    }
    let count = |page| visited[100..].iter().filter(|it| **it == page).count();
    let quiet: Vec<usize> = (0..20).filter(|page| ![3, 9].contains(page)).map(count).collect();
    assert!(quiet.iter().all(|it| *it > 0 && 2 * it <= count(3).min(count(9))), "{visited:?}");
}

#[tokio::test(start_paused = true)]
async fn lastmod_leads_until_it_proves_worthless_and_again_once_it_is_honest() {
    let world = World::prices("fetch.max_pages = 10");
    shop(&world, "a.test", 50).await;
    let dates = |moved: &dyn Fn(usize) -> bool| {
        date_pages(&world, 50, |page| if moved(page) { soon(&world) } else { "2020-01-01".to_owned() })
    };
    // The page that was visited last is the last that would be visited again.
    let is_followed = async |last: &[usize], price: usize| {
        let page = *last.last().unwrap();
        world.sites.serve(&format!("a.test/{page}"), product(&price.to_string()));
        dates(&|it| it == page);
        next_day(&world).await.contains(&page)
    };
    assert!(is_followed(&days(&world, 5).await, 101).await);

    let mut visited = Vec::new();
    for _ in 0..12 {
        dates(&|page| page < 10);
        visited.extend(next_day(&world).await);
    }
    assert!(visited[..10].iter().filter(|page| **page < 10).count() >= 9);
    assert!(visited[60..].iter().filter(|page| **page < 10).count() < 30, "{visited:?}");
    assert!(visited[30..].iter().collect::<BTreeSet<_>>().len() == 50, "{visited:?}");

    dates(&|_| false);
    assert!(is_followed(&days(&world, 8).await, 102).await);
}

#[tokio::test(start_paused = true)]
async fn a_date_covers_its_whole_day_a_failure_sees_nothing_and_the_far_future_is_ignored() {
    let world = World::prices("fetch.max_pages = 2");
    shop(&world, "a.test", 10).await;
    days(&world, 5).await;
    let today = world.store.now().strftime("%F").to_string();
    date_pages(&world, 10, |page| match page {
        8 => "2099-01-01".to_owned(),
        9 => today.clone(),
        _ => "2020-01-01".to_owned(),
    });
    world.sites.serve("a.test/9", status(500));
    let visited = next_day(&world).await;
    assert!(visited.contains(&9) && !visited.contains(&8), "{visited:?}");
    world.sites.serve("a.test/9", product("90"));
    assert!(next_day(&world).await.contains(&9));
    assert!(!next_day(&world).await.contains(&9));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_had_a_price_is_tried_in_every_run_for_two_weeks_and_resume_wakes_it() {
    for page in ["a.test/0", "a.test/moved"] {
        let world = World::prices("fetch.max_pages = 3");
        shop(&world, "a.test", 9).await;
        world.sites.serve("a.test/0", redirect(301, "/moved"));
        world.sites.serve(page, product("100"));
        days(&world, 3).await;
        world.sites.serve(page, ok(PLAIN));
        while !next_day(&world).await.contains(&0) {}
        for _ in 0..13 {
            assert!(next_day(&world).await.contains(&0));
        }
        assert_eq!(gone(&world, page).await, Some(GoneReason::Withdrawn));
        assert!(days(&world, 4).await.contains(&0));
        world.sites.serve(page, product("90"));
        assert!(!days(&world, 10).await.contains(&0));
        assert_eq!(Prices::new(&world.store).resume_source(&world.source("a.test/").await).await.unwrap(), 1);
        next_day(&world).await;
        assert_eq!((gone(&world, page).await, world.history(page).await.len()), (None, 2));
    }
}

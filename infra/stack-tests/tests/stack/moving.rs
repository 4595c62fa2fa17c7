//! Moving a bot from a folder to a stack and back, and its backup on either.

use std::time::Duration;

use crate::harness::{PROSE, TestStack, Websites};

#[tokio::test]
async fn a_bot_moves_to_a_stack_goes_on_there_with_no_article_fetched_twice_and_moves_back() {
    let (stack, web) = (TestStack::deploy(&[]).await, Websites::start().await);
    let policy = stack.write_policy("news", "pace = { delay = '1s', jitter = '0s' }\nfetch.timeout = '6s'");
    let paper = web.paper("paper", 2);
    stack.run_locally(&["sources", "add", &paper.source]).await;
    stack.run_locally(&["keys", "new"]).await;
    stack.run_locally(&["crawl"]).await;
    stack.run_locally(&["articles", "mark-shown", &paper.pages[0]]).await;
    let articles = stack.run_locally(&["export", "articles"]).await;

    assert!(stack.run_locally(&["move", "--to-stack", &stack.name]).await.contains("unshown texts"));
    assert_eq!(stack.run(&["export", "articles"]).await, articles);
    assert_eq!(stack.run(&["policy", "show"]).await, policy);
    assert_eq!(stack.run(&["keys", "show"]).await, stack.run_locally(&["keys", "show"]).await);
    let paper = web.paper("paper", 4);
    stack.run(&["crawl"]).await;
    assert_eq!(paper.page_requests().len(), 4);

    stack.run(&["backup", "bot.gz"]).await;
    stack.run(&["articles", "take-down", &paper.pages[0]]).await;
    stack.run(&["restore", "bot.gz"]).await;
    let articles = stack.run(&["export", "articles"]).await;
    assert_eq!(articles.lines().count(), 3);

    stack.run(&["move", "--to-data", "mannerly-data"]).await;
    assert_eq!(stack.run_locally(&["export", "articles"]).await, articles);
    let paper = web.paper("paper", 5);
    assert!(stack.refusal(&["crawl"]).await.contains("has moved to the folder"));
    stack.tick().await;
    stack.run_locally(&["crawl"]).await;
    let mut requested = paper.page_requests();
    requested.sort();
    assert_eq!(requested, paper.pages);
    assert!(paper.shortest_wait() >= Duration::from_secs(1));
    for (name, held) in stack.dump().await {
        assert!(!held.contains(PROSE) && !held.contains("AccessDenied"), "{name}");
    }
}

#[tokio::test]
async fn the_stores_of_each_release_move_to_a_stack_and_restore_into_one() {
    let stack = TestStack::deploy(&[]).await;
    let fixtures = format!("{}/../../crates/crawl/tests/formats", env!("CARGO_MANIFEST_DIR"));
    for (format, preset) in (1..=3).flat_map(|format| [(format, "news"), (format, "prices")]) {
        let (folder, what) =
            (format!("{format}-{preset}"), if preset == "news" { "articles" } else { "prices" });
        std::fs::create_dir(stack.path(&folder)).unwrap();
        std::fs::copy(format!("{fixtures}/{folder}.db"), stack.path(&folder).join("mannerly.db")).unwrap();
        let rows = stack.run_locally(&["--data", &folder, "export", what]).await;
        assert!(rows.lines().count() >= 2);
        // Paused, since its sites are not this test's.
        stack.run_locally(&["--data", &folder, "pause"]).await;
        stack.run_locally(&["--data", &folder, "backup", "bot.gz"]).await;

        stack.run_locally(&["--data", &folder, "move", "--to-stack", &stack.name]).await;
        assert_eq!(stack.run(&["export", what]).await, rows, "{folder}");
        stack.empty_tables().await;
        stack.run(&["restore", "bot.gz"]).await;
        assert_eq!(stack.export(what).await.len(), rows.lines().count(), "{folder}");
        stack.empty_tables().await;
    }
}

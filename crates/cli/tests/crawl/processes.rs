//! Several processes, and processes that are ended.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::operator::Operator;
use super::server::Server;

const ARTICLES: usize = 12;

async fn publication() -> (Server, Operator) {
    let (server, operator) =
        (Server::plain().await, Operator::new("news", "pace.delay = '400ms'\nfetch.timeout = '5s'"));
    let paths: Vec<String> = (0..ARTICLES).map(|number| format!("/{number}")).collect();
    operator.run(&["sources", "add", &server.publish(&paths)]).await;
    (server, operator)
}

async fn assert_all_kept_politely(server: &Server, operator: &Operator, repeats_allowed: usize) {
    assert_eq!(operator.export("articles").await.len(), ARTICLES);
    let pages = server.paths().into_iter().filter(|path| path[1..].parse::<usize>().is_ok()).count();
    assert!(pages <= ARTICLES + repeats_allowed, "{:?}", server.paths());
    assert!(server.shortest_wait() >= Duration::from_millis(400));
}

#[tokio::test]
async fn after_kill_9_or_ctrl_c_the_next_crawl_goes_on() {
    for (signal, status) in [(Signal::KILL, None), (Signal::INT, Some(130))] {
        let (server, operator) = publication().await;
        let mut doomed = operator.start(&["crawl"]);
        server.until_requests(4).await;
        kill_process(Pid::from_raw(doomed.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
        assert_eq!(doomed.wait().await.unwrap().code(), status);
        assert!(operator.run(&["crawl"]).await.starts_with("Run 1 is over"));
        assert_all_kept_politely(&server, &operator, 1).await;
    }
}

#[tokio::test]
async fn three_processes_share_one_store() {
    let (server, operator) = publication().await;
    tokio::join!(operator.run(&["crawl"]), operator.run(&["crawl"]), operator.run(&["crawl"]));
    assert_all_kept_politely(&server, &operator, 0).await;
}

//! Moving a bot from one folder to another while it is at work.

use std::time::Duration;

use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

#[tokio::test]
async fn a_move_ends_a_running_serve_and_crawl_and_the_old_folder_takes_no_more_orders() {
    let (server, operator) =
        (Server::plain().await, Operator::new("news", "pace.delay = '500ms'\nschedule.times = []"));
    let paths: Vec<String> = (0..12).map(|number| format!("/{number}")).collect();
    operator.run(&["sources", "add", &server.publish(&paths)]).await;
    operator.run(&["keys", "new"]).await;
    let working = [operator.start(&["serve", "--listen", "127.0.0.1:0"]), operator.start(&["crawl"])];
    server.until_requests(3).await;
    let report = operator.run(&["move", "--to-data", "new"]).await;
    assert!(report.contains("unshown texts") && report.contains("has moved to the folder"), "{report}");
    for process in working {
        let output = process.wait_with_output().await.unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && error.contains("moved to the folder"), "{error}");
    }

    for command in [&["crawl"][..], &["resume"], &["optout", "add", "paper.test"], &["serve"]] {
        assert!(operator.fail(command).await.contains("has moved to the folder"), "{command:?}");
    }
    assert!(operator.run(&["status"]).await.contains("has moved to the folder"));
    assert!(operator.fail(&["move", "--to-data", "third"]).await.contains("has moved to the folder"));
    assert!(operator.run(&["move", "--to-data", "new"]).await.contains("already"));
    assert_eq!(operator.run(&["--data", "new", "keys", "show"]).await, operator.run(&["keys", "show"]).await);

    operator.run(&["--data", "new", "crawl"]).await;
    operator.run(&["--data", "new", "move", "--to-data", "mannerly-data"]).await;
    operator.run(&["crawl"]).await;
    assert_eq!(operator.export("articles").await.iter().filter(|row| row["text"].is_string()).count(), 12);
    assert_eq!(server.paths().iter().filter(|path| paths.contains(path)).count(), 12);
    assert!(server.shortest_wait() >= Duration::from_millis(500));
}

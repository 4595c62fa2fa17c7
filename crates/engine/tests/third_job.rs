//! A job that the engine has never heard of: it weighs each page of a sitemap. It has no code for
//! robots.txt, pace, opt-outs or the log, and gets them all.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::TryStreamExt;
use mannerly_engine::{
    Content, Extractor, ExtractorError, Fetcher, Finding, Job, JobPurpose, Need, OptOuts, Outcome, Page,
    RequestLog, Result, Role, RunEnd, Scheduler, Settled, Source, SourceId, Step, Task, TaskKind, Turn,
    work_through,
};
use mannerly_store::Database;
use mannerly_testkit::documents::sitemap;
use mannerly_testkit::sites::{ok, redirect};
use mannerly_testkit::world::World;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Serialize, Deserialize)]
enum Purpose {
    List(SourceId),
    Weigh(SourceId),
}

impl JobPurpose for Purpose {
    fn source(&self) -> &SourceId {
        let (Self::List(id) | Self::Weigh(id)) = self;
        id
    }

    fn kind(&self) -> TaskKind {
        if let Self::List(_) = self { TaskKind::Sitemap } else { TaskKind::Page }
    }
}

/// Each page's size in bytes, by its address.
#[derive(Clone, Default)]
struct Weigher(Arc<Mutex<BTreeMap<String, usize>>>);

#[async_trait]
impl Job for Weigher {
    type Purpose = Purpose;

    fn first_task(&self, source: &Source) -> Task<Purpose> {
        Task::new(source.url.clone(), Purpose::List(source.id.clone()))
    }

    async fn need(&self, _: &Turn<'_, Purpose>, task: &Task<Purpose>, _: &Purpose) -> Result<Need> {
        let is_weighed = self.0.lock().unwrap().contains_key(task.url.as_str());
        Ok(if is_weighed { Need::Nothing(Outcome::AlreadySeen) } else { Need::Request })
    }

    async fn read(
        &self,
        turn: &mut Turn<'_, Purpose>,
        task: &Task<Purpose>,
        _: &Purpose,
        source: &Source,
        content: Content<'_>,
    ) -> Result<Step<Purpose>> {
        Ok(Step::Done(match content {
            Content::Listing(_, links) => {
                turn.enqueue_pages(Purpose::Weigh(source.id.clone()), links.iter().collect()).await?;
                Outcome::ListingRead.into()
            }
            Content::Page(document) => turn.extract(self, task, document, Value::Null).await,
            _ => Outcome::Unreadable.into(),
        }))
    }

    async fn settle(
        &self,
        _: &mut Turn<'_, Purpose>,
        _: &Task<Purpose>,
        purpose: &Purpose,
        _: &Finding,
    ) -> Result<Settled<Purpose>> {
        Ok(if let Purpose::List(_) = purpose { Role::Listing } else { Role::Page }.into())
    }
}

#[async_trait]
impl Extractor for Weigher {
    async fn record(&self, page: &Page) -> std::result::Result<Finding, ExtractorError> {
        self.0.lock().unwrap().insert(page.url().to_string(), page.body.len());
        Ok(Outcome::Kept.into())
    }
}

async fn run(world: &World, job: &Weigher) {
    world.sites.forget();
    let db = Database::clone(&world.store);
    let scheduler = Scheduler::new(db.clone(), world.policy.clone());
    let fetcher = Fetcher::new(db, world.policy.clone(), world.sites.clone(), job.clone());
    let (run, stop) = (scheduler.start_or_join().await.expect("a run starts"), CancellationToken::new());
    assert!(matches!(work_through(&run, &scheduler, fetcher, &stop).await, Ok(RunEnd::Over)));
}

#[tokio::test(start_paused = true)]
async fn a_new_job_gets_robots_txt_the_gate_opt_outs_and_the_log() {
    let (world, job) = (World::news("pace.jitter = '0s'"), Weigher::default());
    let sites = &world.sites;
    sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /closed\nCrawl-delay: 7"));
    sites.serve("a.test/map.xml", sitemap(&["a.test/one", "a.test/closed", "a.test/moved", "gone.test/x"]));
    sites.serve("a.test/one", ok("<p>One</p>"));
    sites.serve("a.test/moved", redirect(301, "/two"));
    sites.serve("a.test/two", ok("<p>Two, too</p>"));
    world.add("a.test/map.xml").await;
    OptOuts::new(&world.store).add(&"gone.test".parse().unwrap()).await.unwrap();

    run(&world, &job).await;
    let asked = ["/robots.txt", "/map.xml", "/one", "/moved", "/two"];
    assert_eq!(sites.paths("a.test"), asked);
    assert_eq!(sites.waits("a.test"), [7; 4]);
    assert!(sites.hits("gone.test").is_empty());
    assert_eq!(Vec::from_iter(job.0.lock().unwrap().values().copied()), [10, 15]);
    let log: Vec<_> = RequestLog::new(&world.store).all().try_collect().await.unwrap();
    assert_eq!(Vec::from_iter(log.iter().map(|request| request.url.path())), asked);

    run(&world, &job).await;
    assert_eq!(sites.paths("a.test"), ["/map.xml", "/moved"]);

    OptOuts::new(&world.store).add(&"a.test".parse().unwrap()).await.unwrap();
    run(&world, &job).await;
    assert!(sites.hits("a.test").is_empty());
}

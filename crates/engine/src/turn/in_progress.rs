//! Moving tasks between the frontier and those in progress.

use mannerly_rules::Site;
use tokio::time::Instant;

use super::{Result, Turn};
use crate::job::JobPurpose;
use crate::outcome::Outcome;
use crate::records::agenda::Agenda;
use crate::records::frontier::Frontier;
use crate::records::gate::Progress;
use crate::records::ration::Ration;
use crate::records::sources::{SOURCE_AGE, Source, SourceId, Sources};
use crate::task::{Link, Purpose, Task};

impl<P: JobPurpose> Turn<'_, P> {
    /// On a site's first turn in a run, forgets the run before. Only the pace and the ration carry over.
    pub(super) async fn join_run(&mut self) -> Result<()> {
        let before = self.state.progress.run;
        if before != Some(self.run) {
            Frontier::new(self.db).drop_batches_before(self.site, self.run).await?;
            self.state.crawl_delay.take_if(|slowest| Some(slowest.seen_in) != before);
            if let Some(before) = before {
                let Progress { served, stopped, cursor, .. } = &self.state.progress;
                let was_cut_short = matches!(stopped, Some(Outcome::LongWait | Outcome::BreakerOpen))
                    || cursor.is_some()
                    || !self.in_progress.is_empty();
                self.state.ration =
                    Ration::after(self.state.ration, (before, self.run), *served, was_cut_short);
            }
            self.in_progress.clear();
            self.state.progress = Progress { run: Some(self.run), ..Progress::default() };
        }
        Ok(())
    }

    pub(super) async fn seed_sources(&mut self) -> Result<()> {
        let run = self.run;
        for source in
            Sources::new(self.db).of(self.site).await?.into_iter().filter(|source| source.awaits(run))
        {
            Frontier::new(self.db).push(self.site, run, self.job.first_task(&source)).await?;
            Sources::new(self.db).change(&source.id, |source| source.seeded_in = Some(run)).await?;
        }
        Ok(())
    }

    /// The task in progress, or else the frontier's next, which is then in progress.
    pub(super) async fn next_task(&mut self) -> Result<Option<Task<P>>> {
        loop {
            let progress = &mut self.state.progress;
            if let Some(task) = self.in_progress.last() {
                return Ok(Some(task.clone()));
            }
            let Some((id, position)) = &mut progress.cursor else {
                let Some((id, batch)) = Frontier::new(self.db).next_batch(self.site, self.run).await? else {
                    return Ok(None);
                };
                (progress.cursor, self.batch) = (Some((id, 0)), Some(batch));
                continue;
            };
            if self.batch.is_none() {
                self.batch = Frontier::new(self.db).batch(self.site, id).await?;
            }
            if let Some(task) = self.batch.as_ref().and_then(|batch| batch.task(*position)) {
                *position += 1;
                self.in_progress.push(task);
            } else {
                // Only now is the batch's last task done; until then a crash needs the batch.
                Frontier::new(self.db).remove_batch(self.site, id).await?;
                (progress.cursor, self.batch) = (None, None);
            }
        }
    }

    /// Takes up a robots.txt or tdmrep.json that another site is waiting for, ahead of all else.
    /// Says whether there was one.
    pub(super) async fn take_robots_task(&mut self) -> Result<bool> {
        let Some((id, batch)) = Frontier::new(self.db).next_robots_batch::<P>(self.site, self.run).await?
        else {
            return Ok(false);
        };
        let progress = &mut self.state.progress;
        if progress.cursor.take_if(|(current, position)| *current == id && *position > 0).is_some() {
            // The cursor had taken it already.
            self.batch = None;
        } else {
            self.in_progress.extend(batch.task(0));
        }
        self.save().await?;
        Frontier::new(self.db).remove_batch(self.site, &id).await?;
        Ok(true)
    }

    /// Puts the task on its own site's frontier.
    pub async fn pass_on(&self, task: Task<P>) -> Result<()> {
        let site = task.site();
        Frontier::new(self.db).push(&site, self.run, task).await?;
        self.wake_other(&site).await
    }

    /// Queues a task for each link on its own site's frontier, in order. For pages, use
    /// [`Self::enqueue_pages`].
    pub async fn enqueue(&self, purpose: P, links: Vec<Link>) -> Result<()> {
        let links = self.job.choose(&purpose, links).await?;
        for site in Frontier::new(self.db).push_links(self.run, &purpose, links).await? {
            self.wake_other(&site).await?;
        }
        Ok(())
    }

    pub(super) async fn wake_other(&self, site: &Site) -> Result<()> {
        if site != self.site {
            Agenda::new(self.db).wake(site).await?;
            self.fetcher.passed_work.notify_one();
        }
        Ok(())
    }

    /// `None` if it is no longer to be crawled.
    pub async fn source(&mut self, id: &SourceId) -> Result<Option<Source>> {
        if let Some((_, source)) = self.sources.get(id).filter(|(read, _)| read.elapsed() < SOURCE_AGE) {
            return Ok(source.clone());
        }
        let source = Sources::new(self.db).get(id).await?.filter(Source::is_crawled);
        self.sources.insert(id.clone(), (Instant::now(), source.clone()));
        Ok(source)
    }

    /// The source as this turn last read it, which it does before each of the source's tasks.
    pub fn source_as_read(&self, id: &SourceId) -> Option<&Source> {
        self.sources.get(id).and_then(|(_, source)| source.as_ref())
    }

    /// Whether this site is paused, and the task was sent by another. A task of its own stops with its source.
    pub(super) async fn is_paused_for(&mut self, task: &Task<P>) -> Result<bool> {
        let sender = match (&task.purpose, task.source()) {
            (Purpose::Robots { of, .. } | Purpose::Tdm { of }, _) => Some(Site::of(of)),
            (_, Some(id)) => self.source(id).await?.map(|source| source.site),
            (_, None) => None,
        };
        if sender.as_ref() == Some(self.site) {
            return Ok(false);
        }
        if let Some((_, is_paused)) = self.is_paused.filter(|(read, _)| read.elapsed() < SOURCE_AGE) {
            return Ok(is_paused);
        }
        let is_paused = Source::pause_their_site(&Sources::new(self.db).of(self.site).await?);
        self.is_paused = Some((Instant::now(), is_paused));
        Ok(is_paused)
    }

    /// Stores a change to the source, unless it has been removed. `change` may run more than once.
    pub async fn change_source(&mut self, id: &SourceId, change: impl Fn(&mut Source)) -> Result<()> {
        self.sources.remove(id);
        Sources::new(self.db).change(id, change).await?;
        Ok(())
    }
}

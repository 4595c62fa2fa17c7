//! Which domains or pages a clause is about.

use mannerly_crawl::Target;

use super::clause::{Clause, Verb};
use super::mention::Mention;
use super::phrases::{
    ARTICLES, EXCLUDE, LIST_AHEAD, LISTING, ONE_LINK, OUR_CONTENT, OURSELVES, PART, SET_APART, SITE,
    consists_of,
};
use super::scope::{is_about_part, is_pronoun, thing};
use super::sentence::{MARK, Sentence, listed_together};
use crate::Mailbox;
use crate::mailbox::owners;

pub(super) struct Context<'a> {
    pub(super) subject: &'a [Sentence],
    pub(super) body: &'a [Sentence],
    pub(super) sender: Option<&'a Mailbox>,
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) targets: Vec<Target>,
    pub(super) is_sure: bool,
    /// The request itself names the targets, or a list under it does.
    pub(super) is_named: bool,
    pub(super) doubt: Option<&'static str>,
}

impl<'a> Context<'a> {
    /// `named` are the clause's own mentions, and `position` its sentence's place in the body.
    pub(super) fn object(&self, clause: &Clause<'_>, named: &[Mention], position: Option<usize>) -> Object {
        let mut mentions: Vec<&Mention> = named.iter().chain(self.list_after(position)).collect();
        let is_named = !mentions.is_empty();
        // What stands between the verb and the first mention says what kind of thing that is.
        let approach = clause.object.split(MARK).next().unwrap_or_default();
        let described = approach.split([',', '(']).next().unwrap_or_default();
        // In "stop crawling us, we moved to a.no", the mention belongs to another thought.
        let mut is_sure = !clause.object.contains(MARK)
            || approach.rsplit_once(',').is_none_or(|(_, rest)| consists_of(rest, &LISTING));
        let of_articles = PART.is_match(described) || ARTICLES.is_match(described);
        let names_page = mentions.iter().any(|mention| mention.page.is_some());
        let excludes_page = names_page && EXCLUDE.is_match(clause.phrase);
        let removes = clause.verb == Verb::Remove || excludes_page;
        // In "remove this from your site", the site is not what is to be removed.
        let what = if removes && (names_page || mentions.is_empty()) { thing(described) } else { described };
        let of_site = !of_articles
            && (SITE.is_match(what) || OURSELVES.is_match(what) || OURSELVES.is_match(clause.phrase));
        let wants_pages = removes && !of_site;
        if mentions.is_empty() {
            if wants_pages && !of_articles && !is_pronoun(what) {
                return Object::default();
            }
            mentions = self.mentions().filter(|mention| !wants_pages || mention.page.is_some()).collect();
            if mentions.is_empty() {
                return if wants_pages { Object::default() } else { self.senders_site(clause) };
            }
            is_sure &= self.leave_no_doubt(&mentions, wants_pages, of_site);
        }
        let is_passive = !named.is_empty() && !clause.object.contains(MARK);
        let is_plain = if is_passive {
            is_pronoun(described) && !PART.is_match(clause.words) && !ARTICLES.is_match(clause.words)
        } else {
            consists_of(described, &LISTING)
        };
        let has_pages = mentions.iter().any(|mention| mention.page.is_some());
        let mut object = Object { is_named, ..Object::default() };
        for mention in mentions {
            match &mention.page {
                Some(page) if wants_pages => object.targets.push(Target::Takedown(page.clone())),
                // In "remove this article from example.com", the domain only says where it is.
                None if wants_pages
                    && (of_articles || !is_plain || has_pages && PART.is_match(clause.words)) => {}
                _ => object.targets.push(Target::OptOut(mention.domain.clone())),
            }
        }
        let is_part = !wants_pages
            && (is_about_part(clause, described) || (names_page && ONE_LINK.is_match(described) && !of_site));
        // "Stop crawling example.com/sport/" may well mean that section alone.
        let is_section =
            |mention: &Mention| mention.page.as_ref().is_some_and(|page| page.path().ends_with(['/', '*']));
        object.is_sure = is_sure
            && !is_part
            && ((wants_pages && !excludes_page) || of_site || !named.iter().any(is_section));
        object
    }

    /// Whether `mentions`, found elsewhere in the mail, are surely what "it" or "our site" means.
    fn leave_no_doubt(&self, mentions: &[&Mention], wants_pages: bool, of_site: bool) -> bool {
        if wants_pages {
            return mentions.iter().all(|mention| *mention == mentions[0]);
        }
        let is_whole_list = |sentence: &Sentence| listed_together(&sentence.words) == mentions.len();
        let are_one = mentions.iter().all(|mention| mention.domain == mentions[0].domain);
        // In "take down a.no/1 and stop crawling it", "it" is no site.
        (of_site || mentions.iter().any(|mention| mention.page.is_none()))
            && (are_one || self.subject.iter().chain(self.body).any(is_whole_list))
    }

    pub(super) fn says(&self, phrases: &regex::Regex) -> bool {
        self.subject.iter().chain(self.body).any(|sentence| phrases.is_match(&sentence.words))
    }

    /// Whether the mail names something that none of `targets` accounts for.
    pub(super) fn names_more_than(&self, targets: &[Target]) -> bool {
        self.mentions().any(|mention| {
            let above = owners(&Target::OptOut(mention.domain.clone()));
            !targets.iter().any(|target| match (target, &mention.page) {
                (Target::OptOut(domain), _) => *domain == mention.domain || above.contains(domain),
                (Target::Takedown(url), Some(page)) => url == page,
                (Target::Takedown(_), None) => owners(target).contains(&mention.domain),
            })
        })
    }

    fn mentions(&self) -> impl Iterator<Item = &'a Mention> {
        self.subject.iter().chain(self.body).flat_map(|sentence| &sentence.mentions)
    }

    /// The mentions in the lines of a list that follows a sentence, or that opens the body.
    fn list_after(&self, position: Option<usize>) -> impl Iterator<Item = &'a Mention> {
        let following = &self.body[position.map_or(0, |position| position + 1)..];
        let is_promised = position.is_some_and(|position| LIST_AHEAD.is_match(&self.body[position].words));
        following
            .iter()
            .take_while(move |sentence| {
                !sentence.is_question
                    && (consists_of(&sentence.words, &LISTING) || (is_promised && is_labelled_item(sentence)))
            })
            .flat_map(|sentence| &sentence.mentions)
    }

    /// For "please stop crawling our site".
    fn senders_site(&self, clause: &Clause<'_>) -> Object {
        let Some((sender, domain)) = self.sender.and_then(|sender| Some((sender, sender.domain()?))) else {
            return Object { doubt: Some("it names no domain"), ..Object::default() };
        };
        let says_whose = OURSELVES.is_match(clause.words) || OUR_CONTENT.is_match(clause.object);
        let is_bare = is_pronoun(clause.object.split(',').next().unwrap_or_default());
        Object {
            is_sure: (says_whose || is_bare)
                && !LIST_AHEAD.is_match(clause.object)
                && !is_about_part(clause, clause.object),
            is_named: false,
            doubt: (sender.site() != sender.host())
                .then_some("it names no domain and comes from a subdomain, so it may mean the parent too"),
            targets: vec![Target::OptOut(domain)],
        }
    }
}

/// As in "- a.no (our main site)".
fn is_labelled_item(sentence: &Sentence) -> bool {
    sentence.is_item && sentence.mentions.len() == 1 && !SET_APART.is_match(&sentence.words)
}

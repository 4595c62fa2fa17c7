//! The models' part of `mannerly estimate`.

use anyhow::{Result, ensure};
use mannerly_cost::{ArticleTokens, ModelUsage, TokenPrice, Tokens};
use mannerly_rules::{Policy, Preset};
use mannerly_summary::{CallTokens, Forecast};
use serde_json::{Value, json};

use crate::output::{Table, say};

/// About a thousand English words.
const USUAL_CHARS: u32 = 6_000;

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "models")]
#[command(next_help_heading = "Models")]
pub(super) struct Arguments {
    /// What a million input tokens cost
    #[arg(long, value_name = "DOLLARS", value_parser = price, requires = "output_price")]
    input_price: Option<f64>,
    /// What a million output tokens cost
    #[arg(long, value_name = "DOLLARS", value_parser = price, requires = "input_price")]
    output_price: Option<f64>,
    /// The checker's, if it differs [default: --input-price]
    #[arg(long, value_name = "DOLLARS", value_parser = price, requires = "input_price")]
    checker_input_price: Option<f64>,
    /// The checker's, if it differs [default: --output-price]
    #[arg(long, value_name = "DOLLARS", value_parser = price, requires = "output_price")]
    checker_output_price: Option<f64>,
    /// The share of articles that are on the topic, as 30% or 0.3 [default: 100%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    on_topic: Option<f64>,
    /// An article's length in characters [default: 6000, or keep.text_chars if that is less]
    #[arg(long, value_name = "CHARS", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    article_chars: Option<u32>,
}

fn price(typed: &str) -> Result<f64, &'static str> {
    let dollars = typed.trim().trim_start_matches('$').parse().ok();
    dollars
        .filter(|dollars| (0.0..=1e6).contains(dollars))
        .map(f64::abs)
        .ok_or("give the dollars for a million tokens, from 0 to 1000000, such as 0.15")
}

fn share(typed: &str) -> Result<f64, &'static str> {
    let (number, whole) = typed.trim().strip_suffix('%').map_or((typed, 1.0), |number| (number, 100.0));
    let share = number.trim().parse().ok().map(|number: f64| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give 0% to 100%, or 0 to 1, such as 30% or 0.3")
}

pub(super) struct ModelEstimate {
    chars: usize,
    on_topic: f64,
    each: ArticleTokens,
    month: ModelUsage,
    /// The writer's and the checker's, if prices were given.
    dollars: Option<[f64; 2]>,
}

impl ModelEstimate {
    /// `None` if the policy has no models, and no flag asks what they would cost.
    pub(super) fn of(arguments: &Arguments, policy: &Policy, articles: u64) -> Result<Option<Self>> {
        if policy.summary.writer.is_none() && *arguments == Arguments::default() {
            return Ok(None);
        }
        ensure!(policy.preset == Preset::News, "a prices bot uses no model; leave out the flags for models");
        let chars = policy.keep.text_chars.min(arguments.article_chars.unwrap_or(USUAL_CHARS) as usize);
        let forecast = Forecast::of(&policy.summary, chars);
        let tokens = |CallTokens { input, output }| Tokens { input, output };
        let each = ArticleTokens {
            off_topic: tokens(forecast.off_topic),
            writer: tokens(forecast.writing).plus(forecast.triage.map(tokens).unwrap_or_default()),
            checker: tokens(forecast.checking),
        };
        let on_topic = arguments.on_topic.unwrap_or(1.0);
        let month = ModelUsage::of(each, articles, on_topic);
        let dollars = arguments.input_price.zip(arguments.output_price).map(|(input, output)| {
            let checker = TokenPrice {
                input: arguments.checker_input_price.unwrap_or(input),
                output: arguments.checker_output_price.unwrap_or(output),
            };
            [month.writer.dollars(TokenPrice { input, output }), month.checker.dollars(checker)]
        });
        Ok(Some(Self { chars, on_topic, each, month, dollars }))
    }

    pub(super) fn total_dollars(&self) -> Option<f64> {
        self.dollars.map(|[writer, checker]| writer + checker)
    }

    pub(super) fn warn_if_over(&self, daily_tokens: u64) {
        let needed = self.month.per_day();
        if needed > daily_tokens {
            eprintln!(
                "warning: this takes {needed} tokens a day, and summary.daily_tokens is {daily_tokens}, so only \
                 {}% of the articles would be dealt with",
                u128::from(daily_tokens) * 100 / u128::from(needed)
            );
        }
    }

    pub(super) fn print(&self) -> Result<()> {
        let Self { chars, each, month, .. } = self;
        say!(
            "\nA month of models, with {}% of articles on the topic",
            (self.on_topic * 1000.0).round() / 10.0
        )?;
        let mut table = Table::indented();
        for (who, tokens, dollars) in [
            ("Writer", month.writer, self.dollars.map(|[writer, _]| writer)),
            ("Checker", month.checker, self.dollars.map(|[_, checker]| checker)),
            ("Total", month.writer.plus(month.checker), self.total_dollars()),
        ] {
            let dollars = dollars.map(|dollars| format!("{:>10}", format!("${dollars:.2}")));
            let (input, output) =
                (format!("{:>12} tokens in", tokens.input), format!("{:>11} out", tokens.output));
            table.row([who, &input, &output, &dollars.unwrap_or_default()]);
        }
        table.print()?;
        let (on, off) = (each.writer.plus(each.checker).total(), each.off_topic.total());
        say!(
            "An English article of {chars} characters takes about {on} tokens, or {off} if it is off the topic."
        )?;
        say!("A rewrite nearly doubles that, and other languages take more.")?;
        match self.dollars {
            Some(_) => Ok(()),
            None => say!("--input-price and --output-price turn tokens into dollars."),
        }
    }

    pub(super) fn json(&self) -> Value {
        let Self { chars, on_topic, each, month, dollars } = self;
        json!({
            "article_chars": chars,
            "on_topic": on_topic,
            "tokens_per_article": {
                "on_topic": each.writer.plus(each.checker).total(),
                "off_topic": each.off_topic.total(),
            },
            "tokens_per_day": month.per_day(),
            "tokens_per_month": { "writer": month.writer, "checker": month.checker },
            "dollars_per_month": dollars.map(|[writer, checker]| {
                json!({ "writer": writer, "checker": checker, "total": writer + checker })
            }),
        })
    }
}

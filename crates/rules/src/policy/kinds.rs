//! The kinds of value that a key can take: how each is read, written and described.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::json;

use super::error::Problem;
use super::value::Value;
use super::{MaxAge, duration, model, topics, webhooks};

/// What a key allows, for people and for editors.
pub(super) struct Form {
    /// In Markdown.
    pub(super) allowed: String,
    pub(super) schema: serde_json::Value,
}

pub(super) trait Kind<T> {
    fn read(&self, value: &Value) -> Result<T, Problem>;
    fn write(&self, value: &T) -> toml::Value;
    /// The value is unused: it selects among the implementations for one kind.
    fn form(&self, value: &T) -> Form;
}

pub(super) struct Flag;

impl Kind<bool> for Flag {
    fn read(&self, value: &Value) -> Result<bool, Problem> {
        value.flag()
    }

    fn write(&self, flag: &bool) -> toml::Value {
        (*flag).into()
    }

    fn form(&self, _: &bool) -> Form {
        Form { allowed: "`true`, `false`".to_owned(), schema: json!({ "type": "boolean" }) }
    }
}

pub(super) struct Choice<T: 'static>(pub(super) &'static [(&'static str, T); 2]);

impl<T: Copy + PartialEq> Kind<T> for Choice<T> {
    fn read(&self, value: &Value) -> Result<T, Problem> {
        value.choice(self.0)
    }

    fn write(&self, chosen: &T) -> toml::Value {
        self.0.iter().find(|(_, choice)| choice == chosen).map_or("", |(word, _)| word).into()
    }

    fn form(&self, _: &T) -> Form {
        let words = self.0.map(|(word, _)| word);
        Form {
            allowed: words.map(|word| format!("`\"{word}\"`")).join(", "),
            schema: json!({ "enum": words }),
        }
    }
}

pub(super) struct Number<T>(pub(super) RangeInclusive<T>);

fn whole(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl<T: Copy + TryFrom<i64> + TryInto<i64> + PartialOrd + Display> Kind<T> for Number<T> {
    fn read(&self, value: &Value) -> Result<T, Problem> {
        value.number(self.0.clone())
    }

    fn write(&self, number: &T) -> toml::Value {
        whole(*number).into()
    }

    fn form(&self, _: &T) -> Form {
        let (least, most) = (whole(*self.0.start()), whole(*self.0.end()));
        let schema = json!({ "type": "integer", "minimum": least, "maximum": most });
        Form { allowed: format!("{least} to {most}"), schema }
    }
}

/// A number, or a word that stands for none.
pub(super) struct NumberOr(pub(super) &'static str, pub(super) RangeInclusive<usize>);

impl Kind<Option<usize>> for NumberOr {
    fn read(&self, value: &Value) -> Result<Option<usize>, Problem> {
        value.number_or(self.0, self.1.clone())
    }

    fn write(&self, number: &Option<usize>) -> toml::Value {
        number.map_or(self.0.into(), |number| whole(number).into())
    }

    fn form(&self, _: &Option<usize>) -> Form {
        let Form { allowed, schema } = Number(self.1.clone()).form(&0);
        let schema = json!({ "anyOf": [schema, { "const": self.0 }] });
        Form { allowed: format!("{allowed}, or `\"{}\"`", self.0), schema }
    }
}

/// A fraction that is kept as hundredths, or a word that stands for none.
pub(super) struct FractionOr(pub(super) &'static str, pub(super) RangeInclusive<u8>);

fn fraction(hundredths: u8) -> f64 {
    f64::from(hundredths) / 100.0
}

impl Kind<Option<u8>> for FractionOr {
    fn read(&self, value: &Value) -> Result<Option<u8>, Problem> {
        if value.is_word(self.0) {
            return Ok(None);
        }
        let toml = value.toml.get_ref();
        let text = toml.as_float().map(|it| it.as_str()).or(toml.as_integer().map(|it| it.as_str()));
        let number = text.and_then(|text| text.parse::<f64>().ok());
        let hundredths = (0..=100).find(|it| Some(fraction(*it)) == number);
        hundredths.filter(|it| value.passes(self.1.contains(it))).map(Some).ok_or_else(|| {
            let (least, most) = (fraction(*self.1.start()), fraction(*self.1.end()));
            value.instead(format!(
                "\"{}\" or a number from {least} to {most} with at most two decimals, without quotes",
                self.0
            ))
        })
    }

    fn write(&self, hundredths: &Option<u8>) -> toml::Value {
        hundredths.map_or(self.0.into(), |it| fraction(it).into())
    }

    fn form(&self, _: &Option<u8>) -> Form {
        let (least, most) = (fraction(*self.1.start()), fraction(*self.1.end()));
        let number = json!({ "type": "number", "minimum": least, "maximum": most });
        let schema = json!({ "anyOf": [number, { "const": self.0 }] });
        Form { allowed: format!("{least} to {most}, or `\"{}\"`", self.0), schema }
    }
}

pub(super) fn span(duration: &Duration) -> toml::Value {
    duration::write(*duration).into()
}

pub(super) struct Span(pub(super) RangeInclusive<Duration>);

impl Kind<Duration> for Span {
    fn read(&self, value: &Value) -> Result<Duration, Problem> {
        value.duration(self.0.clone())
    }

    fn write(&self, duration: &Duration) -> toml::Value {
        span(duration)
    }

    fn form(&self, _: &Duration) -> Form {
        let allowed = format!("{} to {}", duration::write(*self.0.start()), duration::write(*self.0.end()));
        Form { allowed, schema: json!({ "type": "string" }) }
    }
}

/// A duration, or a word that stands for none.
pub(super) struct SpanOr(pub(super) &'static str, pub(super) RangeInclusive<Duration>);

impl Kind<Option<Duration>> for SpanOr {
    fn read(&self, value: &Value) -> Result<Option<Duration>, Problem> {
        value.duration_or(self.0, self.1.clone())
    }

    fn write(&self, duration: &Option<Duration>) -> toml::Value {
        duration.as_ref().map_or(self.0.into(), span)
    }

    fn form(&self, _: &Option<Duration>) -> Form {
        let form = Span(self.1.clone()).form(&Duration::ZERO);
        Form { allowed: format!("{}, or `\"{}\"`", form.allowed, self.0), ..form }
    }
}

impl Kind<MaxAge> for SpanOr {
    fn read(&self, value: &Value) -> Result<MaxAge, Problem> {
        Ok(Kind::<Option<Duration>>::read(self, value)?.map_or(MaxAge::Run, MaxAge::For))
    }

    fn write(&self, age: &MaxAge) -> toml::Value {
        self.write(&if let MaxAge::For(age) = age { Some(*age) } else { None })
    }

    fn form(&self, _: &MaxAge) -> Form {
        self.form(&None)
    }
}

pub(super) enum Shape {
    Text,
    List,
    Table,
    Model,
    Topics,
    Endpoints,
}

/// A value with a reader and a writer of its own, and words for what they allow.
pub(super) struct Free<T>(
    pub(super) Shape,
    pub(super) &'static str,
    pub(super) fn(&Value) -> Result<T, Problem>,
    pub(super) fn(&T) -> toml::Value,
);

impl<T> Kind<T> for Free<T> {
    fn read(&self, value: &Value) -> Result<T, Problem> {
        self.2(value)
    }

    fn write(&self, value: &T) -> toml::Value {
        self.3(value)
    }

    fn form(&self, _: &T) -> Form {
        let text = json!({ "type": "string" });
        let schema = match self.0 {
            Shape::Text => text,
            Shape::List => json!({ "type": "array", "items": text }),
            Shape::Table => json!({ "type": "object", "additionalProperties": text }),
            Shape::Model => model::schema(),
            Shape::Topics => topics::schema(),
            Shape::Endpoints => webhooks::schema(),
        };
        Form { allowed: self.1.to_owned(), schema }
    }
}

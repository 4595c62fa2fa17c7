//! Finds a date in running text, with the time and zone that follow it.

use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::{Order, Published, names};

/// A date, and the bytes that it takes up with its time.
pub(crate) struct Found {
    pub date: Published,
    pub span: Range<usize>,
}

/// What may be assumed of a text's dates. By default, nothing.
#[derive(Default, Clone, Copy)]
pub(super) struct Style {
    pub order: Option<Order>,
    pub short_years: bool,
}

pub(super) fn first_date(text: &str) -> Option<Published> {
    dates(text, Style::default()).next().map(|found| found.date)
}

pub(super) fn dates(text: &str, style: Style) -> impl Iterator<Item = Found> {
    let (mut previous, mut end) = (' ', 0);
    text.char_indices().filter_map(move |(at, letter)| {
        let before = std::mem::replace(&mut previous, letter);
        let start = Cursor(&text[at..]);
        let (date, rest) = if at < end {
            None
        } else if digit(letter).is_some() && digit(before).is_none() {
            // The end of a version or an address is no date.
            let continues = before == '.' && text[..at - 1].ends_with(|it: char| it.is_ascii_digit());
            let style = Style { short_years: style.short_years && !continues, ..style };
            let numeric = || start.by_weekday(&text[..at], style).or_else(|| start.numeric(style));
            start.year_first().or_else(|| start.day_first(style)).or_else(numeric)
        } else if letter.is_alphabetic() && !before.is_alphabetic() {
            start.month_first(style)
        } else {
            None
        }?;
        end = text.len() - rest.0.len();
        Some(Found { date, span: at..end })
    })
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

/// A date, and what follows it.
type Read<'a> = Option<(Published, Cursor<'a>)>;

impl<'a> Cursor<'a> {
    /// `2020-12-25`, `2020年12月25日`, `2020. december 25.`, `2020. gada 25. decembris`
    fn year_first(mut self) -> Read<'a> {
        let year = self.number(4, 4)?;
        let marked = self.mark(&['-', '/', '.', '年', '년']).is_some();
        let month = match self.number(1, 2) {
            Some(month) if marked => self.mark(&['-', '/', '.', '月', '월']).map(|_| month)?,
            Some(_) => return None,
            None if self.take("gada ") => {
                let (day, month) = (self.number(1, 2)?, self.month_name()?);
                return self.with_time(year, month, day);
            }
            None => self.month_name()?,
        };
        let day = self.number(1, 2)?;
        self.with_time(year, month, day)
    }

    /// `25 Dec 2020`, `25th of December, 2020`, `25 de diciembre de 2020`, `25-Dec-20 10:00`
    fn day_first(mut self, style: Style) -> Read<'a> {
        let day = self.number(1, 2)?;
        let is_hyphenated = style.short_years && self.0.starts_with('-');
        // Polish, in which this is November, puts no dot after the day.
        let is_croatian_october = self.0.starts_with(". listopada");
        let month = self.month_name()? - i32::from(is_croatian_october);
        let year = self.number(4, 4).or_else(|| self.elided_year(style)).or_else(|| {
            if is_hyphenated {
                return self.short_year();
            }
            let year = self.number(2, 2)?;
            // Only a following time shows that two digits are a year.
            Cursor(self.0.strip_prefix(' ')?).clock().map(|_| year + if year < 70 { 2000 } else { 1900 })
        })?;
        self.with_time(year, month, day)
    }

    /// `December 25th, 2020`, and C's `Dec 25 10:00:00 CET 2020`
    fn month_first(mut self, style: Style) -> Read<'a> {
        let word = self.word();
        self.skip_filler();
        let day = self.number(1, 2)?;
        let month = names::month(word)?.into();
        self.skip_filler();
        if let Some(year) = self.number(4, 4).or_else(|| self.elided_year(style)) {
            return self.with_time(year, month, day);
        }
        let time = self.clock()?;
        let offset = self.zone();
        self.skip_filler();
        Some((published(self.number(4, 4)?, month, day, time, offset)?, self))
    }

    /// `25.12.2020`, and `25/12/2020` or `12/25/2020` where only one reading is possible.
    fn numeric(mut self, style: Style) -> Read<'a> {
        let start = self;
        let first = self.number(1, 2)?;
        let mark = self.mark(&['.', '/', '-', '|', '·'])?;
        let second = self.number(1, 2)?;
        self.mark(&[mark])?;
        let year = self.number(4, 4).or_else(|| {
            // `1.2.20` may be a version, and `10-12-20` a score or a date with its year first.
            let is_plain = mark == '/' || (mark == '.' && start.0.len() - self.0.len() >= 5);
            self.short_year()
                .filter(|_| style.short_years && is_plain && (mark == '.' || style.order.is_some()))
        })?;
        let order = match style.order {
            _ if second > 12 => Order::MonthFirst,
            _ if mark == '.' || first > 12 || first == second => Order::DayFirst,
            order => order?,
        };
        match order {
            Order::DayFirst => self.with_time(year, second, first),
            Order::MonthFirst => self.with_time(year, first, second),
        }
    }

    /// `Fri, 03/04/2020`, where only one reading falls on the day that is named before it.
    fn by_weekday(self, before: &str, style: Style) -> Read<'a> {
        let reading = |order| self.numeric(Style { order: Some(order), ..style });
        let readings = [reading(Order::DayFirst)?, reading(Order::MonthFirst)?];
        let named = names::last_weekday(before)?;
        let mut fitting =
            readings.into_iter().filter(|(date, _)| date.day().weekday().to_monday_one_offset() == named);
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// `'20`
    fn elided_year(&mut self, style: Style) -> Option<i32> {
        self.0 = self.0.strip_prefix(['\'', '’']).filter(|_| style.short_years)?;
        self.short_year()
    }

    fn short_year(&mut self) -> Option<i32> {
        let year = self.number(2, 2)?;
        let goes_on = self
            .0
            .strip_prefix(['.', '/', ':'])
            .is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        match year {
            ..40 if !goes_on => Some(2000 + year),
            95.. if !goes_on => Some(1900 + year),
            _ => None,
        }
    }

    fn with_time(mut self, year: i32, month: i32, day: i32) -> Read<'a> {
        let after_date = self;
        self.skip_filler();
        match self.clock() {
            Some(time) => Some((published(year, month, day, time, self.zone())?, self)),
            None => Some((published(year, month, day, Time::midnight(), None)?, after_date)),
        }
    }

    fn clock(&mut self) -> Option<Time> {
        let mut hour = self.number(1, 2)?;
        self.0 = self.0.strip_prefix([':', '.', 'h', '時', '时'])?;
        let minute = self.number(2, 2)?;
        let second = if self.take(":") { self.number(1, 2)? } else { 0 };
        if self.take(".") {
            self.number(1, 9);
        }
        let mut ahead = Cursor(self.0.trim_start());
        let half = ahead.word().to_ascii_lowercase();
        if matches!(&*half, "am" | "pm")
            || (matches!(&*half, "a" | "p") && (ahead.take(".m") || ahead.take(".M")))
        {
            ahead.take(".");
            hour = if half.starts_with('p') {
                hour % 12 + 12
            } else if hour == 12 {
                0
            } else {
                hour
            };
            *self = ahead;
        }
        Time::new(hour as i8, minute as i8, second.min(59) as i8, 0).ok()
    }

    /// `Z`, `CET`, `+0530`, `-05:00`, `GMT+1`
    fn zone(&mut self) -> Option<Offset> {
        let mut ahead = Cursor(self.0.trim_start().trim_start_matches('('));
        let named = names::zone(ahead.word());
        if named.is_some() {
            *self = ahead;
        }
        let mut ahead = Cursor(self.0.trim_start());
        let minutes = ahead.signed_minutes().inspect(|_| *self = ahead).or(named)?;
        Offset::from_seconds(minutes * 60).ok()
    }

    fn signed_minutes(&mut self) -> Option<i32> {
        let sign = if self.take("+") { 1 } else { (self.take("-") || self.take("−")).then_some(-1)? };
        let (hours, minutes) = match self.number(3, 4) {
            Some(packed) => (packed / 100, packed % 100),
            None => (self.number(1, 2)?, if self.take(":") { self.number(2, 2)? } else { 0 }),
        };
        (hours <= 14 && minutes < 60).then_some(sign * (hours * 60 + minutes))
    }

    fn month_name(&mut self) -> Option<i32> {
        self.skip_filler();
        // Vietnamese numbers its months.
        let is_numbered = self.take("tháng ") || self.take("Tháng ");
        let month = if is_numbered { self.number(1, 2)? } else { names::month(self.word())?.into() };
        self.skip_filler();
        Some(month)
    }

    /// Skips the little words and marks that stand between the parts of a date.
    fn skip_filler(&mut self) {
        const FILLER: &str =
            "st nd rd th er º of de del t at kl klo um à a às las alle ore om г года в m 日 일 năm";
        for _ in 0..3 {
            let marks = self
                .0
                .chars()
                .take(40)
                .take_while(|&mark| mark.is_whitespace() || ",.-–/|·•@°،\u{200e}\u{200f}".contains(mark));
            self.0 = &self.0[marks.map(char::len_utf8).sum()..];
            let mut ahead = *self;
            let word = ahead.word();
            if word.is_empty()
                || word.len() > 8
                || !FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
            {
                return;
            }
            *self = ahead;
        }
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i32> {
        let (mut number, mut count, mut rest) = (0_i64, 0, self.0.chars());
        while count <= most
            && let Some(digit) = rest.clone().next().and_then(digit)
        {
            (number, count) = (10 * number + i64::from(digit), count + 1);
            rest.next();
        }
        let number = number.try_into().ok().filter(|_| (fewest..=most).contains(&count))?;
        self.0 = rest.as_str();
        Some(number)
    }

    fn word(&mut self) -> &'a str {
        // The scripts of India and Thailand have signs that are not counted as letters.
        let in_word = |letter: char| {
            letter.is_alphabetic() || (('\u{900}'..='\u{e4e}').contains(&letter) && !letter.is_numeric())
        };
        let (word, rest) = self.0.split_at(
            self.0.chars().take(16).take_while(|&letter| in_word(letter)).map(char::len_utf8).sum(),
        );
        self.0 = rest;
        word
    }

    fn mark(&mut self, marks: &[char]) -> Option<char> {
        let spaced = self.0.strip_prefix(' ').unwrap_or(self.0);
        let rest = spaced.strip_prefix(marks)?;
        self.0 = rest.strip_prefix(' ').unwrap_or(rest);
        spaced.chars().next()
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }
}

/// The value of a Latin, Arabic, Persian, Devanagari, Bengali, Thai or full-width digit.
fn digit(letter: char) -> Option<u32> {
    const ZEROS: [u32; 6] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
    if letter.is_ascii() {
        return letter.to_digit(10);
    }
    ZEROS.iter().find_map(|&zero| u32::from(letter).checked_sub(zero).filter(|&value| value < 10))
}

fn published(year: i32, month: i32, day: i32, time: Time, offset: Option<Offset>) -> Option<Published> {
    // Thailand counts from the Buddha.
    let year = if (2540..2600).contains(&year) { year - 543 } else { year };
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    // Year 1 and the Unix epoch are what software prints for "no date".
    let real = (1800..2200).contains(&year) && date != Date::constant(1970, 1, 1);
    Published::new(date.to_datetime(time), offset.unwrap_or(Offset::UTC)).filter(|_| real)
}

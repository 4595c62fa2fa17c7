//! What AWS bills for, and its list prices.

use std::ops::{Add, Mul, Sub};

use serde::Serialize;

// Dollars in us-east-1, on demand, for the template's default of x86_64.
const WRITE_UNIT: f64 = 0.625e-6;
const READ_UNIT: f64 = 0.125e-6;
const GB_MONTH: f64 = 0.25;
const BACKUP_GB_MONTH: f64 = 0.20;
const GB_SECOND: f64 = 0.000_016_666_7;
const FUNCTION_CALL: f64 = 0.20e-6;
const QUEUE_CALL: f64 = 0.40e-6;

const BYTE_DAYS_PER_GB_MONTH: f64 = (1u64 << 30) as f64 * 30.0;

macro_rules! usage {
    ($($(#[$note:meta])* $field:ident,)+) => {
        /// Quantities that AWS bills for.
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct Usage {
            $($(#[$note])* pub $field: f64,)+
        }

        impl Usage {
            fn combined(self, other: Self, by: impl Fn(f64, f64) -> f64) -> Self {
                Self { $($field: by(self.$field, other.$field),)+ }
            }
        }
    };
}

usage! {
    /// DynamoDB's, on demand.
    write_units,
    /// DynamoDB's, on demand.
    read_units,
    /// Of every function but the fetcher, whose time depends on the pace.
    gb_seconds,
    /// Lambda invocations.
    function_calls,
    /// SQS requests.
    queue_calls,
    /// Stored for `keep.unshown`.
    text_bytes,
    /// Stored for `keep.requests`.
    log_bytes,
    /// All else that is stored. What is kept for good is counted for a year.
    byte_days,
    /// The part of `byte_days` that is also backed up.
    backup_byte_days,
}

/// A cost by kind of service, in US dollars.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Bill {
    /// DynamoDB's write units.
    pub writes: f64,
    /// DynamoDB's read units.
    pub reads: f64,
    /// The tables and their backups.
    pub storage: f64,
    /// Lambda and SQS.
    pub functions: f64,
    /// The sum of the other four.
    pub total: f64,
}

impl Usage {
    /// The cost at list prices, with text kept for `text_days` and the request log for `log_days`.
    pub fn bill(&self, text_days: f64, log_days: f64) -> Bill {
        let stored = self.byte_days + self.text_bytes * text_days + self.log_bytes * log_days;
        let (writes, reads) = (self.write_units * WRITE_UNIT, self.read_units * READ_UNIT);
        let storage = (stored * GB_MONTH + self.backup_byte_days * BACKUP_GB_MONTH) / BYTE_DAYS_PER_GB_MONTH;
        let functions =
            self.gb_seconds * GB_SECOND + self.function_calls * FUNCTION_CALL + self.queue_calls * QUEUE_CALL;
        Bill { writes, reads, storage, functions, total: writes + reads + storage + functions }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, |a, b| a + b)
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, |a, b| a - b)
    }
}

impl Mul<f64> for Usage {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self.combined(self, |a, _| a * factor)
    }
}

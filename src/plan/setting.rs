//! Every setting of a policy, declared once. The flags, the config's keys, the defaults and the
//! JSON all follow from this table.

use serde::Serialize;

use super::policy::Layers;

macro_rules! settings {
    ($(#[doc = $help:literal] $key:ident: $type:ty = $default:expr, $flag:literal, $unit:ident, $use:ident;)*) => {
        /// What one source sets: the flags, the config's top level, or one of its sections.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Settings {
            $(pub $key: Option<$type>,)*
            pub whitelist: Vec<String>,
        }

        /// The settings in force for one routine. The field names are the config's keys.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        pub struct Policy {
            $(pub $key: $type,)*
            pub whitelist: Vec<String>,
        }

        impl Policy {
            pub(super) fn of(layers: &Layers) -> Policy {
                Policy {
                    $($key: layers.pick(|settings| settings.$key).unwrap_or($default),)*
                    whitelist: layers.whitelist(),
                }
            }

            /// Takes each setting from the policy that keeps more runs by it. The whitelist is
            /// that of `wider`, to which more sections apply.
            pub(super) fn more_cautious(self, wider: Policy) -> Policy {
                Policy {
                    $($key: self.$key.more_cautious(wider.$key),)*
                    whitelist: wider.whitelist,
                }
            }
        }

        /// Every setting but the whitelist. That is apart because its entries add up, where the
        /// values of other settings replace each other.
        pub const SETTINGS: &[Setting] = &[$(Setting {
            key: stringify!($key),
            flag: $flag,
            unit: Unit::$unit,
            is_rare: matches!(Use::$use, Use::Rare),
            help: $help.trim_ascii(),
            default: || <$type>::into_value($default),
            in_force: |policy| policy.$key.into_value(),
            get: |settings| settings.$key.map(Stored::into_value),
            set: |settings, value| settings.$key = Stored::from_value(value),
        },)*];
    };
}

settings! {
    /// Keep the newest N runs of each routine [default: 10]
    keep: usize = 10, "keep", Count, Common;
    /// Also keep one run a day, for N days that have a run
    keep_daily: usize = 0, "keep-daily", Count, Common;
    /// Also keep one run a week, for N weeks that have a run
    keep_weekly: usize = 0, "keep-weekly", Count, Rare;
    /// Also keep one run a month, for N months that have a run
    keep_monthly: usize = 0, "keep-monthly", Count, Rare;
    /// Also keep the newest N runs that did not finish
    keep_failed: usize = 0, "keep-failed", Count, Common;
    /// Sweep only runs older than this: 12h, 7d, 2w, 1y
    older_than_days: f64 = 0.0, "older-than", OptionalDays, Common;
    /// At this age, runs of fired one-off tasks and deleted tasks lose the --keep counts
    finished_tasks_days: f64 = f64::INFINITY, "finished-tasks-days", OptionalDays, Rare;
    /// Keep runs that were active this recently [default: 15]
    live_window_minutes: f64 = 15.0, "live-window-minutes", Minutes, Rare;
    /// Time in the trash; 0 deletes for good at once [default: 7d]
    undo_days: f64 = 7.0, "undo-days", Days, Common;
    /// Also sweep runs that you took part in
    include_engaged: bool = false, "include-engaged", Switch, Rare;
    /// Also sweep runs that have a damaged line
    include_unreadable: bool = false, "include-unreadable", Switch, Rare;
    /// Also sweep runs that you have restored
    include_restored: bool = false, "include-restored", Switch, Rare;
    /// Also sweep runs whose record or transcript cannot be found
    include_unlinked: bool = false, "include-unlinked", Switch, Rare;
    /// Also sweep the runs of Cowork's scheduled tasks
    include_cowork: bool = false, "include-cowork", Switch, Rare;
    /// Also sweep Cowork runs that have files in outputs/
    include_outputs: bool = false, "include-outputs", Switch, Rare;
}

pub const WHITELIST: &str = "whitelist";

/// One row of the table of settings.
pub struct Setting {
    /// Its key in the config.
    pub key: &'static str,
    /// Its flag on the command line, without the leading dashes.
    pub flag: &'static str,
    pub unit: Unit,
    pub help: &'static str,
    /// Whether only `--help` lists it, and `-h` does not.
    pub is_rare: bool,
    pub default: fn() -> Value,
    pub in_force: fn(&Policy) -> Value,
    pub get: fn(&Settings) -> Option<Value>,
    pub set: fn(&mut Settings, Value),
}

enum Use {
    Common,
    Rare,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Count,
    Days,
    /// Days, where the config's `null` switches the rule off.
    OptionalDays,
    Minutes,
    Switch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Count(usize),
    Amount(f64),
    Switch(bool),
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Count(count) => count.fmt(formatter),
            Value::Amount(amount) => amount.fmt(formatter),
            Value::Switch(is_on) => is_on.fmt(formatter),
        }
    }
}

/// A type in which a setting is stored.
pub(super) trait Stored: Copy {
    fn into_value(self) -> Value;
    fn from_value(value: Value) -> Option<Self>;
    /// Returns whichever of two values keeps more runs.
    fn more_cautious(self, other: Self) -> Self;
}

impl Stored for usize {
    fn into_value(self) -> Value {
        Value::Count(self)
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Count(count) = value { Some(count) } else { None }
    }

    fn more_cautious(self, other: Self) -> Self {
        self.max(other)
    }
}

impl Stored for f64 {
    fn into_value(self) -> Value {
        Value::Amount(self)
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Amount(amount) = value { Some(amount) } else { None }
    }

    fn more_cautious(self, other: Self) -> Self {
        self.max(other)
    }
}

/// Every switch lifts a protection, so off is the cautious value.
impl Stored for bool {
    fn into_value(self) -> Value {
        Value::Switch(self)
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Switch(is_on) = value { Some(is_on) } else { None }
    }

    fn more_cautious(self, other: Self) -> Self {
        self && other
    }
}

/// Parses a finite number that is 0 or more. NaN, infinity and negative numbers would switch
/// protections off.
pub fn parse_amount(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number.abs())
}

/// Parses a number of days, or a number with a unit, into days. `m` is not a unit, as it could mean
/// minutes or months.
pub fn parse_days(text: &str) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let units = [('h', 1.0, 24.0), ('d', 1.0, 1.0), ('w', 7.0, 1.0), ('y', 365.0, 1.0)];
    let with_unit =
        |(unit, times, per)| Some(parse_amount(text.strip_suffix(unit)?)? * times / per);
    parse_amount(&text)
        .or_else(|| units.into_iter().find_map(with_unit))
        .filter(|days| days.is_finite())
}

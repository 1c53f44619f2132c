//! What to keep, and whose setting wins.

use serde::Serialize;

/// The settings that one source names: the flags, the config's top level, or one of its sections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub keep: Option<usize>,
    pub keep_daily: Option<usize>,
    pub keep_failed: Option<usize>,
    pub older_than_days: Option<f64>,
    pub live_window_minutes: Option<f64>,
    pub undo_days: Option<f64>,
    pub include_engaged: Option<bool>,
    pub include_unreadable: Option<bool>,
    pub include_restored: Option<bool>,
    pub whitelist: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub flags: Settings,
    pub config: Settings,
    /// Each with the name or pattern of the routines that it is for.
    pub sections: Vec<(String, Settings)>,
    /// `--routine`: only this routine is planned, and flags beat its sections outright.
    pub routine: Option<String>,
}

/// The settings in force for one routine. The field names are the config's keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Policy {
    pub keep: usize,
    pub keep_daily: usize,
    pub keep_failed: usize,
    pub older_than_days: f64,
    pub live_window_minutes: f64,
    pub undo_days: f64,
    pub include_engaged: bool,
    pub include_unreadable: bool,
    pub include_restored: bool,
    pub whitelist: Vec<String>,
}

impl Rules {
    /// For a routine that no section names.
    pub fn general(&self) -> Policy {
        self.resolve(&[])
    }

    /// For a routine that the sections at these indexes name.
    pub fn resolve(&self, matching: &[usize]) -> Policy {
        let sections: Vec<_> = matching.iter().map(|&index| &self.sections[index].1).collect();
        let layers = Layers { rules: self, sections: &sections };
        let both = |a, b| a && b;
        let everywhere = [&self.config, &self.flags].into_iter().chain(sections.iter().copied());
        Policy {
            keep: layers.pick(|it| it.keep, usize::max).unwrap_or(10),
            keep_daily: layers.pick(|it| it.keep_daily, usize::max).unwrap_or(0),
            keep_failed: layers.pick(|it| it.keep_failed, usize::max).unwrap_or(0),
            older_than_days: layers.pick(|it| it.older_than_days, f64::max).unwrap_or(0.0),
            live_window_minutes: layers.pick(|it| it.live_window_minutes, f64::max).unwrap_or(15.0),
            undo_days: layers.pick(|it| it.undo_days, f64::max).unwrap_or(7.0),
            include_engaged: layers.pick(|it| it.include_engaged, both).unwrap_or(false),
            include_unreadable: layers.pick(|it| it.include_unreadable, both).unwrap_or(false),
            include_restored: layers.pick(|it| it.include_restored, both).unwrap_or(false),
            whitelist: everywhere.flat_map(|it| it.whitelist.iter().cloned()).collect(),
        }
    }
}

struct Layers<'a> {
    rules: &'a Rules,
    sections: &'a [&'a Settings],
}

impl Layers<'_> {
    fn pick<T: Copy>(
        &self,
        key: fn(&Settings) -> Option<T>,
        keeps_more: fn(T, T) -> T,
    ) -> Option<T> {
        let flag = key(&self.rules.flags);
        if flag.is_some() && self.rules.routine.is_some() {
            return flag;
        }
        let specific = self.sections.iter().filter_map(|section| key(section)).chain(flag);
        specific.reduce(keeps_more).or(key(&self.rules.config))
    }
}

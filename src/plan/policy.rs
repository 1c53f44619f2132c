//! Whose setting wins: the flags', a section's, or the config's top level's.

use super::setting::Stored;
pub use super::setting::{Policy, Settings};

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub flags: Settings,
    pub config: Settings,
    /// Each with the name or pattern of the routines that it is for.
    pub sections: Vec<(String, Settings)>,
    /// `--routine`: with any, only these are planned, and flags beat their sections outright.
    pub routines: Vec<String>,
}

impl Rules {
    pub fn asks_for(&self, routine: &str) -> bool {
        self.routines.is_empty() || self.routines.iter().any(|name| name == routine)
    }

    /// For a routine that no section names.
    pub fn general(&self) -> Policy {
        self.resolve(&[])
    }

    /// For a routine that the sections at these indexes name.
    pub fn resolve(&self, matching: &[usize]) -> Policy {
        let sections = matching.iter().map(|&index| &self.sections[index].1).collect();
        Policy::of(&Layers { rules: self, sections })
    }
}

/// The sources of one routine's settings.
pub(super) struct Layers<'a> {
    rules: &'a Rules,
    sections: Vec<&'a Settings>,
}

impl Layers<'_> {
    pub fn pick<T: Stored>(&self, setting: fn(&Settings) -> Option<T>) -> Option<T> {
        let flag = setting(&self.rules.flags);
        if flag.is_some() && !self.rules.routines.is_empty() {
            return flag;
        }
        let specific = self.sections.iter().filter_map(|section| setting(section)).chain(flag);
        specific.reduce(T::more_cautious).or(setting(&self.rules.config))
    }

    pub fn whitelist(&self) -> Vec<String> {
        let general = [&self.rules.config, &self.rules.flags];
        let sources = general.iter().chain(&self.sections);
        sources.flat_map(|settings| settings.whitelist.iter().cloned()).collect()
    }
}

//! Whose setting wins: the flags', a section's, or the config's top level's.

use anyhow::Result;
use jiff::SignedDuration;

use super::setting::Stored;
pub use super::setting::{Policy, Settings};
use crate::model::run::Run;
use crate::sys::exit::Exit;

/// An undo time of more days than this puts a run into the archive.
pub const LONGEST_TRASH_DAYS: f64 = 30.0;

/// Everything that decides what is kept. Outside tests there is no default, so that a config that
/// cannot be used cannot be planned with.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(Default))]
pub struct Rules {
    pub flags: Settings,
    pub config: Settings,
    /// Each with the name or pattern of the routines that it is for.
    pub sections: Vec<(String, Settings)>,
    /// The keys among the sections that look like comments, each with its settings or with what is
    /// wrong with them. One counts as a section only if a routine has exactly that name.
    pub possible_sections: Vec<(String, Result<Settings, String>)>,
    /// The names given with `--routine`. With any, only those routines are planned, and the flags
    /// win over their sections.
    pub routines: Vec<String>,
}

impl Rules {
    /// Whether the policy of any routine may include Cowork's runs.
    pub fn may_include_cowork(&self) -> bool {
        let sections = self.sections.iter().map(|(_, settings)| settings);
        let possible = self.possible_sections.iter().flat_map(|(_, settings)| settings);
        let mut all = sections.chain(possible).chain([&self.flags, &self.config]);
        all.any(|settings| settings.include_cowork == Some(true))
    }

    /// These rules, with each possible section that one of the runs names made a real one.
    pub(super) fn with_sections_named_by(&self, runs: &[Run]) -> Result<Rules> {
        let mut rules = self.clone();
        for (name, settings) in std::mem::take(&mut rules.possible_sections) {
            if runs.iter().any(|run| run.names().any(|own| own == name)) {
                let settings = settings.map_err(|cause| Exit::Usage.because(cause))?;
                rules.sections.push((name, settings));
            }
        }
        Ok(rules)
    }
    pub fn asks_for(&self, routine: &str) -> bool {
        self.routines.is_empty() || self.routines.iter().any(|name| name == routine)
    }

    /// The policy of a routine that no section names.
    pub fn general(&self) -> Policy {
        self.resolve(&[])
    }

    /// The policy of a routine that the sections at these indexes name.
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

impl Policy {
    pub fn live_window(&self) -> SignedDuration {
        SignedDuration::try_from_secs_f64(self.live_window_minutes * 60.0)
            .unwrap_or(SignedDuration::MAX)
    }
}

impl Default for Policy {
    /// The policy where nothing is set.
    fn default() -> Policy {
        let nothing = Settings::default;
        let rules = Rules {
            flags: nothing(),
            config: nothing(),
            sections: Vec::new(),
            possible_sections: Vec::new(),
            routines: Vec::new(),
        };
        rules.general()
    }
}

//! Whose setting wins: the flags', a section's, or the config's top level's.

use anyhow::Result;
use jiff::SignedDuration;

use super::names::NotedNames;
use super::pattern::{self, Pattern};
use super::setting::Stored;
pub use super::setting::{Policy, Settings};
use crate::model::run::Source;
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
    /// The names that routines have had, by which a rule may still mean them.
    pub noted: NotedNames,
}

impl Rules {
    /// Whether the policy of any routine may include Cowork's runs.
    pub fn may_include_cowork(&self) -> bool {
        let sections = self.sections.iter().map(|(_, settings)| settings);
        let possible = self.possible_sections.iter().flat_map(|(_, settings)| settings);
        let mut all = sections.chain(possible).chain([&self.flags, &self.config]);
        all.any(|settings| settings.include_cowork == Some(true))
    }

    /// These rules, with each possible section that has one of these names made a real one.
    pub fn with_sections_for<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Rules> {
        let mut rules = self.clone();
        for (name, settings) in std::mem::take(&mut rules.possible_sections) {
            if names.clone().any(|own| own == name) || self.noted.all().any(|own| own == name) {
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
        let layers = Layers { rules: self, sections };
        let mut policy = Policy::of(&layers);
        // The next purge would extend a shorter time to that of an archive in the config.
        let in_config = layers.pick_in_config(|settings| settings.undo_days).unwrap_or_default();
        if in_config > LONGEST_TRASH_DAYS && policy.undo_days > 0.0 {
            policy.undo_days = policy.undo_days.max(in_config);
        }
        policy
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

    /// Like [`Layers::pick`], without the flags.
    fn pick_in_config<T: Stored>(&self, setting: fn(&Settings) -> Option<T>) -> Option<T> {
        let in_sections = self.sections.iter().filter_map(|section| setting(section));
        in_sections.reduce(T::more_cautious).or(setting(&self.rules.config))
    }

    pub fn whitelist(&self) -> Vec<String> {
        let general = [&self.rules.config, &self.rules.flags];
        let sources = general.iter().chain(&self.sections);
        sources.flat_map(|settings| settings.whitelist.iter().cloned()).collect()
    }
}

/// Finds the policy of a routine by its names.
pub struct Sections<'a> {
    rules: &'a Rules,
    patterns: Vec<Pattern>,
}

impl<'a> Sections<'a> {
    pub fn of(rules: &'a Rules) -> Result<Self> {
        Ok(Sections {
            rules,
            patterns: pattern::compile(rules.sections.iter().map(|(name, _)| name))?,
        })
    }

    /// The policy of a routine that has these names now, with the indexes of the sections that
    /// apply. A section that fits only a former name can keep more, and never less.
    pub fn policy_for(
        &self,
        source: Source,
        routine: &str,
        names: &[&str],
    ) -> (Policy, Vec<usize>) {
        let by_present_names = self.fitting(names.iter().copied());
        let by_all_names =
            self.fitting(names.iter().copied().chain(self.rules.noted.of(source, routine)));
        let policy =
            self.rules.resolve(&by_present_names).more_cautious(self.rules.resolve(&by_all_names));
        (policy, by_all_names)
    }

    /// The indexes of the sections that fit any of these names.
    pub fn fitting<'n>(&self, names: impl Iterator<Item = &'n str> + Clone) -> Vec<usize> {
        let fits = |&index: &usize| names.clone().any(|name| self.patterns[index].matches(name));
        (0..self.patterns.len()).filter(fits).collect()
    }
}

impl Policy {
    /// Whether the runs that it sweeps go into the archive.
    pub fn archives(&self) -> bool {
        self.undo_days > LONGEST_TRASH_DAYS
    }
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
            noted: NotedNames::default(),
        };
        rules.general()
    }
}

//! Decides whether a session is a routine's run. Only runs are planned, so no flag can make a sweep
//! take any other session.

/// What a session's transcripts and records say about how it began.
#[derive(Debug)]
pub struct Beginning {
    /// A transcript's first prompt is a kickoff.
    pub has_kickoff: bool,
    /// A transcript's first prompt is a person's.
    pub has_own_prompt: bool,
    /// A record names a scheduled task.
    pub has_task_record: bool,
    /// A record names no task, and neither does any copy of it.
    pub has_plain_record: bool,
}

pub fn is_run(beginning: &Beginning) -> bool {
    if beginning.has_plain_record {
        return false;
    }
    if beginning.has_kickoff {
        return !beginning.has_own_prompt;
    }
    // A record that names a task is enough to list the session as a run. If it has a transcript,
    // the missing kickoff is a reason to keep it.
    beginning.has_task_record
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_these_beginnings_make_a_run() {
        let runs = ["kickoff", "task-record", "kickoff task-record", "own-prompt task-record"];
        let facts = ["kickoff", "own-prompt", "task-record", "plain-record"];
        for combination in 0..16 {
            let has = |index: usize| combination & (1 << index) != 0;
            let names: Vec<_> =
                (0..4).filter(|&index| has(index)).map(|index| facts[index]).collect();
            let beginning = Beginning {
                has_kickoff: has(0),
                has_own_prompt: has(1),
                has_task_record: has(2),
                has_plain_record: has(3),
            };
            assert_eq!(is_run(&beginning), runs.contains(&&*names.join(" ")), "{beginning:?}");
        }
    }
}

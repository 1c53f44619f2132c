//! Keeps a test that starts a stand-in for the app apart from all others.
//!
//! While a process starts or exits, its environment cannot be read. Its home is then unknown, so
//! the program rightly takes it for the app of every scratch home.
//!
//! So each test takes a turn before it starts a program: a shared one, or an exclusive one for the
//! app. A turn lasts until its thread ends, so a test that has started the app must start all its
//! programs from its own thread.

use std::cell::RefCell;
use std::sync::{Condvar, Mutex};

/// Not an `RwLock`, which puts a waiting writer first: a test's second thread would wait for that
/// writer, and the writer for the test.
static TAKEN: Mutex<Taken> = Mutex::new(Taken { turns: 0, is_alone: false });
static FREED: Condvar = Condvar::new();

thread_local! {
    static TURN: RefCell<Option<Turn>> = const { RefCell::new(None) };
}

struct Taken {
    turns: usize,
    is_alone: bool,
}

struct Turn {
    is_alone: bool,
}

pub fn go_with_others() {
    TURN.with_borrow_mut(|turn| _ = turn.get_or_insert_with(|| Turn::take(false)));
}

pub fn go_alone() {
    TURN.with_borrow_mut(|turn| {
        // Release a shared turn first, or two tests that both hold one would wait for each other.
        turn.take_if(|turn| !turn.is_alone);
        turn.get_or_insert_with(|| Turn::take(true));
    });
}

impl Turn {
    fn take(is_alone: bool) -> Turn {
        let must_wait = |taken: &mut Taken| taken.turns > 0 && (is_alone || taken.is_alone);
        let mut taken = FREED.wait_while(TAKEN.lock().unwrap(), must_wait).unwrap();
        *taken = Taken { turns: taken.turns + 1, is_alone };
        Turn { is_alone }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        TAKEN.lock().unwrap().turns -= 1;
        FREED.notify_all();
    }
}

#[test]
fn a_test_that_has_started_the_app_has_the_only_turn() {
    let home = crate::home::Home::new();
    home.ok("status");
    drop(home.start_app());
    home.ok("status");
    // Copied, so that a failure does not poison the lock.
    let Taken { turns, is_alone } = *TAKEN.lock().unwrap();
    assert_eq!((turns, is_alone), (1, true));
}

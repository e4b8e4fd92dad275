use std::{
    collections::BTreeMap,
    sync::{
        Barrier, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use rand::RngExt;
use slackline_base::random::Key;
use slackline_workflow::versions::protocol::{Case, Deadlock, Policy, Relation, Store};

use super::checker::{Log, is_consistent, newest_consistent};

fn store(definitions: usize) -> Store<()> {
    (0..definitions).map(|it| (it, ())).collect()
}

fn commit(store: &Store<()>, writes: &[(usize, bool)]) -> Result<usize, Deadlock> {
    let mut change = store.change();
    for &(definition, is_different) in writes {
        change.write(
            definition,
            (),
            if is_different { Relation::Different } else { Relation::Equivalent },
        )?;
        std::thread::yield_now();
    }
    change.commit()
}

fn read(store: &Store<()>, case: &mut Case, definition: usize) -> usize {
    store.now().read(case, definition).unwrap().number
}

#[test]
fn the_six_schedules_give_the_versions_that_the_method_states() {
    let [s, t] = [0, 1];
    let table: [(Log, usize, usize); 6] = [
        (vec![vec![(s, false)]], s, 2),
        (vec![vec![(s, true)]], s, 1),
        (vec![vec![(t, true)]], t, 2),
        (vec![vec![(s, true), (t, true)]], t, 1),
        (vec![vec![(s, true)], vec![(t, true)]], t, 1),
        (vec![vec![(s, true)], vec![(t, false)]], t, 2),
    ];
    for (log, last, expected) in table {
        let store = store(2);
        let mut cases = Policy::ALL.map(|policy| store.now().start(policy));
        cases.iter_mut().for_each(|case| _ = read(&store, case, s));
        log.iter().for_each(|writes| _ = commit(&store, writes));
        assert_eq!(
            cases.map(|mut case| read(&store, &mut case, last)),
            [2, 1, expected],
            "{log:?}"
        );
    }
}

#[test]
fn a_definition_created_later_has_always_had_its_first_version() {
    let store = store(1);
    let mut cases = [Policy::Semantic, Policy::Snapshot].map(|policy| store.now().start(policy));
    cases.iter_mut().for_each(|case| _ = read(&store, case, 0));
    assert!(store.now().read(&mut cases[0], 1).is_none());
    for writes in [(0, true), (1, true), (1, false), (1, true)] {
        commit(&store, &[writes]).unwrap();
    }
    assert_eq!(cases.map(|mut case| read(&store, &mut case, 1)), [2, 1]);
}

/// Plays a random schedule, and returns whether each case stayed consistent.
fn play(seed: u64, policy: Policy) -> bool {
    let mut draws = Key::new(seed).draws(0);
    let definitions = draws.random_range(1..5);
    let (store, mut log) = (store(definitions), Log::new());
    let mut cases: Vec<(Case, Vec<(usize, usize)>)> = Vec::new();
    for _ in 0..draws.random_range(4..24) {
        match draws.random_range(0..6) {
            0 | 1 => {
                let mut writes: Vec<_> = (0..definitions).map(|it| (it, draws.random())).collect();
                writes.retain(|_| draws.random_bool(0.5));
                commit(&store, &writes).unwrap();
                log.push(writes);
            }
            choice if choice == 2 || cases.is_empty() => {
                cases.push((store.now().start(policy), Vec::new()))
            }
            _ => {
                let (who, definition) =
                    (draws.random_range(0..cases.len()), draws.random_range(0..definitions));
                let (case, reads) = &mut cases[who];
                let version = read(&store, case, definition);
                if policy == Policy::Semantic {
                    assert_eq!(
                        version,
                        newest_consistent(&log, definitions, reads, definition),
                        "seed {seed}"
                    );
                }
                reads.push((definition, version));
            }
        }
    }
    cases.iter().all(|(_, reads)| is_consistent(&log, definitions, reads))
}

#[test]
fn random_schedules_keep_the_invariant_unless_they_always_take_the_latest() {
    let broken = |policy, schedules| (0..schedules).filter(|&seed| !play(seed, policy)).count();
    assert_eq!([broken(Policy::Semantic, 20_000), broken(Policy::Snapshot, 2000)], [0, 0]);
    assert!(broken(Policy::Latest, 2000) > 200);
}

#[test]
fn threads_that_read_and_write_at_once_keep_the_invariant() {
    const DEFINITIONS: usize = 5;
    let (store, log) = (&store(DEFINITIONS), &Mutex::new(BTreeMap::new()));
    let is_over = &AtomicBool::new(false);
    let write = move |seed: u64| {
        let mut draws = Key::new(seed).draws(0);
        for _ in 0..150 {
            let first = draws.random_range(0..DEFINITIONS);
            let second = (first + draws.random_range(1..DEFINITIONS)) % DEFINITIONS;
            let writes = [first, second].map(|it| (it, draws.random()));
            let stamp =
                std::iter::repeat_with(|| commit(store, &writes)).find_map(Result::ok).unwrap();
            assert!(log.lock().unwrap().insert(stamp, writes.to_vec()).is_none());
        }
    };
    let run_cases = move |policy: Policy| {
        let (mut draws, mut cases) = (Key::new(9).draws(0), Vec::new());
        while !is_over.load(Relaxed) {
            let mut case = store.now().start(policy);
            let reads = [(); 5].map(|()| {
                let definition = draws.random_range(0..DEFINITIONS);
                std::thread::yield_now();
                (definition, read(store, &mut case, definition))
            });
            // Only a case that saw a commit can have gone wrong.
            if cases.last().is_none_or(|&(stamp, _)| stamp < store.now().stamp()) {
                cases.push((store.now().stamp(), reads));
            }
        }
        cases
    };
    let cases = std::thread::scope(|scope| {
        let readers = Policy::ALL.map(|policy| scope.spawn(move || run_cases(policy)));
        let written = [1, 2, 3].map(|seed| scope.spawn(move || write(seed))).map(|it| it.join());
        is_over.store(true, Relaxed);
        assert!(written.iter().all(Result::is_ok));
        readers.map(|it| it.join().unwrap())
    });
    let log: Log = log.lock().unwrap().values().cloned().collect();
    assert_eq!((log.len(), store.now().stamp()), (450, 450));
    let broken = cases
        .map(|it| it.iter().filter(|(_, reads)| !is_consistent(&log, DEFINITIONS, reads)).count());
    assert!(broken[0] > 0 && broken[1..] == [0, 0], "{broken:?}");
}

#[test]
fn a_deadlock_aborts_one_writer_and_readers_see_nothing_of_it() {
    let (store, meeting) = (&store(2), &Barrier::new(2));
    let write = move |first: usize| {
        let mut change = store.change();
        change.write(first, (), Relation::Different).unwrap();
        assert_eq!(read(store, &mut store.now().start(Policy::Latest), first), 1);
        meeting.wait();
        let second = change.write(1 - first, (), Relation::Different);
        assert_eq!(change.commit().is_ok(), second.is_ok());
        second.is_ok()
    };
    let won = std::thread::scope(|scope| {
        [0, 1].map(|it| scope.spawn(move || write(it))).map(|it| it.join().unwrap())
    });
    assert_ne!(won[0], won[1]);
    assert_eq!([0, 1].map(|it| store.now().current(it).unwrap().number), [2, 2]);
}

//! The invariant, checked from a plain log of commits. It shares no code with the protocol.

/// By commit, each definition that it wrote and whether that made it different.
pub type Log = Vec<Vec<(usize, bool)>>;

/// By version from 1, the number of its class.
fn classes(log: &[Vec<(usize, bool)>], definition: usize) -> Vec<usize> {
    let mut classes = vec![0];
    for &(_, is_different) in log.iter().flatten().filter(|write| write.0 == definition) {
        classes.push(classes[classes.len() - 1] + usize::from(is_different));
    }
    classes
}

/// Whether at some one point every version read was equivalent to the current one.
pub fn is_consistent(log: &Log, definitions: usize, reads: &[(usize, usize)]) -> bool {
    let all: Vec<Vec<usize>> = (0..definitions).map(|it| classes(log, it)).collect();
    let mut current = vec![0; definitions];
    let fits =
        |current: &[usize]| reads.iter().all(|&(it, version)| all[it][version - 1] == current[it]);
    fits(&current)
        || log.iter().any(|commit| {
            commit.iter().for_each(|&(it, is_different)| current[it] += usize::from(is_different));
            fits(&current)
        })
}

/// The newest version that a case could read now and stay consistent with its earlier reads.
pub fn newest_consistent(
    log: &Log,
    definitions: usize,
    reads: &[(usize, usize)],
    definition: usize,
) -> usize {
    let fits = |&version: &usize| {
        is_consistent(log, definitions, &[reads, &[(definition, version)]].concat())
    };
    (1..=classes(log, definition).len()).rev().find(fits).unwrap()
}

//! Pairs off the parts of two terms, so that each pair can be compared on its own.
//!
//! Any pairing gives a right answer. A good one keeps what changed apart from what did not.

use fixedbitset::FixedBitSet;

use super::terms::{Operator, Term, Terms};

/// Some parts of each term.
type Pair = [Vec<Term>; 2];

/// The operator that joins both terms, and their parts in pairs, if that makes them smaller.
pub fn align(terms: &mut Terms, both: [Term; 2]) -> Option<(Operator, Vec<[Term; 2]>)> {
    let operators = both.map(|term| terms.operator(term));
    if operators == [Some(Operator::Repeat); 2] {
        return Some((
            Operator::Repeat,
            vec![both.map(|it| terms.parts(Operator::Repeat, &it)[0])],
        ));
    }
    let (operator, pairs) = operators.into_iter().flatten().find_map(|operator| {
        let parts = both.each_ref().map(|term| terms.parts(operator, term));
        let pairs = match operator {
            Operator::Repeat => return None,
            Operator::Then => {
                let cuts: [&dyn Fn() -> Vec<Pair>; 3] =
                    [&|| between_twins(parts), &|| stretches(terms, parts), &|| one_by_one(parts)];
                cuts.into_iter().map(|cut| cut()).find(|pairs| pairs.len() > 1)?
            }
            Operator::Either | Operator::Beside => group_branches(terms, parts),
        };
        (pairs.len() > 1).then_some((operator, pairs))
    })?;
    let join = |pair: Pair| pair.map(|parts| terms.group(operator, &parts));
    let pairs: Vec<[Term; 2]> = pairs.into_iter().map(join).collect();
    (!pairs.contains(&both)).then_some((operator, pairs))
}

/// Cuts two sequences at the parts that they have in common.
fn between_twins([mut old, mut new]: [&[Term]; 2]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    while old.len() + new.len() > 0 {
        let are_twins =
            |&(i, j): &(usize, usize)| old.get(i).is_some_and(|it| new.get(j) == Some(it));
        let mut nearest_first =
            (0..old.len() + new.len()).flat_map(|sum| (0..=sum).map(move |i| (i, sum - i)));
        let (i, j) = match nearest_first.find(are_twins) {
            Some((0, 0)) => (1, 1),
            gap => gap.unwrap_or((old.len(), new.len())),
        };
        pairs.push([old[..i].to_vec(), new[..j].to_vec()]);
        (old, new) = (&old[i..], &new[j..]);
    }
    pairs
}

/// Cuts two sequences wherever no concept lies before the cut in one and after it in the other.
fn stretches(terms: &Terms, mut rest: [&[Term]; 2]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    while let Some(side) = rest.iter().position(|parts| !parts.is_empty()) {
        let (mut taken, mut seen) = ([0; 2], [0; 2]);
        taken[side] = 1;
        while let Some(side) = (0..2).find(|&side| seen[side] < taken[side]) {
            let letters = &terms.facts(rest[side][seen[side]]).letters;
            let shares = |&other: &Term| !terms.facts(other).letters.is_disjoint(letters);
            let reach = rest[1 - side].iter().rposition(shares).map_or(0, |last| last + 1);
            taken[1 - side] = taken[1 - side].max(reach);
            seen[side] += 1;
        }
        pairs.push([0, 1].map(|side| rest[side][..taken[side]].to_vec()));
        rest = [0, 1].map(|side| &rest[side][taken[side]..]);
    }
    pairs
}

/// Pairs the parts of two sequences of one length, such as a loop's first round and its repeats.
fn one_by_one([old, new]: [&[Term]; 2]) -> Vec<Pair> {
    let pairs = old.iter().zip(new).filter(|_| old.len() == new.len());
    pairs.map(|(&old, &new)| [vec![old], vec![new]]).collect()
}

/// Pairs each branch with its twin, and groups the others by the concepts that they share.
fn group_branches(terms: &Terms, [old, new]: [&[Term]; 2]) -> Vec<Pair> {
    let (mut pairs, mut left) = (Vec::new(), [Vec::new(), new.to_vec()]);
    for &part in old {
        match left[1].binary_search(&part) {
            Ok(twin) => pairs.push([vec![part], vec![left[1].remove(twin)]]),
            Err(_) => left[0].push(part),
        }
    }
    let mut families: Vec<(FixedBitSet, Pair)> = Vec::new();
    for (side, parts) in left.into_iter().enumerate() {
        for part in parts {
            let own = &terms.facts(part).letters;
            let (mut letters, mut pair) = (own.clone(), Pair::default());
            pair[side].push(part);
            for (theirs, members) in families.extract_if(.., |it| !it.0.is_disjoint(own)) {
                letters.union_with(&theirs);
                pair.iter_mut().zip(members).for_each(|(parts, more)| parts.extend(more));
            }
            families.push((letters, pair));
        }
    }
    pairs.extend(families.into_iter().map(|(_, pair)| pair));
    pairs
}

//! Lays out a graph whose branches cross and join freely, in columns from left to right.
//!
//! Each node is drawn towards the mean height of its neighbours, one column at a time, and nodes
//! that then crowd each other spread out around their common mean.

use emath::{Pos2, pos2};

const COLUMN_GAP: f32 = 50.0;
const PITCH: f32 = 90.0;
const GRID: f32 = 10.0;
const SWEEPS: usize = 12;

/// The centres of nodes of these widths, joined by edges from one index to another. None overlap.
pub fn lay_out(widths: &[f32], edges: &[[usize; 2]]) -> Vec<Pos2> {
    let (mut before, mut after) = (vec![Vec::new(); widths.len()], vec![Vec::new(); widths.len()]);
    for &[from, to] in edges {
        before[to].push(from);
        after[from].push(to);
    }
    let mut columns = columns(&before, &after);
    let mut heights = vec![0.0; widths.len()];
    for column in &columns {
        column.iter().zip(0..).for_each(|(&node, row)| heights[node] = row as f32 * PITCH);
    }
    // Looking one way at a time untangles. The last sweeps look both ways, which straightens.
    for sweep in 0..SWEEPS {
        let sides: &[&[Vec<usize>]] = match sweep {
            _ if sweep + 3 >= SWEEPS => &[&before, &after],
            _ if sweep % 2 == 0 => &[&before],
            _ => &[&after],
        };
        columns.iter_mut().for_each(|column| settle(column, sides, &mut heights));
        columns.reverse();
    }

    let (mut centres, mut left) = (vec![Pos2::ZERO; widths.len()], 0.0);
    for column in &columns {
        let width = column.iter().map(|&node| widths[node]).fold(0.0, f32::max);
        for &node in column {
            let centre = pos2(left + width / 2.0, heights[node]);
            centres[node] = (centre / GRID).round() * GRID;
        }
        left += width + COLUMN_GAP;
    }
    centres
}

/// Puts each node to the right of all that lead to it, except along one edge of each cycle. A node
/// with no more edges in than out goes as far right as it can, which keeps edges short.
fn columns(before: &[Vec<usize>], after: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut missing: Vec<usize> = before.iter().map(Vec::len).collect();
    let mut open: Vec<usize> = (0..before.len()).rev().filter(|&it| missing[it] == 0).collect();
    let (mut order, mut places) = (Vec::new(), vec![None; before.len()]);
    let mut in_cycles = 0..before.len();
    while let Some(node) = open.pop().or_else(|| in_cycles.find(|&it| places[it].is_none())) {
        places[node] =
            before[node].iter().filter_map(|&it| places[it]).map(|it| it + 1).max().or(Some(0));
        order.push(node);
        for &next in &after[node] {
            missing[next] -= 1;
            if missing[next] == 0 && places[next].is_none() {
                open.push(next);
            }
        }
    }
    let mut places: Vec<usize> = places.into_iter().flatten().collect();
    for &node in order.iter().rev().filter(|&&it| before[it].len() <= after[it].len()) {
        let nearest = after[node].iter().map(|&next| places[next]).min().unwrap_or(0);
        places[node] = places[node].max(nearest.saturating_sub(1));
    }
    let mut columns = vec![Vec::new(); places.iter().max().map_or(0, |last| last + 1)];
    order.into_iter().for_each(|node| columns[places[node]].push(node));
    columns.retain(|column| !column.is_empty());
    columns
}

/// Moves a column's nodes as near to the mean of their neighbours as they can be, a pitch apart.
fn settle(column: &mut [usize], sides: &[&[Vec<usize>]], heights: &mut [f32]) {
    let wish = |&node: &usize| {
        let neighbours = sides.iter().flat_map(|side| &side[node]);
        let (sum, count) =
            neighbours.fold((0.0, 0.0), |(sum, count), &it| (sum + heights[it], count + 1.0));
        (if count > 0.0 { sum / count } else { heights[node] }, node)
    };
    let mut wishes: Vec<(f32, usize)> = column.iter().map(wish).collect();
    wishes.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Each stack is where it would put the column's first node, and how many nodes it has.
    let mut stacks: Vec<(f32, usize)> = Vec::new();
    for (row, &(height, _)) in wishes.iter().enumerate() {
        let (mut top, mut size) = (height - row as f32 * PITCH, 1);
        while let Some((other, more)) = stacks.pop_if(|above| above.0 > top) {
            top = (top * size as f32 + other * more as f32) / (size + more) as f32;
            size += more;
        }
        stacks.push((top, size));
    }
    let tops = stacks.into_iter().flat_map(|(top, size)| std::iter::repeat_n(top, size));
    for (row, ((_, node), top)) in wishes.into_iter().zip(tops).enumerate() {
        (column[row], heights[node]) = (node, top + row as f32 * PITCH);
    }
}

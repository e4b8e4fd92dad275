//! The best few ways to spend each amount, taking one option of each pool.

/// How many ways are kept at each price. The gains are estimates, so the best may be any of them.
pub const RIVALS: usize = 6;
/// The most ways that are kept in all.
const WIDTH: usize = 4000;

/// One number of servers for a pool.
#[derive(Clone, Copy, Debug)]
pub struct ServerChoice {
    pub servers: u32,
    pub price: f64,
    pub gain: f64,
}

/// A choice for each pool so far. `before` is the position of the combination that it extends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Combination {
    pub price: f64,
    pub gain: f64,
    servers: u32,
    before: usize,
}

pub struct Knapsack {
    /// For each pool, the ways to staff it and those before it, cheapest first.
    layers: Vec<Vec<Combination>>,
}

impl Knapsack {
    pub fn solve(pools: &[Vec<ServerChoice>]) -> Self {
        let mut layers = vec![vec![Combination::default()]];
        for choices in pools {
            let extend = |choice: &ServerChoice| {
                let (choice, ways) = (*choice, layers[layers.len() - 1].iter().enumerate());
                ways.map(move |(before, way)| Combination {
                    price: way.price + choice.price,
                    gain: way.gain + choice.gain,
                    servers: choice.servers,
                    before,
                })
            };
            let mut ways: Vec<Combination> = choices.iter().flat_map(extend).collect();
            ways.sort_by(|a, b| {
                (a.price as f32).total_cmp(&(b.price as f32)).then(b.gain.total_cmp(&a.gain))
            });
            keep_best(&mut ways, RIVALS);
            if ways.len() > WIDTH {
                keep_best(&mut ways, 1);
            }
            let stride = ways.len().div_ceil(WIDTH).max(1);
            layers.push(ways.into_iter().step_by(stride).collect());
        }
        Self { layers }
    }

    /// The ways to staff all pools that fewer than `rivals` others beat at no higher price, cheapest first.
    pub fn ways(&self, rivals: usize) -> Vec<Combination> {
        let mut ways = self.layers[self.layers.len() - 1].clone();
        keep_best(&mut ways, rivals);
        ways
    }

    pub fn servers(&self, mut way: Combination) -> Vec<u32> {
        let mut servers = vec![0; self.layers.len() - 1];
        for (pool, servers) in servers.iter_mut().enumerate().rev() {
            (*servers, way) = (way.servers, self.layers[pool][way.before]);
        }
        servers
    }
}

fn keep_best(by_price: &mut Vec<Combination>, rivals: usize) {
    let mut best = vec![f64::NEG_INFINITY; rivals];
    by_price.retain(|way| {
        let rank = best.partition_point(|&gain| gain >= way.gain);
        best.insert(rank, way.gain);
        best.pop();
        rank < rivals
    });
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use slackline_base::random::Key;

    #[test]
    fn each_budget_gets_the_gain_that_brute_force_finds() {
        let mut draws = Key::new(3).draws(0);
        for _ in 0..30 {
            let mut choice = |servers| ServerChoice {
                servers,
                price: draws.random_range(0..6).into(),
                gain: draws.random(),
            };
            let pools: Vec<Vec<ServerChoice>> =
                (0..4).map(|_| (0..3).map(&mut choice).collect()).collect();
            let totals = |servers: &[u32]| {
                let chosen = pools.iter().zip(servers).map(|(pool, &it)| pool[it as usize]);
                chosen.fold((0.0, 0.0), |sum, it| (sum.0 + it.price, sum.1 + it.gain))
            };
            let knapsack = Knapsack::solve(&pools);
            for budget in (0..20).map(f64::from) {
                let all = (0..81).map(|code| totals(&[1, 3, 9, 27].map(|place| code / place % 3)));
                let best = all.filter(|it| it.0 <= budget).map(|it| it.1).reduce(f64::max);
                let found = knapsack.ways(1).into_iter().rfind(|way| way.price <= budget);
                assert_eq!(found.map(|way| totals(&knapsack.servers(way)).1), best);
            }
        }
    }
}

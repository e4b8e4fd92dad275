//! `erlang`: one M/M/c queue.

use serde_json::json;
use slackline_base::units::{PerSecond, Seconds, Share, count};
use slackline_simulation::{Pool, queueing::Queue};

use super::printout::{Failure, Printout};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("goal").required(true))]
pub struct ErlangCommand {
    /// Cases a second, or a rate like 30/h
    #[arg(long, value_name = "L")]
    arrival_rate: PerSecond,
    /// Cases that one server finishes in a second, or a rate like 6/h
    #[arg(long, value_name = "M")]
    service_rate: PerSecond,
    /// How long waiting and service may take together
    #[arg(long, value_name = "T")]
    within: Seconds,
    /// Find the fewest servers that finish this share in time
    #[arg(long, value_name = "B", group = "goal")]
    share: Option<Share>,
    /// Find the share that this many servers finish in time
    #[arg(long, value_name = "C", group = "goal")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Pool::MAX_SERVERS)))]
    servers: Option<u32>,
}

impl ErlangCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let Self { arrival_rate, service_rate, within, share, servers } = self;
        let utilization =
            servers.map(|servers| arrival_rate.0 / service_rate.0 / f64::from(servers));
        let queue = match servers {
            Some(servers) => Queue::new(arrival_rate, service_rate, servers).map_err(|needed| {
                let servers = count(servers, "server");
                format!("The queue is overloaded. It has {servers} and needs at least {needed}.")
            }),
            None => Queue::smallest(arrival_rate, service_rate, within, share.unwrap_or_default())
                .map_err(|error| error.to_string()),
        };
        let found = queue.as_ref().ok();
        let mut printout = Printout::new(json!({
            "servers": found.map(|queue| queue.servers()).or(servers),
            "share_within": found.map(|queue| queue.share_within(within).0),
            "mean_s": found.map(|queue| queue.mean_time().0),
            "wait_probability": found.map(|queue| queue.wait_probability()),
            "utilization": found.map(|queue| queue.utilization()).or(utilization),
            "stable": found.is_some(),
            "reason": queue.as_ref().err(),
        }));
        match queue {
            Ok(queue) => {
                let (servers, share) =
                    (count(queue.servers(), "server"), queue.share_within(within));
                printout.line(format_args!("With {servers}, {share} finish within {within}."));
                printout.table(queue.summary().map(|(name, figure)| [name.to_owned(), figure]));
                Ok(printout)
            }
            Err(reason) => {
                printout.line(reason);
                // An overload is the answer to a question. A share out of reach is a goal missed.
                Ok(if servers.is_some() { printout } else { printout.missed() })
            }
        }
    }
}

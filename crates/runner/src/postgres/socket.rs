//! Opens the socket to a server. The driver could, but would not let its bytes be watched.

use std::{io, net::SocketAddr};

use socket2::{SockRef, TcpKeepalive};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, lookup_host},
    time::timeout,
};
use tokio_postgres::{Config, config::Host};

pub trait SocketStream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> SocketStream for S {}

pub type Socket = Box<dyn SocketStream>;

/// The very server that answered, which a request to cancel must reach too.
#[derive(Clone)]
pub enum Endpoint {
    /// With the name that its certificate should have.
    Tcp(SocketAddr, String),
    /// With the user who must run the server, if one must.
    #[cfg(unix)]
    Unix(std::path::PathBuf, Option<String>),
}

impl Endpoint {
    /// Connects to the first of a host's addresses that answers. `peer` is `requirepeer`.
    pub async fn find(config: &Config, peer: Option<&str>) -> io::Result<(Self, Socket)> {
        let mut failure = io::Error::other("the host has no address");
        for endpoint in Self::all(config, peer).await? {
            let limit = config.get_connect_timeout().copied().unwrap_or(std::time::Duration::MAX);
            match timeout(limit, endpoint.open(config)).await {
                Ok(Ok(socket)) => return Ok((endpoint, socket)),
                Ok(Err(error)) => failure = error,
                Err(_) => failure = io::Error::other("the server did not answer"),
            }
        }
        Err(failure)
    }

    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix sockets have peers"))]
    async fn all(config: &Config, peer: Option<&str>) -> io::Result<Vec<Self>> {
        let port = config.get_ports().first().copied().unwrap_or_default();
        let name = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            _ => String::new(),
        };
        Ok(match (config.get_hostaddrs().first(), config.get_hosts().first()) {
            (Some(&address), _) => vec![Self::Tcp((address, port).into(), name)],
            #[cfg(unix)]
            (None, Some(Host::Unix(folder))) => {
                vec![Self::Unix(folder.join(format!(".s.PGSQL.{port}")), peer.map(str::to_owned))]
            }
            (None, _) => {
                let addresses = lookup_host((name.as_str(), port)).await?;
                addresses.map(|address| Self::Tcp(address, name.clone())).collect()
            }
        })
    }

    /// The name to look for in its certificate.
    pub fn name(&self) -> &str {
        match self {
            Self::Tcp(_, name) => name,
            #[cfg(unix)]
            Self::Unix(..) => "",
        }
    }

    pub async fn open(&self, config: &Config) -> io::Result<Socket> {
        match self {
            Self::Tcp(address, _) => {
                let stream = TcpStream::connect(address).await?;
                tune(&stream, config)?;
                Ok(Box::new(stream))
            }
            #[cfg(unix)]
            Self::Unix(path, peer) => {
                let stream = tokio::net::UnixStream::connect(path).await?;
                if let Some(peer) = peer {
                    let user = nix::unistd::User::from_uid(stream.peer_cred()?.uid().into())?;
                    if user.is_none_or(|user| user.name != *peer) {
                        let fault = "the server does not run as the user that requirepeer names";
                        return Err(io::Error::other(fault));
                    }
                }
                Ok(Box::new(stream))
            }
        }
    }
}

fn tune(stream: &TcpStream, config: &Config) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(config.get_tcp_user_timeout().copied())?;
    if !config.get_keepalives() {
        return Ok(());
    }
    let mut keepalive = TcpKeepalive::new().with_time(config.get_keepalives_idle());
    if let Some(interval) = config.get_keepalives_interval() {
        keepalive = keepalive.with_interval(interval);
    }
    #[cfg(unix)]
    if let Some(count) = config.get_keepalives_retries() {
        keepalive = keepalive.with_retries(count);
    }
    socket.set_tcp_keepalive(&keepalive)
}

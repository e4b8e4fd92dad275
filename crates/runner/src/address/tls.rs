//! What `sslmode` and the certificate files mean, as libpq defines them.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    SupportedProtocolVersion,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{self, CryptoProvider},
    pki_types::{
        CertificateDer, CertificateRevocationListDer, PrivateKeyDer, ServerName, UnixTime,
        pem::PemObject,
    },
    server::ParsedCertificate,
};
use slackline_pipeline::connection::{AddressError, Keywords};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::{
    Certificate, TbsCertificate,
    der::{
        Decode, Encode,
        oid::db::{rfc4519::CN, rfc5280::ID_CE_SUBJECT_ALT_NAME},
    },
};

use super::{Environment, personal_file};

/// How much of a server's certificate is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CertificateCheck {
    Nothing,
    Issuer,
    IssuerAndName,
}

/// The `sslmode` in force, what it checks, and the connector that does so.
pub fn connector(
    found: &Keywords,
    environment: Environment,
) -> Result<(String, CertificateCheck, MakeRustlsConnect), AddressError> {
    let file = |keyword: &str, name: &str| {
        let usual = || personal_file(environment, [&format!(".postgresql/{name}"), name]);
        found.get(keyword).map(PathBuf::from).or_else(|| usual().filter(|path| path.exists()))
    };
    let system = found.get("sslrootcert").is_some_and(|name| name == "system");
    let roots = file("sslrootcert", "root.crt").filter(|_| !system);
    let default = if system { "verify-full" } else { "prefer" };
    let mode = found.get("sslmode").map_or(default, String::as_str);
    let check = match (mode, &roots) {
        ("verify-full", _) => CertificateCheck::IssuerAndName,
        // Anyone can get a certificate from a public issuer, so there the issuer alone proves nothing.
        _ if system => return Err(AddressError::new("sslrootcert=system needs verify-full")),
        ("verify-ca" | "require", Some(_)) => CertificateCheck::Issuer,
        ("verify-ca", None) => return Err(AddressError::new("verify-ca needs an sslrootcert")),
        ("disable" | "allow" | "prefer" | "require", _) => CertificateCheck::Nothing,
        _ => {
            return Err(AddressError::new(
                "Its sslmode is none of disable, allow, prefer, require, verify-ca and verify-full",
            ));
        }
    };
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(crypto::ring::default_provider());
    let mut revoked = Vec::from_iter(file("sslcrl", "root.crl"));
    if let Some(folder) =
        found.get("sslcrldir").map(Path::new).filter(|_| check != CertificateCheck::Nothing)
    {
        // `openssl rehash` gives lists of revoked certificates the endings r0, r1 and so on.
        let is_list = |path: &PathBuf| {
            let ending = path.extension().unwrap_or_default().to_string_lossy();
            ending.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let entries = folder.read_dir().map_err(unusable(folder))?.flatten();
        let lists: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_list).collect();
        if lists.is_empty() {
            return Err(AddressError::new("Its sslcrldir has no list. Run openssl rehash there"));
        }
        revoked.extend(lists);
    }
    let trust = (check != CertificateCheck::Nothing)
        .then(|| Trust::read(roots.as_deref(), &revoked, &provider));
    let verifier = Verifier { check, trust: trust.transpose()?, provider: Arc::clone(&provider) };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions(found)?)
        .map_err(|error| AddressError::new(error.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let sends_certificate = match found.get("sslcertmode").map_or("allow", String::as_str) {
        "allow" => mode != "disable",
        "disable" => false,
        _ => return Err(AddressError::new("Its sslcertmode can only be allow or disable")),
    };
    let mut config = match file("sslcert", "postgresql.crt").filter(|_| sends_certificate) {
        None => builder.with_no_client_auth(),
        Some(certificate) => {
            let path = file("sslkey", "postgresql.key").unwrap_or(certificate.clone());
            let key = PrivateKeyDer::from_pem_file(&path).map_err(unusable(&path))?;
            builder.with_client_auth_cert(read_pem(&certificate)?, key).map_err(unusable(&path))?
        }
    };
    config.enable_sni = found.get("sslsni").is_none_or(|flag| flag.starts_with('1'));
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((mode.to_owned(), check, MakeRustlsConnect::new(config)))
}

/// The versions of TLS that lie between the least and the most that are asked for.
fn versions(found: &Keywords) -> Result<Vec<&'static SupportedProtocolVersion>, AddressError> {
    let minor = |keyword: &str, usual: usize| {
        let Some(name) = found.get(keyword) else { return Ok(usual) };
        let names = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
        let position = names.iter().position(|known| known.eq_ignore_ascii_case(name));
        position.ok_or_else(|| AddressError::new(format!("Its {keyword} is not like TLSv1.3")))
    };
    let wanted = minor("ssl_min_protocol_version", 2)?..=minor("ssl_max_protocol_version", 3)?;
    let known = [(3, &rustls::version::TLS13), (2, &rustls::version::TLS12)];
    let versions: Vec<_> =
        known.into_iter().filter(|it| wanted.contains(&it.0)).map(|it| it.1).collect();
    if versions.is_empty() {
        return Err(AddressError::new("It allows neither TLSv1.2 nor TLSv1.3. Allow one"));
    }
    Ok(versions)
}

fn unusable<E: Display>(path: &Path) -> impl Fn(E) -> AddressError {
    move |error| {
        AddressError::new(format!("{}: {error}. Name an unencrypted PEM file", path.display()))
    }
}

fn read_pem<T: PemObject>(path: &Path) -> Result<Vec<T>, AddressError> {
    let all: Result<Vec<T>, _> = T::pem_file_iter(path).and_then(Iterator::collect);
    let all = all.map_err(unusable(path))?;
    if all.is_empty() { Err(unusable(path)("it holds nothing of use")) } else { Ok(all) }
}

/// The certificates that are trusted, and the checker of chains that lead to them.
#[derive(Debug)]
struct Trust {
    roots: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

impl Trust {
    /// Without a file of roots, the system's are used.
    fn read(
        file: Option<&Path>,
        revoked: &[PathBuf],
        provider: &Arc<CryptoProvider>,
    ) -> Result<Self, AddressError> {
        let roots =
            file.map_or_else(|| Ok(rustls_native_certs::load_native_certs().certs), read_pem)?;
        let revoked: Vec<Vec<CertificateRevocationListDer>> =
            revoked.iter().map(|path| read_pem(path)).collect::<Result<_, _>>()?;
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().cloned());
        let chains =
            WebPkiServerVerifier::builder_with_provider(store.into(), Arc::clone(provider))
                .with_crls(revoked.into_iter().flatten())
                .build();
        let chains = chains.map_err(unusable(file.unwrap_or("sslrootcert".as_ref())))?;
        Ok(Self { roots, chains })
    }
}

#[derive(Debug)]
struct Verifier {
    check: CertificateCheck,
    trust: Option<Trust>,
    provider: Arc<CryptoProvider>,
}

fn fields(certificate: &CertificateDer) -> Result<TbsCertificate, Error> {
    let certificate = Certificate::from_der(certificate).or(Err(CertificateError::BadEncoding))?;
    Ok(certificate.tbs_certificate)
}

/// Whether a certificate without alternative names has the host as its common name.
fn has_common_name(certificate: &TbsCertificate, host: &str) -> bool {
    let mut extensions = certificate.extensions.iter().flatten();
    let mut attributes = certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let name = attributes.find(|it| it.oid == CN).map(|it| it.value.value()).unwrap_or_default();
    let any_first_label = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
    let is = |text: &str| name.eq_ignore_ascii_case(text.as_bytes());
    !extensions.any(|it| it.extn_id == ID_CE_SUBJECT_ALT_NAME)
        && (is(host)
            || host.parse::<std::net::IpAddr>().is_err()
                && any_first_label.is_some_and(|it| is(&it)))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{Expired, NotValidForName, NotValidForNameContext};
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let fields = fields(certificate)?;
        // A self-signed server is its own root, which the rules for the web do not allow.
        let verdict = if trust.roots.contains(certificate) {
            let [from, to] = [fields.validity.not_before, fields.validity.not_after]
                .map(|time| time.to_unix_duration().as_secs());
            if !(from..=to).contains(&now.as_secs()) {
                return Err(Expired.into());
            }
            rustls::client::verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
        } else {
            trust.chains.verify_server_cert(certificate, intermediates, name, ocsp, now).map(drop)
        };
        match verdict {
            // The name is checked last, so all else is in order.
            Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))
                if self.check == CertificateCheck::Issuer
                    || has_common_name(&fields, &name.to_str()) => {}
            verdict => verdict?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // By the bare key, so that a version 1 certificate can still encrypt.
        let key = fields(certificate)?.subject_public_key_info.to_der();
        let key = key.or(Err(CertificateError::BadEncoding))?.into();
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

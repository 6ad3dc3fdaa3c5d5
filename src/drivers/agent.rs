//! An HTTP client that keeps to the machine's proxies and certificates, as curl does, and its URLs and errors.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy, Timeout};

use crate::text::excerpt;

/// A client for `url`, or what is wrong with the environment.
pub(super) fn agent(url: &Uri) -> Result<Agent, String> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but the other provider takes minutes to build"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        // With a connection for each case, a server that closes an idle one cannot fail the next case.
        .max_idle_connections(0)
        .proxy(proxy(url)?)
        .user_agent(concat!("bucketproof/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).root_certs(roots(url)?).build());
    Ok(config.build().into())
}

/// ureq's own choice takes no account of the scheme, and goes direct when a variable is malformed.
fn proxy(url: &Uri) -> Result<Option<Proxy>, String> {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local =
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    if is_local || Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(url)) {
        return Ok(None);
    }
    let names = [url.scheme_str().unwrap_or_default(), "all"].map(|scheme| format!("{scheme}_proxy"));
    let mut names = names.into_iter().flat_map(|name| [name.clone(), name.to_uppercase()]);
    let given = names.find_map(|name| Some((std::env::var(&name).ok().filter(|value| !value.is_empty())?, name)));
    let parse = |(value, name): (String, String)| {
        Proxy::new(&value).map_err(|_| format!("{name} is no proxy URL such as http://proxy:3128"))
    };
    given.map(parse).transpose()
}

fn roots(url: &Uri) -> Result<RootCerts, String> {
    let file = std::env::var_os("SSL_CERT_FILE").filter(|file| !file.is_empty() && url.scheme_str() == Some("https"));
    let Some(file) = file else { return Ok(RootCerts::PlatformVerifier) };
    let failed = |problem: &dyn std::fmt::Display| format!("cannot read SSL_CERT_FILE, {}: {problem}", file.display());
    let mut certificates = Vec::new();
    for item in parse_pem(&std::fs::read(&file).map_err(|error| failed(&error))?) {
        if let PemItem::Certificate(certificate) = item.map_err(|error| failed(&error))? {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() { Err(failed(&"it holds no PEM certificate")) } else { Ok(certificates.into()) }
}

/// An HTTP or HTTPS URL, whose `http://` may be left out.
pub(super) fn parse_url(url: &str) -> Option<Uri> {
    const SCHEMES: [&str; 2] = ["http", "https"];
    let url = url.trim();
    let url: Uri = if url.contains("://") { url.parse() } else { format!("http://{url}").parse() }.ok()?;
    // A port that is no number would otherwise be dropped, and another one called.
    let authority = url.authority().filter(|at| at.port().is_some() || at.as_str().ends_with(at.host()))?;
    // A mistyped scheme would be looked up as a host.
    let is_mistyped =
        SCHEMES.iter().any(|scheme| authority.host().eq_ignore_ascii_case(scheme)) || url.path().starts_with("//");
    (SCHEMES.contains(&url.scheme_str()?) && !is_mistyped).then_some(url)
}

/// The URL for reports, which must hold no password or key.
pub(super) fn name_without_secrets(url: &Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}{}", url.scheme_str().unwrap_or_default(), url.host().unwrap_or_default(), url.path())
}

/// Whether the request never got as far as an HTTP server.
pub(super) fn is_unreachable(error: &ureq::Error) -> bool {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match error {
        ureq::Error::Io(error) => {
            !matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        }
        ureq::Error::Timeout(phase) => matches!(phase, Timeout::Resolve | Timeout::Connect),
        ureq::Error::BodyExceedsLimit(_) | ureq::Error::Protocol(_) | ureq::Error::LargeResponseHeader(..) => false,
        _ => true,
    }
}

pub(super) fn describe_error(error: &ureq::Error) -> String {
    match error {
        ureq::Error::BodyExceedsLimit(limit) => format!("the response is over the limit of {} MiB", limit >> 20),
        ureq::Error::Io(error) => format!("the connection failed: {}", excerpt(&error.to_string())),
        other => format!("the request failed: {}", excerpt(&other.to_string())),
    }
}

//! Receives traces over OTLP/HTTP.

//! The window.

/// Opens the window.
pub fn run(_: Option<(std::path::PathBuf, crate::formats::Opened)>) -> Result<(), String> {
    Err("this build has no window".to_owned())
}

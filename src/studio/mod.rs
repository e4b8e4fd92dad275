//! The window: a thin shell over the project and the engines.
//!
//! Panels read a `FrameContext` and queue requests. The app carries them out once the frame is
//! drawn, so nothing changes while a panel reads it, and every change is an undoable edit.

mod app;
mod arrange;
mod canvas;
mod command;
mod deployments;
mod dialogs;
mod document;
mod editor;
mod execute;
mod exhibit;
mod experiments;
mod fields;
mod files;
mod frame;
mod job;
mod layout;
mod logs;
mod menus;
mod nets;
mod offers;
mod panels;
mod pipelines;
mod preferences;
mod recovery;
pub(crate) mod run;
mod search;
mod subscriptions;
mod surround;
mod theme;
mod versions;
mod what_if;
mod workflows;

use std::path::PathBuf;

pub use app::{Host, Studio};
use slackline_project::file::Opened;

const APP_ID: &str = "slackline";

/// Opens the window, on a file that has been read or else on a sample, and returns when it closes.
pub fn run(file: Option<(PathBuf, Opened)>) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 560.0])
        .with_drag_and_drop(true);
    let icon = slackline_view::image::png(include_str!("../../assets/icon.svg")).ok();
    let viewport = egui::ViewportBuilder {
        icon: icon.and_then(|png| eframe::icon_data::from_png_bytes(&png).ok()).map(Into::into),
        ..viewport
    };
    let host = Host { data_folder: eframe::storage_dir(APP_ID), has_file_dialogs: true };
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator =
        Box::new(|context| Ok(Box::new(Studio::new(context, host, file))));
    eframe::run_native("Slackline", options, create).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => "there is no display".to_owned(),
        error => error.to_string(),
    })
}

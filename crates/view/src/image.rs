//! PNG and PDF, both made from SVG.

use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{Options, Tree},
};
use slackline_base::files::Fault;

use crate::diagram::text;

/// The most pixels in a PNG, and on one of its sides. A larger diagram is scaled down.
const MAX_PIXELS: f32 = 64e6;
const MAX_SIDE: f32 = 32_000.0;

fn tree(svg: &str) -> Result<Tree, Fault> {
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(text::REGULAR.to_vec());
    if text::needs_fallback(svg) {
        options.fontdb_mut().load_system_fonts();
    }
    Tree::from_str(svg, &options).map_err(Fault::new)
}

/// Renders an SVG document as PNG, at two pixels to a point.
pub fn png(svg: &str) -> Result<Vec<u8>, Fault> {
    let tree = tree(svg)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = (MAX_PIXELS / (width * height)).sqrt().min(MAX_SIDE / width.max(height)).min(2.0);
    let pixels = Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32);
    let mut pixels =
        pixels.ok_or(Fault::new("the diagram is too large for a PNG. Export it as SVG"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(Fault::new)
}

/// Converts an SVG document to one PDF page of the same size, whose text can be selected.
pub fn pdf(svg: &str) -> Result<Vec<u8>, Fault> {
    svg2pdf::to_pdf(&tree(svg)?, Default::default(), Default::default()).map_err(Fault::new)
}

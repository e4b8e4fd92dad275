//! Fonts, sizes and gaps, and egui's styles made from the palette.

use std::sync::Arc;

use egui::{
    Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, RichText, Stroke, Style,
    TextStyle, Theme, Ui, vec2,
};
use slackline_view::diagram::{Palette, text};

/// The height of a row of controls.
pub const ROW: f32 = 24.0;
/// The space between groups.
pub const GAP: f32 = 8.0;
const SEMIBOLD: &str = "semibold";

fn palette_of(theme: Theme) -> &'static Palette {
    if theme == Theme::Dark { &Palette::DARK } else { &Palette::LIGHT }
}

/// The colours in use.
pub fn palette(context: &Context) -> &'static Palette {
    palette_of(context.theme())
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).family(FontFamily::Name(SEMIBOLD.into()))
}

/// The line above the canvas that says what its marks mean.
pub fn legend_text(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).small().weak()).truncate());
}

/// The title of a group of controls.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(GAP / 2.0);
    ui.add(egui::Label::new(bold(title)).truncate());
}

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();

    for (name, bytes) in [
        (text::FAMILY, text::REGULAR),
        (SEMIBOLD, text::SEMIBOLD),
        ("icons", lucide_icons::LUCIDE_FONT_BYTES),
    ] {
        let mut font = FontData::from_static(bytes);
        // The icons stand on the baseline, and should be level with the middle of the letters.
        font.tweak.y_offset_factor = if name == "icons" { 0.12 } else { 0.0 };
        fonts.font_data.insert(name.to_owned(), Arc::new(font));
    }
    let fallbacks = fonts.families.remove(&FontFamily::Proportional).unwrap_or_default();
    for (family, first) in
        [(FontFamily::Proportional, text::FAMILY), (FontFamily::Name(SEMIBOLD.into()), SEMIBOLD)]
    {
        let names = [first, "icons"].map(String::from).into_iter().chain(fallbacks.clone());
        fonts.families.insert(family, names.collect());
    }
    context.set_fonts(fonts);
    for theme in [Theme::Light, Theme::Dark] {
        context.style_mut_of(theme, |style| restyle(style, palette_of(theme)));
    }
    context.options_mut(|options| {
        // The usual zoom keys belong to the canvas, and a field commits before a press changes the selection.
        options.zoom_with_keyboard = false;
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
    });
}

fn restyle(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, FontId::new(17.0, FontFamily::Name(SEMIBOLD.into()))),
    ]);
    style.spacing.item_spacing = vec2(GAP, 5.0);
    style.spacing.button_padding = vec2(GAP, 3.0);
    style.spacing.interact_size.y = ROW - 2.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.panel.into();
    visuals.window_fill = palette.panel.into();
    visuals.window_stroke = Stroke::new(1.0, palette.faint);
    visuals.extreme_bg_color = palette.surface.into();
    visuals.faint_bg_color = palette.panel.toward(palette.faint, 0.25).into();
    visuals.weak_text_color = Some(palette.muted.into());
    visuals.hyperlink_color = palette.accent.into();
    visuals.error_fg_color = palette.bad.into();
    visuals.warn_fg_color = palette.warning.into();
    visuals.selection.bg_fill = palette.panel.toward(palette.accent, 0.24).into();
    visuals.selection.stroke = Stroke::new(1.0, palette.text.toward(palette.accent, 0.6));
    let widgets = &mut visuals.widgets;
    for (widget, depth) in [
        (&mut widgets.noninteractive, 0.0),
        (&mut widgets.inactive, 0.55),
        (&mut widgets.hovered, 0.9),
        (&mut widgets.active, 1.0),
        (&mut widgets.open, 0.9),
    ] {
        widget.weak_bg_fill = palette.panel.toward(palette.faint, depth).into();
        widget.bg_fill = widget.weak_bg_fill;
        widget.fg_stroke.color = palette.text.into();
        widget.corner_radius = CornerRadius::same(5);
        widget.expansion = 0.0;
    }
    // An empty check box has no outline, so its fill must stand out.
    widgets.inactive.bg_fill = palette.faint.toward(palette.muted, 0.2).into();
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, palette.faint);
    widgets.active.bg_stroke = Stroke::new(1.0, palette.accent);
}

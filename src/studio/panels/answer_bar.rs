//! The line above the canvas that answers the question.

use egui::{Align, FontId, Label, Layout, RichText, TextStyle, Ui, text::LayoutJob};
use lucide_icons::Icon;
use slackline_base::units::count;
use slackline_view::findings::{Headline, Outlook};

use crate::studio::{
    command::Command,
    editor::{Editor, Tab},
    frame::FrameContext,
};

pub fn answer_bar(ui: &mut Ui, frame: &FrameContext, editor: &mut dyn Editor) {
    let Headline { outlook, text, detail } = editor.headline(frame);
    let (icon, colour) = match outlook {
        Outlook::Good => (Icon::CircleCheck, frame.palette.good),
        Outlook::Bad => (Icon::CircleX, frame.palette.bad),
        Outlook::Close => (Icon::CircleEqual, frame.palette.warning),
        Outlook::Unknown => (Icon::CircleQuestionMark, frame.palette.warning),
        Outlook::Plain => (Icon::Clock, frame.palette.muted),
        Outlook::Waiting => (Icon::Hourglass, frame.palette.muted),
        Outlook::Broken => (Icon::CircleAlert, frame.palette.muted),
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let problems = super::problems::count(editor);
        if problems > 0 && ui.button(count(problems, "problem")).clicked() {
            frame.run(Command::Tab(Tab::PROBLEMS));
        }
        editor.answer_buttons(ui, frame);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.label(RichText::new(char::from(icon)).size(26.0).color(colour));
            ui.vertical(|ui| {
                let font = FontId::proportional(12.0);
                let (muted, width) = (frame.palette.muted.into(), ui.available_width());
                let mut detail = LayoutJob::simple(detail, font, muted, width);
                (detail.wrap.max_rows, detail.wrap.break_anywhere) = (2, false);
                let detail = ui.painter().layout_job(detail);
                let heading = ui.text_style_height(&TextStyle::Heading);
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.add_space(((ui.available_height() - heading - detail.size().y) / 2.0).max(0.0));
                ui.add(Label::new(RichText::new(text).heading()).truncate());
                ui.label(detail);
            });
        });
    });
}

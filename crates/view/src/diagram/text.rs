//! The typeface, and line breaks that are the same on screen and in every export.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_linebreak::{BreakOpportunity, linebreaks};

/// The family name of the embedded typeface.
pub const FAMILY: &str = "Inter";
/// Its regular weight.
pub static REGULAR: &[u8] = include_bytes!("../../fonts/Inter-Regular.otf");
/// The same typeface for headings.
pub static SEMIBOLD: &[u8] = include_bytes!("../../fonts/Inter-SemiBold.otf");

/// The font size of a figure's name.
pub(super) const NAME_SIZE: f32 = 13.0;
/// The font size of captions, and of labels outside a figure.
pub const SMALL_SIZE: f32 = 11.0;

static FACE: LazyLock<Option<Face<'static>>> = LazyLock::new(|| Face::parse(REGULAR, 0).ok());
static ASCII: LazyLock<[Option<f32>; 128]> =
    LazyLock::new(|| std::array::from_fn(|it| look_up(it as u8 as char)));

fn look_up(character: char) -> Option<f32> {
    let face = FACE.as_ref()?;
    let advance = face.glyph_hor_advance(face.glyph_index(character)?)?;
    Some(f32::from(advance) / f32::from(face.units_per_em()))
}

/// The width of a character at size 1, if the typeface has it.
#[inline]
fn advance(character: char) -> Option<f32> {
    ASCII.get(character as usize).copied().unwrap_or_else(|| look_up(character))
}

/// Whether some of the text needs a font of the system's, as Korean and Japanese do.
pub(crate) fn needs_fallback(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|it| !it.is_whitespace() && advance(it).is_none())
}

/// The width of a line. Characters from other fonts count as square.
#[inline]
pub fn width(line: &str, size: f32) -> f32 {
    line.trim_end().chars().map(|character| advance(character).unwrap_or(1.0)).sum::<f32>() * size
}

/// Breaks text into at most `most` lines that fit a width. If it is cut, it ends in an ellipsis.
pub fn wrap(text: &str, size: f32, limit: f32, most: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    let mut start = 0;
    for (end, opportunity) in linebreaks(text) {
        let word = &text[start..end];
        start = end;
        // A word too long for any line is broken anywhere.
        let step = if width(word, size) > limit { 1 } else { usize::MAX };
        for piece in word.chars().collect::<Vec<_>>().chunks(step).map(String::from_iter) {
            match lines.last_mut() {
                Some(line)
                    if line.is_empty() || width(&format!("{line}{piece}"), size) <= limit =>
                {
                    *line += &piece
                }
                _ => lines.push(piece),
            }
        }
        if lines.len() > most {
            break;
        } else if opportunity == BreakOpportunity::Mandatory && end < text.len() {
            lines.push(String::new());
        }
    }
    let cut = lines.len() > most;
    lines.truncate(most);
    lines.iter_mut().for_each(|line| line.truncate(line.trim_end().len()));
    if cut && let Some(last) = lines.last_mut() {
        *last = shorten(&format!("{last}…"), size, limit);
    }
    lines
}

/// One line, cut with an ellipsis if it does not fit a width.
pub fn shorten(line: &str, size: f32, limit: f32) -> String {
    if width(line, size) <= limit {
        return line.to_owned();
    }
    let mut room = limit / size - 1.0;
    let fits = |&character: &char| {
        room -= advance(character).unwrap_or(1.0);
        room >= 0.0
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_any_script_wrap_within_the_width_and_lose_nothing() {
        for name in [
            "Check the customer's credit",
            "Kreditwürdigkeitsprüfung",
            "注文内容を確認して承認する",
            "주문 내용을 확인하고 승인",
        ] {
            let lines = wrap(name, 13.0, 90.0, 9);
            assert!(
                lines.len() > 1 && lines.iter().all(|line| width(line, 13.0) <= 90.0),
                "{lines:?}"
            );
            assert_eq!(lines.concat().replace(' ', ""), name.replace(' ', ""));
        }
        assert_eq!(wrap("one\ntwo\nthree", 13.0, 90.0, 2), ["one", "two…"]);
    }
}

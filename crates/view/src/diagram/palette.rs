//! Every colour of a diagram and of the window around it, by role, in light and dark.

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

const fn hex(code: u32) -> Rgb {
    let [_, red, green, blue] = code.to_be_bytes();
    Rgb([red, green, blue])
}

impl Rgb {
    /// The colour `part` of the way to another.
    #[inline]
    pub fn toward(self, other: Self, part: f32) -> Self {
        let mix = |i: usize| emath::lerp(f32::from(self.0[i])..=f32::from(other.0[i]), part) as u8;
        Self([0, 1, 2].map(mix))
    }
}

impl From<Rgb> for ecolor::Color32 {
    #[inline]
    fn from(Rgb([red, green, blue]): Rgb) -> Self {
        Self::from_rgb(red, green, blue)
    }
}

impl std::fmt::Display for Rgb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The colours of one theme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    /// Behind a diagram.
    pub canvas: Rgb,
    /// Behind panels and menus.
    pub panel: Rgb,
    /// Inside figures and fields.
    pub surface: Rgb,
    /// Borders, grids and empty gauges.
    pub faint: Rgb,
    /// Outlines and connectors.
    pub line: Rgb,
    /// Text.
    pub text: Rgb,
    /// Text of less weight.
    pub muted: Rgb,
    /// The selection, and data without a verdict.
    pub accent: Rgb,
    /// The critical path.
    pub critical: Rgb,
    /// A goal that is met, or a light load.
    pub good: Rgb,
    /// A warning, a heavy load, or waiting.
    pub warning: Rgb,
    /// An error, an overload, or a goal that is missed.
    pub bad: Rgb,
    /// Inside notes.
    pub note: Rgb,
}

impl Palette {
    /// For the light theme, and for exports.
    pub const LIGHT: Self = Self {
        canvas: hex(0xfbfbfd),
        panel: hex(0xf2f3f6),
        surface: hex(0xffffff),
        faint: hex(0xd9dce3),
        line: hex(0x596173),
        text: hex(0x1b1f29),
        muted: hex(0x5f6777),
        accent: hex(0x2563d9),
        critical: hex(0x7a35d1),
        good: hex(0x18814a),
        warning: hex(0xb56a00),
        bad: hex(0xcc2b35),
        note: hex(0xfff7d4),
    };

    /// For the dark theme.
    pub const DARK: Self = Self {
        canvas: hex(0x14161b),
        panel: hex(0x1c1f26),
        surface: hex(0x272b35),
        faint: hex(0x3a404d),
        line: hex(0x939cb0),
        text: hex(0xe8eaf0),
        muted: hex(0x9fa7b8),
        accent: hex(0x6aa1ff),
        critical: hex(0xc19bff),
        good: hex(0x52c789),
        warning: hex(0xf0b03f),
        bad: hex(0xff7479),
        note: hex(0x3b3622),
    };

    /// The colour of a utilization, to the whole percent: good below 80%, and bad from 95%.
    #[inline]
    pub fn load(&self, utilization: f32) -> Rgb {
        match utilization {
            ..0.795 => self.good,
            ..0.945 => self.warning,
            _ => self.bad,
        }
    }
}

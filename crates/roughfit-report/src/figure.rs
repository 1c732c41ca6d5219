//! Figures fit for print.

use kuva::plot::{BarPlot, LinePlot, ScatterPlot};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot;

/// Okabe and Ito's colours, which readers with any colour vision can tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];
/// PNG pixels for each unit of the SVG.
#[cfg(feature = "png")]
const PNG_SCALE: f32 = 2.5;

/// Why a figure could not be drawn.
#[cfg(feature = "png")]
#[derive(Debug, thiserror::Error)]
#[error("cannot draw the figure: {cause}")]
pub struct DrawError {
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Line,
    Dashed,
    Points,
    Filled,
}

/// One curve, cloud or histogram. Points that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    style: Style,
    points: Vec<(f64, f64)>,
    label: Option<String>,
}

impl Curve {
    fn new(style: Style, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { style, points, label: None }
    }

    /// Points joined in order.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Style::Line, points)
    }

    /// A dashed black line, for a reference.
    pub fn reference(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Style::Dashed, points)
    }

    /// Separate points.
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Style::Points, points)
    }

    /// A histogram of area 1, with about as many bins as the root of the number of values.
    pub fn density(values: &[f64]) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = range(finite());
        let bins = finite().count().isqrt().clamp(1, 80);
        let width = (high - low) / bins as f64;
        let mut heights = vec![0.0; bins];
        let share = 1.0 / (finite().count() as f64 * width);
        finite()
            .for_each(|value| heights[(((value - low) / width) as usize).min(bins - 1)] += share);
        let tops = (0..bins)
            .flat_map(|bin| [bin, bin + 1].map(|edge| (low + edge as f64 * width, heights[bin])));
        Self::new(Style::Filled, [(low, 0.0)].into_iter().chain(tops).chain([(high, 0.0)]))
    }

    /// Names the series in a legend.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into().replace(char::is_control, " "));
        self
    }

    fn plot(&self, colour: &str, log_y: bool) -> Plot {
        // kuva's own logarithmic axis stops at 1e-10.
        let points = self.points.iter().map(|&(x, y)| (x, if log_y { y.log10() } else { y }));
        let points = points.filter(|(_, y)| y.is_finite());
        match self.style {
            Style::Line | Style::Dashed | Style::Filled => {
                let line =
                    LinePlot::new().with_data(points).with_color(colour).with_stroke_width(1.5);
                let line = match self.style {
                    Style::Dashed => line.with_color("#000000").with_dashed(),
                    Style::Filled => line.with_fill().with_fill_opacity(0.4),
                    _ => line,
                };
                Plot::Line(self.label.iter().fold(line, LinePlot::with_legend))
            }
            Style::Points => {
                let (size, opacity) = if self.points.len() > 100 { (2.0, 0.5) } else { (4.0, 1.0) };
                let cloud = ScatterPlot::new().with_data(points).with_color(colour).with_size(size);
                Plot::Scatter(
                    self.label
                        .iter()
                        .fold(cloud.with_marker_opacity(opacity), ScatterPlot::with_legend),
                )
            }
        }
    }
}

/// An SVG of horizontal bars, the first on top.
///
/// ```
/// assert!(roughfit_report::bar_chart(&[("a".to_owned(), 2.0)], "Size").contains("<svg"));
/// ```
pub fn bar_chart(bars: &[(String, f64)], label: &str) -> String {
    let chart = BarPlot::new()
        .with_bars(bars.iter().rev().cloned())
        .with_color(COLOURS[0])
        .with_horizontal(true);
    let plots = vec![Plot::Bar(chart)];
    let layout = Layout::auto_from_plots(&plots)
        .with_x_label(label)
        .with_width(760.0)
        .with_height(80.0 + 26.0 * bars.len() as f64);
    kuva::render_to_svg(plots, layout)
}

/// The least and greatest value, kept apart.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    match values
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
    {
        (low, high) if low < high => (low, high),
        (low, high) if low == high => (low - 0.5, high + 0.5),
        _ => (0.0, 1.0),
    }
}

/// Curves on one pair of axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    labels: [String; 2],
    series: Vec<Curve>,
    log_y: bool,
}

impl Figure {
    /// Empty axes with these labels.
    pub fn new(x_label: &str, y_label: &str) -> Self {
        let labels = [x_label, y_label].map(|label| label.replace(char::is_control, " "));
        Self { labels, series: Vec::new(), log_y: false }
    }

    /// Adds a series, in the next colour.
    pub fn with(mut self, series: Curve) -> Self {
        self.series.extend(Some(series).filter(|series| !series.points.is_empty()));
        self
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.log_y = true;
        self
    }

    fn scene(&self) -> (Vec<Plot>, Layout) {
        let plots: Vec<Plot> = self
            .series
            .iter()
            .zip(COLOURS.iter().cycle())
            .map(|(series, colour)| series.plot(colour, self.log_y))
            .collect();
        let mut layout = if plots.is_empty() {
            Layout::new((0.0, 1.0), (0.0, 1.0))
        } else {
            Layout::auto_from_plots(&plots)
        };
        layout = layout
            .with_x_label(&self.labels[0])
            .with_y_label(&self.labels[1])
            .with_width(680.0)
            .with_height(420.0);
        if self.series.iter().all(|series| matches!(series.style, Style::Line | Style::Dashed)) {
            let (low, high) =
                range(self.series.iter().flat_map(|series| &series.points).map(|point| point.0));
            layout = layout.with_x_axis_min(low).with_x_axis_max(high);
        }
        if self.log_y {
            let powers = TickFormat::Custom(std::sync::Arc::new(|value| format!("1e{value:.0}")));
            layout = layout.with_y_tick_step(1.0).with_y_tick_format(powers);
        }
        (plots, layout)
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        let (plots, layout) = self.scene();
        kuva::render_to_svg(plots, layout)
    }

    /// The figure as PNG, 1,700 pixels wide.
    #[cfg(feature = "png")]
    pub fn png(&self) -> Result<Vec<u8>, DrawError> {
        let (plots, layout) = self.scene();
        kuva::render_to_png(plots, layout, PNG_SCALE).map_err(|cause| DrawError { cause })
    }
}

//! Charts, as HTML to be placed in a template with `|safe`.
//!
//! Only the lines are SVG. Labels are HTML, so they keep their size on a narrow screen, and colours
//! are the classes `c0` to `c7` of the page, so they follow its theme.

use std::io;

use askama::Template;
use plotters::prelude::{AreaSeries, BLACK, ChartBuilder, IntoDrawingArea, LineSeries, SVGBackend};

pub(crate) use super::scale::Unit;

const COLOURS: usize = 8;
/// The grid to which points are rounded. The page stretches it.
const CANVAS: (u32, u32) = (1_001, 301);

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Solid,
    Dashed,
    /// Filled down to zero.
    Area,
}

/// One line. No coordinate is negative, and the points are in ascending order of x.
pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) look: Look,
    pub(crate) points: Vec<(f64, f64)>,
}

impl Line {
    pub(crate) fn new(name: impl Into<String>, look: Look, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), look, points: points.into_iter().collect() }
    }

    /// Each value holds until the next, and the last until `end`.
    pub(crate) fn stepped(mut self, end: f64) -> Self {
        let mut points: Vec<(f64, f64)> = Vec::new();
        for (x, y) in self.points {
            match points.last() {
                Some(&(_, held)) if held == y => {}
                Some(&(_, held)) => points.extend([(x, held), (x, y)]),
                None => points.push((x, y)),
            }
        }
        points.extend(points.last().map(|&(x, y)| (end.max(x), y)));
        self.points = points;
        self
    }
}

/// A colour and what it stands for.
struct Key {
    name: String,
    class: String,
}

struct Tick {
    percent: String,
    label: String,
}

#[derive(Template)]
#[template(path = "line_chart.html")]
struct LineChart<'a> {
    title: &'a str,
    keys: Vec<Key>,
    layers: Vec<String>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
}

fn percent_of(value: f64, whole: f64) -> String {
    format!("{:.2}", if whole > 0.0 { 100.0 * value / whole } else { 0.0 })
}

/// Lines on axes from zero, coloured and drawn in order.
pub(crate) fn line_chart(title: &str, (x_unit, y_unit): (Unit, Unit), lines: &[Line]) -> io::Result<String> {
    let points = || lines.iter().flat_map(|line| &line.points);
    let (right, highest) = points().fold((0.0, 0.0), |(right, top), &(x, y)| (x.max(right), y.max(top)));
    let right = if right > 0.0 { right } else { 1.0 };
    let y_values = y_unit.ticks(highest, 5.0);
    let top = y_values[y_values.len() - 1];
    let ticks = |unit: Unit, values: Vec<f64>, end: f64| {
        let tick = |value| Tick { percent: percent_of(value, end), label: unit.tick_label(value) };
        values.into_iter().filter(|&value| value <= end).map(tick).collect()
    };
    let key = |(index, line): (usize, &Line)| Key {
        name: line.name.clone(),
        class: format!("c{} {:?}", index % COLOURS, line.look).to_lowercase(),
    };
    let keys: Vec<Key> = lines.iter().enumerate().map(key).collect();
    let layers = lines.iter().zip(&keys).map(|(line, key)| layer(line, &key.class, right, top));
    let layers = layers.collect::<io::Result<_>>()?;
    let (x_ticks, y_ticks) = (ticks(x_unit, x_unit.ticks(right, 6.0), right), ticks(y_unit, y_values, top));
    LineChart { title, keys, layers, x_ticks, y_ticks }.render().map_err(io::Error::other)
}

fn layer(line: &Line, class: &str, right: f64, top: f64) -> io::Result<String> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, CANVAS).into_drawing_area();
        let mut plot = ChartBuilder::on(&canvas).build_cartesian_2d(0.0..right, 0.0..top).map_err(io::Error::other)?;
        let points = line.points.iter().copied();
        match line.look {
            Look::Area => plot.draw_series(AreaSeries::new(points, 0.0, BLACK)),
            Look::Solid | Look::Dashed => plot.draw_series(LineSeries::new(points, BLACK)),
        }
        .map_err(io::Error::other)?;
        canvas.present().map_err(io::Error::other)?;
    }
    let shapes = svg.split_once('>').map_or("</svg>", |(_, shapes)| shapes);
    let (width, height) = (CANVAS.0 - 1, CANVAS.1 - 1);
    Ok(format!(r#"<svg class="{class}" viewBox="0 0 {width} {height}" preserveAspectRatio="none">{shapes}"#))
}

/// How the values of one row are set out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bars {
    /// One under another, each with its figure.
    Grouped,
    /// End to end, with their sum.
    Stacked,
}

#[derive(Template)]
#[template(path = "bar_chart.html")]
struct BarChart<'a> {
    title: &'a str,
    keys: Vec<Key>,
    rows: Vec<(&'a str, Vec<Bar>)>,
}

struct Bar {
    parts: Vec<Part>,
    figure: String,
}

struct Part {
    colour: usize,
    percent: String,
    hint: String,
}

/// Horizontal bars. Each row is a label and a value, if there is one, for each of `series`.
pub(crate) fn bar_chart(
    title: &str,
    unit: Unit,
    layout: Bars,
    series: &[String],
    rows: &[(String, Vec<Option<f64>>)],
) -> io::Result<String> {
    let per_bar = if layout == Bars::Stacked { series.len().max(1) } else { 1 };
    let sum = |values: &[Option<f64>]| values.iter().flatten().copied().reduce(|sum, value| sum + value);
    let longest = rows.iter().flat_map(|(_, values)| values.chunks(per_bar)).filter_map(sum).fold(0.0, f64::max);
    let bar = |(first, values): (usize, &[Option<f64>])| {
        let part = |(index, value): (usize, &Option<f64>)| {
            let value = value.filter(|&value| value > 0.0)?;
            let hint = format!("{}: {}", series.get(index)?, unit.label(value));
            Some(Part { colour: index % COLOURS, percent: percent_of(value, longest), hint })
        };
        let figure = sum(values).map_or("-".to_owned(), |sum| unit.label(sum));
        Bar { parts: (first..).zip(values).filter_map(part).collect(), figure }
    };
    let is_drawn = |index: usize| {
        layout == Bars::Grouped
            || rows.iter().any(|(_, values)| values.get(index).is_some_and(|&value| value > Some(0.0)))
    };
    let rows = rows.iter().map(|(label, values)| (&**label, values.chunks(per_bar).enumerate().map(bar).collect()));
    let key = |(index, name): (usize, &String)| Key { name: name.clone(), class: format!("c{}", index % COLOURS) };
    let keys = series.iter().enumerate().filter(|&(index, _)| is_drawn(index)).map(key).collect();
    BarChart { title, keys, rows: rows.collect() }.render().map_err(io::Error::other)
}

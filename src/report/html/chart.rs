//! Bar charts, as HTML to be placed in a template with `|safe`. Colours are the page's classes `c0` to `c8`.

use std::io;

use askama::Template;

pub(crate) use super::scale::Unit;

const COLOURS: usize = 9;

/// A colour and what it stands for.
pub(super) struct Key {
    pub(super) name: String,
    pub(super) class: String,
}

pub(super) fn percent_of(value: f64, whole: f64) -> String {
    format!("{:.2}", if whole > 0.0 { 100.0 * value / whole } else { 0.0 })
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

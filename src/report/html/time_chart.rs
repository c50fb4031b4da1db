//! Charts over time, as HTML to be placed in a template with `|safe`.
//!
//! Only the lines are SVG. Labels are HTML, so they keep their size on a narrow screen, and colours are classes
//! of the page, so they follow its theme. A chart library draws both into one picture of a fixed size.

use std::io;
use std::ops::Range;

use askama::Template;

use super::chart::{Key, percent_of};
use super::scale::Unit;
use crate::model::Millis;
use crate::report::units::duration;

/// The grid to which points are rounded. The page stretches it.
const CANVAS: (f64, f64) = (1_000.0, 300.0);
/// The style sheet's classes for a plot of at least so many pixels. Each has its own labels of time.
const WIDTHS: [(&str, usize); 3] = [("small", 260), ("medium", 440), ("large", 920)];

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Solid,
    Dashed,
    /// Filled down to zero.
    Area,
}

/// A name, a look, and a value for each window. None is negative.
pub(super) struct Line(pub(super) &'static str, pub(super) Look, pub(super) Vec<f64>);

/// Lines that are coloured and drawn in order, over windows of one length.
pub(super) struct TimeChart<'a> {
    pub(super) title: &'a str,
    pub(super) unit: Unit,
    pub(super) window: Millis,
    pub(super) end: Millis,
    pub(super) lines: &'a [Line],
    /// A line is cut at this value. The readout gives it whole.
    pub(super) ceiling: f64,
    /// A word for the marked windows, and whether each is.
    pub(super) marks: (&'static str, &'a [bool]),
}

struct Tick {
    percent: String,
    label: String,
}

#[derive(Template)]
#[template(path = "time_chart.html")]
struct Figure<'a> {
    title: &'a str,
    keys: Vec<Key>,
    paths: Vec<(String, String)>,
    spells: Vec<(String, String)>,
    x_ticks: [(&'static str, Vec<Tick>); 3],
    y_ticks: Vec<Tick>,
    /// A window's part of the width.
    step: String,
    /// A line for each window, with its time and then a cell for each key that applies.
    readout: String,
}

impl TimeChart<'_> {
    /// The stretches of marked windows.
    pub(super) fn spells(&self) -> Vec<Range<Millis>> {
        let mut start = 0;
        let stretches = self.marks.1.chunk_by(|one, next| one == next).filter_map(|stretch| {
            let spell = start..self.end.min(start + self.window * stretch.len() as u64);
            start = spell.end;
            (stretch[0] && !spell.is_empty()).then_some(spell)
        });
        stretches.collect()
    }

    pub(super) fn render(&self) -> io::Result<String> {
        let highest = self.lines.iter().flat_map(|Line(.., values)| values).copied().fold(0.0, f64::max);
        let (right, top) = (self.end.max(1) as f64, highest.min(self.ceiling).max(1.0));
        let class = |(index, Line(_, look, _)): (usize, &Line)| format!("c{index} {look:?}").to_lowercase();
        let classes = || self.lines.iter().enumerate().map(class).zip(self.lines);
        let mut keys: Vec<Key> = classes().map(|(class, line)| Key { name: line.0.to_owned(), class }).collect();
        if self.marks.1.contains(&true) {
            keys.push(Key { name: self.marks.0.to_owned(), class: "marked".to_owned() });
        }
        let place = |time: Millis| percent_of(time as f64, right);
        let figure = Figure {
            title: self.title,
            keys,
            paths: classes().map(|(class, line)| (class, self.path(line, right, top))).collect(),
            spells: self.spells().iter().map(|spell| (place(spell.start), place(spell.end - spell.start))).collect(),
            x_ticks: WIDTHS.map(|(size, pixels)| (size, times_that_fit(right, pixels))),
            y_ticks: ticks(self.unit, top, 6),
            step: format!("{:.6}", self.window as f64 / right),
            readout: self.readout(),
        };
        figure.render().map_err(io::Error::other)
    }

    /// Each value holds until the next, and the last to the end.
    fn path(&self, Line(_, look, values): &Line, right: f64, top: f64) -> String {
        let (width, height) = CANVAS;
        let levels: Vec<f64> = values.iter().map(|value| (height * (1.0 - value.min(top) / top)).round()).collect();
        let mut path = format!("M0 {}", if *look == Look::Area { height } else { *levels.first().unwrap_or(&height) });
        let mut windows = 0;
        for stretch in levels.chunk_by(|one, next| one == next) {
            windows += stretch.len();
            let x = (width * windows as f64 * self.window as f64 / right).min(width).round();
            path += &format!("V{}H{x}", stretch[0]);
        }
        if *look == Look::Area { format!("{path}V{height}Z") } else { path }
    }

    fn readout(&self) -> String {
        let row = |(index, &is_marked): (usize, &bool)| {
            let values = self.lines.iter().map(|Line(.., values)| self.unit.label(values[index]));
            let cells = [duration(self.window * index as u64)].into_iter().chain(values);
            cells.chain(is_marked.then(String::new)).collect::<Vec<_>>().join("\t")
        };
        self.marks.1.iter().enumerate().map(row).collect::<Vec<_>>().join("\n")
    }
}

fn ticks(unit: Unit, end: f64, most_steps: u32) -> Vec<Tick> {
    let tick = |value| Tick { percent: percent_of(value, end), label: unit.tick_label(value) };
    unit.ticks(end, most_steps).into_iter().map(tick).collect()
}

/// As many as have room for their labels, at 8 pixels a character and one between.
fn times_that_fit(end: f64, pixels: usize) -> Vec<Tick> {
    let fits = |ticks: &Vec<Tick>| ticks.iter().all(|tick| 8 * (tick.label.len() + 1) * ticks.len() <= pixels);
    (2..=30).rev().map(|steps| ticks(Unit::Millis, end, steps)).find(fits).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_has_a_label_each_hour_where_there_is_room() {
        let second_label = |pixels| times_that_fit(25.5 * 3_600e3, pixels).remove(1).label;
        assert_eq!(WIDTHS.map(|(_, pixels)| second_label(pixels)), ["4h", "2h", "1h"]);
    }

    #[test]
    fn a_line_is_cut_at_the_ceiling_and_read_out_whole() {
        let (lines, marks) = (&[Line("demand", Look::Solid, vec![300.0, 1_000.0, 1_000.0])], [false, true, true]);
        let marks = ("starved", &marks[..]);
        let chart = TimeChart { title: "", unit: Unit::Count, window: 400, end: 1_000, lines, ceiling: 600.0, marks };
        let html = chart.render().unwrap();
        for part in ["M0 150V150H400V0H1000\"", "0s\t300\n400ms\t1,000\t\n", "left:40.00%;width:60.00%"] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
        assert!(html.contains("bottom:100.00%\"><span>600<"), "{html}");
    }
}

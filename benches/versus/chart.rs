//! The log-log chart of the `fair` case.

use std::error::Error;

use plotters::prelude::*;

use crate::cases::{Case, SIZES};
use crate::tables::{grouped, time};
use crate::{Results, Subject};

const LINES: [(Subject, &str, RGBColor); 4] = [
    (Subject::Hadoop, "Hadoop 3.5.0", RGBColor(213, 94, 0)),
    (Subject::Naive, "naive reference", RGBColor(204, 121, 167)),
    (Subject::Indexed, "yarn-fair", RGBColor(0, 114, 178)),
    (Subject::Floor, "floor: two key changes", RGBColor(120, 120, 120)),
];

pub fn svg(results: &Results) -> Result<String, Box<dyn Error>> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, (760, 440)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("One heartbeat and one release, in a fair queue", ("sans-serif", 22))
        .margin(20)
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d((70.0..1.5e6).log_scale(), (10.0..1e8).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .x_desc("Applications in the queue")
        .x_label_formatter(&|apps: &f64| grouped(apps.round() as u64))
        .y_label_formatter(&|cost: &f64| time(*cost))
        .draw()?;
    for (subject, label, colour) in LINES {
        let points = SIZES.into_iter().filter_map(|apps| Some((apps as f64, results.cost(Case::Fair, apps, subject)?)));
        chart.draw_series(points.clone().map(|point| Circle::new(point, 4, colour.filled())))?;
        let line = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
        line.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperRight).background_style(WHITE).label_font(("sans-serif", 16)).draw()?;
    area.present()?;
    drop((chart, area));
    Ok(text)
}

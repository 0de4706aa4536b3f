//! The charts, as SVG.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::contention::{STRATEGIES, mean_cost};
use crate::overload::{CAPACITY, OUTAGE, Run, SECONDS};
use crate::pacing::settings::Setting;
use crate::{hedging, pacing};

const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(110, 110, 110);
const FAINT: RGBColor = RGBColor(232, 232, 232);
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const DEEP_BLUE: RGBColor = RGBColor(0, 114, 178);
/// Told apart with any common colour blindness.
const PALETTE: [RGBColor; 5] =
    [GREY, ORANGE, RGBColor(204, 121, 167), RGBColor(0, 158, 115), DEEP_BLUE];

fn legend_line(colour: RGBColor) -> impl Fn((i32, i32)) -> PathElement<(i32, i32)> {
    move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
}

pub fn contention(path: &Path) -> anyhow::Result<()> {
    let page = SVGBackend::new(path, (760, 420)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption("Writes sent before every client has succeeded once", (FONT, 20))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(0..100_u32, 0.0..2500.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.light_line_style(TRANSPARENT).bold_line_style(FAINT).label_style((FONT, 15)).y_labels(6);
    mesh.x_desc("competing clients")
        .y_desc("writes")
        .y_label_formatter(&|writes| format!("{writes:.0}"))
        .draw()?;
    for (strategy, colour) in STRATEGIES.iter().zip(PALETTE) {
        let points =
            (0..=100).step_by(10).map(|clients| (clients, mean_cost(strategy, clients, 20).writes));
        chart
            .draw_series(LineSeries::new(points, colour.stroke_width(2)))?
            .label(strategy.name)
            .legend(legend_line(colour));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 16))
        .background_style(WHITE)
        .draw()?;
    Ok(page.present()?)
}

pub fn overload(path: &Path, runs: &[Run]) -> anyhow::Result<()> {
    let page = SVGBackend::new(path, (900, 910)).into_drawing_area();
    page.fill(&WHITE)?;
    let body =
        page.titled("10,000 clients that retry, and a ten-second outage (shaded)", (FONT, 22))?;
    let highest = runs.iter().map(Run::peak_load).max().unwrap_or(CAPACITY).next_multiple_of(1000);
    // Down the columns, so that those with a guard stand beside those without.
    let rows = runs.len().div_ceil(2);
    let panels = body.split_evenly((rows, 2));
    for (index, run) in runs.iter().enumerate() {
        panel(&panels[index % rows * 2 + index / rows], run, highest, index == rows)?;
    }
    Ok(page.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    run: &Run,
    highest: u32,
    has_legend: bool,
) -> anyhow::Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(
            format!("{}: recovers {}", run.name, run.verdict())
                .replace("recovers not", "no recovery"),
            (FONT, 17),
        )
        .margin(8)
        .margin_right(24)
        .x_label_area_size(22)
        .y_label_area_size(56)
        .build_cartesian_2d(0..SECONDS, 0..highest)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh().label_style((FONT, 14)).x_labels(7).y_labels(3);
    mesh.x_label_formatter(&|second| format!("{second} s"))
        .y_label_formatter(&|rate| format!("{rate}/s"))
        .draw()?;
    chart.draw_series([Rectangle::new(
        [(OUTAGE.start, 0), (OUTAGE.end, highest)],
        FAINT.filled(),
    )])?;
    let capacity = vec![CAPACITY; run.load.len()];
    let lines = [
        ("requests sent", &run.load, ORANGE, 2),
        ("server capacity", &capacity, GREY, 1),
        ("useful replies", &run.useful, DEEP_BLUE, 2),
    ];
    for (label, rates, colour, width) in lines {
        let line = LineSeries::new((0..).zip(rates.iter().copied()), colour.stroke_width(width));
        chart.draw_series(line)?.label(label).legend(legend_line(colour));
    }
    if has_legend {
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .margin(0)
            .label_font((FONT, 15))
            .draw()?;
    }
    Ok(())
}

pub fn hedging(
    path: &Path,
    runs: &[hedging::Run],
    slowdowns: &[hedging::Run],
) -> anyhow::Result<()> {
    const STYLES: [(RGBColor, u32); 3] = [(GREY, 2), (ORANGE, 4), (DEEP_BLUE, 2)];
    let page = SVGBackend::new(path, (960, 400)).into_drawing_area();
    page.fill(&WHITE)?;
    let (left, right) = page.split_horizontally(480);
    let framed = |area, caption| {
        let mut builder = ChartBuilder::on(area);
        builder.caption(caption, (FONT, 19)).margin(14).margin_right(28);
        builder.x_label_area_size(44).y_label_area_size(72);
        builder
    };

    // The x axis counts nines: 1 is p90, and 3 is p99.9.
    let nines = (0.0..3.1).step(1.0);
    let mut chart = framed(&left, "Latency, when 1% of requests take a second")
        .build_cartesian_2d(nines, (8_u32..2000).log_scale())?;
    let mut mesh = chart.configure_mesh();
    mesh.light_line_style(TRANSPARENT).bold_line_style(FAINT).label_style((FONT, 15)).y_labels(3);
    mesh.x_desc("percentile of calls")
        .x_label_formatter(&|nines| {
            format!("p{}", (1000.0 - 1000.0 * 0.1_f64.powf(*nines)).round() / 10.0)
        })
        .y_label_formatter(&|millis| format!("{millis} ms"))
        .draw()?;
    for (run, (colour, width)) in runs.iter().zip(STYLES) {
        let points = (0..=300).map(|step| f64::from(step) / 100.0);
        let points = points.map(|nines| (nines, run.percentile(1.0 - 0.1_f64.powf(nines))));
        let line = LineSeries::new(points, colour.stroke_width(width));
        chart
            .draw_series(line)?
            .label(run.client.name().replace('`', ""))
            .legend(legend_line(colour));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()?;

    let mut chart = framed(&right, "Extra requests, when all are slow (shaded)")
        .build_cartesian_2d(0..hedging::SECONDS, 0.0..110.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh().label_style((FONT, 15)).x_labels(7).y_labels(6);
    mesh.x_label_formatter(&|second| format!("{second} s"))
        .y_label_formatter(&|extra| format!("{extra:.0}%"))
        .draw()?;
    let shaded = [(hedging::SLOWDOWN.start, 0.0), (hedging::SLOWDOWN.end, 110.0)];
    chart.draw_series([Rectangle::new(shaded, FAINT.filled())])?;
    for (run, (colour, width)) in slowdowns.iter().zip(STYLES).skip(1) {
        let points = (0..).zip(run.extra_load_by_second());
        chart.draw_series(LineSeries::new(points, colour.stroke_width(width)))?;
    }
    Ok(page.present()?)
}

pub fn pacing(path: &Path, setting: &Setting, runs: &[pacing::Run]) -> anyhow::Result<()> {
    let page = SVGBackend::new(path, (960, 420)).into_drawing_area();
    page.fill(&WHITE)?;
    let rate = setting.limit.rate();
    let title = format!("1,000 jobs under a limit of {rate} a second that the client is not told");
    let (left, right) = page.titled(&title, (FONT, 21))?.split_horizontally(480);
    let seconds = runs.iter().map(|run| run.seconds).fold(0.0, f64::max).ceil();
    let successes: fn(&pacing::Run) -> &[f64] = |run| &run.successes;
    let panels = [
        (&left, "Jobs done", successes),
        (&right, "Requests refused, after the first came back", |run| &run.refusals),
    ];
    for (index, (area, caption, events)) in panels.into_iter().enumerate() {
        let most = runs.iter().map(|run| events(run).len()).max().unwrap_or(0);
        let mut chart = ChartBuilder::on(area)
            .caption(caption, (FONT, 18))
            .margin(14)
            .margin_right(28)
            .x_label_area_size(28)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..seconds, 0..most.next_multiple_of(100))?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT).bold_line_style(FAINT).label_style((FONT, 15));
        mesh.x_labels(7).y_labels(6).x_label_formatter(&|time| format!("{time:.0} s")).draw()?;
        for (run, colour) in runs.iter().zip([GREY, ORANGE, DEEP_BLUE]) {
            let times = (0..=300).map(|step| run.seconds * f64::from(step) / 300.0);
            let points = times.map(|time| (time, events(run).partition_point(|at| *at <= time)));
            chart
                .draw_series(LineSeries::new(points, colour.stroke_width(2)))?
                .label(run.client.name().replace('`', ""))
                .legend(legend_line(colour));
        }
        if index == 1 {
            let mut legend = chart.configure_series_labels();
            legend.position(SeriesLabelPosition::UpperRight).label_font((FONT, 16)).draw()?;
        }
    }
    Ok(page.present()?)
}

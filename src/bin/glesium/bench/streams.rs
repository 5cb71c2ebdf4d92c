//! `glesium bench streams`.

use std::fmt;

use glesium::bench::streams::{COPY, StreamTiming, TEXTBOOK, streams};
use serde::Serialize;

use crate::failure::Outcome;
use crate::globals::Globals;

#[derive(clap::Args)]
pub struct Args {
    /// Elements in the longer stream.
    #[arg(long, default_value_t = 1 << 22, value_parser = clap::value_parser!(u32).range(50_000..))]
    size: u32,
    /// Timings for each median.
    #[arg(long, default_value_t = 41, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    timing: StreamTiming,
    copies: f64,
    /// The time over that at a tenth of the length.
    growth: f64,
    missed: Vec<String>,
}

#[derive(Serialize)]
struct Table {
    renderer: String,
    len: u32,
    rows: Vec<Row>,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Outcome {
        let (Self { size, rounds }, device) = (self, globals.open_device()?);
        let [long, short] = [size, size / 10].map(|len| streams(&device, len as usize, rounds.into()));
        let (long, short) = (long?, short?);
        let time_of = |name| long.iter().find(|timing| timing.name == name).map_or(f64::NAN, |timing| timing.ms);
        let row = |(timing, short): (&StreamTiming, StreamTiming)| {
            let (copies, growth) = (timing.ms / time_of(COPY), timing.ms / short.ms);
            let mut targets = match timing.name.split([' ', ',']).next() {
                Some("sum") => vec![("copies", copies, 2.0), ("growth", growth, 12.0)],
                Some("scan") => vec![("copies", copies, 6.0), ("growth", growth, 12.0)],
                Some("compaction") => {
                    vec![
                        ("copies", copies, 25.0),
                        ("growth", growth, 12.0),
                        (TEXTBOOK, timing.ms / time_of(TEXTBOOK), 0.5),
                    ]
                }
                Some("sort") => vec![("growth", growth, 16.0)],
                _ => vec![],
            };
            if !targets.is_empty() {
                targets.push(("temporary", timing.temporary, 3.0));
            }
            let missed = targets
                .into_iter()
                .filter(|(_, found, most)| found > most)
                .map(|(what, _, most)| format!("{what} ≤ {most}"));
            Row { timing: timing.clone(), copies, growth, missed: missed.collect() }
        };
        let rows = long.iter().zip(short).map(row).collect();
        globals.print(&Table { renderer: device.info().renderer.clone(), len: size, rows })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} elements\n\n", self.renderer, self.len)?;
        write!(f, "| operation | ms | copies | growth | temporary | missed |\n|---|---|---|---|---|---|")?;
        for Row { timing: StreamTiming { name, ms, temporary }, copies, growth, missed } in &self.rows {
            write!(f, "\n| {name} | {ms:.2} | {copies:.2} | {growth:.1}× | {temporary:.2}× | {} |", missed.join(", "))?;
        }
        Ok(())
    }
}

//! Stations that hand items on. The protocol orders only each station's own actions.

use super::mas::{Mas, Step};

pub(super) fn steps(stations: u32, items: u32) -> u64 {
    u64::from(stations) * u64::from(items)
}

pub(super) fn write(mas: &mut Mas, stations: u32, items: u32) {
    mas.line("actor World");
    mas.declaration("protocol Pipeline", |mas| {
        mas.par(stations, |mas, station| {
            for item in 0..items {
                mas.line(format!("W{station} -> World: job{station}x{item}"));
            }
        });
    });
    for station in 0..stations {
        mas.declaration(&format!("agent W{station}"), |mas| {
            mas.block("start", |mas| (0..items).for_each(|item| handle(mas, station, stations, item, items)));
        });
    }
}

fn handle(mas: &mut Mas, station: u32, stations: u32, item: u32, items: u32) {
    if station > 0 {
        mas.line(format!("wait done{}x{item}", station - 1));
    }
    let job = |item| format!("act job{station}x{item}");
    mas.step(Step { statement: job(item), is_required: true, later: (item + 1 < items).then(|| job(item + 1)) });
    if station + 1 < stations {
        mas.line(format!("send done{station}x{item} to W{}", station + 1));
    }
}

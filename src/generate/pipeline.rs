//! Stations that hand items on. The protocol orders only each station's own actions.

use super::mas::Mas;

pub(super) fn steps(stations: u32, items: u32) -> u64 {
    u64::from(stations) * u64::from(items)
}

pub(super) fn text(stations: u32, items: u32) -> String {
    let mut mas = Mas::default();
    mas.line(format!("# plancheck generate pipeline {stations} {items}"));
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
            mas.block("start", |mas| (0..items).for_each(|item| handle(mas, station, stations, item)));
        });
    }
    mas.finish()
}

fn handle(mas: &mut Mas, station: u32, stations: u32, item: u32) {
    if station > 0 {
        mas.line(format!("wait done{}x{item}", station - 1));
    }
    mas.line(format!("act job{station}x{item}"));
    if station + 1 < stations {
        mas.line(format!("send done{station}x{item} to W{}", station + 1));
    }
}

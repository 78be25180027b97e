//! Hosts as threads on loopback.

mod exchanges;
mod hosts_file;
mod meetings;

use std::net::TcpListener;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use super::{Cluster, Hosts, Lost};

const KEY: &[u8] = b"correct horse battery staple";

/// Free loopback addresses, none of which another test has been given.
fn free_addresses(count: usize) -> Vec<String> {
    static GIVEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut given = GIVEN.lock().unwrap();
    let first = given.len();
    while given.len() < first + count {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        if !given.contains(&address) {
            given.push(address);
        }
    }
    given[first..].to_vec()
}

fn hosts(addresses: &[String], index: usize) -> Hosts {
    Hosts::parse(&addresses.join("\n"), index, KEY).unwrap()
}

fn join(hosts: &Hosts) -> Result<Cluster, Lost> {
    Cluster::join(hosts, &[], &|| false)
}

fn on_each<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || work(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    loop {
        match attempt() {
            Some(found) => return found,
            None => thread::sleep(Duration::from_millis(5)),
        }
    }
}

fn failure<T>(result: Result<T, Lost>) -> String {
    result.err().expect("a loss").message
}

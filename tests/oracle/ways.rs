//! The ways in which one piece of work can be done. Each has a cramped budget, so that small graphs go to disk.

use std::path::Path;
use std::time::{Duration, Instant};

use plancheck::engine::cluster::{Cluster, Hosts};
use plancheck::engine::{Budget, Supervisor};
use rayon::ThreadPoolBuilder;

use crate::ports::hosts_file;

/// Gives its answer, or nothing if the time ran out.
pub type Work<'a> = &'a (dyn Fn(&Supervisor) -> Option<String> + Sync);

pub fn in_memory(work: Work) -> String {
    work(&Supervisor::default()).unwrap()
}

pub fn on_disk(work: Work) -> String {
    on_threads(3, &Supervisor::within(Budget::cramped(), None), work).unwrap()
}

/// The answer of each host.
pub fn among_hosts(work: Work) -> Vec<String> {
    on_hosts(3, |index, cluster| {
        on_threads(1 + index, &Supervisor::within(Budget::cramped(), None).among(cluster), work).unwrap()
    })
}

/// The answer after as many time limits as it takes, with the number of those.
pub fn in_fits_and_starts(hosts: usize, work: Work) -> (String, usize) {
    let folder = tempfile::tempdir().unwrap();
    for attempt in 0.. {
        let time = Duration::from_secs_f64(0.0005 * 1.3f64.powi(attempt as i32));
        let resume = |supervisor| go_on(supervisor, folder.path(), time, 1 + attempt % 3, work);
        let cramped = || Supervisor::within(Budget::cramped(), None);
        let answer = match hosts {
            1 => resume(cramped()),
            _ => on_hosts(hosts, |_, cluster| resume(cramped().among(cluster))).swap_remove(0),
        };
        if let Some(answer) = answer {
            return (answer, attempt);
        }
    }
    unreachable!()
}

fn go_on(supervisor: Supervisor, folder: &Path, time: Duration, threads: usize, work: Work) -> Option<String> {
    let supervisor = supervisor.saving_to(folder, Duration::from_secs(600), &[]).unwrap();
    let supervisor = supervisor.until(Default::default(), Instant::now(), Some(time));
    let answer = on_threads(threads, &supervisor, work);
    supervisor.conclude().ok().and(answer)
}

fn on_threads(threads: usize, supervisor: &Supervisor, work: Work) -> Option<String> {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| work(supervisor))
}

fn on_hosts<T: Send>(count: usize, work: impl Fn(usize, Cluster) -> T + Sync) -> Vec<T> {
    let (text, work) = (&hosts_file(count), &work);
    let join = move |index| Cluster::join(&Hosts::parse(text, index, b"key").unwrap(), &[], &|| false).unwrap();
    std::thread::scope(|scope| {
        let hosts = Vec::from_iter((0..count).map(|index| scope.spawn(move || work(index, join(index)))));
        hosts.into_iter().map(|host| host.join().unwrap()).collect()
    })
}

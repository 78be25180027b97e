//! Exchanges, and the ways in which a peer ends.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;

use timely_communication::networking::MessageHeader;

use super::super::{Terms, meeting};
use super::*;

fn cluster_of(count: usize) -> Vec<Cluster> {
    let addresses = free_addresses(count);
    on_each(count, |index| join(&hosts(&addresses, index)).unwrap())
}

/// Host 0 of two, and the bare socket of a host 1 that has met it and does nothing by itself.
fn with_puppet(of_silence: Duration) -> (Cluster, Arc<TcpStream>) {
    let addresses = free_addresses(2);
    let puppet = hosts(&addresses, 1);
    let puppet = thread::spawn(move || meeting::meet(&puppet, Terms::new(2, &[]), &|| false).unwrap().remove(0));
    let cluster = join(&hosts(&addresses, 0).patience(Duration::from_secs(60), of_silence)).unwrap();
    (cluster, puppet.join().unwrap().unwrap())
}

fn payload(round: usize, from: usize, to: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed((round * 100 + from * 10 + to) as u64);
    let longest = match round % 50 {
        0 => 3 << 20,
        1..10 => 0,
        10..20 => 200_000,
        _ => 100,
    };
    let mut bytes = vec![0; random.usize(..=longest)];
    random.fill(&mut bytes);
    bytes
}

#[test]
fn every_payload_arrives_in_its_round() {
    for count in 1..=3 {
        let addresses = free_addresses(count);
        on_each(count, |own| {
            let cluster = join(&hosts(&addresses, own)).unwrap();
            let mut sent = 0;
            for round in 0..=200 {
                let outgoing: Vec<_> = (0..count).map(|to| payload(round, own, to)).collect();
                sent += (0..count).filter(|&to| to != own).map(|to| outgoing[to].len() as u64).sum::<u64>();
                let incoming = cluster.exchange(outgoing).unwrap();
                assert!(incoming.into_iter().eq((0..count).map(|from| payload(round, from, own))), "round {round}");
            }
            assert_eq!((cluster.index(), cluster.count(), cluster.bytes_sent()), (own, count, sent));
        });
    }
}

#[test]
fn a_peer_that_leaves_is_lost_only_when_it_is_awaited() {
    let mut clusters = cluster_of(2);
    clusters.pop();
    assert!(clusters[0].lost().is_none());
    let message = failure(clusters[0].exchange(vec![vec![1; 1 << 20]; 2]));
    assert!(message.starts_with("host 1 (127.0.0.1:") && message.contains("left before"), "{message}");
    assert!(clusters[0].lost().is_some());
}

#[test]
fn a_peer_that_dies_or_babbles_at_any_point_is_lost() {
    let mut message = Vec::new();
    let header = MessageHeader { channel: 0, source: 1, target_lower: 0, target_upper: 1, length: 100, seqno: 0 };
    header.write_to(&mut message).unwrap();
    message.extend([1; 99]);
    for last_words in [&[][..], &message[..20], &message[..48], &message[..60], &message, &[0xff; 100]] {
        let (cluster, puppet) = with_puppet(Duration::from_secs(15));
        puppet.as_ref().write_all(last_words).unwrap();
        let _ = puppet.shutdown(Shutdown::Both);
        drop(puppet);
        let message = failure(cluster.exchange(vec![vec![1; 1 << 20]; 2]));
        assert!(message.starts_with("host 1 (127.0.0.1:"), "{message}");
        assert_eq!(cluster.lost().unwrap().message, message);
    }
}

#[test]
fn a_silent_peer_is_lost_even_while_a_write_to_it_blocks() {
    let (cluster, _puppet) = with_puppet(Duration::from_millis(300));
    assert!(failure(cluster.exchange(vec![vec![], vec![1; 16 << 20]])).ends_with("has been silent for 0.3 s"));
}

#[test]
fn a_busy_peer_is_not_silent() {
    let (addresses, of_silence) = (free_addresses(2), Duration::from_millis(1500));
    on_each(2, |index| {
        let cluster = join(&hosts(&addresses, index).patience(Duration::from_secs(60), of_silence)).unwrap();
        if index == 1 {
            thread::sleep(of_silence * 3 / 2);
        }
        cluster.exchange(vec![vec![]; 2]).unwrap();
    });
}

#[test]
fn abandoning_gives_everyone_the_reason() {
    let clusters = cluster_of(3);
    let messages = on_each(4, |role| match role {
        0 | 1 => failure(clusters[role].exchange(vec![vec![1]; 3])),
        2 => wait_for(|| clusters[2].lost()).message,
        _ => {
            wait_for(|| (clusters[1].bytes_sent() > 0).then_some(()));
            clusters[1].abandon("the disk is full");
            failure(clusters[1].exchange(vec![vec![]; 3]))
        }
    });
    for message in messages {
        assert!(message.starts_with("host 1 (") && message.ends_with(") stopped: the disk is full"), "{message}");
    }
}

#[test]
fn the_reason_arrives_though_its_host_leaves_at_once() {
    let mut clusters = cluster_of(2);
    clusters.pop().unwrap().abandon("interrupted");
    assert!(failure(clusters[0].exchange(vec![vec![]; 2])).ends_with("stopped: interrupted"));
}

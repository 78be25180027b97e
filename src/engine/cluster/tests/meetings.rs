//! Keys, terms, absent hosts and strangers.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use super::super::Terms;
use super::super::handshake::{HELLO_BYTES, PROOF_BYTES, Party, Verdict};
use super::*;

fn party(addresses: &[String], index: usize, key: &[u8]) -> Party {
    Party { hosts: Hosts::parse(&addresses.join("\n"), index, key).unwrap(), terms: Terms::new(addresses.len(), &[]) }
}

fn socket_pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0)
}

fn call(address: &str) -> TcpStream {
    wait_for(|| TcpStream::connect(address).ok())
}

/// What the caller and the answerer send in a good handshake.
fn overhear(addresses: &[String]) -> Vec<Vec<u8>> {
    let ((caller, near), (far, answerer)) = (socket_pair(), socket_pair());
    let relay = |mut from: &TcpStream, mut to: &TcpStream| {
        let (mut heard, mut buffer) = (Vec::new(), [0; 256]);
        while let count @ 1.. = from.read(&mut buffer).unwrap() {
            heard.extend(&buffer[..count]);
            to.write_all(&buffer[..count]).unwrap();
        }
        heard
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            assert!(matches!(party(addresses, 1, KEY).call(&caller, 0), Ok(Verdict::Agreed)));
            caller.shutdown(Shutdown::Write).unwrap();
        });
        scope.spawn(|| {
            assert!(matches!(party(addresses, 0, KEY).answer(&answerer), Ok((1, Verdict::Agreed))));
            answerer.shutdown(Shutdown::Write).unwrap();
        });
        on_each(2, |way| if way == 0 { relay(&near, &far) } else { relay(&far, &near) })
    })
}

#[test]
fn the_key_is_not_on_the_wire() {
    for heard in overhear(&free_addresses(2)) {
        assert!(heard.len() > HELLO_BYTES + PROOF_BYTES);
        assert!(!heard.windows(8).any(|window| KEY.windows(8).any(|part| part == window)));
    }
}

#[test]
fn a_replayed_or_reflected_proof_is_refused() {
    let addresses = free_addresses(2);
    let heard = overhear(&addresses);
    let (mut stranger, socket) = socket_pair();
    stranger.write_all(&heard[0]).unwrap();
    assert!(matches!(party(&addresses, 0, KEY).answer(&socket), Ok((1, Verdict::OtherKey))));

    let (socket, mirror) = socket_pair();
    let echo = thread::spawn(move || std::io::copy(&mut &mirror, &mut &mirror));
    assert!(matches!(party(&addresses, 1, KEY).call(&socket, 0), Ok(Verdict::OtherKey)));
    drop(socket);
    echo.join().unwrap().unwrap();
}

#[test]
fn a_wrong_key_ends_everyone() {
    for odd in 0..3 {
        let addresses = free_addresses(3);
        let key = |index| if index == odd { b"other" } else { KEY };
        let messages = on_each(3, |index| failure(join(&party(&addresses, index, key(index)).hosts)));
        for (index, message) in messages.iter().enumerate() {
            assert!(message.contains("has another key"), "{message}");
            assert!(index == odd || message.starts_with(&format!("host {odd} ({})", addresses[odd])), "{message}");
        }
    }
}

#[test]
fn different_terms_are_named_on_both_sides() {
    let addresses = free_addresses(2);
    let messages = on_each(2, |index| {
        let terms = [("version", "1".to_owned()), ("input", format!("net {index}"))];
        failure(Cluster::join(&hosts(&addresses, index), &terms, &|| false))
    });
    assert_eq!(messages[0], format!("host 1 ({}) differs in input: `net 1` there, `net 0` here", addresses[1]));
    assert_eq!(messages[1], format!("host 0 ({}) differs in input: `net 0` there, `net 1` here", addresses[0]));
}

#[test]
fn a_missing_host_is_named_and_so_is_a_caller_with_another_key() {
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let addresses = [free_addresses(1).remove(0), mute.local_addr().unwrap().to_string()];
    let impatient = hosts(&addresses, 0).patience(Duration::from_secs(2), Duration::from_secs(15));
    let waiting = thread::spawn(move || failure(join(&impatient)));
    party(&addresses, 1, b"other").call(&call(&addresses[0]), 0).unwrap();
    let suspect = "a peer at 127.0.0.1 that claimed to be host 1 had another key";
    assert_eq!(waiting.join().unwrap(), format!("host 1 ({}) did not come within 2 s; {suspect}", addresses[1]));
}

#[test]
fn strangers_do_not_hold_up_the_meeting() {
    let addresses = free_addresses(2);
    let first = hosts(&addresses, 0);
    let first = thread::spawn(move || join(&first).unwrap().exchange(vec![vec![], vec![7]]).unwrap());
    let _silent: Vec<_> = (0..80).map(|_| call(&addresses[0])).collect();
    let mut babbler = call(&addresses[0]);
    babbler.write_all(&[0xff; 500]).unwrap();
    assert!(matches!(party(&addresses, 1, b"other").call(&call(&addresses[0]), 0), Ok(Verdict::OtherKey)));
    assert_eq!(join(&hosts(&addresses, 1)).unwrap().exchange(vec![vec![]; 2]).unwrap(), [vec![7], vec![]]);
    first.join().unwrap();
}

#[test]
fn the_wait_can_be_cancelled() {
    assert!(failure(Cluster::join(&hosts(&free_addresses(2), 0), &[], &|| true)).contains("was stopped"));
}

#[test]
fn an_address_in_use_is_reported() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let addresses = [taken.local_addr().unwrap().to_string(), free_addresses(1).remove(0)];
    assert!(failure(join(&hosts(&addresses, 0))).contains("cannot listen"));
}

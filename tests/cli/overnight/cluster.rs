//! Several processes on this machine.

use std::process::Child;

use super::command::{Lab, Run, wait_for};
use super::ports::hosts_file;

fn start(lab: &Lab, works: &[&str]) -> Vec<Child> {
    lab.write("hosts", &hosts_file(works.len()));
    let start = |(index, work)| lab.start(&format!("{work} --threads 1 --hosts hosts --host-index {index}"));
    works.iter().enumerate().map(start).collect()
}

fn run(lab: &Lab, works: &[&str]) -> Vec<Run> {
    std::thread::scope(|scope| {
        let waits = Vec::from_iter(start(lab, works).into_iter().map(|child| scope.spawn(|| Run::of(child))));
        waits.into_iter().map(|wait| wait.join().unwrap()).collect()
    })
}

#[test]
fn three_hosts_share_the_work_and_the_first_gives_the_result() {
    let lab = Lab::new();
    let works = [
        "explore philosophers.pnml",
        "check pipeline.mas --engine graph",
        "check loops.mas --engine graph",
        "check synthetic.mas --engine stream",
    ];
    for work in works {
        let (hosts, alone) = (run(&lab, &[work, &format!("{work} --memory 44MiB"), work]), lab.run(work));
        assert_eq!(hosts[0].answer(), alone.answer());
        assert!(hosts[1..].iter().all(|host| host.stdout.is_empty() && host.status == alone.status));
        let work = |run: &Run| run.figure("states") + run.figure("tokens");
        assert!(hosts.iter().all(|host| work(host) < work(&alone)), "{hosts:?}");
    }
}

#[test]
fn hosts_share_a_system_and_must_agree_on_its_constants() {
    let (lab, work) = (Lab::new(), "check call.mas --set Bidders=8 --reduce none");
    lab.write("call.mas", crate::subjects::CALL);
    assert_eq!(run(&lab, &[work, work])[0].answer(), lab.run(work).answer());
    run(&lab, &["check call.mas --set Bidders=3", "check call.mas"])
        .iter()
        .for_each(|host| host.is_refused_with("`--set`"));
}

#[test]
fn a_lost_host_ends_the_others_and_all_go_on_from_their_checkpoints() {
    let (lab, work) = (Lab::new(), "check pipeline.mas --engine graph");
    let saved = format!("{work} --checkpoint saved");
    let mut hosts = start(&lab, &[&format!("{saved} --checkpoint-every 1ms")[..]; 2]);
    (0..3).for_each(|_| _ = wait_for(&mut hosts[1], "checkpoint"));
    hosts[1].kill().unwrap();
    hosts[1].wait().unwrap();
    Run::of(hosts.remove(0)).is_cut_short(3, "host 1");

    let resumed = run(&lab, &[&saved[..]; 2]).remove(0);
    assert!(resumed.stderr.contains("resumed"));
    assert_eq!(resumed.answer(), lab.run(work).answer());
    lab.run(&saved).is_refused_with("another number of hosts");
}

#[test]
fn hosts_need_a_key_and_one_input() {
    let lab = Lab::new();
    run(&lab, &["check pipeline.mas", "check loops.mas"]).iter().for_each(|host| host.is_refused_with("input"));
    let mut keyless = lab.command("check pipeline.mas --hosts hosts --host-index 0");
    Run::of(keyless.env_remove("PLANCHECK_CLUSTER_KEY").spawn().unwrap()).is_refused_with("PLANCHECK_CLUSTER_KEY");
}

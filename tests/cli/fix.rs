//! `fix` and `fmt`, which change the user's files.

use std::io::Write;
use std::process::Stdio;

use crate::*;

#[path = "../read/project.rs"]
#[allow(dead_code, reason = "the readers' tests use the rest")]
pub mod pdt;

const NETBILL: &str = include_str!("../../datasets/netbill.mas");

fn repaired() -> String {
    NETBILL.replace("    par {", "    alt {").replace("    } and {", "    } or {")
}

fn bytes(project: &Project, name: &str) -> Vec<u8> {
    fs::read(project.0.path().join(name)).unwrap()
}

#[test]
fn netbill_is_mended_only_with_write() {
    let project = Project::new(&[("netbill.mas", NETBILL)]);
    let run = project.run("fix netbill.mas");
    assert_eq!((run.status, bytes(&project, "netbill.mas")), (0, NETBILL.into()));
    run.shows("in Customer's plan `BrowseQuote`, make");
    assert_eq!(project.run("fix netbill.mas --write").status, 0);
    assert_eq!(bytes(&project, "netbill.mas"), repaired().as_bytes());
    assert_eq!(project.run("check netbill.mas").status, 0);
    project.run("fix netbill.mas --write").shows("nothing to fix");
}

#[test]
fn each_format_of_check_has_the_fix_unless_it_is_declined() {
    for (format, edit) in
        [("text", "+    alt {"), ("json", "+    alt {"), ("junit", "+    alt {"), ("sarif", "    alt {")]
    {
        check(NETBILL, &format!("--format {format}")).shows(edit);
        assert!(!check(NETBILL, &format!("--format {format} --no-fixes")).stdout.contains(edit));
    }
}

#[test]
fn encoding_and_line_endings_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let saved = |text: &str| encode(&format!("\u{feff}# Käufer 注文 🛒\n{text}").replace('\n', "\r\n"));
        for (command, before) in [("fix --write", NETBILL.to_owned()), ("fmt", repaired().replace("  ", "\t"))] {
            let project = Project::new(&[]);
            fs::write(project.0.path().join("a.mas"), saved(&before)).unwrap();
            assert_eq!(project.run(&format!("{command} a.mas")).status, 0);
            assert_eq!(bytes(&project, "a.mas"), saved(&repaired()));
        }
    }
}

#[test]
fn git_applies_the_patch_to_the_same_effect_as_write() {
    let seller = format!("\u{feff}{}\r\n# \u{1b}[0m no line ending", HASTY_SELLER.trim_end());
    let buyer = BUYER.replace("Order", "Ordre");
    let files = [("sale.mas", PROTOCOL), ("my shop/säller.mas", &seller), ("buyer.mas", &buyer)];
    let (patched, written) = (Project::new(&files), Project::new(&files));
    let run = Run::of(patched.command("fix").arg(patched.0.path().canonicalize().unwrap()));
    let mut git = Command::new("git");
    git.args(["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]).current_dir(patched.0.path());
    let mut git = git.env("GIT_DIR", "none").stdin(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(run.stdout.as_bytes()).unwrap();
    assert!(git.wait().unwrap().success(), "{run:?}");

    assert_eq!((written.run("fix . --write").status, patched.run("check .").status), (0, 0));
    files.iter().for_each(|(name, _)| assert_eq!(bytes(&patched, name), bytes(&written, name)));
}

#[test]
fn a_prometheus_file_gets_words_and_is_not_touched() {
    let mut model = pdt::Project::default();
    let [buyer, seller] = model.add("Agent", ["Buyer", "Seller"]);
    let [ask, sell] = model.add("Plan", ["Ask", "Sell it"]);
    let [order, invoice, goods] = model.messages(["Order", "Invoice", "Goods"]);
    model.list(buyer, "includedPlans", &[ask]);
    model.list(seller, "includedPlans", &[sell]);
    model.list(ask, "outgoingMessages", &[order]);
    model.list(sell, "triggers", &[order]);
    model.list(sell, "outgoingMessages", &[invoice, goods]);
    model.protocol("Sale", "agent B Buyer\nagent S Seller\nmessage B S Order\nmessage S B Invoice\nmessage S B Goods");
    let project = Project::new(&[("shop.pd", &model.xml())]);

    let run = project.run("fix shop.pd --write");
    run.shows("fix by hand: in Seller's plan `Sell it`, do `send Invoice` before `send Goods`");
    assert_eq!((run.status, bytes(&project, "shop.pd")), (1, model.xml().into()));
    let fix = &project.run("check shop.pd --format json").checks()[0]["faults"][0]["fixes"][0];
    assert_eq!((&fix["file"], &fix["diff"], &fix["mends_all"]), (&"shop.pd".into(), &Value::Null, &true.into()));
}

#[test]
fn a_file_that_has_changed_since_it_was_read_is_not_overwritten() {
    let project = Project::new(&[("a.mas", NETBILL)]);
    let path = project.0.path().join("a.mas");
    let report = plancheck::Job::files([&path]).fix(plancheck::Budget::SMALL, |_| {}).unwrap();
    fs::write(&path, "# newer").unwrap();
    assert!(report.patch.write().unwrap_err().message.contains("nothing is written"));
    assert_eq!(bytes(&project, "a.mas"), b"# newer");
}

#[test]
fn fmt_checks_without_writing_and_writes_nothing_beside_a_syntax_error() {
    let untidy = "agent A{start{send M to Elsewhere}}";
    let project = Project::new(&[("a/one.mas", untidy), ("a/sale.auml", "x"), ("b/two.mas", "agent {")]);
    let run = project.run("fmt a --check");
    run.shows("+agent A { start { send M to Elsewhere } }");
    project.run("fmt .").is_refused_with("two.mas:1:7");
    project.run("fmt a/one.mas a/sale.auml").is_refused_with("sale.auml is not a .mas file");
    assert_eq!((run.status, bytes(&project, "a/one.mas")), (1, untidy.into()));
    assert_eq!((project.run("fmt a").status, project.run("fmt a --check").status), (0, 0));
}

#[test]
fn limits_that_are_not_reached_leave_the_fixes_as_they_are() {
    let project = Project::new(&[("a.mas", NETBILL)]);
    project.run("check a.mas --timeout 1h --memory 1G").shows("fix: in Customer's plan `BrowseQuote`");
}

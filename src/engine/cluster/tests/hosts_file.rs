//! Reading the hosts file.

use super::*;

#[test]
fn a_file_may_be_untidy() {
    let hosts = Hosts::parse("\u{feff}# ours\r\n\r\n Node-1:7000 # big\r\n[0::1]:7000\r\n127.0.0.1:1", 2, KEY).unwrap();
    assert_eq!((hosts.index(), hosts.count()), (2, 3));
    assert_eq!([hosts.address(0), hosts.address(1)], ["node-1:7000", "[::1]:7000"]);
}

#[test]
fn a_bad_line_is_named() {
    for entry in ["b", "b:", ":1", "b:0", "b:65536", "b:x", "::1:7", "[::1]", "[b]:1", "b:1 c:1", "b c:1", "A:01"] {
        assert_eq!(Hosts::parse(&format!("a:1\n\n{entry}\n"), 0, KEY).unwrap_err().line, Some(3), "{entry}");
    }
    for text in ["a:1\na:1", "a:1\r\na:1", "a:1 # ours\ra:1\r"] {
        assert_eq!(Hosts::parse(text, 0, KEY).unwrap_err().to_string(), "line 2: `a:1` is already on line 1");
    }
}

#[test]
fn settings_are_checked() {
    let many = |count| (1..=count).map(|port| format!("a:{port}\n")).collect::<String>();
    assert!(Hosts::parse(&many(256), 255, KEY).is_ok());
    for (text, index, key, expected) in [
        (many(257), 0, KEY, "at most 256"),
        ("# none".to_owned(), 0, KEY, "names no host"),
        (many(2), 2, KEY, "there is no host 2"),
        (many(2), 0, b"", "key is empty"),
    ] {
        assert!(Hosts::parse(&text, index, key).unwrap_err().message.contains(expected), "{expected}");
    }
}

#[test]
fn debug_hides_the_key() {
    let shown = |key| format!("{:?}", Hosts::parse("a:1", 0, key).unwrap());
    assert_eq!(shown(KEY), shown(b"other"));
}

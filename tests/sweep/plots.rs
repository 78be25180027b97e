//! The plots show the figures that the rows hold. The times here are made up, so that the figures are known.

use crate::*;

/// The content of the elements with this `tag`. Parsing also shows that the file is well formed.
fn contents(lab: &Lab, plot: &str, tag: &str) -> Vec<String> {
    let svg = lab.read(&format!("out/{plot}"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(tag));
    elements.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

pub fn texts(lab: &Lab, plot: &str) -> Vec<String> {
    contents(lab, plot, "text")
}

#[test]
fn they_show_median_times_and_their_ratios() {
    let lab = Lab::new();
    let grid = "--family pipeline --size 2x1..2 --reduce all --reduce none --threads 1,4 --repeats 3";
    lab.sweep(grid, 0);
    lab.rewrite_rows(|row| {
        let number = |field| row[field].as_f64().unwrap();
        let is_reduced = row["reduce"] == "all";
        let noise = [100.0, 1.0, 0.5][number("repeat") as usize - 1];
        let seconds = number("depth") * if is_reduced { 1.0 } else { 8.0 } / number("threads").sqrt();
        (row["seconds"], row["states"]) = ((seconds * noise).into(), if is_reduced { 10 } else { 30 }.into());
    });
    lab.sweep(grid, 0);

    let times = contents(&lab, "time.svg", "title");
    assert_eq!(times.len(), 8);
    assert!(times.contains(&"breadth 2; reduce none; 4 threads: 8.000 s".to_owned()), "{times:?}");
    let speedups = contents(&lab, "speedup.svg", "title");
    assert_eq!(Vec::from_iter(speedups.iter().map(|it| it.rsplit(' ').next().unwrap())), ["1.00×", "2.00×"].repeat(4));
    let gains = Vec::from_iter(texts(&lab, "gain.svg").into_iter().filter(|text| text.ends_with('×')));
    assert_eq!(gains, [["8×"; 4], ["3×"; 4]].concat());
}

#[test]
fn a_timeout_is_drawn_as_a_bound() {
    let lab = Lab::new();
    let grid = "design.mas --reduce none --reduce all --repeats 1";
    lab.sweep(grid, 0);
    lab.rewrite_rows(|row| match row["reduce"] == "none" {
        true => row["status"] = "timeout".into(),
        false => row["seconds"] = 2.into(),
    });
    lab.sweep(grid, 3);
    assert!(texts(&lab, "gain.svg").contains(&"> 300×".to_owned()));
    assert!(texts(&lab, "time.svg").contains(&"hollow: timed out".to_owned()));
    assert!(!lab.path("out/speedup.svg").exists());
}

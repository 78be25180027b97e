//! The page and the pictures in a real browser.

use plancheck::{Job, View};
use serde_json::{Value, json};

use super::chromium::Chromium;
use super::names::{NAMES, design_of, subjects_of};
use super::{VIEWS, dataset, design, many_checks};

const TAB: (&str, u32) = ("Tab", 9);
const ENTER: (&str, u32) = ("Enter", 13);
const RIGHT: (&str, u32) = ("ArrowRight", 39);

const NOTHING: [&Value; 0] = [];

fn open_report(browser: &mut Chromium, job: &Job) {
    browser.open("html", &job.run().unwrap().html());
}

/// The value of `property` for each element that `selector` picks. It calls the element `it`.
fn each(browser: &mut Chromium, selector: &str, property: &str) -> Vec<Value> {
    let values = browser.evaluate(&format!("[...document.querySelectorAll({selector:?})].map(it => {property})"));
    values.as_array().unwrap().clone()
}

fn tab_to(browser: &mut Chromium, selector: &str) {
    let is_there = |_| {
        browser.press(TAB);
        browser.evaluate(&format!("document.activeElement.matches({selector:?})")) == true
    };
    assert!((0..100).any(is_there), "the Tab key does not reach {selector}");
}

#[test]
#[ignore = "needs Chromium"]
fn reports_load_nothing_log_nothing_and_fit_a_narrow_window() {
    let mut browser = Chromium::start();
    browser.open("html", "<img src=missing.png>");
    assert!(browser.complaints().len() >= 2, "the test must see a request, and its failure");

    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 480, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
    );
    for job in ["netbill.mas", "ats.mas", "ats-first-version.mas", "kiosk.mas"]
        .map(dataset)
        .into_iter()
        .chain([subjects_of("Long name")])
    {
        open_report(&mut browser, &job);
        assert_eq!(browser.complaints(), NOTHING);
        assert_eq!(each(&mut browser, "html", "it.scrollWidth <= it.clientWidth"), [true]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_steps_through_a_run_in_all_three_pictures() {
    let mut browser = Chromium::start();
    open_report(&mut browser, &dataset("netbill.mas"));
    tab_to(&mut browser, ".stepper input");
    let current = |browser: &mut Chromium| {
        let name = "getComputedStyle(it).strokeWidth == '4px' ? it.parentNode.querySelector('text').textContent : null";
        Vec::from_iter(each(browser, "svg :is(.line, .body)", name).into_iter().filter(Value::is_string))
    };
    assert_eq!(current(&mut browser), [""; 0]);
    browser.press(RIGHT);
    assert_eq!(current(&mut browser), ["1. Quote", "Quote", "Advertise", "Quote"]);
    browser.press(RIGHT);
    assert_eq!(current(&mut browser), ["2. ExitSystem", "ExitSystem", "BrowseQuote", "ExitSystem"]);
    let said = each(&mut browser, ".stepper", "it.innerText").remove(0);
    assert!(said.as_str().unwrap().ends_with("ExitSystem by plan BrowseQuote datasets/netbill.mas:23"), "{said}");
}

#[test]
#[ignore = "needs Chromium"]
fn of_two_hundred_checks_those_that_fail_come_first_and_unfold_from_the_summary() {
    let mut browser = Chromium::start();
    open_report(&mut browser, &design(&many_checks(200)));
    let shown = |browser: &mut Chromium, selector| {
        each(browser, selector, "it.checkVisibility()").iter().filter(|it| **it == true).count()
    };
    assert_eq!((shown(&mut browser, "tbody tr"), shown(&mut browser, ".check > div")), (20, 3));
    tab_to(&mut browser, "a[href='#check-100']");
    browser.press(ENTER);
    assert_eq!(shown(&mut browser, "#check-100 figure"), 3);
    assert_eq!(browser.complaints(), NOTHING);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_follows_a_dark_screen_and_prints_whole_and_light() {
    let mut browser = Chromium::start();
    open_report(&mut browser, &dataset("ats-first-version.mas"));
    for (media, scheme, is_white) in [("screen", "light", true), ("screen", "dark", false), ("print", "dark", true)] {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.call("Emulation.setEmulatedMedia", json!({"media": media, "features": features}));
        let whites = each(&mut browser, "body", "getComputedStyle(it).backgroundColor == 'rgb(255, 255, 255)'");
        assert_eq!(whites, [is_white], "{media}, {scheme}");
        let shows_all = each(&mut browser, "figure", "it.checkVisibility()").iter().all(|it| *it == true);
        assert_eq!(shows_all, media == "print");
    }
    assert!(each(&mut browser, "figure > div", "it.scrollWidth <= it.clientWidth").iter().all(|it| *it == true));
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text_on_the_page() {
    let mut browser = Chromium::start();
    for (written, shown) in NAMES {
        open_report(&mut browser, &design_of(written));
        assert_eq!(browser.complaints(), NOTHING);
        assert_eq!(each(&mut browser, "script, img", "it.outerHTML"), [""; 0]);
        for part in ["h2", "h3", "svg", ".stepper"] {
            let texts = each(&mut browser, part, "it.textContent");
            assert!(texts[0].as_str().unwrap().contains(shown), "{part}: {}", texts[0]);
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn no_words_overlap_or_leave_their_box_in_a_real_font() {
    let mut browser = Chromium::start();
    let jobs = ["netbill.mas", "ats-first-version.mas", "trading.mas"].map(dataset).into_iter();
    let of_plans = jobs.chain([design_of(NAMES[3].0)]).flat_map(|job| VIEWS.map(|view| (job.clone(), view)));
    let of_subjects = [View::Outline, View::Run { fault: 0 }].map(|view| (subjects_of(NAMES[3].0), view));
    for (job, view) in of_plans.chain(of_subjects) {
        let Ok(drawing) = job.draw(view) else { continue };
        browser.open("svg", &drawing.svg());
        let bounds = |element| format!("({element}).getBoundingClientRect().toJSON()");
        let holder = "it.parentNode.querySelector(':scope > rect.body') ?? document.documentElement";
        let texts = each(&mut browser, "text", &format!("[{}, {}, it.textContent]", bounds("it"), bounds(holder)));
        let sides = |it: &Value| ["left", "top", "right", "bottom"].map(|side| it[side].as_f64().unwrap());
        for (at, text) in texts.iter().enumerate() {
            let ([left, top, right, bottom], holder) = (sides(&text[0]), sides(&text[1]));
            assert!(
                holder[0] <= left && holder[1] <= top && right <= holder[2] && bottom <= holder[3],
                "{view:?}: {text}"
            );
            // The lines of one caption touch, by as much as the font's own margins.
            let overlaps = |it: [f64; 4]| left < it[2] && it[0] < right && top + 4.0 < it[3] && it[1] + 4.0 < bottom;
            assert_eq!(texts[..at].iter().find(|other| overlaps(sides(&other[0]))), None, "{view:?}: {text}");
        }
    }
}

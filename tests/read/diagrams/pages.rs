//! Diagrams in Markdown.

use plancheck::model::leaves;

use crate::show;

const PAGE: &str = "\
---
title: Not this
---
~~~plantuml
A -> B : first
~~~
# The `sale` {#sale}
```mermaid
graph TD; A-->B
```
> - ``` mermaid
>   sequenceDiagram
>     A->>B: quoted
>   ```

````markdown
```mermaid
sequenceDiagram
A->>B: an example
```
````
<!--
```mermaid
sequenceDiagram
A->>B: a comment
```
-->
<details>
```{.puml}
@startuml
A -> B : folded
@enduml
```
</details>

Broken
------
```mermaid
sequenceDiagram
opt
```
::: mermaid
sequenceDiagram
title Own
A->>B: wiki
:::
";

#[test]
fn each_fence_is_a_protocol_under_its_heading() {
    for page in [PAGE.to_owned(), format!("\u{feff}{}", PAGE.replace('\n', "\r\n"))] {
        let input = show::input("docs/guide.md", &page);
        let protocols = [
            "guide {A -> B: first}",
            "The sale {A -> B: quoted}",
            "The sale (2) {A -> B: folded}",
            "Broken {}",
            "Own {A -> B: wiki}",
        ];
        assert_eq!(show::design(&input.design), protocols.map(|it| format!("Protocol {it}")));
        assert_eq!(show::reference_errors(&input), ["40:1 this has no `end`"]);
        let arrows = input.design.references.iter().flat_map(|it| leaves(&it.body));
        let places = arrows.map(|(_, span)| input.sources.locate(span)).map(|at| (at.line, at.column));
        assert_eq!(Vec::from_iter(places), [(5, 1), (13, 7), (31, 1), (45, 1)]);
    }
}

#[test]
fn an_indented_fence_is_code_except_in_mdx_and_in_a_box() {
    let fence = "\n\n    ```mermaid\n    sequenceDiagram\n    A->>B: m\n    ```\n";
    for (path, before, count) in [("a.md", "Write:", 0), ("a.mdx", "<Tab>", 1), ("a.md", "!!! note", 1)] {
        assert_eq!(show::input(path, &format!("{before}{fence}")).design.references.len(), count, "{before}");
    }
}

#[test]
fn no_part_of_a_page_makes_a_reader_panic() {
    let text = format!("{PAGE}```puml\n!$é = \"ü\"\nactor \"Ä\" as ä\nä -[#a]>x B ++ : <b>$é~*[[é]]\n```");
    for (cut, character) in text.char_indices() {
        show::input("a.md", &text[..cut]);
        show::input("a.md", &[&text[..cut], &text[cut + character.len_utf8()..]].concat());
    }
}

#[test]
fn rules_in_a_page_are_no_front_matter() {
    let sale = "## Sale\n```mermaid\n---\nconfig: {}\n---\nsequenceDiagram\nA->>B: first\n```\n";
    let page = format!("# Shop\n\n---\n{sale}## Return\n```mermaid\nsequenceDiagram\nA->>B: second\n```\n");
    let protocols = ["Protocol Sale {A -> B: first}", "Protocol Return {A -> B: second}"];
    assert_eq!(show::design(&show::input("a.md", &page).design), protocols);
}

// Prints the messages that Mermaid itself parses in each file named on standard input. See makers.rs.

import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";
import { marked } from "marked";

globalThis.window = new JSDOM("").window;
Object.assign(globalThis, { document: window.document, Option: window.Option });
const { default: mermaid } = await import("mermaid");

function fences(page) {
  const found = [];
  marked.walkTokens(marked.lexer(page), (it) => it.type === "code" && /^mermaid(\s|$)/.test(it.lang) && found.push(it.text));
  return found;
}

function messages(db) {
  const text = (it) => it.replaceAll("ﬂ°°", "&#").replaceAll("ﬂ°", "&").replaceAll("¶ß", ";");
  const names = (alias) => [text(alias), text(db.getActors().get(alias).description)];
  return db.getMessages().flatMap(({ from, to, type, message }) => {
    const kind = Object.keys(db.LINETYPE).find((key) => db.LINETYPE[key] === type);
    if (!/SOLID|DOTTED|STICK/.test(kind)) return [];
    const [forth, back] = [[from, to], [to, from]].map((ends) => [...ends.map(names), text(message)]);
    return /BIDIRECTIONAL/.test(kind) && from !== to ? [forth, back] : /REVERSE/.test(kind) ? [back] : [forth];
  });
}

for (const file of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const whole = readFileSync(file, "utf8");
  const parsed = { file, refused: false, diagrams: [] };
  for (const text of (/\.(md|mdx|markdown)$/.test(file) ? fences(whole) : [whole]).filter((it) => /^\s*sequenceDiagram/m.test(it))) {
    try {
      await mermaid.parse(text);
      parsed.diagrams.push(messages((await mermaid.mermaidAPI.getDiagramFromText(text.replace(/^\s*---[^]*?---/, ""))).db));
    } catch {
      parsed.refused = true;
    }
  }
  console.log(JSON.stringify(parsed));
}

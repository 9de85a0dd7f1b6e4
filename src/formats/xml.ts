/** XML, for the formats that keep their headers in it. */
import { createRequire } from "node:module";
import { messageOf } from "../errors.js";

/** Children by name, and attributes by `@` and their name. All values stay text. */
export type XmlElement = { [name: string]: XmlNode | undefined };
export type XmlNode = string | XmlElement | XmlNode[];

/** The root element. `what` names the document in the error, if it is not well formed. */
export function parseXml(xml: string, what: string, { attributes = true } = {}): XmlElement {
  // Loaded late, since every scan imports this file and few need the parser.
  const require = createRequire(import.meta.url);
  const { XMLParser, XMLValidator }: typeof import("fast-xml-parser") = require("fast-xml-parser");
  const verdict = XMLValidator.validate(xml);
  if (verdict !== true) {
    throw new Error(`${what} is cut short or corrupt, at line ${verdict.err.line}`);
  }
  const parser = new XMLParser({
    parseTagValue: false,
    ignoreDeclaration: true,
    ignorePiTags: true,
    ignoreAttributes: !attributes,
    attributeNamePrefix: "@",
  });
  try {
    const [root] = Object.values<XmlNode>(parser.parse(xml));
    return elementsOf(root)[0] ?? {};
  } catch (error) {
    throw new Error(`${what} is corrupt: ${messageOf(error)}`);
  }
}

const elementsOf = (node: XmlNode | undefined): XmlElement[] =>
  Array.isArray(node)
    ? node.flatMap(elementsOf)
    : node === undefined
      ? []
      : [typeof node === "string" ? { "#text": node } : node];

/** Every element at a path such as `log/logCurveInfo`. */
export function elementsAt(parent: XmlElement | undefined, path: string): XmlElement[] {
  return path
    .split("/")
    .reduce((found, name) => found.flatMap((node) => elementsOf(node[name])), elementsOf(parent));
}

/** The text of the first element or attribute at a path. Undefined if it is absent or empty. */
export function textAt(parent: XmlElement | undefined, path: string): string | undefined {
  const text = elementsAt(parent, path)[0]?.["#text"];
  return typeof text === "string" && text ? text : undefined;
}

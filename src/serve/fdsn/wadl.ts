import { XMLBuilder } from "fast-xml-parser";
import { MEDIA_TYPES } from "./formats.js";
import { METHODS, type Method, parametersOf } from "./parameters.js";

const response = (...types: string[]) => ({
  $status: "200",
  representation: [...new Set(types)].map((type) => ({ $mediaType: type })),
});

function resourceOf(method: Method) {
  const param = parametersOf(method).map((parameter) => ({
    $name: parameter.name,
    $style: "query",
    $type: `xs:${parameter.type}`,
    $default: parameter.default,
    doc: { $title: parameter.about },
    option: parameter.options?.map((value) => ({ $value: value })),
  }));
  const responses = [
    response(...Object.values(MEDIA_TYPES)),
    { ...response("text/plain"), $status: "204 400 401 403 404 413 414 500 503 504" },
  ];
  const body = { representation: { $mediaType: "text/plain" } };
  return {
    $path: method,
    method: [
      { $name: "GET", $id: method, request: { param }, response: responses },
      { $name: "POST", $id: `${method}POST`, request: body, response: responses },
    ],
  };
}

const plainResource = (path: string, type: string) => ({
  $path: path,
  method: { $name: "GET", response: response(type) },
});

/** The description from which clients learn what the service takes. */
export function wadl(base: string): string {
  const resource = [
    ...METHODS.map(resourceOf),
    plainResource("version", "text/plain"),
    plainResource("application.wadl", "application/xml"),
  ];
  return new XMLBuilder({
    format: true,
    ignoreAttributes: false,
    attributeNamePrefix: "$",
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  }).build({
    "?xml": { $version: "1.0", $encoding: "UTF-8" },
    application: {
      $xmlns: "http://wadl.dev.java.net/2009/02",
      "$xmlns:xs": "http://www.w3.org/2001/XMLSchema",
      doc: { $title: "FDSN availability web service 1.0" },
      resources: { $base: base, resource },
    },
  });
}

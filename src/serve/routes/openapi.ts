/** The routes' schemas, as a document for clients and as messages for those who break them. */
import swagger from "@fastify/swagger";
import type { FastifyInstance, FastifySchemaValidationError } from "fastify";
import { VERSION } from "../../version.js";
import { quoted } from "../../wording.js";
import { Refusal } from "../refusals.js";

export async function addDocument(
  app: FastifyInstance,
  path: string,
  hasToken: boolean,
): Promise<void> {
  // Response schemas only describe. Fastify would otherwise drop and convert values to fit them.
  app.setSerializerCompiler(() => JSON.stringify);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "Spoolhouse",
        description: "A read-only catalogue of an archive of fibre-optic sensing files.",
        version: VERSION,
      },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: hasToken ? [{ token: [] }] : [],
    },
  });
  app.get(path, { schema: { hide: true } }, async () => app.swagger());
}

/** Ajv's `verbose` adds these. */
type Violation = FastifySchemaValidationError & {
  data?: unknown;
  parentSchema?: { properties?: object };
};

export function describeInvalid([violation]: Violation[]): Error {
  const { keyword, params, instancePath, message, data, parentSchema } = violation!;
  if (keyword === "additionalProperties") {
    const known = Object.keys(parentSchema?.properties ?? {}).join(", ") || "none";
    const name = quoted(String(params.additionalProperty));
    return new Refusal(400, `There is no parameter ${name} here. This route takes ${known}.`);
  }
  const name = instancePath.split("/")[1];
  if (keyword === "type" && Array.isArray(data)) return new Refusal(400, `${name} is given twice.`);
  const choices = keyword === "enum" ? `: ${(params.allowedValues as string[]).join(", ")}` : "";
  return new Refusal(400, `${name} cannot be ${quoted(String(data))}. It ${message}${choices}.`);
}

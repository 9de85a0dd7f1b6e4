/** What every request must pass before it reaches a route. */
import { type AddressInfo, BlockList, isIP } from "node:net";
import type { FastifyInstance } from "fastify";
import { counted, quoted } from "../wording.js";
import { Refusal } from "./refusals.js";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(address);
  return family ? LOOPBACK.check(address, family === 4 ? "ipv4" : "ipv6") : host === "localhost";
}

export const boundToLoopback = (app: FastifyInstance): boolean =>
  isLoopback((app.server.address() as AddressInfo).address);

export function addGuards(
  app: FastifyInstance,
  { allowedHosts, maxUrlLength }: { allowedHosts: readonly string[]; maxUrlLength: number },
): void {
  const allowed = allowedHosts.map((host) => host.toLowerCase());
  let checksHost = true;
  app.addHook("onListen", async () => {
    checksHost = allowed.length > 0 || boundToLoopback(app);
  });
  app.addHook("onRequest", async ({ hostname, url }, reply) => {
    reply.headers(HEADERS);
    // Against DNS rebinding: a site can point its name at 127.0.0.1, but the name is still in `Host`.
    const host = hostname.toLowerCase();
    if (checksHost && !isLoopback(host) && !allowed.includes(host)) {
      throw new Refusal(
        403,
        `This server does not answer to the name ${quoted(host)}. Start it with --allow-host.`,
      );
    }
    if (url.length > maxUrlLength) {
      throw new Refusal(414, `A URL may have at most ${counted(maxUrlLength, "character")}.`);
    }
  });
}

/** Puts the scope's routes behind the token, if there is one. */
export async function requireToken(scope: FastifyInstance, token?: string): Promise<void> {
  if (token === undefined) return;
  const { default: bearerAuth } = await import("@fastify/bearer-auth");
  // Without its own hook, the plugin leaves the answer to the scope's error handler.
  await scope.register(bearerAuth, { keys: [token], addHook: false, specCompliance: "rfc6749" });
  scope.addHook("onRequest", (request, reply, done) => {
    scope.verifyBearerAuth!(request, reply, (error) => {
      if (!error) return done();
      reply.header("www-authenticate", "Bearer");
      const problem = request.headers.authorization ? "That is not the token" : "It needs a token";
      done(new Refusal(401, `${problem}. Send the header \`Authorization: Bearer TOKEN\`.`));
    });
  });
}

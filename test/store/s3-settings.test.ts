/** The settings that DuckDB would be given for AWS itself. No request is made. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteSetUp } from "../../src/engine/httpfs.js";
import { openStore } from "../../src/store/open.js";
import { NO_CREDENTIALS, setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";

async function secretFor(bucket: string, variables: Record<string, string>): Promise<string> {
  const unset = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION"];
  setEnv({ ...NO_CREDENTIALS, ...Object.fromEntries(unset.map((name) => [name, undefined])) });
  setEnv({ AWS_CA_BUNDLE: undefined, ...variables });
  const store = await openStore(`s3://${bucket}/index`, { anonymous: true });
  return (await remoteSetUp(store).finally(() => store.close()))!.secret;
}

test.each([
  ["das", "eu-north-1", "s3.eu-north-1.amazonaws.com", "vhost"],
  ["das.example", "eu-north-1", "s3.eu-north-1.amazonaws.com", "path"],
  ["das.example", "cn-north-1", "s3.cn-north-1.amazonaws.com.cn", "path"],
])("the bucket %s in %s is at %s, in %s style", async (bucket, AWS_REGION, host, style) => {
  expect(await secretFor(bucket, { AWS_REGION })).toContain(
    `ENDPOINT '${host}', URL_STYLE '${style}', USE_SSL true`,
  );
});

test("an endpoint keeps its own path", async () => {
  expect(await secretFor("das", { AWS_ENDPOINT_URL: "http://127.0.0.1:9/das/" })).toContain(
    "ENDPOINT '127.0.0.1:9/das', URL_STYLE 'path', USE_SSL false",
  );
});

test("the region is AWS_REGION, else AWS_DEFAULT_REGION, else the profile's", async () => {
  const AWS_CONFIG_FILE = join(scratchFolder(), "config");
  writeFileSync(AWS_CONFIG_FILE, "[default]\nregion = us-west-1\n");
  const given: Record<string, string> = { AWS_CONFIG_FILE };
  expect(await secretFor("das", given)).toContain("REGION 'us-west-1'");
  given.AWS_DEFAULT_REGION = "us-west-2";
  expect(await secretFor("das", given)).toContain("REGION 'us-west-2'");
  given.AWS_REGION = "eu-west-1";
  expect(await secretFor("das", given)).toContain("REGION 'eu-west-1'");
});

test("a CA bundle that is missing, or is not one, is named", async () => {
  const AWS_CA_BUNDLE = join(scratchFolder(), "ca.pem");
  await expect(secretFor("das", { AWS_CA_BUNDLE })).rejects.toThrow(/Cannot read the CA bundle/);
  writeFileSync(AWS_CA_BUNDLE, "not a certificate");
  await expect(secretFor("das", { AWS_CA_BUNDLE })).rejects.toThrow(/holds no certificate/);
});

/** The settings of a bucket on AWS itself. No request is made. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { S3Bucket } from "../../src/store/s3-client.js";
import { NO_CREDENTIALS, setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";

async function regionWith(variables: Record<string, string>): Promise<string> {
  const unset = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION"];
  setEnv({ ...NO_CREDENTIALS, ...Object.fromEntries(unset.map((name) => [name, undefined])) });
  setEnv({ AWS_CA_BUNDLE: undefined, ...variables });
  const bucket = await S3Bucket.open("das", { anonymous: true });
  return bucket.client.config.region().finally(() => bucket.close());
}

test("the region is AWS_REGION, else AWS_DEFAULT_REGION, else the profile's", async () => {
  const AWS_CONFIG_FILE = join(scratchFolder(), "config");
  writeFileSync(AWS_CONFIG_FILE, "[default]\nregion = us-west-1\n");
  const given: Record<string, string> = { AWS_CONFIG_FILE };
  expect(await regionWith(given)).toBe("us-west-1");
  given.AWS_DEFAULT_REGION = "us-west-2";
  expect(await regionWith(given)).toBe("us-west-2");
  given.AWS_REGION = "eu-west-1";
  expect(await regionWith(given)).toBe("eu-west-1");
});

test("a CA bundle that is missing, or is not one, is named", async () => {
  const AWS_CA_BUNDLE = join(scratchFolder(), "ca.pem");
  await expect(regionWith({ AWS_CA_BUNDLE })).rejects.toThrow(/Cannot read the CA bundle/);
  writeFileSync(AWS_CA_BUNDLE, "not a certificate");
  await expect(regionWith({ AWS_CA_BUNDLE })).rejects.toThrow(/holds no certificate/);
});

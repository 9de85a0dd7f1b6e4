import { S3Client, type S3ServiceException } from "@aws-sdk/client-s3";
import { invalidInput, messageOf } from "../errors.js";

/** `key` has no leading or trailing slash, and is empty for a whole bucket. */
export function parseS3Url(url: string): { bucket: string; key: string } {
  const match = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/s.exec(url);
  if (!match) throw invalidInput("An S3 location is written s3://bucket/prefix.");
  return { bucket: match[1]!, key: (match[2] ?? "").split("/").filter(Boolean).join("/") };
}

/** A client configured as the AWS CLI would be. `endpoint` is absent for AWS itself. */
export async function connectS3(): Promise<{ client: S3Client; endpoint?: URL }> {
  // The SDK is pinned to a release that supports Node 20, so users can do nothing about its notice.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const defaults = new S3Client().config;
  const endpoint = await defaults.serviceConfiguredEndpoint?.();
  if (endpoint && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    throw invalidInput("The S3 endpoint (AWS_ENDPOINT_URL) must be an http:// or https:// URL.");
  }
  const client = new S3Client({
    region: await defaults.region().catch(() => "us-east-1"),
    followRegionRedirects: true,
    forcePathStyle: Boolean(endpoint),
    // The default checksums break some S3-compatible stores.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 10_000 },
  });
  return { client, endpoint: endpoint ? new URL(endpoint) : undefined };
}

/** Undefined if the server never answered. */
export const httpStatus = (error: unknown) =>
  (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;

/** Why a request failed, and what to do about it. */
export function explainS3Error(error: unknown): string {
  const { name, code } = error as NodeJS.ErrnoException;
  if (name === "CredentialsProviderError") {
    return "no AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";
  }
  if (name === "NoSuchBucket") return "the bucket does not exist. Create it, or check the name.";
  const status = httpStatus(error);
  // A server's own words may quote the access key, so only the error's name is shown.
  if (status === 401 || status === 403) {
    return `access was denied (${name}). Check the AWS credentials and the bucket's policy.`;
  }
  if (status !== undefined && status >= 300) return `the server answered ${status} (${name}).`;
  const reason = name === "AbortError" ? "timed out" : messageOf(error) || code;
  return `the request failed (${reason}). Check the network and AWS_ENDPOINT_URL.`;
}

/**
 * The SDK has no timeout of its own, and a response's body can hang. This aborts the request once
 * `ms` pass with no call of `progressed`.
 */
export async function withIdleTimeout<T>(
  ms: number,
  request: (abortSignal: AbortSignal, progressed: () => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), ms);
  try {
    return await request(controller.signal, () => timer.refresh());
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

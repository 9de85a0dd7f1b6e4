import { S3Client, type S3ServiceException } from "@aws-sdk/client-s3";
import { loadConfig } from "@smithy/core/config";
import { invalidInput } from "../errors.js";
import { type Agents, explainNetworkError, openAgents } from "./network.js";
import { IDLE_TIMEOUT_MS, isFinalStatus, Pause, type Request, withRetries } from "./requests.js";
import type { AccessOptions } from "./store.js";

const DEFAULT_REGION = "us-east-1";

/** `key` has no leading or trailing slash, and is empty for a whole bucket. */
export function parseS3Url(url: string): { bucket: string; key: string } {
  const match = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/s.exec(url);
  if (!match) throw invalidInput("An S3 location is written s3://bucket/prefix.");
  return { bucket: match[1]!, key: (match[2] ?? "").split("/").filter(Boolean).join("/") };
}

interface Settings {
  region: string;
  /** Absent for AWS itself. */
  endpoint: string | undefined;
  caFile: string | undefined;
  tries: number | undefined;
  anonymous: boolean;
  requesterPays: boolean;
}

/** A setting that the AWS CLI obeys and the SDK leaves to us. */
const cliSetting = (variable: string, profileKey: string) =>
  loadConfig<string>({
    environmentVariableSelector: (env) => env[variable] || undefined,
    configFileSelector: (profile) => profile[profileKey],
    default: "",
  })();

async function findSettings(access: AccessOptions): Promise<Settings> {
  const { env } = process;
  const { anonymous = false } = access;
  const requesterPays = access.requesterPays || env.AWS_REQUEST_PAYER === "requester";
  if (anonymous && access.requesterPays) {
    throw invalidInput("A requester-pays bucket needs credentials. Leave out --no-sign-request.");
  }
  // The SDK is pinned to a release that supports Node 20, so users can do nothing about its notice.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const defaults = new S3Client().config;
  const endpoint = await defaults.serviceConfiguredEndpoint?.();
  if (endpoint && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    throw invalidInput("The S3 endpoint (AWS_ENDPOINT_URL) must be an http:// or https:// URL.");
  }
  // The SDK's last resort is to ask the instance that it runs on, which a public read can do without.
  const lastResort = () => (anonymous ? undefined : defaults.region().catch(() => undefined));
  const named = env.AWS_REGION || (await cliSetting("AWS_DEFAULT_REGION", "region"));
  const tries = Number.parseInt(await cliSetting("AWS_MAX_ATTEMPTS", "max_attempts"), 10);
  return {
    region: named || (await lastResort()) || DEFAULT_REGION,
    endpoint,
    caFile: (await cliSetting("AWS_CA_BUNDLE", "ca_bundle")) || undefined,
    tries: tries > 0 ? tries : undefined,
    anonymous,
    requesterPays: requesterPays && !anonymous,
  };
}

/** The SDK looks for credentials unless it is given some, even if nothing is signed with them. */
const UNSIGNED = {
  credentials: { accessKeyId: "", secretAccessKey: "" },
  signer: { sign: async <T>(request: T) => request },
};

/** One bucket, reached as the AWS CLI would reach it. */
export class S3Bucket {
  readonly client: S3Client;
  /** What every command to this bucket takes. */
  readonly input: { Bucket: string; RequestPayer?: "requester" };
  readonly #settings: Settings;
  readonly #pause = new Pause();

  static async open(name: string, access: AccessOptions): Promise<S3Bucket> {
    if (/--xa?-s3$/.test(name)) {
      throw invalidInput(
        `${name} is a directory bucket (S3 Express), which cannot list its keys in order. ` +
          "Use a general purpose bucket.",
      );
    }
    const settings = await findSettings(access);
    return new S3Bucket(name, settings, await openAgents(settings.caFile));
  }

  private constructor(name: string, settings: Settings, agents: Agents) {
    this.#settings = settings;
    this.input = { Bucket: name, RequestPayer: settings.requesterPays ? "requester" : undefined };
    this.client = new S3Client({
      region: async () => settings.region,
      forcePathStyle: Boolean(settings.endpoint),
      // `send` retries, since the SDK gives up on throttling within a second, and never on a hang.
      maxAttempts: 1,
      // The default checksums break some S3-compatible stores.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      expectContinueHeader: false,
      requestHandler: {
        connectionTimeout: 10_000,
        httpAgent: agents.http,
        httpsAgent: agents.https,
      },
      ...(settings.anonymous && UNSIGNED),
    });
  }

  get isAnonymous(): boolean {
    return this.#settings.anonymous;
  }

  /** Makes a request with `client`, as often as it takes. Throws the SDK's last error. */
  send<T>(request: Request<T>, timeoutMs = IDLE_TIMEOUT_MS): Promise<T> {
    const rules = {
      timeoutMs,
      statusOf: httpStatus,
      isFinal,
      retryAfterOf,
      pause: this.#pause,
      tries: this.#settings.tries,
    };
    return withRetries(rules, async (...args) => {
      const asked = this.#settings.region;
      try {
        return await request(...args);
      } catch (error) {
        // The SDK can follow a bucket to its region, but would forget it.
        const region = (error as S3ServiceException).$response?.headers["x-amz-bucket-region"];
        if (!region || region === asked || ![301, 307, 400].includes(httpStatus(error)!)) {
          throw error;
        }
        this.#settings.region = region;
        return request(...args);
      }
    });
  }

  /** Why a request failed, and what to do about it. */
  explain(error: unknown): string {
    const { name } = error as Error;
    if (name === "CredentialsProviderError") {
      return (
        "no AWS credentials were found. For a public bucket, add --no-sign-request (`anonymous` " +
        "in a program). Otherwise set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
      );
    }
    if (name === "NoSuchBucket") return "the bucket does not exist. Create it, or check the name.";
    if (name === "InvalidObjectState") {
      return "it is in cold storage, such as Glacier. Restore it, with `aws s3api restore-object`.";
    }
    const status = httpStatus(error);
    // A server's own words may quote the access key, so only the error's name is shown.
    if (status === 401 || status === 403) {
      const advice = this.isAnonymous
        ? "Only what the bucket makes public can be used with --no-sign-request."
        : "Check the AWS credentials and the bucket's policy, and whether it needs --requester-pays.";
      return `access was denied (${name}). ${advice}`;
    }
    if (status !== undefined && status >= 300) return `the server answered ${status} (${name}).`;
    return explainNetworkError(error, "AWS_CA_BUNDLE", "AWS_ENDPOINT_URL");
  }

  close(): void {
    this.client.destroy();
  }
}

/** Undefined if the server never answered. */
export const httpStatus = (error: unknown) =>
  (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;

const retryAfterOf = (error: unknown) =>
  (error as Partial<S3ServiceException>).$response?.headers["retry-after"];

/** Whether the request certainly did nothing, and would do nothing if it were sent again. */
export function isFinal(error: unknown): boolean {
  const { name, $metadata } = error as { name: string; $metadata?: { clockSkewCorrected?: true } };
  if (name === "CredentialsProviderError") return true;
  // S3 gives its own timeout, and bytes that were altered on the way, the status 400.
  const mayPass = ["RequestTimeout", "BadDigest"].includes(name) || $metadata?.clockSkewCorrected;
  return isFinalStatus(httpStatus(error)) && !mayPass;
}

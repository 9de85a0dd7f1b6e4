import { randomUUID } from "node:crypto";
import { scratchFolder } from "./scratch.js";

const bucket = process.env.SPOOLHOUSE_TEST_S3;

/** True under `npm run test:s3`, which runs every test file that imports this one. */
export const onS3 = Boolean(bucket);

/** A new empty place for an index: a folder, or an S3 prefix under `npm run test:s3`. */
export const scratchLocation = () => (onS3 ? `s3://${bucket}/${randomUUID()}` : scratchFolder());

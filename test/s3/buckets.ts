import { randomUUID } from "node:crypto";
import { CreateBucketCommand, PutBucketPolicyCommand, S3Client } from "@aws-sdk/client-s3";

const { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = process.env;

/** Goes straight to MinIO as its owner, whatever a test has done to the environment. */
export const owner = () =>
  new S3Client({
    endpoint: AWS_ENDPOINT_URL,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: { accessKeyId: AWS_ACCESS_KEY_ID!, secretAccessKey: AWS_SECRET_ACCESS_KEY! },
  });

/** A new bucket in which anyone may do these things. */
export async function publicBucket(...actions: ("GetObject" | "ListBucket")[]): Promise<string> {
  const Bucket = `public.${randomUUID()}`;
  const Statement = actions.map((action) => ({
    Effect: "Allow",
    Principal: { AWS: ["*"] },
    Action: [`s3:${action}`],
    Resource: [`arn:aws:s3:::${Bucket}${action === "GetObject" ? "/*" : ""}`],
  }));
  const client = owner();
  await client.send(new CreateBucketCommand({ Bucket }));
  const Policy = JSON.stringify({ Version: "2012-10-17", Statement });
  await client.send(new PutBucketPolicyCommand({ Bucket, Policy }));
  client.destroy();
  return `s3://${Bucket}`;
}

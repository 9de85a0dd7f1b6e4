import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./scratch.js";

/** A certificate for 127.0.0.1 that is its own authority. Needs `openssl`. */
export function privateCertificate() {
  const folder = scratchFolder();
  const [keyFile, caFile] = [join(folder, "key.pem"), join(folder, "ca.pem")];
  const command =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 " +
    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
  const files = ["-keyout", keyFile, "-out", caFile];
  execFileSync("openssl", [...command.split(" "), ...files], { stdio: "pipe" });
  return { caFile, key: readFileSync(keyFile), cert: readFileSync(caFile) };
}

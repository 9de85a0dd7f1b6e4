import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.SPOOLHOUSE_SEED ?? 20240101) });

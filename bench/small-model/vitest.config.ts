import base from "../../vitest.config.ts";

export default { ...base, test: { ...base.test, include: ["bench/small-model/*.check.ts"], testTimeout: 600_000 } };

// VS Code shows no image from a file in an extension's README, so the packaged one holds them.

import { readFileSync, writeFileSync } from "node:fs";

const inlined = readFileSync("README.md", "utf8").replace(
  /\]\((media\/\w+\.png)\)/g,
  (_, file) => `](data:image/png;base64,${readFileSync(file, "base64")})`,
);
writeFileSync("dist/README.md", inlined);

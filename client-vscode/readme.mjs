// VS Code shows only http(s) images in an extension's README: none from a file or a data: URL.

import { readFileSync, writeFileSync } from "node:fs";

const text = readFileSync("README.md", "utf8").replace(/^!\[.*\]\(media\/\w+\.png\)\n\n/gm, "");
writeFileSync("dist/README.md", text);

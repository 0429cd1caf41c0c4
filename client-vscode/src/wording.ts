/** Puts the server's words, and a person's, into the terms of the editor. */

// The first row that starts a quoted `zelda` command applies.
const IN_THE_EDITOR: [RegExp, string][] = [
  [/^init$/, "Zelda: Initialise project"],
  [/^check$/, "Zelda: Check the set-up"],
  [/^audit$/, "Zelda: Audit past sessions"],
  [/^demo$/, "Zelda: Try the demo"],
  [/^doctor$/, "Zelda: Detect runtime"],
  [/^draft$/, "Zelda: Draft expectations"],
  [/^trim$/, "Zelda: What can I delete?"],
  [/^new --(suggest|from-commit)/, "Zelda: New suite from a commit"],
  [/^new --from-history/, "Zelda: New suites from history"],
  [/^new( [^-]\S*)?$/, "Zelda: New suite"],
  [/^verify/, "Zelda: Verify suite"],
  [/^run --against( HEAD)?$/, "Zelda: Did this edit help?"],
  [/^run$/, "Zelda: Run suite"],
  [/^cancel/, "Zelda: Cancel run"],
  [/^resume \S+ --trials/, "Zelda Runs: Add trials"],
  [/^resume(?!.*--budget)/, "Zelda Runs: Resume"],
  [/^rescore/, "Zelda Runs: Grade again"],
  [/^apply/, "Zelda Runs: Apply changes"],
  [/^shell/, "Zelda Runs: Open a shell in the sandbox"],
  [/^show \S+ --diff/, "Zelda Runs: Show changes"],
  [/^show \S+ --transcript/, "Zelda Runs: Show transcript"],
  [/^report/, "Zelda Runs: Show report"],
  [/^(list|show \S+ --follow)/, "Zelda Runs"],
];

/** Name the editor's command in place of each `zelda` command that has one. */
export function inEditorWords(text: string): string {
  return text.replace(/`zelda ([^`\n]+)`/g, (quoted, command: string) => {
    const title = IN_THE_EDITOR.find(([pattern]) => pattern.test(command))?.[1];
    return title ? `“${title}”` : quoted;
  });
}

/** Make a suite's name from whatever was typed. It is empty if that has no letter or digit. */
export function suiteName(typed: string): string {
  const text = typed.normalize().trim();
  const words = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(text)
    ? [text]
    : (text
        .toLowerCase()
        .replace(/['’]/g, "")
        .match(/[\p{L}\p{N}_]+/gu) ?? []);
  const name = words.join("-").replace(/^(test-[-.]*)+|(\.ya?ml)+$/g, "");
  return Array.from(name).slice(0, 60).join("").replace(/-+$/, "");
}

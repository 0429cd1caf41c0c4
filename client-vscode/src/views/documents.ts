/** Read-only documents whose text comes from the server. Transcripts follow their evaluation. */

import {
  type Disposable,
  EventEmitter,
  Range,
  type TextDocumentChangeEvent,
  Uri,
  window,
  workspace,
} from "vscode";

import type { Connection } from "../connection";
import type { Text } from "../protocol";

const SCHEME = "zelda";

/** The URI holds the whole request, so that nothing need be kept for it. */
export function documentUri(path: string, text: Text): Uri {
  return Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(text) });
}

export function provideDocuments(zelda: Connection): Disposable[] {
  const changed = new EventEmitter<Uri>();
  return [
    workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => zelda.request("document", textOf(uri)),
    }),
    zelda.runsChanged.event((project) => {
      for (const { uri } of workspace.textDocuments) {
        if (isTranscript(uri) && textOf(uri).uri === project.uri) {
          changed.fire(uri);
        }
      }
    }),
    workspace.onDidChangeTextDocument(keepAtTheEnd),
  ];
}

function textOf(uri: Uri): Text {
  return JSON.parse(uri.query) as Text;
}

function isTranscript(uri: Uri): boolean {
  return uri.scheme === SCHEME && textOf(uri).kind === "transcript";
}

/** Unless the reader has scrolled away from it. */
function keepAtTheEnd({ document, contentChanges: [change] }: TextDocumentChangeEvent): void {
  if (!change || !isTranscript(document.uri)) {
    return;
  }
  const end = new Range(document.lineCount - 1, 0, document.lineCount - 1, 0);
  for (const editor of window.visibleTextEditors) {
    const lastSeen = editor.visibleRanges.at(-1)?.end.line ?? 0;
    if (editor.document === document && lastSeen >= change.range.end.line - 1) {
      editor.revealRange(end);
    }
  }
}

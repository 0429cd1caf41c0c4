/** Provides read-only documents from the server. Transcripts follow their evaluation. */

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
import type { DocumentParams } from "../protocol";

const SCHEME = "zelda";
const TEXT_SCHEME = "zelda-text";

/** The URI holds the whole request, so that nothing need be kept for it. */
export function documentUri(path: string, text: DocumentParams): Uri {
  return Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(text) });
}

/** Show a text that is stored nowhere, in a tab that cannot be edited. */
export async function showText(title: string, text: string): Promise<void> {
  await window.showTextDocument(Uri.from({ scheme: TEXT_SCHEME, path: `/${title}`, query: text }));
}

export function provideDocuments(zelda: Connection): Disposable[] {
  const changed = new EventEmitter<Uri>();
  return [
    workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => zelda.request("document", textOf(uri)),
    }),
    workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      provideTextDocumentContent: (uri) => uri.query,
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

function textOf(uri: Uri): DocumentParams {
  return JSON.parse(uri.query) as DocumentParams;
}

function isTranscript(uri: Uri): boolean {
  return uri.scheme === SCHEME && textOf(uri).kind === "transcript";
}

/** Keep the end of a transcript in view, unless the reader has scrolled away. */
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

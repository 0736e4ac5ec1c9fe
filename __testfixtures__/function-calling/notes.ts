export const opened: unknown[] = [];

export function openNote(noteId: string, view?: string): { text: string } {
  opened.push(noteId);
  return { text: `note ${noteId} as ${view}` };
}

export function countNotes(): { count: number } {
  return { count: 3 };
}

import { countNotes, openNote } from "./notes.js";

export async function dispatch(name: string, args: { noteId: string; view: string | null }): Promise<string> {
  switch (name) {
    case "open_note":
      return openNote(args.noteId, args.view ?? undefined).text;
    case "count_notes":
      return JSON.stringify(countNotes());
    default:
      return "Unknown tool";
  }
}

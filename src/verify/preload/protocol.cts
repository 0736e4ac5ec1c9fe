// What toolstrict and the code that it loads into the server say to each other.

export interface Settings {
  /** The process id of toolstrict. */
  parent: number;
  /** The folder that the command was given in. */
  project: string;
  /** The only folder that can be written to. It holds the next two. */
  scratch: string;
  /** The server's working directory. */
  work: string;
  /** Where a write to any other place lands. */
  elsewhere: string;
  /** The socket that takes every connection. */
  stub: string;
  /** The descriptor of the file to which entries are appended, one JSON text on each line. */
  journal: number;
  /** The flags that contain a thread. */
  flags: string[];
  /** Whether the command loads tsx, which compiles in a process of esbuild. */
  usesTsx: boolean;
}

export interface Attempt {
  /** Such as "run git status". */
  effect: string;
  time: number;
  /** The number of the client's message that led to it, where that is known. */
  message?: number;
  /** Of a connection: the line that it sends first, by which the stub knows it. */
  connection?: string;
}

export type Entry = Attempt | { environment: Record<string, string | undefined> };

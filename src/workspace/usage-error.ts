/** A mistake in how the command was called. It ends the run with exit code 2 and just its message. */
export class UsageError extends Error {
  override name = "UsageError";
}

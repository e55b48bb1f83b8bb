const lines = (texts: string[]) => texts.filter(Boolean).join("\n");

/** The messages that have come back to the start of the draft. Several can come at once, and in any order. */
export class Returned {
  #messages: { order: number; text: string }[] = [];

  /** Returns the draft with a message put back, among the others in the order in which they were sent. */
  putBack(draft: string, order: number, text: string): string {
    const start = lines(this.#messages.map((message) => message.text));
    const untouched = `${draft}\n`.startsWith(`${start}\n`);
    const rest = untouched && start ? draft.slice(start.length + 1) : draft;
    this.#messages = [...(untouched ? this.#messages : []), { order, text }].sort((a, b) => a.order - b.order);
    return lines([...this.#messages.map((message) => message.text), rest]);
  }
}

// All that the page needs of what it runs in. These defaults are for `tickchart studio`. Another host, such as an
// editor, replaces them in a module that runs before main.js.

export const host = {
  /**
   * Gives the studio's answer, or throws its reason for refusing. The page's address holds the token, so relative paths
   * carry it.
   * @param {string} path
   * @param {string | Blob} body
   * @returns {Promise<any>}
   */
  async post(path, body) {
    const response = await fetch(path, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  },

  /**
   * Whether gestures may change the text.
   * @returns {Promise<boolean>}
   */
  canEdit: () => host.post("can-edit", ""),

  /**
   * Undo belongs to whoever owns the text. Both throw their reason for refusing.
   * @returns {Promise<unknown>}
   */
  undo: () => host.post("undo", ""),

  /** @returns {Promise<unknown>} */
  redo: () => host.post("redo", ""),

  /**
   * Hands a trace to the user, and gives what to tell them, if anything.
   * @param {string} name
   * @param {string} text
   * @returns {Promise<string | null>}
   */
  async saveTrace(name, text) {
    const link = document.createElement("a");
    link.download = name;
    link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    return `Put \`${name}\` beside the chart, and \`tickchart test\` will replay it.`;
  },
};

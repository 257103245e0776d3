// Builds a guard from an empty chart with the mouse. It uses only the page, so it works in any of its hosts.

export const EMPTY_CHART = "scchart Guard {}\n";

export const GUARD_TEXT = `scchart Guard {
  input bool seen
  input int health = 100
  output int shots

  initial state OnDuty {
    @Was "Walking" initial state Patrolling
      if seen go to Fighting

    state Fighting {
      entry do shots++
    }
      if !seen go to Patrolling
  }
    if health <= 0 do shots = 0 abort to Down

  final state Down
}
`;

/** The editor as a user handles it. A recording brings its own ways to move, type and rest. */
export function editorOf(page, pace = {}) {
  const {
    glide = ({ x, y }) => page.mouse.move(x, y, { steps: 2 }),
    type = (text) => page.keyboard.type(text),
    rest,
  } = pace;
  const name = (text) => page.locator("#sheet .tc-name").getByText(text, { exact: true });
  const popup = page.locator(".edit-popup");
  /** A point of something in the picture, once that stands still. */
  const point = async (locator, across = 0.5, down = 0.5) => {
    await locator.waitFor();
    await page.evaluate(() =>
      Promise.allSettled(document.getAnimations().map((it) => it.effect.target.matches("svg > g") && it.finished)),
    );
    const { x, y, width, height } = await locator.boundingBox();
    return { x: x + width * across, y: y + height * down };
  };
  const editor = {
    name,
    popup,
    point,
    glide,
    label: (text) => page.locator("#sheet .transition text", { hasText: text }).first(),
    field: (label) => popup.getByRole("textbox", { name: label, exact: true }),
    /** Waits until no change is on its way. */
    async settle() {
      await page
        .locator(".edit-popup[aria-busy=true], #edit-bar[aria-busy=true]")
        .first()
        .waitFor({ state: "detached" });
      await rest?.();
    },
    async click(locator, options) {
      const at = await point(locator);
      await glide(at);
      await page.mouse.click(at.x, at.y, options);
      await editor.settle();
    },
    async doubleClick(at) {
      await glide(at);
      await page.mouse.dblclick(at.x, at.y);
    },
    /** Types into a field once that has the focus. */
    async type(label, text) {
      await popup
        .locator(":focus")
        .and(page.getByLabel(label, { exact: true }))
        .waitFor();
      await type(text);
    },
    async press(key) {
      await page.keyboard.press(key);
      await editor.settle();
    },
    async enter(label, text) {
      await editor.type(label, text);
      await editor.press("Enter");
    },
    async drag(from, to) {
      await glide(from);
      await page.mouse.down();
      await glide(to);
      await page.mouse.up();
    },
    async drawFrom(state, to) {
      await glide(await point(name(state)));
      await editor.drag(await point(page.locator("#edit-handle")), to);
    },
    /** Beside the picture, which counts as the chart. */
    emptySpace: () => point(page.locator("#canvas"), 0.9, 0.03),
    tool: (title) => editor.click(page.locator("#edit-bar").getByRole("button", { name: title, exact: true })),
    async choose(locator, title) {
      await editor.click(locator, { button: "right" });
      await editor.click(
        popup
          .getByRole("menuitem", { name: title, exact: true })
          .or(popup.getByRole("menuitemcheckbox", { name: title })),
      );
    },
  };
  return editor;
}

export async function buildGuard(page) {
  const editor = editorOf(page);
  const { name, point, popup, enter, press, click, choose } = editor;
  await page.locator("#edit-hint").waitFor();

  await editor.doubleClick(await editor.emptySpace());
  await enter("Name of the new state", "Walking");
  await editor.drawFrom("Walking", await editor.emptySpace());
  await enter("Name of the new state", "Fighting");
  await enter("Guard", "seen");
  await click(popup.getByRole("button", { name: "Declare input bool seen" }));
  await editor.drawFrom("Fighting", await point(name("Walking")));
  await enter("Guard", "!seen");

  await editor.doubleClick(await point(name("Walking")));
  await enter("Name", "Patrolling");

  await choose(page.locator("#sheet .tc-title"), "The chart's declarations");
  await enter("New action or declaration", "input int health = 100");
  await enter("New action or declaration", "output int shots");
  await press("Escape");
  await choose(name("Fighting"), "Actions and declarations");
  await enter("New action or declaration", "entry do shots++");
  await press("Escape");

  await click(name("Patrolling"));
  await page.keyboard.down("Shift");
  await click(name("Fighting"));
  await page.keyboard.up("Shift");
  await choose(name("Fighting"), "Wrap in a new state");
  await enter("Name of the state around", "OnDuty");

  await editor.drawFrom("OnDuty", await editor.emptySpace());
  await enter("Name of the new state", "Down");
  await editor.type("Guard", "health <= 0");
  await press("Tab");
  await enter("Effects", "shots = 0");
  await choose(editor.label("health"), "Kind…");
  await click(popup.getByText("abort"));
  await choose(name("Down"), "Final");

  await choose(name("Fighting"), "Delete");
  await name("Fighting").waitFor({ state: "detached" });
  await editor.tool("Undo");
  await name("Fighting").waitFor();
}

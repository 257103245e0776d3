-- Drives the language server from Neovim. scripts/suites/neovim runs it, from the repository's root.

local PATIENCE_MS = 60000

local COUNTER = [[
scchart Counter {
  /** How far it counts. */
  input int size
  output int count
  initial state Counting
  if count < size do count++ go to Counting
}
]]

local MAIN = [[
import "counter"
scchart Main {
  input int goal
  output int count
  initial state Run is Counter(goal to size)
}
]]

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

local function wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), "waited in vain for " .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), "\n") .. "\n"
end

local function wait_for_text(part, buffer)
  wait(part, function()
    return text(buffer):find(part, 1, true) ~= nil
  end)
end

local function wait_for_mistakes(count, buffer)
  wait(count .. " diagnostics", function()
    return #vim.diagnostic.get(buffer or 0) == count
  end)
  return vim.diagnostic.get(buffer or 0)
end

local function write(name, content)
  vim.fn.writefile(vim.split(content, "\n"), name, "b")
end

local function edit(name, content)
  if content then
    write(name, content)
  end
  vim.cmd.edit(name)
  wait("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
  return vim.api.nvim_get_current_buf()
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
end

-- The user takes the first choice of each list. This gathers the questions.
local prompts = {}
vim.ui.select = function(items, options, choose)
  table.insert(prompts, options.prompt)
  choose(items[1], 1)
end

local tests = {}
local function test(name, body)
  table.insert(tests, { name = name, body = body })
end

test("diagnostics cross an unsaved import", function()
  write("counter.sctx", COUNTER)
  local main = edit("main.sctx", MAIN)
  edit("counter.sctx")
  vim.cmd([[%s/size/limit/]])
  wait("a mistake in the importer", function()
    return vim.inspect(vim.diagnostic.get(main)):find("`size`") ~= nil
  end)
  vim.cmd("silent undo")
  wait_for_mistakes(0, main)
end)

test("completion offers the states after `go to`", function()
  edit("door.sctx", "scchart Door {\n  initial state Closed\n  state Open\n  /* größer 😀 */ go to Cl\n}\n")
  go_to("go to C\\zsl")
  local params = vim.lsp.util.make_position_params(0, "utf-8")
  params.position.character = params.position.character + 1
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local items = client:request_sync("textDocument/completion", params, PATIENCE_MS, 0).result
  local closed = vim.iter(items):find(function(item)
    return item.label == "Closed"
  end)
  vim.lsp.util.apply_text_edits({ closed.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  same(vim.fn.getline("."), "  /* größer 😀 */ go to Closed")
end)

test("hover shows the comment from another file, and the definition leads there", function()
  write("counter.sctx", COUNTER)
  edit("main.sctx", MAIN)
  go_to("size")
  vim.lsp.buf.hover()
  wait("a window", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  wait_for_text("How far it counts.", vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
  vim.lsp.buf.definition()
  wait_for_text("scchart Counter")
  same(vim.api.nvim_win_get_cursor(0), { 3, 12 })
end)

test("a rename reaches an importer with CRLF, and then the trace", function()
  write("main.sctx", (MAIN:gsub("Counter%(", "/* ü😀 */ %0"):gsub("\n", "\r\n")))
  write("counter.jsonl", '{"set": {"size": 1}, "expect": {"values": {"count": 0}}}\n')
  edit("counter.sctx", COUNTER)
  go_to("size")
  vim.lsp.buf.rename("limit")
  wait_for_text("count < limit")
  wait_for_text("/* ü😀 */ Counter(goal to limit)", vim.fn.bufadd("main.sctx"))
  wait("the trace", function()
    return vim.fn.bufloaded(vim.fn.fnamemodify("counter.jsonl", ":p")) == 1
  end)
  wait_for_text('"limit"', vim.fn.bufadd("counter.jsonl"))
  assert(prompts[#prompts]:find("counter.jsonl", 1, true))
  vim.cmd("silent wall")
  same(vim.system({ "tickchart", "check", "main.sctx" }):wait().code, 0)
  same(vim.system({ "tickchart", "test", "counter.sctx" }):wait().code, 0)
end)

test("a quick fix mends a name after text beyond ASCII, in a file with CRLF", function()
  edit("door.sctx", "scchart Door {\r\n  initial state Closed\r\n  /* größer 😀 */ go to Closd\r\n}\r\n")
  local mistake = wait_for_mistakes(1)[1]
  same(vim.api.nvim_buf_get_text(0, mistake.lnum, mistake.col, mistake.end_lnum, mistake.end_col, {}), { "Closd" })
  go_to("Closd")
  vim.lsp.buf.code_action()
  wait_for_text("/* größer 😀 */ go to Closed\n")
  wait_for_mistakes(0)
end)

test("formatting gives what `tickchart fmt` accepts, and keeps CRLF", function()
  edit("door.sctx", "scchart   Door {\r\ninitial state Closed /* 😀 */   go to Closed }\r\n")
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  vim.cmd("silent write")
  same(vim.fn.readfile("door.sctx", "b")[1], "scchart Door {\r")
  same(vim.system({ "tickchart", "fmt", "--check", "door.sctx" }):wait().code, 0)
end)

test("a lens refutes its property and opens the counterexample", function()
  edit("counter.sctx", '@Invariant "count < 2"\n' .. COUNTER)
  for _, title in ipairs({ "Prove", "✗ Fails: open the counterexample" }) do
    wait(title, function()
      return vim.tbl_get(vim.lsp.codelens.get(), 1, "lens", "command", "title") == title
    end)
    vim.lsp.codelens.run()
  end
  wait_for_text("This does not hold: count < 2")
end)

test("the settings give host constants, and SCXML is checked too", function()
  edit("eye.sctx", "scchart Eye { output int reach = `SIGHT` + `HEARING`  initial state Open }\n")
  wait("the one missing constant", function()
    local mistakes = vim.diagnostic.get(0)
    return #mistakes == 1 and mistakes[1].message:find("HEARING") ~= nil
  end)
  edit("door.scxml", '<scxml initial="Nowhere"><state id="Closed"/></scxml>\n')
  wait("a mistake in SCXML", function()
    return vim.inspect(vim.diagnostic.get(0)):find("Nowhere") ~= nil
  end)
end)

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()

local has_failed = false
for _, case in ipairs(tests) do
  local project = vim.fn.tempname()
  vim.fn.mkdir(project .. "/.git", "p")
  vim.fn.chdir(project)
  local is_fine, cause = xpcall(case.body, debug.traceback)
  io.write(is_fine and "ok: " or "FAILED: ", case.name, "\n", is_fine and "" or cause .. "\n")
  has_failed = has_failed or not is_fine
end
vim.cmd.cquit({ count = has_failed and 1 or 0, bang = true })

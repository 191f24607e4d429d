-- Wraps a function that is written in Rust, so that its errors reach a script as strings. As objects they would hold
-- memory that the script's limit does not count, and could be nested until dropping them overflowed the stack.

local error, pcall, tostring, find, sub = error, pcall, tostring, string.find, string.sub
local collectgarbage = collectgarbage
local PREFIX <const> = "runtime error: "
-- Lua does not know the objects' size, and frees none while its collector is stopped or its memory is full.
local MOST_UNCOLLECTED <const> = 1024
local uncollected = 0

---@param succeeded boolean
---@return any ...
local function settle(succeeded, ...)
  if succeeded then
    return ...
  end
  uncollected = (uncollected + 1) % MOST_UNCOLLECTED
  if uncollected == 0 then
    collectgarbage()
  end
  local text = tostring((...))
  local first = sub(text, 1, #PREFIX) == PREFIX and #PREFIX or 0
  error(sub(text, first + 1, (find(text, "\nstack traceback:", 1, true) or 0) - 1), 2)
end

---@param call function
---@return function
return function(call)
  return function(...)
    return settle(pcall(call, ...))
  end
end

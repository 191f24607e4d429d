-- Closes the ways in which Lua's library could run without the budget's hook seeing it.

---@type fun(steps: number), fun(search: string, text: string, pattern: string, start?: integer), boolean
local charge, rehearse, trusted = ...
local error, type, rawget, tostring, tointeger, max = error, type, rawget, tostring, math.tointeger, math.max

if not trusted then
  dofile, loadfile = nil, nil
end
warn, string.dump = nil, nil
math.randomseed(0)

-- Compiled chunks are not checked by Lua, and a reader function could go on for ever. Some texts take minutes to
-- compile, so the compiler gets a piece at a time.
local load, sub = load, string.sub
local PIECE <const> = 1024
---@param text string
---@param name? string
---@return function?, string?
function _G.load(text, name, _, ...)
  if type(text) ~= "string" then
    error("load takes a string", 2)
  end
  local done = 0
  return load(function()
    charge(0)
    done = done + PIECE
    return sub(text, done - PIECE + 1, done)
  end, name or text, "t", ...)
end

-- Lua runs no hook in a finaliser, in the handler of a hook's error, or in a coroutine that such an error ended.
local setmetatable = setmetatable
---@param object table
---@param metatable? table
---@return table
function _G.setmetatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("a script cannot use __gc", 2)
  end
  return setmetatable(object, metatable)
end

local pcall, xpcall = pcall, xpcall
---@param body function
---@param handler function
---@return boolean, any ...
function _G.xpcall(body, handler, ...)
  return xpcall(body, function(problem)
    if pcall(charge, 0) then
      return handler(problem)
    end
    return problem
  end, ...)
end

---@param call function
---@param cost fun(...): number
---@return function
local function charged(call, cost)
  return function(...)
    charge(cost(...))
    return call(...)
  end
end

---@return number
local function little()
  return 10
end

local create, resume, close = coroutine.create, charged(coroutine.resume, little), charged(coroutine.close, little)
coroutine.resume, coroutine.close = resume, close

---@param thread thread
---@param succeeded boolean
---@return any ...
local function unwrap(thread, succeeded, ...)
  if not succeeded then
    close(thread)
    error((...), 0)
  end
  return ...
end

---@param body function
---@return function
function coroutine.wrap(body)
  local thread = create(body)
  return function(...)
    return unwrap(thread, resume(thread, ...))
  end
end

-- A table can claim any length, so these loops are in Lua, or are paid for in advance.
local move, concat, sort = table.move, table.concat, table.sort

---@param first integer
---@param last integer
---@return number
local function span(first, last)
  return max((tointeger(last) or 0) + 0.0 - (tointeger(first) or 0), 0)
end

move = charged(move, function(_, first, last)
  return span(first, last)
end)
table.move = move

---@param list table
function table.insert(list, ...)
  local after, count, place, value = #list + 1, select("#", ...), ...
  if count == 1 then
    list[after] = place
  elseif count == 2 and place >= 1 and place <= after then
    move(list, place, after - 1, place + 1)
    list[place] = value
  else
    error("table.insert takes a value, or a position within the list and a value", 2)
  end
end

---@param list table
---@param place? integer
---@return any
function table.remove(list, place)
  local size = #list
  place = place or size
  if place ~= size and (place < 1 or place > size + 1) then
    error("table.remove takes a position within the list", 2)
  end
  local value = list[place]
  if place < size then
    move(list, place + 1, size, place)
  end
  list[max(place, size)] = nil
  return value
end

---@param list table
---@param separator? string
---@param first? integer
---@param last? integer
---@return string
function table.concat(list, separator, first, last)
  first, last = first or 1, last or #list
  charge(span(first, last))
  return concat(list, separator, first, last)
end

---@param list table
---@param less? fun(a: any, b: any): boolean
function table.sort(list, less)
  return sort(list, function(a, b)
    if less then
      return less(a, b)
    end
    return a < b
  end)
end

string.rep = charged(string.rep, function(_, count)
  return span(0, count) / 16
end)

-- A match cannot be interrupted, so it is first tried out against the budget.
local find, match, gmatch, gsub = string.find, string.match, string.gmatch, string.gsub

---@param text string
---@param pattern string
---@param start? integer
---@param plain? boolean
function string.find(text, pattern, start, plain)
  rehearse(plain and "plain" or "first", text, pattern, start)
  return find(text, pattern, start, plain)
end

---@param text string
---@param pattern string
---@param start? integer
function string.match(text, pattern, start)
  rehearse("first", text, pattern, start)
  return match(text, pattern, start)
end

---@param text string
---@param pattern string
---@param start? integer
function string.gmatch(text, pattern, start)
  rehearse("each", text, pattern, start)
  return gmatch(text, pattern, start)
end

---@param text string
---@param pattern string
---@param replacement string|table|function
---@param most? integer
function string.gsub(text, pattern, replacement, most)
  rehearse("replace", text, pattern)
  if type(replacement) == "string" then
    charge(#tostring(text) * (#replacement / 64))
  end
  return gsub(text, pattern, replacement, most)
end

-- For the built-in game: starts a ride, then shows the rider's place and how much the game writes to the PPU.

local MODE, PLACE = 0x7E0000, 0x7E0006
local RIDING = 2

---@type integer[]
local history = {}
local writes = 0

snes.on_write(0x2100, function()
  writes = writes + 1
end, 0x34)

snes.on_frame(function()
  local place = (snes.read16(PLACE) ~ 0x8000) - 0x8000
  table.insert(history, place)
  if #history > 80 then
    table.remove(history, 1)
  end
  draw.fill(4, 24, 88, 62, 0x000000, 0.6)
  draw.box(4, 24, 88, 62, 0x66DDFF)
  draw.text(8, 27, string.format("frame %d\nPPU writes %d", snes.frame(), writes))
  for x = 2, #history do
    draw.line(6 + x, 64 + history[x - 1] / 1024, 7 + x, 64 + history[x] / 1024, 0xFFCC33)
  end
  writes = 0
end)

while snes.read8(MODE) ~= RIDING do
  snes.hold("start", 2)
  snes.wait(10)
end

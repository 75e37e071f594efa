-- SPDX-License-Identifier: GPL-2.0-only
-- Spends its time in one function. Usage: luajit sixty.lua SECONDS

local function sixty(x)
  for i = 1, 100000 do
    x = (x * 31 + i) % 1000003
  end
  return x
end

local x = 1
while os.clock() < tonumber(arg[1]) do
  x = sixty(x)
end

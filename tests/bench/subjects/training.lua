-- Training: trees, sorting, word counts, matrices and objects.
local seed = 1
local function random(n)
  seed = seed * 16807 % 2147483647
  return seed % n + 1
end

local function tree(depth)
  if depth == 0 then return {} end
  return {left = tree(depth - 1), right = tree(depth - 1)}
end

local function size(node)
  return node.left and 1 + size(node.left) + size(node.right) or 1
end

local function sorting()
  local items = {}
  for i = 1, 20000 do items[i] = random(1000000) end
  table.sort(items, function(a, b) return a > b end)
  return items[100]
end

local function words()
  local pieces, counts, most = {}, {}, 0
  for i = 1, 40000 do pieces[i] = string.format("%s%d", string.char(96 + random(26)), random(90)) end
  for word in table.concat(pieces, " "):gmatch("%w+") do counts[word] = (counts[word] or 0) + 1 end
  for _, count in pairs(counts) do most = math.max(most, count) end
  return most
end

local function matrices(n)
  local a, trace = {}, 0
  for i = 1, n do
    a[i] = {}
    for j = 1, n do a[i][j] = random(10) end
  end
  for i = 1, n do
    for j = 1, n do
      local sum = 0
      for k = 1, n do sum = sum + a[i][k] * a[k][j] end
      if i == j then trace = trace + sum end
    end
  end
  return trace
end

local Account = {}
Account.__index = Account
function Account:move(amount)
  if self.balance + amount >= 0 then self.balance = self.balance + amount end
end

local function accounts()
  local all, total = {}, 0
  for i = 1, 500 do all[#all + 1] = setmetatable({balance = i, name = "account " .. i}, Account) end
  for _ = 1, 200000 do all[random(#all)]:move(random(200) - 100) end
  for _, account in ipairs(all) do total = total + account.balance end
  return total
end

for _ = 1, tonumber(arg[1]) do
  print(size(tree(15)), sorting(), words(), matrices(100), accounts())
end

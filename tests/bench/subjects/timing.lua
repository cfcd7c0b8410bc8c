-- Timing: shortest paths, edit distances, a tokeniser and queens. It shares no code with training.
local function shortest_paths(side)
  local heap, distance = {{cost = 0, at = 0}}, {}
  local function push(entry)
    local i = #heap + 1
    while i > 1 and heap[math.floor(i / 2)].cost > entry.cost do
      heap[i] = heap[math.floor(i / 2)]
      i = math.floor(i / 2)
    end
    heap[i] = entry
  end
  local function pop()
    local top, last, i = heap[1], table.remove(heap), 1
    if #heap == 0 then return top end
    while 2 * i <= #heap do
      local child = 2 * i
      if child < #heap and heap[child + 1].cost < heap[child].cost then child = child + 1 end
      if heap[child].cost >= last.cost then break end
      heap[i], i = heap[child], child
    end
    heap[i] = last
    return top
  end
  while #heap > 0 do
    local entry = pop()
    if not distance[entry.at] then
      distance[entry.at] = entry.cost
      for _, step in ipairs({1, -1, side, -side}) do
        local to = entry.at + step
        if to >= 0 and to < side * side and not distance[to] then
          push({cost = entry.cost + to * to % 17, at = to})
        end
      end
    end
  end
  return distance[side * side - 1]
end

local function edit_distance(a, b)
  local above = {}
  for j = 0, #b do above[j] = j end
  for i = 1, #a do
    local row = {[0] = i}
    for j = 1, #b do
      local change = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change)
    end
    above = row
  end
  return above[#b]
end

local function tokenise(text)
  local tokens, at = {}, 1
  while at <= #text do
    local token = text:match("^[%a_]+", at) or text:match("^%d+", at) or text:sub(at, at)
    if token ~= " " then tokens[#tokens + 1] = {text = token:upper(), value = tonumber(token)} end
    at = at + #token
  end
  return #tokens
end

local function queens(n, row, columns)
  if row > n then return 1 end
  local found = 0
  for column = 1, n do
    local free = true
    for earlier = 1, row - 1 do
      local apart = columns[earlier] - column
      if apart == 0 or apart == row - earlier or apart == earlier - row then free = false break end
    end
    if free then
      columns[row] = column
      found = found + queens(n, row + 1, columns)
    end
  end
  return found
end

for _ = 1, tonumber(arg[1]) do
  print(shortest_paths(150), edit_distance(("kitten on a mat "):rep(35), ("sitting at a map "):rep(35)),
        tokenise(("total = (price + 120) * count_of_items - 7; "):rep(4000)), queens(9, 1, {}))
end

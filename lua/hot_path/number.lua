local SMALLEST_NORMAL = 0x1p-1022

---The shortest text that reads back as the same finite number.
---@param number number
---@return string
return function(number)
  if math.type(number) == "integer" then
    return string.format("%d", number)
  elseif number == 0 then
    return 1 / number < 0 and "-0.0" or "0"
  end
  -- A normal double holds 15 digits, and %g drops the zeros after a shorter number.
  for digits = math.abs(number) < SMALLEST_NORMAL and 1 or 15, 16 do
    local text = string.format("%." .. digits .. "g", number)
    if tonumber(text) + 0.0 == number then
      return text
    end
  end
  return string.format("%.17g", number)
end

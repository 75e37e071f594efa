# SPDX-License-Identifier: GPL-2.0-only
# Spends its time in one function. Usage: julia sixty.jl SECONDS

@noinline function sixty(x)
    for i in 1:1000000
        x = (x * 31 + i) % 1000003
    end
    x
end

function main(seconds)
    x = 1
    stop = time() + seconds
    while time() < stop
        x = sixty(x)
    end
    x
end

println(main(parse(Float64, ARGS[1])))
